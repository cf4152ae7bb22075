//! Functions on lists and sets.

use super::{Answer, Call, Function, Marking};
use crate::{Type, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("length", 1..=1, length).marking(Marking::Shallow).ignoring_order(),
    Function::new("toset", 1..=1, toset).marking(Marking::Own).ignoring_order(),
];

fn length(call: &Call<'_>) -> Answer {
    Ok(Value::from(call.list(0)?.items().len()))
}

fn toset(call: &Call<'_>) -> Answer {
    call.convert(&call.arguments[0], &Type::Set(Type::Any.into()))
}
