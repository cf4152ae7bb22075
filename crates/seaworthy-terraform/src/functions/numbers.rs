//! Functions on numbers.

use num_bigint::{BigInt, Sign};

use super::call::items_of;
use super::{Answer, Call, Function, MANY, Order, Stop};
use crate::{Number, Value};

const MAX_PARSED_DIGITS: usize = 1 << 15;

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("abs", 1..=1, abs),
    Function::new("ceil", 1..=1, |call| Ok(call.number(0)?.ceiling().into())),
    Function::new("floor", 1..=1, |call| Ok(call.number(0)?.floor().into())),
    Function::new("log", 2..=2, log),
    Function::new("max", 1..=MANY, |call| extreme(call, Number::gt)).order(Order::Free),
    Function::new("min", 1..=MANY, |call| extreme(call, Number::lt)).order(Order::Free),
    Function::new("parseint", 2..=2, parseint),
    Function::new("pow", 2..=2, pow),
    Function::new("signum", 1..=1, |call| Ok(call.integer(0)?.signum().into())),
    Function::new("sum", 1..=1, sum),
];

fn abs(call: &Call<'_>) -> Answer {
    let number = call.number(0)?;
    Ok(if number.has_minus_sign() { number.negated() } else { number }.into())
}

/// The argument that wins keeps its origin.
fn extreme(call: &Call<'_>, beats: fn(&Number, &Number) -> bool) -> Answer {
    let (mut best, mut source) = (call.number(0)?, call.argument(0));
    for argument in call.arguments_from(1) {
        let number = call.number_of(argument)?;
        if beats(&number, &best) {
            (best, source) = (number, argument);
        }
    }
    Ok(source.replaced_by(best))
}

fn sum(call: &Call<'_>) -> Answer {
    let items = items_of(call.argument(0))?;
    let (first, rest) = items.split_first().ok_or_else(|| Stop::invalid("the list is empty"))?;
    let mut total = call.number_of(first)?;
    for item in rest {
        total = call.finite(total.checked_add(&call.number_of(item)?))?;
    }
    Ok(total.into())
}

fn parseint(call: &Call<'_>) -> Answer {
    let written = call.argument(0);
    let written = written.as_text().ok_or_else(|| Stop::expected("a string", written))?.known()?;
    let base = u8::try_from(call.integer(1)?).ok().filter(|base| (2..=62).contains(base));
    let base = base.ok_or_else(|| Stop::invalid("the base must be from 2 to 62"))?;
    let digit = |byte: u8| match byte {
        b'0'..=b'9' => Some(byte - b'0'),
        b'a'..=b'z' => Some(byte - b'a' + 10),
        b'A'..=b'Z' => Some(byte - b'A' + if base > 36 { 36 } else { 10 }),
        _ => None,
    };
    let unsigned = written.strip_prefix(['+', '-']).unwrap_or(written);
    if unsigned.len() > MAX_PARSED_DIGITS {
        return call.finite(None).map(Value::from);
    }
    let sign = if written.starts_with('-') { Sign::Minus } else { Sign::Plus };
    let digits = unsigned.bytes().map(digit).collect::<Option<Vec<_>>>();
    let integer = digits
        .filter(|digits| !digits.is_empty())
        .and_then(|digits| BigInt::from_radix_be(sign, &digits, base.into()))
        .ok_or_else(|| Stop::invalid(format!("the string is no whole number in base {base}")))?;
    Ok(call.finite(Number::from_integer(integer))?.into())
}

fn floats(call: &Call<'_>) -> Answer<(f64, f64)> {
    call.number(0)?.to_f64().zip(call.number(1)?.to_f64()).ok_or_else(|| call.unsupported())
}

fn from_float(call: &Call<'_>, float: f64) -> Answer {
    if float.is_nan() {
        return Err(Stop::invalid("the result is not a real number"));
    }
    Ok(call.finite(Number::from_f64(float))?.into())
}

fn log(call: &Call<'_>) -> Answer {
    let (number, base) = floats(call)?;
    from_float(call, number.ln() / base.ln())
}

fn pow(call: &Call<'_>) -> Answer {
    let (base, power) = floats(call)?;
    let result = match call.number(1)?.to_i64() {
        Some(whole) if whole < 0 => by_squaring(base, whole.unsigned_abs()).recip(),
        Some(whole) => by_squaring(base, whole.unsigned_abs()),
        None if power.to_bits() == 0.5_f64.to_bits() => base.sqrt(),
        // The last digit depends on the processor that Terraform runs on.
        None => return Err(call.unsupported()),
    };
    from_float(call, result)
}

/// Rounds at the same steps as Go does, which `f64::powi` does not promise.
fn by_squaring(base: f64, power: u64) -> f64 {
    let squares = std::iter::successors(Some(base), |square| Some(square * square));
    let bits = (0..u64::BITS).map(|bit| power >> bit & 1 == 1);
    squares.zip(bits).filter_map(|(square, wanted)| wanted.then_some(square)).product()
}
