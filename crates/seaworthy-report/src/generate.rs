//! `seaworthy generate`.

use seaworthy_generate::{Change, Generated, Note, Refusal};
use seaworthy_model::{Report, Severity, counted, listed};
use seaworthy_source::Sources;
use serde_json::{Value, json};

use crate::layout::{paragraph, table};
use crate::location::Location;
use crate::{JSON_VERSION, diff, pretty, text};

/// A run that got as far as its files.
#[derive(Debug)]
pub struct Run<'a> {
    pub generated: &'a Generated,
    /// What `check` says of the files.
    pub report: &'a Report,
    /// With paths as they are shown.
    pub changes: &'a [Change],
    /// The output folder, as it is shown.
    pub folder: &'a str,
    pub outcome: Outcome,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Written,
    /// Only the changes were asked for.
    Compared,
    /// Nothing was written, for these reasons.
    Withheld(Vec<String>),
}

/// For standard error.
pub fn refusal_text(sources: &Sources, refusal: &Refusal) -> String {
    let notes = refusal.notes.iter().map(|note| ("note", note.as_str()));
    let help = refusal.help.iter().map(|help| ("help", help.as_str()));
    text::diagnostic(sources, Severity::Error, &refusal.message, refusal.span, notes.chain(help))
        + "\nNothing was written.\n"
}

pub fn refusal_json(sources: &Sources, refusal: &Refusal) -> String {
    let error = json!({
        "message": refusal.message,
        "location": Location::of(sources, refusal.span),
        "notes": refusal.notes,
        "help": refusal.help,
    });
    pretty(&json!({
        "version": JSON_VERSION,
        "written": false,
        "errors": [error],
        "environments": [],
        "changes": [],
        "replacements": [],
        "notes": [],
        "findings": [],
    }))
}

/// For standard error: the findings, the notes, and what stands in the way.
pub fn remarks(sources: &Sources, run: &Run<'_>) -> String {
    let findings = &run.report.verdicts.findings;
    let findings =
        findings.iter().map(|finding| text::finding(sources, run.report, finding) + "\n");
    let replacements = run.generated.replacements.iter().flat_map(|replacement| {
        replacement.reasons.iter().map(|Note { message, span }| {
            let title =
                format!("this replaces the cluster of {}: {message}", replacement.environment);
            text::diagnostic(sources, Severity::Warning, &title, *span, []) + "\n"
        })
    });
    let notes = run.generated.notes.iter();
    let notes =
        notes.map(|note| format!("note: {}: {}", Location::of(sources, note.span), note.message));
    let mut lines: Vec<_> = notes.collect();
    if let Outcome::Withheld(reasons) = &run.outcome {
        lines.extend(reasons.iter().map(|reason| format!("error: {reason}")));
        lines.push("Nothing was written.".into());
    }
    findings.chain(replacements).map(|own| own + "\n").chain([paragraph(&lines)]).collect()
}

/// For standard output.
pub fn text(run: &Run<'_>) -> String {
    match run.outcome {
        Outcome::Withheld(_) => String::new(),
        Outcome::Compared => run.changes.iter().map(difference).collect(),
        Outcome::Written => summary(run),
    }
}

pub fn json(sources: &Sources, run: &Run<'_>) -> String {
    let note = |note: &Note| json!({ "message": note.message, "location": Location::of(sources, note.span) });
    let environments = run.generated.layouts.iter().map(|layout| {
        let ranges = layout.ranges.iter().map(|(name, range)| (name.clone(), range.to_string()));
        json!({ "name": layout.environment, "cluster": layout.cluster, "ranges": ranges.collect::<Value>() })
    });
    let changes = run.changes.iter().map(|change| {
        let diff = (run.outcome == Outcome::Compared).then(|| difference(change));
        json!({ "file": change.path, "change": kind(change), "edited": change.is_edited, "diff": diff })
    });
    let replacements = run.generated.replacements.iter().map(|own| {
        json!({ "environment": own.environment, "reasons": own.reasons.iter().map(note).collect::<Value>() })
    });
    let reasons = if let Outcome::Withheld(reasons) = &run.outcome { &reasons[..] } else { &[] };
    let errors = reasons
        .iter()
        .map(|own| json!({ "message": own, "location": null, "notes": [], "help": [] }));
    let findings = run.report.verdicts.findings.iter();
    pretty(&json!({
        "version": JSON_VERSION,
        "written": run.outcome == Outcome::Written,
        "errors": errors.collect::<Value>(),
        "environments": environments.collect::<Value>(),
        "changes": changes.collect::<Value>(),
        "replacements": replacements.collect::<Value>(),
        "notes": run.generated.notes.iter().map(note).collect::<Value>(),
        "findings": findings.map(|own| crate::json::finding(sources, run.report, own)).collect::<Vec<_>>(),
    }))
}

fn summary(run: &Run<'_>) -> String {
    if run.changes.is_empty() {
        return paragraph(&[format!("{} is up to date.", run.folder)]);
    }
    let mut lines = Vec::new();
    for layout in &run.generated.layouts {
        let ranges = layout.ranges.iter().map(|(name, range)| [name.clone(), range.to_string()]);
        lines.push(layout.cluster.clone());
        lines.extend(table("  ", &ranges.collect::<Vec<_>>()));
    }
    lines.push(String::new());
    lines.extend(run.changes.iter().map(|change| format!("{:8} {}", kind(change), change.path)));
    lines.push(String::new());

    let verdicts = &run.report.verdicts;
    let warnings = counted(run.report.count(Severity::Warning), "warning");
    let mut open: Vec<_> = verdicts.undecided.iter().map(|own| own.rule).collect();
    open.sort_unstable();
    open.dedup();
    lines.push(format!(
        "Checked: no error, {warnings}; {} hold.",
        counted(verdicts.held.len(), "check")
    ));
    if !open.is_empty() {
        lines.push(format!(
            "Undecided: {}. `seaworthy check` in that folder says why.",
            listed(open)
        ));
    }
    lines.push(format!("{}/README.md has the commands to apply it.", run.folder));
    paragraph(&lines)
}

fn kind(change: &Change) -> &'static str {
    match (&change.old, &change.new) {
        (None, _) => "created",
        (_, None) => "removed",
        _ => "changed",
    }
}

fn difference(change: &Change) -> String {
    let old = change.old.as_deref().map(String::from_utf8_lossy);
    let scratch = Sources::new("");
    let [old, new] = [old.as_deref(), change.new.as_deref()]
        .map(|text| scratch.add_text(&change.path, text.unwrap_or_default().replace("\r\n", "\n")));
    diff::render(&change.path, &old, &new)
}
