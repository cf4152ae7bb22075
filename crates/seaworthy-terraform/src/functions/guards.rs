//! `try` and `can`, which take expressions rather than values.

use seaworthy_source::Span;

use crate::eval::{Context, Error, Evaluator, Outcome};
use crate::syntax::FunctionCall;
use crate::{Cause, Kind, Marks, Refinement, Value};

pub(super) const NAMES: [&str; 2] = ["can", "try"];

pub(super) fn call(
    evaluator: &Evaluator,
    name: &str,
    written: &FunctionCall,
    span: Span,
    context: &Context,
) -> Outcome {
    let is_can = name == "can";
    if written.arguments.is_empty() || (is_can && written.arguments.len() > 1) {
        return Err(Error::new(span, format!("{name}: wrong number of arguments")));
    }
    let mut marks = Marks::NONE;
    for argument in &written.arguments {
        let (value, doubtful) = match evaluator.attempt(argument, context) {
            (Ok(value), doubtful) => (value, doubtful),
            (Err(error), _) if error.uncatchable => return Err(error),
            (Err(error), _) => {
                marks = marks | if error.rests_on_stand_in { Marks::ASSUMED } else { Marks::NONE };
                continue;
            }
        };
        evaluator.budget.charge(if doubtful { value.steps() } else { 0 });
        let doubt = || match value.first_unknown() {
            Some(unknown) => Value::from(unknown.derive((name, &value))),
            None => evaluator.fresh_unknown(Cause::Function { name: name.into() }, span),
        };
        let result = match (is_can, &value.kind) {
            (true, _) if doubtful => not_null(doubt()),
            (true, _) => true.into(),
            // An unknown stands for whichever argument succeeds, so it keeps its identity.
            (false, Kind::Unknown(unknown)) if doubtful && unknown.is(Refinement::NotNull) => {
                doubt()
            }
            (false, Kind::Unknown(_)) => value.clone(),
            (false, _) if doubtful => value.replaced_by(doubt()).marked(value.deep_marks()),
            (false, _) => value.clone(),
        };
        return Ok(result.marked(marks));
    }
    if is_can {
        return Ok(Value::from(false).marked(marks));
    }
    Err(Error::new(span, "try: no expression succeeded").caused_by(marks))
}

fn not_null(value: Value) -> Value {
    value.as_unknown().cloned().map_or(value, |unknown| unknown.refined(Refinement::NotNull).into())
}
