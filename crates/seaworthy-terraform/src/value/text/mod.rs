mod builder;
mod equality;

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

pub use builder::TextBuilder;
use seaworthy_source::Span;
use unicode_normalization::UnicodeNormalization;

use super::{Refinement, Unknown, Value};

/// A string made of segments, each known or a hole, and each with the place it came from.
///
/// Texts compare and sort by their [`spelling`](Self::spelling), so `==` means "certainly the
/// same". [`Text::equals`] also tells "certainly different" from "cannot say".
#[derive(Clone, Debug)]
pub struct Text {
    spelling: Arc<str>,
    detail: Option<Arc<Detail>>,
}

#[derive(Clone, Debug, Default)]
struct Detail {
    parts: Vec<Part>,
    has_holes: bool,
    /// What the text is an encoding of.
    encodes: Option<(Format, Value)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Base64,
    GzipBase64,
    Json,
    Yaml,
}

#[derive(Clone, Debug)]
struct Part {
    /// Where the part ends in the spelling.
    end: usize,
    hole: Option<Unknown>,
    span: Option<Span>,
}

#[derive(Clone, Debug)]
pub struct Segment<'a> {
    pub piece: Piece<'a>,
    /// Its place in the text's spelling.
    pub range: Range<usize>,
    /// Where it was written. Without one, the whole value's origin applies.
    pub span: Option<Span>,
}

