//! Tells roots from modules, and what each root may be worth evaluating for.

use std::collections::BTreeSet;
use std::ops::Bound::{Included, Unbounded};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use seaworthy_terraform::{Loader, Mode, Module, ModuleSource};

use crate::access::is_grant_type;
use crate::azure::policy;
use crate::terraform::{is_cluster_type, is_network_type, is_read};

/// A root, with what is written in it and in the local modules that it calls.
#[derive(Clone, Debug)]
pub(crate) struct Root {
    pub(crate) module: Arc<Module>,
    /// It lies in the paths that were asked for.
    pub(crate) checked: bool,
    pub(crate) traits: Traits,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Traits(u8);

impl Traits {
    pub(crate) const CLUSTER: Self = Self(1);
    pub(crate) const NETWORK: Self = Self(2);
    /// It calls a module whose content is not known before it is evaluated.
    pub(crate) const OPAQUE_CALL: Self = Self(4);
    pub(crate) const WORKSPACE: Self = Self(8);
    pub(crate) const READS_STATE: Self = Self(16);
    pub(crate) const GRANTS: Self = Self(32);
    /// It may add to a network or a cluster that another root declares.
    pub(crate) const ADDS_TO_OTHERS: Self = Self(64);
    /// It has a block for a cluster itself, and not only for a pool or for `azapi`.
    pub(crate) const CONTROL_PLANE: Self = Self(128);

    pub(crate) fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    fn add(&mut self, other: Self, present: bool) {
        self.0 |= if present { other.0 } else { 0 };
    }
}

impl Root {
    pub(crate) fn of(loader: &Loader, module: Arc<Module>, checked: bool) -> Self {
        let mut traits = Traits::default();
        let mut seen = FxHashSet::from_iter([module.folder().to_owned()]);
        let mut pending = vec![Arc::clone(&module)];
        let (mut declares_read, mut owns_network, mut looks_up) = (false, false, false);
        while let Some(own) = pending.pop() {
            for (mode, kind) in own.resource_types() {
                declares_read |= mode == Mode::Managed && is_read(kind);
                owns_network |=
                    mode == Mode::Managed && matches!(kind, "azurerm_virtual_network" | "aws_vpc");
                looks_up |= kind.contains("peering")
                    || policy::is_read(kind)
                    || (mode == Mode::Data && (is_read(kind) || kind.contains("subnet")));
                traits.add(Traits::CLUSTER, mode == Mode::Managed && is_cluster_type(kind));
                traits.add(
                    Traits::CONTROL_PLANE,
                    mode == Mode::Managed
                        && matches!(kind, "aws_eks_cluster" | "azurerm_kubernetes_cluster"),
                );
                traits.add(Traits::NETWORK, mode == Mode::Managed && is_network_type(kind));
                traits.add(Traits::GRANTS, mode == Mode::Managed && is_grant_type(kind));
                traits.add(
                    Traits::READS_STATE,
                    matches!(kind, "terraform_remote_state" | "tfe_outputs"),
                );
            }
            traits.add(Traits::WORKSPACE, own.mentions_workspace());
            traits.add(
                Traits::OPAQUE_CALL,
                own.has_computed_source()
                    || own
                        .called_sources()
                        .any(|source| matches!(source, ModuleSource::Remote { .. })),
            );
            for folder in own.called_folders().filter(|folder| seen.insert(real(loader, folder))) {
                let called = loader.called_module(&folder);
                traits.add(Traits::OPAQUE_CALL, called.is_err());
                pending.extend(called);
            }
        }
        let reaches_out = looks_up || !owns_network || traits.has(Traits::READS_STATE);
        traits.add(Traits::ADDS_TO_OTHERS, declares_read && reaches_out);
        Self { module, checked, traits }
    }

    pub(crate) fn folder(&self) -> &Path {
        self.module.folder()
    }

    /// It is kept as a module, for a caller that is elsewhere, so its defaults prove nothing.
    pub(super) fn is_uncalled_module(
        &self,
        named: &[PathBuf],
        variable_files: &BTreeSet<PathBuf>,
    ) -> bool {
        let folder = self.folder();
        let below = named
            .iter()
            .filter_map(|path| folder.strip_prefix(path).ok())
            .min_by_key(|rest| rest.components().count());
        let in_modules =
            below.and_then(Path::parent).is_some_and(|above| above.ends_with("modules"));
        in_modules
            && self.module.backend().is_none()
            && !variable_files.iter().any(|file| file.starts_with(folder))
    }

    pub(crate) fn may_hold_a_cluster(&self) -> bool {
        self.traits.has(Traits::CLUSTER) || self.traits.has(Traits::OPAQUE_CALL)
    }
}

/// Of sorted folders, those that no other one calls or links to. One that is called is a root all
/// the same when it has a backend, or when it has variable files and only its own examples call it.
pub(super) fn find(
    loader: &Loader,
    folders: &[&PathBuf],
    variable_files: &BTreeSet<PathBuf>,
    checked: bool,
) -> Vec<Root> {
    let files: Vec<_> =
        folders.par_iter().flat_map_iter(|own| loader.configuration_files(own)).collect();
    // Files differ so much in size that no two belong in one job.
    files.par_iter().with_max_len(1).for_each(|file| loader.parse_ahead(file));
    let modules: Vec<_> = folders.par_iter().map(|folder| loader.module(folder)).collect();
    let mut users: FxHashMap<PathBuf, Vec<&Path>> = FxHashMap::default();
    for module in &modules {
        for used in module.called_folders().chain(module.linked_folders().iter().cloned()) {
            users.entry(real(loader, &used)).or_default().push(module.folder());
        }
    }
    let has_variable_files = |folder: &Path| {
        let inside = variable_files
            .range::<Path, _>((Included(folder), Unbounded))
            .take_while(|file| file.starts_with(folder));
        inside.into_iter().any(|file| {
            file.ancestors()
                .find(|above| folders.binary_search_by(|own| own.as_path().cmp(above)).is_ok())
                == Some(folder)
        })
    };
    let is_root = |module: &Module| {
        let folder = module.folder();
        let callers = if users.is_empty() { None } else { users.get(&real(loader, folder)) };
        let callers: Vec<_> =
            callers.into_iter().flatten().filter(|caller| **caller != folder).collect();
        callers.is_empty()
            || (module.backend().is_some()
                && !callers.iter().any(|caller| {
                    loader.module(caller).linked_folders().contains(&real(loader, folder))
                }))
            || (callers.iter().all(|caller| caller.starts_with(folder))
                && has_variable_files(folder))
    };
    let roots = modules.par_iter().filter(|module| is_root(module));
    roots.map(|module| Root::of(loader, Arc::clone(module), checked)).collect()
}

fn real(loader: &Loader, folder: &Path) -> PathBuf {
    loader.sources().file_system().real(folder).unwrap_or_else(|_| folder.to_owned())
}
