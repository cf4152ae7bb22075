//! Kubernetes' libraries for lists, sets, patterns, amounts and versions.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::sync::Arc;

use cel::common::types::{
    CelBool, CelInt, CelList, CelMap, DYN_TYPE, LIST_TYPE, MAP_TYPE, NULL_TYPE, Type,
};
use cel::common::value::{CowVal, Val};
use cel::objects::{Key, Opaque};
use cel::{DeclarationError, Env, ExecutionError, Value};
use regex::Regex;
use semver::Version;

use crate::Quantity;

/// Declares a function whose body takes its operands as a slice, and gives nothing when they do
/// not suit it. A method's target is its first operand.
macro_rules! declare {
    ($env:ident, $name:literal / $arity:literal, $pattern:pat => $body:expr) => {
        $env.add_overload($name, concat!($name, $arity), $crate::expression::library::anything($arity), declare!(@ $name, $pattern => $body))?
    };
    ($env:ident, $target:ident . $name:literal / $arity:literal, $pattern:pat => $body:expr) => {
        $env.add_member_overload($name, concat!(".", $name, $arity), $target, $crate::expression::library::anything($arity), declare!(@ $name, $pattern => $body))?
    };
    (@ $name:literal, $pattern:pat => $body:expr) => {
        |operands| {
            $crate::expression::library::call($name, &operands, |values| match values {
                $pattern => Some(Value::from($body)),
                _ => None,
            })
        }
    };
}
pub(super) use declare;

/// A value of one of the libraries' own types.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Special<T>(T);

impl<T: Eq + std::fmt::Debug + Send + Sync + 'static> Opaque for Special<T> {
    fn runtime_type_name(&self) -> &str {
        std::any::type_name::<T>()
    }
}

pub(super) fn wrap<T: Eq + std::fmt::Debug + Send + Sync + 'static>(inner: T) -> Value {
    Value::Opaque(Arc::new(Special(inner)))
}

pub(super) fn unwrap<T: Eq + std::fmt::Debug + Send + Sync + 'static>(value: &Value) -> Option<&T> {
    let Value::Opaque(opaque) = value else { return None };
    opaque.downcast_ref::<Special<T>>().map(|special| &special.0)
}

pub(super) fn anything(operands: usize) -> Vec<Type> {
    (0..operands).map(|_| DYN_TYPE).collect()
}

pub(super) fn call<'b, 'v>(
    name: &str,
    operands: &[CowVal<'b, 'v>],
    body: fn(&[Value]) -> Option<Value>,
) -> Result<CowVal<'b, 'v>, ExecutionError> {
    let values = operands.iter().map(|own| Value::try_from(own.as_ref()));
    let result = body(&values.collect::<Result<Vec<_>, _>>()?);
    let result =
        result.ok_or_else(|| ExecutionError::function_error(name, "unsuitable operand"))?;
    Ok(CowVal::Owned(Box::<dyn Val>::try_from(result)?))
}

