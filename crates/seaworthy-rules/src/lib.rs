//! The rules. Each is one file, and sees only the model.
//!
//! This crate is internal to seaworthy and offers no stable interface.

mod addresses;
mod admission;
mod analysis;
mod diagnosis;
mod fault;
mod identity;
mod judge;
mod matching;
mod nodes;
mod running;
mod traffic;
mod upgrades;

use rayon::prelude::*;
pub use seaworthy_admission::on_runaway_policy;
use seaworthy_model::{Estate, Verdicts};

use crate::analysis::Analysis;
pub use crate::diagnosis::diagnose;
use crate::judge::Judge;
pub use crate::matching::{Match, matching};

pub struct Rule {
    /// Public and stable.
    pub name: &'static str,
    /// The fault, in one line that quotes no value.
    pub summary: &'static str,
    /// What the user meets. This and the next three are Markdown.
    pub happens: &'static str,
    pub why: &'static str,
    /// When it fires and at which severity.
    pub page: &'static str,
    pub fix: &'static str,
    /// The addresses of public documentation.
    pub sources: &'static [&'static str],
    /// What the cloud or Kubernetes prints when it happens, the most typical first. `…` stands for
    /// any text.
    pub symptoms: &'static [&'static str],
    check: fn(&Analysis<'_>, &mut Judge<'_>),
}

pub struct Topic {
    pub title: &'static str,
    pub rules: &'static [Rule],
}

impl Rule {
    /// The prose of its page, each part under its heading.
    pub fn sections(&self) -> [(&'static str, &'static str); 4] {
        [
            ("What happens", self.happens),
            ("Why", self.why),
            ("When it is reported", self.page),
            ("How to fix", self.fix),
        ]
    }

    /// Its whole page, less the name and the summary.
    pub fn markdown(&self) -> String {
        let prose = self.sections().map(|(heading, text)| format!("**{heading}.** {text}"));
        let symptoms: Vec<_> = self.symptoms.iter().map(|text| format!("`{text}`")).collect();
        let seen = (!symptoms.is_empty()).then(|| format!("**Seen as** {}.", symptoms.join(", ")));
        let sources: Vec<_> = self.sources.iter().map(|address| format!("- <{address}>")).collect();
        let sources = ["**Sources**".into(), sources.join("\n")];
        prose.into_iter().chain(seen).chain(sources).collect::<Vec<_>>().join("\n\n")
    }
}

pub const TOPICS: &[Topic] = &[
    Topic { title: "Addresses", rules: addresses::RULES },
    Topic { title: "Identity", rules: identity::RULES },
    Topic { title: "Traffic", rules: traffic::RULES },
    Topic { title: "Nodes", rules: nodes::RULES },
    Topic { title: "Admission", rules: admission::RULES },
    Topic { title: "Upgrades", rules: upgrades::RULES },
];

pub fn all() -> impl Iterator<Item = &'static Rule> {
    TOPICS.iter().flat_map(|topic| topic.rules)
}

pub fn named(name: &str) -> Option<&'static Rule> {
    all().find(|rule| rule.name == name)
}

/// Runs every rule on the clusters that were asked about.
pub fn check(estate: &Estate) -> Verdicts {
    let analysis = Analysis::of(estate);
    let rules: Vec<_> = all().collect();
    let of_rules = rules.into_par_iter().with_max_len(1).map(|rule| {
        let mut verdicts = Verdicts::default();
        (rule.check)(&analysis, &mut Judge::new(rule, &mut verdicts));
        verdicts
    });
    let mut verdicts = Verdicts::default();
    for Verdicts { findings, causes, undecided, held, .. } in of_rules.collect::<Vec<_>>() {
        verdicts.findings.extend(findings);
        verdicts.causes.extend(causes);
        verdicts.undecided.extend(undecided);
        verdicts.held.extend(held);
    }
    running::reword(estate, &mut verdicts);
    // There are many small strings in each, and freeing them is worth sharing.
    analysis.flows.into_par_iter().for_each(drop);
    Verdicts { standings: analysis.hearing.standings, ..verdicts }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_rule_has_a_whole_page() {
        for rule in super::all() {
            let is_prose = |(_, text): &(&str, &str)| text.ends_with(['.', '`']);
            assert!(rule.sections().iter().all(is_prose), "{}", rule.name);
            let is_address = |source: &&str| source.starts_with("https://");
            assert!(
                !rule.sources.is_empty() && rule.sources.iter().all(is_address),
                "{}",
                rule.name
            );
        }
    }
}
