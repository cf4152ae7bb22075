use std::sync::Arc;

use super::{Kind, ListShape, MapShape, Value};

#[derive(Clone, Debug)]
pub enum Type {
    /// No constraint; also the type of whatever is unknown.
    Any,
    Bool,
    Number,
    String,
    List(Arc<Type>),
    Set(Arc<Type>),
    Map(Arc<Type>),
    Tuple(Arc<[Type]>),
    /// Attributes sorted by name.
    Object(Arc<[AttributeType]>),
}

#[derive(Clone, Debug)]
pub struct AttributeType {
    pub name: super::Text,
    pub of: Type,
    /// What stands in when the attribute is left out. Without one, it is required.
    pub default: Option<Value>,
}

impl Value {
    /// The type that it carries apart from its members: that of a null, or of an element.
    pub(crate) fn stated_type(&self) -> Option<&Type> {
        match &self.kind {
            Kind::Null(of) => Some(of),
            Kind::List(list) => match list.shape() {
                ListShape::List(of) | ListShape::Set(of) => Some(of),
                ListShape::Tuple => None,
            },
            Kind::Map(map) => match map.shape() {
                MapShape::Map(of) => Some(of),
                MapShape::Object => None,
            },
            _ => None,
        }
    }

    pub fn type_of(&self) -> Type {
        match &self.kind {
            Kind::Null(of) => of.clone(),
            Kind::Bool(_) => Type::Bool,
            Kind::Number(_) => Type::Number,
            Kind::String(_) => Type::String,
            Kind::List(list) => match list.shape() {
                ListShape::Tuple => Type::Tuple(list.items().iter().map(Self::type_of).collect()),
                ListShape::List(element) => Type::List(element.clone().into()),
                ListShape::Set(element) => Type::Set(element.clone().into()),
            },
            Kind::Map(map) => match map.shape() {
                MapShape::Map(element) => Type::Map(element.clone().into()),
                MapShape::Object if map.rest().is_some() => Type::Any,
                MapShape::Object => Type::Object(
                    (map.entries().iter())
                        .map(|entry| AttributeType::required(&entry.key, entry.value.type_of()))
                        .collect(),
                ),
            },
            Kind::Handle(_) | Kind::Unknown(_) => Type::Any,
        }
    }
}

impl AttributeType {
    fn required(name: &super::Text, of: Type) -> Self {
        Self { name: name.clone(), of, default: None }
    }
}

impl Type {
    pub fn is_primitive(&self) -> bool {
        matches!(self, Self::Bool | Self::Number | Self::String)
    }

    /// Whether `any` stands anywhere in it.
    pub fn is_open(&self) -> bool {
        matches!(self, Self::Any) || self.members().any(Self::is_open)
    }

    /// Whether two types are the same, where `any` stands for whichever type would make them so.
    pub fn matches(&self, other: &Self) -> bool {
        matches!(self, Self::Any)
            || matches!(other, Self::Any)
            || self.is_like(other, Self::matches)
    }

    /// Whether two types are the same, where `any` is a type like the others.
    pub(crate) fn is(&self, other: &Self) -> bool {
        self.is_like(other, Self::is)
    }

    fn is_like(&self, other: &Self, alike: fn(&Self, &Self) -> bool) -> bool {
        let members_match = || self.members().zip(other.members()).all(|(a, b)| alike(a, b));
        match (self, other) {
            (Self::Tuple(a), Self::Tuple(b)) => a.len() == b.len() && members_match(),
            (Self::Object(a), Self::Object(b)) => same_names(a, b) && members_match(),
            _ => std::mem::discriminant(self) == std::mem::discriminant(other) && members_match(),
        }
    }

