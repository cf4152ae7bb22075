//! Tests that run the `seaworthy` program. They are one binary, which links once.
#![expect(clippy::unwrap_used, reason = "a test fails by panicking, in its helpers too")]

mod addresses;
mod calendar;
mod case;
mod cases;
mod charts;
mod command_line;
mod compatibility;
mod doctor;
mod explain;
mod fixes;
mod formats;
mod generate;
mod ignores;
mod inspect;
mod limits;
mod manual;
mod modules;
mod other_inputs;
mod project;
mod promises;
#[cfg(unix)]
mod promotion;
mod roots;
mod saved_files;
mod snapshot;
mod stages;
mod unknowns;
