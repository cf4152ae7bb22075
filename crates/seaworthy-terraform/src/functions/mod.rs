//! The built-in functions.
//!
//! A function reads its arguments through [`Call`], whose accessors convert them and stop with
//! [`Stop::Unknown`] at an unknown. So a function that uses `?` is right about unknowns without
//! thinking of them, and one that can say more asks for the value as it is.

mod call;
mod collections;
mod guards;

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use seaworthy_source::{Span, closest};

use self::call::{Answer, Call, Stop};
use crate::eval::{Context, Error, Evaluator, Outcome};
use crate::syntax::FunctionCall;
use crate::{Cause, Kind, Marks, Origin, Value};

const FAMILIES: &[&[Function]] = &[collections::FUNCTIONS];

static BY_NAME: LazyLock<FxHashMap<&str, &Function>> = LazyLock::new(|| {
    FAMILIES.iter().copied().flatten().map(|function| (function.name, function)).collect()
});

struct Function {
    name: &'static str,
    arity: RangeInclusive<usize>,
    marking: Marking,
    /// It gives the same answer for the items of a list in any order, or marks its own result.
    ignores_order: bool,
    run: fn(&Call<'_>) -> Answer,
}

/// Which marks of its arguments a function's result gets.
#[derive(Clone, Copy)]
enum Marking {
    /// All of them, however deep: the result may reveal anything in an argument.
    Deep,
    /// Only the outermost: members are moved, and keep their own.
    Shallow,
    /// None: the function marks its result itself.
    Own,
}

impl Function {
    const fn new(
        name: &'static str,
        arity: RangeInclusive<usize>,
        run: fn(&Call<'_>) -> Answer,
    ) -> Self {
        Self { name, arity, marking: Marking::Deep, ignores_order: false, run }
    }

    const fn marking(mut self, marking: Marking) -> Self {
        self.marking = marking;
        self
    }

    const fn ignoring_order(mut self) -> Self {
        self.ignores_order = true;
        self
    }
}

/// The name of every function that is built in.
pub fn function_names() -> Vec<&'static str> {
    let mut names: Vec<_> = BY_NAME.keys().chain(&guards::NAMES).copied().collect();
    names.sort_unstable();
    names
}

pub(crate) fn call(
    evaluator: &Evaluator,
    written: &FunctionCall,
    span: Span,
    context: &Context,
) -> Outcome {
    let name = written.name.strip_prefix("core::").unwrap_or(&written.name);
    if guards::NAMES.contains(&name) {
        return guards::call(evaluator, name, written, span, context);
    }
    let arguments = written.arguments.iter().map(|argument| evaluator.evaluate(argument, context));
    let mut arguments = arguments.collect::<Outcome<Vec<_>>>()?;
    let spread = if written.spreads { spread(evaluator, &mut arguments, span) } else { Ok(()) };
    let call = Call { evaluator, context, name, span, arguments: &arguments };
    let function = BY_NAME.get(name).copied();
    let answer =
        spread.and_then(|()| function.map_or_else(|| foreign(&call), |own| run(own, &call)));
    conclude(&call, function.map_or(Marking::Deep, |own| own.marking), answer)
}

/// Replaces the items argument by its items. On an unknown it is left in place.
fn spread(evaluator: &Evaluator, arguments: &mut Vec<Value>, span: Span) -> Result<(), Stop> {
    let Some(items) = arguments.last().cloned() else { return Ok(()) };
    match &items.kind {
        Kind::Unknown(unknown) => Err(unknown.into()),
        Kind::List(list) if items.marks.has(Marks::UNORDERED) && list.items().len() > 1 => {
            Err(Stop::Unknown(evaluator.unknown(&items, Cause::Order, Some(span))))
        }
        Kind::List(list) => {
            arguments.pop();
            arguments.extend(list.items().iter().map(|item| items.member(item)));
            Ok(())
        }
        _ => Err(Stop::invalid(format!("`...` needs a list, not {}", items.describe()))),
    }
}

fn run(function: &Function, call: &Call<'_>) -> Answer {
    let given = call.arguments.len();
    if !function.arity.contains(&given) {
        let amount = if given < *function.arity.start() { "few" } else { "many" };
        return Err(Stop::invalid(format!("too {amount} arguments")));
    }
    let unordered = |argument: &Value| argument.deep_marks().has(Marks::UNORDERED);
    if !function.ignores_order && call.arguments.iter().any(unordered) {
        return Err(call.unknown_order());
    }
    (function.run)(call)
}

/// A provider's function, or one that is newer than this table. Neither is an error.
fn foreign(call: &Call<'_>) -> Answer {
    if let Some(value) = call.evaluator.provider_function(call.name, call.arguments) {
        return Ok(value);
    }
    if let Some(meant) = closest(call.name, function_names()) {
        let message = format!("there is no function `{}`; did you mean `{meant}`?", call.name);
        return Err(Stop::Error(Error::limit(call.span, message)));
    }
    let cause = Cause::Function { name: call.name.into() };
    Err(Stop::Unknown(call.evaluator.unknown(call.name, cause, Some(call.span))))
}

fn conclude(call: &Call<'_>, marking: Marking, answer: Answer) -> Outcome {
    let deep = call.arguments.iter().map(Value::deep_marks).collect::<Marks>().inherited();
    let mut value = match answer {
        Ok(value) => value.marked(match marking {
            Marking::Deep => deep,
            Marking::Shallow => call.arguments.iter().map(|each| each.marks.inherited()).collect(),
            Marking::Own => Marks::NONE,
        }),
        Err(Stop::Unknown(unknown)) => {
            let result = unknown.derive((call.name, call.arguments));
            call.evaluator.doubt(result).marked(deep)
        }
        Err(Stop::Invalid(_)) if deep.has(Marks::SENSITIVE) => {
            return Err(Error::new(call.span, format!("{}: an argument is invalid", call.name)));
        }
        Err(Stop::Invalid(why)) => {
            return Err(Error::new(call.span, format!("{}: {why}", call.name)).caused_by(deep));
        }
        Err(Stop::Error(error)) => return Err(error),
    };
    if value.origin.span().is_none() {
        value.origin = Origin::derived(call.span, call.arguments);
    }
    Ok(value)
}
