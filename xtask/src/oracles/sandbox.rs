use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::Value;
use tempfile::TempDir;

use super::{Oracle, offline};
use crate::providers::Provider;
use crate::workspace;

/// A scratch copy of a root, in which Terraform or OpenTofu runs with nothing to call home to.
pub(crate) struct Sandbox {
    program: PathBuf,
    scratch: TempDir,
}

impl Sandbox {
    pub(crate) fn new(oracle: Oracle, root: &Path) -> Result<Self> {
        ensure!(root.is_dir(), "{} is not a folder", root.display());
        let sandbox = Self { program: oracle.locate()?, scratch: tempfile::tempdir()? };
        workspace::copy_folder(root, &sandbox.root())?;
        fs::create_dir(sandbox.mirror())?;
        let mirror = serde_json::to_string(&sandbox.mirror())?;
        let settings =
            format!("provider_installation {{\n  filesystem_mirror {{ path = {mirror} }}\n}}\n");
        fs::write(sandbox.settings(), settings)?;
        Ok(sandbox)
    }

    pub(crate) fn root(&self) -> PathBuf {
        self.scratch.path().join("root")
    }

    /// Where providers are installed from, in place of a registry. It starts empty.
    pub(crate) fn mirror(&self) -> PathBuf {
        self.scratch.path().join("providers")
    }

    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = offline(&self.program, &self.settings());
        command.current_dir(self.root()).args(arguments);
        command
    }

    /// Runs a command that must succeed, and gives its standard output.
    pub(crate) fn run(&self, arguments: &[&str]) -> Result<String> {
        workspace::output(&mut self.command(arguments))
    }

    /// Without `providers`, it has only those of [`Self::mirror`].
    pub(crate) fn init(&self, providers: &[Provider]) -> Result<()> {
        let mut init = self.command(&["init", "-no-color"]);
        for provider in providers {
            init.arg("-plugin-dir").arg(provider.mirror()?);
        }
        workspace::output(&mut init).map(drop)
    }

    pub(crate) fn state(&self) -> Result<Value> {
        Ok(serde_json::from_str(&workspace::read(&self.root().join("terraform.tfstate"))?)?)
    }

    fn settings(&self) -> PathBuf {
        self.scratch.path().join("settings.tfrc")
    }
}
