use seaworthy_source::Span;

use super::error::{MAX_VALUE_DEPTH, within_limits};
use super::{Context, Error, Evaluator, Outcome};
use crate::syntax::{Expression, Form};
use crate::value::steps_for_pairs;
use crate::{Entry, Kind, Map, MapShape, Marks, Origin, Text, Type, Unknown, Value, functions};

impl Evaluator {
    pub(crate) fn evaluate(&self, expression: &Expression, context: &Context) -> Outcome {
        let span = expression.span;
        self.budget.spend(1, span)?;
        let outcome = super::with_stack(|| match &expression.form {
            Form::Literal(value) => Ok(value.clone()),
            Form::Template(parts) => self.template(parts, span, context),
            Form::Tuple(items) => {
                let items = items.iter().map(|item| self.evaluate(item, context));
                Ok(Value::tuple(items.collect::<Outcome<_>>()?))
            }
            Form::Object(entries) => self.object_literal(entries, span, context),
            Form::Reference(name, steps) => self.reference(name, steps, span, context),
            Form::Traversal(base, steps) => {
                self.traverse(self.evaluate(base, context)?, steps, span, context)
            }
            Form::Call(call) => functions::call(self, call, span, context),
            Form::Not(operand) => self.not(operand, span, context),
            Form::Negate(operand) => self.negate(operand, span, context),
            Form::Binary(operator, operands) => self.binary(*operator, operands, span, context),
            Form::Conditional(parts) => self.conditional(parts, span, context),
            Form::For(comprehension) => self.comprehension(comprehension, span, context),
        });
        // Whatever was cut short is worthless, be it a value or a failure.
        self.budget.check(span)?;
        let value = outcome?;
        if matches!(expression.form, Form::Call(_) | Form::Conditional(_)) {
            self.spend_on_type(&value, span)?;
        }
        within_limits(if value.origin.span().is_none() { value.at(span) } else { value }, span)
    }

    /// A null or an empty list weighs nothing, while its type may double and nest like a value.
    fn spend_on_type(&self, value: &Value, span: Span) -> Outcome<()> {
        let Some(of) = value.stated_type() else { return Ok(()) };
        let allowed = self.budget.left() + 1;
        let mut left = allowed;
        of.walk(MAX_VALUE_DEPTH, &mut left).ok_or_else(|| Error::too_deep(span))?;
        self.budget.spend(allowed - left, span)
    }

    /// Evaluates to a value of a primitive type, or an unknown; never to null.
    pub(super) fn primitive(
        &self,
        expression: &Expression,
        of: &Type,
        context: &Context,
    ) -> Outcome {
        let value = self.evaluate(expression, context)?;
        if value.is_null() {
            let message = format!("{} is required, not null", of.describe());
            return Err(Error::new(expression.span, message));
        }
        self.budget.spend(value.steps() - 1, expression.span)?;
        let converted = self.converter().convert(&value, of);
        converted.map_err(|mismatch| Error::new(expression.span, mismatch.to_string()))
    }

    pub(super) fn condition(
        &self,
        expression: &Expression,
        context: &Context,
    ) -> Outcome<Condition> {
        let value = self.primitive(expression, &Type::Bool, context)?;
        let holds = match &value.kind {
            Kind::Unknown(unknown) => Err(unknown.clone()),
            kind => Ok(matches!(kind, Kind::Bool(true))),
        };
        Ok(Condition { holds, value })
    }

    pub(super) fn key(&self, expression: &Expression, context: &Context) -> Outcome<(Text, Marks)> {
        let value = self.primitive(expression, &Type::String, context)?;
        Ok((value.to_text().unwrap_or_else(|| "".into()), value.marks))
    }

    fn object_literal(
        &self,
        entries: &[(Expression, Expression)],
        span: Span,
        context: &Context,
    ) -> Outcome {
        let mut marks = Marks::NONE;
        let entries = entries.iter().map(|(key, value)| {
            let (name, key_marks) = self.key(key, context)?;
            marks = marks | key_marks;
            Ok(Entry::new(name.written_at(key.span), self.evaluate(value, context)?))
        });
        let entries: Vec<_> = entries.collect::<Outcome<_>>()?;
        if entries.iter().any(|entry| !entry.key.is_known()) {
            let steps = entries.iter().map(|entry| entry.value.steps()).sum();
            self.budget.spend(steps_for_pairs(entries.len(), steps), span)?;
        }
        let object = Map::assigned(MapShape::Object, entries, None);
        Ok(Value::from(object).marked(marks))
    }

    fn conditional(&self, parts: &[Expression; 3], span: Span, context: &Context) -> Outcome {
        let [condition, then, otherwise] = parts;
        let Condition { holds, value: condition } = self.condition(condition, context)?;
        let (taken, other) = match holds {
            Ok(true) => (then, otherwise),
            Ok(false) => (otherwise, then),
            Err(unknown) => {
                let results = [then, otherwise].map(|result| self.evaluate(result, context).ok());
                return Ok(self.either(&condition, &unknown, &results, span));
            }
        };
        let value = self.evaluate(taken, context)?.marked(condition.marks);
        self.charge_for_members(&value);
        if matches!(value.kind, Kind::Unknown(_)) || value.has_open_object() {
            return Ok(value);
        }
        // The other result lends only its type, so its errors do not count.
        let (Ok(other), _) = self.attempt(other, context) else { return Ok(value) };
        self.charge_for_members(&other);
        let common = Type::unify([&value.type_of(), &other.type_of()]);
        match common.and_then(|to| self.converter().convert(&value, &to).ok()) {
            Some(converted) => Ok(converted),
            None if value.is_known() && other.is_known() => {
                Err(Error::new(span, "the two results have no type in common"))
            }
            None => Ok(value),
        }
    }

    fn charge_for_members(&self, value: &Value) {
        self.budget.charge(if value.width() == 0 { 0 } else { value.steps() });
    }

    /// The result of a choice that cannot be made.
    fn either(
        &self,
        by: &Value,
        unknown: &Unknown,
        results: &[Option<Value>; 2],
        span: Span,
    ) -> Value {
        let operands = || results.iter().flatten().chain([by]);
        operands().for_each(|operand| self.budget.charge_for(operand));
        let marks = operands().map(Value::deep_marks).collect::<Marks>().inherited();
        let value = match results {
            [Some(first), Some(second)] => first.or(second, unknown),
            _ => self.doubt(unknown.derive(results)),
        };
        if value.origin.span().is_some() {
            return value.marked(marks);
        }
        Value { origin: Origin::derived(span, operands()), marks, ..value }
    }
}

pub(super) struct Condition {
    pub(super) holds: Result<bool, Unknown>,
    pub(super) value: Value,
}
