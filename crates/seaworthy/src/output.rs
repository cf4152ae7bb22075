//! Results go to standard output or a file, and everything else to standard error.

use std::io::{self, Write};
use std::path::PathBuf;

use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use seaworthy_report::printable;

use crate::files::write_atomically;

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct Output<F: ValueEnum + Default + Send + Sync + 'static = Format> {
    /// How to write the result
    #[arg(long, value_enum, default_value_t)]
    pub(crate) format: F,

    /// Write the result to a file instead of standard output
    #[arg(long = "output", short = 'o', value_name = "FILE")]
    file: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub(crate) enum Format {
    #[default]
    Text,
    Json,
}

impl<F: ValueEnum + Default + Send + Sync> Output<F> {
    pub(crate) fn is_to_file(&self) -> bool {
        self.file.is_some()
    }

    pub(crate) fn write(&self, result: &str) -> Result<()> {
        if let Some(path) = &self.file {
            return write_atomically(path, plain(result).as_bytes());
        }
        print(result)
    }
}

pub(crate) fn print(result: &str) -> Result<()> {
    // Stripped on its way out, each line would be written by itself.
    let written = if AutoStream::choice(&io::stdout()) == ColorChoice::Never {
        io::stdout().write_all(plain(result).as_bytes())
    } else {
        anstream::stdout().lock().write_all(result.as_bytes())
    };
    match written {
        // The reader, such as `head`, has all that it wants.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

fn plain(text: &str) -> String {
    anstream::adapter::strip_str(text).collect()
}

/// Text that a report has made safe, with its colours, on standard error.
pub(crate) fn explain(text: &str) {
    let _ = anstream::stderr().lock().write_all(text.as_bytes());
}

pub(crate) fn log(line: &str) {
    // There is nowhere left to tell of a failure to write here.
    let _ = writeln!(io::stderr(), "{}", printable(line));
}
