use std::ops::Range;

use granit_parser::{ErrorKind, Event, Marker, Parser, ScalarStyle, StrInput};
use rustc_hash::FxHashMap;

use super::{Content, MAX_DEPTH, Member, Node, too_deep, too_many};
use crate::{Problem, SourceFile, Span};

const MAX_NODES: usize = 2_000_000;
const MAX_ALIASED_NODES: usize = 100_000;
/// A copy of a long text counts as several nodes.
const BYTES_PER_NODE: usize = 128;

/// Reads as Kubernetes and Terraform do, whose parsers let what is in quotes or brackets go on at
/// any indentation.
pub fn yaml_events(text: &str) -> Parser<'_, StrInput<'_>> {
    let options = granit_parser::options! {
        strict_indentation: false,
        block_scalar_eof_without_line_feed: true,
        emit_comments: false,
    };
    Parser::new_from_str_with_options(text, options)
}

/// Parses every document of a YAML stream, resolving aliases and merge keys.
pub fn parse_yaml(file: &SourceFile) -> Result<Vec<Node>, Problem> {
    parse_yaml_part(file, 0..file.text().len())
}

/// The same for a stretch of the file that holds whole documents.
pub fn parse_yaml_part(file: &SourceFile, part: Range<usize>) -> Result<Vec<Node>, Problem> {
    let text = &file.text()[part.clone()];
    // The parser holds all of a line in brackets before it gives out the first node.
    if text.len() > MAX_NODES && text.matches(',').nth(MAX_NODES).is_some() {
        return Err(too_many(file.span(part.start..part.start), MAX_NODES));
    }
    let mut builder = Builder {
        file,
        part,
        events: yaml_events(text),
        anchors: FxHashMap::default(),
        nodes: 0,
        aliased_nodes: 0,
    };
    builder.documents().map_err(|error| error.naming_stray_character(file))
}

struct Builder<'a> {
    file: &'a SourceFile,
    part: Range<usize>,
    events: Parser<'a, StrInput<'a>>,
    anchors: FxHashMap<usize, Node>,
    nodes: usize,
    aliased_nodes: usize,
}

impl<'a> Builder<'a> {
    fn documents(&mut self) -> Result<Vec<Node>, Problem> {
        let mut documents = Vec::new();
        loop {
            match self.next()? {
                (Event::StreamEnd, _) => return Ok(documents),
                (Event::DocumentStart(..), _) => documents.extend(self.node(0)?),
                _ => {}
            }
        }
    }

    fn next(&mut self) -> Result<(Event<'a>, Span), Problem> {
        match self.events.next() {
            Some(Ok((event, span))) => Ok((event, self.span(span.start, span.end))),
            Some(Err(error)) => {
                let span = self.span(*error.marker(), *error.marker());
                Err(match error.kind() {
                    ErrorKind::RecursionLimitExceeded => too_deep(span),
                    why => Problem::at(span, format!("invalid YAML: {why}")),
                })
            }
            None => Ok((Event::StreamEnd, self.file.span(0..0))),
        }
    }

    /// The next node, or nothing at the end of the enclosing collection.
    fn node(&mut self, depth: usize) -> Result<Option<Node>, Problem> {
        let (event, span) = self.next()?;
        if depth > MAX_DEPTH {
            return Err(too_deep(span));
        }
        let (content, anchor) = match event {
            Event::Alias(anchor) => return self.alias(anchor, span, depth).map(Some),
            Event::Scalar(text, style, anchor, tag) => {
                let typed =
                    style == ScalarStyle::Plain && tag.is_none_or(|tag| tag.suffix() != "str");
                (if typed { plain_scalar(&text) } else { Content::String(text.into()) }, anchor)
            }
            Event::SequenceStart(_, anchor, _) => {
                let items = std::iter::from_fn(|| self.node(depth + 1).transpose());
                (Content::Array(items.collect::<Result<_, _>>()?), anchor)
            }
            Event::MappingStart(_, anchor, _) => {
                (Content::Object(self.members(depth + 1)?), anchor)
            }
            _ => return Ok(None),
        };
        let node = Node { span, content };
        // An anchor keeps a copy, and anchors may stand within anchors.
        self.nodes += if anchor == 0 { 1 } else { measure(&node).0 };
        if self.nodes > MAX_NODES {
            return Err(too_many(span, MAX_NODES));
        }
        if anchor != 0 {
            self.anchors.insert(anchor, node.clone());
        }
        Ok(Some(node))
    }

