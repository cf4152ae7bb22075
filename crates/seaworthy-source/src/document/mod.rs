//! JSON and YAML as one tree in which every node knows its place.

mod dialect;
mod json;
mod yaml;

pub use dialect::depends_on_dialect;
pub use json::{count_json_values, parse_json, parse_json_fragment, parse_json_part};
pub use yaml::{parse_yaml, parse_yaml_part, yaml_events};

use crate::Span;

pub const MAX_DEPTH: usize = 128;

#[derive(Clone, Debug)]
pub struct Node {
    pub span: Span,
    pub content: Content,
}

#[derive(Clone, Debug)]
pub enum Content {
    Null,
    Bool(bool),
    /// The digits as written, so that no precision is lost.
    Number(String),
    String(String),
    Array(Vec<Node>),
    Object(Vec<Member>),
}

#[derive(Clone, Debug)]
pub struct Member {
    pub key: String,
    pub key_span: Span,
    pub value: Node,
}

impl Node {
    /// The member of that name; the last, when it is repeated.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.members().iter().rfind(|member| member.key == key).map(|member| &member.value)
    }

    pub fn members(&self) -> &[Member] {
        match &self.content {
            Content::Object(members) => members,
            _ => &[],
        }
    }

    pub fn items(&self) -> &[Node] {
        match &self.content {
            Content::Array(items) => items,
            _ => &[],
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match &self.content {
            Content::String(text) => Some(text),
            _ => None,
        }
    }
}

pub fn too_deep(span: Span) -> crate::Problem {
    crate::Problem::at(span, format!("nesting is deeper than the limit of {MAX_DEPTH} levels"))
}

fn too_many(span: Span, limit: usize) -> crate::Problem {
    let millions = limit / 1_000_000;
    crate::Problem::at(span, format!("there are more values than the limit of {millions} million"))
}
