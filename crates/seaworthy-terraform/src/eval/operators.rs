use seaworthy_source::Span;

use super::{Context, Error, Evaluator, Outcome};
use crate::syntax::{Expression, Operator};
use crate::value::steps_for_pairs;
use crate::{Kind, Marks, Number, Origin, Refinement, Type, Unknown, Value};

impl Evaluator {
    pub(super) fn not(&self, operand: &Expression, span: Span, context: &Context) -> Outcome {
        let condition = self.condition(operand, context)?;
        let result = match condition.holds {
            Ok(holds) => (!holds).into(),
            Err(unknown) => unknown_result(&unknown, "!"),
        };
        Ok(computed(result, span, [&condition.value]))
    }

    pub(super) fn negate(&self, operand: &Expression, span: Span, context: &Context) -> Outcome {
        let value = self.primitive(operand, &Type::Number, context)?;
        let result = match number(&value) {
            Ok(number) => number.negated().into(),
            Err(unknown) => {
                unknown.map_or_else(Value::null, |unknown| unknown_result(unknown, "-"))
            }
        };
        Ok(computed(result, span, [&value]))
    }

    pub(super) fn binary(
        &self,
        operator: Operator,
        operands: &[Expression; 2],
        span: Span,
        context: &Context,
    ) -> Outcome {
        match operator {
            Operator::And => self.logical(false, operands, span, context),
            Operator::Or => self.logical(true, operands, span, context),
            Operator::Eq => self.equality(true, operands, span, context),
            Operator::NotEq => self.equality(false, operands, span, context),
            _ => self.arithmetic(operator, operands, span, context),
        }
    }

    /// An operand that equals `decisive` settles the result, whatever the other one does.
    fn logical(
        &self,
        decisive: bool,
        [left, right]: &[Expression; 2],
        span: Span,
        context: &Context,
    ) -> Outcome {
        let first = self.logical_operand(left, decisive, context)?;
        let second = self.logical_operand(right, decisive, context)?;
        let settles = |operand: &&Value| matches!(operand.kind, Kind::Bool(own) if own == decisive);
        if let Some(operand) = [&first, &second].into_iter().flatten().find(settles) {
            return Ok(computed(decisive.into(), span, [operand]));
        }
        match (first, second) {
            (Ok(first), Ok(second)) => {
                let result = match first.as_unknown().or(second.as_unknown()) {
                    Some(unknown) => unknown_result(unknown, (decisive, &first, &second)),
                    None => (!decisive).into(),
                };
                Ok(computed(result, span, [&first, &second]))
            }
            (Ok(other), Err(error)) | (Err(error), Ok(other)) => {
                let unknown = other.as_unknown().filter(|_| !error.uncatchable).ok_or(error)?;
                Ok(computed(self.doubt(unknown.derive(decisive)), span, [&other]))
            }
            (Err(error), Err(_)) => Err(error),
        }
    }

    /// The inner failure is forgiven when the other operand settles the result; a value of the
    /// wrong type never is. To `&&`, null is false.
    fn logical_operand(
        &self,
        operand: &Expression,
        decisive: bool,
        context: &Context,
    ) -> Outcome<Outcome> {
        Ok(match self.evaluate(operand, context) {
            Ok(null) if null.is_null() && !decisive => Ok(null.replaced_by(false)),
            Ok(null) if null.is_null() => {
                Err(Error::new(operand.span, "a bool is required, not null"))
            }
            Ok(value) => {
                let converted = self.converter().convert(&value, &Type::Bool);
                Ok(converted.map_err(|mismatch| Error::new(operand.span, mismatch.to_string()))?)
            }
            failure => failure,
        })
    }

    fn equality(
        &self,
        equal: bool,
        [left, right]: &[Expression; 2],
        span: Span,
        context: &Context,
    ) -> Outcome {
        let (left, right) = (self.evaluate(left, context)?, self.evaluate(right, context)?);
        let least = left.steps().min(right.steps());
        let has_key_holes =
            [&left, &right].iter().any(|own| own.as_map().is_some_and(|map| !map.is_ordered()));
        let pairs = if has_key_holes { steps_for_pairs(left.width(), right.width()) } else { 0 };
        self.budget.spend(least + pairs, span)?;
        let result = match left.equals(&right) {
            Ok(same) => (same == equal).into(),
            Err(unknown) => {
                self.budget.charge(left.steps() + right.steps());
                self.note_comparison(&left, &right);
                self.note_comparison(&right, &left);
                unknown_result(unknown, (equal, &left, &right))
            }
        };
        let result = computed(result, span, [&left, &right]);
        // Whether a stand-in is null does not depend on what it stands in for.
        let certain = if left.is_null() || right.is_null() { Marks::ASSUMED } else { Marks::NONE };
        Ok(Value { marks: result.marks.without(certain), ..result })
    }

    fn arithmetic(
        &self,
        operator: Operator,
        [left, right]: &[Expression; 2],
        span: Span,
        context: &Context,
    ) -> Outcome {
        let left = self.primitive(left, &Type::Number, context)?;
        let right = self.primitive(right, &Type::Number, context)?;
        let result = match (number(&left), number(&right)) {
            (Ok(first), Ok(second)) => apply(operator, first, second),
            (Err(unknown), _) | (_, Err(unknown)) => {
                unknown.map(|unknown| unknown_result(unknown, (operator.as_str(), &left, &right)))
            }
        };
        let result = result.ok_or_else(|| {
            match number(&left) {
                Ok(dividend) if dividend.is_zero() => {
                    Error::new(span, "zero cannot be divided by zero")
                }
                _ => Error::not_finite(span),
            }
            .caused_by(left.marks | right.marks)
        })?;
        Ok(computed(result, span, [&left, &right]))
    }
}

fn apply(operator: Operator, first: &Number, second: &Number) -> Option<Value> {
    let comparison = |holds: bool| Some(Value::from(holds));
    match operator {
        Operator::Less => comparison(first < second),
        Operator::LessEq => comparison(first <= second),
        Operator::Greater => comparison(first > second),
        Operator::GreaterEq => comparison(first >= second),
        Operator::Plus => first.checked_add(second).map(Value::from),
        Operator::Minus => first.checked_sub(second).map(Value::from),
        Operator::Mul => first.checked_mul(second).map(Value::from),
        Operator::Div => first.checked_div(second).map(Value::from),
        Operator::Mod => first.checked_rem(second).map(Value::from),
        Operator::And | Operator::Or | Operator::Eq | Operator::NotEq => None,
    }
}

fn number(value: &Value) -> Result<&Number, Option<&Unknown>> {
    if let Kind::Number(number) = &value.kind { Ok(number) } else { Err(value.as_unknown()) }
}

fn unknown_result(unknown: &Unknown, operation: impl std::hash::Hash) -> Value {
    unknown.derive(operation).refined(Refinement::NotNull).into()
}

fn computed<const N: usize>(result: Value, span: Span, operands: [&Value; N]) -> Value {
    let marks = operands.iter().map(|operand| operand.deep_marks()).collect::<Marks>();
    Value { origin: Origin::derived(span, operands), marks: marks.inherited(), ..result }
}
