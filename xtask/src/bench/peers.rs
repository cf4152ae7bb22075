//! Times `check` beside the scanners that read the same files, and beside parsing alone.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use super::measure::Cost;
use super::{Build, count};
use crate::oracles::{TFLINT, TRIVY};
use crate::{python, workspace};

const CHECKOV: python::Program =
    python::Program { name: "checkov", package: "checkov==3.4.5", environment: "checkov" };

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Folders of Terraform, each checked by itself. Remote modules come from
    /// `SEAWORTHY_MODULE_CACHE`
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,

    /// The peers to time
    #[arg(long, value_enum, value_delimiter = ',', default_value = "tflint,trivy,checkov")]
    peers: Vec<Peer>,

    #[command(flatten)]
    build: Build,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Peer {
    Tflint,
    Trivy,
    Checkov,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let programs = options.build.programs()?;
    let scratch = tempfile::tempdir()?;
    for folder in &options.folders {
        let mut floor = Command::new(&programs.floor);
        let files = workspace::output(floor.current_dir(folder))?;
        let clusters = count(&programs.report(folder)?, "clusters");
        ensure!(clusters > 0, "{} holds no cluster", folder.display());
        println!("{}: {} files, {clusters} clusters", folder.display(), files.trim());

        let ours = Cost::of(&programs.check(folder), &[0, 1])?.print("seaworthy");
        let floor = Cost::of(&floor, &[0])?.print("parsing alone");
        let theirs = options.peers.iter().map(|peer| {
            let (mut command, statuses) = peer.command(scratch.path())?;
            let cost = Cost::of(command.current_dir(folder), statuses)?;
            Ok(cost.print(&format!("{peer:?}").to_lowercase()))
        });
        let theirs = theirs.collect::<Result<Vec<_>>>()?;
        let fastest = theirs.iter().min_by_key(|cost| cost.time).context("name a peer")?;
        println!("  speed over the fastest peer: {:.0}", fastest.time_over(ours));
        println!("  time over the floor: {:.2}", ours.time_over(floor));
    }
    Ok(())
}

impl Peer {
    /// Its scan of Terraform alone, with nothing to download, and the statuses of a finished scan.
    fn command(self, scratch: &Path) -> Result<(Command, &'static [i32])> {
        Ok(match self {
            Self::Tflint => {
                let mut tflint = Command::new(TFLINT.locate()?);
                tflint.env("TFLINT_DISABLE_VERSION_CHECK", "1").arg("--recursive");
                // One folder that it cannot load makes the status 1, though it reads all others.
                (tflint, &[0, 1, 2])
            }
            Self::Trivy => {
                let mut trivy = Command::new(TRIVY.locate()?);
                trivy.args(["config", "--misconfig-scanners", "terraform", "--quiet"]);
                trivy.args(["--skip-check-update", "--skip-version-check", "--disable-telemetry"]);
                trivy.arg("--cache-dir").arg(scratch).arg(".");
                (trivy, &[0])
            }
            Self::Checkov => {
                let mut checkov = Command::new(CHECKOV.locate()?);
                python::keep_bytecode(&mut checkov).env("CKV_SKIP_PACKAGE_UPDATE_CHECK", "true");
                checkov.args(["-d", ".", "--framework", "terraform", "--skip-download"]);
                checkov.args(["--quiet", "--compact", "--soft-fail"]);
                (checkov, &[0])
            }
        })
    }
}
