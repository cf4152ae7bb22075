//! The benchmarks. Each times whole processes, and checks that they did the work.

pub(crate) mod admission;
pub(crate) mod doctor;
mod measure;
mod monorepo;
pub(crate) mod peers;
pub(crate) mod scale;
mod tenfold;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;
use tempfile::TempDir;

use crate::workspace;

#[derive(clap::Args)]
struct Build {
    /// The folder of a release build to measure, instead of making one
    #[arg(long, value_name = "DIR")]
    build: Option<PathBuf>,
}

struct Programs {
    seaworthy: PathBuf,
    floor: PathBuf,
    _installed: TempDir,
}

impl Build {
    fn programs(&self) -> Result<Programs> {
        let folder = if let Some(folder) = &self.build {
            std::path::absolute(folder)?
        } else {
            eprintln!("making a release build");
            let arguments = ["build", "--release", "-p", "seaworthy", "-p", "parse-floor"];
            workspace::output(workspace::cargo().args(arguments))?;
            workspace::path("target/release")
        };
        // How the pages of a file came into the cache changes the start by a millisecond or two.
        let installed = tempfile::tempdir()?;
        let [seaworthy, floor] = ["seaworthy", "parse-floor"].map(|name| {
            let copy = installed.path().join(name);
            fs::copy(folder.join(name), &copy).with_context(|| format!("cannot copy {name}"))?;
            anyhow::Ok(copy)
        });
        Ok(Programs { seaworthy: seaworthy?, floor: floor?, _installed: installed })
    }
}

impl Programs {
    fn check(&self, folder: &Path) -> Command {
        let mut check = Command::new(&self.seaworthy);
        check.current_dir(folder).arg("check");
        check
    }

    fn report(&self, folder: &Path) -> Result<Value> {
        json_of(self.check(folder).args(["--format", "json"]))
    }
}

/// What a command prints, whatever its exit status.
fn json_of(command: &mut Command) -> Result<Value> {
    let output = command.output()?;
    serde_json::from_slice(&output.stdout)
        .with_context(|| format!("there is no report: {}", String::from_utf8_lossy(&output.stderr)))
}

fn count(report: &Value, list: &str) -> usize {
    report[list].as_array().map_or(0, Vec::len)
}

/// A ratio beside its aim. A miss is a result like any other, so it is no failure of the command.
fn print_ratio(what: &str, ratio: f64, aim: Aim) {
    let (is_met, aim) = match aim {
        Aim::AtLeast(least) => (ratio >= least, format!("at least {least}")),
        Aim::AtMost(most) => (ratio <= most, format!("at most {most}")),
    };
    println!("  {what}: {ratio:.2} (aim: {aim}{})", if is_met { "" } else { ", MISSED" });
}

#[derive(Clone, Copy)]
enum Aim {
    AtLeast(f64),
    AtMost(f64),
}