pub(super) fn add_to(env: &mut Env) -> Result<(), DeclarationError> {
    internals(env)?;
    collections(env)?;
    declare!(env, DYN_TYPE."find"/1, [Value::String(text), Value::String(pattern)] => {
        Regex::new(pattern).ok()?.find(text).map_or("", |found| found.as_str()).to_owned()
    });
    declare!(env, DYN_TYPE."findAll"/1, [text, pattern] => find_all(text, pattern, -1)?);
    declare!(env, DYN_TYPE."findAll"/2, [text, pattern, Value::Int(most)] => find_all(text, pattern, *most)?);

    declare!(env, "quantity"/1, [Value::String(text)] => wrap(Quantity::parse(text)?));
    declare!(env, "isQuantity"/1, [Value::String(text)] => Quantity::parse(text).is_some());
    declare!(env, DYN_TYPE."isInteger"/0, [own] => amount(own)?.whole().is_some());
    declare!(env, DYN_TYPE."asInteger"/0, [own] => amount(own)?.whole()?);
    declare!(env, DYN_TYPE."asApproximateFloat"/0, [own] => amount(own)?.approximately());
    declare!(env, DYN_TYPE."sign"/0, [own] => amount(own)?.cmp(&0.into()) as i64);
    declare!(env, DYN_TYPE."add"/1, [own, other] => wrap(amount(own)?.plus(amount(other)?)));
    declare!(env, DYN_TYPE."sub"/1, [own, other] => wrap(amount(own)?.minus(amount(other)?)));

    declare!(env, "semver"/1, [Value::String(text)] => wrap(version(text, false)?));
    declare!(env, "semver"/2, [Value::String(text), Value::Bool(lax)] => wrap(version(text, *lax)?));
    declare!(env, "isSemver"/1, [Value::String(text)] => version(text, false).is_some());
    declare!(env, "isSemver"/2, [Value::String(text), Value::Bool(lax)] => version(text, *lax).is_some());
    declare!(env, DYN_TYPE."major"/0, [own] => unwrap::<Version>(own)?.major.cast_signed());
    declare!(env, DYN_TYPE."minor"/0, [own] => unwrap::<Version>(own)?.minor.cast_signed());
    declare!(env, DYN_TYPE."patch"/0, [own] => unwrap::<Version>(own)?.patch.cast_signed());

    declare!(env, DYN_TYPE."compareTo"/1, [own, other] => order(own, other)? as i64);
    declare!(env, DYN_TYPE."isLessThan"/1, [own, other] => order(own, other)?.is_lt());
    declare!(env, DYN_TYPE."isGreaterThan"/1, [own, other] => order(own, other)?.is_gt());
    Ok(())
}

fn collections(env: &mut Env) -> Result<(), DeclarationError> {
    declare!(env, LIST_TYPE."isSorted"/0, [Value::List(items)] => items.is_sorted());
    declare!(env, LIST_TYPE."min"/0, [Value::List(items)] => extreme(items, Ordering::Less)?);
    declare!(env, LIST_TYPE."max"/0, [Value::List(items)] => extreme(items, Ordering::Greater)?);
    declare!(env, LIST_TYPE."sum"/0, [Value::List(items)] => match items.split_first() {
        Some((first, rest)) => rest.iter().try_fold(first.clone(), |sum, own| (sum + own.clone()).ok())?,
        None => Value::Int(0),
    });
    declare!(env, LIST_TYPE."indexOf"/1, [Value::List(items), wanted] => {
        place(items.iter().position(|own| own == wanted))
    });
    declare!(env, LIST_TYPE."lastIndexOf"/1, [Value::List(items), wanted] => {
        place(items.iter().rposition(|own| own == wanted))
    });
    declare!(env, "sets.contains"/2, [Value::List(own), Value::List(other)] => covers(own, other));
    declare!(env, "sets.equivalent"/2, [Value::List(own), Value::List(other)] => {
        covers(own, other) && covers(other, own)
    });
    declare!(env, "sets.intersects"/2, [Value::List(own), Value::List(other)] => {
        other.iter().any(|item| own.contains(item))
    });
    Ok(())
}

/// The functions that rewritten expressions call.
fn internals(env: &mut Env) -> Result<(), DeclarationError> {
    fn are_equal(sides: &[CowVal<'_, '_>]) -> bool {
        matches!(sides, [left, right] if left.equals(right.as_ref()) || right.equals(left.as_ref()))
    }
    env.add_overload("_equal", "_equal", anything(2), |sides| {
        Ok(CowVal::owned(CelBool::from(are_equal(&sides))))
    })?;
    env.add_overload("_unequal", "_unequal", anything(2), |sides| {
        Ok(CowVal::owned(CelBool::from(!are_equal(&sides))))
    })?;
    // In Kubernetes, `has(null.field)` is false.
    env.add_overload("_nullAsEmpty", "_nullAsEmpty", vec![DYN_TYPE], |mut operands| {
        let holder = operands.swap_remove(0);
        let is_null = holder.get_type() == &NULL_TYPE;
        Ok(if is_null { CowVal::owned(CelMap::from(HashMap::new())) } else { holder })
    })?;
    env.add_overload("_pairs", "_pairs", vec![DYN_TYPE], pairs)?;
    declare!(env, "_map"/1, [Value::List(pairs)] => {
        let entries = pairs.iter().map(|pair| {
            let Value::List(pair) = pair else { return None };
            Some((pair.first()?.clone().try_into().ok()?, pair.get(1)?.clone()))
        });
        entries.collect::<Option<HashMap<Key, Value>>>()?
    });
    Ok(())
}

