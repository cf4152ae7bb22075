//! What lies in the named folders goes by its place among them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use seaworthy_model::{Gap, counted, stage};
use seaworthy_source::{FileId, Problem, paths};

use super::{Binder, Host, POD_SECURITY};
use crate::manifests::helm::{self, ChartSource, Install};
use crate::manifests::objects::Part;
use crate::manifests::shelf::{self, Shelf};
use crate::manifests::supply::Item;

/// Text that a manifest has if it holds a policy.
const POLICY_SIGNS: [&str; 3] = ["gatekeeper.sh", "ValidatingAdmissionPolicy", POD_SECURITY];

impl Binder<'_> {
    pub(super) fn add_shelf(&mut self, shelf: Shelf) {
        let has_a_sign = |text: &str| POLICY_SIGNS.iter().any(|sign| text.contains(sign));
        let may_be_checked =
            self.hosts.iter().any(|host| host.cluster.is_some() || !host.order.items.is_empty())
                || !shelf.kustomizations.is_empty()
                || shelf.files.iter().any(|file| has_a_sign(file.text()));
        if !may_be_checked {
            return;
        }
        let (applied, installed) = (self.files_that_terraform_applies(), self.installed_charts());
        for file in shelf.files.into_iter().filter(|file| !applied.contains(&file.id())) {
            let is_named = shelf::is_named(self.survey, &file);
            let hosts = self.owners(file.path(), is_named);
            self.add(Item::File { file, is_named }, &hosts);
        }
        for (path, error) in shelf.unreadable {
            let (shown, hosts) = (self.sources.display(&path), self.owners(&path, false));
            let gap =
                Gap::needing(format!("{shown} cannot be read"), format!("a readable {shown}"));
            let problems = vec![Problem::with_path(path, format!("cannot be read: {error}"))];
            self.add(Item::Ready(Part { problems, ..Part::unread(shown, gap) }.into()), &hosts);
        }
        let overlays: BTreeSet<_> =
            shelf.kustomizations.iter().map(|own| own.folder.clone()).collect();
        for kustomization in shelf.kustomizations {
            let folder = &kustomization.folder;
            let mut hosts = self.owners(&folder.join("kustomization.yaml"), false);
            hosts
                .retain(|at| !has_a_better_overlay(&overlays, folder, self.hosts[*at].environment));
            self.add(Item::Kustomization(kustomization.into()), &hosts);
        }
        for folder in shelf.charts.iter().filter(|folder| !installed.contains(*folder)) {
            for at in self.owners(&folder.join(helm::MANIFEST), false) {
                let environment = self.hosts[at].environment;
                if let Some(install) =
                    helm::with_defaults(self.sources, folder, environment, &mut self.problems)
                {
                    self.add(Item::Release(install.into()), &[at]);
                }
            }
        }
    }

    fn files_that_terraform_applies(&self) -> FxHashSet<FileId> {
        let objects = self.items.iter().flat_map(|item| match item {
            Item::Ready(part) => &part.manifests.objects.known[..],
            _ => &[],
        });
        objects.filter_map(|own| own.body.get("kind")).map(|kind| kind.span.file()).collect()
    }

    /// With the charts that those depend on.
    fn installed_charts(&self) -> BTreeSet<PathBuf> {
        let folders = self.items.iter().filter_map(|item| match item {
            Item::Release(install) => match &**install {
                Install { chart: Ok(ChartSource::Local(folder)), .. } => Some(folder.clone()),
                _ => None,
            },
            _ => None,
        });
        let manifests = self
            .survey
            .other_documents
            .iter()
            .filter(|own| paths::file_name(own) == helm::MANIFEST);
        folders
            .chain(manifests.flat_map(|own| helm::local_dependencies(self.sources, own)))
            .collect()
    }

    /// A file is for the only cluster root, in all its environments unless its folder is named
    /// after one. With several roots, `seaworthy.toml` says which.
    fn owners(&mut self, path: &Path, is_named: bool) -> Vec<usize> {
        let config = &self.survey.config;
        let only = self.residents.keys().next().filter(|_| self.roots.len() == 1);
        let only = only.filter(|root| is_named || !config.lists_workloads_of(root));
        let roots = config.roots_of_workload(path).chain(only.map(PathBuf::as_path));
        let of_its_root = self.hosts_in(roots);
        if of_its_root.is_empty() {
            self.orphans.push(path.to_owned());
        }
        let is_for_another = |host: &Host<'_>| {
            let others = self.environments.get(host.root).into_iter().flatten();
            let mut others = others.filter(|own| **own != host.environment);
            let folders = path.parent().into_iter().flat_map(Path::iter);
            let folders = folders.skip(paths::shared_depth(path, &self.folder(host.root)));
            others.any(|other| folders.clone().any(|name| name == *other))
        };
        of_its_root.into_iter().filter(|at| !is_for_another(&self.hosts[*at])).collect()
    }

    pub(super) fn tell_of_orphans(&mut self) {
        let is_configured = |root: &PathBuf| self.survey.config.lists_workloads_of(root);
        let Some((first, others)) = self.orphans.split_first() else { return };
        if self.roots.len() > 1 && !self.residents.keys().any(is_configured) {
            let others = match others.len() {
                0 => String::new(),
                1 => ", nor is 1 more file of manifests".into(),
                count => format!(", nor are {count} more files of manifests"),
            };
            let why = format!(
                "there are {} with a cluster; say which it is for under `workloads` in seaworthy.toml",
                counted(self.roots.len(), "root")
            );
            self.problems.push(Problem::with_path(first, format!("is not checked{others}: {why}")));
        }
    }
}

/// `overlays/dev` is not for `prod` when there is an `overlays/prod` or `overlays/production`.
fn has_a_better_overlay(overlays: &BTreeSet<PathBuf>, folder: &Path, environment: &str) -> bool {
    let is_its_own = |folder: &Path| {
        let name = paths::file_name(folder);
        name == environment || (stage::is_production(name) && stage::is_production(environment))
    };
    stage::is_stage(paths::file_name(folder))
        && !is_its_own(folder)
        && overlays.iter().any(|other| other.parent() == folder.parent() && is_its_own(other))
}
