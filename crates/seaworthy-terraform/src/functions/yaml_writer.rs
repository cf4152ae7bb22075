//! `yamlencode`, laid out as libyaml does it.

use seaworthy_source::Span;

use super::json::{as_document, unwritable};
use super::{Answer, Call, Cost, Function, Order};
use crate::value::Format;
use crate::{Entry, Kind, Piece, Text, TextBuilder, Value};

const LINE_WIDTH: usize = 80;
const MAX_SIMPLE_KEY_BYTES: usize = 128;

pub(super) const FUNCTIONS: &[Function] =
    &[Function::new("yamlencode", 1..=1, yamlencode).order(Order::Free).cost(Cost::SLOW)];

fn yamlencode(call: &Call<'_>) -> Answer {
    let document = as_document(&call.evaluator.expanded(call.argument(0)));
    let summary = document.summary();
    // Every word may start a line, indented by its depth.
    call.room_for(summary.weight / 8, summary.depth.into())?;
    let mut writer = Writer { call, out: TextBuilder::default(), column: 0, span: None };
    writer.node(&document, Place::Root);
    writer.start_line(0);
    // Only a marker can tell where a lone unquoted scalar ends.
    if matches!(document.kind, Kind::Null(_) | Kind::Bool(_) | Kind::Number(_)) {
        writer.put("...\n");
    }
    let text = writer.out.finish().encoding(Format::Yaml, document);
    Ok(Value::from(text).marked(summary.marks.inherited()))
}

/// Where a node stands, with the indentation of the collection that holds it.
#[derive(Clone, Copy)]
enum Place {
    Root,
    /// After `-`, `?` or a `:` that starts its line, where a collection may begin at once.
    AfterIndicator(usize),
    AfterKey(usize),
}

struct Writer<'a> {
    call: &'a Call<'a>,
    out: TextBuilder,
    column: usize,
    span: Option<Span>,
}

