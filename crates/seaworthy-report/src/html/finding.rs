//! A finding with the lines that it points at.

use seaworthy_model::{Finding, Label, Report};
use seaworthy_source::Sources;
use serde_json::{Value, json};

use crate::location::Location;
use crate::text::{self, Redacted};

/// How much of a line is shown of what is marked, and on each side. A plan is one line.
const MAX_STRETCH: usize = 120;

pub(super) fn of(
    sources: &Sources,
    report: &Report,
    finding: &Finding,
    classes: &[String],
) -> Value {
    let mut remarks = text::remarks(report, finding);
    // What to do comes before the proof.
    remarks.sort_by_key(|(name, _)| *name == "note");
    let names = remarks.iter().map(|(name, _)| *name);
    let remarks = remarks.iter().zip([""].into_iter().chain(names)).map(|((name, text), above)| {
        let name = if *name == above { "" } else { heading(name) };
        json!({ "name": name, "lines": text.lines().collect::<Value>() })
    });
    let (own, related) = text::labels(finding);
    let labels = [own].into_iter().chain(related).filter(|_| !finding.confidential);
    json!({
        "classes": classes,
        "severity": finding.severity.to_string(),
        "rule": finding.rule,
        "message": finding.message,
        "place": Location::of(sources, finding.location.span).to_string(),
        "source": labels.map(|label| marked_line(sources, label)).collect::<Value>(),
        "remarks": remarks.collect::<Value>(),
    })
}

fn heading(name: &str) -> &str {
    match name {
        "in" => "Environment",
        "symptom" => "What happens",
        "help" => "What to do",
        "or" => "Or",
        "run" => "Command",
        "fix" => "Fix",
        "note" => "Why",
        other => other,
    }
}

fn marked_line(sources: &Sources, label: &Label) -> Value {
    let (file, place) = (sources.file(label.span.file()), Location::of(sources, label.span));
    let line = Redacted::of(&file, file.line(place.line));
    let [start, end] =
        [label.span.range().start, label.span.range().end].map(|at| line.place_of(at));
    let text = line.text.replace('\t', " ");
    let before = text[..start].trim_start();
    let cut = before.ceil_char_boundary(before.len().saturating_sub(MAX_STRETCH));
    json!({
        "file": place.file,
        "line": place.line,
        "before": format!("{}{}", if cut > 0 { "…" } else { "" }, &before[cut..]),
        "marked": shortened(&text[start..end]),
        "after": shortened(&text[end..]),
        "label": label.text,
    })
}

fn shortened(text: &str) -> String {
    let cut = text.floor_char_boundary(MAX_STRETCH);
    format!("{}{}", &text[..cut], if cut < text.len() { "…" } else { "" })
}
