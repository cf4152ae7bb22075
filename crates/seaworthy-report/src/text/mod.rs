//! `check` for people: each finding in the manner of rustc, then the problems, then a summary.

mod diagnostic;
mod excerpt;
mod finding;
mod problems;
mod redact;
mod stanza;
mod summary;
mod undecided;

use std::sync::Arc;

pub(crate) use diagnostic::diagnostic;
pub(crate) use finding::{labels, remarks};
pub use problems::problems;
pub(crate) use redact::Redacted;
use rustc_hash::FxHashSet;
use seaworthy_model::{Finding, Report};
use seaworthy_source::Sources;
pub(crate) use summary::verdict;

use crate::printable;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Long lists are cut, so that the summary fits a screen.
    Brief,
    Full,
}

pub fn render(sources: &Sources, report: &Report, detail: Detail) -> String {
    let findings = &report.verdicts.findings;
    let mut shown = FxHashSet::default();
    let findings = findings.iter().enumerate().map(|(index, own)| {
        let same_cause = index > 0
            && findings[index - 1].location.span == own.location.span
            && findings[index - 1].rule != own.rule;
        let new = own.remedies.iter().filter(|remedy| shown.insert(Arc::as_ptr(remedy))).count();
        let same_remedies = new == 0 && !own.remedies.is_empty();
        finding::render(sources, report, own, same_cause, same_remedies) + "\n"
    });
    findings.chain([closing(sources, report, detail)]).collect::<Vec<_>>().join("\n")
}

pub(crate) fn finding(sources: &Sources, report: &Report, finding: &Finding) -> String {
    finding::render(sources, report, finding, false, false)
}

/// One finding, without colour.
pub(crate) fn plain_finding(sources: &Sources, report: &Report, finding: &Finding) -> String {
    anstream::adapter::strip_str(&finding::render(sources, report, finding, false, false))
        .to_string()
}

/// All that follows the findings.
pub(crate) fn closing(sources: &Sources, report: &Report, detail: Detail) -> String {
    let sections = [
        problems(sources, report, detail),
        undecided::lines(report, detail),
        stanza::lines(sources, report, detail),
        summary::lines(report, detail),
    ];
    let sections = sections.iter().filter(|lines| !lines.is_empty()).map(|lines| paragraph(lines));
    sections.collect::<Vec<_>>().join("\n")
}

/// Lines that may hold text from the input.
pub(crate) fn paragraph(lines: &[String]) -> String {
    lines.iter().map(|line| printable(line.trim_end()) + "\n").collect()
}

impl Detail {
    /// The first `most` lines, and one that counts the rest.
    fn cut(self, mut lines: Vec<String>, most: usize, indent: &str) -> Vec<String> {
        if self == Self::Brief && lines.len() > most + 1 {
            let rest = lines.drain(most..).count();
            lines.push(format!("{indent}... and {rest} more; --verbose shows them"));
        }
        lines
    }
}
