//! Functions on strings. Each keeps the segments that it does not change.

use unicode_segmentation::UnicodeSegmentation;

use super::call::strings;
use super::matching::{self, around, occurrences};
use super::{Answer, Call, Cost, Function, MANY};
use crate::value::Verdict;
use crate::{Refinement, Text, TextBuilder, Type, Unknown, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("chomp", 1..=1, chomp),
    Function::new("endswith", 2..=2, |call| test(call, matching::ends_with)),
    Function::new("indent", 2..=2, indent),
    Function::new("join", 2..=MANY, join),
    Function::new("lower", 1..=1, |call| recased(call, lowercase)).cost(Cost::SLOW),
    Function::new("split", 2..=2, split),
    Function::new("startswith", 2..=2, |call| test(call, matching::starts_with)),
    Function::new("strcontains", 2..=2, |call| test(call, matching::contains)),
    Function::new("strrev", 1..=1, strrev).cost(Cost::SLOW),
    Function::new("substr", 3..=3, substr).cost(Cost::SLOW),
    Function::new("title", 1..=1, title).cost(Cost::SLOW),
    Function::new("trim", 2..=2, trim),
    Function::new("trimprefix", 2..=2, trimprefix),
    Function::new("trimspace", 1..=1, trimspace),
    Function::new("trimsuffix", 2..=2, trimsuffix),
    Function::new("upper", 1..=1, |call| recased(call, uppercase)).cost(Cost::SLOW),
];

fn test(call: &Call<'_>, holds: for<'a> fn(&'a Text, &'a Text) -> Verdict<'a>) -> Answer {
    Ok(holds(&call.text(0)?, &call.text(1)?)?.into())
}

fn indent(call: &Call<'_>) -> Answer {
    let (width, text) = (call.count(0)?, call.located_text(1)?);
    call.room_for(text.spelling().matches('\n').count().max(1), width)?;
    let line_break = format!("\n{}", " ".repeat(width));
    let hole = |hole: &Unknown| {
        if hole.is(Refinement::Allocated) {
            hole.clone()
        } else {
            hole.respelled((call.name, width))
        }
    };
    Ok(text.rewritten(|known| known.replace('\n', &line_break), hole).into())
}

fn join(call: &Call<'_>) -> Answer {
    let mut items = Vec::new();
    for position in 1..call.arguments.len() {
        items.extend(call.list(position, Type::String)?.1);
    }
    let separator = call.text(0)?;
    call.room_for(items.len(), separator.weight())?;
    let mut joined = TextBuilder::default();
    for (position, item) in items.iter().enumerate() {
        if position > 0 {
            joined.push(&separator, call.argument(0).origin.span());
        }
        joined.push(&call.text_of(item)?, item.origin.span());
    }
    Ok(joined.finish().into())
}

fn recased(call: &Call<'_>, recase: fn(char) -> char) -> Answer {
    let text = call.located_text(0)?;
    Ok(text
        .rewritten(|known| known.chars().map(recase).collect(), |hole| hole.respelled(call.name))
        .into())
}

/// Go maps one character to one, so `İ` loses its dot.
fn lowercase(letter: char) -> char {
    letter.to_lowercase().next().unwrap_or(letter)
}

/// Go maps one character to one, so `ß` stays as it is.
fn uppercase(letter: char) -> char {
    let mut upper = letter.to_uppercase();
    upper.next().filter(|_| upper.next().is_none()).unwrap_or(letter)
}

fn title(call: &Call<'_>) -> Answer {
    let mut starts_word = true;
    let titled = call
        .string(0)?
        .chars()
        .map(|each| {
            let separates = if each.is_ascii() {
                !each.is_ascii_alphanumeric() && each != '_'
            } else {
                each.is_whitespace()
            };
            if std::mem::replace(&mut starts_word, separates) { uppercase(each) } else { each }
        })
        .collect::<String>();
    Ok(titled.into())
}

