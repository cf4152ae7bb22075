use seaworthy_source::Span;

use crate::eval::{Context, Error, Evaluator};
use crate::value::Mismatch;
use crate::{Cause, Kind, List, Type, Unknown, Value};

pub(super) type Answer<T = Value> = Result<T, Stop>;

/// Why a function has no value to give.
pub(super) enum Stop {
    Unknown(Unknown),
    /// Terraform refuses these arguments. The message is dropped when one is sensitive.
    Invalid(String),
    /// A failure that has its own place, such as one inside a template.
    Error(Error),
}

impl Stop {
    pub(super) fn invalid(why: impl Into<String>) -> Self {
        Self::Invalid(why.into())
    }
}

impl From<&Unknown> for Stop {
    fn from(unknown: &Unknown) -> Self {
        Self::Unknown(unknown.clone())
    }
}

impl From<Mismatch> for Stop {
    fn from(mismatch: Mismatch) -> Self {
        Self::Invalid(mismatch.to_string())
    }
}

/// One call of a function, whose number of arguments has been checked.
pub(super) struct Call<'a> {
    pub(super) evaluator: &'a Evaluator,
    pub(super) context: &'a Context,
    pub(super) name: &'a str,
    pub(super) span: Span,
    pub(super) arguments: &'a [Value],
}

impl<'a> Call<'a> {
    pub(super) fn convert(&self, value: &Value, to: &Type) -> Answer {
        Ok(self.evaluator.converter().convert(value, to)?)
    }

    pub(super) fn list(&self, position: usize) -> Answer<&'a List> {
        let argument = &self.arguments[position];
        match &argument.kind {
            Kind::List(list) => Ok(list),
            Kind::Unknown(unknown) => Err(unknown.into()),
            _ => Err(Stop::invalid(format!("a list is required, not {}", argument.describe()))),
        }
    }

    pub(super) fn unknown_order(&self) -> Stop {
        Stop::Unknown(self.evaluator.unknown("order", Cause::Order, Some(self.span)))
    }
}
