//! Programs that come as Python packages.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::workspace;

#[derive(Clone, Copy)]
pub(crate) struct Program {
    pub(crate) name: &'static str,
    pub(crate) package: &'static str,
    /// The virtual environment under `target`, shared by the packages that can live together.
    pub(crate) environment: &'static str,
}

impl Program {
    /// It is installed when it is absent. One on `PATH` may be of any version, or a shim that does
    /// not run in the tests' empty environment.
    pub(crate) fn locate(self) -> Result<PathBuf> {
        let Self { name, package, environment } = self;
        let environment = workspace::path("target").join(environment);
        let programs = environment.join("bin");
        if !programs.join(name).is_file() {
            eprintln!("installing {package}");
            let needed = || format!("{package} is needed, and python3 to install it");
            workspace::output(Command::new("python3").args(["-m", "venv"]).arg(&environment))
                .with_context(needed)?;
            workspace::output(Command::new(programs.join("pip")).args(["install", package]))
                .with_context(needed)?;
        }
        Ok(programs.join(name))
    }
}

/// Without bytecode, a large program takes several times as long to start.
pub(crate) fn keep_bytecode(command: &mut Command) -> &mut Command {
    let cache = workspace::path("target/bytecode");
    command.env_remove("PYTHONDONTWRITEBYTECODE").env("PYTHONPYCACHEPREFIX", cache)
}
