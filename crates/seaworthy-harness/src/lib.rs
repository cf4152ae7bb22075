//! Puts arbitrary bytes through seaworthy's real entry points, with every file in memory.
//!
//! The fuzzer in `fuzz/` and the property tests of this crate share these targets and their seeds.

mod evaluator;
mod files;
mod parsers;
mod run;
mod seeds;
mod snapshot;
mod spec;
mod user_data;

use std::path::Path;
use std::{fs, io};

pub struct Target {
    pub name: &'static str,
    /// Must return on any input. It tells whether the input was sound enough to get to the end.
    pub run: fn(&[u8]) -> bool,
    /// Made from the inputs of the repository's tests.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

pub const EVALUATOR: Target =
    Target { name: "evaluator", run: evaluator::run, seeds: evaluator::seeds };
pub const PARSERS: Target = Target { name: "parsers", run: parsers::run, seeds: parsers::seeds };
pub const SNAPSHOT: Target =
    Target { name: "snapshot", run: snapshot::run, seeds: snapshot::seeds };
pub const SPEC: Target = Target { name: "spec", run: spec::run, seeds: spec::seeds };
pub const USER_DATA: Target =
    Target { name: "user_data", run: user_data::run, seeds: user_data::seeds };

impl Target {
    /// Writes the seeds to where `cargo fuzz` keeps this target's corpus.
    pub fn sow(&self, fuzz_folder: &Path) -> io::Result<()> {
        let corpus = fuzz_folder.join("corpus").join(self.name);
        fs::create_dir_all(&corpus)?;
        let mut seeds = (self.seeds)().into_iter().enumerate();
        seeds.try_for_each(|(index, seed)| fs::write(corpus.join(format!("seed-{index}")), seed))
    }
}
