//! What is undecided, grouped by the input that would settle it.

use std::cmp::Reverse;

use indexmap::{IndexMap, IndexSet};
use seaworthy_model::{Need, Report, Undecided, counted};

use super::Detail;

const MAX_GROUPS: usize = 4;
const MAX_NAMES: usize = 3;

/// The checks that an entry stands for: one in each of its environments.
pub(super) fn checks<'a>(entries: impl IntoIterator<Item = &'a Undecided>) -> usize {
    entries.into_iter().map(|entry| entry.deployments.len()).sum()
}

pub(super) fn lines(report: &Report, detail: Detail) -> Vec<String> {
    let mut groups: IndexMap<String, Vec<&Undecided>> = IndexMap::new();
    for entry in &report.verdicts.undecided {
        let need = match &entry.gap.need {
            Need::Variables { .. } => {
                "variables: set them with --var, --var-file or seaworthy.toml".into()
            }
            need => need.to_string(),
        };
        groups.entry(need).or_default().push(entry);
    }
    if groups.is_empty() {
        return Vec::new();
    }
    groups.sort_by_cached_key(|_, entries| Reverse(checks(entries.iter().copied())));
    let shown = if detail == Detail::Brief { MAX_GROUPS } else { groups.len() };
    let mut lines = vec!["Undecided, by what would settle it:".to_owned()];
    for (need, entries) in groups.iter().take(shown) {
        lines.push(format!(
            "  {} for want of {need}",
            counted(checks(entries.iter().copied()), "check")
        ));
        if detail == Detail::Full {
            lines.extend(entries.iter().map(|entry| in_full(report, entry)));
        } else {
            lines.push(format!(
                "    because {}",
                some_of(entries.iter().map(|entry| entry.gap.reason.as_str()), 2, "; ")
            ));
            lines.push(format!(
                "    rules: {}",
                some_of(entries.iter().map(|entry| entry.rule), MAX_NAMES, ", ")
            ));
        }
    }
    let others = checks(groups.values().skip(shown).flatten().copied());
    lines.extend((others > 0).then(|| {
        format!("  {} for other reasons; --verbose shows them", counted(others, "check"))
    }));
    lines
}

fn in_full(report: &Report, entry: &Undecided) -> String {
    let root = entry.deployments.first().map_or("", |id| &report.estate[*id].root);
    let environments = report.environments(&entry.deployments).join(", ");
    format!(
        "    {} of {} in {root} ({environments}): {}",
        entry.rule, entry.subject, entry.gap.reason
    )
}

fn some_of<'a>(names: impl Iterator<Item = &'a str>, most: usize, separator: &str) -> String {
    let names: IndexSet<_> = names.collect();
    let rest = names
        .len()
        .checked_sub(most)
        .filter(|rest| *rest > 0)
        .map(|rest| format!("and {rest} more"));
    names.into_iter().take(most).map(str::to_owned).chain(rest).collect::<Vec<_>>().join(separator)
}