    fn members(&mut self, depth: usize) -> Result<Vec<Member>, Problem> {
        let (mut merged, mut own) = (Vec::new(), Vec::new());
        while let Some(key) = self.node(depth)? {
            let Some(value) = self.node(depth)? else { break };
            let name = match key.content {
                Content::String(text) | Content::Number(text) => text,
                Content::Bool(truth) => truth.to_string(),
                _ => return Err(Problem::at(key.span, "invalid YAML: a key must be a scalar")),
            };
            if name == "<<" {
                let sources = value.items().iter().rev().chain([&value]);
                merged.extend(sources.flat_map(Node::members).cloned());
            } else {
                own.push(Member { key: name, key_span: key.span, value });
            }
        }
        // The last member of a name wins, so the merged ones go first.
        merged.append(&mut own);
        Ok(merged)
    }

    fn alias(&mut self, anchor: usize, span: Span, depth: usize) -> Result<Node, Problem> {
        let Some(node) = self.anchors.get(&anchor) else {
            return Err(Problem::at(span, "invalid YAML: an alias stands inside its own anchor"));
        };
        let (nodes, height) = measure(node);
        self.aliased_nodes += nodes;
        if self.aliased_nodes > MAX_ALIASED_NODES {
            let limit = format!("aliases expand past the limit of {MAX_ALIASED_NODES} nodes");
            return Err(Problem::at(span, limit));
        }
        if depth + height > MAX_DEPTH { Err(too_deep(span)) } else { Ok(node.clone()) }
    }

    fn span(&self, start: Marker, end: Marker) -> Span {
        let length = self.part.len();
        let offset = |marker: Marker| marker.byte_offset().map_or(length, |at| at.min(length));
        self.file.span(self.part.start + offset(start)..self.part.start + offset(end))
    }
}

/// The number of nodes in a tree, and its height.
fn measure(node: &Node) -> (usize, usize) {
    let children = node.items().iter().chain(node.members().iter().map(|member| &member.value));
    let own = match &node.content {
        Content::String(text) | Content::Number(text) => text.len(),
        _ => node.members().iter().map(|member| member.key.len()).sum(),
    };
    children
        .map(measure)
        .fold((1 + own / BYTES_PER_NODE, 0), |(nodes, height), (below, child_height)| {
            (nodes + below, height.max(child_height + 1))
        })
}

fn plain_scalar(text: &str) -> Content {
    let numeric = |character: char| character.is_ascii_digit() || "+-.eE".contains(character);
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Content::Null,
        "true" | "True" | "TRUE" => Content::Bool(true),
        "false" | "False" | "FALSE" => Content::Bool(false),
        _ if text.chars().all(numeric) && text.parse::<f64>().is_ok() => {
            Content::Number(text.into())
        }
        _ => Content::String(text.into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Sources;

    #[test]
    fn merged_members_yield_to_written_ones_and_places_are_bytes() {
        let text = "# 東京\nbase: &base {a: 1, b: 2}\npool:\n  b: 3\n  <<: *base\n";
        let file = Sources::new("/").add_text("a", text);
        let documents = parse_yaml(&file).unwrap();
        let written = |key| &text[documents[0].get("pool").unwrap().get(key).unwrap().span.range()];
        assert_eq!((written("a"), written("b")), ("1", "3"));
    }

    #[test]
    fn quotes_and_brackets_go_on_at_any_indentation() {
        let text = "a:\n  b: \"c\nd\"  # e\n  f: [\n  g,\n  ]\n";
        let documents = parse_yaml(&Sources::new("/").add_text("a", text)).unwrap();
        let member = |key| documents[0].get("a").unwrap().get(key).unwrap();
        assert_eq!(member("b").as_str(), Some("c d"));
        assert_eq!(&text[member("b").span.range()], "\"c\nd\"");
        assert_eq!(member("f").items()[0].as_str(), Some("g"));
    }

    #[test]
    fn aliases_that_multiply_are_refused() {
        let levels =
            (1..12).map(|n| format!("a{n}: &a{n} [{}]", format!("*a{},", n - 1).repeat(9)));
        let text = format!("a0: &a0 x\n{}", levels.collect::<Vec<_>>().join("\n"));
        let problem = parse_yaml(&Sources::new("/").add_text("a", text)).unwrap_err();
        assert!(problem.message.contains("aliases expand"), "{}", problem.message);
    }
}
