//! Asks the real programs, and compares their answers with those recorded in the repository.
//!
//! The crates' own tests hold seaworthy to the recorded answers, so they need no other program.

mod downloads;
mod expressions;
mod generator;
mod language;
mod roots;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Rewrite the recorded answers, instead of failing when they are stale
    #[arg(long)]
    record: bool,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    downloads::compare()?;
    let mut recordings = Recordings { rewrite: options.record, stale: Vec::new() };
    language::ask(&mut recordings)?;
    roots::ask(&mut recordings)?;
    let stale: Vec<_> = recordings.stale.iter().map(|path| path.display().to_string()).collect();
    ensure!(
        stale.is_empty(),
        "these answers are stale; `--record` rewrites them:\n{}",
        stale.join("\n")
    );
    roots::compare()?;
    language::compare()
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
