//! Functions on sets.

use super::call::{element_type, items_of, list_of};
use super::{Answer, Call, Cost, Function, MANY, Order, Stop};
use crate::value::any;
use crate::{Marks, Type, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("setintersection", 1..=MANY, |call| filtered(call, true)).order(Order::Free),
    Function::new("setproduct", 2..=MANY, setproduct)
        .structural(Order::Arguments)
        .cost(Cost::Whole(2)),
    Function::new("setsubtract", 2..=2, |call| filtered(call, false)).order(Order::Arguments),
    Function::new("setunion", 1..=MANY, setunion).structural(Order::Free).cost(Cost::Whole(2)),
];

/// The items of each argument, converted to the one type that suits them all.
fn operands(call: &Call<'_>) -> Answer<(Type, Vec<Vec<Value>>)> {
    let as_set = |value, element: &Type| call.convert(value, &Type::Set(element.clone().into()));
    let sets = call.arguments.iter().map(|argument| as_set(argument, &Type::Any));
    let types = sets.map(|set| Ok(element_type(list_of(&set?)?))).collect::<Answer<Vec<_>>>()?;
    let element =
        Type::unify(&types).ok_or_else(|| Stop::invalid("all sets must have the same type"))?;
    let sets = call.arguments.iter().zip(&types).map(|(argument, own)| {
        items_of(&call.convert(&as_set(argument, own)?, &Type::Set(element.clone().into()))?)
    });
    let sets = sets.collect::<Answer<_>>()?;
    Ok((element, sets))
}

fn setunion(call: &Call<'_>) -> Answer {
    let (element, sets) = operands(call)?;
    Ok(Value::set(element, sets.concat()))
}

/// The items of the first set that each of the others has, or that each of them lacks.
fn filtered(call: &Call<'_>, shared: bool) -> Answer {
    let (element, sets) = operands(call)?;
    let mut sets = sets.into_iter();
    let mut kept = sets.next().unwrap_or_default();
    for other in sets {
        call.time_for_pairs(kept.len(), other.iter().map(Value::steps).sum())?;
        for item in std::mem::take(&mut kept) {
            if any(other.iter().map(|each| each.equals(&item)))? == shared {
                kept.push(item);
            }
        }
    }
    Ok(Value::set(element, kept))
}

fn setproduct(call: &Call<'_>) -> Answer {
    let (mut types, mut rows) = (Vec::new(), vec![Vec::new()]);
    let (mut as_set, mut row_weight) = (false, 0);
    for (position, argument) in call.arguments.iter().enumerate() {
        as_set |= list_of(argument)?.is_set();
        let (element, items) = call.list(position, Type::Any)?;
        row_weight += argument.summary().weight / items.len().max(1);
        call.room_for(rows.len().saturating_mul(items.len()), row_weight)?;
        call.spend(rows.len() * items.len() * (position + 1))?;
        let extended = rows.iter().flat_map(|row: &Vec<Value>| {
            items.iter().map(move |item| [row.as_slice(), std::slice::from_ref(item)].concat())
        });
        rows = extended.collect();
        types.push(element);
    }
    let (row, rows) = (Type::Tuple(types.into()), rows.into_iter().map(Value::tuple).collect());
    if as_set {
        return Ok(Value::set(row, rows));
    }
    let marks: Marks = call.arguments.iter().map(|argument| argument.marks).collect();
    Ok(Value::list(row, rows).marked(marks))
}
