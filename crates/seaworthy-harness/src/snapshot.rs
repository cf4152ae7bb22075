//! An input is a snapshot, read as `doctor` and `upgrade status` read one.

use std::hint::black_box;

use seaworthy_read::{Request, rollout};
use seaworthy_report::doctor::{self, Examination};
use seaworthy_report::text::Detail;
use seaworthy_snapshot::{Snapshot, is_snapshot};

use crate::files::Files;
use crate::{run, seeds};

const NAME: &str = "snapshot.json";

pub(crate) fn run(input: &[u8]) -> bool {
    if let Some(snapshot) = str::from_utf8(input).ok().and_then(|text| Snapshot::open(text).ok()) {
        drop(black_box((rollout::observe(&snapshot), rollout::placement(&snapshot))));
    }
    let sources = run::sources(&Files::from([(NAME.into(), input.into())]));
    let request = Request { paths: vec![NAME.into()], only_terraform: false, ..run::request() };
    let report = run::check(&sources, &request);
    for cluster in report.estate.checked_clusters() {
        let diagnoses = seaworthy_rules::diagnose(&report, cluster);
        let examination = Examination { report: &report, cluster, diagnoses };
        black_box(doctor::text(&sources, &examination, Detail::Full));
    }
    run::has_cluster(&report)
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let stored = ["examples", "crates/seaworthy/tests/it/snapshot"].map(seeds::folder);
    let files = seeds::cases().into_iter().chain(stored).flat_map(Files::into_values);
    seeds::distinct(files.filter(|content| is_snapshot(content)))
}
