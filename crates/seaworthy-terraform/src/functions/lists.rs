//! Functions that make lists.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHashSet;

use super::call::{items_of, list_of, sequence_of, strings};
use super::{Answer, Call, Cost, Function, MANY, Marking, Order, Stop};
use crate::value::{any, collapsibility, steps_to_tell_apart};
use crate::{Kind, List, ListShape, Marks, Number, Type, Value};

/// Terraform's own limit.
const MAX_RANGE: usize = 1024;

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("chunklist", 2..=2, chunklist).structural(Order::Outermost),
    Function::new("compact", 1..=1, compact).structural(Order::Free),
    Function::new("concat", 1..=MANY, concat).structural(Order::Free),
    Function::new("distinct", 1..=1, distinct).structural(Order::Free).cost(Cost::Whole(2)),
    Function::new("flatten", 1..=1, flatten).structural(Order::Free),
    Function::new("matchkeys", 3..=3, matchkeys),
    Function::new("range", 1..=3, range),
    Function::new("reverse", 1..=1, reverse).structural(Order::Free),
    Function::new("slice", 3..=3, slice)
        .marking(Marking::Own)
        .order(Order::Outermost)
        .cost(Cost::Members),
    Function::new("sort", 1..=1, sort).order(Order::Free),
];

fn chunklist(call: &Call<'_>) -> Answer {
    let ((element, items), size) = (call.list(0, Type::Any)?, call.count(1)?);
    let chunks = items.chunks(if size == 0 { usize::MAX } else { size });
    let chunks = chunks.map(|chunk| Value::list(element.clone(), chunk.to_vec())).collect();
    Ok(Value::list(Type::List(element.into()), chunks))
}

fn compact(call: &Call<'_>) -> Answer {
    let (mut kept, mut marks) = (Vec::new(), call.argument(0).marks);
    for item in call.list(0, Type::String)?.1 {
        if item.is_null() || call.text_of(&item)?.is_empty()? {
            marks = marks | item.marks;
        } else {
            kept.push(item);
        }
    }
    Ok(arranged(strings(kept), marks))
}

fn concat(call: &Call<'_>) -> Answer {
    let mut items = Vec::new();
    for argument in call.arguments {
        sequence_of(argument)?;
        items.extend(items_of(argument)?);
        call.room_for(items.len(), size_of::<Value>())?;
    }
    let types = call.arguments.iter().map(|own| own.stated_type().map(|_| own.type_of()));
    let types: Option<Vec<_>> = types.collect();
    let common = types.and_then(|types| Type::unify(&types));
    let joined = call.convert(&Value::tuple(items), &common.unwrap_or(Type::Any))?;
    let marks = call.arguments.iter().map(|argument| argument.marks).collect::<Marks>();
    Ok(arranged(joined, marks | call.spread_marks))
}

fn distinct(call: &Call<'_>) -> Answer {
    let (element, mut items) = call.list(0, Type::Any)?;
    let (mut seen, mut marks) = (FxHashSet::default(), call.argument(0).marks);
    items.retain(|item| {
        let first = seen.insert(Same(item.clone()));
        // Dropping an item tells that it equals another.
        marks = marks | if first { Marks::NONE } else { call.argument(0).deep_marks().inherited() };
        first
    });
    call.spend(steps_to_tell_apart(call.argument(0)))?;
    let marks = marks.without(Marks::COLLAPSIBLE) | collapsibility(&items);
    Ok(arranged(Value::list(element, items), marks))
}

/// Equal to the values that are certainly the same.
struct Same(Value);

