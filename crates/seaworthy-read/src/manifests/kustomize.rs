//! Builds a kustomization, once it is certain that doing so fetches nothing and runs nothing.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use seaworthy_model::kubernetes::{Delivery, Overlay, Tree};
use seaworthy_model::{Gap, Need, Origin};
use seaworthy_source::document::{Node, depends_on_dialect, parse_yaml};
use seaworthy_source::{Problem, ReadError, SourceFile, Sources, Span, paths};

use super::converter::Unknowns;
use super::files;
use super::kustomize_guard::{folded, is_harmless_plugin, is_remote, names_a_remote_file};
use super::objects::{Intake, Part};
use super::outline::{Outline, place_all_at};
use super::program;
use super::tree::{text_at, with_member, without_member};

pub(super) const FILE_NAMES: [&str; 3] =
    ["kustomization.yaml", "kustomization.yml", "Kustomization"];
const ORIGIN: &str = "config.kubernetes.io/origin";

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

    pub(super) fn build(&self, sources: &Sources) -> Part {
        let address = format!("kustomization {}", sources.display(&self.folder));
        let mut problems = self.problems.clone();
        let built = self.obstacle.clone().map_or_else(|| self.output(sources, &mut problems), Err);
        let mut part = built.unwrap_or_else(|gap| Part::unread(address, gap));
        part.problems.extend(problems);
        part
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
                            Ok(_) => {}
                            Err(error) => self.cannot_read(sources, &target, &error),
                        }
                    }
                }
            } else if names_a_remote_file(&key, &member.value) {
                self.refuse(sources, &path, "names a remote file");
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

    fn delivery(&self, header: Span) -> Delivery {
        let [name_prefix, name_suffix] = self.affixes.clone();
        Delivery::Kustomize(Arc::new(Overlay {
            origin: Origin::at(header),
            name_prefix,
            name_suffix,
        }))
    }

    fn by_hand(&self, sources: &Sources) -> String {
        let folder = seaworthy_model::shell_word(&sources.display(&self.folder));
        format!("what it builds: `kustomize build {folder} | seaworthy check . -`")
    }

    fn output(&self, sources: &Sources, problems: &mut Vec<Problem>) -> Result<Part, Gap> {
        let programs = [("kustomize", "build"), ("kubectl", "kustomize")].into_iter();
        let mut found =
            programs.filter_map(|(name, verb)| Some((program::find_program(name)?, verb)));
        let (path, verb) = found.next().ok_or_else(|| {
            let reason = "neither kustomize nor kubectl is on the PATH";
            Gap::needing(reason, "Kustomize: install kustomize or kubectl")
        })?;
        let scratch = program::scratch_folder()?;
        let real = |path: &Path| path.canonicalize().map_err(|error| program::no_scratch(&error));
        let top = real(scratch.path())?;
        // An outer kustomization has each object say which file it came from.
        let outer = serde_json::json!({
            "resources": [paths::relative(&real(&self.folder)?, &top)],
            "buildMetadata": ["originAnnotations"],
        });
        fs::write(top.join(FILE_NAMES[0]), outer.to_string())
            .map_err(|error| program::no_scratch(&error))?;
        let header = self.header.ok_or_else(|| Gap::new("it cannot be read", Need::Repair))?;
        let output = program::run(program::isolated(&path, &top).args([verb, "."]), String::new());
        let documents = output.and_then(|text| {
            parse_yaml(&Sources::new("").add_text("", text)).map_err(|problem| problem.message)
        });
        let documents = documents.map_err(|why| {
            // Each level of the build repeats the failure of the one below.
            let cause = why.rsplit("': ").next().unwrap_or_default();
            let may_quote_a_secret = ["literal source", "Secret", "key name", "utf8"];
            let cause = if may_quote_a_secret.iter().any(|sign| why.contains(sign)) {
                "what it says is withheld, because it may quote a secret"
            } else {
                cause
            };
            problems.push(Problem::at(header, format!("kustomize fails: {cause}")));
            Gap::new(format!("{} cannot be built", sources.display(&self.folder)), Need::Repair)
        })?;
        let (mut intake, arrival) = (Intake::default(), self.delivery(header).into());
        for document in &documents {
            let body = intake.converter.node(document, Unknowns::Placeholders);
            let (mut body, source) = without_origin(body);
            match source.and_then(|own| sources.load(&top.join(own)).ok()) {
                Some(file) => {
                    if text_at(&body, &["kind"]) == Some("Secret") {
                        files::mark_secrets(&file);
                    }
                    Outline::of(&file, 0..file.text().len()).overruled_at(header).place(&mut body);
                }
                None => place_all_at(&mut body, header),
            }
            intake.take(body, &arrival);
        }
        Ok(intake.part)
    }
}

/// The object as the user's own build gives it, and the file that it came from.
fn without_origin(body: Tree) -> (Tree, Option<String>) {
    let Some(origin) = text_at(&body, &["metadata", "annotations", ORIGIN]) else {
        return (body, None);
    };
    let source = origin.lines().find_map(|line| line.strip_prefix("path: ")).map(str::to_owned);
    let metadata = body.get("metadata").unwrap_or(&body);
    let annotations = without_member(metadata.get("annotations").unwrap_or(metadata), ORIGIN);
    let metadata = if annotations.members().is_ok_and(<[_]>::is_empty) {
        without_member(metadata, "annotations")
    } else {
        with_member(metadata, "annotations", annotations)
    };
    (with_member(&body, "metadata", metadata), source)
}
