use seaworthy_source::{Problem, Span};

/// Why nothing is generated.
#[derive(Clone, Debug)]
pub struct Refusal {
    pub cause: Cause,
    pub message: String,
    pub span: Span,
    /// The sums, where there are any.
    pub notes: Vec<String>,
    /// Each is a way out.
    pub help: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// A file is wrong.
    Invalid,
    /// The spec is well formed, and its addresses do not fit.
    NoRoom,
}

/// Something that the user should know of what was generated.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Note {
    pub message: String,
    pub span: Span,
}

impl Refusal {
    pub(crate) fn new(span: Span, message: impl Into<String>, help: impl Into<String>) -> Self {
        let (message, help) = (message.into(), vec![help.into()]);
        Self { cause: Cause::Invalid, message, span, notes: Vec::new(), help }
    }

    pub(crate) fn of_problem(problem: Problem, fallback: Span, help: &str) -> Self {
        Self::new(problem.span().unwrap_or(fallback), problem.message, help)
    }
}
