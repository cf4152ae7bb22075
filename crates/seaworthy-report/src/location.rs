use std::fmt;

use seaworthy_source::{Place, Position, Sources, Span};
use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Location {
    pub(crate) file: String,
    pub(crate) line: usize,
    pub(crate) column: usize,
}

impl Location {
    pub(crate) fn of(sources: &Sources, span: Span) -> Self {
        let file = sources.file(span.file());
        let Position { line, column } = file.position(span.range().start);
        Self { file: sources.display(file.path()), line, column }
    }

    /// What concerns a whole file stands at its start.
    pub(crate) fn of_place(sources: &Sources, place: &Place) -> Self {
        match place {
            Place::Span(span) => Self::of(sources, *span),
            Place::Path(path) => Self { file: sources.display(path), line: 1, column: 1 },
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}:{}", self.file, self.line, self.column)
    }
}
