//! Functions that search, count or choose among values.

use unicode_segmentation::UnicodeSegmentation;

use super::call::{element_type, items_of, list_of, sequence_of};
use super::cost::keys_told_apart;
use super::maps::all_entries;
use super::{Answer, Call, Cost, Function, MANY, Marking, Order, Stop};
use crate::value::{Verdict, all, any};
use crate::{Kind, Marks, Refinement, Type, Unknown, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("alltrue", 1..=1, alltrue).order(Order::Free),
    Function::new("anytrue", 1..=1, anytrue).order(Order::Free),
    Function::new("coalesce", 1..=MANY, coalesce).marking(Marking::Own).order(Order::Arguments),
    Function::new("coalescelist", 1..=MANY, coalescelist)
        .marking(Marking::Own)
        .order(Order::Arguments)
        .cost(Cost::Fixed),
    Function::new("contains", 2..=2, contains).order(Order::Arguments),
    Function::new("element", 2..=2, element).structural(Order::Outermost).cost(Cost::Fixed),
    Function::new("index", 2..=2, index),
    Function::new("length", 1..=1, length).structural(Order::Free).cost(Cost::Fixed),
    Function::new("one", 1..=1, one).structural(Order::Free),
];

fn alltrue(call: &Call<'_>) -> Answer {
    Ok(all(call.list(0, Type::Bool)?.1.iter().map(is_true))?.into())
}

fn anytrue(call: &Call<'_>) -> Answer {
    Ok(any(call.list(0, Type::Bool)?.1.iter().map(is_true))?.into())
}

fn is_true(value: &Value) -> Verdict<'_> {
    value.as_unknown().map_or(Ok(matches!(value.kind, Kind::Bool(true))), Err)
}

fn coalesce(call: &Call<'_>) -> Answer {
    let types: Vec<_> = call.arguments.iter().map(Value::type_of).collect();
    let common = Type::unify(&types)
        .ok_or_else(|| Stop::invalid("all arguments must have the same type"))?;
    let chosen = first_present(call, |argument| {
        Ok(match &argument.kind {
            Kind::Null(_) => Ok(true),
            Kind::String(text) => text.is_empty(),
            Kind::Unknown(unknown) if unknown.is(Refinement::NotEmpty) => Ok(false),
            Kind::Unknown(unknown) => Err(unknown),
            _ => Ok(false),
        })
    })?;
    if chosen.has_open_object() { Ok(chosen) } else { call.convert(&chosen, &common) }
}

fn coalescelist(call: &Call<'_>) -> Answer {
    for argument in call.arguments.iter().filter(|each| !matches!(each.kind, Kind::Unknown(_))) {
        let null_list = matches!(argument.kind, Kind::Null(Type::List(_) | Type::Tuple(_)));
        if !null_list {
            sequence_of(argument)?;
        }
    }
    first_present(call, |argument| {
        Ok(match &argument.kind {
            Kind::Unknown(unknown) => Err(unknown),
            _ => Ok(argument.is_null() || list_of(argument)?.items().is_empty()),
        })
    })
}

/// The first argument that is not absent. An unknown that only absent ones follow is either the
/// result or an error, so it keeps its identity.
fn first_present(call: &Call<'_>, is_absent: fn(&Value) -> Answer<Verdict<'_>>) -> Answer {
    let mut candidate: Option<(&Value, &Unknown)> = None;
    let secrecy = call.arguments.iter().map(|each| each.marks.secrecy());
    let mut marks: Marks = secrecy.collect();
    for argument in call.arguments {
        marks = marks | argument.marks.inherited();
        match (is_absent(argument)?, candidate) {
            (Ok(true), _) => {}
            (_, Some((_, unknown))) => return Err(unknown.into()),
            (Ok(false), None) => return Ok(argument.clone().marked(marks)),
            (Err(unknown), None) => candidate = Some((argument, unknown)),
        }
    }
    let (only, unknown) =
        candidate.ok_or_else(|| Stop::invalid("every argument is null or empty"))?;
    call.evaluator.doubt(unknown.clone());
    Ok(only.clone().marked(marks))
}

fn contains(call: &Call<'_>) -> Answer {
    let (list, wanted) = (call.argument(0), call.argument(1));
    call.evaluator.note_comparison(wanted, list);
    if wanted.is_null() {
        return Err(Stop::expected("a value", wanted));
    }
    Ok(any(list_of(list)?.items().iter().map(|item| item.equals(wanted)))?.into())
}

fn element(call: &Call<'_>) -> Answer {
    let (list, index) = (call.argument(0), call.integer(1)?);
    let items = sequence_of(list)?.items();
    let position =
        i64::try_from(items.len()).ok().and_then(|length| index.checked_rem_euclid(length));
    let item = position.and_then(|position| items.get(usize::try_from(position).ok()?));
    Ok(list.member(item.ok_or_else(|| Stop::invalid("the list is empty"))?))
}

fn index(call: &Call<'_>) -> Answer {
    let (list, wanted) = (call.argument(0), call.argument(1));
    call.evaluator.note_comparison(wanted, list);
    if wanted.is_null() {
        return Err(Stop::expected("a value", wanted));
    }
    for (position, item) in sequence_of(list)?.items().iter().enumerate() {
        if item.equals(wanted)? {
            return Ok(position.into());
        }
    }
    Err(Stop::invalid("the item is not in the list"))
}

fn length(call: &Call<'_>) -> Answer {
    let value = call.argument(0);
    let length = match &value.kind {
        Kind::String(text) => {
            call.spend(Cost::SLOW.of_arguments(call))?;
            text.known()?.graphemes(true).count()
        }
        Kind::List(_) if value.marks.has(Marks::COLLAPSIBLE) => return Err(may_collapse(call)),
        Kind::List(list) => list.items().len(),
        Kind::Map(_) | Kind::Handle(_) => {
            call.spend(keys_told_apart(value))?;
            all_entries(&*call.map_of(value)?)?.len()
        }
        _ => return Err(Stop::expected("a string or a collection", value)),
    };
    Ok(length.into())
}

fn one(call: &Call<'_>) -> Answer {
    let list = call.argument(0);
    match items_of(list)?.as_slice() {
        [] => Ok(Kind::Null(element_type(list_of(list)?)).into()),
        [only] => Ok(only.clone()),
        _ if list.marks.has(Marks::COLLAPSIBLE) => Err(may_collapse(call)),
        _ => Err(Stop::invalid("the list has more than one item")),
    }
}

fn may_collapse(call: &Call<'_>) -> Stop {
    call.argument(0).first_unknown().map_or_else(|| call.unknown_order(), Stop::from)
}
