//! Finds one string in another when either may have holes.

use std::ops::Range;

use crate::value::{Verdict, all};
use crate::{Refinement, Text, Unknown};

pub(super) fn starts_with<'a>(text: &'a Text, prefix: &'a Text) -> Verdict<'a> {
    let (own, wanted) = (text.known_prefix(), prefix.known_prefix());
    let possible = own.starts_with(wanted) || (!text.is_known() && wanted.starts_with(own));
    decide(text.spelling().starts_with(prefix.spelling()), possible, [text, prefix])
}

pub(super) fn ends_with<'a>(text: &'a Text, suffix: &'a Text) -> Verdict<'a> {
    let (own, wanted) = (text.known_suffix(), suffix.known_suffix());
    let possible = own.ends_with(wanted) || (!text.is_known() && wanted.ends_with(own));
    decide(text.spelling().ends_with(suffix.spelling()), possible, [text, suffix])
}

pub(super) fn contains<'a>(text: &'a Text, part: &'a Text) -> Verdict<'a> {
    let outside_holes = |at: usize| {
        !text.segments().any(|each| each.is_hole() && each.range.start < at && at < each.range.end)
    };
    let certain = text.spelling().match_indices(part.spelling()).any(|(at, _)| outside_holes(at));
    let hidden = part.as_str().is_none_or(|part| occurrences(text, part).is_err());
    decide(certain, hidden, [text, part])
}

fn decide(certain: bool, possible: bool, texts: [&Text; 2]) -> Verdict<'_> {
    match texts.into_iter().find_map(Text::first_hole) {
        Some(hole) if possible && !certain => Err(hole),
        _ => Ok(certain),
    }
}

/// Where `needle` stands in the spelling, unless a hole may hold or complete it.
pub(super) fn occurrences<'a>(
    text: &'a Text,
    needle: &str,
) -> Result<Vec<Range<usize>>, &'a Unknown> {
    if let Some(hole) = text.first_hole()
        && !slashes_decide(text, needle)
    {
        return Err(hole);
    }
    Ok(text.spelling().match_indices(needle).map(|(at, _)| at..at + needle.len()).collect())
}

/// When no hole has a slash, a needle with slashes can only match where they line up.
fn slashes_decide(text: &Text, needle: &str) -> bool {
    let pieces = Text::from(needle).split_path();
    let [first, middle @ .., last] = pieces.as_slice() else { return false };
    let decided = |parts: &[Text]| {
        let [start, between @ .., end] = parts else { return false };
        let between = between.iter().zip(middle).map(|(part, piece)| part.equals(piece));
        all(between.chain([ends_with(start, first), starts_with(end, last)])).is_ok()
    };
    text.holes().all(|hole| hole.is(Refinement::PathSegment))
        && text.split_path().windows(pieces.len()).all(decided)
}

/// The stretches of `text` around some ranges of its spelling.
pub(super) fn around(text: &Text, ranges: &[Range<usize>]) -> Vec<Text> {
    let starts = std::iter::once(0).chain(ranges.iter().map(|range| range.end));
    let ends = ranges.iter().map(|range| range.start).chain([text.spelling().len()]);
    starts.zip(ends).map(|(start, end)| text.slice(start..end)).collect()
}
