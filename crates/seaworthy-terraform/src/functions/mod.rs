//! The built-in functions.
//!
//! A function reads its arguments through [`Call`], whose accessors convert them and stop with
//! [`Stop::Unknown`] at an unknown. So a function that uses `?` is right about unknowns without
//! thinking of them, and one that can say more asks for the value as it is.

mod call;
mod charsets;
mod collections;
mod conversions;
mod cost;
mod digests;
mod encodings;
mod files;
mod format;
mod guards;
mod json;
mod lists;
mod maps;
mod matching;
mod networks;
mod numbers;
mod opaque;
mod paths;
mod patterns;
mod places;
mod re2;
mod sets;
mod strings;
mod tables;
mod templates;
mod tfvars;
mod times;
mod yaml_reader;
mod yaml_writer;

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use seaworthy_source::{Span, closest};

use self::call::{Answer, Call, Stop};
use self::cost::Cost;
pub(crate) use self::patterns::Patterns;
use crate::eval::{Context, Error, Evaluator, Outcome};
use crate::syntax::FunctionCall;
use crate::{Cause, Marks, Origin, Refinement, Value};

/// The work of telling how alike two names are, for a suggestion.
const STEPS_TO_COMPARE_NAMES: usize = 2;

const FAMILIES: &[&[Function]] = &[
    charsets::FUNCTIONS,
    collections::FUNCTIONS,
    conversions::FUNCTIONS,
    digests::FUNCTIONS,
    encodings::FUNCTIONS,
    files::FUNCTIONS,
    format::FUNCTIONS,
    json::FUNCTIONS,
    lists::FUNCTIONS,
    maps::FUNCTIONS,
    networks::FUNCTIONS,
    numbers::FUNCTIONS,
    opaque::FUNCTIONS,
    paths::FUNCTIONS,
    patterns::FUNCTIONS,
    sets::FUNCTIONS,
    strings::FUNCTIONS,
    tables::FUNCTIONS,
    templates::FUNCTIONS,
    tfvars::FUNCTIONS,
    times::FUNCTIONS,
    yaml_reader::FUNCTIONS,
    yaml_writer::FUNCTIONS,
];

/// The end of the arity of a function that takes any number of arguments.
const MANY: usize = usize::MAX;

const MAY_GIVE_NULL: &[&str] = &[
    "ephemeralasnull",
    "element",
    "jsondecode",
    "lookup",
    "one",
    "regex",
    "templatefile",
    "yamldecode",
];

static BY_NAME: LazyLock<FxHashMap<&str, &Function>> = LazyLock::new(|| {
    FAMILIES.iter().copied().flatten().map(|function| (function.name, function)).collect()
});

struct Function {
    name: &'static str,
    arity: RangeInclusive<usize>,
    marking: Marking,
    order: Order,
    cost: Cost,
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

/// Which of its inputs a function cannot take in an unknown order.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Order {
    /// Any list, however deep in an argument.
    Deep,
    /// Only a list that is itself an argument.
    Outermost,
    /// Only the arguments themselves, when `...` spreads them.
    Arguments,
    /// None: the order does not matter, or the function deals with it.
    Free,
}

impl Function {
    const fn new(
        name: &'static str,
        arity: RangeInclusive<usize>,
        run: fn(&Call<'_>) -> Answer,
    ) -> Self {
        Self { name, arity, marking: Marking::Deep, order: Order::Deep, cost: Cost::Whole(2), run }
    }

    const fn marking(mut self, marking: Marking) -> Self {
        self.marking = marking;
        self
    }

    const fn order(mut self, order: Order) -> Self {
        self.order = order;
        self
    }

    const fn cost(mut self, cost: Cost) -> Self {
        self.cost = cost;
        self
    }

    /// It moves members about without looking into them.
    const fn structural(self, order: Order) -> Self {
        self.marking(Marking::Shallow).order(order).cost(Cost::Members)
    }
}

/// The name of every function that is built in.
pub fn function_names() -> Vec<&'static str> {
    let mut names: Vec<_> =
        BY_NAME.keys().chain(&guards::NAMES).chain([&conversions::CONVERT]).copied().collect();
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
    if name == conversions::CONVERT {
        return conversions::convert(evaluator, written, span, context);
    }
    let arguments = written.arguments.iter().map(|argument| evaluator.evaluate(argument, context));
    let mut arguments = arguments.collect::<Outcome<Vec<_>>>()?;
    let function = BY_NAME.get(name).copied();
    let spread = if written.spreads { spread(&mut arguments) } else { Ok(Marks::NONE) };
    evaluator.budget.spend(arguments.len(), span)?;
    let spread_marks = spread.as_ref().map_or(Marks::NONE, |marks| *marks);
    let call = Call { evaluator, context, name, span, arguments: &arguments, spread_marks };
    let answer =
        spread.and_then(|_| function.map_or_else(|| foreign(&call), |own| run(own, &call)));
    conclude(&call, function.map_or(Marking::Deep, |own| own.marking), answer)
}

