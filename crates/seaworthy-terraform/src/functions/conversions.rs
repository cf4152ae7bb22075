//! Functions that change a value's type or its marks.

use seaworthy_source::Span;

use super::{Answer, Call, Function, Marking, Order, Stop};
use crate::eval::{Context, Error, Evaluator, Outcome};
use crate::syntax::FunctionCall;
use crate::{Kind, Marks, Type, Value};

/// Not in the table, because its second argument is a type and no value.
pub(super) const CONVERT: &str = "convert";

pub(super) const FUNCTIONS: &[Function] = &[
    of_one("ephemeralasnull", ephemeralasnull),
    of_one("issensitive", issensitive),
    of_one("nonsensitive", |call| Ok(revealed(call.argument(0)))),
    of_one("sensitive", |call| Ok(hidden(call))),
    of_one("tobool", |call| to(call, &Type::Bool)),
    of_one("tolist", |call| to(call, &Type::List(Type::Any.into()))),
    of_one("tomap", |call| to(call, &Type::Map(Type::Any.into()))),
    of_one("tonumber", |call| to(call, &Type::Number)),
    of_one("toset", |call| to(call, &Type::Set(Type::Any.into()))),
    of_one("tostring", |call| to(call, &Type::String)),
];

const fn of_one(name: &'static str, run: fn(&Call<'_>) -> Answer) -> Function {
    Function::new(name, 1..=1, run).marking(Marking::Own).order(Order::Free)
}

pub(super) fn convert(
    evaluator: &Evaluator,
    written: &FunctionCall,
    span: Span,
    context: &Context,
) -> Outcome {
    let [value, wanted] = written.arguments.as_slice() else {
        return Err(Error::new(span, "convert: a value and a type are required"));
    };
    let (value, wanted) = (evaluator.evaluate(value, context)?, evaluator.type_expression(wanted)?);
    let converted = evaluator.converter().convert(&value, &wanted);
    converted
        .map(|value| doubted(evaluator, value))
        .map_err(|mismatch| Error::mismatch(span, CONVERT, &mismatch))
}

fn to(call: &Call<'_>, wanted: &Type) -> Answer {
    Ok(doubted(call.evaluator, call.convert(call.argument(0), wanted)?))
}

/// An unknown passes for any type, though its real value may not.
fn doubted(evaluator: &Evaluator, converted: Value) -> Value {
    if let Kind::Unknown(unknown) = &converted.kind {
        evaluator.doubt(unknown.clone());
    }
    converted
}

/// What is ephemeral is marked as sensitive, and cannot be told from it.
fn ephemeralasnull(call: &Call<'_>) -> Answer {
    let value = call.argument(0);
    if value.deep_marks().has(Marks::SENSITIVE) {
        Err(call.unsupported())
    } else {
        Ok(value.clone())
    }
}

fn issensitive(call: &Call<'_>) -> Answer {
    let value = call.argument(0);
    match value.as_unknown() {
        _ if value.marks.has(Marks::SENSITIVE) => Ok(true.into()),
        // A provider may declare an attribute sensitive.
        Some(unknown) => Err(Stop::from(unknown)),
        None => Ok(false.into()),
    }
}

fn revealed(value: &Value) -> Value {
    Value { marks: value.marks.without(Marks::SENSITIVE), ..value.clone() }
}

fn hidden(call: &Call<'_>) -> Value {
    let value = call.argument(0);
    for span in value.origin.span().into_iter().chain([call.span]) {
        call.evaluator.mark_secret(span);
    }
    value.clone().marked(Marks::SENSITIVE)
}
