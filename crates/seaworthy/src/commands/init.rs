use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use seaworthy_generate::{Service, starter};

use super::Cloud;
use crate::files::write_atomically;
use crate::output;
use crate::status::Status;

#[derive(Args)]
pub(crate) struct Arguments {
    #[arg(value_enum, ignore_case = true)]
    cloud: Cloud,

    /// Where to write it, or `-` for standard output [default: aks.yaml or eks.yaml]
    #[arg(long = "output", short = 'o', value_name = "FILE")]
    file: Option<PathBuf>,

    /// Overwrite a file that is there
    #[arg(long)]
    force: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Result<Status> {
    let (spec, usual) = match arguments.cloud {
        Cloud::Aks => (starter(Service::Aks), "aks.yaml"),
        Cloud::Eks => (starter(Service::Eks), "eks.yaml"),
    };
    let path = arguments.file.as_deref().unwrap_or(Path::new(usual));
    if path == Path::new("-") {
        return output::print(spec).map(|()| Status::Clean);
    }
    ensure!(
        arguments.force || !path.is_file(),
        "{} exists already; --force overwrites it",
        path.display()
    );
    write_atomically(path, spec.as_bytes())?;
    let name = if arguments.file.is_some() { "SPEC" } else { usual };
    output::log(&format!(
        "Wrote {}. Edit it, then run `seaworthy generate {name} --out DIR`.",
        path.display()
    ));
    Ok(Status::Clean)
}
