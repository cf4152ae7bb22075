//! Finds or installs the real programs that judge seaworthy, and keeps them off the network.

mod sandbox;

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

pub(crate) use self::sandbox::Sandbox;
use crate::workspace;

/// Names a folder of programs that is searched before `PATH`.
pub(crate) const FOLDER_VARIABLE: &str = "SEAWORTHY_ORACLES";

#[derive(Clone, Copy)]
pub(crate) struct Oracle {
    program: &'static str,
    /// Its name on conda-forge.
    package: &'static str,
    /// The major and minor version whose answers are recorded.
    version: &'static str,
    /// The arguments that make it say its version; none if it cannot.
    asking: &'static [&'static str],
}

pub(crate) const TERRAFORM: Oracle = Oracle::new("terraform", "terraform", "1.15", &["version"]);
pub(crate) const OPENTOFU: Oracle = Oracle::new("tofu", "opentofu", "1.11", &["version"]);
pub(crate) const ETCD: Oracle = Oracle::new("etcd", "etcd", "3.4", &["--version"]);
pub(crate) const KUBE_APISERVER: Oracle =
    Oracle::new("kube-apiserver", "kubernetes-server", KUBERNETES, &["--version"]);
pub(crate) const KUBE_CONTROLLER_MANAGER: Oracle =
    Oracle::new("kube-controller-manager", "kubernetes-server", KUBERNETES, &["--version"]);
pub(crate) const KUBECTL: Oracle =
    Oracle::new("kubectl", "kubernetes-client", KUBERNETES, &["version", "--client"]);
pub(crate) const HELM: Oracle =
    Oracle::new("helm", "kubernetes-helm", "4.2", &["version", "--short"]);
pub(crate) const KUSTOMIZE: Oracle = Oracle::new("kustomize", "kustomize", "5.8", &["version"]);
pub(crate) const OPA: Oracle = Oracle::new("opa", "opa", "1.17", &["version"]);
pub(crate) const JQ: Oracle = Oracle::new("jq", "jq", "1.8", &["--version"]);
pub(crate) const ACTIONLINT: Oracle = Oracle::new("actionlint", "actionlint", "1.7", &["-version"]);
pub(crate) const CHECK_JSONSCHEMA: Oracle =
    Oracle::new("check-jsonschema", "check-jsonschema", "0.35", &["--version"]);
pub(crate) const HYPERFINE: Oracle = Oracle::new("hyperfine", "hyperfine", "1.20", &["--version"]);
pub(crate) const TFLINT: Oracle = Oracle::new("tflint", "tflint", "0.62", &["--version"]);
/// This build does not know its own version.
pub(crate) const TRIVY: Oracle = Oracle::new("trivy", "trivy", "0.70", &[]);

pub(crate) const KUBERNETES: &str = "1.34";

impl Oracle {
    const fn new(
        program: &'static str,
        package: &'static str,
        version: &'static str,
        asking: &'static [&'static str],
    ) -> Self {
        Self { program, package, version, asking }
    }

    /// The program's path. It is installed under `target/oracles` when that version is nowhere else.
    pub(crate) fn locate(self) -> Result<PathBuf> {
        let prefix = prefix();
        if let Some(found) = self.find(&prefix) {
            return Ok(found);
        }
        let package = format!("{}={}", self.package, self.version);
        install(&package)?;
        self.find(&prefix).with_context(|| format!("{package} does not hold {}", self.program))
    }

    fn find(self, prefix: &Path) -> Option<PathBuf> {
        let search_path = env::var_os("PATH").unwrap_or_default();
        let named = env::var_os(FOLDER_VARIABLE).map(PathBuf::from);
        let folders =
            named.into_iter().chain(env::split_paths(&search_path)).chain([prefix.join("bin")]);
        let file = format!("{}{}", self.program, env::consts::EXE_SUFFIX);
        let mut candidates =
            folders.filter_map(|folder| std::path::absolute(folder.join(&file)).ok());
        candidates.find(|path| self.has_version(path).unwrap_or(false))
    }

    fn has_version(self, program: &Path) -> Result<bool> {
        if self.asking.is_empty() {
            return Ok(program.starts_with(prefix()) && program.is_file());
        }
        let no_settings = NamedTempFile::new()?;
        let mut command = offline(program, no_settings.path());
        let said =
            workspace::output(command.env("KUBECONFIG", no_settings.path()).args(self.asking))?;
        let mut words = said.lines().next().unwrap_or_default().split([' ', '-']);
        Ok(words
            .any(|word| word.trim_start_matches('v').starts_with(&format!("{}.", self.version))))
    }
}

/// Where packages of conda-forge are installed.
pub(crate) fn prefix() -> PathBuf {
    workspace::path("target/oracles")
}

pub(crate) fn install(package: &str) -> Result<()> {
    let prefix = prefix();
    eprintln!("installing {package}");
    let mut micromamba = Command::new("micromamba");
    micromamba.arg(if prefix.join("conda-meta").is_dir() { "install" } else { "create" });
    micromamba.args(["-y", "-c", "conda-forge", package, "-p"]).arg(&prefix);
    workspace::output(&mut micromamba).with_context(|| {
        format!(
            "{package} is needed: put it on PATH or in ${FOLDER_VARIABLE}, or install micromamba"
        )
    })?;
    Ok(())
}

/// A command that checks for no update, and takes no setting from the user's environment.
fn offline(program: &Path, settings: &Path) -> Command {
    let mut command = Command::new(program);
    for (name, _) in env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("TF_")) {
        command.env_remove(name);
    }
    command.envs([("CHECKPOINT_DISABLE", "1"), ("TFLINT_DISABLE_VERSION_CHECK", "1")]);
    command.env("TF_CLI_CONFIG_FILE", settings).stdin(Stdio::null());
    command
}
