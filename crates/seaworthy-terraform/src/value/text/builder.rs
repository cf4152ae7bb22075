use std::sync::Arc;

use seaworthy_source::Span;
use unicode_normalization::UnicodeNormalization;

use super::{Detail, Part, Piece, Text, is_normal};
use crate::{Refinement, Unknown};

#[derive(Debug, Default)]
pub struct TextBuilder {
    spelling: String,
    detail: Detail,
}

impl TextBuilder {
    pub(super) fn with_capacity(bytes: usize) -> Self {
        Self { spelling: String::with_capacity(bytes), ..Self::default() }
    }

    pub fn push_str(&mut self, known: &str, span: Option<Span>) {
        self.spelling.push_str(known);
        let end = self.spelling.len();
        match self.detail.parts.last_mut() {
            _ if known.is_empty() => {}
            Some(last) if last.hole.is_none() && last.span == span => last.end = end,
            _ => self.detail.parts.push(Part { end, hole: None, span }),
        }
    }

    pub fn push_hole(&mut self, unknown: Unknown, span: Option<Span>) {
        let nibbles =
            unknown.identity().to_be_bytes().into_iter().flat_map(|own| [own >> 4, own & 15]);
        let digits = nibbles.filter_map(|nibble| char::from_digit(nibble.into(), 16));
        self.spelling.reserve(18);
        self.spelling.extend(['\0'].into_iter().chain(digits).chain(['\0']));
        let hole = Some(unknown.refined(Refinement::NotNull));
        self.detail.parts.push(Part { end: self.spelling.len(), hole, span });
        self.detail.has_holes = true;
    }

    /// `span` applies to the segments that have none of their own.
    pub fn push(&mut self, text: &Text, span: Option<Span>) {
        for segment in text.segments() {
            match segment.piece {
                Piece::Known(known) => self.push_str(known, segment.span.or(span)),
                Piece::Hole(unknown) => self.push_hole(unknown.clone(), segment.span.or(span)),
            }
        }
    }

    pub(crate) fn weight(&self) -> usize {
        self.spelling.len() + size_of_val(self.detail.parts.as_slice())
    }

    pub fn finish(self) -> Text {
        if is_normal(&self.spelling) { self.into_text() } else { self.normalised().into_text() }
    }

    /// Characters may combine across segments, so each run of them becomes one.
    fn normalised(&self) -> Self {
        let (mut normal, mut start) = (Self::default(), 0);
        for run in self.detail.parts.chunk_by(|a, b| a.hole.is_none() && b.hole.is_none()) {
            let (Some(first), Some(last)) = (run.first(), run.last()) else { continue };
            match &first.hole {
                Some(hole) => normal.push_hole(hole.clone(), first.span),
                None => normal.push_str(
                    &self.spelling[start..last.end].nfc().collect::<String>(),
                    first.span,
                ),
            }
            start = last.end;
        }
        normal
    }

    fn into_text(self) -> Text {
        let telling =
            self.detail.parts.iter().any(|part| part.hole.is_some() || part.span.is_some());
        Text { spelling: self.spelling.into(), detail: telling.then(|| Arc::new(self.detail)) }
    }
}
