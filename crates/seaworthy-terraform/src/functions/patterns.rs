//! Regular expressions, and `replace`, which may take one.

use std::sync::{LazyLock, Mutex, PoisonError};

use regex::{Captures, Regex};
use rustc_hash::FxHashMap;

use super::matching::{around, occurrences};
use super::{Answer, Call, Function, Stop, re2};
use crate::{Kind, Refinement, Text, TextBuilder, Type, Value};

const MAX_CACHED: usize = 256;

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("regex", 2..=2, regex),
    Function::new("regexall", 2..=2, regexall),
    Function::new("replace", 3..=3, replace),
];

fn regex(call: &Call<'_>) -> Answer {
    let (pattern, text) = (compiled(call, &call.string(0)?)?, call.text(1)?);
    let groups = Groups::of(&pattern)?;
    let found = pattern.captures(text.known()?).ok_or_else(|| Stop::invalid("nothing matches"))?;
    Ok(groups.value(|group| captured(&found, group, &text)))
}

fn regexall(call: &Call<'_>) -> Answer {
    let (pattern, text) = (compiled(call, &call.string(0)?)?, call.text(1)?);
    let (groups, mut matches) = (Groups::of(&pattern)?, Vec::new());
    let mut weight = 0;
    for found in pattern.captures_iter(text.known()?) {
        let value = groups.value(|group| captured(&found, group, &text));
        weight += value.summary().weight;
        call.room_for(1, weight)?;
        matches.push(value);
    }
    Ok(Value::list(groups.value(|_| "".into()).type_of(), matches))
}

fn captured(found: &Captures<'_>, group: usize, text: &Text) -> Value {
    found
        .get(group)
        .map_or_else(|| Kind::Null(Type::String).into(), |part| text.slice(part.range()).into())
}

/// The groups of a pattern, which decide what a match gives.
enum Groups<'a> {
    None,
    Unnamed(usize),
    Named(Vec<&'a str>),
}

impl<'a> Groups<'a> {
    fn of(pattern: &'a Regex) -> Answer<Self> {
        let names: Vec<_> = pattern.capture_names().flatten().collect();
        match pattern.captures_len() - 1 {
            0 => Ok(Self::None),
            count if names.is_empty() => Ok(Self::Unnamed(count)),
            count if names.len() == count => Ok(Self::Named(names)),
            _ => Err(Stop::invalid("a pattern cannot have both named and unnamed groups")),
        }
    }

    fn value(&self, group: impl Fn(usize) -> Value) -> Value {
        match self {
            Self::None => group(0),
            Self::Unnamed(count) => Value::tuple((1..=*count).map(group).collect()),
            Self::Named(names) => Value::object(names.iter().copied().zip((1..).map(group))),
        }
    }
}

fn replace(call: &Call<'_>) -> Answer {
    let (text, needle, replacement) = (call.text(0)?, call.string(1)?, call.text(2)?);
    let (own_span, new_span) = (call.argument(0).origin.span(), call.argument(2).origin.span());
    let mut result = TextBuilder::default();
    if let Some(pattern) = needle.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) {
        let (pattern, known, template) =
            (compiled(call, pattern)?, text.known()?, replacement.known()?);
        let mut end = 0;
        for found in pattern.captures_iter(known) {
            let whole = found.get_match();
            call.room_for(template.matches('$').count(), whole.len())?;
            let mut expanded = String::new();
            found.expand(template, &mut expanded);
            result.push(&text.slice(end..whole.start()), own_span);
            result.push_str(&expanded, new_span);
            call.room_for(1, result.weight())?;
            end = whole.end();
        }
        result.push(&text.slice(end..known.len()), own_span);
        return Ok(result.finish().into());
    }
    call.room_for(
        text.spelling().matches(&needle).count(),
        replacement.weight() + size_of::<Value>(),
    )?;
    let found = match occurrences(&text, &needle) {
        Ok(found) => found,
        Err(hole) => return Ok(call.hole(hole, Refinement::NotNull).into()),
    };
    for (position, kept) in around(&text, &found).iter().enumerate() {
        if position > 0 {
            result.push(&replacement, new_span);
        }
        result.push(kept, own_span);
    }
    Ok(result.finish().into())
}

fn compiled(call: &Call<'_>, pattern: &str) -> Answer<Regex> {
    static CACHE: LazyLock<Mutex<FxHashMap<String, Regex>>> = LazyLock::new(Mutex::default);
    let cache = || CACHE.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(regex) = cache().get(pattern) {
        return Ok(regex.clone());
    }
    let invalid = || Stop::invalid("the pattern is not a valid regular expression");
    let regex = match Regex::new(&re2::translate(pattern).ok_or_else(invalid)?) {
        Ok(regex) => regex,
        // Go allows two groups to share a name.
        Err(regex::Error::Syntax(why)) if !why.contains("duplicate") => return Err(invalid()),
        Err(_) => return Err(call.unsupported()),
    };
    let mut cache = cache();
    if cache.len() == MAX_CACHED {
        cache.clear();
    }
    cache.insert(pattern.into(), regex.clone());
    Ok(regex)
}
