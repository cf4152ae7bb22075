//! The formats that CI systems read.

pub mod github;
pub mod gitlab;
pub mod junit;
pub mod markdown;
pub mod sarif;

use data_encoding::HEXLOWER;
use rustc_hash::FxHashMap;
use seaworthy_model::{Finding, Report, Undecided};
use sha2::{Digest, Sha256};

use crate::printable;
use crate::text::remarks;

/// What a report says of a rule.
pub struct RulePage {
    pub name: &'static str,
    pub summary: &'static str,
    pub markdown: String,
}

/// A finding without its source, a line for each remark.
fn description(report: &Report, finding: &Finding) -> String {
    let lines = remarks(report, finding).into_iter().map(|(name, text)| format!("{name}: {text}"));
    [printable(&finding.message)].into_iter().chain(lines).collect::<Vec<_>>().join("\n")
}

fn why_undecided(undecided: &Undecided) -> String {
    printable(&format!("{}; it needs {}", undecided.gap.reason, undecided.gap.need))
}

/// For each finding, a name that stays the same when its lines move or its figures change.
fn fingerprints(report: &Report) -> Vec<String> {
    let mut seen = FxHashMap::<_, usize>::default();
    let fingerprints = report.verdicts.findings.iter().map(|finding| {
        let deployments = finding.deployments.iter().map(|id| &report.estate[*id]);
        let place = deployments.map(|own| (own.root.as_str(), own.environment.as_str())).min();
        let (root, environment) = place.unwrap_or_default();
        let parts = [finding.rule, root, environment, &finding.subject].join("\0");
        let repeat = seen.entry(parts.clone()).and_modify(|count| *count += 1).or_default();
        digest(&format!("{parts}\0{repeat}"))
    });
    fingerprints.collect()
}

fn digest(text: &str) -> String {
    HEXLOWER.encode(&Sha256::digest(text)[..16])
}
