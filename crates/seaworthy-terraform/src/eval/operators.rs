use seaworthy_source::Span;

use super::{Context, Error, Evaluator, Outcome};
use crate::syntax::{Expression, Operator};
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
        let left = self.condition(left, context)?;
        if left.holds.as_ref().is_ok_and(|holds| *holds == decisive) {
            return Ok(computed(decisive.into(), span, [&left.value]));
        }
        let right = match (self.condition(right, context), &left.holds) {
            (Err(error), Err(unknown)) if !error.uncatchable => {
                return Ok(computed(self.doubt(unknown.derive(decisive)), span, [&left.value]));
            }
            (right, _) => right?,
        };
        let result = match (&left.holds, &right.holds) {
            (_, Ok(holds)) if *holds == decisive => decisive.into(),
            (Err(unknown), _) | (_, Err(unknown)) => {
                unknown_result(unknown, (decisive, &left.value, &right.value))
            }
            _ => (!decisive).into(),
        };
        Ok(computed(result, span, [&left.value, &right.value]))
    }

    fn equality(
        &self,
        equal: bool,
        [left, right]: &[Expression; 2],
        span: Span,
        context: &Context,
    ) -> Outcome {
        let (left, right) = (self.evaluate(left, context)?, self.evaluate(right, context)?);
        let result = match left.equals(&right) {
            Ok(same) => (same == equal).into(),
            Err(unknown) => {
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
        let result = result.ok_or_else(|| Error::new(span, "the result is not a finite number"))?;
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
