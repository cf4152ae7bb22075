//! Edits to one map of a YAML or JSON file, in the style that the map is written in.

use seaworthy_model::kubernetes::notation::{Notation, yaml_text};
use seaworthy_model::kubernetes::{Content, Tree};
use seaworthy_source::document::{self, Member, Node, parse_json, parse_yaml};
use seaworthy_source::{SourceFile, Span};

use super::manifest::{Difference, Named};
use crate::edit::{Edit, comment_in, indentation, line_end, line_start, on_new_lines};

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Block,
    Flow,
    Json,
}

pub(super) fn parse(file: &SourceFile) -> Option<Vec<Node>> {
    parse_json(file).map(|only| vec![only]).or_else(|_| parse_yaml(file)).ok()
}

/// The node that a map was read from.
pub(super) fn node_of<'n>(documents: &'n [Node], map: &Tree) -> Option<&'n Node> {
    let offset = map.span.range().start;
    let document = documents.iter().rfind(|node| node.span.range().start <= offset)?;
    within(document, None, map)
}

/// A map has the place of its key; without one, its own or that of its first member.
fn within<'n>(node: &'n Node, key: Option<Span>, map: &Tree) -> Option<&'n Node> {
    let places = key
        .map_or([Some(node.span), node.members().first().map(|own| own.key_span)], |key| {
            [Some(key), None]
        });
    let is_it = places.contains(&Some(map.span))
        && matches!(node.content, document::Content::Object(_))
        && map.members().ok()?.iter().all(|(key, _)| node.get(key).is_some());
    if is_it {
        return Some(node);
    }
    let items = node.items().iter().map(|item| (item, None));
    let members = node.members().iter().map(|own| (&own.value, Some(own.key_span)));
    items.chain(members).find_map(|(child, key)| within(child, key, map))
}

pub(super) fn edits(
    file: &SourceFile,
    map: &Node,
    difference: &Difference<'_>,
) -> Option<Vec<Edit>> {
    let (text, start) = (file.text(), map.span.range().start);
    let style = match text[start..].strip_prefix('{') {
        Some(_) if text.trim_start().starts_with(['{', '[']) => Style::Json,
        Some(_) => Style::Flow,
        None => Style::Block,
    };
    // What a merge key brings in is written before the map.
    let own: Vec<_> =
        map.members().iter().filter(|own| own.key_span.range().start >= start).collect();
    let member = |key: &str| own.iter().copied().rfind(|own| own.key == key);
    let whole = |member: &Member| Some(member.key_span.range().start..end_of_member(file, member)?);
    let replace = |member: &Member, new: Named<'_>| {
        let range = whole(member)?;
        let lines = spelled(style, new).replace('\n', &format!("\n{}", column(text, range.start)));
        // A comment after it stays on the line of the key.
        let (first, rest) = lines.split_at(lines.find('\n').unwrap_or(lines.len()));
        let below = (!rest.is_empty()).then(|| Edit::insert(file, line_end(text, range.end), rest));
        Some(Edit::rewrite(file, range, first.into()).into_iter().chain(below))
    };
    let (mut edits, mut removed, mut added) = (Vec::new(), difference.removed.iter(), Vec::new());
    for new in difference.set.iter().copied() {
        // A new member takes the place of one that goes.
        match member(new.0).or_else(|| member(removed.next()?)) {
            Some(old) => edits.extend(replace(old, new)?),
            None => added.push(spelled(style, new)),
        }
    }
    for key in removed {
        let index = own.iter().rposition(|own| own.key == *key)?;
        let range = whole(own[index])?;
        let is_alone_on_its_line =
            indentation(text, range.start).len() == column(text, range.start).len();
        let erase = |range| Edit::rewrite(file, range, String::new());
        edits.extend(match (own.get(index + 1), index.checked_sub(1)) {
            (None, None) if style == Style::Block => Edit::rewrite(file, range, "{}".into()),
            _ if style == Style::Block && is_alone_on_its_line => Edit::delete(file, range),
            (Some(next), _) => erase(range.start..next.key_span.range().start),
            (None, Some(previous)) => erase(whole(own[previous])?.end..range.end),
            (None, None) => erase(range),
        });
    }
    if !added.is_empty() {
        edits.push(append(file, style, start, own.last().copied(), &added)?);
    }
    Some(edits)
}

fn append(
    file: &SourceFile,
    style: Style,
    start: usize,
    last: Option<&Member>,
    added: &[String],
) -> Option<Edit> {
    let text = file.text();
    let Some(last) = last else {
        return (style != Style::Block).then(|| Edit::insert(file, start + 1, added.join(", ")));
    };
    let (key, end) = (last.key_span.range().start, end_of_member(file, last)?);
    let indent = column(text, key);
    Some(match style {
        Style::Block => {
            Edit::insert(file, line_end(text, end), on_new_lines(&indent, &added.join("\n")))
        }
        _ if indentation(text, key).len() == indent.len() => Edit::insert(
            file,
            end,
            format!(",{}", on_new_lines(indentation(text, key), &added.join(",\n"))),
        ),
        _ => Edit::insert(file, end, format!(", {}", added.join(", "))),
    })
}

/// Blanks that reach to an offset of its line.
fn column(text: &str, offset: usize) -> String {
    " ".repeat(text[line_start(text, offset)..offset].chars().count())
}

fn end_of_member(file: &SourceFile, member: &Member) -> Option<usize> {
    let text = file.text();
    let after_key = member.key_span.range().end;
    let colon = after_key + text[after_key..].find(':')? + 1;
    let is_unwritten = matches!(member.value.content, document::Content::Null)
        && !text[member.value.span.range()].starts_with(['~', 'n', 'N']);
    if is_unwritten {
        return Some(colon);
    }
    // An alias has the place of its anchor.
    if member.value.span.range().start < after_key {
        let alias = text[colon..].trim_start();
        let length = alias.find(|own: char| own.is_whitespace() || ",}".contains(own));
        return Some(text.len() - alias.len() + length.unwrap_or(alias.len()));
    }
    end_of(file, &member.value)
}

/// The span of a YAML collection is only its opening.
fn end_of(file: &SourceFile, node: &Node) -> Option<usize> {
    let (text, range) = (file.text(), node.span.range());
    let is_in_place = |offset: usize| offset >= range.start;
    let last = match &node.content {
        document::Content::Array(items) => match items.last() {
            Some(item) => Some(end_of(file, item).filter(|end| is_in_place(*end))?),
            None => None,
        },
        document::Content::Object(members) => match members.last() {
            Some(member) => Some(end_of_member(file, member).filter(|end| is_in_place(*end))?),
            None => None,
        },
        _ => return Some(text[..range.end].trim_end().len()),
    };
    if !text[range.start..].starts_with(['{', '[']) {
        return last;
    }
    let mut from = last.unwrap_or(range.start);
    for line in text[from..].split_inclusive('\n') {
        if let Some(at) = line[..comment_in(file, line).unwrap_or(line.len())].find(['}', ']']) {
            return Some(from + at + 1);
        }
        from += line.len();
    }
    None
}

fn spelled(style: Style, (key, value): Named<'_>) -> String {
    match &value.content {
        Content::Map(members) if style == Style::Block && !members.is_empty() => {
            let lines: Vec<_> =
                members.iter().map(|(key, own)| spelled(style, (key, own))).collect();
            format!("{}:{}", yaml_text(key), on_new_lines("  ", &lines.join("\n")))
        }
        _ if style == Style::Json => Notation::JSON.member(key, value),
        _ => Notation::YAML.member(key, value),
    }
}
