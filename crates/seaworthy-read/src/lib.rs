//! Finds clusters in the user's files and reads them into the model, with each format's defaults.
//!
//! This crate is internal to seaworthy and offers no stable interface.

mod access;
mod allowances;
mod api_model;
mod assemble;
mod aws;
mod azure;
mod catalog;
mod config;
mod crowds;
mod discover;
mod documents;
mod eksctl;
mod embedded;
mod field;
mod ignores;
mod losses;
mod manifests;
mod nodes;
mod placeholders;
mod plan;
mod problems;
mod reader;
mod resource;
pub mod rollout;
mod rounds;
mod site;
mod snapshot;
mod stated;
mod terraform;
mod threads;
mod traffic;
mod unit;
mod unseen_modules;
mod upgrades;
mod user_data;

use std::path::PathBuf;
use std::sync::Arc;

pub use ignores::Ignore;
use jiff::Timestamp;
pub use manifests::{ChartRequest, RemoteChart, WantedChart, complaint, find_program};
use rayon::prelude::*;
use seaworthy_model::upgrades::Version;
use seaworthy_model::{DeploymentId, Estate};
use seaworthy_source::{Problem, SourceFile, Sources};
use seaworthy_terraform::Loader;
pub use seaworthy_terraform::{MissingModule, ModuleSource, Package};
pub use terraform::{EvaluatedResource, EvaluatedRoot};
pub use user_data::bootstrap_facts;

use crate::discover::Survey;

/// What the user asked to have read. Relative paths start at the working directory.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub paths: Vec<PathBuf>,
    pub standard_input: Option<Arc<SourceFile>>,
    pub config: Option<PathBuf>,
    pub variable_files: Vec<PathBuf>,
    pub variables: Vec<(String, String)>,
    /// The `TF_VAR_` variables, without that prefix.
    pub environment_variables: Vec<(String, String)>,
    pub environment: Option<String>,
    pub workspace: Option<String>,
    pub module_cache: Option<PathBuf>,
    pub chart: Option<ChartRequest>,
    pub chart_cache: Option<PathBuf>,
    /// The version to judge each cluster on, instead of its own.
    pub kubernetes: Option<Version>,
    pub now: Option<Timestamp>,
    /// Evaluate every root in full, not only what the model needs.
    pub wants_details: bool,
    /// Pass over the other files in a folder, and render no workloads.
    pub only_terraform: bool,
    /// The process will read nothing more, so the syntax trees need not be freed.
    pub is_the_last: bool,
}

impl Request {
    fn has_all_environments(&self) -> bool {
        self.environment.is_none() && self.variable_files.is_empty()
    }

    /// Whether it leaves environments out, or reads them with other values than their own.
    fn is_narrowed(&self) -> bool {
        !self.has_all_environments() || self.workspace.is_some() || !self.variables.is_empty()
    }
}

#[derive(Debug)]
pub struct Reading {
    pub estate: Estate,
    pub problems: Vec<Problem>,
    pub ignores: Vec<Ignore>,
    /// Environments were left out on request, or read with other values than their own.
    pub is_narrowed: bool,
    /// Where `seaworthy.toml` is, or would be read from.
    pub config_folder: PathBuf,
    /// The remote modules that are not on disk, each once.
    pub missing_modules: Vec<Missing>,
    /// The remote charts that releases need, whether the cache has them or not.
    pub remote_charts: Vec<WantedChart>,
    /// Empty unless details were asked for.
    pub roots: Vec<EvaluatedRoot>,
}

#[derive(Clone, Debug)]
pub struct Missing {
    pub module: MissingModule,
    /// Its absence is worth telling.
    pub matters: bool,
    /// The deployments whose cluster it may hold.
    pub may_hold_cluster_of: Vec<DeploymentId>,
}

/// Snapshots may be far larger than any other file.
pub fn allow_snapshots(sources: &Sources) {
    sources.allow_bulky(seaworthy_snapshot::is_snapshot);
}

pub fn read(sources: &Arc<Sources>, request: &Request) -> Reading {
    allow_snapshots(sources);
    let loader = Arc::new(Loader::new(Arc::clone(sources), request.module_cache.as_deref()));
    let mut survey = Survey::of(&loader, request);
    let mut problems = std::mem::take(&mut survey.problems);
    let stated = stated::read(&survey.config, &mut problems);
    let (mut outcomes, captures) = rounds::run(&loader, request, &mut survey, &stated);
    let running = snapshot::Running::all(sources, &captures, &mut outcomes, &mut problems);
    problems.append(&mut survey.problems);
    let roots = outcomes.iter_mut().filter_map(|outcome| outcome.details.take()).collect();
    let declared = manifests::Declared::take_from(&mut outcomes);
    let policies = azure::policy::Declared::take_from(&mut outcomes);
    let mut estate = assemble::estate(stated, &mut outcomes);
    for own in &running {
        own.settle(&mut estate);
    }
    estate.now = request.now;
    estate.stages.clone_from(&survey.config.settings.stages);
    if let Some(version) = request.kubernetes {
        upgrades::move_to(&mut estate, version);
    }
    let (of_workloads, remote_charts) = if request.only_terraform {
        (Vec::new(), Vec::new())
    } else {
        manifests::bind(sources, request, &survey, declared, &mut estate)
    };
    losses::allow_for(&mut estate, &loader, &of_workloads);
    problems.extend(of_workloads);
    problems.extend(azure::policy::bind(&mut estate, &policies, &survey.config, request));
    for own in running {
        own.bind(&mut estate);
    }
    problems.extend(problems::of_configuration(sources, &survey));
    problems.extend(terraform::refused::files(sources, &survey, &estate));
    problems.extend(problems::of_unrecognised_files(&survey, &estate));
    problems.extend(problems::of_flags(&survey, request));
    problems.extend(problems::of_deployments(&estate, &outcomes, request.wants_details));
    problems.extend(problems::of_clusters_left_out(sources, &survey, &estate, &outcomes));
    problems.extend(problems::of_other_folders(&loader, &survey, &problems));
    let reading = Reading {
        ignores: ignores::read(sources, request, &survey.config, &mut problems),
        is_narrowed: request.is_narrowed(),
        missing_modules: problems::missing_modules(&estate, &outcomes, request.wants_details),
        config_folder: sources.absolute(&survey.config.folder),
        remote_charts,
        estate,
        problems,
        roots,
    };
    // In a large repository, freeing all this is a tenth of the work.
    outcomes.into_par_iter().for_each(drop);
    if request.is_the_last {
        std::mem::forget((loader, survey));
    }
    reading
}
