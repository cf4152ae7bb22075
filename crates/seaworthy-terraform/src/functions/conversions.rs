//! Functions that change a value's type or its marks.

use super::{Answer, Call, Function, Marking, Order, Stop};
use crate::{Marks, Type, Value};

pub(super) const FUNCTIONS: &[Function] = &[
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

fn to(call: &Call<'_>, wanted: &Type) -> Answer {
    let converted = call.convert(call.argument(0), wanted)?;
    if let crate::Kind::Unknown(unknown) = &converted.kind {
        call.evaluator.doubt(unknown.clone());
    }
    Ok(converted)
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
