//! Which clusters the manifests in files are for.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use seaworthy_model::kubernetes::Manifests;
use seaworthy_model::{DeploymentId, Estate, counted};
use seaworthy_source::{Problem, SourceFile, Sources, paths};

use super::files::{self, looks_like_manifests};
use crate::discover::Survey;

/// Files that make their folder a template for manifests, rather than manifests.
const TEMPLATE_MARKERS: [&str; 3] = ["Chart.yaml", "kustomization.yaml", "kustomization.yml"];

/// Manifests belong to the only cluster root, in all its environments unless their folder is named
/// after one. With several roots,
/// `seaworthy.toml` says which.
pub(crate) fn bind(sources: &Sources, survey: &Survey, estate: &mut Estate) -> Vec<Problem> {
    let deployments = estate.checked_clusters().filter_map(|cluster| cluster.subject.deployment);
    let hosts: BTreeSet<_> = deployments.collect();
    let roots: BTreeSet<_> = hosts.iter().map(|id| estate[*id].root.clone()).collect();
    if roots.is_empty() {
        return Vec::new();
    }
    let (files, mut problems) = gather(sources, survey);
    let owns = |root: &str, file: &SourceFile| {
        let configured =
            survey.config.is_workload_of(&sources.absolute(Path::new(root)), file.path());
        let named = survey.named_manifests.iter().any(|own| own.id() == file.id());
        (roots.len() == 1 && (named || configured.is_none())) || configured == Some(true)
    };
    let (owned, orphans): (Vec<_>, Vec<_>) =
        files.iter().partition(|file| roots.iter().any(|root| owns(root, file)));
    if let Some(first) = orphans.first().filter(|_| owned.is_empty() && roots.len() > 1) {
        let why = format!(
            "there are {} with a cluster; say which it is for under `workloads` in seaworthy.toml",
            counted(roots.len(), "root")
        );
        let others = if orphans.len() > 1 {
            format!(", nor are {} of manifests", counted(orphans.len() - 1, "more file"))
        } else {
            String::new()
        };
        problems.push(Problem::with_path(first.path(), format!("is not checked{others}: {why}")));
    }
    let mut parsed = Vec::new();
    for (file, outcome) in
        owned.par_iter().map(|file| (file, files::read(sources, file))).collect::<Vec<_>>()
    {
        match outcome {
            Ok(own) => {
                estate.absorb(own.mentioned);
                problems.extend(own.problems);
                parsed.push((file, own.manifests));
            }
            Err(problem) => problems.push(Problem {
                fatal: survey.named_manifests.iter().any(|own| own.id() == file.id()),
                ..problem
            }),
        }
    }
    for id in hosts {
        let root = &estate[id].root;
        let others = estate
            .deployments
            .iter()
            .filter(|own| own.root == *root && own.environment != estate[id].environment);
        let others: Vec<_> = others.map(|own| own.environment.as_str()).collect();
        let top = sources.absolute(Path::new(root));
        let is_for_another = |file: &SourceFile| {
            let folders = file.path().parent().into_iter().flat_map(Path::iter);
            folders
                .skip(paths::shared_depth(file.path(), &top))
                .any(|name| others.iter().any(|other| name == *other))
        };
        let mut manifests = Manifests::default();
        for (_, own) in parsed.iter().filter(|(file, _)| owns(root, file) && !is_for_another(file))
        {
            manifests.extend(own.clone());
        }
        share(estate, id, &Arc::new(manifests));
    }
    problems
}

fn gather(sources: &Sources, survey: &Survey) -> (Vec<Arc<SourceFile>>, Vec<Problem>) {
    let markers = survey
        .other_documents
        .iter()
        .filter(|path| TEMPLATE_MARKERS.contains(&paths::file_name(path)));
    let templates: BTreeSet<_> = markers.filter_map(|path| path.parent()).collect();
    let plain = survey
        .other_documents
        .par_iter()
        .filter(|path| !path.ancestors().any(|folder| templates.contains(folder)));
    let is_plain = |text: &str| {
        looks_like_manifests(text)
            && !text.contains("eksctl.io/")
            && !text.contains("\"contentVersion\"")
    };
    let mut files: Vec<_> = plain.filter_map(|path| sources.load_if(path, is_plain)).collect();
    files.retain(|file| survey.named_manifests.iter().all(|named| named.id() != file.id()));
    files.extend(survey.named_manifests.iter().cloned());
    let unrendered = templates.first().map(|first| {
        let others = if templates.len() > 1 { format!(", nor are {}", counted(templates.len() - 1, "more such folder")) } else { String::new() };
        Problem::with_path(first, format!("is a chart or a kustomization and is not checked{others}; pipe what it renders to `seaworthy check . -`"))
    });
    (files, unrendered.into_iter().collect())
}

fn share(estate: &mut Estate, deployment: DeploymentId, manifests: &Arc<Manifests>) {
    let own =
        estate.clusters.iter_mut().filter(|cluster| cluster.subject.deployment == Some(deployment));
    for cluster in own {
        if cluster.manifests.is_empty() {
            cluster.manifests = Arc::clone(manifests);
        } else {
            Arc::make_mut(&mut cluster.manifests).extend(Manifests::clone(manifests));
        }
    }
}
