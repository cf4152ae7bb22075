use std::path::PathBuf;

use crate::Span;

/// Trouble with the input itself, as opposed to a fault of the cluster that it describes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Problem {
    pub message: String,
    pub place: Place,
    /// Something that the user asked to have checked could not be read.
    pub fatal: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Span(Span),
    /// A file or folder that has no text to point into.
    Path(PathBuf),
}

impl Problem {
    pub fn at(span: Span, message: impl Into<String>) -> Self {
        Self { message: message.into(), place: Place::Span(span), fatal: false }
    }

    pub fn with_path(path: impl Into<PathBuf>, message: impl Into<String>) -> Self {
        Self { message: message.into(), place: Place::Path(path.into()), fatal: false }
    }

    pub fn fatal(self) -> Self {
        Self { fatal: true, ..self }
    }

    pub fn span(&self) -> Option<Span> {
        match self.place {
            Place::Span(span) => Some(span),
            Place::Path(_) => None,
        }
    }
}
