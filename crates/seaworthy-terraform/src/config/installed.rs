//! Finds a remote module on disk: where `terraform init` put it, or else in the module cache.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use seaworthy_source::document::{Node, parse_json};
use seaworthy_source::paths;

use super::{Loader, ModuleSource, Package, VersionConstraint, is_configuration_file};

/// What one root's `.terraform/modules/modules.json` records, by the path of call names.
#[derive(Debug, Default)]
pub(crate) struct Installed(FxHashMap<String, Record>);

#[derive(Debug)]
struct Record {
    source: Option<ModuleSource>,
    version: Option<String>,
    folder: PathBuf,
}

impl Installed {
    pub(crate) fn read(loader: &Loader, root: &Path) -> Self {
        let downloads = root.join(".terraform");
        let manifest = loader.sources().load(&downloads.join("modules/modules.json")).ok();
        let Some(manifest) = manifest.and_then(|file| parse_json(&file).ok()) else {
            return Self::default();
        };
        loader.sources().mark_downloaded(&downloads);
        let records = manifest.get("Modules").map(Node::items).unwrap_or_default();
        let records = records.iter().filter_map(|record| {
            let field = |name| record.get(name).and_then(Node::as_str);
            let parsed = Record {
                source: field("Source").map(ModuleSource::parse),
                version: field("Version").map(str::to_owned),
                folder: paths::normalize(&root.join(field("Dir")?.replace('\\', "/"))),
            };
            Some((field("Key")?.to_owned(), parsed))
        });
        Self(records.collect())
    }

    /// The folder of the call `key`. What `init` installed for an older source is passed over.
    pub(crate) fn find(
        &self,
        loader: &Loader,
        key: &str,
        (package, subfolder): (&Package, &str),
        constraint: &VersionConstraint,
    ) -> Option<PathBuf> {
        let current = |record: &&Record| {
            let moved = matches!(
                &record.source,
                Some(ModuleSource::Remote { package: old, .. }) if old != package
            );
            !moved && record.version.as_deref().is_none_or(|version| constraint.allows(version))
        };
        let has_files =
            |folder: &PathBuf| loader.list(folder).iter().any(|own| is_configuration_file(own));
        let installed = self.0.get(key).filter(current).map(|record| record.folder.clone());
        installed.filter(has_files).or_else(|| {
            let folder = cached(loader, package, constraint)?.join(subfolder);
            Some(paths::normalize(&folder)).filter(has_files)
        })
    }
}

fn cached(loader: &Loader, package: &Package, constraint: &VersionConstraint) -> Option<PathBuf> {
    let folder = loader.module_cache()?.join(package.cache_folder()?);
    if !matches!(package, Package::Registry(_)) {
        return Some(folder);
    }
    let versions = loader.list(&folder);
    Some(folder.join(constraint.highest(versions.iter().map(|path| paths::file_name(path)))?))
}
