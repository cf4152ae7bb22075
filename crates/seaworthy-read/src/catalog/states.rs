//! Finds the root that keeps a remote state.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use seaworthy_source::{Cache, paths};
use seaworthy_terraform::{Backend, Entry, Value};

use super::{Owner, digest};

/// The settings that tell one state from another in the same place.
const NAMING: [&str; 5] = ["key", "prefix", "workspaces.name", "address", "path"];
const PLACING: [&str; 4] = ["bucket", "storage_account_name", "container_name", "organization"];

/// A root's state, as `terraform_remote_state` would read it.
#[derive(Debug)]
pub(crate) struct State {
    pub(crate) owner: Owner,
    pub(crate) folder: PathBuf,
    pub(crate) backend: Option<Backend>,
    /// The text of the files beside it that are meant for `-backend-config`.
    pub(crate) backend_files: Vec<String>,
    pub(crate) workspace: Option<String>,
    pub(crate) outputs: Outputs,
}

/// With a digest, so that none of the roots that read them has to go through them all.
#[derive(Debug)]
pub(crate) struct Outputs {
    values: Value,
    digest: u64,
}

/// The state that a data source asks for. Only what is known is in it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Wanted {
    backend: String,
    settings: BTreeMap<&'static str, String>,
    workspace: Option<String>,
    /// For the local backend.
    file: Option<PathBuf>,
}

#[derive(Debug, Default)]
pub(super) struct States {
    all: Vec<Arc<State>>,
    by_name: FxHashMap<PathBuf, Vec<usize>>,
    /// Where no name settles it, every state has to be compared.
    compared: Cache<Wanted, Arc<[(Match, usize)]>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Match {
    /// The name of its state is not in its files, but the store is the same or its folder is named.
    Possible,
    Certain,
}

impl Outputs {
    pub(crate) fn new(values: Value) -> Self {
        Self { digest: digest(&values), values }
    }
}

impl States {
    pub(super) fn add(&mut self, state: Arc<State>) {
        let stated = NAMING.iter().filter_map(|key| state.setting(key)).map(PathBuf::from);
        for name in stated.chain(state.workspace_key()).chain(state.local_places()) {
            self.by_name.entry(name).or_default().push(self.all.len());
        }
        self.all.push(state);
    }

    /// Each output comes from the one root that may keep the state and declares it. The number
    /// changes when they do.
    pub(super) fn outputs(
        &self,
        wanted: &Wanted,
        asker: &Owner,
        root: &Path,
    ) -> Option<(Vec<Entry>, u64)> {
        let mut matching = self.best_matches(wanted, root);
        if let Some(named) = wanted.environment_named(&matching) {
            matching.retain(|state| state.owner.environment == named);
        }
        let mut declared: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for state in &matching {
            for entry in state.outputs.values.as_map()?.entries() {
                declared.entry(&entry.key).or_default().push((*state, entry));
            }
        }
        let chosen = declared.into_values().filter_map(|sources| {
            let chosen = asker.choose(sources.iter().map(|(own, _)| &own.owner))?.deployment;
            let (state, entry) = sources.iter().find(|(own, _)| own.owner.deployment == chosen)?;
            Some(((*entry).clone(), (&entry.key, state.outputs.digest)))
        });
        let (entries, sources): (_, Vec<_>) = chosen.unzip();
        (!matching.is_empty()).then(|| (entries, digest(&sources)))
    }

    fn best_matches(&self, wanted: &Wanted, root: &Path) -> Vec<&State> {
        let judge = |at: usize| Some((wanted.compare(&self.all[at])?, at));
        let others = |(_, at): &(Match, usize)| self.all[*at].folder != root;
        let named = wanted.names().filter_map(|name| self.by_name.get(name)).flatten().copied();
        let mut found: Vec<_> = named.filter_map(judge).filter(others).collect();
        if wanted.file.is_none() && found.iter().all(|(quality, _)| *quality != Match::Certain) {
            let compare = || (0..self.all.len()).filter_map(judge).collect();
            found = self.compared.get(wanted, compare).iter().copied().filter(others).collect();
        }
        found.sort_unstable();
        found.dedup();
        let best = found.chunk_by(|a, b| a.0 == b.0).next_back().unwrap_or_default();
        best.iter().map(|(_, at)| &*self.all[*at]).collect()
    }
}

impl State {
    fn setting(&self, key: &str) -> Option<&String> {
        self.backend.as_ref()?.settings.get(key)
    }

