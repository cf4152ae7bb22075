//! Sorts the JSON and YAML in the named folders into manifests, kustomizations and charts.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::iter::Either;
use rayon::prelude::*;
use seaworthy_source::document::{Node, parse_yaml};
use seaworthy_source::{ReadError, SourceFile, Sources, paths};

use super::helm;
use super::kustomize::{self, Kustomization};
use super::looks_like_manifests;
use crate::discover::Survey;

const GATOR: &str = "apiVersion: test.gatekeeper.sh/";

pub(super) struct Shelf {
    pub(super) files: Vec<Arc<SourceFile>>,
    /// Those that may be manifests, and cannot be read.
    pub(super) unreadable: Vec<(PathBuf, ReadError)>,
    /// Those that no other builds on.
    pub(super) kustomizations: Vec<Kustomization>,
    /// Without subcharts.
    pub(super) charts: Vec<PathBuf>,
}

impl Shelf {
    pub(super) fn of(sources: &Sources, survey: &Survey, chart_cache: Option<&Path>) -> Self {
        let named = survey.named_manifests.iter().map(|file| file.path());
        let documents = survey.other_documents.iter().map(PathBuf::as_path).chain(named);
        let folders_with = |names: &[&str]| -> BTreeSet<&Path> {
            let marks = documents.clone().filter(|path| names.contains(&paths::file_name(path)));
            marks.filter_map(Path::parent).collect()
        };
        let (charts, kustomized) =
            (folders_with(&[helm::MANIFEST]), folders_with(&kustomize::FILE_NAMES));
        let is_within = |path: &Path, folders: &BTreeSet<&Path>| {
            path.ancestors().skip(1).any(|above| folders.contains(above))
        };
        let is_plain = |text: &str| {
            looks_like_manifests(text)
                && !text.contains("apiVersion: eksctl.io/")
                && !text.contains("\"contentVersion\"")
                && !crate::plan::is_promising(text)
        };
        let (files, unreadable): (Vec<_>, Vec<_>) = (survey.other_documents.par_iter())
            .filter(|path| !is_within(path, &charts) && !is_within(path, &kustomized))
            .partition_map(|path| match sources.load_if(path, is_plain) {
                Ok(file) => Either::Left(file),
                Err(error) => Either::Right((path.clone(), error)),
            });
        let mut files: Vec<_> = files.into_iter().flatten().collect();
        let samples: BTreeSet<_> = files.iter().flat_map(|file| test_material(file)).collect();
        files.retain(|file| !samples.contains(file.path()) && !is_named(survey, file));
        files.extend(survey.named_manifests.iter().cloned());

        let outside_charts = kustomized
            .iter()
            .filter(|folder| !is_within(folder, &charts) && !charts.contains(*folder));
        let mut kustomizations: Vec<_> =
            outside_charts.map(|folder| Kustomization::survey(sources, folder)).collect();
        let real = |folder: &Path| sources.resolve(folder).unwrap_or_else(|_| folder.to_owned());
        let bases: BTreeSet<_> = (kustomizations.iter())
            .flat_map(|own| own.bases.iter().filter(|base| **base != real(&own.folder)).cloned())
            .collect();
        kustomizations.retain(|own| !own.is_component && !bases.contains(&real(&own.folder)));
        let cache = chart_cache.map(|own| sources.absolute(own));
        let is_cached = |folder: &Path| cache.as_ref().is_some_and(|own| folder.starts_with(own));
        let outermost =
            charts.iter().filter(|folder| !is_within(folder, &charts) && !is_cached(folder));
        Self {
            files,
            unreadable,
            kustomizations,
            charts: outermost.map(|own| own.to_path_buf()).collect(),
        }
    }
}

pub(super) fn is_named(survey: &Survey, file: &SourceFile) -> bool {
    survey.named_manifests.iter().any(|named| named.id() == file.id())
}

/// For a suite of Gatekeeper's `gator`: the suite, the objects that it tries, and sample constraints.
fn test_material(file: &SourceFile) -> Vec<PathBuf> {
    if !file.text().contains(GATOR) {
        return Vec::new();
    }
    let items =
        |owner: &Node, key| owner.get(key).map(|own| own.items().to_vec()).unwrap_or_default();
    let mut named = Vec::new();
    for test in parse_yaml(file).unwrap_or_default().iter().flat_map(|suite| items(suite, "tests"))
    {
        let is_sample = |own: &&Node| own.as_str().is_some_and(|path| path.contains("samples/"));
        named.extend(test.get("constraint").filter(is_sample).cloned());
        for case in items(&test, "cases") {
            named.extend(case.get("object").cloned().into_iter().chain(items(&case, "inventory")));
        }
    }
    let beside = |path| paths::normalize(&file.path().with_file_name(path));
    named.iter().filter_map(Node::as_str).map(beside).chain([file.path().to_owned()]).collect()
}
