//! Runs the rules on what was read, and puts the result in order.
//!
//! This crate is internal to seaworthy and offers no stable interface.

mod baseline;
mod ignores;
mod merge;

pub use baseline::Baseline;
use seaworthy_model::{AbsentModule, Report, Verdicts};
use seaworthy_read::Reading;
use seaworthy_source::Sources;

/// Checks every cluster, and leaves out what is ignored, by the input or by the rules in `ignored`.
pub fn check(sources: &Sources, mut reading: Reading, ignored: &[String]) -> Report {
    let verdicts =
        merge::verdicts(sources, &reading.estate, seaworthy_rules::check(&reading.estate));
    let stated = std::mem::take(&mut reading.ignores);
    let mut report = Report { verdicts, ..unchecked(sources, reading) };
    ignores::apply_flag(&mut report, ignored);
    ignores::apply(sources, &mut report, &stated);
    report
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
        ignored: Vec::new(),
        is_narrowed: reading.is_narrowed,
        ignored_rules: Vec::new(),
        config_folder: reading.config_folder,
    }
}
