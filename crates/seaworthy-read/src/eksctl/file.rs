//! Finds the `ClusterConfig`s in a file.

use seaworthy_source::document::{Node, parse_json, parse_yaml};
use seaworthy_source::{Problem, SourceFile};

const API_GROUP: &str = "eksctl.io/v1";
const KIND: &str = "ClusterConfig";

pub(crate) fn is_promising(text: &str) -> bool {
    text.contains(API_GROUP) && text.contains(KIND)
}

pub(crate) fn configs(file: &SourceFile) -> Result<Vec<Node>, Problem> {
    let documents = parse_json(file).map(|only| vec![only]).or_else(|_| parse_yaml(file));
    let documents = documents.map_err(|problem| {
        if file.text().contains("{{") {
            Problem::with_path(file.path(), "is a template; check the file that it renders")
        } else {
            problem.fatal()
        }
    })?;
    let is_config = |document: &Node| {
        let text = |key| document.get(key).and_then(Node::as_str).unwrap_or_default();
        text("apiVersion").starts_with(API_GROUP) && text("kind") == KIND
    };
    Ok(documents.into_iter().filter(is_config).collect())
}
