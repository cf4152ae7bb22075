//! Which environment a variable file names, and how the files of one environment are layered.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use seaworthy_model::stage;
use seaworthy_source::Sources;
use seaworthy_source::paths::{file_name, shared_depth};
use seaworthy_terraform::VariableFile;

use super::stages::ENVIRONMENT_FOLDERS;

/// Files by the name of their environment.
pub(super) type Groups = BTreeMap<Option<String>, Vec<Arc<VariableFile>>>;

/// Names that say what a file or folder holds, and nothing of an environment.
pub(super) const GENERIC: &[&str] = &[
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

/// The environments that a root's files name, each with its files in the order to apply them.
/// Files that name none lie beneath every environment; if all are such, they make one without
/// a name.
pub(super) fn environments(
    sources: &Sources,
    files: Vec<Arc<VariableFile>>,
    root: &Path,
) -> Groups {
    let mut groups: Groups = BTreeMap::new();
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
    let named = join_layers(sources, groups)
        .into_iter()
        .flat_map(|(name, files)| split_rivals(&name.unwrap_or_default(), files, root));
    named.map(|(name, files)| (Some(name), [shared.clone(), files].concat())).collect()
}

/// `prod-network.tfvars` and `prod-cluster.tfvars` are layers of one environment, unless they disagree.
fn join_layers(sources: &Sources, groups: Groups) -> Groups {
    let mut families: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (name, files) in groups {
        let stage = name
            .iter()
            .flat_map(|name| name.split(['-', '_', '.']))
            .find(|word| stage::is_stage(word));
        let family = stage.map(str::to_owned);
        families.entry(family.or_else(|| name.clone())).or_default().push((name, files));
    }
    let joined = families.into_iter().flat_map(|(family, members)| {
        let files: Vec<_> = members.iter().flat_map(|(_, files)| files.clone()).collect();
        let compatible =
            |a: &VariableFile, b: &VariableFile| a.path() == b.path() || a.complements(b, sources);
        let layered =
            members.len() > 1 && files.iter().all(|a| files.iter().all(|b| compatible(a, b)));
        if layered { vec![(family, files)] } else { members }
    });
    joined.fold(Groups::new(), |mut all, (name, files)| {
        all.entry(name).or_default().extend(files);
        all
    })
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
    let above = file.path().ancestors().nth(2).map(file_name).unwrap_or_default();
    let contained = folders.last().filter(|name| {
        ENVIRONMENT_FOLDERS.contains(&above)
            && file.path().parent().is_some_and(|own| own.ends_with(name))
    });
    let staged_folder = folders.iter().rfind(|name| stage::looks_like_a_stage(name)).or(contained);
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
