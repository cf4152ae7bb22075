//! What `seaworthy generate` writes, before Terraform, OpenTofu, the real providers and moto.
//!
//! A provider is slow to start, so the generated roots are the modules of one.

mod aks;
mod eks;

use std::fmt::Write;
use std::fs;
#[cfg(unix)]
use std::os::unix::fs::symlink;
#[cfg(windows)]
use std::os::windows::fs::symlink_file as symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::oracles::{OPENTOFU, Oracle, Sandbox, TERRAFORM};
use crate::providers::Provider;
use crate::workspace;

/// Generated roots, each in a folder of its name.
struct Roots {
    folder: TempDir,
    names: Vec<String>,
    provider: Provider,
}

pub(super) fn compare() -> Result<()> {
    let program = workspace::seaworthy()?;
    aks::compare(&program)?;
    eks::compare(&program)
}

fn spec(path: &str) -> Result<String> {
    workspace::read(&workspace::path(path))
}

fn starter(program: &Path, cloud: &str) -> Result<String> {
    workspace::output(Command::new(program).args(["init", cloud, "--output", "-"]))
}

/// A provider is too large to copy, and a mirror's links to folders are not followed.
fn link_files(from: &Path, to: &Path) -> Result<()> {
    if !from.is_dir() {
        return Ok(symlink(from, to)?);
    }
    fs::create_dir(to)?;
    let inside = workspace::list(from)?;
    inside.iter().try_for_each(|path| link_files(path, &to.join(path.strip_prefix(from)?)))
}

impl Roots {
    fn generate(program: &Path, provider: Provider, specs: Vec<(&str, String)>) -> Result<Self> {
        let roots = Self {
            folder: tempfile::tempdir()?,
            names: specs.iter().map(|(name, _)| (*name).to_owned()).collect(),
            provider,
        };
        for (name, text) in specs {
            let spec = format!("{name}.yaml");
            fs::write(roots.path(&spec), text)?;
            let mut generate = Command::new(program);
            generate.current_dir(roots.folder.path()).env("SEAWORTHY_NOW", "2026-12-25T00:00:00Z");
            workspace::output(generate.args(["generate", &spec, "--out", name])).context(spec)?;
        }
        Ok(roots)
    }

    fn path(&self, within: &str) -> PathBuf {
        self.folder.path().join(within)
    }

    /// Gives the sandbox of Terraform, in which the provider is installed.
    fn are_formatted_and_valid(&self) -> Result<Sandbox> {
        let mut caller = String::from("variable \"any\" {}\n");
        for name in &self.names {
            writeln!(caller, "module \"{name}\" {{\n  source = \"./{name}\"")?;
            let declared = workspace::read(&self.path(&format!("{name}/variables.tf")))?;
            for line in declared.lines().filter(|line| line.starts_with("variable ")) {
                writeln!(caller, "  {} = var.any", line.split('"').nth(1).unwrap_or_default())?;
            }
            caller.push_str("}\n");
        }
        let judged_by = |oracle: Oracle, label: &str| -> Result<Sandbox> {
            let sandbox = Sandbox::new(oracle, self.folder.path())?;
            sandbox.run(&["fmt", "-check", "-diff", "-recursive", "-no-color"])?;
            for registry in ["registry.terraform.io", "registry.opentofu.org"] {
                link_files(
                    &self.provider.mirror()?.join("registry.terraform.io"),
                    &sandbox.mirror().join(registry),
                )?;
            }
            fs::write(sandbox.root().join("main.tf"), &caller)?;
            sandbox.init(&[])?;
            let said = sandbox.run(&["validate", "-no-color"])?;
            ensure!(!said.contains("Warning"), "{said}");
            eprintln!("{label}: formatted and valid: {}", self.names.join(", "));
            Ok(sandbox)
        };
        judged_by(OPENTOFU, "OpenTofu")?;
        judged_by(TERRAFORM, "Terraform")
    }
}
