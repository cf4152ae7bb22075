//! Traces a part of a string that is parsed again, such as YAML in a heredoc, to its source.

use std::ops::Range;

use seaworthy_source::{Problem, Span};

use super::{Answer, Call, Stop};
use crate::syntax::{Effort, Locate};
use crate::{Piece, Text};

pub(super) struct Places {
    stretches: Vec<Stretch>,
    whole: Span,
}

struct Stretch {
    range: Range<usize>,
    span: Span,
    /// The source ends with these very characters, so offsets carry over.
    verbatim: bool,
}

/// Parses a call's first argument as Terraform's syntax, and charges the call for the work.
pub(super) fn parse_argument<T>(
    call: &Call<'_>,
    parse: fn(&str, Locate<'_>, &Effort) -> Result<T, Problem>,
) -> Answer<T> {
    let text = call.text(0)?;
    call.spend(text.spelling().len())?;
    let (places, effort) = (Places::of(call, &text), Effort::default());
    let parsed = parse(text.known()?, &|part| places.span(part), &effort);
    call.spend(effort.spent())?;
    parsed.map_err(|bad| Stop::unparsed(bad, call.span))
}

impl Places {
    /// For the text of a call's first argument.
    pub(super) fn of(call: &Call<'_>, text: &Text) -> Self {
        let sources = call.evaluator.loader().sources();
        let stretches = text.segments().filter_map(|segment| {
            let (Piece::Known(known), span) = (segment.piece, segment.span?) else { return None };
            let file = sources.file(span.file());
            let verbatim =
                file.text().get(span.range()).is_some_and(|source| source.ends_with(known));
            Some(Stretch { range: segment.range, span, verbatim })
        });
        Self {
            stretches: stretches.collect(),
            whole: call.argument(0).origin.span().unwrap_or(call.span),
        }
    }

    pub(super) fn span(&self, part: Range<usize>) -> Span {
        let found = self.stretches.partition_point(|stretch| stretch.range.end <= part.start);
        match self.stretches.get(found).filter(|stretch| stretch.range.contains(&part.start)) {
            Some(Stretch { range, span, verbatim: true }) => {
                let in_source = |at: usize| span.range().end - range.end.saturating_sub(at);
                Span::new(span.file(), in_source(part.start)..in_source(part.end))
            }
            Some(stretch) => stretch.span,
            None => self.whole,
        }
    }
}
