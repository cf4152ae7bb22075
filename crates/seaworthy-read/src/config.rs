//! `seaworthy.toml`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use globset::{GlobBuilder, GlobSet};
use rustc_hash::FxHashMap;
use seaworthy_source::{Problem, SourceFile, Sources, Span, did_you_mean, paths};
use serde::Deserialize;
use toml::Spanned;

use crate::azure::policy;
use crate::discover::nearest_config;
use crate::manifests::StatedChart;

const MAX_MIB: usize = 2;
pub(crate) const FILE_NAME: &str = "seaworthy.toml";
const FORMAT_VERSION: u32 = 1;

#[derive(Debug, Default)]
pub(crate) struct Config {
    /// Paths in it are relative to this.
    pub(crate) folder: PathBuf,
    pub(crate) file: Option<Arc<SourceFile>>,
    pub(crate) settings: Settings,
    excluded: GlobSet,
    /// The patterns of all roots in one set, and the folder of the root that each is for.
    workloads: (GlobSet, Vec<PathBuf>),
    /// The key in `settings.roots` of each folder.
    root_keys: FxHashMap<PathBuf, Spanned<String>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    version: Option<Spanned<u32>>,
    exclude: Vec<Spanned<String>>,
    pub(crate) stages: Vec<String>,
    pub(crate) roots: BTreeMap<Spanned<String>, Root>,
    pub(crate) connected: BTreeMap<String, Vec<Spanned<String>>>,
    pub(crate) existing: Existing,
    pub(crate) charts: Vec<StatedChart>,
    pub(crate) clusters: BTreeMap<String, crate::rollout::NamedCluster>,
    pub(crate) ignore: Vec<Spanned<crate::ignores::Stated>>,
    pub(crate) azure_policy: policy::Settings,
}

