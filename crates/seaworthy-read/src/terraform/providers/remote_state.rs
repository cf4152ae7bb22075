//! `terraform_remote_state` and `tfe_outputs`, answered by the root that keeps that state.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use seaworthy_source::paths;
use seaworthy_terraform::{Entry, Instance, Map, MapShape, Unknown, Value};

use super::{blocks, setting};
use crate::catalog::{Directory, Owner, State};

/// The settings that tell one state from another in the same place.
const NAMING: [&str; 5] = ["key", "prefix", "workspaces.name", "address", "path"];
const PLACING: [&str; 4] = ["bucket", "storage_account_name", "container_name", "organization"];

/// The state that a data source asks for. Only what is known is in it.
struct Wanted {
    backend: String,
    settings: BTreeMap<&'static str, String>,
    workspace: Option<String>,
    root: PathBuf,
    /// Stands for the outputs that no root is found for.
    rest: Unknown,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Match {
    /// The name of its state is not in its files, but the store is the same or its folder is named.
    Possible,
    Certain,
}

pub(super) fn outputs(directory: &Directory, resource: &Instance<'_>) -> Option<Value> {
    let known = |value: Option<Value>| value?.as_str().map(str::to_owned);
    let (backend, config, workspace) = match resource.kind() {
        "tfe_outputs" => ("remote".into(), resource.value(), None),
        _ => (
            known(resource.argument("backend"))?,
            resource.argument("config").unwrap_or_else(Value::null),
            known(resource.argument("workspace")),
        ),
    };
    let read = |key: &str| match key {
        "workspaces.name" if resource.kind() == "tfe_outputs" => resource.argument("workspace"),
        "workspaces.name" => {
            setting(resource, blocks(resource, &config, "workspaces").ok()?.first()?, "name")
        }
        _ => setting(resource, &config, key),
    };
    let settings = NAMING
        .into_iter()
        .chain(PLACING)
        .filter_map(|key| Some((key, known(read(key))?)))
        .collect();
    let root = resource.evaluator().root_folder().to_owned();
    let wanted = Wanted { backend, settings, workspace, root, rest: resource.computed("outputs") };
    directory.state(move |states, asker| wanted.find(states, asker))
}

impl Wanted {
    /// Each output comes from the one root that may keep the state and declares it.
    fn find(&self, states: &[State], asker: &Owner) -> Option<Value> {
        let others = states.iter().filter(|state| state.folder != self.root);
        let mut matching: Vec<_> =
            others.filter_map(|state| Some((self.compare(state)?, state))).collect();
        let best = matching.iter().map(|(quality, _)| *quality).max()?;
        matching.retain(|(quality, _)| *quality == best);
        if let Some(named) = self.environment_named(matching.iter().map(|(_, state)| *state)) {
            matching.retain(|(_, state)| state.owner.environment == named);
        }
        let mut declared: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (_, state) in &matching {
            for entry in state.outputs.as_map()?.entries() {
                declared.entry(&entry.key).or_default().push((&state.owner, &entry.value));
            }
        }
        let entries = declared.into_iter().filter_map(|(name, sources)| {
            let chosen = asker.choose(sources.iter().map(|(owner, _)| *owner))?.deployment;
            let (_, value) = sources.iter().find(|(owner, _)| owner.deployment == chosen)?;
            Some(Entry::new(name.clone(), (*value).clone()))
        });
        Some(Map::new(MapShape::Object, entries.collect(), Some(self.rest.clone().into())).into())
    }

    fn compare(&self, state: &State) -> Option<Match> {
        let other_workspace = self
            .workspace
            .as_ref()
            .zip(state.workspace.as_ref())
            .is_some_and(|(a, b)| a != b && b != "default");
        if other_workspace {
            return None;
        }
        let own = |key: &str| state.backend.as_ref()?.settings.get(key);
        if self.backend == "local" {
            let file = paths::normalize(&self.root.join(self.settings.get("path")?));
            let kept = paths::normalize(
                &state.folder.join(own("path").map_or("terraform.tfstate", String::as_str)),
            );
            return (file == kept || file.starts_with(state.folder.join("terraform.tfstate.d")))
                .then_some(Match::Certain);
        }
        let agrees =
            |key: &str| Some(self.settings.get(key)? == own(key)? || self.is_workspace_key(state));
        if state.backend.as_ref().is_some_and(|backend| backend.kind != self.backend)
            || NAMING.into_iter().chain(PLACING).any(|key| agrees(key) == Some(false))
        {
            return None;
        }
        let folder_is_named = self.words().any(|word| word == paths::file_name(&state.folder));
        if NAMING.into_iter().any(|key| agrees(key).is_some()) {
            Some(Match::Certain)
        } else {
            let same_place = PLACING.into_iter().any(|key| agrees(key) == Some(true));
            let unsettled = || self.settings.iter().filter(|(key, _)| own(key).is_none());
            let in_a_file = state
                .backend_files
                .iter()
                .any(|text| unsettled().all(|(_, wanted)| text.contains(wanted)));
            let plausible = state.backend_files.is_empty() && (same_place || folder_is_named);
            (in_a_file || plausible).then_some(Match::Possible)
        }
    }

    /// In S3, a workspace's state is under `PREFIX/WORKSPACE/KEY`, which may be asked for as such.
    fn is_workspace_key(&self, state: &State) -> bool {
        let stored = || {
            let settings = &state.backend.as_ref()?.settings;
            let prefix = settings.get("workspace_key_prefix").map_or("env:", String::as_str);
            Some(Path::new(prefix).join(state.workspace.as_ref()?).join(settings.get("key")?))
        };
        self.settings.get("key").map(PathBuf::from).is_some_and(|key| Some(key) == stored())
    }

    /// A state called `prod/network.tfstate` is that of the environment `prod`.
    fn environment_named<'s>(&self, states: impl Iterator<Item = &'s State>) -> Option<&'s str> {
        let mut names: Vec<_> = states.map(|state| state.owner.environment.as_str()).collect();
        names.retain(|name| self.words().any(|word| word == *name));
        names.sort_unstable();
        names.dedup();
        names.pop().filter(|_| names.is_empty())
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        let names = NAMING.iter().filter_map(|key| self.settings.get(key)).chain(&self.workspace);
        names.flat_map(|name| name.split(['/', '.']).chain(name.split(['/', '.', '-', '_'])))
    }
}
