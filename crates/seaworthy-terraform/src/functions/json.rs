//! JSON, written as Go writes it.

use std::fmt::Write;

use seaworthy_source::Span;
use seaworthy_source::document::{self, count_json_values, parse_json};

use super::{Answer, Call, Cost, Function, Order, Stop};
use crate::eval::Error;
use crate::value::Format;
use crate::{
    Cause, Entry, Kind, List, ListShape, Map, MapShape, Marks, Number, Refinement, Text,
    TextBuilder, Unknown, Value,
};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("jsondecode", 1..=1, jsondecode),
    Function::new("jsonencode", 1..=1, |call| Ok(jsonencode(call)))
        .order(Order::Free)
        .cost(Cost::Whole(4)),
];

fn jsonencode(call: &Call<'_>) -> Value {
    let document = as_document(&call.evaluator.expanded(call.argument(0)));
    let marks = document.deep_marks().inherited();
    Value::from(encode(call, &document).encoding(Format::Json, document)).marked(marks)
}

pub(super) fn encode(call: &Call<'_>, value: &Value) -> Text {
    let mut out = TextBuilder::default();
    write(call, value, None, &mut out);
    out.finish()
}

/// A value as it comes back from JSON or YAML: with tuples and objects only, and plain nulls.
pub(super) fn as_document(value: &Value) -> Value {
    match &value.kind {
        Kind::Null(_) => value.replaced_by(Value::null()),
        Kind::List(list) => value.replaced_by(List::new(
            ListShape::Tuple,
            list.items().iter().map(as_document).collect(),
        )),
        Kind::Map(map) => {
            let entries = map
                .entries()
                .iter()
                .map(|Entry { key, value }| Entry::new(key.clone(), as_document(value)));
            value.replaced_by(Map::new(MapShape::Object, entries.collect(), map.rest().cloned()))
        }
        _ => value.clone(),
    }
}

/// The hole to write in place of a value whose kind, keys or order are not known.
pub(super) fn unwritable(call: &Call<'_>, value: &Value) -> Option<Unknown> {
    let order = || call.evaluator.unknown("order", Cause::Order, Some(call.span));
    let because = match &value.kind {
        Kind::Unknown(_) | Kind::Handle(_) => value.first_unknown()?.clone(),
        Kind::List(_) if value.marks.has(Marks::UNORDERED) => order(),
        Kind::Map(map) if !map.is_ordered() => order(),
        Kind::Map(map) => map.rest()?.first_unknown()?.clone(),
        _ => return None,
    };
    Some(because.derive((call.name, value)).refined(Refinement::NotEmpty))
}

fn write(call: &Call<'_>, value: &Value, outer: Option<Span>, out: &mut TextBuilder) {
    let span = value.origin.span().or(outer);
    if let Some(hole) = unwritable(call, value) {
        return out.push_hole(hole, span);
    }
    match &value.kind {
        Kind::String(text) => write_string(text, span, out),
        Kind::List(list) => {
            out.push_str("[", span);
            for (position, item) in list.items().iter().enumerate() {
                out.push_str(if position > 0 { "," } else { "" }, span);
                write(call, item, span, out);
            }
            out.push_str("]", span);
        }
        Kind::Map(map) => {
            out.push_str("{", span);
            for (position, Entry { key, value }) in map.entries().iter().enumerate() {
                out.push_str(if position > 0 { "," } else { "" }, span);
                write_string(key, value.origin.span().or(span), out);
                out.push_str(":", span);
                write(call, value, span, out);
            }
            out.push_str("}", span);
        }
        _ => out.push(&value.to_text().unwrap_or_else(|| "null".into()), span),
    }
}

/// A hole stays the same hole, so that what it names can still be recognised.
fn write_string(text: &Text, span: Option<Span>, out: &mut TextBuilder) {
    out.push_str("\"", span);
    out.push(&text.rewritten(escaped, Unknown::clone), span);
    out.push_str("\"", span);
}

fn escaped(known: &str) -> String {
    let mut out = String::with_capacity(known.len());
    for character in known.chars() {
        match character {
            '"' | '\\' => out.extend(['\\', character]),
            '\u{8}' => out.push_str(r"\b"),
            '\u{c}' => out.push_str(r"\f"),
            '\n' => out.push_str(r"\n"),
            '\r' => out.push_str(r"\r"),
            '\t' => out.push_str(r"\t"),
            '\0'..' ' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => {
                // Writing to a string cannot fail.
                let _ = write!(out, r"\u{:04x}", u32::from(character));
            }
            _ => out.push(character),
        }
    }
    out
}

fn jsondecode(call: &Call<'_>) -> Answer {
    let text = call.text(0)?;
    if let Some(document) = text.decoded(Format::Json) {
        return Ok(document.clone());
    }
    let known = text.known()?;
    let values = count_json_values(known);
    call.room_for(values, size_of::<Value>())?;
    call.spend(4 * values)?;
    let parsed = serde_json::from_str(known).map_err(|error| match error.to_string() {
        why if why.contains("recursion limit") => too_deep(call),
        why if why.contains("surrogate") => call.unsupported(),
        why => Stop::invalid(format!("the string is not valid JSON: {why}")),
    })?;
    let source = text.segments().next().and_then(|segment| segment.span);
    let file = source.map(|span| call.evaluator.loader().sources().file(span.file()));
    match file.filter(|file| file.text() == known).map(|file| parse_json(&file)) {
        Some(Ok(located)) => Ok(Value::from(&located)),
        _ => from_json(call, parsed),
    }
}

pub(super) fn too_deep(call: &Call<'_>) -> Stop {
    Stop::Error(Error::uncatchable(call.span, document::too_deep(call.span).message))
}

fn from_json(call: &Call<'_>, json: serde_json::Value) -> Answer {
    use serde_json::Value as Json;
    Ok(match json {
        Json::Null => Value::null(),
        Json::Bool(truth) => truth.into(),
        Json::Number(number) => call.finite(Number::parse(number.as_str()))?.into(),
        Json::String(text) => text.into(),
        Json::Array(items) => Value::tuple(
            items.into_iter().map(|item| from_json(call, item)).collect::<Answer<_>>()?,
        ),
        Json::Object(members) => {
            let members =
                members.into_iter().map(|(key, value)| Ok((key, from_json(call, value)?)));
            Value::object(members.collect::<Answer<Vec<_>>>()?)
        }
    })
}
