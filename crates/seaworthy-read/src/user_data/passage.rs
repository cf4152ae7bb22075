//! User data as one string, in which every stretch can be traced to where it was written.

use std::ops::Range;
use std::sync::Arc;

use seaworthy_model::{Gap, Origin};
use seaworthy_source::{SourceFile, Sources, Span};
use seaworthy_terraform::{Cause, Piece, Segment, Text, Unknown};

use crate::field::Field;

pub(super) struct Passage<'a> {
    field: &'a Field<'a>,
    text: Text,
    /// In order, each with its place in the spelling.
    holes: Vec<(Range<usize>, Unknown)>,
}

/// Where the user data as a whole is given. What it was computed from is left out, since a
/// finding would quote it.
pub(super) fn whole_origin(field: &Field<'_>) -> Origin {
    Origin { inputs: Vec::new(), ..field.origin() }
}

impl<'a> Passage<'a> {
    pub(super) fn new(field: &'a Field<'a>, text: Text) -> Self {
        let holes = text.segments().filter_map(|segment| match segment.piece {
            Piece::Hole(hole) => Some((segment.range, hole.clone())),
            Piece::Known(_) => None,
        });
        Self { holes: holes.collect(), field, text }
    }

    /// A hole is spelled without spaces or quotes, so it reads as a part of a word.
    pub(super) fn spelling(&self) -> &str {
        self.text.spelling()
    }

    pub(super) fn at(&self, range: Range<usize>) -> &str {
        self.spelling().get(range).unwrap_or_default()
    }

    pub(super) fn slice(&self, range: Range<usize>) -> Text {
        if self.at(range.clone()).is_empty() { "".into() } else { self.text.slice(range) }
    }

    pub(super) fn trimmed(&self, range: Range<usize>) -> Range<usize> {
        let text = self.at(range.clone());
        let start = range.start + text.len() - text.trim_start().len();
        start..start + text.trim().len()
    }

    /// Without the quotes around it, if it has any.
    pub(super) fn unquoted(&self, range: Range<usize>) -> Range<usize> {
        let range = self.trimmed(range);
        match self.at(range.clone()).as_bytes() {
            [first @ (b'"' | b'\''), .., last] if first == last => range.start + 1..range.end - 1,
            _ => range,
        }
    }

    /// Each with its line ending.
    pub(super) fn lines(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        self.at(range.clone()).split_inclusive('\n').scan(range.start, |start, line| {
            let own = *start..*start + line.len();
            *start = own.end;
            Some(own)
        })
    }

    pub(super) fn gap(&self, hole: &Unknown) -> Gap {
        self.field.site().gap(hole)
    }

    pub(super) fn gap_in(&self, range: Range<usize>) -> Option<Gap> {
        self.holes_in(range).next().map(|(_, hole)| self.gap(hole))
    }

    /// A hole that begins a line may stand for any number of lines.
    pub(super) fn lone_gap_in(&self, range: Range<usize>) -> Option<Gap> {
        let mut holes = self.holes_in(range);
        holes.find(|(place, _)| self.begins_a_line(place)).map(|(_, hole)| self.gap(hole))
    }

    /// A hole that may be more than a word, as nothing is that the cloud fills in.
    pub(super) fn shapeless_gap_in(&self, range: Range<usize>) -> Option<Gap> {
        let mut holes = self.holes_in(range).map(|(_, hole)| hole);
        let shapeless = holes.find(|hole| !matches!(hole.reason().cause, Cause::Computed { .. }));
        shapeless.map(|hole| self.gap(hole))
    }

    /// The stretch as a file that a parser accepts, with the same offsets from its start. A hole
    /// becomes a number, or blanks where it has a line to itself.
    pub(super) fn parsable(&self, range: Range<usize>) -> Arc<SourceFile> {
        let (mut text, mut done) = (String::with_capacity(range.len()), range.start);
        for (place, _) in self.holes_in(range.clone()) {
            let after = self.at(place.end..range.end).trim_start_matches([' ', '\t', '\r']);
            let alone = self.begins_a_line(place) && (after.is_empty() || after.starts_with('\n'));
            text.push_str(self.at(done..place.start));
            text.extend(std::iter::repeat_n(if alone { ' ' } else { '1' }, place.len()));
            done = place.end;
        }
        text.push_str(self.at(done..range.end));
        Sources::new("").add_text("", text)
    }

    /// The first place in the user's files that a stretch comes from.
    pub(super) fn origin(&self, range: Range<usize>) -> Origin {
        let whole = whole_origin(self.field);
        let sources = self.field.site().sources;
        let overlapping = (self.text.segments())
            .skip_while(|segment| segment.range.end <= range.start)
            .take_while(|segment| segment.range.start < range.end);
        let mut places = overlapping.filter_map(|segment| {
            let span = segment.span.filter(|span| sources.is_editable(*span))?;
            Some(narrowed(&sources.file(span.file()), span, &segment, &range).unwrap_or(span))
        });
        match places.next() {
            Some(written) if whole.route.is_empty() && !whole.written.contains(written) => {
                Origin { written, route: vec![whole.written], default_of: None, ..whole }
            }
            Some(written) => Origin { written, default_of: None, ..whole },
            None => whole,
        }
    }

    fn holes_in(&self, range: Range<usize>) -> impl Iterator<Item = &(Range<usize>, Unknown)> {
        let first = self.holes.partition_point(|(place, _)| place.start < range.start);
        self.holes.iter().skip(first).take_while(move |(place, _)| place.end <= range.end)
    }

    fn begins_a_line(&self, place: &Range<usize>) -> bool {
        let before = self.at(0..place.start).trim_end_matches([' ', '\t']);
        before.is_empty() || before.ends_with('\n')
    }
}

/// Finds a stretch in the source of its segment, line by line, since a heredoc loses its indent.
fn narrowed(
    file: &SourceFile,
    span: Span,
    segment: &Segment<'_>,
    wanted: &Range<usize>,
) -> Option<Span> {
    let Piece::Known(known) = segment.piece else { return None };
    let source = file.text().get(span.range())?;
    let offset = wanted.start.saturating_sub(segment.range.start);
    let (mut cursor, mut line_start) = (0, 0);
    for line in known.split_inclusive('\n') {
        let words = line.trim();
        let found = cursor + source.get(cursor..)?.find(words)?;
        cursor = found + words.len();
        if offset < line_start + line.len() {
            let indent = line.len() - line.trim_start().len();
            let start = (found + (offset - line_start).saturating_sub(indent)).min(cursor);
            let end = source.floor_char_boundary((start + wanted.len()).min(cursor));
            return Some(file.span(span.range().start + start..span.range().start + end));
        }
        line_start += line.len();
    }
    None
}
