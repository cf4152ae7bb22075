//! Reads a file of manifests: YAML with any number of documents, or JSON.

use std::sync::Arc;

use seaworthy_model::kubernetes::Manifests;
use seaworthy_model::{DeploymentId, Estate};
use seaworthy_source::document::{Content, parse_json, parse_yaml};
use seaworthy_source::{Problem, SourceFile, Sources};

use super::objects;
use crate::catalog::{Directory, Owner};
use crate::field::Field;
use crate::placeholders::without_placeholders;
use crate::reader::Reader;
use crate::site::{Notes, Site};

pub(super) struct Parsed {
    pub(super) manifests: Manifests,
    /// The subnets that the objects name.
    pub(super) mentioned: Estate,
    pub(super) problems: Vec<Problem>,
}

pub(crate) fn looks_like_manifests(text: &str) -> bool {
    let has_key =
        |key: &str| text.contains(&format!("{key}:")) || text.contains(&format!("\"{key}\""));
    has_key("apiVersion") && has_key("kind")
}

pub(super) fn read(sources: &Sources, file: &SourceFile) -> Result<Parsed, Problem> {
    let documents = match parse_json(file) {
        Ok(document) if matches!(document.content, Content::Array(_)) => document.items().to_vec(),
        Ok(document) => vec![document],
        Err(_) => parse_yaml(file)?,
    };
    let (notes, root) = (Notes::default(), sources.display(file.path()));
    let site = Site { sources, evaluator: None, root: &root, notes: &notes };
    let directory =
        Directory::new(Arc::default(), Owner { deployment: None, environment: String::new() });
    let mut reader = Reader::new(site, DeploymentId(0), &directory, &[]);
    let mut manifests = Manifests::default();
    for document in &documents {
        let object =
            Field::new(site, Vec::new().into(), without_placeholders(document), document.span);
        objects::read(&mut reader, &object, None, &mut manifests);
    }
    Ok(Parsed { manifests, mentioned: reader.fragment.estate, problems: notes.problems.take() })
}
