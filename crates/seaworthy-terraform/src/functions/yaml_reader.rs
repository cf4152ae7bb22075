//! `yamldecode`. Terraform types scalars its own way, so Kubernetes' reading will not do.

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, StrInput};
use num_bigint::BigInt;
use rustc_hash::FxHashMap;
use seaworthy_source::Span;
use seaworthy_source::document::{MAX_DEPTH, yaml_events};

use super::json::too_deep;
use super::places::Places;
use super::times::{Moment, has_shape};
use super::{Answer, Call, Function, Stop};
use crate::value::Format;
use crate::{Number, Text, Value};

const STEPS_PER_EVENT: usize = 4;

pub(super) const FUNCTIONS: &[Function] = &[Function::new("yamldecode", 1..=1, yamldecode)];

fn yamldecode(call: &Call<'_>) -> Answer {
    let text = call.text(0)?;
    if let Some(document) = text.decoded(Format::Yaml) {
        return Ok(document.clone());
    }
    let known = text.known()?;
    let mut reader = Reader {
        call,
        events: yaml_events(known),
        places: Places::of(call, &text),
        anchors: FxHashMap::default(),
    };
    let mut document = None;
    loop {
        match reader.next()?.0 {
            Event::DocumentStart(..) if document.is_some() => {
                return Err(Stop::invalid("there is more than one document"));
            }
            Event::DocumentStart(..) => document = reader.node(0)?,
            Event::StreamEnd => {
                return document.ok_or_else(|| Stop::invalid("there is no document"));
            }
            _ => {}
        }
    }
}

struct Reader<'a> {
    call: &'a Call<'a>,
    events: Parser<'a, StrInput<'a>>,
    places: Places,
    anchors: FxHashMap<usize, Value>,
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Answer<(Event<'a>, Span)> {
        let Some(next) = self.events.next() else { return Ok((Event::StreamEnd, self.call.span)) };
        let (event, span) = next.map_err(|error| match error.kind() {
            ErrorKind::RecursionLimitExceeded => too_deep(self.call),
            why => Stop::invalid(format!("the string is not valid YAML: {why}")),
        })?;
        self.call.spend(STEPS_PER_EVENT)?;
        let [start, end] = [span.start, span.end].map(|at| at.byte_offset().unwrap_or(0));
        Ok((event, self.places.span(start..end.max(start))))
    }

    /// The next node, or nothing at the end of the enclosing collection.
    fn node(&mut self, depth: usize) -> Answer<Option<Value>> {
        let (event, span) = self.next()?;
        let (value, anchor) = match event {
            _ if depth > MAX_DEPTH => return Err(too_deep(self.call)),
            Event::Alias(anchor) => {
                let aliased = self.anchors.get(&anchor).cloned();
                return aliased
                    .map(Some)
                    .ok_or_else(|| Stop::invalid("an alias stands inside its own anchor"));
            }
            Event::Scalar(text, style, anchor, tag) => {
                let value =
                    match tag.as_deref().map(|tag| (tag.is_yaml_core_schema(), tag.suffix())) {
                        None if style == ScalarStyle::Plain => self.plain(&text)?,
                        None | Some((true, "str")) => text.as_ref().into(),
                        Some((true, _)) => return Err(self.call.unsupported()),
                        Some((false, _)) => {
                            return Err(Stop::invalid("a tag is not one of YAML's own"));
                        }
                    };
                (value, anchor)
            }
            Event::SequenceStart(_, anchor, _) => {
                let items = std::iter::from_fn(|| self.node(depth + 1).transpose());
                (Value::tuple(items.collect::<Answer<_>>()?), anchor)
            }
            Event::MappingStart(_, anchor, _) => (Value::object(self.entries(depth + 1)?), anchor),
            _ => return Ok(None),
        };
        self.call.room_for(1, value.summary().weight)?;
        let value = value.at(span);
        self.anchors.insert(anchor, value.clone());
        Ok(Some(value))
    }

    fn entries(&mut self, depth: usize) -> Answer<Vec<(Text, Value)>> {
        let mut entries = Vec::new();
        while let Some(key) = self.node(depth)? {
            let value = self.node(depth)?.unwrap_or_else(Value::null);
            if key.as_str() == Some("<<") {
                let merged =
                    value.as_map().ok_or_else(|| Stop::expected("a mapping to merge", &value))?;
                entries.extend(
                    merged.entries().iter().map(|entry| (entry.key.clone(), entry.value.clone())),
                );
                self.call.spend(merged.entries().len())?;
                self.call.room_for(entries.len(), size_of::<Value>())?;
            } else {
                entries.push((self.call.text_of(&key)?, value));
            }
        }
        Ok(entries)
    }

    fn plain(&self, text: &str) -> Answer {
        let in_base = |prefix, base| {
            let digits = text
                .strip_prefix(prefix)
                .filter(|digits| digits.chars().all(|digit| digit.is_digit(base)))?;
            Number::from_integer(BigInt::parse_bytes(digits.as_bytes(), base)?)
        };
        Ok(match text {
            "" | "~" | "null" | "Null" | "NULL" => Value::null(),
            "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
                true.into()
            }
            "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False"
            | "FALSE" => false.into(),
            _ if matches!(
                text.trim_start_matches(['+', '-']),
                ".inf" | ".Inf" | ".INF" | ".nan" | ".NaN" | ".NAN"
            ) =>
            {
                return Err(self.call.unsupported());
            }
            _ if text.get(..5).is_some_and(|year| has_shape(year, "0000-")) => {
                return self.dated(text);
            }
            _ => {
                let decimal = || Number::parse(text).filter(|_| !text.contains(['p', 'P']));
                let number = in_base("0x", 16).or_else(|| in_base("0o", 8)).or_else(decimal);
                number.map_or_else(|| text.into(), Value::from)
            }
        })
    }

    /// A timestamp is respelled. Of the looser forms that Terraform takes, we make nothing.
    fn dated(&self, text: &str) -> Answer {
        let midnight = || Moment::parse(&format!("{text}T00:00:00Z"));
        match Moment::parse(text).or_else(midnight) {
            Some(moment) => Ok(moment.to_rfc_3339().into()),
            None if text.matches('-').count() > 1
                && text.chars().all(|each| each.is_ascii_digit() || "-+:. TtZ".contains(each)) =>
            {
                Err(self.call.unsupported())
            }
            None => Ok(text.into()),
        }
    }
}
