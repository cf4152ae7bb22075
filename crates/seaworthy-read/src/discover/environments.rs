//! The environments of a root: from flags, else from `seaworthy.toml`, else from what lies about.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use seaworthy_model::{Deployment, stage};
use seaworthy_source::{SourceFile, paths};
use seaworthy_terraform::{
    Assignments, Evaluator, Loader, NoProviders, Number, RootSettings, Value, VariableFile,
};

use super::stages::Stages;
use super::variable_files::{self, Candidate};
use super::{Root, Survey, Traits, layers};
use crate::Request;
use crate::config;

pub(crate) const DEFAULT: &str = "default";

pub(crate) struct Planner<'a> {
    loader: &'a Arc<Loader>,
    pub(super) request: &'a Request,
    pub(super) survey: &'a Survey,
    candidates: FxHashMap<PathBuf, Vec<Candidate>>,
    stages: Stages,
    from_environment: Vec<(&'a str, Arc<SourceFile>)>,
    from_flags: Vec<(&'a str, Arc<SourceFile>)>,
}

/// One environment, before its files are read.
#[derive(Clone, Default)]
pub(super) struct Sketch<'a> {
    pub(super) name: Option<String>,
    pub(super) files: Vec<PathBuf>,
    pub(super) workspace: Option<String>,
    pub(super) configured: Option<&'a config::Environment>,
}