impl Writer<'_> {
    fn put(&mut self, text: &str) {
        self.out.push_str(text, self.span);
        let last_line = text.rsplit_once('\n').map(|(_, last)| last.chars().count());
        self.column = last_line.unwrap_or_else(|| self.column + text.chars().count());
    }

    fn start_line(&mut self, indent: usize) {
        if self.column > 0 {
            self.put("\n");
        }
        self.put(&" ".repeat(indent));
    }

    fn node(&mut self, value: &Value, place: Place) {
        self.span = value.origin.span().or(self.span);
        let (indent, space) = match place {
            Place::Root => (0, ""),
            Place::AfterIndicator(outer) | Place::AfterKey(outer) => (outer + 2, " "),
        };
        if let Some(hole) = unwritable(self.call, value) {
            self.out.push_hole(hole, self.span);
            self.column += 1;
            return;
        }
        match (&value.kind, place) {
            (Kind::List(list), Place::AfterKey(outer)) if !list.items().is_empty() => {
                self.items(list.items(), outer, place);
            }
            (Kind::List(list), _) if !list.items().is_empty() => {
                self.items(list.items(), indent, place);
            }
            (Kind::Map(map), _) if !map.entries().is_empty() => {
                self.entries(map.entries(), indent, place);
            }
            (kind, _) => {
                self.put(space);
                match kind {
                    Kind::List(_) => self.put("[]"),
                    Kind::Map(_) => self.put("{}"),
                    Kind::String(text) if fits_a_block(text) => self.block(text, indent.max(2)),
                    Kind::String(text) => self.quoted(text, Some(indent.max(2))),
                    _ => self.put(value.to_text().as_ref().map_or("null", Text::spelling)),
                }
            }
        }
    }

    fn start_member(&mut self, position: usize, indent: usize, place: Place) {
        match (position, place) {
            (0, Place::AfterIndicator(_)) => self.put(" "),
            _ => self.start_line(indent),
        }
    }

    fn items(&mut self, items: &[Value], indent: usize, place: Place) {
        for (position, item) in items.iter().enumerate() {
            self.start_member(position, indent, place);
            self.put("-");
            self.node(item, Place::AfterIndicator(indent));
        }
    }

    fn entries(&mut self, entries: &[Entry], indent: usize, place: Place) {
        for (position, Entry { key, value }) in entries.iter().enumerate() {
            self.start_member(position, indent, place);
            self.span = value.origin.span().or(self.span);
            if key.spelling().len() <= MAX_SIMPLE_KEY_BYTES && !key.spelling().contains(is_break) {
                self.quoted(key, None);
                self.put(":");
                self.node(value, Place::AfterKey(indent));
            } else {
                self.put("?");
                self.node(&key.clone().into(), Place::AfterIndicator(indent));
                self.start_line(indent);
                self.put(":");
                self.node(value, Place::AfterIndicator(indent));
            }
        }
    }

    /// Writes a text, calling `write` with each known character and what follows it.
    fn characters(
        &mut self,
        text: &Text,
        indent: usize,
        mut write: impl FnMut(&mut Self, char, &str),
    ) {
        let outer = self.span;
        for segment in text.segments() {
            self.span = segment.span.or(outer);
            match segment.piece {
                Piece::Known(known) => {
                    for (at, character) in known.char_indices() {
                        let after = segment.range.start + at + character.len_utf8();
                        write(self, character, &text.spelling()[after..]);
                    }
                }
                Piece::Hole(hole) => {
                    if self.column == 0 {
                        self.start_line(indent);
                    }
                    self.out.push_hole(hole.clone(), self.span);
                    self.column += 1;
                }
            }
        }
        self.span = outer;
    }

    /// A long line is folded at a space, when there is an indentation to go on at.
    fn quoted(&mut self, text: &Text, fold_at: Option<usize>) {
        self.put("\"");
        let mut after_word = false;
        self.characters(text, 0, |writer, character, rest| {
            let may_fold = std::mem::replace(&mut after_word, character != ' ') && character == ' ';
            match fold_at.filter(|_| may_fold && writer.column > LINE_WIDTH && !rest.is_empty()) {
                Some(indent) => {
                    writer.start_line(indent);
                    writer.put(if rest.starts_with(' ') { "\\" } else { "" });
                }
                None if is_printable(character)
                    && !is_break(character)
                    && !"\"\\".contains(character) =>
                {
                    writer.put(character.encode_utf8(&mut [0; 4]));
                }
                None => writer.put(&escaped(character)),
            }
        });
        self.put("\"");
    }

    fn block(&mut self, text: &Text, indent: usize) {
        let spelling = text.spelling();
        let unbroken = spelling.strip_suffix(is_break);
        let ends_blank = unbroken.is_some_and(|rest| rest.is_empty() || rest.ends_with(is_break));
        self.put(if spelling.starts_with(|first| first == ' ' || is_break(first)) {
            "|2"
        } else {
            "|"
        });
        self.put(match unbroken {
            None => "-\n",
            Some(_) if ends_blank => "+\n",
            Some(_) => "\n",
        });
        self.characters(text, indent, |writer, character, _| {
            if writer.column == 0 && !is_break(character) {
                writer.start_line(indent);
            }
            writer.put(character.encode_utf8(&mut [0; 4]));
            if is_break(character) {
                writer.column = 0;
            }
        });
    }
}

fn fits_a_block(text: &Text) -> bool {
    let shown = text.to_string();
    shown.contains('\n')
        && shown.chars().all(is_printable)
        && !shown.split(is_break).any(|line| line.ends_with(' '))
}

fn is_break(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn is_printable(character: char) -> bool {
    matches!(character, '\n' | ' '..='~' | '\u{a0}'..='\u{fffd}') && character != '\u{feff}'
}

fn escaped(character: char) -> String {
    let short = match character {
        '\0' => '0',
        '\u{7}' => 'a',
        '\u{8}' => 'b',
        '\t' => 't',
        '\n' => 'n',
        '\u{b}' => 'v',
        '\u{c}' => 'f',
        '\r' => 'r',
        '\u{1b}' => 'e',
        '\u{85}' => 'N',
        '\u{2028}' => 'L',
        '\u{2029}' => 'P',
        '"' | '\\' => character,
        ..='\u{ff}' => return format!(r"\x{:02X}", u32::from(character)),
        ..='\u{ffff}' => return format!(r"\u{:04X}", u32::from(character)),
        _ => return format!(r"\U{:08X}", u32::from(character)),
    };
    format!(r"\{short}")
}
