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

use crate::layout::paragraphs;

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

/// All that follows the findings.
pub(crate) fn closing(sources: &Sources, report: &Report, detail: Detail) -> String {
    paragraphs([
        problems(sources, report, detail),
        undecided::lines(report, detail),
        stanza::lines(sources, report, detail),
        summary::lines(report, detail),
    ])
}

impl Detail {
    /// The items to show, and how many that leaves out. A lone item is never left out, since
    /// saying so would take its line.
    pub(crate) fn cut<T>(self, items: &[T], most: usize) -> (&[T], usize) {
        let is_cut = self == Self::Brief && items.len() > most + 1;
        if is_cut { (&items[..most], items.len() - most) } else { (items, 0) }
    }

    /// The lines to show, and one that counts the rest.
    fn abridge(self, lines: &[String], most: usize, indent: &str) -> Vec<String> {
        let (shown, rest) = self.cut(lines, most);
        let rest = (rest > 0).then(|| format!("{indent}... and {rest} more; --verbose shows them"));
        shown.iter().cloned().chain(rest).collect()
    }
}
