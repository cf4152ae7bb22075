use std::sync::Arc;

use seaworthy_source::{Problem, Span};

use crate::eval::{Context, Error, Evaluator, MAX_VALUE_BYTES};
use crate::value::{BYTES_PER_STEP, Mismatch, Objects, steps_for_pairs};
use crate::{
    Cause, Kind, List, ListShape, Map, Marks, Number, Refinement, Text, TextBuilder, Type, Unknown,
    Value,
};

/// A failure may be passed over, as in the result of `? :` that is not taken, and met again.
const STEPS_OF_A_RESULT_GIVEN_UP: usize = MAX_VALUE_BYTES / BYTES_PER_STEP / 4;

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

    /// Text that does not parse, for a fault of its own or for being past one of our limits.
    pub(super) fn unparsed(problem: Problem, otherwise: Span) -> Self {
        if crate::syntax::is_past_a_limit(&problem) {
            return Self::Error(Error::uncatchable(
                problem.span().unwrap_or(otherwise),
                problem.message,
            ));
        }
        Self::Invalid(problem.message)
    }

    /// `value` is not what is `wanted`, unless it is unknown.
    pub(super) fn expected(wanted: &str, value: &Value) -> Self {
        match &value.kind {
            Kind::Unknown(unknown) => unknown.into(),
            _ => Self::Invalid(format!("{wanted} is required, not {}", value.describe())),
        }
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
    /// The marks of the list that `...` spread into the last arguments.
    pub(super) spread_marks: Marks,
}

impl<'a> Call<'a> {
    /// An argument that the function's arity guarantees.
    pub(super) fn argument(&self, position: usize) -> &'a Value {
        &self.arguments[position]
    }

    pub(super) fn arguments_from(&self, position: usize) -> &'a [Value] {
        self.arguments.get(position..).unwrap_or_default()
    }

    pub(super) fn convert(&self, value: &Value, to: &Type) -> Answer {
        Ok(self.evaluator.converter().convert(value, to)?)
    }

    pub(super) fn text(&self, position: usize) -> Answer<Text> {
        self.text_of(self.argument(position))
    }

    /// An unknown becomes a hole.
    pub(super) fn text_of(&self, value: &Value) -> Answer<Text> {
        if let Kind::Unknown(unknown) = &value.kind {
            self.evaluator.doubt(unknown.clone());
        }
        value.to_text().ok_or_else(|| Stop::expected("a string", value))
    }

    /// A string in which whatever has no place of its own gets that of the argument.
    pub(super) fn located_text(&self, position: usize) -> Answer<Text> {
        let text = self.text(position)?;
        if text.segments().all(|segment| segment.span.is_some()) {
            return Ok(text);
        }
        let mut located = TextBuilder::default();
        located.push(&text, self.argument(position).origin.span());
        Ok(located.finish())
    }

    /// A string without holes.
    pub(super) fn string(&self, position: usize) -> Answer<String> {
        Ok(self.text(position)?.known()?.to_owned())
    }

    pub(super) fn number(&self, position: usize) -> Answer<Number> {
        self.number_of(self.argument(position))
    }

    pub(super) fn number_of(&self, value: &Value) -> Answer<Number> {
        let converted = self.convert(value, &Type::Number)?;
        match converted.kind {
            Kind::Number(number) => Ok(number),
            _ => Err(Stop::expected("a number", &converted)),
        }
    }

    pub(super) fn integer(&self, position: usize) -> Answer<i64> {
        self.number(position)?.to_i64().ok_or_else(|| Stop::invalid("a whole number is required"))
    }

    pub(super) fn count(&self, position: usize) -> Answer<usize> {
        let count = usize::try_from(self.integer(position)?);
        count.map_err(|_| Stop::invalid("a number that is not negative is required"))
    }

    /// A tuple, list or set, as a list of `element`; and the type that its items have then.
    pub(super) fn list(&self, position: usize, element: Type) -> Answer<(Type, Vec<Value>)> {
        let list = self.convert(self.argument(position), &Type::List(element.into()))?;
        Ok((element_type(list_of(&list)?), items_of(&list)?))
    }

    /// An object or map. A resource or module is opened.
    pub(super) fn map_of(&self, value: &Value) -> Answer<Arc<Map>> {
        match &value.kind {
            Kind::Map(map) => Ok(Arc::clone(map)),
            Kind::Handle(handle) => self.map_of(&self.evaluator.open(handle)),
            _ => Err(Stop::expected("a map", value)),
        }
    }

    /// A string of which nothing is known, because of `unknown`.
    pub(super) fn hole(&self, unknown: &Unknown, refinement: Refinement) -> Text {
        Text::hole(unknown.derive((self.name, self.arguments)).refined(refinement))
    }

    pub(super) fn unknown(&self, cause: Cause) -> Unknown {
        self.evaluator.unknown((self.name, self.arguments), cause, Some(self.span))
    }

    pub(super) fn unknown_order(&self) -> Stop {
        Stop::Unknown(self.unknown(Cause::Order))
    }

    /// For what Terraform can compute and we do not.
    pub(super) fn unsupported(&self) -> Stop {
        Stop::Unknown(self.unknown(Cause::Function { name: self.name.into() }))
    }

    /// Stops before a result of `count` pieces of `bytes` each is built, if it is too large.
    pub(super) fn room_for(&self, count: usize, bytes: usize) -> Answer<()> {
        if count.saturating_mul(bytes) > MAX_VALUE_BYTES {
            self.evaluator.budget.charge(STEPS_OF_A_RESULT_GIVEN_UP);
            return Err(Stop::Error(Error::too_large(self.span)));
        }
        Ok(())
    }

    /// Stops before `left` items are each compared with `right` others, if that takes too long.
    pub(super) fn time_for_pairs(&self, left: usize, right: usize) -> Answer<()> {
        self.spend(steps_for_pairs(left, right))
    }

    pub(super) fn spend(&self, steps: usize) -> Answer<()> {
        self.evaluator.budget.spend(steps, self.span).map_err(Stop::Error)
    }

    pub(super) fn finite(&self, result: Option<Number>) -> Answer<Number> {
        result.ok_or_else(|| Stop::Error(Error::not_finite(self.span)))
    }
}

pub(super) fn list_of(value: &Value) -> Answer<&List> {
    value.as_list().ok_or_else(|| Stop::expected("a list", value))
}

/// A tuple or list, whose items have positions as those of a set do not.
pub(super) fn sequence_of(value: &Value) -> Answer<&List> {
    value.as_list().filter(|list| !list.is_set()).ok_or_else(|| Stop::expected("a list", value))
}

pub(super) fn items_of(value: &Value) -> Answer<Vec<Value>> {
    Ok(list_of(value)?.items().iter().map(|item| value.member(item)).collect())
}

pub(super) fn element_type(list: &List) -> Type {
    match list.shape() {
        ListShape::List(element) | ListShape::Set(element) => element.clone(),
        ListShape::Tuple => Type::Any,
    }
}

pub(super) fn strings<T: Into<Value>>(items: impl IntoIterator<Item = T>) -> Value {
    Value::list(Type::String, items.into_iter().map(Into::into).collect())
}
