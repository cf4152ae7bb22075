//! `format` and `formatlist`.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::call::strings;
use super::{Answer, Call, Cost, Function, MANY, Order, Stop, json};
use crate::value::Notation;
use crate::{Kind, Marks, Refinement, Text, TextBuilder, Type, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("format", 1..=MANY, |call| Ok(format(call, call.arguments_from(1))?.into()))
        .cost(Cost::SLOW),
    Function::new("formatlist", 1..=MANY, formatlist).order(Order::Arguments).cost(Cost::SLOW),
];

fn formatlist(call: &Call<'_>) -> Answer {
    let values = call.arguments_from(1);
    if let Some(unknown) = values.iter().find(|value| matches!(value.kind, Kind::Unknown(_))) {
        return Err(Stop::expected("a list", unknown));
    }
    let columns: Vec<_> = values.iter().filter_map(Value::as_list).collect();
    let order = values.iter().map(|value| value.marks.arrangement()).collect::<Marks>();
    if order.has(Marks::UNORDERED) && columns.len() > 1 {
        return Err(call.unknown_order());
    }
    let length = columns.first().map_or(1, |list| list.items().len());
    if columns.iter().any(|list| list.items().len() != length) {
        return Err(Stop::invalid("all lists must have the same length"));
    }
    let mut weight = 0;
    let lines = (0..length).map(|row| {
        let in_row = |value: &Value| {
            let item = value.as_list().and_then(|list| list.items().get(row));
            item.map_or_else(|| value.clone(), |item| value.member(item))
        };
        let line = format(call, &values.iter().map(in_row).collect::<Vec<_>>())?;
        weight += line.weight();
        call.room_for(1, weight).map(|()| line)
    });
    Ok(strings(lines.collect::<Answer<Vec<_>>>()?).marked(order))
}

fn format(call: &Call<'_>, values: &[Value]) -> Answer<Text> {
    let template = call.text(0)?;
    // What a hole holds may be taken for a verb, unless it is an id.
    if let Some(hole) = template.holes().find(|hole| !hole.is(Refinement::PathSegment)) {
        return Err(hole.into());
    }
    let (spelling, span) = (template.spelling(), call.argument(0).origin.span());
    let mut out = TextBuilder::default();
    let copy = |out: &mut TextBuilder, range: Range<usize>| out.push(&template.slice(range), span);
    let (mut done, mut next, mut used) = (0, 0, 0);
    while let Some(at) = spelling[done..].find('%').map(|at| done + at) {
        if spelling[at..].starts_with("%%") {
            copy(&mut out, done..at + 1);
            done = at + 2;
            continue;
        }
        copy(&mut out, done..at);
        let malformed = || {
            template.first_hole().map_or_else(|| Stop::invalid("a verb is malformed"), Stop::from)
        };
        let (verb, rest) = Verb::parse(&spelling[at + 1..]).ok_or_else(malformed)?;
        let position = verb.argument.unwrap_or(next);
        let value =
            values.get(position).ok_or_else(|| Stop::invalid("too few arguments for the verbs"))?;
        call.room_for(1, verb.width.max(verb.precision.unwrap_or(0)).saturating_add(out.weight()))?;
        out.push(&verb.apply(call, value)?, value.origin.span());
        (done, next, used) = (spelling.len() - rest.len(), position + 1, used.max(position + 1));
    }
    copy(&mut out, done..spelling.len());
    if used < values.len() {
        return Err(Stop::invalid("too many arguments for the verbs"));
    }
    Ok(out.finish())
}

/// What follows a `%`.
#[derive(Hash)]
struct Verb<'a> {
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
    argument: Option<usize>,
    letter: char,
}

impl<'a> Verb<'a> {
    fn parse(text: &'a str) -> Option<(Self, &'a str)> {
        let (flags, rest) = take_while(text, |each| "0#-+ ".contains(each));
        let (width, mut rest) = take_number(rest);
        let (mut precision, mut argument) = (None, None);
        if let Some((places, after)) = rest.strip_prefix('.').map(take_number) {
            (precision, rest) = (Some(places), after);
        }
        if let Some((position, after)) = rest.strip_prefix('[').map(take_number) {
            (argument, rest) = (Some(position.checked_sub(1)?), after.strip_prefix(']')?);
        }
        let mut rest = rest.chars();
        let letter = rest.next().filter(char::is_ascii_alphabetic)?;
        Some((Self { flags, width, precision, argument, letter }, rest.as_str()))
    }