/// Each key of a map or index of a list, with its value.
fn pairs<'b, 'v>(mut operands: Vec<CowVal<'b, 'v>>) -> Result<CowVal<'b, 'v>, ExecutionError> {
    let collection = operands.swap_remove(0);
    let unsuitable = || ExecutionError::function_error("a loop", "not a list or a map");
    let (items, members) =
        collection.as_iterable().zip(collection.as_indexer()).ok_or_else(unsuitable)?;
    let (mut items, mut pairs) = (items.iter(), Vec::<Box<dyn Val + 'v>>::new());
    while let Some(item) = items.next() {
        let pair = if collection.get_type() == &MAP_TYPE {
            vec![item.clone_as_boxed(), members.get(item)?.into_owned()]
        } else {
            vec![Box::new(CelInt::from(place(Some(pairs.len())))), item.clone_as_boxed()]
        };
        pairs.push(Box::new(CelList::from(pair)));
    }
    Ok(CowVal::owned(CelList::from(pairs)))
}

fn find_all(text: &Value, pattern: &Value, most: i64) -> Option<Vec<String>> {
    let (Value::String(text), Value::String(pattern)) = (text, pattern) else { return None };
    let (pattern, most) = (Regex::new(pattern).ok()?, usize::try_from(most).unwrap_or(usize::MAX));
    Some(pattern.find_iter(text).take(most).map(|found| found.as_str().to_owned()).collect())
}

fn amount(value: &Value) -> Option<Quantity> {
    if let Value::Int(number) = value { Some((*number).into()) } else { unwrap(value).copied() }
}

/// A `lax` one may have a `v`, leading zeros, and no minor or patch number.
fn version(text: &str, lax: bool) -> Option<Version> {
    let text = if lax { text.strip_prefix('v').unwrap_or(text) } else { text };
    let (core, rest) = text.split_at(text.find(['-', '+']).unwrap_or(text.len()));
    let mut numbers = core.split('.').map(|own| own.parse().ok()).collect::<Option<Vec<u64>>>()?;
    numbers.resize(numbers.len().max(3), 0);
    let normal = numbers.iter().map(u64::to_string).collect::<Vec<_>>().join(".") + rest;
    let version = Version::parse(if lax { &normal } else { text }).ok()?;
    Some(Version { build: semver::BuildMetadata::EMPTY, ..version })
}

fn order(own: &Value, other: &Value) -> Option<Ordering> {
    match unwrap::<Version>(own) {
        Some(own) => Some(own.cmp(unwrap(other)?)),
        None => Some(unwrap::<Quantity>(own)?.cmp(unwrap(other)?)),
    }
}

fn extreme(items: &[Value], side: Ordering) -> Option<Value> {
    let (first, rest) = items.split_first()?;
    let further = |best, own| Some(if Value::partial_cmp(own, best)? == side { own } else { best });
    rest.iter().try_fold(first, further).cloned()
}

fn covers(own: &[Value], other: &[Value]) -> bool {
    other.iter().all(|item| own.contains(item))
}

fn place(index: Option<usize>) -> i64 {
    index.and_then(|index| i64::try_from(index).ok()).unwrap_or(-1)
}
