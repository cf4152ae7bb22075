use std::path::PathBuf;

use seaworthy_source::{Problem, Span};

use crate::{DeploymentId, Estate, Severity, Verdicts};

/// The result of a run, in the order in which every format shows it.
#[derive(Clone, Debug)]
pub struct Report {
    pub estate: Estate,
    /// What reads the same in several environments is in here once.
    pub verdicts: Verdicts,
    pub problems: Vec<Problem>,
    pub absent_modules: Vec<AbsentModule>,
    /// How many findings were left out on request.
    pub ignored: usize,
    /// Where `seaworthy.toml` is, or would be read from.
    pub config_folder: PathBuf,
}

/// A remote module that is not on disk.
#[derive(Clone, Debug)]
pub struct AbsentModule {
    pub source: String,
    pub call: Span,
    /// The deployments whose cluster it may hold.
    pub may_hold_cluster_of: Vec<DeploymentId>,
}

impl Report {
    pub fn count(&self, severity: Severity) -> usize {
        self.verdicts.findings.iter().filter(|finding| finding.severity == severity).count()
    }

    /// The names of the deployments' environments, each once.
    pub fn environments(&self, deployments: &[DeploymentId]) -> Vec<&str> {
        let mut names = Vec::new();
        for name in deployments.iter().map(|id| self.estate[*id].environment.as_str()) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }

    /// The deployments that hold a checked cluster, or might if their modules were there.
    pub fn examined(&self) -> Vec<DeploymentId> {
        let hosts = self.estate.checked_clusters().filter_map(|cluster| cluster.subject.deployment);
        let likely = self.absent_modules.iter().flat_map(|module| &module.may_hold_cluster_of);
        let mut deployments: Vec<_> = hosts.chain(likely.copied()).collect();
        deployments.sort();
        deployments.dedup();
        deployments
    }
}

impl AbsentModule {
    pub fn to_problem(&self) -> Problem {
        let holds =
            if self.may_hold_cluster_of.is_empty() { "" } else { ", and may hold a cluster" };
        let cure = "run `seaworthy check --get-modules` or `terraform init`";
        Problem::at(self.call, format!("module {} is not installed{holds}; {cure}", self.source))
    }
}