    fn has(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    fn apply(&self, call: &Call<'_>, value: &Value) -> Answer<Text> {
        match self.write(call, value) {
            Err(Stop::Unknown(unknown)) => {
                call.evaluator.doubt(unknown.clone());
                Ok(Text::hole(unknown.derive((self, value))))
            }
            written => written,
        }
    }

    fn write(&self, call: &Call<'_>, value: &Value) -> Answer<Text> {
        let text = match (self.letter, &value.kind) {
            ('v', Kind::String(text)) if !self.has('#') => text.clone(),
            ('v', Kind::Number(number)) if !self.has('#') => {
                number.written(Notation::General, None).into()
            }
            ('v', _) => json::encode(call, &call.evaluator.expanded(value)),
            ('s', _) => self.cut(call.text_of(value)?)?,
            ('q', _) => json::encode(call, &self.cut(call.text_of(value)?)?.into()),
            ('t', _) => {
                let truth = call.convert(value, &Type::Bool)?;
                return Ok(call.text_of(&truth)?.known()?.into());
            }
            ('b' | 'd' | 'o' | 'x' | 'X', _) => return Ok(self.integer(call, value)?.into()),
            ('e' | 'E' | 'f' | 'g' | 'G', _) => return Ok(self.float(call, value)?.into()),
            (letter, _) => return Err(Stop::invalid(format!("there is no verb `%{letter}`"))),
        };
        if self.width == 0 {
            return Ok(text);
        }
        let missing = self.width.saturating_sub(text.known()?.graphemes(true).count());
        let padding = if self.has('0') { "0" } else { " " }.repeat(missing);
        let (before, after) = if self.has('-') { ("", &*padding) } else { (&*padding, "") };
        let mut padded = TextBuilder::default();
        padded.push_str(before, None);
        padded.push(&text, None);
        padded.push_str(after, None);
        Ok(padded.finish())
    }

    fn cut(&self, text: Text) -> Answer<Text> {
        let Some(length) = self.precision.filter(|length| *length > 0) else { return Ok(text) };
        let end = text.known()?.grapheme_indices(true).nth(length);
        Ok(end.map_or_else(|| text.clone(), |(end, _)| text.slice(0..end)))
    }

    fn integer(&self, call: &Call<'_>, value: &Value) -> Answer<String> {
        let integer = call
            .number_of(value)?
            .to_integer()
            .ok_or_else(|| Stop::invalid("a whole number is required"))?;
        let (radix, prefix) = match self.letter {
            'b' => (2, "0b"),
            'o' => (8, "0"),
            'x' | 'X' => (16, "0x"),
            _ => (10, ""),
        };
        let digits = integer.magnitude().to_str_radix(radix);
        if self.precision == Some(0) && digits == "0" {
            return Ok(String::new());
        }
        let zeros = "0".repeat(self.precision.unwrap_or(0).saturating_sub(digits.len()));
        let lead =
            [self.sign(integer < 0.into()), if self.has('#') { prefix } else { "" }].concat();
        let with_zeros = self.has('0') && !self.has('-') && self.precision.is_none();
        Ok(self.padded_number(&lead, &(zeros + &digits), with_zeros))
    }

    fn float(&self, call: &Call<'_>, value: &Value) -> Answer<String> {
        let number = call.number_of(value)?;
        let written = match self.letter {
            'f' => number.written(Notation::Plain, self.precision.or(Some(6))),
            'e' | 'E' => number.written(Notation::Scientific, self.precision.or(Some(6))),
            _ => number.written(Notation::General, self.precision),
        };
        let sign = self.sign(number.has_minus_sign());
        Ok(self.padded_number(sign, written.trim_start_matches('-'), self.has('0')))
    }

    fn sign(&self, negative: bool) -> &'static str {
        match negative {
            true => "-",
            false if self.has('+') => "+",
            false if self.has(' ') => " ",
            false => "",
        }
    }

    fn padded_number(&self, lead: &str, digits: &str, with_zeros: bool) -> String {
        let missing = self.width.saturating_sub(lead.len() + digits.len());
        let padded = match with_zeros {
            true => [lead, &"0".repeat(missing), digits].concat(),
            false if self.has('-') => [lead, digits, &" ".repeat(missing)].concat(),
            false => [&" ".repeat(missing), lead, digits].concat(),
        };
        if self.letter.is_ascii_uppercase() { padded.to_ascii_uppercase() } else { padded }
    }
}

fn take_while(text: &str, wanted: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|each| !wanted(each)).unwrap_or(text.len()))
}

/// Zero when there are no digits.
fn take_number(text: &str) -> (usize, &str) {
    let (digits, rest) = take_while(text, |each| each.is_ascii_digit());
    (if digits.is_empty() { 0 } else { digits.parse().unwrap_or(usize::MAX) }, rest)
}
