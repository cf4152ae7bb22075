//! Turns the paths that the user named into roots and documents.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use seaworthy_source::{FileSystem, Problem, ReadError, SourceFile, Sources};
use seaworthy_terraform::{Loader, is_configuration_file, is_variable_file};

use super::roots::{self, Root, Traits};
use super::walk::{Listed, Walker};
use crate::config::{self, Config};
use crate::documents::{self, Document};
use crate::manifests::looks_like_manifests;
use crate::plan;
use crate::snapshot::Finds;
use crate::{Request, threads};

#[derive(Default)]
pub(crate) struct Survey {
    pub(crate) config: Config,
    pub(crate) roots: Vec<Root>,
    pub(crate) documents: Vec<(Arc<SourceFile>, Document)>,
    /// Snapshots, and saved output.
    pub(crate) finds: Finds,
    pub(crate) named_manifests: Vec<Arc<SourceFile>>,
    /// The JSON and YAML files in the named folders, any of which may hold manifests.
    pub(crate) other_documents: BTreeSet<PathBuf>,
    /// Variable files that were named, by a flag or as a path.
    pub(crate) named_variable_files: Vec<PathBuf>,
    /// Those of the whole repository, since a root's may lie outside it.
    pub(crate) variable_files: BTreeSet<PathBuf>,
    /// The folders of the same repository that lie outside the named paths.
    pub(crate) outside: BTreeSet<PathBuf>,
    pub(crate) inside: BTreeSet<PathBuf>,
    /// The named files that are of no known kind.
    pub(crate) unrecognised: Vec<Problem>,
    pub(crate) problems: Vec<Problem>,
}

impl Survey {
    pub(crate) fn of(loader: &Loader, request: &Request) -> Self {
        let sources = loader.sources();
        let paths: Vec<_> = request.paths.iter().map(|path| sources.absolute(path)).collect();
        let repositories: Vec<_> =
            paths.iter().map(|path| repository_of(sources.file_system(), path)).collect();
        for path in paths.iter().map(PathBuf::as_path).chain(repositories.iter().flatten().copied())
        {
            sources.admit(path);
        }
        let mut survey = Self::default();
        if let Some(path) = Config::admit(sources, request.config.as_deref(), paths.first()) {
            survey.config = Config::load(sources, &path, &mut survey.problems);
        }
        survey.named_variable_files =
            request.variable_files.iter().map(|path| sources.absolute(path)).collect();

        let mut listed = Listed::default();
        for (path, repository) in paths.iter().zip(&repositories) {
            if sources.file_system().is_folder(path) {
                Walker::new(loader, &survey.config, &[]).list(path, *repository, &mut listed);
            } else {
                survey.add_named_file(loader, path, &mut listed);
            }
        }
        if request.only_terraform {
            listed.documents.clear();
        }
        if let Some(file) = &request.standard_input {
            survey.add_by_content(loader, file, sources.working_directory());
        }
        survey.check_named_variable_files(loader);
        survey.look_around(loader, &paths, &repositories, &listed);
        threads::start(
            listed.terraform_folders.len()
                + listed.documents.len()
                + listed.variable_files.len()
                + survey.outside.len()
                + threads::bulk(&listed.documents, &survey.named_manifests),
        );
        survey.take_in(loader, &paths, listed);
        survey
    }

    /// The roots of the same repository outside the named paths.
    pub(crate) fn outside_roots(&self, loader: &Loader) -> Vec<Root> {
        let called: BTreeSet<_> = self
            .inside
            .iter()
            .flat_map(|folder| loader.module(folder).called_folders().collect::<Vec<_>>())
            .collect();
        roots::find(
            loader,
            &self.outside.difference(&called).collect::<Vec<_>>(),
            &self.variable_files,
            false,
        )
    }

    fn add_named_file(&mut self, loader: &Loader, path: &Path, listed: &mut Listed) {
        let sources = loader.sources();
        let folder = path.parent().unwrap_or(path);
        let file = match sources.load(path) {
            Ok(file) => file,
            // The shell's `<(...)` leads to no real path.
            Err(ReadError::Missing | ReadError::NotAFile) if sources.file_system().exists(path) => {
                let why = "cannot be read: it is not a regular file; a pipe can be given as `-`";
                return self.problems.push(Problem::with_path(path, why).fatal());
            }
            Err(error) => {
                let why = format!("cannot be read: {error}");
                return self.problems.push(Problem::with_path(path, why).fatal());
            }
        };
        if is_variable_file(path) {
            self.named_variable_files.push(path.to_owned());
        } else if is_configuration_file(path) {
            // Terraform reads a folder as one, so a file stands for its folder.
            sources.admit(folder);
            listed.terraform_folders.insert(folder.to_owned());
            let module = loader.module(folder);
            self.problems.extend(
                module
                    .problems()
                    .iter()
                    .filter(|problem| problem.span().is_some_and(|span| span.file() == file.id()))
                    .cloned(),
            );
        } else {
            self.add_by_content(loader, &file, folder);
        }
    }

