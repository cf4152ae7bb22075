//! Ends an evaluation that runs away. The crate counts nothing, so calls that do are put around
//! the range of each loop, and around whatever goes into a larger value.

use cel::common::ast::{Expr, operators};
use cel::common::types::{CelBytes, CelList, CelMap, CelOptional, CelString, DYN_TYPE, LIST_TYPE};
use cel::common::value::Val;
use cel::{DeclarationError, Env, IdedExpr, Value};

use super::expand::{children, pass_through};
use super::library::declare;
use super::values::Watch;

const BYTES_PER_STEP: usize = 32;
/// Their results are as large as a number says, or many times their operands.
const EXPANDING: [&str; 6] = ["_pairs", "findAll", "format", "quote", "range", "split"];

pub(super) fn meter(tree: &mut IdedExpr) {
    children(tree).into_iter().for_each(meter);
    match &mut tree.expr {
        Expr::Comprehension(each) => pass_through("_iterate", &mut each.iter_range),
        Expr::List(_) | Expr::Map(_) => children(tree).into_iter().for_each(copy),
        Expr::Call(call) if call.func_name == operators::ADD => call.args.iter_mut().for_each(copy),
        Expr::Call(call) if ["join", "replace"].contains(&call.func_name.as_str()) => {
            call.func_name.insert(0, '_');
        }
        Expr::Call(call) if EXPANDING.contains(&call.func_name.as_str()) => copy(tree),
        _ => {}
    }
}

/// The crate appends to the result of a loop in place, as long as that keeps its shape.
fn copy(tree: &mut IdedExpr) {
    let is_free = match &tree.expr {
        Expr::Literal(_) | Expr::List(_) | Expr::Map(_) => true,
        Expr::Ident(name) => name.starts_with('@'),
        _ => false,
    };
    if !is_free {
        pass_through("_copy", tree);
    }
}

pub(super) fn add_to(env: &mut Env) -> Result<(), DeclarationError> {
    env.add_overload("_iterate", "_iterate", vec![DYN_TYPE], |mut operands| {
        let range = operands.swap_remove(0);
        let size = range.as_sizer().map_or(0, |own| *own.size().inner());
        let steps = steps(range.as_ref()).max(usize::try_from(size).unwrap_or_default());
        Watch::spend(steps).map(|()| range)
    })?;
    env.add_overload("_copy", "_copy", vec![DYN_TYPE], |mut operands| {
        let copied = operands.swap_remove(0);
        Watch::spend(steps(copied.as_ref())).map(|()| copied)
    })?;
    declare!(env, LIST_TYPE."_join"/0, [Value::List(items)] => join(items, "")?);
    declare!(env, LIST_TYPE."_join"/1, [Value::List(items), Value::String(by)] => join(items, by)?);
    declare!(env, DYN_TYPE."_replace"/2, [text, old, new] => replace([text, old, new], -1)?);
    declare!(env, DYN_TYPE."_replace"/3, [text, old, new, Value::Int(most)] => {
        replace([text, old, new], *most)?
    });
    Ok(())
}

/// The maps of the object under review are shared, and count as one.
pub(super) fn steps(value: &dyn Val) -> usize {
    let within = if let Some(text) = value.downcast_ref::<CelString<'_>>() {
        text.inner().len() / BYTES_PER_STEP
    } else if let Some(list) = value.downcast_ref::<CelList<'_>>() {
        list.inner().iter().map(|own| steps(own.as_ref())).sum()
    } else if let Some(map) = value.downcast_ref::<CelMap<'_>>() {
        map.inner().iter().map(|(key, own)| steps(key.inner()) + steps(own.as_ref())).sum()
    } else if let Some(bytes) = value.downcast_ref::<CelBytes<'_>>() {
        bytes.inner().len() / BYTES_PER_STEP
    } else {
        value.downcast_ref::<CelOptional<'_>>().and_then(CelOptional::inner).map_or(0, steps)
    };
    1 + within
}

fn join(items: &[Value], separator: &str) -> Option<String> {
    let texts = items.iter().map(text).collect::<Option<Vec<_>>>()?;
    let bytes = texts.iter().map(|own| own.len() + separator.len()).sum::<usize>();
    Watch::spend(bytes / BYTES_PER_STEP).ok()?;
    Some(texts.join(separator))
}

fn replace(operands: [&Value; 3], most: i64) -> Option<String> {
    let [Some(whole), Some(old), Some(new)] = operands.map(text) else { return None };
    let found = whole.matches(old).take(usize::try_from(most).unwrap_or(usize::MAX)).count();
    Watch::spend(found.saturating_mul(new.len()).saturating_add(whole.len()) / BYTES_PER_STEP)
        .ok()?;
    Some(whole.replacen(old, new, found))
}

fn text(value: &Value) -> Option<&str> {
    if let Value::String(text) = value { Some(text) } else { None }
}