#[derive(Deserialize)]
struct Versioned {
    version: Spanned<u32>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Root {
    workloads: Vec<Spanned<String>>,
    pub(crate) environments: BTreeMap<String, Environment>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Environment {
    pub(crate) var_files: Option<Vec<Spanned<String>>>,
    pub(crate) vars: BTreeMap<String, Spanned<toml::Value>>,
    pub(crate) workspace: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Existing {
    pub(crate) subnets: Vec<Spanned<ExistingSubnet>>,
    pub(crate) networks: Vec<Spanned<ExistingNetwork>>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ExistingSubnet {
    pub(crate) id: Option<String>,
    pub(crate) name: Option<String>,
    pub(crate) network: Option<String>,
    pub(crate) resource_group: Option<String>,
    pub(crate) range: Spanned<String>,
    pub(crate) zone: Option<Spanned<String>>,
    #[serde(default)]
    pub(crate) tags: BTreeMap<String, String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ExistingNetwork {
    pub(crate) id: Option<String>,
    pub(crate) name: Option<String>,
    pub(crate) resource_group: Option<String>,
    pub(crate) ranges: Vec<Spanned<String>>,
    #[serde(default)]
    pub(crate) tags: BTreeMap<String, String>,
}

impl Config {
    /// A file that cannot be read is a fatal problem, and the run goes on as if there were none.
    pub(crate) fn load(sources: &Sources, path: &Path, problems: &mut Vec<Problem>) -> Self {
        let loaded = sources
            .load(path)
            .map_err(|error| Problem::with_path(path, format!("cannot be read: {error}")));
        match loaded.and_then(Self::parse) {
            Ok(config) => config,
            Err(problem) => {
                problems.push(problem.fatal());
                Self::default()
            }
        }
    }

    /// Allows reading the file that was named, or else the nearest, unless that is a link: the user
    /// has not chosen where it leads.
    pub(crate) fn admit(
        sources: &Sources,
        named: Option<&Path>,
        first: Option<&PathBuf>,
    ) -> Option<PathBuf> {
        let path =
            named.map(|own| sources.absolute(own)).or_else(|| nearest_config(sources, first))?;
        if named.is_some() || !sources.file_system().is_link(&path) {
            sources.admit(&path);
        }
        Some(path)
    }

    pub(crate) fn excludes(&self, path: &Path) -> bool {
        !self.excluded.is_empty()
            && path.strip_prefix(&self.folder).is_ok_and(|inside| self.excluded.is_match(inside))
    }

    pub(crate) fn lists_workloads_of(&self, root: &Path) -> bool {
        self.root(root).is_some_and(|own| !own.workloads.is_empty())
    }

    /// The folders of the roots that list a file among their workloads.
    pub(crate) fn roots_of_workload(&self, file: &Path) -> impl Iterator<Item = &Path> {
        let (patterns, roots) = &self.workloads;
        let places = file.strip_prefix(&self.folder).into_iter().flat_map(Path::ancestors);
        places.flat_map(|path| patterns.matches(path)).map(|at| roots[at].as_path())
    }

    pub(crate) fn root(&self, folder: &Path) -> Option<&Root> {
        self.settings.roots.get(self.root_keys.get(folder)?)
    }

    pub(crate) fn resolve(&self, path: &str) -> PathBuf {
        paths::normalize(&self.folder.join(path))
    }

    pub(crate) fn span<T>(&self, of: &Spanned<T>) -> Option<Span> {
        Some(self.file.as_ref()?.span(of.span()))
    }

    fn parse(file: Arc<SourceFile>) -> Result<Self, Problem> {
        if file.text().len() > MAX_MIB << 20 {
            let message = format!("this file is larger than the limit of {MAX_MIB} MiB");
            return Err(Problem::at(file.span(0..0), message));
        }
        let settings = toml::from_str::<Settings>(file.text());
        // A newer file may differ in every other way.
        let version = match &settings {
            Ok(settings) => settings.version.clone(),
            Err(_) => toml::from_str::<Versioned>(file.text()).ok().map(|own| own.version),
        };
        if let Some(version) = version.filter(|version| *version.get_ref() != FORMAT_VERSION) {
            let message = format!(
                "this seaworthy reads version {FORMAT_VERSION} of the configuration, not {}",
                version.get_ref()
            );
            return Err(Problem::at(file.span(version.span()), message));
        }
        let settings = settings.map_err(|error| {
            Problem::at(file.span(error.span().unwrap_or_default()), explained(error.message()))
                .naming_stray_character(&file)
        })?;
        let excluded = globs(&file, &settings.exclude)?;
        let place =
            |key: &Spanned<String>| paths::normalize(&file.path().with_file_name(key.get_ref()));
        let root_keys = settings.roots.keys().rev().map(|key| (place(key), key.clone())).collect();
        let listed = (settings.roots.iter()).flat_map(|(key, root)| {
            root.workloads.iter().map(move |own| (own.clone(), place(key)))
        });
        let (patterns, roots): (Vec<_>, _) = listed.unzip();
        let workloads = (globs(&file, &patterns)?, roots);
        Ok(Self {
            folder: file.path().parent().unwrap_or(Path::new("")).to_owned(),
            file: Some(file),
            settings,
            excluded,
            workloads,
            root_keys,
        })
    }
}

pub(crate) fn globs(file: &SourceFile, patterns: &[Spanned<String>]) -> Result<GlobSet, Problem> {
    let mut set = GlobSet::builder();
    for pattern in patterns {
        let text = pattern.get_ref().trim_start_matches("./").trim_end_matches('/');
        let glob = GlobBuilder::new(text).literal_separator(true).build();
        set.add(glob.map_err(|error| Problem::at(file.span(pattern.span()), error.to_string()))?);
    }
    set.build().map_err(|error| Problem::at(file.span(0..0), error.to_string()))
}

/// Rewords serde's complaints: a key gets a suggestion, and a string, which may be a secret, is
/// not repeated.
fn explained(message: &str) -> String {
    if let Some(rest) = message.strip_prefix("invalid type: string ")
        && let Some((_, wanted)) = rest.rsplit_once(", expected ")
    {
        return format!("expected {}, not a string", wanted.trim().replace("u32", "a number"));
    }
    let mut quoted = message.split('`').skip(1).step_by(2);
    match quoted.next().filter(|_| message.starts_with("unknown field")) {
        Some(key) => {
            let known: Vec<_> = quoted.collect();
            let hint = did_you_mean(key, known.iter().copied());
            let hint = if hint.is_empty() {
                format!("; the keys here are {}", known.join(", "))
            } else {
                hint
            };
            format!("unknown key `{key}`{hint}")
        }
        None => message.trim().replace('\n', "; "),
    }
}