    fn add_by_content(&mut self, loader: &Loader, file: &Arc<SourceFile>, folder: &Path) {
        if self.finds.take(file, true, &mut self.problems) {
            return;
        }
        if let Some(problem) = plan::refusal(file) {
            return self.problems.push(problem);
        }
        match documents::recognise(file) {
            Err(problem) => self.problems.push(problem.fatal()),
            Ok(found) if !found.is_empty() => {
                self.documents.extend(found.into_iter().map(|own| (Arc::clone(file), own)));
            }
            Ok(_) if looks_like_manifests(file.text()) && !file.text().contains("resource \"") => {
                self.named_manifests.push(Arc::clone(file));
            }
            Ok(_) => {
                let module = loader.module_of_text(folder, file);
                let first_word =
                    file.text().lines().filter_map(|line| line.split_whitespace().next());
                let is_terraform = first_word.into_iter().any(|word| {
                    ["resource", "module", "data", "variable", "output"].contains(&word)
                }) || module.resource_types().next().is_some();
                if is_terraform {
                    self.problems.extend(module.problems().iter().cloned());
                    self.roots.push(Root::of(loader, module, true));
                } else {
                    self.unrecognised.push(documents::refusal(file));
                }
            }
        }
    }

    fn check_named_variable_files(&mut self, loader: &Loader) {
        for path in &self.named_variable_files {
            loader.sources().admit(path);
            let missing = (!loader.sources().file_system().exists(path))
                .then(|| Problem::with_path(path, "cannot be read: it does not exist"));
            self.problems.extend(
                missing
                    .or_else(|| loader.variable_file(path).problem().cloned())
                    .map(Problem::fatal),
            );
        }
    }

    fn look_around(
        &mut self,
        loader: &Loader,
        paths: &[PathBuf],
        repositories: &[Option<&Path>],
        listed: &Listed,
    ) {
        let mut around = Listed::default();
        let tops: BTreeSet<_> = repositories
            .iter()
            .flatten()
            .filter(|top| !paths.iter().any(|path| top.starts_with(path)))
            .collect();
        for top in tops {
            Walker::new(loader, &self.config, paths).list(top, None, &mut around);
        }
        self.outside = &around.terraform_folders - &listed.terraform_folders;
        self.variable_files = around.variable_files;
    }

    fn take_in(&mut self, loader: &Loader, named: &[PathBuf], listed: Listed) {
        let Listed { terraform_folders, variable_files, documents, configs, problems } = listed;
        self.variable_files.extend(variable_files);
        for root in roots::find(
            loader,
            &terraform_folders.iter().collect::<Vec<_>>(),
            &self.variable_files,
            true,
        ) {
            if !root.is_uncalled_module(named, &self.variable_files) {
                self.roots.push(root);
            } else if root.traits.has(Traits::CLUSTER) {
                let why =
                    "is a module that nothing here calls; name it to check it with its defaults";
                self.problems.push(Problem::with_path(root.folder(), why));
            }
        }
        self.inside = terraform_folders;
        self.problems.extend(problems);
        let in_use = self.config.file.as_ref().map(|file| file.path());
        let unused = configs.iter().filter(|path| {
            in_use.is_some_and(|used| used != *path)
                || (in_use.is_none() && !self.problems.iter().any(|problem| problem.fatal))
        });
        let unused: Vec<_> = unused
            .map(|path| {
                Problem::with_path(path, "is not read; check its own folder, or pass --config")
            })
            .collect();
        self.problems.extend(unused);
        let loaded: Vec<_> = documents
            .par_iter()
            .filter_map(|path| documents::load_if_promising(loader.sources(), path))
            .collect();
        let mut files: Vec<_> = loaded
            .into_iter()
            .filter_map(|file| file.map_err(|why| self.problems.push(why)).ok())
            .collect();
        self.other_documents = documents;
        files.retain(|file| {
            let is_live = self.finds.take(file, false, &mut self.problems);
            !(is_live && self.other_documents.remove(file.path()))
        });
        let files: Vec<_> =
            files.into_par_iter().map(|file| (documents::recognise(&file), file)).collect();
        for (recognised, file) in files {
            match recognised {
                Ok(found) => {
                    self.documents.extend(found.into_iter().map(|own| (Arc::clone(&file), own)));
                }
                Err(problem) => self.problems.push(problem),
            }
        }
    }
}

fn repository_of<'p>(files: &FileSystem, path: &'p Path) -> Option<&'p Path> {
    path.ancestors().find(|folder| files.exists(&folder.join(".git")))
}

/// In the first path or above it, up to the top of the repository or else the working directory.
pub(crate) fn nearest_config(sources: &Sources, first: Option<&PathBuf>) -> Option<PathBuf> {
    let start = first.map_or(sources.working_directory(), PathBuf::as_path);
    let files = sources.file_system();
    let own_folder = if files.is_folder(start) { start } else { start.parent()? };
    let here = Some(sources.working_directory()).filter(|here| start.starts_with(here));
    let top = repository_of(files, start).or(here).unwrap_or(own_folder);
    let folders = own_folder.ancestors().take_while(|folder| folder.starts_with(top));
    folders
        .map(|folder| folder.join(config::FILE_NAME))
        .find(|path| files.exists(path) || files.is_link(path))
}
