//! Builds a kustomization, once it is certain that doing so fetches nothing and runs nothing.

mod build;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use seaworthy_model::{Gap, Need};
use seaworthy_source::document::{Node, depends_on_dialect, parse_yaml};
use seaworthy_source::{Problem, ReadError, SourceFile, Sources, Span, paths};

use super::kustomize_guard::{
    folded, is_harmless_plugin, is_remote, local_files, names_a_remote_file,
};

pub(super) const FILE_NAMES: [&str; 3] =
    ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// In lower case, as Kustomize takes any: the keys that list folders and files of objects.
const INCLUDES: [&str; 3] = ["bases", "components", "resources"];
/// Those that list the settings of plugins, which may be programs.
const PLUGINS: [&str; 3] = ["generators", "transformers", "validators"];

/// A kustomization, with all that it builds on.
pub(super) struct Kustomization {
    pub(super) folder: PathBuf,
    pub(super) bases: BTreeSet<PathBuf>,
    pub(super) is_component: bool,
    header: Option<Span>,
    /// The prefix and the suffix that it gives to names.
    affixes: [String; 2],
    obstacle: Option<Gap>,
    problems: Vec<Problem>,
}

impl Kustomization {
    pub(super) fn survey(sources: &Sources, folder: &Path) -> Self {
        let mut own = Self {
            folder: folder.to_owned(),
            bases: BTreeSet::new(),
            is_component: false,
            header: None,
            affixes: Default::default(),
            obstacle: None,
            problems: Vec::new(),
        };
        let mut seen = BTreeSet::new();
        let mut pending = vec![folder.to_owned()];
        while let Some(next) = pending.pop() {
            // Kustomize follows links before it follows `..`.
            match sources.resolve(&next) {
                Ok(real) if seen.insert(real.clone()) => pending.extend(own.visit(sources, &real)),
                Ok(_) => {}
                Err(error) => own.cannot_read(sources, &next, &error),
            }
        }
        own
    }

    /// The folders that it includes.
    fn visit(&mut self, sources: &Sources, folder: &Path) -> Vec<PathBuf> {
        let mut paths = FILE_NAMES.iter().map(|name| folder.join(name));
        let path = paths.find(|own| sources.file_system().exists(own));
        let path = path.unwrap_or_else(|| folder.join(FILE_NAMES[0]));
        let Some((file, documents)) = self.parse(sources, &path) else { return Vec::new() };
        if self.header.is_none() {
            let kind = documents.first().and_then(|own| own.get("kind"));
            self.is_component = kind.and_then(Node::as_str) == Some("Component");
            self.header = Some(kind.map_or_else(|| file.span(file.line(1)), |own| own.span));
            let text = |key| documents.first()?.get(key)?.as_str();
            self.affixes =
                ["namePrefix", "nameSuffix"].map(|key| text(key).unwrap_or_default().into());
        }
        if depends_on_dialect(file.text()) {
            self.refuse(sources, &path, "has a tag or a line break that may hide a remote file");
        }
        let mut included = Vec::new();
        for member in documents.iter().flat_map(Node::members) {
            let key = folded(&member.key);
            if key == "secretgenerator" {
                let literals = member.value.items().iter().filter_map(|own| own.get("literals"));
                literals.flat_map(Node::items).for_each(|own| file.mark_secret(own.span.range()));
            }
            let entries = member.value.items().iter().filter_map(Node::as_str);
            if key.starts_with("helmchart") && !member.value.items().is_empty() {
                self.refuse(sources, &path, "has Helm inflate a chart");
            } else if INCLUDES.contains(&key.as_str()) || PLUGINS.contains(&key.as_str()) {
                for entry in entries {
                    let target = paths::normalize(&folder.join(entry));
                    let is_a_plugin = PLUGINS.contains(&key.as_str());
                    if is_remote(entry) && !(is_a_plugin && entry.contains('\n')) {
                        self.refuse(sources, &path, "has a remote base");
                    } else if is_a_plugin {
                        self.visit_plugin(sources, &path, entry);
                    } else {
                        match sources.resolve(&target) {
                            Ok(real) if sources.file_system().is_folder(&real) => {
                                self.bases.insert(real.clone());
                                included.push(real);
                            }
                            Ok(real) if sources.file_system().is_file(&real) => {}
                            Ok(_) => self.cannot_read(sources, &target, &ReadError::NotAFile),
                            Err(error) => self.cannot_read(sources, &target, &error),
                        }
                    }
                }
            } else if names_a_remote_file(&key, &member.value) {
                self.refuse(sources, &path, "names a remote file");
            } else if local_files(&key, &member.value)
                .iter()
                .any(|own| is_off_limits(sources, folder, own))
            {
                self.refuse(sources, &path, "names a file that is not regular, or lies outside");
            }
        }
        included
    }

    fn visit_plugin(&mut self, sources: &Sources, owner: &Path, entry: &str) {
        let settings = if entry.contains('\n') {
            Some(Sources::new("").add_text("", entry))
        } else {
            sources.load(&owner.with_file_name(entry)).ok()
        };
        if !settings.is_some_and(|own| is_harmless_plugin(&own)) {
            self.refuse(sources, owner, "has a plugin");
        }
    }

    fn parse(&mut self, sources: &Sources, path: &Path) -> Option<(Arc<SourceFile>, Vec<Node>)> {
        let file =
            sources.load(path).map_err(|error| self.cannot_read(sources, path, &error)).ok()?;
        let documents = parse_yaml(&file).map_err(|problem| {
            self.problems.push(problem);
            let reason = format!("{} cannot be parsed", sources.display(path));
            self.obstacle.get_or_insert(Gap::new(reason, Need::Repair));
        });
        Some((file, documents.ok()?))
    }

    fn cannot_read(&mut self, sources: &Sources, path: &Path, error: &ReadError) {
        let shown = sources.display(path);
        let reason = format!("{shown} cannot be read: {error}");
        let gap = if *error == ReadError::Outside {
            Gap::needing(reason, self.by_hand(sources))
        } else {
            Gap::needing(reason, format!("a readable {shown}"))
        };
        self.obstacle.get_or_insert(gap);
    }

    fn refuse(&mut self, sources: &Sources, file: &Path, why: &str) {
        let gap = Gap::needing(format!("{} {why}", sources.display(file)), self.by_hand(sources));
        self.obstacle.get_or_insert(gap);
    }

    fn by_hand(&self, sources: &Sources) -> String {
        let folder = seaworthy_model::shell_word(&sources.display(&self.folder));
        format!("what it builds: `kustomize build {folder} | seaworthy check . -`")
    }
}

/// Kustomize would wait for a pipe, and tell whether a file outside exists.
fn is_off_limits(sources: &Sources, folder: &Path, name: &str) -> bool {
    let files = sources.file_system();
    match sources.resolve(&folder.join(name)) {
        Ok(real) => !files.is_file(&real) && !files.is_folder(&real),
        Err(error) => error == ReadError::Outside,
    }
}
