//! Times `doctor` on a snapshot of a very large cluster, beside `jq empty` on the same file.

mod cluster;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::measure::Cost;
use super::{Aim, Build, print_ratio};
use crate::oracles::JQ;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Each has thirty pods
    #[arg(long, default_value_t = 5000)]
    nodes: usize,

    /// Keep the snapshot in this file
    #[arg(long, value_name = "FILE")]
    keep: Option<PathBuf>,

    #[command(flatten)]
    build: Build,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let file = options.keep.clone().unwrap_or_else(|| folder.path().join("snapshot.json"));
    let (report, size) = (folder.path().join("report.json"), cluster::Size::of(options.nodes));
    fs::write(&file, cluster::snapshot(size)?.to_string())?;
    println!("{size}: {} MiB", fs::metadata(&file)?.len() >> 20);

    let programs = options.build.programs()?;
    let mut doctor = Command::new(&programs.seaworthy);
    doctor.args(["doctor", "--format", "json", "--output"]).arg(&report).arg(&file);
    let doctor = Cost::of(&doctor, &[1])?.print("doctor");
    check(&report, size)?;
    let jq = Cost::of(Command::new(JQ.locate()?).arg("empty").arg(&file), &[0])?.print("jq empty");
    print_ratio("time over jq", doctor.time_over(jq), Aim::AtMost(2.0));
    print_ratio("MiB", doctor.mib(), Aim::AtMost(1024.0));
    Ok(())
}

/// A run that did not do the work proves nothing.
fn check(report: &Path, size: cluster::Size) -> Result<()> {
    let report: Value = serde_json::from_slice(&fs::read(report)?)?;
    ensure!(report["pods"] == size.pods(), "doctor did not count every pod");
    let symptoms = report["symptoms"].as_array().context("there is no list of symptoms")?;
    for kind in cluster::PLANTED {
        let is_explained = |own: &Value| own["kind"] == kind && own["causes"][0]["proved"] == true;
        ensure!(symptoms.iter().any(is_explained), "doctor did not explain {kind}");
    }
    Ok(())
}