impl Hash for Same {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl PartialEq for Same {
    fn eq(&self, other: &Self) -> bool {
        matches!(self.0.equals(&other.0), Ok(true))
    }
}

impl Eq for Same {}

fn flatten(call: &Call<'_>) -> Answer {
    let (mut flat, mut marks) = (Vec::new(), Marks::NONE);
    list_of(call.argument(0))?;
    let mut pending = vec![call.argument(0).clone()];
    while let Some(value) = pending.pop() {
        match &value.kind {
            Kind::List(_) => {
                call.spend(value.width())?;
                marks = marks | value.marks;
                pending.extend(items_of(&value)?.into_iter().rev());
            }
            // It may be a list of any length.
            Kind::Unknown(unknown) => return Err(unknown.into()),
            _ => flat.push(value),
        }
    }
    Ok(arranged(Value::tuple(flat), marks))
}

fn matchkeys(call: &Call<'_>) -> Answer {
    let (element, values) = call.list(0, Type::Any)?;
    let key = Type::unify([&call.list(1, Type::Any)?.0, &call.list(2, Type::Any)?.0])
        .ok_or_else(|| Stop::invalid("the keys and the search set must have the same type"))?;
    let (keys, wanted) = (call.list(1, key.clone())?.1, call.list(2, key)?.1);
    if keys.len() != values.len() {
        return Err(Stop::invalid("there must be as many keys as values"));
    }
    call.time_for_pairs(keys.len(), call.argument(2).steps())?;
    let mut matching = Vec::new();
    for (key, value) in keys.iter().zip(values) {
        if any(wanted.iter().map(|each| each.equals(key)))? {
            matching.push(value);
        }
    }
    Ok(Value::list(element, matching))
}

fn range(call: &Call<'_>) -> Answer {
    let (mut next, end) = match call.arguments {
        [_] => (Number::from(0_i64), call.number(0)?),
        _ => (call.number(0)?, call.number(1)?),
    };
    let step = match call.arguments.get(2) {
        Some(step) => call.number_of(step)?,
        None => Number::from(if end < next { -1_i64 } else { 1 }),
    };
    let direction =
        if step.has_minus_sign() && !step.is_zero() { next.cmp(&end) } else { end.cmp(&next) };
    if direction.is_lt() {
        return Err(Stop::invalid("the step leads away from the end"));
    }
    let (side, mut items) = (next.cmp(&end), Vec::new());
    while side.is_ne() && next.cmp(&end) == side {
        if items.len() == MAX_RANGE {
            return Err(Stop::invalid(format!("a range has a limit of {MAX_RANGE} numbers")));
        }
        items.push(next.clone().into());
        next = call.finite(next.checked_add(&step))?;
    }
    Ok(Value::list(Type::Number, items))
}

fn reverse(call: &Call<'_>) -> Answer {
    let list = call.argument(0);
    let shape = match list_of(list)?.shape() {
        ListShape::Set(element) => ListShape::List(element.clone()),
        ordered => ordered.clone(),
    };
    let items = items_of(list)?.into_iter().rev().collect();
    Ok(arranged(List::new(shape, items).into(), list.marks))
}

fn slice(call: &Call<'_>) -> Answer {
    let (whole, bounds) = (call.argument(0), call.count(1)?..call.count(2)?);
    let list = sequence_of(whole)?;
    let outside =
        || Stop::invalid(format!("the bounds do not fit a list of {}", list.items().len()));
    let items = list.items().get(bounds).ok_or_else(outside)?;
    let part =
        List::new(list.shape().clone(), items.iter().map(|item| whole.member(item)).collect());
    // The bounds decide the length, however many items a stand-in stands for.
    let marks =
        whole.marks.without(Marks::ASSUMED) | call.argument(1).marks | call.argument(2).marks;
    Ok(Value::from(part).marked(marks))
}

fn sort(call: &Call<'_>) -> Answer {
    let items = call.list(0, Type::String)?.1.into_iter();
    let mut items =
        items.map(|item| Ok((call.text_of(&item)?, item))).collect::<Answer<Vec<_>>>()?;
    items.sort_by(|(first, _), (second, _)| first.cmp(second));
    let certain = items.iter().all(|(text, _)| text.is_known());
    let order = if certain { Marks::NONE } else { Marks::UNORDERED };
    let marks = match call.argument(0).marks {
        marks if marks.has(Marks::COLLAPSIBLE) => marks,
        _ => order,
    };
    Ok(arranged(strings(items.into_iter().map(|(_, item)| item)), marks))
}

/// Marks a list. With fewer than two items, its arrangement is beyond doubt.
fn arranged(list: Value, marks: Marks) -> Value {
    let short = list.as_list().is_some_and(|list| list.items().len() < 2);
    list.marked(if short { marks.inherited() } else { marks })
}
