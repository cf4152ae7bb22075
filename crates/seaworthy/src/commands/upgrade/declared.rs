//! Production as its Terraform declares it, which tells whether an apply would undo a promotion.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::Result;
use seaworthy_model::Cluster;
use seaworthy_read::Request;
use seaworthy_source::FileSystem;
use seaworthy_upgrade::Environment;

use crate::{inputs, output};

/// Where to look for it.
pub(super) struct Terraform<'a> {
    /// What `--terraform` names.
    pub(super) named: Option<&'a Path>,
    /// What `--config` names.
    pub(super) named_config: Option<&'a Path>,
    /// The `seaworthy.toml` in use, named or not.
    pub(super) config: Option<&'a Path>,
}

impl Terraform<'_> {
    /// It is found by its name, or else by its environment.
    pub(super) fn cluster_of(&self, production: &Environment) -> Result<Option<Cluster>> {
        let Some(folder) = self.folder() else { return Ok(None) };
        let request = Request {
            paths: vec![folder.into()],
            config: self.named_config.map(PathBuf::from),
            only_terraform: true,
            module_cache: env::var_os("SEAWORTHY_MODULE_CACHE")
                .map(PathBuf::from)
                .or_else(|| inputs::default_cache("modules")),
            ..Request::default()
        };
        let estate = seaworthy_read::read(&inputs::sources(FileSystem::disk())?, &request).estate;
        let (name, cloud) = (&production.latest.name, production.latest.cloud);
        let declared = estate.clusters.iter().filter(|own| !estate.is_live(&own.subject));
        let declared = declared.filter(|own| own.cloud() == Some(cloud));
        let is_named = |own: &&Cluster| own.subject.name.eq_ignore_ascii_case(name);
        let is_of_stage = |own: &&Cluster| {
            own.subject.deployment.is_some_and(|id| estate[id].environment == production.name)
        };
        let mut fitting: Vec<_> =
            declared.clone().filter(|own| is_named(own) || is_of_stage(own)).collect();
        fitting.sort_by_key(|own| (is_named(own), is_of_stage(own)));
        let is_ambiguous = fitting.len() > 1 && !fitting.iter().any(is_named);
        let found = fitting.pop().filter(|_| !is_ambiguous);
        if found.is_none() && (self.named.is_some() || declared.count() > 0) {
            output::log(&format!(
                "note: {name} was not found in the Terraform, which may undo a promotion"
            ));
        }
        Ok(found.cloned())
    }

    fn folder(&self) -> Option<&Path> {
        let is_terraform =
            |entry: fs::DirEntry| entry.path().extension().is_some_and(|own| own == "tf");
        let here = || fs::read_dir(".").ok()?.flatten().any(is_terraform).then_some(Path::new("."));
        self.named.or_else(|| self.config?.parent()).or_else(here)
    }
}