impl<'a> Planner<'a> {
    pub(crate) fn new(loader: &'a Arc<Loader>, request: &'a Request, survey: &'a Survey) -> Self {
        let outside = || survey.outside.iter().map(PathBuf::as_path);
        let roots: BTreeSet<_> = survey.roots.iter().map(Root::folder).chain(outside()).collect();
        let folders = survey.inside.iter().map(PathBuf::as_path).chain(outside()).collect();
        let texts = |pairs: &'a [(String, String)], label: &str| {
            let sources = loader.sources();
            pairs
                .iter()
                .map(|(name, text)| {
                    (name.as_str(), sources.add_text(&format!("<{label}{name}>"), text))
                })
                .collect()
        };
        Self {
            loader,
            request,
            survey,
            candidates: variable_files::candidates(&survey.variable_files, &roots, &folders),
            stages: Stages::among(survey.inside.iter().chain(&survey.outside)),
            from_environment: texts(&request.environment_variables, "TF_VAR_"),
            from_flags: texts(&request.variables, "--var "),
        }
    }

    pub(crate) fn environments(&self, root: &Root) -> Vec<(Deployment, RootSettings)> {
        let sources = self.loader.sources();
        let sibling = self.stages.of(root.folder());
        let mut sketches = self
            .named_by_flags(root)
            .map_or_else(|| self.configured_or_found(root), |sketch| vec![sketch]);
        if root.traits.has(Traits::WORKSPACE) || root.traits.has(Traits::OPAQUE_CALL) {
            sketches = self.with_workspaces(root, sketches);
        }
        let environments = sketches.into_iter().map(|sketch| {
            let settings = self.settings(root, &sketch);
            let environment = sketch
                .name
                .or_else(|| Some(sibling.as_ref()?.1.clone()))
                .unwrap_or_else(|| DEFAULT.into());
            let deployment = Deployment {
                root: sources.display(root.folder()),
                pipeline: sources
                    .display(sibling.as_ref().map_or(root.folder(), |(pattern, _)| pattern)),
                stage: stage::position(&environment, &self.survey.config.settings.stages),
                variable_files: settings
                    .assignments
                    .files()
                    .iter()
                    .map(|file| sources.display(file.path()))
                    .collect(),
                workspace: settings
                    .workspace
                    .clone()
                    .filter(|_| root.traits.has(Traits::WORKSPACE)),
                checked: root.checked
                    && self
                        .request
                        .environment
                        .as_ref()
                        .is_none_or(|wanted| *wanted == environment || environment == DEFAULT),
                environment,
                ..Deployment::default()
            };
            let identity = format!("{}@{}", deployment.root, deployment.environment);
            (deployment, RootSettings { identity, ..settings })
        });
        environments.collect()
    }

    /// Named files apply to the roots that they fit; if they fit none, to all that are checked.
    fn named_by_flags(&self, root: &Root) -> Option<Sketch<'a>> {
        let files: Vec<_> = self
            .survey
            .named_variable_files
            .iter()
            .map(|path| self.loader.variable_file(path))
            .collect();
        let fits = |root: &Root| {
            files.iter().any(|file| {
                variable_files::fits(file, &root.module, true) && file.names().next().is_some()
            })
        };
        let may_take = |root: &Root| fits(root) || !self.survey.roots.iter().any(fits);
        let meant_for_another = |file: &Arc<VariableFile>| {
            let pointed = |own: &Vec<Candidate>| {
                own.iter().any(|candidate| candidate.pointed && candidate.path == file.path())
            };
            let points_to = |root: &Root| self.candidates.get(root.folder()).is_some_and(pointed);
            !points_to(root)
                && self.survey.roots.iter().any(|other| points_to(other) && may_take(other))
        };
        if !root.checked || files.iter().all(meant_for_another) || !may_take(root) {
            return None;
        }
        let named_after = files.iter().rev().find_map(|file| layers::name_of(file, root.folder()));
        let name = self.request.environment.clone().or(named_after);
        Some(Sketch { name, files: self.survey.named_variable_files.clone(), ..Sketch::default() })
    }

    fn configured_or_found(&self, root: &Root) -> Vec<Sketch<'a>> {
        let mut sketches = self.found(root);
        let Some(configured) = self.survey.config.root(root.folder()) else { return sketches };
        let unnamed = sketches.iter().find(|sketch| sketch.name.is_none()).cloned();
        for (name, environment) in &configured.environments {
            let found = sketches
                .iter()
                .position(|sketch| sketch.name.as_ref() == Some(name))
                .map(|at| sketches.remove(at));
            let found = found.or_else(|| unnamed.clone()).unwrap_or_default();
            let listed = environment.var_files.as_ref().map(|files| {
                files
                    .iter()
                    .map(|file| self.configured_file(root, file.get_ref()))
                    .collect::<Vec<_>>()
            });
            // A file that is given to one environment no longer makes another.
            sketches.retain(|other| {
                other.configured.is_some()
                    || (other.name.is_some()
                        && !other
                            .files
                            .last()
                            .is_some_and(|file| listed.iter().flatten().any(|own| own == file)))
            });
            let files = listed.unwrap_or(found.files);
            sketches.push(Sketch {
                name: Some(name.clone()),
                files,
                workspace: environment.workspace.clone(),
                configured: Some(environment),
            });
        }
        sketches.sort_by(|a, b| a.name.cmp(&b.name));
        sketches
    }

    /// Relative to `seaworthy.toml`, or else to the root.
    fn configured_file(&self, root: &Root, path: &str) -> PathBuf {
        let in_root = paths::normalize(&root.folder().join(path));
        let files = self.loader.sources().file_system();
        Some(self.survey.config.resolve(path))
            .filter(|path| files.exists(path) || !files.exists(&in_root))
            .unwrap_or(in_root)
    }

    fn found(&self, root: &Root) -> Vec<Sketch<'a>> {
        let candidates = self.candidates.get(root.folder()).into_iter().flatten();
        let probe = LazyCell::new(|| self.probe(root, RootSettings::default()));
        let read =
            candidates.map(|candidate| (candidate, self.loader.variable_file(&candidate.path)));
        let (mut files, doubtful): (Vec<_>, Vec<_>) = read.partition(|(candidate, file)| {
            variable_files::fits(file, &root.module, candidate.pointed)
                && (candidate.pointed || probe.suits(file))
        });
        // A broken file cannot show whose it is. Left out, it would take its environment with it.
        let broken = doubtful.into_iter().filter(|(candidate, file)| {
            let is_broken =
                file.problem().is_some() || variable_files::fits(file, &root.module, false);
            let in_company =
                files.iter().any(|(own, _)| variable_files::are_alike(&own.path, &candidate.path));
            is_broken
                && !variable_files::is_backend(file)
                && (in_company || (candidate.alone && file.problem().is_some()))
        });
        files.extend(broken.collect::<Vec<_>>());
        let (candidates, files): (Vec<_>, _) = files.into_iter().unzip();
        let mut environments = layers::environments(self.loader.sources(), files, root.folder());
        variable_files::drop_strangers(&mut environments, &candidates, &root.module);
        let sketches = environments.into_iter().map(|(name, files)| Sketch {
            name,
            files: files.iter().map(|file| file.path().to_owned()).collect(),
            ..Sketch::default()
        });
        let sketches: Vec<_> = sketches.collect();
        if sketches.is_empty() { vec![Sketch::default()] } else { sketches }
    }

    pub(super) fn settings(&self, root: &Root, sketch: &Sketch<'_>) -> RootSettings {
        let mut assignments = Assignments::default();
        self.from_environment
            .iter()
            .for_each(|(name, text)| assignments.add_text(name, Arc::clone(text)));
        assignments.add_automatic_files(self.loader, root.folder());
        sketch.files.iter().for_each(|path| assignments.add_file(self.loader, path));
        for (name, value) in sketch.configured.iter().flat_map(|environment| &environment.vars) {
            let converted = from_toml(value.get_ref());
            assignments.add_value(
                name,
                self.survey.config.span(value).map_or(converted.clone(), |span| converted.at(span)),
            );
        }
        self.from_flags
            .iter()
            .for_each(|(name, text)| assignments.add_text(name, Arc::clone(text)));
        // With one nameless environment, nothing suggests any workspace but Terraform's own.
        let workspace = sketch.workspace.clone().or_else(|| {
            sketch.name.as_ref().is_none_or(|name| name == DEFAULT).then(|| DEFAULT.into())
        });
        RootSettings { assignments, workspace, ..RootSettings::default() }
    }

    pub(super) fn probe(&self, root: &Root, settings: RootSettings) -> Evaluator {
        Evaluator::new(
            Arc::clone(self.loader),
            Arc::clone(&root.module),
            settings,
            Rc::new(NoProviders),
        )
    }
}

fn from_toml(value: &toml::Value) -> Value {
    match value {
        toml::Value::String(text) => text.as_str().into(),
        toml::Value::Integer(number) => (*number).into(),
        toml::Value::Float(number) => {
            Number::parse(&number.to_string()).map_or_else(Value::null, Value::from)
        }
        toml::Value::Boolean(truth) => (*truth).into(),
        toml::Value::Datetime(moment) => moment.to_string().into(),
        toml::Value::Array(items) => Value::tuple(items.iter().map(from_toml).collect()),
        toml::Value::Table(table) => {
            Value::object(table.iter().map(|(key, value)| (key.as_str(), from_toml(value))))
        }
    }
}