fn split(call: &Call<'_>) -> Answer {
    let (separator, text) = (call.string(0)?, call.located_text(1)?);
    if separator.is_empty() {
        let known = text.known()?;
        call.room_for(known.len(), size_of::<Value>())?;
        return Ok(strings(known.chars().map(String::from)));
    }
    let cuts = text.spelling().matches(&separator).count();
    call.room_for(cuts, size_of::<Value>())?;
    call.spend(2 * cuts)?;
    Ok(strings(around(&text, &occurrences(&text, &separator)?)))
}

fn strrev(call: &Call<'_>) -> Answer {
    Ok(call.string(0)?.graphemes(true).rev().collect::<String>().into())
}

fn substr(call: &Call<'_>) -> Answer {
    let (text, offset, length) = (call.located_text(0)?, call.integer(1)?, call.integer(2)?);
    let known = text.known_prefix();
    let starts = || known.grapheme_indices(true).map(|(at, _)| at);
    let skipped = usize::try_from(offset).unwrap_or_else(|_| {
        starts()
            .count()
            .saturating_sub(usize::try_from(offset.unsigned_abs()).unwrap_or(usize::MAX))
    });
    // Counting from the end, Terraform takes a length of zero for all the rest.
    let length = if offset < 0 && length == 0 { -1 } else { length };
    let end = usize::try_from(length)
        .ok()
        .and_then(|length| starts().nth(skipped.saturating_add(length)));
    if let Some(hole) = text.first_hole().filter(|_| offset < 0 || end.is_none()) {
        return Ok(call.hole(hole, Refinement::NotNull).into());
    }
    Ok(text.slice(starts().nth(skipped).unwrap_or(known.len())..end.unwrap_or(known.len())).into())
}

fn trim(call: &Call<'_>) -> Answer {
    let unwanted = call.string(1)?;
    call.time_for_pairs(call.argument(0).steps(), unwanted.len())?;
    let spared = unwanted.chars().all(|each| each == '/').then_some(Refinement::PathSegment);
    trimmed(call, Ends::Both, |each| unwanted.contains(each), spared)
}

fn trimspace(call: &Call<'_>) -> Answer {
    trimmed(call, Ends::Both, char::is_whitespace, Some(Refinement::Allocated))
}

fn chomp(call: &Call<'_>) -> Answer {
    trimmed(call, Ends::Last, |each| matches!(each, '\r' | '\n'), Some(Refinement::Allocated))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Ends {
    Both,
    Last,
}

/// A hole that trimming lays bare may lose characters too, unless it is of the `spared` kind.
fn trimmed(
    call: &Call<'_>,
    ends: Ends,
    unwanted: impl Fn(char) -> bool,
    spared: Option<Refinement>,
) -> Answer {
    let text = call.located_text(0)?;
    let (prefix, suffix) = (text.known_prefix(), text.known_suffix());
    let kept_prefix = prefix.trim_start_matches(|each| ends == Ends::Both && unwanted(each));
    let kept_suffix = suffix.trim_end_matches(&unwanted);
    let first = text.holes().next().filter(|_| ends == Ends::Both && kept_prefix.is_empty());
    let last = text.holes().last().filter(|_| kept_suffix.is_empty());
    if let Some(hole) =
        first.into_iter().chain(last).find(|hole| spared.is_none_or(|kind| !hole.is(kind)))
    {
        return Ok(call.hole(hole, Refinement::NotNull).into());
    }
    let end = text.spelling().len() - (suffix.len() - kept_suffix.len());
    Ok(text.slice(prefix.len() - kept_prefix.len()..end).into())
}

fn trimprefix(call: &Call<'_>) -> Answer {
    let (text, prefix) = (call.located_text(0)?, call.text(1)?);
    let start = if matching::starts_with(&text, &prefix)? { prefix.spelling().len() } else { 0 };
    Ok(text.slice(start..text.spelling().len()).into())
}

fn trimsuffix(call: &Call<'_>) -> Answer {
    let (text, suffix) = (call.located_text(0)?, call.text(1)?);
    let cut = if matching::ends_with(&text, &suffix)? { suffix.spelling().len() } else { 0 };
    Ok(text.slice(0..text.spelling().len() - cut).into())
}
