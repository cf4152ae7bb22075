use std::path::PathBuf;

use seaworthy_source::{Problem, Span};

use crate::{DeploymentId, Estate, Finding, Severity, Verdicts};

/// The result of a run, in the order in which every format shows it.
#[derive(Clone, Debug)]
pub struct Report {
    pub estate: Estate,
    /// What reads the same in several environments is in here once.
    pub verdicts: Verdicts,
    pub problems: Vec<Problem>,
    pub absent_modules: Vec<AbsentModule>,
    /// The findings that were left out on request, each with the deployments where it was.
    pub ignored: Vec<Finding>,
    /// The rules that were left out altogether.
    pub ignored_rules: Vec<String>,
    /// Environments were left out on request, or read with other values than their own.
    pub is_narrowed: bool,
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

    /// Takes each finding out of the deployments where it is unwanted.
    pub fn set_aside(&mut self, mut is_unwanted: impl FnMut(&Finding, DeploymentId) -> bool) {
        self.verdicts.findings.retain_mut(|finding| {
            let all = finding.deployments.iter().copied();
            let (unwanted, wanted): (Vec<_>, Vec<_>) =
                all.partition(|id| is_unwanted(finding, *id));
            if unwanted.is_empty() {
                return true;
            }
            self.ignored.push(Finding { deployments: unwanted, ..finding.clone() });
            finding.deployments = wanted;
            !finding.deployments.is_empty()
        });
    }

    /// Whether the lack of a finding shows that there is no fault, of one rule or of any.
    pub fn has_decided(&self, rule: Option<&str>) -> bool {
        let is_it = |own: &str| rule.is_none_or(|rule| own == rule);
        self.absent_modules.is_empty()
            && !self.has_fatal_problem()
            && !self.ignored_rules.iter().any(|own| is_it(own))
            && !self.verdicts.undecided.iter().any(|own| is_it(own.rule))
    }

    pub fn has_fatal_problem(&self) -> bool {
        self.problems.iter().any(|problem| problem.fatal)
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

    /// The deployments that hold a checked cluster, or might if their modules were there, and
    /// that of manifests without a cluster.
    pub fn examined(&self) -> Vec<DeploymentId> {
        let hosts = self.estate.checked_clusters().filter_map(|cluster| cluster.subject.deployment);
        let likely = self.absent_modules.iter().flat_map(|module| &module.may_hold_cluster_of);
        let unbound = self.estate.unbound.as_ref().map(|own| own.deployment);
        let mut deployments: Vec<_> = hosts.chain(likely.copied()).chain(unbound).collect();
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