    /// The one type that values of all these types convert to.
    pub fn unify<'a>(types: impl IntoIterator<Item = &'a Self>) -> Option<Self> {
        let types: Vec<_> = types.into_iter().filter(|of| !matches!(of, Self::Any)).collect();
        let all = |test: fn(&Self) -> bool| types.iter().all(|of| test(of));
        let any = |test: fn(&Self) -> bool| types.iter().any(|of| test(of));
        let element = || {
            let members: Vec<_> = types.iter().flat_map(|of| of.members()).collect();
            Self::unify(members).map(Arc::new)
        };
        match types.as_slice() {
            [] => Some(Self::Any),
            [only] => Some((*only).clone()),
            [first, ..] if all(Self::is_primitive) => {
                let same = types.iter().all(|of| of.matches(first));
                if any(|of| matches!(of, Self::String)) {
                    Some(Self::String)
                } else {
                    same.then(|| (*first).clone())
                }
            }
            _ if all(|of| matches!(of, Self::Object(_) | Self::Map(_))) => {
                unify_objects(&types).or_else(|| element().map(Self::Map))
            }
            _ if all(|of| matches!(of, Self::Tuple(_) | Self::List(_) | Self::Set(_))) => {
                let as_set =
                    any(|of| matches!(of, Self::Set(_))) && !any(|of| matches!(of, Self::List(_)));
                unify_tuples(&types)
                    .or_else(|| element().map(if as_set { Self::Set } else { Self::List }))
            }
            _ => None,
        }
    }

    /// Takes a step from `left` for each type in it, until there is none. It fails when the type
    /// nests more than `levels` deep.
    pub(crate) fn walk(&self, levels: u16, left: &mut usize) -> Option<()> {
        *left = left.saturating_sub(1);
        for member in self.members() {
            if *left == 0 {
                break;
            }
            member.walk(levels.checked_sub(1)?, left)?;
        }
        Some(())
    }

    /// What the type calls itself in an error message.
    pub(crate) fn describe(&self) -> &'static str {
        match self {
            Self::Any => "any value",
            Self::Bool => "a bool",
            Self::Number => "a number",
            Self::String => "a string",
            Self::List(_) => "a list",
            Self::Set(_) => "a set",
            Self::Map(_) => "a map",
            Self::Tuple(_) => "a tuple",
            Self::Object(_) => "an object",
        }
    }

    fn members(&self) -> impl Iterator<Item = &Self> {
        let (types, attributes): (&[Self], &[AttributeType]) = match self {
            Self::List(element) | Self::Set(element) | Self::Map(element) => {
                (std::slice::from_ref(element), &[])
            }
            Self::Tuple(items) => (items, &[]),
            Self::Object(attributes) => (&[], attributes),
            Self::Any | Self::Bool | Self::Number | Self::String => (&[], &[]),
        };
        types.iter().chain(attributes.iter().map(|attribute| &attribute.of))
    }
}

fn same_names(first: &[AttributeType], second: &[AttributeType]) -> bool {
    first.iter().map(|a| &a.name).eq(second.iter().map(|b| &b.name))
}

/// Objects with the same attributes unify attribute by attribute.
fn unify_objects(types: &[&Type]) -> Option<Type> {
    let Some(Type::Object(first)) = types.first() else { return None };
    let alike = types.iter().all(|of| matches!(of, Type::Object(own) if same_names(own, first)));
    let columns = unify_columns(alike.then_some(types)?, first.len())?;
    let attributes =
        first.iter().zip(columns).map(|(own, of)| AttributeType::required(&own.name, of));
    Some(Type::Object(attributes.collect()))
}

/// Tuples of the same length unify item by item.
fn unify_tuples(types: &[&Type]) -> Option<Type> {
    let Some(Type::Tuple(first)) = types.first() else { return None };
    let alike = types.iter().all(|of| matches!(of, Type::Tuple(own) if own.len() == first.len()));
    Some(Type::Tuple(unify_columns(alike.then_some(types)?, first.len())?.into()))
}

fn unify_columns(types: &[&Type], width: usize) -> Option<Vec<Type>> {
    let mut rows: Vec<_> = types.iter().map(|of| of.members()).collect();
    let mut column = || Type::unify(rows.iter_mut().filter_map(Iterator::next).collect::<Vec<_>>());
    (0..width).map(|_| column()).collect()
}
