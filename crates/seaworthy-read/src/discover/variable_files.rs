//! Which root a variable file is for.

use std::collections::BTreeSet;
use std::ops::Bound::{Included, Unbounded};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use seaworthy_source::paths::{file_name, shared_depth};
use seaworthy_terraform::{Module, VariableFile, loads_automatically};

use super::layers::{GENERIC, Groups, name_of};

/// How many folders above a stray file its roots may be.
const REACH: usize = 3;

#[derive(Clone, Debug)]
pub(super) struct Candidate {
    pub(super) path: PathBuf,
    /// Its place or its name points to this root and no other.
    pub(super) pointed: bool,
    /// No other root is near enough to be meant.
    pub(super) alone: bool,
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
        if (loads_automatically(file) && folders.contains(folder)) || is_for_show(file) {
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
        let alone = owners.len() == 1;
        for owner in owners {
            candidates.entry(owner.to_owned()).or_default().push(Candidate {
                path: file.clone(),
                pointed,
                alone,
            });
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
    let known = known_names(file, root);
    if is_backend(file) && (known < names.len() || file.problem().is_some()) {
        return false;
    }
    if pointed {
        return known > 0 || names.is_empty();
    }
    let is_shared = name_of(file, root.folder()).is_none();
    known > 0 && (is_shared || 2 * known >= names.len() || 2 * known > root.variable_count())
}

/// Where a root has environments of its own, another is for something else if its files lie among
/// several roots, apart from theirs, and set less than half of what each of them does.
pub(super) fn drop_strangers(environments: &mut Groups, candidates: &[&Candidate], root: &Module) {
    let is_claimed = |file: &VariableFile| {
        candidates.iter().any(|own| own.path == file.path() && (own.pointed || own.alone))
    };
    let naming = |files: &[Arc<VariableFile>]| -> Vec<_> {
        files.iter().filter(|file| name_of(file, root.folder()).is_some()).cloned().collect()
    };
    let known = |files: &[Arc<VariableFile>]| -> usize {
        files.iter().map(|file| known_names(file, root)).sum()
    };
    let all = environments.values().map(|files| naming(files));
    let own: Vec<_> = all.filter(|files| files.iter().any(|file| is_claimed(file))).collect();
    let fewest = own.iter().map(|files| known(files)).min().unwrap_or_default();
    let may_belong = |file: &Arc<VariableFile>| {
        file.problem().is_some()
            || own.iter().flatten().any(|other| are_alike(other.path(), file.path()))
    };
    environments.retain(|_, files| {
        let files = naming(files);
        2 * known(&files) >= fewest || files.iter().any(may_belong)
    });
}

fn known_names(file: &VariableFile, root: &Module) -> usize {
    file.names().filter(|name| root.declares_variable(name) || root.uses_variable(name)).count()
}

pub(super) fn is_backend(file: &VariableFile) -> bool {
    let has = |name| file.names().any(|own| own == name);
    let in_backend_folder =
        file.path().parent().is_some_and(|folder| file_name(folder).contains("backend"));
    file.stem().contains("backend")
        || in_backend_folder
        || (has("key") && (has("bucket") || has("container_name") || file.names().count() == 1))
}

/// Whether two files lie in one folder, or have one name in neighbouring folders.
pub(super) fn are_alike(first: &Path, second: &Path) -> bool {
    let above = |path: &Path, steps| path.ancestors().nth(steps).map(Path::to_owned);
    above(first, 1) == above(second, 1)
        || (above(first, 2) == above(second, 2) && first.file_name() == second.file_name())
}

/// A sample to copy, or input for `terraform test`.
fn is_for_show(file: &Path) -> bool {
    let mut words = file_name(file).split(['.', '-', '_']);
    let folder = file.parent().map(file_name).unwrap_or_default();
    words.any(|word| matches!(word, "example" | "sample" | "template"))
        || matches!(folder, "tests" | "testdata" | "fixtures")
}
