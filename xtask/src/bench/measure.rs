//! Times a process with hyperfine, where it can reach no network.

use std::ffi::OsStr;
use std::fmt;
use std::ops::RangeInclusive;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use seaworthy_model::shell_word;
use serde::Deserialize;
use tempfile::NamedTempFile;

use crate::oracles::HYPERFINE;
use crate::workspace;

/// A command is run again and again for about this long.
const PATIENCE: Duration = Duration::from_secs(5);
const RUNS: RangeInclusive<u128> = 3..=500;

#[derive(Clone, Copy)]
pub(super) struct Cost {
    /// The median.
    pub(super) time: Duration,
    /// The mean over all cores, in the program and in the kernel.
    busy: Duration,
    peak_bytes: f64,
    runs: usize,
}

#[derive(Deserialize)]
struct Export {
    results: [Timing; 1],
}

#[derive(Deserialize)]
struct Timing {
    median: f64,
    user: f64,
    system: f64,
    memory_usage_byte: Vec<f64>,
    exit_codes: Vec<Option<i32>>,
}

impl Cost {
    /// Fails unless every run ends with one of `statuses`.
    pub(super) fn of(command: &Command, statuses: &[i32]) -> Result<Self> {
        // The first run also warms the caches, which a slow program hardly feels.
        let first = Self::of_runs(command, statuses, 1)?;
        if first.time > 4 * PATIENCE {
            return Ok(first);
        }
        let runs = PATIENCE.as_micros() / first.time.as_micros().max(1);
        Self::of_runs(command, statuses, runs.clamp(*RUNS.start(), *RUNS.end()))
    }

    fn of_runs(command: &Command, statuses: &[i32], runs: u128) -> Result<Self> {
        let export = NamedTempFile::new()?;
        let words = [command.get_program()].into_iter().chain(command.get_args());
        let line: Vec<_> = words.map(|word| shell_word(&word.to_string_lossy())).collect();
        let mut hyperfine = Command::new("unshare");
        hyperfine.args(["--net", "--map-root-user"]).arg(HYPERFINE.locate()?);
        hyperfine.args(["--shell=none", "--ignore-failure", "--runs", &runs.to_string()]);
        hyperfine.arg("--export-json").arg(export.path()).arg(line.join(" "));
        for (name, value) in command.get_envs() {
            match value {
                Some(value) => hyperfine.env(name, value),
                None => hyperfine.env_remove(name),
            };
        }
        hyperfine.current_dir(command.get_current_dir().map_or(OsStr::new("."), AsRef::as_ref));
        workspace::output(&mut hyperfine).context("the benchmarks need Linux's `unshare`")?;

        let Export { results: [timing] } = serde_json::from_str(&workspace::read(export.path())?)?;
        for status in &timing.exit_codes {
            let is_expected = status.is_some_and(|status| statuses.contains(&status));
            ensure!(is_expected, "`{}` ended with {status:?}", line.join(" "));
        }
        Ok(Self {
            time: Duration::from_secs_f64(timing.median),
            busy: Duration::from_secs_f64(timing.user + timing.system),
            peak_bytes: timing.memory_usage_byte.into_iter().fold(0.0, f64::max),
            runs: timing.exit_codes.len(),
        })
    }

    pub(super) fn mib(self) -> f64 {
        self.peak_bytes / f64::from(1 << 20)
    }

    pub(super) fn time_over(self, other: Self) -> f64 {
        self.time.div_duration_f64(other.time)
    }

    pub(super) fn print(self, name: &str) -> Self {
        println!("  {name:<24} {self}");
        self
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { time, busy, runs, .. } = self;
        write!(out, "{time:>10.2?} {busy:>10.2?} busy {:>6.0} MiB {runs:>4} runs", self.mib())
    }
}
