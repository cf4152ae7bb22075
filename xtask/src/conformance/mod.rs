//! Asks the real programs, and compares their answers with those recorded in the repository.
//!
//! The crates' own tests hold seaworthy to the recorded answers, so they need no other program.

mod budgets;
mod capture;
mod charts;
mod doctor;
mod downloads;
mod fixes;
mod generate;
mod language;
mod promote;
mod reports;
mod roots;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::ValueEnum;
use serde_json::Value;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// What to compare [default: everything]
    #[arg(value_name = "PART")]
    parts: Vec<Part>,

    /// Rewrite the recorded answers, instead of failing when they are stale
    #[arg(long)]
    record: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    Doctor,
    Admission,
    Charts,
    Budgets,
    Capture,
    Downloads,
    Generate,
    Language,
    Promote,
    Roots,
    Fixes,
    Reports,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let parts = if options.parts.is_empty() { Part::value_variants() } else { &options.parts };
    parts.iter().try_for_each(|part| match part {
        Part::Doctor => doctor::compare(),
        Part::Admission => crate::admission::compare(),
        Part::Charts => charts::compare(),
        Part::Budgets => budgets::compare(),
        Part::Capture => capture::compare(),
        Part::Downloads => downloads::compare(),
        Part::Fixes => fixes::compare(),
        Part::Reports => reports::compare(),
        Part::Generate => generate::compare(),
        Part::Language => options.recording(language::ask).and_then(|()| language::compare()),
        Part::Promote => promote::compare(),
        Part::Roots => options.recording(roots::ask).and_then(|()| roots::compare()),
    })
}

impl Options {
    fn recording(&self, ask: fn(&mut Recordings) -> Result<()>) -> Result<()> {
        let mut recordings = Recordings { rewrite: self.record, stale: Vec::new() };
        ask(&mut recordings)?;
        let stale: Vec<_> = recordings.stale.iter().map(|own| own.display().to_string()).collect();
        ensure!(
            stale.is_empty(),
            "these answers are stale; `--record` rewrites them:\n{}",
            stale.join("\n")
        );
        Ok(())
    }
}

struct Recordings {
    rewrite: bool,
    stale: Vec<PathBuf>,
}

impl Recordings {
    /// Notes that the file at `path` ought to hold `answers`.
    fn expect(&mut self, path: &Path, answers: &str) -> Result<()> {
        if self.rewrite {
            fs::write(path, answers)?;
        } else if !fs::read_to_string(path).is_ok_and(|recorded| recorded == answers) {
            self.stale.push(path.to_owned());
        }
        Ok(())
    }
}

/// Nothing for what is no list.
fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
