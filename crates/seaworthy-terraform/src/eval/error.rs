use seaworthy_source::Span;

use crate::value::Mismatch;
use crate::{Marks, Value};

pub(crate) const MAX_VALUE_BYTES: usize = 32 << 20;
pub(super) const MAX_VALUE_DEPTH: u16 = 256;

pub(crate) type Outcome<T = Value> = Result<T, Error>;

/// An expression that Terraform would refuse too.
#[derive(Clone, Debug)]
pub(crate) struct Error {
    pub(crate) message: String,
    pub(crate) span: Span,
    /// The real value might not fail, so this is nothing to report.
    pub(crate) rests_on_stand_in: bool,
    /// One of our limits, or a fault that Terraform finds before it evaluates: `try` lets it pass.
    pub(crate) uncatchable: bool,
}

impl Error {
    pub(crate) fn new(span: Span, message: impl Into<String>) -> Self {
        Self { message: message.into(), span, rests_on_stand_in: false, uncatchable: false }
    }

    pub(crate) fn uncatchable(span: Span, message: impl Into<String>) -> Self {
        Self { uncatchable: true, ..Self::new(span, message) }
    }

    pub(crate) fn too_large(span: Span) -> Self {
        let mebibytes = MAX_VALUE_BYTES >> 20;
        Self::uncatchable(span, format!("this value is larger than the limit of {mebibytes} MiB"))
    }

    pub(crate) fn too_deep(span: Span) -> Self {
        let message = format!("this value nests deeper than the limit of {MAX_VALUE_DEPTH} levels");
        Self::uncatchable(span, message)
    }

    /// Terraform goes on with an infinity, so `try` must not take this for a failure.
    pub(crate) fn not_finite(span: Span) -> Self {
        Self::uncatchable(span, "this number is infinite, or past the limit of some 10,000 digits")
    }

    pub(crate) fn mismatch(span: Span, what: &str, mismatch: &Mismatch) -> Self {
        Self::new(span, format!("{what}: {mismatch}"))
    }

    pub(crate) fn caused_by(self, marks: Marks) -> Self {
        Self { rests_on_stand_in: marks.has(Marks::ASSUMED), ..self }
    }
}

pub(super) fn within_limits(value: Value, span: Span) -> Outcome {
    let summary = value.summary();
    if summary.weight > MAX_VALUE_BYTES {
        return Err(Error::too_large(span));
    }
    if summary.depth > MAX_VALUE_DEPTH {
        return Err(Error::too_deep(span));
    }
    Ok(value)
}

/// A key as an error message may show it.
pub(super) fn quoted(key: &Value) -> String {
    match key.to_text() {
        Some(text) if !key.marks.has(Marks::SENSITIVE) => format!("`{text}`"),
        _ => "of that name".into(),
    }
}
