//! What the commands do, without the command line.

use std::hint::black_box;
use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use seaworthy_model::Report;
use seaworthy_read::Request;
use seaworthy_report::calendar::{self, Calendar};
use seaworthy_report::text::{self, Detail};
use seaworthy_source::{FileSystem, Sources};

use crate::files::Files;

pub(crate) const NOW: Timestamp = Timestamp::constant(1_798_156_800, 0);
pub(crate) const FOLDER: &str = "/project";

pub(crate) fn sources(files: &Files) -> Arc<Sources> {
    let mut file_system = FileSystem::empty();
    for (name, content) in files {
        file_system.put(&Path::new(FOLDER).join(name), content.as_slice());
    }
    let sources = Sources::over(FOLDER, file_system);
    sources.admit(Path::new(FOLDER));
    Arc::new(sources)
}

/// For Terraform alone, so that no input gets a chart or a kustomization rendered.
pub(crate) fn request() -> Request {
    Request { paths: vec![".".into()], now: Some(NOW), only_terraform: true, ..Request::default() }
}

/// `check` and `upgrade calendar`.
pub(crate) fn check(sources: &Arc<Sources>, request: &Request) -> Report {
    let report = seaworthy_engine::check(sources, seaworthy_read::read(sources, request), &[]);
    black_box(text::render(sources, &report, Detail::Full));
    let agendas = seaworthy_upgrade::calendar::agendas(&report.estate, NOW, 3);
    let calendar = Calendar { now: NOW, zone: &TimeZone::UTC, agendas: &agendas };
    black_box(calendar::text(sources, &report, &calendar));
    report
}

pub(crate) fn has_cluster(report: &Report) -> bool {
    report.estate.checked_clusters().next().is_some()
}
