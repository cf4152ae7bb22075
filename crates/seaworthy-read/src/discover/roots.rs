//! Tells roots from modules, and what each root may be worth evaluating for.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use seaworthy_terraform::{Loader, Mode, Module, ModuleSource};

use crate::access::is_grant_type;
use crate::terraform::{is_cluster_type, is_network_type};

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
        while let Some(own) = pending.pop() {
            for (mode, kind) in own.resource_types() {
                traits.add(Traits::CLUSTER, mode == Mode::Managed && is_cluster_type(kind));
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
            for folder in own.called_folders().filter(|folder| seen.insert(folder.clone())) {
                let called = loader.called_module(&folder);
                traits.add(Traits::OPAQUE_CALL, called.is_err());
                pending.extend(called);
            }
        }
        Self { module, checked, traits }
    }

    pub(crate) fn folder(&self) -> &Path {
        self.module.folder()
    }

    pub(crate) fn may_hold_a_cluster(&self) -> bool {
        self.traits.has(Traits::CLUSTER) || self.traits.has(Traits::OPAQUE_CALL)
    }
}

/// The folders that no other one calls. One that has a backend is a root whoever calls it.
pub(super) fn find(loader: &Loader, folders: &[&PathBuf], checked: bool) -> Vec<Root> {
    let modules: Vec<_> = folders.par_iter().map(|folder| loader.module(folder)).collect();
    let called: FxHashSet<_> = modules
        .iter()
        .flat_map(|module| module.called_folders().filter(|folder| folder != module.folder()))
        .collect();
    let roots = modules
        .into_iter()
        .filter(|module| !called.contains(module.folder()) || module.backend().is_some());
    roots.map(|module| Root::of(loader, module, checked)).collect()
}