#[derive(Clone, Copy, Debug)]
pub enum Piece<'a> {
    Known(&'a str),
    Hole(&'a Unknown),
}

impl Text {
    pub fn hole(unknown: Unknown) -> Self {
        let mut builder = TextBuilder::default();
        builder.push_hole(unknown, None);
        builder.finish()
    }

    /// The known characters, with each hole written as its identity between two NULs.
    pub fn spelling(&self) -> &str {
        &self.spelling
    }

    pub fn is_known(&self) -> bool {
        self.detail.as_ref().is_none_or(|detail| !detail.has_holes)
    }

    pub fn as_str(&self) -> Option<&str> {
        self.is_known().then_some(&self.spelling)
    }

    /// The string, or the first hole that keeps it from being one.
    pub fn known(&self) -> Result<&str, &Unknown> {
        self.first_hole().map_or(Ok(&self.spelling), Err)
    }

    /// The hole, when the text is nothing else.
    pub fn as_hole(&self) -> Option<&Unknown> {
        if let [only] = self.parts() { only.hole.as_ref() } else { None }
    }

    pub fn first_hole(&self) -> Option<&Unknown> {
        if self.is_known() { None } else { self.holes().next() }
    }

    pub fn holes(&self) -> impl Iterator<Item = &Unknown> {
        self.parts().iter().filter_map(|part| part.hole.as_ref())
    }

    pub fn segments(&self) -> impl Iterator<Item = Segment<'_>> {
        self.segments_from(0)
    }

    fn segments_from(&self, first: usize) -> impl Iterator<Item = Segment<'_>> {
        let (skipped, parts) = self.parts().split_at(first);
        let start = skipped.last().map_or(0, |part| part.end);
        let plain = self.parts().is_empty() && !self.spelling.is_empty();
        let whole = plain.then(|| (self.spelling.len(), None, None));
        let parts = parts.iter().map(|part| (part.end, part.hole.as_ref(), part.span));
        whole.into_iter().chain(parts).scan(start, |start, (end, hole, span)| {
            let range = std::mem::replace(start, end)..end;
            let piece = hole.map_or(Piece::Known(&self.spelling[range.clone()]), Piece::Hole);
            Some(Segment { piece, range, span })
        })
    }

    /// A range of the spelling, which must not begin or end inside a hole.
    pub fn slice(&self, range: Range<usize>) -> Self {
        let first = self.parts().partition_point(|part| part.end <= range.start);
        let is_plain =
            |own: &Part| own.hole.is_none() && own.span.is_none() && range.end <= own.end;
        if let Some(plain) = self.spelling.get(range.clone())
            && self.parts().get(first).is_none_or(is_plain)
        {
            return plain.into();
        }
        let mut builder = TextBuilder::with_capacity(range.len().min(self.spelling.len()));
        for segment in self.segments_from(first).take_while(|each| each.range.start < range.end) {
            let shared = segment.range.start.max(range.start)..segment.range.end.min(range.end);
            match segment.piece {
                _ if shared.is_empty() => {}
                Piece::Known(_) => builder.push_str(&self.spelling[shared], segment.span),
                Piece::Hole(unknown) => builder.push_hole(unknown.clone(), segment.span),
            }
        }
        builder.finish()
    }

    /// The parts between slashes, as far as they are visible: a hole may hide more.
    pub fn split_path(&self) -> Vec<Self> {
        let mut start = 0;
        let ranges = self.spelling.split('/').map(|part| {
            let range = start..start + part.len();
            start = range.end + 1;
            range
        });
        ranges.map(|range| self.slice(range)).collect()
    }

    /// Remembers what this text is the Base64 form of, so that it stays readable and traceable.
    pub fn encoding_in_base64(self, plain: Self) -> Self {
        self.encoding(Format::Base64, plain.into())
    }

    /// The same for a text that was compressed first.
    pub fn encoding_in_gzip_base64(self, plain: Self) -> Self {
        self.encoding(Format::GzipBase64, plain.into())
    }

    /// Remembers the document that this text is the JSON of.
    pub fn encoding_in_json(self, document: Value) -> Self {
        self.encoding(Format::Json, document)
    }

    pub fn base64_of(&self) -> Option<&Self> {
        self.decoded(Format::Base64)?.as_text()
    }

    /// The text that `base64gzip` made this one from.
    pub fn gzip_base64_of(&self) -> Option<&Self> {
        self.decoded(Format::GzipBase64)?.as_text()
    }

    /// The value that `jsonencode` or `yamlencode` made this text from, unknowns and all.
    pub fn document_of(&self) -> Option<&Value> {
        self.decoded(Format::Json).or_else(|| self.decoded(Format::Yaml))
    }

    pub(crate) fn encoding(self, format: Format, plain: Value) -> Self {
        let detail = self.detail.map(Arc::unwrap_or_clone).unwrap_or_default();
        let detail = Detail { encodes: Some((format, plain)), ..detail };
        Self { spelling: self.spelling, detail: Some(Arc::new(detail)) }
    }

    pub(crate) fn decoded(&self, format: Format) -> Option<&Value> {
        let (own, plain) = self.detail.as_ref()?.encodes.as_ref()?;
        (*own == format).then_some(plain)
    }

    /// Gives a place to the segments that have none.
    pub(crate) fn written_at(&self, span: Span) -> Self {
        if self.parts().is_empty() && !self.spelling.is_empty() {
            let parts = vec![Part { end: self.spelling.len(), hole: None, span: Some(span) }];
            let detail = Some(Arc::new(Detail { parts, ..Detail::default() }));
            return Self { spelling: Arc::clone(&self.spelling), detail };
        }
        let mut builder = TextBuilder::default();
        builder.push(self, Some(span));
        builder.finish()
    }

    /// Where it was written, if that is one place.
    pub(crate) fn place(&self) -> Option<Span> {
        if let [only] = self.parts() { only.span } else { None }
    }

    /// Rewrites each segment in its place.
    pub(crate) fn rewritten(
        &self,
        mut known: impl FnMut(&str) -> String,
        hole: impl Fn(&Unknown) -> Unknown,
    ) -> Self {
        let mut builder = TextBuilder::default();
        for segment in self.segments() {
            match segment.piece {
                Piece::Known(text) => builder.push_str(&known(text), segment.span),
                Piece::Hole(unknown) => builder.push_hole(hole(unknown), segment.span),
            }
        }
        builder.finish()
    }

    /// Whether it is the empty string, or the hole that decides it.
    pub(crate) fn is_empty(&self) -> Result<bool, &Unknown> {
        super::all(self.segments().map(|segment| match segment.piece {
            Piece::Hole(hole) if !hole.is(Refinement::NotEmpty) => Err(hole),
            _ => Ok(false),
        }))
    }

    /// Roughly the memory it takes, in bytes.
    pub(crate) fn weight(&self) -> usize {
        self.spelling.len() + size_of_val(self.parts())
    }

    fn parts(&self) -> &[Part] {
        self.detail.as_ref().map_or(&[], |detail| &detail.parts)
    }
}

impl Segment<'_> {
    pub fn is_hole(&self) -> bool {
        matches!(self.piece, Piece::Hole(_))
    }
}

/// For people: a hole is shown as `?`.
impl fmt::Display for Text {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.segments().try_for_each(|segment| match segment.piece {
            Piece::Known(known) => out.write_str(known),
            Piece::Hole(_) => out.write_str("?"),
        })
    }
}

impl From<Arc<str>> for Text {
    fn from(spelling: Arc<str>) -> Self {
        let spelling =
            if is_normal(&spelling) { spelling } else { spelling.nfc().collect::<String>().into() };
        Self { spelling, detail: None }
    }
}

impl From<&str> for Text {
    fn from(known: &str) -> Self {
        Arc::<str>::from(known).into()
    }
}

impl From<String> for Text {
    fn from(known: String) -> Self {
        Arc::<str>::from(known).into()
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        self.spelling == other.spelling
    }
}

impl Eq for Text {}

impl PartialOrd for Text {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Text {
    fn cmp(&self, other: &Self) -> Ordering {
        self.spelling.cmp(&other.spelling)
    }
}

impl Hash for Text {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.spelling.hash(state);
    }
}

/// Terraform keeps every string in Unicode's composed form.
fn is_normal(text: &str) -> bool {
    text.is_ascii() || unicode_normalization::is_nfc(text)
}
