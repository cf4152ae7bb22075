//! Functions whose result is a string that only a run of Terraform can give.

use super::{Answer, Call, Function};
use crate::value::Format;
use crate::{Cause, Refinement, Text, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    // Go's compressor chooses other matches than any in Rust, so the bytes would differ.
    Function::new("base64gzip", 1..=1, base64gzip),
    Function::new("bcrypt", 1..=2, |call| call.text(0).map(|_| different_each_time(call))),
    Function::new("plantimestamp", 0..=0, |call| Ok(same_each_time(call).into())),
    Function::new("rsadecrypt", 2..=2, |call| Err(call.unsupported())),
    Function::new("timestamp", 0..=0, |call| Ok(different_each_time(call))),
    Function::new("uuid", 0..=0, |call| Ok(different_each_time(call))),
];

fn base64gzip(call: &Call<'_>) -> Answer {
    let plain = call.located_text(0)?;
    Ok(same_each_time(call).encoding(Format::GzipBase64, plain.into()).into())
}

fn same_each_time(call: &Call<'_>) -> Text {
    Text::hole(call.unknown(cause(call)).refined(Refinement::NotEmpty))
}

fn different_each_time(call: &Call<'_>) -> Value {
    let fresh = call.evaluator.fresh_unknown(cause(call), call.span);
    Text::hole(call.unknown(cause(call)).derive(fresh).refined(Refinement::NotEmpty)).into()
}

fn cause(call: &Call<'_>) -> Cause {
    Cause::Function { name: call.name.into() }
}
