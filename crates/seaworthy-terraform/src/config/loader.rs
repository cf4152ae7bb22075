use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashSet;
use seaworthy_source::document::parse_json;
use seaworthy_source::{Cache, Problem, ReadError, SourceFile, Sources, legible, locked, paths};

use super::{Module, VariableFile, overrides};
use crate::Cause;
use crate::syntax::{self, Body, Expression};

/// Paths are in their normal form, so their bytes are compared, which is far quicker.
type ByPath<T> = Cache<OsString, T>;

/// Parses each module, variable file and template once, for any number of threads.
#[derive(Debug)]
pub struct Loader {
    sources: Arc<Sources>,
    module_cache: Option<PathBuf>,
    listings: ByPath<Option<Arc<[PathBuf]>>>,
    parsed: ByPath<Arc<Result<Parsed, ReadError>>>,
    /// The files of each module, and how many have been taken to be parsed.
    queues: ByPath<Arc<(Vec<PathBuf>, AtomicUsize)>>,
    modules: ByPath<Arc<Module>>,
    called: ByPath<Result<Arc<Module>, String>>,
    variable_files: ByPath<Arc<VariableFile>>,
    templates: ByPath<Result<Arc<Expression>, Problem>>,
    losses: Mutex<BTreeMap<PathBuf, Option<String>>>,
}

/// What could not be parsed of a file.
#[derive(Clone, Debug)]
pub struct Loss {
    pub path: PathBuf,
    /// Nothing when it cannot be looked at, or is encrypted.
    pub text: Option<String>,
}

/// One file of a module.
#[derive(Debug)]
struct Parsed {
    body: Body,
    problem: Option<Problem>,
    mentions_workspace: bool,
}

pub fn is_configuration_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let extension = name.strip_suffix(".json").unwrap_or(&name).rsplit_once('.');
    !name.starts_with('.') && matches!(extension, Some((_, "tf" | "tofu")))
}

impl Loader {
    pub fn new(sources: Arc<Sources>, module_cache: Option<&Path>) -> Self {
        let module_cache = module_cache.map(|folder| sources.absolute(folder));
        if let Some(folder) = &module_cache {
            sources.admit(folder);
            sources.mark_downloaded(folder);
        }
        Self {
            sources,
            module_cache,
            listings: Cache::default(),
            parsed: Cache::default(),
            queues: Cache::default(),
            modules: Cache::default(),
            called: Cache::default(),
            variable_files: Cache::default(),
            templates: Cache::default(),
            losses: Mutex::default(),
        }
    }

    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    pub fn module_cache(&self) -> Option<&Path> {
        self.module_cache.as_deref()
    }

    /// The module in a folder. One that cannot be read is empty, with problems that say why.
    pub fn module(&self, folder: &Path) -> Arc<Module> {
        // A thread that wants the same module takes the next file, instead of waiting.
        let queue = || Arc::new((self.configuration_files(folder), AtomicUsize::new(0)));
        let (listed, next) = &*self.queues.get(folder.as_os_str(), queue);
        while let Some(path) = listed.get(next.fetch_add(1, Ordering::Relaxed)) {
            self.parse_ahead(path);
        }
        self.modules.get(folder.as_os_str(), || {
            let file_system = self.sources.file_system();
            let files = listed.iter().map(|path| (path.as_path(), self.parsed(path)));
            let files =
                files.filter(|(path, parsed)| parsed.is_ok() || !file_system.is_folder(path));
            let links = listed.iter().filter(|path| file_system.is_link(path));
            let targets =
                links.filter_map(|link| Some(file_system.real(link).ok()?.parent()?.to_owned()));
            let mut module = self.assemble(folder, files);
            // Roots often borrow a file or two of one another. A folder is shared code only
            // when all of it is linked to.
            let targets: Vec<_> = targets.collect();
            let wholly = |target: &&PathBuf| {
                targets.iter().filter(|other| other == target).count()
                    >= self.configuration_files(target).len()
            };
            module.linked_folders = targets.iter().filter(wholly).cloned().collect();
            Arc::new(module)
        })
    }

    /// The module that a local `source` names, or the end of a sentence on why there is none.
    pub fn called_module(&self, folder: &Path) -> Result<Arc<Module>, String> {
        self.called.get(folder.as_os_str(), || {
            self.sources.admit_if_nearby(folder, |real| {
                let entries = self.sources.file_system().entries(real).unwrap_or_default();
                entries.iter().any(|entry| is_configuration_file(entry.name.as_ref()))
            });
            self.sources.resolve(folder).map_err(|error| format!("cannot be read: {error}"))?;
            let module = self.module(folder);
            if module.files == 0 {
                return Err("has no Terraform files; if it is a Git submodule, check it out".into());
            }
            Ok(module)
        })
    }

