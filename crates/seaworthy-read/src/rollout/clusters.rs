//! `[clusters.NAME]` in `seaworthy.toml`.

use std::path::{Path, PathBuf};

use seaworthy_model::stage;
use seaworthy_source::{Problem, Sources};
use serde::Deserialize;

use crate::config::Config;

#[derive(Debug, Default)]
pub struct Clusters {
    /// In the order of the stages, so production is last.
    pub named: Vec<(String, NamedCluster)>,
    pub stages: Vec<String>,
    /// Nothing when there is no `seaworthy.toml`.
    pub file: Option<PathBuf>,
}

/// The running cluster of one environment.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NamedCluster {
    /// Its Azure resource id or its ARN. Without one, its newest snapshot stands for it.
    pub id: Option<String>,
    pub kubeconfig: Option<PathBuf>,
    pub context: Option<String>,
    pub profile: Option<String>,
    /// A file, or a folder of them.
    pub snapshots: Option<PathBuf>,
}

/// Reads the given file, or else the nearest.
pub fn clusters(sources: &Sources, config: Option<&Path>) -> Result<Clusters, Problem> {
    let Some(file) = Config::admit(sources, config, None) else { return Ok(Clusters::default()) };
    // A link to another file of the project is followed.
    sources.admit(file.parent().filter(|_| config.is_none()).unwrap_or(&file));
    let mut problems = Vec::new();
    let Config { folder, settings, .. } = Config::load(sources, &file, &mut problems);
    if let Some(problem) = problems.into_iter().find(|problem| problem.fatal) {
        return Err(problem);
    }
    let mut named: Vec<_> = settings.clusters.into_iter().collect();
    named.sort_by_key(|(name, _)| stage::position(name, &settings.stages));
    for (_, cluster) in &mut named {
        for path in [&mut cluster.kubeconfig, &mut cluster.snapshots].into_iter().flatten() {
            *path = folder.join(&*path);
        }
    }
    Ok(Clusters { named, stages: settings.stages, file: Some(file) })
}
