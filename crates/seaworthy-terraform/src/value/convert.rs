//! Conversion of a value to a type, as Terraform does for variables and function arguments.

use std::fmt;

use seaworthy_source::Span;

use super::{
    AttributeType, Entry, Handle, Kind, List, ListShape, Map, MapShape, Number, Refinement, Text,
    Type, Value, steps_to_tell_apart,
};

/// Reads what a [`Handle`] stands for.
pub(crate) trait Objects {
    /// Nothing when the object certainly has no such attribute.
    fn attribute_of(&self, handle: &Handle, name: &str) -> Option<Value>;

    /// The object as a map, with a [`rest`](Map::rest) when it may have further attributes.
    fn open(&self, handle: &Handle) -> Value;

    /// Charges work to the evaluation, and tells whether it may go on.
    fn affords(&self, steps: usize) -> bool;
}

/// Why a value does not convert. It never quotes the value, which may be a secret.
#[derive(Debug)]
pub(crate) struct Mismatch {
    message: String,
    /// The innermost value at fault.
    pub(crate) span: Option<Span>,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl Mismatch {
    fn new(value: &Value, message: impl Into<String>) -> Self {
        Self { message: message.into(), span: value.origin.span() }
    }

    fn of(value: &Value, wanted: &Type) -> Self {
        Self::new(value, format!("{} is required, not {}", wanted.describe(), value.describe()))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Converter<'a>(pub(crate) &'a dyn Objects);

impl Converter<'_> {
    pub(crate) fn convert(self, value: &Value, to: &Type) -> Result<Value, Mismatch> {
        let converted = match (&value.kind, to) {
            (_, Type::Any)
            | (Kind::Unknown(_), _)
            | (Kind::Bool(_), Type::Bool)
            | (Kind::Number(_), Type::Number)
            | (Kind::String(_), Type::String) => return Ok(value.clone()),
            _ if !self.0.affords(1 + value.width()) => return Err(Mismatch::of(value, to)),
            (Kind::Null(_), _) => Kind::Null(to.clone()).into(),
            (Kind::Bool(truth), Type::String) => truth.to_string().into(),
            (Kind::Number(number), Type::String) => number.to_string().into(),
            (Kind::String(text), Type::Bool | Type::Number) => {
                parse(text, to).ok_or_else(|| Mismatch::of(value, to))?
            }
            (Kind::List(list), Type::List(element)) => {
                let (element, items) = self.elements(value, list.items().iter(), element)?;
                Value::list(element, items)
            }
            (Kind::List(list), Type::Set(element)) => {
                let (element, items) = self.elements(value, list.items().iter(), element)?;
                let whole = Value { marks: value.marks.inherited(), ..value.clone() };
                let set = Value::set(element, items);
                self.0.affords(4 * set.steps() + steps_to_tell_apart(&set));
                return Ok(whole.replaced_by(set));
            }
            (Kind::List(list), Type::Tuple(types)) => self.tuple(value, list, types)?,
            (Kind::Map(map), Type::Map(element)) => self.map(value, map, element)?,
            (Kind::Handle(handle), Type::Map(_)) => self.convert(&self.0.open(handle), to)?,
            (Kind::Map(_) | Kind::Handle(_), Type::Object(attributes)) => {
                self.object(value, attributes)?
            }
            _ => return Err(Mismatch::of(value, to)),
        };
        Ok(value.replaced_by(converted))
    }

    /// The member of a map or handle; nothing when it certainly has none of that name.
    pub(crate) fn member(self, value: &Value, key: &Text) -> Option<Value> {
        let unknown = |by: &super::Unknown| Some(by.derive((value, key)).into());
        let member = match (&value.kind, key.known()) {
            (Kind::Map(map), _) => match map.find(key) {
                Ok(Some(member)) => return Some(value.member(member)),
                Ok(None) => self.member(map.rest()?, key),
                Err(hole) => unknown(hole),
            },
            (Kind::Handle(handle), Ok(name)) => self.0.attribute_of(handle, name),
            (Kind::Handle(_), Err(hole)) => unknown(hole),
            (Kind::Unknown(whole), _) => Some(whole.derive(key).into()),
            _ => None,
        };
        member.map(|member| value.member(&member))
    }

    fn elements<'v>(
        self,
        whole: &Value,
        items: impl Iterator<Item = &'v Value>,
        element: &Type,
    ) -> Result<(Type, Vec<Value>), Mismatch> {
        let items = items.map(|item| self.convert(item, element)).collect::<Result<Vec<_>, _>>()?;
        if items.is_empty()
            && matches!(element, Type::Any)
            && let Type::List(own) | Type::Set(own) | Type::Map(own) = whole.type_of()
        {
            return Ok((Type::clone(&own), items));
        }
        if items.is_empty() || !element.is_open() {
            return Ok((element.clone(), items));
        }
        if !self.0.affords(whole.steps()) {
            return Err(Mismatch::of(whole, element));
        }
        let types: Vec<_> = items.iter().map(Value::type_of).collect();
        match Type::unify(&types) {
            _ if items.iter().any(Value::has_open_object) => Ok((Type::Any, items)),
            Some(common) => {
                let items = items.iter().map(|item| self.convert(item, &common));
                let items = items.collect::<Result<_, _>>()?;
                Ok((common, items))
            }
            None => Err(Mismatch::new(whole, "all elements must have the same type")),
        }
    }

