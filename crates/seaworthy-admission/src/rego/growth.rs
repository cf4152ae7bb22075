//! Bounds what the built-in functions of one evaluation build. regorus looks at the clock only
//! between calls, and one call can ask for any amount of memory.

use std::cell::Cell;

use anyhow::{Result, ensure};
use ipnet::IpNet;
use regorus::Value;

const MAX_MIB: usize = 32;
const BYTES_PER_VALUE: usize = 64;

thread_local! {
    /// The crate gives a function no way to reach the evaluation that calls it.
    static LEFT: Cell<usize> = const { Cell::new(0) };
}

/// Gives the bytes that a call may build, from its operands.
type Estimate = fn(&[Value]) -> usize;

/// The functions whose result may be larger than any of their operands.
pub(super) const FUNCTIONS: [(&str, Estimate); 23] = [
    ("array.concat", |all| all.iter().map(|own| members(own) * BYTES_PER_VALUE).sum()),
    ("base64.encode", written),
    ("base64url.encode", written),
    ("base64url.encode_no_pad", written),
    ("bits.lsh", |all| all.get(1).and_then(number).map_or(0, amount)),
    ("concat", |all| match all {
        [separator, items] => written(all).saturating_add(length(separator) * members(items)),
        _ => 0,
    }),
    ("glob.quote_meta", written),
    ("hex.encode", written),
    ("indexof_n", cut),
    ("json.marshal", written),
    ("json.marshal_with_options", |all| {
        written(all).saturating_mul(1 + all.last().map_or(0, size))
    }),
    ("net.cidr_expand", |all| match all {
        [Value::String(range)] if let Ok(range) = range.parse::<IpNet>() => {
            let bits = range.max_prefix_len() - range.prefix_len();
            2_usize.saturating_pow(bits.into()).saturating_mul(BYTES_PER_VALUE)
        }
        _ => 0,
    }),
    ("numbers.range", range),
    ("numbers.range_step", range),
    ("regex.replace", |all| match all {
        [text, _, new] => (length(text) + 1).saturating_mul(length(new) + 1),
        _ => 0,
    }),
    ("regex.split", cut),
    ("replace", |all| match all {
        [Value::String(text), Value::String(old), new] => {
            text.matches(&**old).count().saturating_mul(length(new)).saturating_add(text.len())
        }
        _ => 0,
    }),
    ("split", |all| match all {
        [Value::String(text), Value::String(separator)] => {
            text.matches(&**separator).count() * BYTES_PER_VALUE + text.len()
        }
        _ => 0,
    }),
    ("sprintf", written),
    ("strings.replace_n", |all| {
        all.iter().map(size).fold(1, usize::saturating_mul) / BYTES_PER_VALUE
    }),
    ("urlquery.encode", written),
    ("urlquery.encode_object", written),
    ("yaml.marshal", written),
];

pub(super) fn start_evaluation() {
    LEFT.set(MAX_MIB << 20);
}

/// Pays for a call before it is made.
pub(super) fn spend(estimate: Estimate, operands: &[Value]) -> Result<()> {
    let bytes = estimate(operands);
    ensure!(bytes <= LEFT.get(), "it builds more than the limit of {MAX_MIB} MiB");
    LEFT.set(LEFT.get() - bytes);
    Ok(())
}

fn written(operands: &[Value]) -> usize {
    operands.iter().map(size).sum()
}

fn cut(operands: &[Value]) -> usize {
    operands.iter().map(length).sum::<usize>() * BYTES_PER_VALUE
}

fn range(operands: &[Value]) -> usize {
    let at = |position: usize| operands.get(position).and_then(number);
    let count = at(0).zip(at(1)).map_or(0.0, |(from, to)| (to - from) / at(2).unwrap_or(1.0));
    amount(count).saturating_mul(BYTES_PER_VALUE)
}

/// Values share their members, so the count stops once it is past what is left.
fn size(value: &Value) -> usize {
    fn add(value: &Value, total: &mut usize, most: usize) -> bool {
        *total += BYTES_PER_VALUE + length(value);
        *total <= most
            && match value {
                Value::Array(items) => items.iter().all(|own| add(own, total, most)),
                Value::Set(items) => items.iter().all(|own| add(own, total, most)),
                Value::Object(members) => {
                    members.iter().all(|(key, own)| add(key, total, most) && add(own, total, most))
                }
                _ => true,
            }
    }
    let mut total = 0;
    add(value, &mut total, LEFT.get());
    total
}

fn length(value: &Value) -> usize {
    if let Value::String(text) = value { text.len() } else { 0 }
}

fn members(value: &Value) -> usize {
    match value {
        Value::Array(items) => items.len(),
        Value::Set(items) => items.len(),
        _ => 0,
    }
}

fn number(value: &Value) -> Option<f64> {
    let Value::Number(number) = value else { return None };
    Some(number.as_f64().unwrap_or(f64::MAX))
}

#[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "it saturates")]
fn amount(number: f64) -> usize {
    number.abs() as usize
}
