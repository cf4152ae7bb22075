//! Functions on maps and objects.

use std::collections::BTreeMap;

use super::call::{items_of, sequence_of, strings};
use super::{Answer, Call, Cost, Function, MANY, Marking, Order, Stop};
use crate::value::BYTES_PER_STEP;
use crate::{Entry, Kind, ListShape, Map, MapShape, Marks, Type, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("keys", 1..=1, keys).structural(Order::Free),
    Function::new("lookup", 2..=3, lookup)
        .marking(Marking::Own)
        .order(Order::Arguments)
        .cost(Cost::Fixed),
    Function::new("merge", 0..=MANY, merge).structural(Order::Free),
    Function::new("transpose", 1..=1, transpose).order(Order::Free),
    Function::new("values", 1..=1, values).structural(Order::Free),
    Function::new("zipmap", 2..=2, zipmap).structural(Order::Outermost),
];

/// The entries, provided that there are no others and that no two keys may be the same.
pub(super) fn all_entries(map: &Map) -> Answer<&[Entry]> {
    let doubt = map.rest().and_then(Value::first_unknown).or_else(|| map.key_clash());
    doubt.map_or(Ok(map.entries()), |unknown| Err(unknown.into()))
}

fn order_of(map: &Map) -> Marks {
    if map.is_ordered() { Marks::NONE } else { Marks::UNORDERED }
}

fn keys(call: &Call<'_>) -> Answer {
    let (whole, map) = (call.argument(0), call.map_of(call.argument(0))?);
    let keys = all_entries(&map)?.iter().map(|entry| whole.member(&entry.key.clone().into()));
    let keys = match map.shape() {
        MapShape::Object => Value::tuple(keys.collect()),
        MapShape::Map(_) => strings(keys),
    };
    Ok(keys.marked(order_of(&map)))
}

fn values(call: &Call<'_>) -> Answer {
    let (whole, map) = (call.argument(0), call.map_of(call.argument(0))?);
    let values = all_entries(&map)?.iter().map(|entry| whole.member(&entry.value)).collect();
    let values = match map.shape() {
        MapShape::Object => Value::tuple(values),
        MapShape::Map(element) => Value::list(element.clone(), values),
    };
    Ok(values.marked(order_of(&map)))
}

fn lookup(call: &Call<'_>) -> Answer {
    let (whole, key, default) = (call.argument(0), call.text(1)?, call.arguments.get(2));
    call.evaluator.note_comparison(call.argument(1), whole);
    call.evaluator.charge_for_search(whole, &key);
    let marks = (whole.marks | call.argument(1).marks).inherited();
    let default = match (&whole.kind, default) {
        (Kind::Map(map), Some(default)) => match map.shape() {
            MapShape::Map(element) => Some(call.convert(default, element)?),
            MapShape::Object => Some(default.clone()),
        },
        (Kind::Map(_) | Kind::Handle(_), _) => default.cloned(),
        _ => return Err(Stop::expected("a map", whole)),
    };
    if let Some(map) = whole.as_map()
        && map.find(&key)?.is_none()
        && let Some(Kind::Unknown(rest)) = map.rest().map(|rest| &rest.kind)
    {
        return Err(rest.into());
    }
    if let (Kind::Handle(_), Some(hole)) = (&whole.kind, key.first_hole()) {
        return Err(hole.into());
    }
    let found = call.evaluator.converter().member(whole, &key).or(default);
    Ok(found.ok_or_else(|| Stop::invalid(format!("there is no key `{key}`")))?.marked(marks))
}

fn merge(call: &Call<'_>) -> Answer {
    let (mut entries, mut rest) = (Vec::<Entry>::new(), None::<Value>);
    for argument in call.arguments.iter().filter(|argument| !argument.is_null()) {
        let map = match &argument.kind {
            Kind::Unknown(unknown) => {
                let unknown = argument.replaced_by(call.evaluator.doubt(unknown.clone()));
                Map::new(MapShape::Object, Vec::new(), Some(unknown)).into()
            }
            _ => call.map_of(argument)?,
        };
        // An object whose keys are not known may replace any entry so far.
        if let Some((later, unknown)) =
            map.rest().and_then(|later| later.first_unknown().map(|unknown| (later, unknown)))
        {
            for Entry { key, value } in &mut entries {
                call.spend(value.steps())?;
                *value = value.or(&later.member(&unknown.derive(&*key).into()), unknown);
            }
            rest = Some(rest.map_or_else(|| later.clone(), |earlier| earlier.or(later, unknown)));
        }
        entries.extend(
            map.entries()
                .iter()
                .map(|entry| Entry::new(entry.key.clone(), argument.member(&entry.value))),
        );
        call.room_for(entries.len(), size_of::<Entry>())?;
    }
    let given = entries.len();
    let merged = assigned(call, merged_shape(call.arguments), entries, rest)?;
    if call.spread_marks.has(Marks::UNORDERED) && all_entries(&merged)?.len() < given {
        return Err(call.unknown_order());
    }
    Ok(merged.into())
}

fn assigned(
    call: &Call<'_>,
    shape: MapShape,
    entries: Vec<Entry>,
    rest: Option<Value>,
) -> Answer<Map> {
    if entries.iter().any(|entry| !entry.key.is_known()) {
        call.time_for_pairs(entries.len(), entries.len())?;
    }
    Ok(Map::assigned(shape, entries, rest))
}

/// Maps of one type merge into such a map, and anything else into an object.
fn merged_shape(arguments: &[Value]) -> MapShape {
    let element = |argument: &Value| match &argument.kind {
        Kind::Null(Type::Map(element)) => Some(Type::clone(element)),
        Kind::Map(map) => match map.shape() {
            MapShape::Map(element) => Some(element.clone()),
            MapShape::Object => None,
        },
        _ => None,
    };
    let same = |first: &Type| {
        arguments.iter().all(|argument| element(argument).is_some_and(|own| own.is(first)))
    };
    arguments.first().and_then(element).filter(same).map_or(MapShape::Object, MapShape::Map)
}

fn transpose(call: &Call<'_>) -> Answer {
    let names = Type::List(Type::String.into());
    let map = call.map_of(&call.convert(call.argument(0), &Type::Map(names.clone().into()))?)?;
    let mut groups = BTreeMap::<String, Vec<&str>>::new();
    for Entry { key, value } in all_entries(&map)? {
        call.spend(value.width().saturating_mul(1 + key.weight() / BYTES_PER_STEP))?;
        for item in items_of(value)? {
            groups.entry(call.text_of(&item)?.known()?.into()).or_default().push(key.known()?);
        }
    }
    let entries = groups.into_iter().map(|(key, group)| Entry::new(key, strings(group)));
    Ok(Map::new(MapShape::Map(names), entries.collect(), None).into())
}

fn zipmap(call: &Call<'_>) -> Answer {
    call.spend(call.argument(0).steps())?;
    let (keys, values) = (call.list(0, Type::String)?.1, call.argument(1));
    let shape = match sequence_of(values)?.shape() {
        ListShape::List(element) => MapShape::Map(element.clone()),
        _ => MapShape::Object,
    };
    let values = items_of(values)?;
    if keys.len() != values.len() {
        return Err(Stop::invalid("there must be as many keys as values"));
    }
    let entries =
        keys.iter().zip(values).map(|(key, value)| Ok(Entry::new(call.text_of(key)?, value)));
    let map = assigned(call, shape, entries.collect::<Answer<_>>()?, None)?;
    Ok(Value::from(map).marked(keys.iter().map(|key| key.marks).collect()))
}
