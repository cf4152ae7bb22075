//! Reads a file of manifests: YAML with any number of documents, or any number of JSON values.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use seaworthy_model::kubernetes::{Delivery, Manifests, Tree};
use seaworthy_source::document::{Content, Node, parse_json, parse_json_part, parse_yaml_part};
use seaworthy_source::{Problem, SourceFile, paths};
use serde::de::IgnoredAny;

use super::converter::Unknowns;
use super::objects::{Intake, Part, apply_defined_scopes, secret_parts};
use super::slips;
use super::tree::text_at;

/// A large file is parsed in pieces of about this many bytes, in parallel.
const PIECE: usize = 64 << 10;
/// Helm puts this before each document.
pub(super) const SOURCE_COMMENT: &str = "# Source: ";

/// Objects that a cluster has, or lists of them.
pub(crate) fn live<'n>(nodes: impl IntoIterator<Item = &'n Node>) -> Manifests {
    let (mut intake, arrival) = (Intake::default(), Delivery::Live.into());
    for node in nodes {
        let body = intake.converter.node(node, Unknowns::Withheld);
        intake.take(body, &arrival);
    }
    apply_defined_scopes(&mut intake.part.manifests.objects.known);
    intake.part.manifests
}

pub(super) fn read(file: &SourceFile) -> Result<Part, Problem> {
    let text = file.text();
    let is_rendered = text.starts_with(SOURCE_COMMENT) || text.contains("---\n# Source: ");
    let take = |documents: Vec<Node>| take(file, &documents, is_rendered);
    if let Some(documents) = json_values(file) {
        return Ok(take(documents));
    }
    let parts: Vec<_> = pieces(text)
        .into_par_iter()
        .flat_map_iter(|piece| between_marks(text, piece))
        .map(|piece| parse_yaml_part(file, piece).map(take))
        .collect();
    parts.into_iter().try_fold(Part::default(), |mut all, part| {
        all.extend(part?);
        Ok(all)
    })
}

/// Keeps the values of a file's Secrets out of excerpts, as reading it does.
pub(super) fn mark_secrets(file: &SourceFile) {
    if file.secrets().is_empty() {
        drop(read(file));
    }
}

/// Nothing when the file is not JSON.
fn json_values(file: &SourceFile) -> Option<Vec<Node>> {
    if !file.text().trim_start().starts_with(['{', '[', '/']) {
        return None;
    }
    let in_a_row = || {
        let mut values = serde_json::Deserializer::from_str(file.text()).into_iter::<IgnoredAny>();
        let (mut nodes, mut start) = (Vec::new(), 0);
        while let Some(value) = values.next() {
            value.ok()?;
            nodes.push(parse_json_part(file, start..values.byte_offset()).ok()?);
            start = values.byte_offset();
        }
        Some(nodes)
    };
    let values = parse_json(file).ok().map(|only| vec![only]).or_else(in_a_row)?;
    let flattened = values.into_iter().flat_map(|node| match node.content {
        Content::Array(items) => items,
        _ => vec![node],
    });
    Some(flattened.collect())
}

/// A line of `---` always begins a document, even within a block of text.
fn pieces(text: &str) -> Vec<Range<usize>> {
    let (mut pieces, mut start) = (Vec::new(), 0);
    while start < text.len() {
        let least = text.ceil_char_boundary(start + PIECE);
        let ends = text[least..].match_indices("\n---").map(|(at, _)| least + at + 1);
        let mut ends = ends.filter(|end| text[end + 3..].starts_with(['\n', '\r', ' ']));
        let end = ends.next().unwrap_or(text.len());
        pieces.push(start..end);
        start = end;
    }
    pieces
}

/// Files that were joined into one keep their byte order marks, each before a document.
fn between_marks(text: &str, piece: Range<usize>) -> Vec<Range<usize>> {
    let (mut parts, mut start) = (Vec::new(), piece.start);
    for (at, mark) in text[piece.clone()].match_indices('\u{feff}') {
        let (before, end) = (&text[..piece.start + at], piece.start + at + mark.len());
        if before.ends_with('\n')
            && (before.trim_end().ends_with("---") || text[end..].starts_with("---"))
        {
            parts.push(start..before.len());
            start = end;
        }
    }
    parts.push(start..piece.end);
    parts
}

fn take(file: &SourceFile, documents: &[Node], is_rendered: bool) -> Part {
    let mut intake = Intake::default();
    // A chart's values often have a `kind` and a `metadata`.
    let may_be_values = paths::file_name(file.path()).starts_with("values");
    for document in documents.iter().filter(|own| !may_be_values || own.get("apiVersion").is_some())
    {
        intake.part.problems.extend(slips::of_separator(document));
        let items = document.get("items").map_or(&[][..], Node::items);
        let is_live = items.first().is_some_and(|first| uid(first).is_some());
        let is_final = is_rendered || is_live || uid(document).is_some();
        let unknowns = if is_final { Unknowns::None } else { Unknowns::Placeholders };
        let mut body = intake.converter.node(document, unknowns);
        if is_live {
            body = without_the_controlled(&body);
        }
        intake.take(body, &if is_live { Delivery::Live } else { Delivery::Manifest }.into());
    }
    let secrets = intake.part.manifests.objects.known.iter().filter(|own| own.is("", "Secret"));
    for value in secrets.flat_map(|own| secret_parts(&own.body)) {
        file.mark_secret(value.span.range());
    }
    intake.part
}

fn uid(object: &Node) -> Option<&str> {
    object.get("metadata")?.get("uid")?.as_str()
}

/// `kubectl get all` shows one workload three times: as a deployment, a replica set and pods.
fn without_the_controlled(list: &Tree) -> Tree {
    let items = list.get("items").and_then(|own| own.items().ok()).unwrap_or_default();
    let present: FxHashSet<_> =
        items.iter().filter_map(|item| text_at(item, &["metadata", "uid"])).collect();
    let stands_alone = |item: &&Tree| {
        let owners = item.at(&["metadata", "ownerReferences"]).and_then(|own| own.items().ok());
        let mut owners = owners.unwrap_or_default().iter();
        !owners.any(|owner| {
            matches!(text_at(owner, &["apiVersion"]), Some("v1" | "apps/v1" | "batch/v1"))
                && text_at(owner, &["uid"]).is_some_and(|own| present.contains(own))
        })
    };
    let kept = super::tree::list(items.iter().filter(stands_alone).cloned().collect(), list.span);
    super::tree::with_member(list, "items", kept)
}

#[cfg(test)]
mod tests {
    use seaworthy_source::Sources;

    use super::*;

    #[test]
    fn a_file_in_pieces_keeps_its_order_and_places() {
        let document =
            |n| format!("--- # é\napiVersion: v1\nkind: Pod\nmetadata: {{name: p{n}}}\n");
        let file = Sources::new("/").add_text("a", (0..3000).map(document).collect::<String>());
        assert!(pieces(file.text()).len() > 2);
        let objects = read(&file).unwrap().manifests.objects.known;
        assert_eq!(objects.len(), 3000);
        for (n, object) in objects.iter().enumerate() {
            assert_eq!(file.text()[object.subject.origin.written.range()], format!("p{n}"));
        }
    }
}