    /// A module made of one text, such as standard input, as if it lay in `folder`.
    pub fn module_of_text(&self, folder: &Path, file: &SourceFile) -> Arc<Module> {
        Arc::new(self.assemble(folder, [(file.path(), Arc::new(Ok(self.parse(file))))].into_iter()))
    }

    pub fn variable_file(&self, path: &Path) -> Arc<VariableFile> {
        self.variable_files
            .get(path.as_os_str(), || Arc::new(VariableFile::read(&self.sources, path)))
    }

    pub(crate) fn template(&self, file: &SourceFile) -> Result<Arc<Expression>, Problem> {
        self.templates.get(file.path().as_os_str(), || syntax::parse_template(file).map(Arc::new))
    }

    /// What a folder holds, sorted; nothing if it cannot be listed.
    pub fn list(&self, folder: &Path) -> Arc<[PathBuf]> {
        let list = || self.sources.list(folder).ok().map(Arc::from);
        // A folder that was refused may have been admitted since.
        self.listings.get(folder.as_os_str(), list).or_else(list).unwrap_or_default()
    }

    /// Parses one of the [files of a module](Self::configuration_files) before the module is asked
    /// for, so that several threads can share a large one.
    pub fn parse_ahead(&self, path: &Path) {
        self.parsed(path);
    }

    fn parsed(&self, path: &Path) -> Arc<Result<Parsed, ReadError>> {
        self.parsed.get(path.as_os_str(), || {
            let mut loaded = self.sources.load(path);
            if matches!(loaded, Err(ReadError::Outside)) {
                self.sources.admit_if_nearby(path, is_configuration_file);
                loaded = self.sources.load(path);
            }
            if let Err(error) = &loaded {
                let bytes = self.sources.bytes(path).ok().filter(|_| *error != ReadError::Binary);
                if !self.sources.file_system().is_folder(path) {
                    locked(&self.losses).insert(path.into(), bytes.as_deref().map(legible));
                }
            }
            Arc::new(loaded.map(|file| self.parse(&file)))
        })
    }

    fn parse(&self, file: &SourceFile) -> Parsed {
        let (body, failure) = if syntax::is_json(file) {
            match parse_json(file).and_then(|root| syntax::json_body(&root)) {
                Ok(body) => (body, None),
                Err(problem) => (Body::default(), Some((problem, file.text().into()))),
            }
        } else {
            syntax::parse_module_file(file)
        };
        let (problem, lost) = failure.unzip();
        if lost.is_some() {
            locked(&self.losses).insert(file.path().into(), lost);
        }
        Parsed { body, problem, mentions_workspace: file.text().contains(".workspace") }
    }

    /// Those of the modules that were loaded so far, by path.
    pub fn losses(&self) -> Vec<Loss> {
        let losses = locked(&self.losses).clone();
        losses.into_iter().map(|(path, text)| Loss { path, text }).collect()
    }

    /// A `.tofu` file stands in for the `.tf` file of the same name.
    pub fn configuration_files(&self, folder: &Path) -> Vec<PathBuf> {
        let listed = self.list(folder);
        let mut files: Vec<_> =
            listed.iter().filter(|path| is_configuration_file(path)).cloned().collect();
        let replaced: FxHashSet<_> = (files.iter().map(|path| paths::file_name(path)))
            .filter_map(|name| name.rsplit_once(".tofu"))
            .filter(|(_, after)| matches!(*after, "" | ".json"))
            .map(|(stem, after)| folder.join(format!("{stem}.tf{after}")))
            .collect();
        files.retain(|path| !replaced.contains(path));
        files
    }

    fn assemble<'a>(
        &self,
        folder: &Path,
        files: impl Iterator<Item = (&'a Path, Arc<Result<Parsed, ReadError>>)>,
    ) -> Module {
        let mut module = Module::empty(folder);
        let (mut blocks, mut changes) = (Vec::new(), Vec::new());
        for (path, parsed) in files {
            module.files += 1;
            let problem = match &*parsed {
                Ok(Parsed { body, problem, mentions_workspace }) => {
                    if overrides::is_override_file(path) { &mut changes } else { &mut blocks }
                        .extend_from_slice(&body.blocks);
                    module.mentions_workspace |= mentions_workspace;
                    problem.clone()
                }
                Err(ReadError::Missing) if self.sources.file_system().is_link(path) => {
                    Some(Problem::with_path(path, "cannot be read: it is a link to nothing"))
                }
                Err(error) => Some(Problem::with_path(path, format!("cannot be read: {error}"))),
            };
            if let Some(problem) = problem {
                let cause = Cause::UnreadableFile { path: self.sources.display(path) };
                if overrides::is_override_file(path) {
                    module.unreliable = Some(cause.clone());
                }
                module.incomplete.get_or_insert(cause);
                module.problems.push(problem.fatal());
            }
        }
        for block in overrides::apply(blocks, &changes, &mut module.problems) {
            module.declare(block);
        }
        module
    }
}