    fn tuple(self, whole: &Value, list: &List, types: &[Type]) -> Result<Value, Mismatch> {
        if list.items().len() != types.len() || !matches!(list.shape(), ListShape::Tuple) {
            return Err(Mismatch::new(whole, format!("a tuple of {} is required", types.len())));
        }
        let items = list.items().iter().zip(types).map(|(item, of)| self.convert(item, of));
        Ok(Value::tuple(items.collect::<Result<_, _>>()?))
    }

    fn map(self, whole: &Value, map: &Map, element: &Type) -> Result<Value, Mismatch> {
        let values = map.entries().iter().map(|entry| &entry.value);
        let (element, values) = self.elements(whole, values, element)?;
        let entries = map.entries().iter().zip(values);
        let entries = entries.map(|(entry, value)| Entry::new(entry.key.clone(), value)).collect();
        Ok(Map::new(MapShape::Map(element), entries, map.rest().cloned()).into())
    }

    fn object(self, whole: &Value, attributes: &[AttributeType]) -> Result<Value, Mismatch> {
        self.0.affords(attributes.len());
        let entries = attributes.iter().map(|AttributeType { name, of, default }| {
            let value = match (self.member(whole, name), default) {
                (Some(given), Some(default)) => self.convert(&or_default(given, default), of),
                (Some(given), None) => self.convert(&given, of),
                (None, Some(default)) => self.convert(default, of),
                (None, None) => {
                    Err(Mismatch::new(whole, format!("attribute `{name}` is required")))
                }
            };
            Ok((name.clone(), value?))
        });
        Ok(Value::object(entries.collect::<Result<Vec<_>, Mismatch>>()?))
    }
}

/// `given`, unless it is null. An unknown keeps its identity: were it null, it would stand for
/// the default everywhere that it was passed this way.
pub(crate) fn or_default(given: Value, default: &Value) -> Value {
    if given.is_null() { default.clone() } else { given }
}

fn parse(text: &Text, to: &Type) -> Option<Value> {
    match (text.known(), to) {
        (Err(hole), _) => {
            Some(hole.derive((to.describe(), text)).refined(Refinement::NotNull).into())
        }
        (Ok("true" | "1"), Type::Bool) => Some(true.into()),
        (Ok("false" | "0"), Type::Bool) => Some(false.into()),
        (Ok(digits), Type::Number) => Number::parse(digits).map(Value::from),
        _ => None,
    }
}
