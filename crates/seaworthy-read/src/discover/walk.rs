//! Lists the files of a tree that may matter.
//!
//! `.gitignore` is honoured except for variable files, which `ignore`'s own walker cannot do
//! without also giving up the rule for everything else in an ignored folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use ignore::gitignore::Gitignore;
use seaworthy_source::{Entry, FileSystem, Problem, paths};
use seaworthy_terraform::{Loader, is_configuration_file, is_variable_file};

use crate::config::{self, Config};

const NEVER_ENTERED: [&str; 5] =
    [".git", ".terraform", ".terragrunt-cache", ".venv", "node_modules"];
const TEST_MATERIAL: [&str; 5] = ["fixtures", "test", "test_data", "testdata", "tests"];

/// How far into an ignored folder variable files are looked for.
const IGNORED_DEPTH: usize = 2;
/// A larger one is passed over, so that more is checked and not less.
const MAX_GITIGNORE_BYTES: u64 = 256 << 10;

#[derive(Debug, Default)]
pub(crate) struct Listed {
    pub(crate) terraform_folders: BTreeSet<PathBuf>,
    pub(crate) variable_files: BTreeSet<PathBuf>,
    pub(crate) documents: BTreeSet<PathBuf>,
    pub(crate) configs: BTreeSet<PathBuf>,
    pub(crate) problems: Vec<Problem>,
}

pub(super) struct Walker<'a> {
    files: &'a FileSystem,
    config: &'a Config,
    module_cache: Option<&'a Path>,
    /// Folders that have been listed already.
    done: &'a [PathBuf],
}

#[derive(Clone, Copy, Default)]
struct Position {
    /// How many ignored or hidden folders deep this is.
    ignored: usize,
    in_test_material: bool,
}

impl<'a> Walker<'a> {
    pub(super) fn new(loader: &'a Loader, config: &'a Config, done: &'a [PathBuf]) -> Self {
        let files = loader.sources().file_system();
        Self { files, config, module_cache: loader.module_cache(), done }
    }

    pub(super) fn list(&self, top: &Path, repository: Option<&Path>, into: &mut Listed) {
        let above = top
            .ancestors()
            .skip(1)
            .take_while(|folder| repository.is_some_and(|root| folder.starts_with(root)));
        let mut rules: Vec<_> =
            above.filter_map(|folder| ignore_rules(self.files, folder)).collect();
        rules.reverse();
        self.enter(top, Position::default(), &mut rules, into);
    }

    fn enter(
        &self,
        folder: &Path,
        position: Position,
        rules: &mut Vec<Gitignore>,
        into: &mut Listed,
    ) {
        let entries = match self.files.entries(folder) {
            Ok(entries) => entries,
            Err(_) if position.ignored > 0 => return,
            Err(error) => {
                return into.problems.push(Problem::with_path(
                    folder,
                    format!("cannot be listed: {}", error.kind()),
                ));
            }
        };
        let inherited = rules.len();
        if position.ignored == 0 && entries.iter().any(|entry| entry.name == ".gitignore") {
            rules.extend(ignore_rules(self.files, folder));
        }
        // A link to a folder is not followed, so there can be no loop.
        for Entry { name, is_folder } in entries {
            let path = folder.join(name);
            let name = paths::file_name(&path);
            let is_document = path.extension().is_some_and(|extension| {
                ["json", "yaml", "yml"].iter().any(|known| extension.eq_ignore_ascii_case(known))
            });
            let matters = is_folder
                || is_document
                || name == config::FILE_NAME
                || is_variable_file(&path)
                || is_configuration_file(&path);
            // On a foreign disk, macOS keeps the attributes of each file in one named like this.
            if !matters || name.starts_with("._") || self.config.excludes(&path) {
                continue;
            }
            let ignored = position.ignored > 0
                || name.starts_with('.')
                || is_ignored(rules, &path, is_folder);
            if is_folder {
                let inner = Position {
                    ignored: position.ignored + usize::from(ignored),
                    in_test_material: position.in_test_material || TEST_MATERIAL.contains(&name),
                };
                let skipped = NEVER_ENTERED.contains(&name)
                    || self.module_cache == Some(&path)
                    || self.done.contains(&path);
                if !skipped && inner.ignored <= IGNORED_DEPTH {
                    self.enter(&path, inner, rules, into);
                }
            } else if is_variable_file(&path) {
                into.variable_files.insert(path);
            } else if !ignored && is_configuration_file(&path) {
                into.terraform_folders.insert(folder.to_owned());
            } else if !ignored && !position.in_test_material {
                if is_document { &mut into.documents } else { &mut into.configs }.insert(path);
            }
        }
        rules.truncate(inherited);
    }
}

fn ignore_rules(files: &FileSystem, folder: &Path) -> Option<Gitignore> {
    let path = folder.join(".gitignore");
    // Git does not follow a link here either.
    let is_huge = || path.metadata().is_ok_and(|own| own.len() > MAX_GITIGNORE_BYTES);
    (files.is_file(&path) && !files.is_link(&path) && !is_huge()).then(|| Gitignore::new(path).0)
}

/// The innermost file that speaks of a path decides.
fn is_ignored(rules: &[Gitignore], path: &Path, is_folder: bool) -> bool {
    let mut verdicts = rules.iter().rev().map(|rules| rules.matched(path, is_folder));
    verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
}