/// Replaces the last argument by its items, and gives its marks. An unknown is left in place.
fn spread(arguments: &mut Vec<Value>) -> Answer<Marks> {
    let Some(last) = arguments.last().cloned() else { return Ok(Marks::NONE) };
    let items = call::items_of(&last)?;
    arguments.pop();
    arguments.extend(items);
    Ok(last.marks)
}

fn run(function: &Function, call: &Call<'_>) -> Answer {
    let given = call.arguments.len();
    if !function.arity.contains(&given) && !call.spread_marks.has(Marks::COLLAPSIBLE) {
        let amount = if given < *function.arity.start() { "few" } else { "many" };
        return Err(Stop::invalid(format!("too {amount} arguments")));
    }
    let arguments = call.arguments.iter();
    let marks = match function.order {
        Order::Deep => call.spread_marks | arguments.map(Value::deep_marks).collect(),
        Order::Outermost => call.spread_marks | arguments.map(|each| each.marks).collect(),
        Order::Arguments => call.spread_marks,
        Order::Free => Marks::NONE,
    };
    if marks.has(Marks::UNORDERED) || !function.arity.contains(&given) {
        return Err(call.unknown_order());
    }
    call.spend(function.cost.of_arguments(call))?;
    let result = (function.run)(call)?;
    call.spend(function.cost.of_result(&result)).map(|()| result)
}

/// A provider's function, or one that is newer than this table. Neither is an error.
fn foreign(call: &Call<'_>) -> Answer {
    call.spend(Cost::Whole(2).of_arguments(call) + STEPS_TO_COMPARE_NAMES * BY_NAME.len())?;
    if let Some(value) = call.evaluator.provider_function(call.name, call.arguments) {
        return Ok(value);
    }
    if let Some(meant) = closest(call.name, function_names()).filter(|_| !call.name.contains("::"))
    {
        let message = format!("there is no function `{}`; did you mean `{meant}`?", call.name);
        return Err(Stop::Error(Error::uncatchable(call.span, message)));
    }
    let cause = Cause::Function { name: call.name.into() };
    Err(Stop::Unknown(call.evaluator.unknown(call.name, cause, Some(call.span))))
}

fn conclude(call: &Call<'_>, marking: Marking, answer: Answer) -> Outcome {
    let spread = call.spread_marks.inherited();
    let deep = spread | call.arguments.iter().map(Value::deep_marks).collect::<Marks>().inherited();
    let mut value = match answer {
        Ok(value) => value.marked(spread).marked(match marking {
            Marking::Deep => deep,
            Marking::Shallow => call.arguments.iter().map(|each| each.marks.inherited()).collect(),
            Marking::Own => Marks::NONE,
        }),
        Err(Stop::Unknown(unknown)) => {
            call.evaluator.budget.spend(Cost::Whole(1).of_arguments(call), call.span)?;
            let result = unknown.derive((call.name, call.arguments));
            let never_null = BY_NAME.contains_key(call.name) && !MAY_GIVE_NULL.contains(&call.name);
            let certain = if never_null { Refinement::NotNull } else { Refinement::Nothing };
            call.evaluator.doubt(result.refined(certain)).marked(deep)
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
