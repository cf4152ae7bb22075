//! The order in which Terraform goes through a set.

use std::fmt::Write;

use super::{Kind, ListShape, MapShape, Notation, Number, Text, Value};

/// Primitives sort by value, anything else by a spelling of Terraform's own, and null last.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Bool(bool),
    Number(Number),
    String(Text),
    Spelled(String),
    Null,
}

/// Sorts the items, and keeps once those that are certainly the same.
pub(super) fn arrange(items: &mut Vec<Value>) {
    items.sort_by_cached_key(|item| match &item.kind {
        Kind::Bool(truth) => Rank::Bool(*truth),
        Kind::Number(number) => Rank::Number(number.clone()),
        Kind::String(text) => Rank::String(text.clone()),
        Kind::Unknown(unknown) => Rank::String(Text::hole(unknown.clone())),
        Kind::Null(_) => Rank::Null,
        Kind::List(_) | Kind::Map(_) | Kind::Handle(_) => {
            let mut spelling = String::new();
            spell(item, &mut spelling);
            Rank::Spelled(spelling)
        }
    });
    items.dedup_by(|later, earlier| {
        let same = matches!(later.equals(earlier), Ok(true));
        if same {
            earlier.marks = earlier.marks | later.deep_marks();
        }
        same
    });
}

fn spell(value: &Value, out: &mut String) {
    // Writing to a string cannot fail.
    let _ = match &value.kind {
        Kind::Null(_) => out.write_char('~'),
        Kind::Bool(truth) => out.write_char(if *truth { 'T' } else { 'F' }),
        Kind::Number(number) => out.write_str(&number.written(Notation::General, Some(10))),
        Kind::String(text) => write!(out, "{:?}", text.spelling()),
        Kind::List(list) => {
            let [open, close] =
                if matches!(list.shape(), ListShape::Tuple) { ['<', '>'] } else { ['[', ']'] };
            out.push(open);
            for item in list.items() {
                spell(item, out);
                out.push(';');
            }
            out.write_char(close)
        }
        Kind::Map(map) => {
            let keyed = matches!(map.shape(), MapShape::Map(_));
            out.push(if keyed { '{' } else { '<' });
            for entry in map.entries() {
                if keyed {
                    spell(&entry.key.clone().into(), out);
                    out.push(':');
                }
                spell(&entry.value, out);
                out.push(';');
            }
            out.write_char(if keyed { '}' } else { '>' })
        }
        Kind::Handle(handle) => write!(out, "?{}", handle.whole.identity()),
        Kind::Unknown(unknown) => write!(out, "?{}", unknown.identity()),
    };
}
