//! Which root a variable file is for, and which environment it names.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound::{Included, Unbounded};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use seaworthy_model::stage;
use seaworthy_source::paths::{file_name, shared_depth};
use seaworthy_terraform::{Module, VariableFile, loads_automatically};

/// Names that say what a file or folder holds, and nothing of an environment.
const GENERIC: &[&str] = &[
    "all",
    "auto",
    "base",
    "common",
    "conf",
    "config",
    "configs",
    "configuration",
    "defaults",
    "env",
    "environment",
    "environments",
    "envs",
    "global",
    "globals",
    "input",
    "inputs",
    "main",
    "params",
    "parameters",
    "secret",
    "secrets",
    "sensitive",
    "settings",
    "shared",
    "stages",
    "terraform",
    "tfvars",
    "values",
    "var",
    "variables",
    "vars",
    "workspaces",
];

/// How many folders above a stray file its roots may be.
const REACH: usize = 3;

#[derive(Clone, Debug)]
pub(super) struct Candidate {
    pub(super) path: PathBuf,
    /// Its place or its name points to this root and no other.
    pub(super) pointed: bool,
}

/// The files that may be meant for each root. Only paths are looked at.
pub(super) fn candidates(
    files: &BTreeSet<PathBuf>,
    roots: &BTreeSet<&Path>,
    folders: &BTreeSet<&Path>,
) -> FxHashMap<PathBuf, Vec<Candidate>> {
    let mut by_name: FxHashMap<&str, Vec<&Path>> = FxHashMap::default();
    for root in roots {
        by_name.entry(file_name(root)).or_default().push(root);
    }
    let mut candidates: FxHashMap<PathBuf, Vec<Candidate>> = FxHashMap::default();
    for file in files {
        let Some(folder) = file.parent() else { continue };
        if loads_automatically(file) && folders.contains(folder) {
            continue;
        }
        let enclosing = folder.ancestors().find(|above| folders.contains(above));
        let named = named_roots(file, &by_name).into_iter().filter(|root| {
            enclosing.is_none_or(|outer| outer != folder && root.starts_with(outer))
        });
        let named: Vec<_> = named.collect();
        let (owners, pointed) = match enclosing {
            _ if !named.is_empty() => (named, true),
            Some(outer) if roots.contains(outer) => (vec![outer], true),
            Some(outer) if outer == folder => (Vec::new(), false),
            _ => (roots_nearby(folder, roots), false),
        };
        for owner in owners {
            candidates
                .entry(owner.to_owned())
                .or_default()
                .push(Candidate { path: file.clone(), pointed });
        }
    }
    candidates
}

/// The nearest roots whose folder has the name of one of the file's folders, or of the file.
fn named_roots<'a>(file: &Path, by_name: &FxHashMap<&str, Vec<&'a Path>>) -> Vec<&'a Path> {
    let stem = file_name(file).split(".tfvars").next().unwrap_or_default();
    let affixes =
        stem.match_indices(['.', '-', '_']).flat_map(|(at, _)| [&stem[..at], &stem[at + 1..]]);
    let in_stem = affixes.chain([stem]).map(|name| (name, usize::MAX));
    let in_folders =
        file.ancestors().skip(1).map(|folder| (file_name(folder), folder.components().count()));
    let mut scored = Vec::new();
    for (name, depth) in in_stem.chain(in_folders).filter(|(name, _)| !GENERIC.contains(name)) {
        // A folder that holds both the file and the root says nothing about the two.
        let roots =
            by_name.get(name).into_iter().flatten().filter(|root| depth > shared_depth(root, file));
        scored.extend(roots.map(|root| ((shared_depth(root, file), name.len()), *root)));
    }
    let best = scored.iter().map(|(score, _)| *score).max();
    let near = |(shared, _): (usize, usize)| file.components().count() - shared <= REACH + 2;
    scored
        .into_iter()
        .filter(|(score, _)| Some(*score) == best && near(*score))
        .map(|(_, root)| root)
        .collect()
}

fn roots_nearby<'a>(folder: &Path, roots: &BTreeSet<&'a Path>) -> Vec<&'a Path> {
    let below = |home: &Path| {
        roots
            .range::<Path, _>((Included(home), Unbounded))
            .take_while(|root| root.starts_with(home))
            .copied()
            .collect::<Vec<_>>()
    };
    folder
        .ancestors()
        .take(REACH + 1)
        .map(below)
        .find(|found| !found.is_empty())
        .unwrap_or_default()
}

/// Whether the names that a file sets speak for it being this root's.
pub(super) fn fits(file: &VariableFile, root: &Module, pointed: bool) -> bool {
    let names: Vec<_> = file.names().collect();
    let has = |name| names.contains(&name);
    let in_backend_folder =
        file.path().parent().is_some_and(|folder| file_name(folder).contains("backend"));
    let backend = file.stem().contains("backend")
        || in_backend_folder
        || (has("key") && (has("bucket") || has("container_name") || names.len() == 1));
    let known = names
        .iter()
        .filter(|name| root.declares_variable(name) || root.uses_variable(name))
        .count();
    if backend && (known < names.len() || file.problem().is_some()) {
        return false;
    }
    if pointed {
        return known > 0 || names.is_empty();
    }
    let is_shared = name_of(file, root.folder()).is_none();
    known > 0 && (is_shared || 2 * known >= names.len() || 2 * known > root.variable_count())
}

