//! JSON and YAML that stand inside a string, which may have holes.

use seaworthy_source::SourceFile;
use seaworthy_source::document::{Content, Node, parse_json, parse_yaml};
use seaworthy_terraform::{Cause, Piece, Text, TextBuilder, Unknown, Value};

/// A private-use character, put on both sides of a hole's number while the text is parsed.
const FENCE: char = '\u{e000}';

/// The value that the text stands for, or an unknown. Its members have no place of their own.
pub(crate) fn decode(text: &Text) -> Value {
    if let Some(document) = text.document_of() {
        return document.clone();
    }
    let mut holes = Vec::new();
    let spelled = text.segments().map(|segment| match segment.piece {
        Piece::Known(known) => known.to_owned(),
        Piece::Hole(hole) => {
            holes.push(hole);
            format!("{FENCE}{}{FENCE}", holes.len() - 1)
        }
    });
    let file = SourceFile::detached(spelled.collect::<String>());
    match (parse_json(&file).ok().or_else(|| parse_yaml(&file).ok()?.pop()), holes.first()) {
        (Some(node), _) => restore(&node, &holes),
        (None, Some(hole)) => hole.derive(text).into(),
        (None, None) => Unknown::new(text, Cause::Broken, None).into(),
    }
}

fn restore(node: &Node, holes: &[&Unknown]) -> Value {
    match &node.content {
        Content::String(text) => {
            // A hole that is a whole scalar may as well stand for a list or an object.
            let text = restore_text(text, holes);
            text.as_hole().cloned().map_or_else(|| text.into(), Value::from)
        }
        Content::Array(items) => {
            Value::tuple(items.iter().map(|item| restore(item, holes)).collect())
        }
        Content::Object(members) => Value::object(
            members
                .iter()
                .map(|member| (restore_text(&member.key, holes), restore(&member.value, holes))),
        ),
        _ => Value::from(node).kind.into(),
    }
}

fn restore_text(spelled: &str, holes: &[&Unknown]) -> Text {
    let mut text = TextBuilder::default();
    for (position, part) in spelled.split(FENCE).enumerate() {
        let number = part.parse::<usize>().ok().filter(|_| position % 2 == 1);
        match number.and_then(|number| holes.get(number)) {
            Some(hole) => text.push_hole((*hole).clone(), None),
            None => text.push_str(part, None),
        }
    }
    text.finish()
}
