//! How time and memory grow with the input, and shrink with a second core.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::measure::Cost;
use super::tenfold::{KINDS, Kind};
use super::{Aim, Build, Programs, count, monorepo, print_ratio};

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Write the inputs to this new folder, and time nothing
    #[arg(long, value_name = "DIR")]
    write_to: Option<PathBuf>,

    #[command(flatten)]
    build: Build,
}

const ROOTS: [usize; 2] = [100, 1000];

pub(crate) fn run(options: &Options) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let folder = options.write_to.as_deref().unwrap_or(scratch.path());
    for roots in ROOTS {
        monorepo::write(&place(folder, "roots", roots), roots)?;
    }
    for kind in &KINDS {
        kind.sizes().into_iter().try_for_each(|n| kind.write(&place(folder, kind.name, n), n))?;
    }
    if options.write_to.is_some() {
        return Ok(());
    }
    let programs = options.build.programs()?;
    time_monorepo(&programs, folder)?;
    KINDS.iter().try_for_each(|kind| time_tenfold(&programs, folder, kind))
}

fn place(folder: &Path, name: &str, size: usize) -> PathBuf {
    folder.join(format!("{name}-{size}"))
}

fn time_monorepo(programs: &Programs, folder: &Path) -> Result<()> {
    println!("a monorepo with {} environments in each root", monorepo::ENVIRONMENTS.len());
    let time = |roots, threads: &str| {
        let folder = place(folder, "roots", roots);
        ensure_decided(programs, &folder, roots * monorepo::ENVIRONMENTS.len())?;
        let cost = Cost::of(programs.check(&folder).env("RAYON_NUM_THREADS", threads), &[0])?;
        anyhow::Ok(cost.print(&format!("{roots} roots, threads: {threads}")))
    };
    let [few, many] = ROOTS;
    let (few, alone, many) = (time(few, "2")?, time(many, "1")?, time(many, "2")?);
    print_ratio("time for ten times the roots", many.time_over(few), Aim::AtMost(11.0));
    print_ratio("MiB", many.mib(), Aim::AtMost(500.0));
    print_ratio("speed of two threads over one", alone.time_over(many), Aim::AtLeast(1.7));
    Ok(())
}

fn time_tenfold(programs: &Programs, folder: &Path, kind: &Kind) -> Result<()> {
    println!("{}", kind.name);
    let costs = kind.sizes().map(|size| {
        let folder = place(folder, kind.name, size);
        ensure_decided(programs, &folder, kind.clusters)?;
        Ok(Cost::of(&programs.check(&folder), &[0])?.print(&size.to_string()))
    });
    for [less, more] in costs.into_iter().collect::<Result<Vec<_>>>()?.array_windows() {
        print_ratio("time for ten times", more.time_over(*less), Aim::AtMost(12.0));
        print_ratio("memory for ten times", more.mib() / less.mib(), Aim::AtMost(12.0));
    }
    Ok(())
}

/// Giving up on a check would be the quickest way through it.
fn ensure_decided(programs: &Programs, folder: &Path, clusters: usize) -> Result<()> {
    let report = programs.report(folder)?;
    let place = folder.display();
    ensure!(count(&report, "clusters") == clusters, "{place} should have {clusters} clusters");
    for list in ["findings", "problems"] {
        ensure!(count(&report, list) == 0, "{place} has {list}: {}", report[list][0]);
    }
    // The EKS base names its image by an id, which does not tell the family.
    let mut undecided = report["undecided"].as_array().into_iter().flatten();
    let open = undecided.find(|own| own["reason"] != "an image's id does not tell its family");
    ensure!(open.is_none(), "{place} leaves a check undecided: {open:?}");
    Ok(())
}