/// The environments that a root's files name, each with its files in the order to apply them.
/// Files that name none lie beneath every environment; if all are such, they make one without
/// a name.
pub(super) fn environments(
    files: Vec<Arc<VariableFile>>,
    root: &Path,
) -> BTreeMap<Option<String>, Vec<Arc<VariableFile>>> {
    let mut groups: BTreeMap<Option<String>, Vec<Arc<VariableFile>>> = BTreeMap::new();
    for file in files {
        groups.entry(name_of(&file, root)).or_default().push(file);
    }
    // The general goes beneath the particular.
    let order = |file: &Arc<VariableFile>| {
        (
            file.problem().is_none(),
            own_words(file, root).is_some() || file.stem().contains(file_name(root)),
            file.path().components().count(),
        )
    };
    for files in groups.values_mut() {
        files.sort_by_key(order);
    }
    if groups.keys().all(Option::is_none) {
        return groups;
    }
    let shared = groups.remove(&None).unwrap_or_default();
    let named = groups
        .into_iter()
        .flat_map(|(name, files)| split_rivals(&name.unwrap_or_default(), files, root));
    named.map(|(name, files)| (Some(name), [shared.clone(), files].concat())).collect()
}

/// `eu/prod.tfvars` and `us/prod.tfvars` set the same variables: they are two environments.
fn split_rivals(
    name: &str,
    files: Vec<Arc<VariableFile>>,
    root: &Path,
) -> Vec<(String, Vec<Arc<VariableFile>>)> {
    let clash = |a: &VariableFile, b: &VariableFile| {
        a.path() != b.path() && a.names().any(|name| b.names().any(|other| other == name))
    };
    let particular = |file: &VariableFile| {
        !file.stem().split(['.', '-', '_']).any(|word| GENERIC.contains(&word))
            || file.stem() == "terraform"
    };
    let is_rival = |file: &Arc<VariableFile>| {
        particular(file) && files.iter().any(|other| particular(other) && clash(file, other))
    };
    let (rivals, common): (Vec<_>, Vec<_>) = files.iter().cloned().partition(is_rival);
    if rivals.is_empty() {
        return vec![(name.to_owned(), files)];
    }
    let depth = rivals
        .iter()
        .map(|file| shared_depth(file.path(), rivals[0].path()))
        .min()
        .unwrap_or_default();
    let distinguished = rivals.iter().map(|file| {
        let folders = file
            .path()
            .parent()
            .into_iter()
            .flat_map(Path::iter)
            .skip(depth)
            .filter_map(|part| part.to_str());
        let words =
            folders.map(str::to_owned).chain(own_words(file, root)).filter(|word| word != name);
        let full: Vec<_> = [name.to_owned()].into_iter().chain(words).collect();
        (full.join("-"), [common.clone(), vec![Arc::clone(file)]].concat())
    });
    distinguished.collect()
}

/// After the file, or after its folder when the file's own name says less.
pub(super) fn name_of(file: &VariableFile, root: &Path) -> Option<String> {
    let folders = file
        .path()
        .parent()?
        .iter()
        .skip(shared_depth(file.path(), root))
        .filter_map(|part| part.to_str());
    let folders: Vec<_> = folders
        .filter(|name| !GENERIC.contains(&name.trim_start_matches('.')) && *name != file_name(root))
        .collect();
    let staged_folder = folders.iter().rfind(|name| stage::looks_like_a_stage(name));
    match (own_words(file, root), staged_folder) {
        (Some(own), _) if stage::looks_like_a_stage(&own) => Some(own),
        (_, Some(folder)) => Some((*folder).to_owned()),
        (own, None) => own.or_else(|| folders.last().map(|name| (*name).to_owned())),
    }
}

/// The file's name without the root's name and without generic words at either end.
fn own_words(file: &VariableFile, root: &Path) -> Option<String> {
    const SEPARATORS: [char; 3] = ['.', '-', '_'];
    let root_name = Some(file_name(root)).filter(|name| !name.is_empty() && !stage::is_stage(name));
    let mut name = file.stem().trim_start_matches('.');
    for word in root_name.iter().chain(GENERIC).chain(GENERIC) {
        let after =
            name.strip_prefix(word).filter(|rest| rest.is_empty() || rest.starts_with(SEPARATORS));
        let before = || name.strip_suffix(word).filter(|rest| rest.ends_with(SEPARATORS));
        name = after.or_else(before).unwrap_or(name).trim_matches(SEPARATORS);
    }
    (!name.is_empty()).then(|| name.to_owned())
}
