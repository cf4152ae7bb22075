//! Iteration over collections, and `for` expressions.

use std::collections::BTreeMap;

use seaworthy_source::Span;

use super::error::quoted;
use super::{Context, Error, Evaluator, MAX_VALUE_BYTES, Outcome};
use crate::syntax::{Comprehension, Loop};
use crate::value::Objects;
use crate::{Cause, Entry, Kind, Map, MapShape, Marks, Text, Unknown, Value};

pub(super) struct Iteration {
    pub(super) items: Vec<Item>,
    /// There may be further items.
    pub(super) more: Option<Unknown>,
    /// The items may come in another order.
    pub(super) disorder: Option<Unknown>,
}

pub(super) struct Item {
    pub(super) key: Value,
    pub(super) value: Value,
}

impl Item {
    pub(super) fn bind(self, over: &Loop, context: &Context) -> Context {
        let context = context.with(&over.value, self.value);
        over.key.as_ref().map_or_else(|| context.clone(), |name| context.with(name, self.key))
    }
}

/// The results of a `for` expression so far.
#[derive(Default)]
struct Collected {
    items: Vec<Value>,
    entries: BTreeMap<Text, Vec<Value>>,
    marks: Marks,
    weight: usize,
}

impl Evaluator {
    pub(super) fn iterate(&self, collection: &Value, span: Span) -> Outcome<Iteration> {
        self.budget.spend(2 * collection.width(), span)?;
        let order = || {
            self.budget.charge_for(collection);
            self.unknown(collection, Cause::Order, Some(span))
        };
        let own = |key: &Text| {
            let value = Value::from(key.clone());
            collection.member(&match key.place() {
                Some(span) => value.at(span),
                None => value,
            })
        };
        match &collection.kind {
            Kind::List(list) => {
                let unordered = collection.marks.has(Marks::UNORDERED) && list.items().len() > 1;
                let disorder = unordered.then(order);
                let items = list.items().iter().enumerate().map(|(index, item)| {
                    let value = collection.member(item);
                    let key = match &disorder {
                        _ if list.is_set() => value.clone(),
                        Some(unknown) => unknown.derive(index).into(),
                        None => index.into(),
                    };
                    Item { key, value }
                });
                Ok(Iteration { items: items.collect(), more: None, disorder })
            }
            Kind::Map(map) => Ok(Iteration {
                items: (map.entries().iter())
                    .map(|Entry { key, value }| Item {
                        key: own(key),
                        value: collection.member(value),
                    })
                    .collect(),
                more: map.rest().and_then(Value::first_unknown).cloned(),
                disorder: (!map.is_ordered()).then(order),
            }),
            Kind::Handle(handle) => self.iterate(&collection.replaced_by(self.open(handle)), span),
            Kind::Unknown(unknown) => {
                Ok(Iteration { items: Vec::new(), more: Some(unknown.clone()), disorder: None })
            }
            _ => Err(Error::new(span, format!("cannot iterate over {}", collection.describe()))),
        }
    }

    pub(super) fn comprehension(
        &self,
        each: &Comprehension,
        span: Span,
        context: &Context,
    ) -> Outcome {
        let collection = self.evaluate(&each.over.collection, context)?;
        let Iteration { items, mut more, disorder } =
            self.iterate(&collection, each.over.collection.span)?;
        let mut collected =
            Collected { marks: collection.marks.inherited(), ..Collected::default() };
        for item in items {
            let context = item.bind(&each.over, context);
            if let Some(filter) = &each.condition {
                let filter = self.condition(filter, &context)?;
                collected.marks = collected.marks | filter.value.marks;
                if !matches!(filter.holds, Ok(true)) {
                    more = more.or(filter.holds.err());
                    continue;
                }
            }
            self.collect(each, &mut collected, span, &context)?;
        }
        let rest =
            more.map(|more| self.doubt(more.derive(self.fresh_unknown(Cause::Broken, span))));
        let order =
            disorder.map_or(Marks::NONE, |_| Marks::UNORDERED | collection.marks.arrangement());
        let Collected { items, entries, marks, .. } = collected;
        let result = match rest {
            Some(rest) if each.key.is_none() || each.groups || entries.is_empty() => rest,
            _ if each.key.is_none() => Value::tuple(items).marked(order),
            _ => {
                let entries = entries.into_iter().map(|(key, mut values)| {
                    let value = if each.groups { None } else { values.pop() };
                    Entry::new(key, value.unwrap_or_else(|| Value::tuple(values).marked(order)))
                });
                let map = Map::new(MapShape::Object, entries.collect(), rest);
                // Without grouping, keys that prove the same are an error and change no value.
                match each.groups.then(|| map.key_clash()).flatten() {
                    Some(hole) => {
                        self.budget.charge(map.summary().steps as usize);
                        self.doubt(hole.derive(map.entries()))
                    }
                    None => map.into(),
                }
            }
        };
        Ok(result.marked(marks))
    }

    fn collect(
        &self,
        each: &Comprehension,
        into: &mut Collected,
        span: Span,
        context: &Context,
    ) -> Outcome<()> {
        let value = self.evaluate(&each.value, context)?;
        into.weight += value.summary().weight;
        if into.weight > MAX_VALUE_BYTES {
            return Err(Error::too_large(span));
        }
        let Some(written) = &each.key else {
            into.items.push(value);
            return Ok(());
        };
        let (key, marks) = self.key(written, context)?;
        into.marks = into.marks | marks;
        let group = into.entries.entry(key.clone()).or_default();
        if !group.is_empty() && !each.groups {
            let key = quoted(&Value::from(key).marked(marks));
            let message = format!("two items give the key {key}; `...` would group them");
            return Err(Error::new(written.span, message).caused_by(marks));
        }
        group.push(value);
        Ok(())
    }
}
