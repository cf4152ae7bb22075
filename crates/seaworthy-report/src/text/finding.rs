use annotate_snippets::{Group, Level, Origin, Renderer};
use seaworthy_model::{Finding, Label, Report, Severity, listed};
use seaworthy_source::Sources;

use super::excerpt;
use crate::location::Location;
use crate::{printable, remedy};

/// More would bury the line to change. The JSON has them all.
const MAX_RELATED: usize = 6;

/// With `same_cause`, the source was just shown for another finding and is not shown again.
/// Likewise the remedies, which the objects of a release share.
pub(super) fn render(
    sources: &Sources,
    report: &Report,
    finding: &Finding,
    same_cause: bool,
    same_remedies: bool,
) -> String {
    let level = level(finding.severity);
    let mut group =
        Group::with_title(level.primary_title(printable(&finding.message)).id(finding.rule));
    if same_cause || finding.confidential {
        let Location { file, line, column } = Location::of(sources, finding.location.span);
        group = group.element(Origin::path(printable(&file)).line(line).char_column(column));
    } else {
        let (own, related) = labels(finding);
        group = group.elements(excerpt::snippets(sources, own, related));
    }
    let cause =
        same_cause.then(|| ("note", "this has the same cause as the finding above".to_owned()));
    let help = "the remedies given above for this release cover it too";
    let brief = same_remedies.then(|| Finding {
        help: help.into(),
        remedies: Vec::new(),
        ..finding.clone()
    });
    let lines = cause.into_iter().chain(remarks(report, brief.as_ref().unwrap_or(finding)));
    let lines = lines.map(|(name, text)| Level::NOTE.with_name(name).message(text));
    Renderer::styled().render(&[group.elements(lines)])
}

pub(super) fn level(severity: Severity) -> Level<'static> {
    match severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    }
}

/// What is said under a finding's source, each under its name and ready to be printed.
pub(crate) fn remarks(report: &Report, finding: &Finding) -> Vec<(&'static str, String)> {
    let environments = report.environments(&finding.deployments);
    let named = (environments != ["default"]).then(|| ("in", listed(environments)));
    let notes = finding.notes.iter().map(|note| ("note", note.clone()));
    let remedies = remedy::of(finding);
    // The help is the remedies' summaries, after the change by hand if there is none by rule.
    let help = remedies.first().map_or(&*finding.help, |first| first.before_it(&finding.help));
    let help = (!help.is_empty()).then(|| ("help", help.to_owned()));
    let closing = [("symptom", finding.symptom.clone())].into_iter().chain(help.clone());
    let command = finding.command.clone().map(|command| ("run", command));
    let fix = finding.fix.as_ref().map(|offer| match offer.why_unsafe() {
        Some(why) => ("fix", format!("--fix --unsafe-fixes would {}; {why}", offer.title)),
        None => ("fix", format!("--fix would {}", offer.title)),
    });
    let fix = fix.map(|(name, text)| (name, printable(&text)));
    let lines = named.into_iter().chain(notes).chain(closing).chain(command);
    let names = help.map_or(Some("help"), |_| None).into_iter().chain(std::iter::repeat("or"));
    let remedies = names.zip(&remedies).map(|(name, own)| (name, own.paragraph()));
    lines.map(|(name, text)| (name, printable(&text))).chain(remedies).chain(fix).collect()
}

/// Those that are shown with their source, the finding's own first.
pub(crate) fn labels(finding: &Finding) -> (&Label, &[Label]) {
    (&finding.location, &finding.related[..finding.related.len().min(MAX_RELATED)])
}
