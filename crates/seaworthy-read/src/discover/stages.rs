//! Sibling roots that are named like stages are environments of one another.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use seaworthy_model::stage;
use seaworthy_source::paths::file_name;

/// Folders in which any name is that of an environment.
pub(super) const ENVIRONMENT_FOLDERS: [&str; 5] =
    ["env", "environment", "environments", "envs", "stages"];

pub(super) struct Stages {
    /// How many folders fit each pattern.
    members: FxHashMap<PathBuf, usize>,
}

impl Stages {
    pub(super) fn among<'a>(folders: impl Iterator<Item = &'a PathBuf>) -> Self {
        let mut members = FxHashMap::default();
        for (pattern, _) in
            folders.collect::<BTreeSet<_>>().into_iter().flat_map(|folder| readings(folder))
        {
            *members.entry(pattern).or_default() += 1;
        }
        Self { members }
    }

    /// A root's path with `*` in place of its stage, and the name of that stage.
    pub(super) fn of(&self, root: &Path) -> Option<(PathBuf, String)> {
        readings(root)
            .into_iter()
            .find(|(pattern, _)| self.members.get(pattern).is_some_and(|members| *members > 1))
    }
}

/// Every way to read one part of a path as a stage, from the innermost part outwards.
fn readings(folder: &Path) -> Vec<(PathBuf, String)> {
    let mut readings = Vec::new();
    for place in folder.ancestors() {
        let (Some(parent), Ok(below)) = (place.parent(), folder.strip_prefix(place)) else { break };
        let name = file_name(place);
        if ENVIRONMENT_FOLDERS.contains(&file_name(parent)) {
            readings.push((parent.join("*").join(below), name.to_owned()));
        } else if let Some(word) = name.split(['-', '_', '.']).find(|word| stage::is_stage(word)) {
            // In `non-prod` and `pre-prod` the last word alone would say the opposite.
            let word =
                if name.contains("non-prod") || name.contains("pre-prod") { name } else { word };
            readings.push((parent.join(name.replacen(word, "*", 1)).join(below), word.to_owned()));
        }
    }
    readings
}
