//! Runs Kustomize on a folder that has been surveyed, and traces each object to its file.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use seaworthy_model::kubernetes::{Delivery, Overlay, Tree};
use seaworthy_model::{Gap, Need, Origin};
use seaworthy_source::document::parse_yaml;
use seaworthy_source::{Problem, Sources, Span, paths};

use super::{FILE_NAMES, Kustomization};
use crate::manifests::converter::Unknowns;
use crate::manifests::files;
use crate::manifests::objects::{Intake, Part};
use crate::manifests::outline::{Outline, place_all_at};
use crate::manifests::program;
use crate::manifests::tree::{text_at, with_member, without_member};

const ORIGIN: &str = "config.kubernetes.io/origin";

impl Kustomization {
    pub(in crate::manifests) fn build(&self, sources: &Sources) -> Part {
        let address = format!("kustomization {}", sources.display(&self.folder));
        let mut problems = self.problems.clone();
        let built = self.obstacle.clone().map_or_else(|| self.output(sources, &mut problems), Err);
        let mut part = built.unwrap_or_else(|gap| Part::unread(address, gap));
        part.problems.extend(problems);
        part
    }

    fn delivery(&self, header: Span) -> Delivery {
        let [name_prefix, name_suffix] = self.affixes.clone();
        Delivery::Kustomize(Arc::new(Overlay {
            origin: Origin::at(header),
            name_prefix,
            name_suffix,
        }))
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
            problems.push(Problem::at(header, format!("kustomize fails: {}", cause(&why))));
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

fn cause(complaint: &str) -> &str {
    let may_quote_a_secret = ["literal source", "Secret", "key name", "utf8"];
    if may_quote_a_secret.iter().any(|sign| complaint.contains(sign)) {
        return "what it says is withheld, because it may quote a secret";
    }
    // Each level of the build repeats the failure of the one below.
    complaint.rsplit("': ").next().unwrap_or_default()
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
