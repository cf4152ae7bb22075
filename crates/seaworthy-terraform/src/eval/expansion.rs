//! `count` and `for_each`.

use seaworthy_source::Span;

use super::comprehension::{Item, Iteration};
use super::scope::Scope;
use super::{Context, Error, Evaluator, Outcome};
use crate::syntax::{Block, Expression};
use crate::value::BYTES_PER_STEP;
use crate::{Entry, Kind, Map, MapShape, Marks, Text, Type, Unknown, Value};

const MAX_INSTANCES: usize = 25_000;
const STEPS_PER_INSTANCE: usize = 20;

/// One instance that a block is to have.
pub(super) struct Repetition {
    /// What follows the block's address, such as `[0]` or `["a"]`.
    pub(super) suffix: String,
    /// Tells instances apart whose keys have holes.
    pub(super) key: Text,
    pub(super) context: Context,
    /// Set on the one instance that stands for all those whose number is unknown.
    pub(super) uncertainty: Option<Unknown>,
}

impl Evaluator {
    /// The value of a resource or module call: one instance, a tuple of them, or an object.
    ///
    /// When their number is unknown, `make` is still called once, so that a block which may
    /// exist is never taken for absent.
    pub(super) fn expand(
        &self,
        block: &Block,
        context: &Context,
        make: &dyn Fn(Repetition) -> Value,
    ) -> Value {
        if let Some(count) = block.body.attribute("count") {
            return self.by_count(count, context, make);
        }
        if let Some(for_each) = block.body.attribute("for_each") {
            return self.by_key(for_each, context, make);
        }
        let (suffix, key) = (String::new(), "".into());
        make(Repetition { suffix, key, context: context.clone(), uncertainty: None })
    }

    fn by_count(
        &self,
        written: &Expression,
        context: &Context,
        make: &dyn Fn(Repetition) -> Value,
    ) -> Value {
        let instance = |index: Value, uncertainty| {
            let key = index.to_text().unwrap_or_else(|| "".into());
            let context = context.with(&"count".into(), Value::object([("index", index)]));
            make(Repetition { suffix: format!("[{key}]"), key, context, uncertainty })
        };
        let count = self.primitive(written, &Type::Number, context);
        let count = self.recover(
            count.and_then(|count| self.checked_count(count, &context.scope, written.span)),
        );
        if let Some(unknown) = count.as_unknown() {
            let whole = unknown.derive(("count", written.span.range(), &context.scope.address));
            instance(whole.derive("index").into(), Some(unknown.clone()));
            return whole.into();
        }
        let instances = (0..whole_number(&count).unwrap_or(0)).map(|at| instance(at.into(), None));
        Value::tuple(instances.collect()).marked(count.marks.without(Marks::SENSITIVE))
    }

    fn checked_count(&self, count: Value, scope: &Scope, span: Span) -> Outcome {
        match whole_number(&count) {
            Some(instances) => self.room_for(instances, scope, span).map(|()| count),
            None if count.as_unknown().is_some() => Ok(count),
            None => Err(Error::new(span, "`count` must be a whole number, and not negative")),
        }
    }

    fn by_key(
        &self,
        written: &Expression,
        context: &Context,
        make: &dyn Fn(Repetition) -> Value,
    ) -> Value {
        let instance = |key: Text, item: Item, uncertainty| {
            let each =
                Value::object([("key", item.key.replaced_by(key.clone())), ("value", item.value)]);
            let suffix = format!("[{:?}]", key.to_string());
            make(Repetition {
                suffix,
                key,
                context: context.with(&"each".into(), each),
                uncertainty,
            })
        };
        let collection = self.evaluate(written, context);
        let collection = self.recover(
            collection.and_then(|all| self.checked_keys(all, &context.scope, written.span)),
        );
        let Iteration { items, more, .. } = match self.iterate(&collection, written.span) {
            Ok(iteration) => iteration,
            Err(error) => {
                let more = self.recover(Err(error)).as_unknown().cloned();
                Iteration { items: Vec::new(), more, disorder: None }
            }
        };
        let entries = items.into_iter().filter_map(|item| {
            let key = item.key.to_text()?;
            Some(Entry::new(key.clone(), instance(key, item, None)))
        });
        let entries: Vec<_> = entries.collect();
        let rest = more.map(|unknown| {
            let whole = unknown.derive(("for_each", written.span.range(), &context.scope.address));
            let [key, value] = ["key", "value"].map(|part| whole.derive(part));
            let item = Item { key: key.clone().into(), value: value.into() };
            instance(Text::hole(key), item, Some(unknown));
            Value::from(whole)
        });
        match rest {
            Some(rest) if entries.is_empty() => rest,
            _ => Value::from(Map::new(MapShape::Object, entries, rest))
                .marked(collection.marks.inherited()),
        }
    }

    /// A list passes for a set, because without schemas a resource's sets look like lists.
    fn checked_keys(&self, collection: Value, scope: &Scope, span: Span) -> Outcome {
        let secret = |value: &Value| value.marks.has(Marks::SENSITIVE);
        let keyed = match &collection.kind {
            Kind::List(_) => {
                let set = self.converter().convert(&collection, &Type::Set(Type::String.into()));
                set.map_err(|mismatch| Error::mismatch(span, "invalid `for_each`", &mismatch))?
            }
            Kind::Map(_) | Kind::Handle(_) | Kind::Unknown(_) => collection,
            _ => {
                let message =
                    format!("`for_each` needs a map or a set, not {}", collection.describe());
                return Err(Error::new(span, message));
            }
        };
        let items = keyed.as_list().map(crate::List::items).unwrap_or_default();
        if keyed.as_unknown().is_none() && (secret(&keyed) || items.iter().any(secret)) {
            return Err(Error::new(span, "`for_each` cannot take sensitive keys"));
        }
        let instances = keyed.width();
        let keys = keyed.as_map().into_iter().flat_map(Map::entries).map(|own| own.key.weight());
        self.budget.charge(keys.sum::<usize>() / BYTES_PER_STEP);
        self.room_for(instances, scope, span).map(|()| keyed)
    }

    /// Pays for more instances in `scope`, each of which has its address in its own.
    pub(super) fn room_for(&self, instances: usize, scope: &Scope, span: Span) -> Outcome<()> {
        self.within_instances(instances, span)?;
        let each = STEPS_PER_INSTANCE + 4 * scope.address.len() / BYTES_PER_STEP;
        self.budget.spend(instances.saturating_mul(each), span)
    }

    pub(super) fn within_instances(&self, more: usize, span: Span) -> Outcome<()> {
        let made = self.objects.borrow().len() + self.unseen_calls.borrow().len();
        if made.saturating_add(more) <= MAX_INSTANCES {
            return Ok(());
        }
        Err(Error::uncatchable(span, format!("a root has a limit of {MAX_INSTANCES} instances")))
    }
}

fn whole_number(value: &Value) -> Option<usize> {
    let Kind::Number(number) = &value.kind else { return None };
    usize::try_from(number.to_i64()?).ok()
}
