//! Attributes, indexes and splats.

use seaworthy_source::Span;

use super::error::quoted;
use super::{Context, Error, Evaluator, Outcome};
use crate::syntax::Step;
use crate::{Cause, Kind, List, ListShape, Map, Marks, Text, Type, Value};

impl Evaluator {
    pub(super) fn traverse(
        &self,
        mut value: Value,
        steps: &[Step],
        span: Span,
        context: &Context,
    ) -> Outcome {
        self.budget.spend(steps.len(), span)?;
        for step in steps {
            value = match step {
                Step::Attribute(name) => {
                    self.named_member(&value, &Text::from(name.clone()).into(), span)?
                }
                Step::Index(key) => self.index(&value, &self.evaluate(key, context)?, span)?,
                Step::Splat(each) => self.splat(&value, each, span, context)?,
            };
        }
        Ok(value)
    }

    fn index(&self, collection: &Value, key: &Value, span: Span) -> Outcome {
        self.budget.spend(key.steps() - 1, span)?;
        let item = match &collection.kind {
            _ if key.is_null() => return Err(Error::new(span, "an index cannot be null")),
            Kind::List(list) if list.is_set() => {
                return Err(Error::new(span, "a set has no index; `tolist` would give it one"));
            }
            Kind::List(list) => self.item(collection, list, key, span)?,
            _ => self.named_member(collection, key, span)?,
        };
        Ok(item.marked(key.marks.inherited()))
    }

    fn item(&self, collection: &Value, list: &List, key: &Value, span: Span) -> Outcome {
        let converted = self.converter().convert(key, &Type::Number);
        let key =
            converted.map_err(|mismatch| Error::mismatch(span, "invalid index", &mismatch))?;
        let doubtful = |unknown: &crate::Unknown| {
            self.budget.charge_for(collection);
            let item = self.doubt(unknown.derive((collection, &key)));
            Ok(item.marked(collection.deep_marks().inherited()))
        };
        let position = match &key.kind {
            Kind::Unknown(unknown) => return doubtful(unknown),
            Kind::Number(number) => number.to_i64().and_then(|whole| usize::try_from(whole).ok()),
            _ => None,
        };
        let Some(item) = position.and_then(|position| list.items().get(position)) else {
            let length = list.items().len();
            let message = format!("the index {} is not in a list of {length}", quoted(&key));
            return Err(Error::new(span, message).caused_by(collection.marks | key.marks));
        };
        if collection.marks.has(Marks::UNORDERED) && list.items().len() > 1 {
            return doubtful(&self.unknown(collection, Cause::Order, Some(span)));
        }
        Ok(collection.member(item))
    }

    fn named_member(&self, owner: &Value, key: &Value, span: Span) -> Outcome {
        let Some(name) = key.to_text() else {
            return Err(Error::new(span, format!("a key cannot be {}", key.describe())));
        };
        self.note_comparison(key, owner);
        self.charge_for_search(owner, &name);
        let Some(member) = self.converter().member(owner, &name) else {
            let message = format!("{} has no attribute {}", owner.describe(), quoted(key));
            return Err(Error::new(span, message).caused_by(owner.marks | key.marks));
        };
        let certain = match &owner.kind {
            Kind::Map(map) => {
                let in_resource =
                    map.rest().is_some_and(|rest| matches!(rest.kind, Kind::Handle(_)));
                map.get(name.spelling()).is_some() || (in_resource && name.is_known())
            }
            Kind::Handle(_) => name.is_known(),
            _ => false,
        };
        Ok(match member.as_unknown() {
            Some(unknown) if !certain => {
                let hidden = owner.deep_marks().inherited();
                self.doubt(unknown.clone());
                member.marked(hidden)
            }
            _ => member,
        })
    }

    /// Where a key has a hole, one that is not found as it is spelled is compared with all.
    pub(crate) fn charge_for_search(&self, owner: &Value, key: &Text) {
        let is_searched =
            |map: &Map| !(key.is_known() && map.is_ordered()) && map.get(key.spelling()).is_none();
        if owner.as_map().is_some_and(is_searched) {
            self.budget.charge_for(owner);
        }
    }

    fn splat(&self, source: &Value, each: &[Step], span: Span, context: &Context) -> Outcome {
        self.budget.spend(source.width(), span)?;
        let apply = |item: &Value| self.traverse(source.member(item), each, span, context);
        let result = match &source.kind {
            Kind::Null(Type::List(_) | Type::Set(_) | Type::Tuple(_)) => {
                return Err(Error::new(span, "a splat cannot be applied to a null list"));
            }
            Kind::Null(_) => Value::tuple(Vec::new()),
            Kind::Unknown(unknown) => {
                let names: Option<Vec<_>> = each.iter().map(Step::name).collect();
                let fresh = names.is_none().then(|| self.fresh_unknown(Cause::Broken, span));
                self.doubt(unknown.derive(("splat", names, fresh)))
            }
            Kind::List(list) => {
                let items = list.items().iter().map(apply).collect::<Outcome<Vec<_>>>()?;
                match list.shape() {
                    ListShape::Tuple => Value::tuple(items),
                    ListShape::List(element) | ListShape::Set(element) if each.is_empty() => {
                        Value::list(element.clone(), items)
                    }
                    _ => Value::list(items.first().map_or(Type::Any, Value::type_of), items),
                }
            }
            _ => Value::tuple(vec![apply(source)?]),
        };
        Ok(result.marked(source.marks))
    }
}