    /// In S3, a workspace's state is under `PREFIX/WORKSPACE/KEY`, which may be asked for as such.
    fn workspace_key(&self) -> Option<PathBuf> {
        let (workspace, key) = (self.workspace.as_ref()?, self.setting("key")?);
        let prefix = self.setting("workspace_key_prefix").map_or("env:", String::as_str);
        Some(Path::new(prefix).join(workspace).join(key))
    }

    /// Its file, and the folder of its workspaces' files.
    fn local_places(&self) -> [PathBuf; 2] {
        let file = self.setting("path").map_or("terraform.tfstate", String::as_str);
        [paths::normalize(&self.folder.join(file)), self.folder.join("terraform.tfstate.d")]
    }
}

impl Wanted {
    pub(crate) fn new(
        backend: String,
        workspace: Option<String>,
        root: &Path,
        setting: impl Fn(&str) -> Option<String>,
    ) -> Self {
        let keys = NAMING.into_iter().chain(PLACING);
        let settings: BTreeMap<_, _> = keys.filter_map(|key| Some((key, setting(key)?))).collect();
        let file = settings.get("path").filter(|_| backend == "local");
        let file = file.map(|path| paths::normalize(&root.join(path)));
        Self { backend, settings, workspace, file }
    }

    /// A state that it certainly means has one of these.
    fn names(&self) -> impl Iterator<Item = &Path> {
        let stated = NAMING.iter().filter_map(|key| self.settings.get(key)).map(Path::new);
        let stated = stated.filter(|_| self.file.is_none());
        stated.chain(self.file.iter().flat_map(|file| file.ancestors()))
    }

    fn compare(&self, state: &State) -> Option<Match> {
        let workspaces = self.workspace.as_ref().zip(state.workspace.as_ref());
        if workspaces.is_some_and(|(a, b)| a != b && b != "default") {
            return None;
        }
        if self.backend == "local" {
            let (file, [kept, of_workspaces]) = (self.file.as_ref()?, state.local_places());
            return (*file == kept || file.starts_with(of_workspaces)).then_some(Match::Certain);
        }
        let is_workspace_key = || {
            self.settings.get("key").is_some_and(|key| state.workspace_key() == Some(key.into()))
        };
        let agrees =
            |key: &str| Some(self.settings.get(key)? == state.setting(key)? || is_workspace_key());
        if state.backend.as_ref().is_some_and(|backend| backend.kind != self.backend)
            || self.settings.keys().any(|key| agrees(key) == Some(false))
        {
            return None;
        }
        if NAMING.into_iter().any(|key| agrees(key).is_some()) {
            return Some(Match::Certain);
        }
        let is_plausible = if state.backend_files.is_empty() {
            let folder = paths::file_name(&state.folder);
            PLACING.into_iter().any(|key| agrees(key) == Some(true))
                || self.words().any(|word| word == folder)
        } else {
            let unsettled = || self.settings.iter().filter(|(key, _)| state.setting(key).is_none());
            state.backend_files.iter().any(|text| unsettled().all(|(_, own)| text.contains(own)))
        };
        is_plausible.then_some(Match::Possible)
    }

    /// A state called `prod/network.tfstate` is that of the environment `prod`.
    fn environment_named<'s>(&self, states: &[&'s State]) -> Option<&'s str> {
        let words: Vec<_> = self.words().collect();
        let names = states.iter().map(|state| state.owner.environment.as_str());
        let mut named = names.filter(|name| words.contains(name));
        named.next().filter(|first| named.all(|other| other == *first))
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        let names = NAMING.iter().filter_map(|key| self.settings.get(key)).chain(&self.workspace);
        names.flat_map(|name| name.split(['/', '.']).chain(name.split(['/', '.', '-', '_'])))
    }
}
