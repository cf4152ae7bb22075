//! Runs the rules on what was read, and puts the result in order.
//!
//! This crate is internal to seaworthy and offers no stable interface.

mod merge;

use seaworthy_model::{AbsentModule, Report, Verdicts};
use seaworthy_read::Reading;
use seaworthy_source::Sources;

/// Checks every cluster, and leaves out what the rules in `ignored` say.
pub fn check(sources: &Sources, reading: Reading, ignored: &[String]) -> Report {
    let mut verdicts =
        merge::verdicts(sources, &reading.estate, seaworthy_rules::check(&reading.estate));
    let wanted = |rule: &str| !ignored.iter().any(|name| name == rule);
    let before = verdicts.findings.len();
    verdicts.findings.retain(|finding| wanted(finding.rule));
    verdicts.undecided.retain(|undecided| wanted(undecided.rule));
    verdicts.held.retain(|(rule, _)| wanted(rule));
    Report { ignored: before - verdicts.findings.len(), verdicts, ..unchecked(sources, reading) }
}

/// What was read, without any verdict.
pub fn unchecked(sources: &Sources, reading: Reading) -> Report {
    let missing = reading.missing_modules.into_iter().filter(|missing| missing.matters);
    let absent_modules = missing.map(|missing| AbsentModule {
        source: missing.module.label(),
        call: missing.module.span,
        may_hold_cluster_of: missing.may_hold_cluster_of,
    });
    Report {
        estate: reading.estate,
        verdicts: Verdicts::default(),
        problems: merge::problems(sources, reading.problems),
        absent_modules: absent_modules.collect(),
        ignored: 0,
        config_folder: reading.config_folder,
    }
}
