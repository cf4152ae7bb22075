//! Regular expressions, and `replace`, which may take one.

use std::cell::RefCell;
use std::rc::Rc;

use regex::{Captures, Regex, RegexBuilder};
use rustc_hash::FxHashMap;

use super::matching::{around, occurrences};
use super::{Answer, Call, Cost, Function, Stop, re2};
use crate::value::BYTES_PER_STEP;
use crate::{Kind, Refinement, Text, TextBuilder, Type, Value};

const STEPS_PER_PATTERN_BYTE: usize = 10;
const STEPS_PER_MATCH: usize = 8;
const BYTES_SEARCHED_PER_STEP: usize = 4;
/// The sizes that a compiled pattern is tried at, and the steps that each takes.
const SIZES: [(usize, usize); 3] = [(64 << 10, 1_000), (1 << 20, 30_000), (10 << 20, 400_000)];

/// The patterns that an evaluation has compiled, and paid for.
#[derive(Default)]
pub(crate) struct Patterns(RefCell<FxHashMap<String, Rc<Regex>>>);

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("regex", 2..=2, regex).cost(Cost::SLOW),
    Function::new("regexall", 2..=2, regexall).cost(Cost::SLOW),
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
    let (mut weight, steps) = (0, steps_per_match(pattern.as_str(), text.spelling()));
    for found in pattern.captures_iter(text.known()?) {
        call.spend(steps)?;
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
        let (mut end, steps) = (0, steps_per_match(pattern.as_str(), known));
        for found in pattern.captures_iter(known) {
            call.spend(steps + template.len() / BYTES_PER_STEP)?;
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
    call.spend(2 * found.len())?;
    for (position, kept) in around(&text, &found).iter().enumerate() {
        if position > 0 {
            result.push(&replacement, new_span);
        }
        result.push(kept, own_span);
    }
    Ok(result.finish().into())
}

fn compiled(call: &Call<'_>, pattern: &str) -> Answer<Rc<Regex>> {
    let known = &call.evaluator.patterns.0;
    if let Some(regex) = known.borrow().get(pattern) {
        return Ok(Rc::clone(regex));
    }
    let invalid = || Stop::invalid("the pattern is not a valid regular expression");
    call.spend(pattern.len().saturating_mul(STEPS_PER_PATTERN_BYTE))?;
    let translated = re2::translate(pattern).ok_or_else(invalid)?;
    for (bytes, steps) in SIZES {
        call.spend(steps)?;
        match RegexBuilder::new(&translated).size_limit(bytes).build() {
            Ok(regex) => {
                let mut known = known.borrow_mut();
                return Ok(Rc::clone(known.entry(pattern.into()).or_insert(regex.into())));
            }
            // Go allows two groups to share a name, and deeper nesting.
            Err(regex::Error::Syntax(why))
                if why.contains("duplicate") || why.contains("nested") =>
            {
                break;
            }
            Err(regex::Error::Syntax(_)) => return Err(invalid()),
            Err(_) => {}
        }
    }
    Err(call.unsupported())
}

/// An alternative that fails may first run to the end of the text, at each match anew.
fn steps_per_match(pattern: &str, text: &str) -> usize {
    let may_run_on =
        (pattern.contains('|') || pattern.contains(")?")) && pattern.contains(['*', '+']);
    STEPS_PER_MATCH + if may_run_on { text.len() / BYTES_SEARCHED_PER_STEP } else { 0 }
}
