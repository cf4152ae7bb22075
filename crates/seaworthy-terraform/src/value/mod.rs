//! Terraform's values, extended with what a checker needs: identity for unknowns, holes in
//! strings, and the place where each value was written.

mod collection;
mod compare;
mod convert;
mod document;
mod number;
mod origin;
mod set_order;
mod text;
mod types;
mod unknown;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

pub(crate) use collection::BYTES_PER_STEP;
pub use collection::{Entry, List, ListShape, Map, MapShape};
pub(crate) use compare::{Verdict, all, any, collapsibility, steps_for_pairs, steps_to_tell_apart};
pub(crate) use convert::{Converter, Mismatch, Objects, or_default};
pub(crate) use number::Notation;
pub use number::Number;
pub use origin::{Marks, Origin};
use seaworthy_source::Span;
pub(crate) use text::Format;
pub use text::{Piece, Segment, Text, TextBuilder};
pub use types::{AttributeType, Type};
pub use unknown::{Cause, Reason, Refinement, Unknown};

use collection::Summary;

/// Cloning is cheap: strings and collections are shared.
#[derive(Clone, Debug)]
pub struct Value {
    pub kind: Kind,
    pub origin: Origin,
    pub marks: Marks,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Null(Type),
    Bool(bool),
    Number(Number),
    /// Certainly a string, though parts of it may be unknown.
    String(Text),
    /// A tuple, list or set whose length is known.
    List(Arc<List>),
    /// An object or map.
    Map(Arc<Map>),
    /// A resource, nested block or module, whose attributes are evaluated when they are read.
    Handle(Handle),
    Unknown(Unknown),
}

/// Names an object of the evaluator that made it, and means nothing to another.
#[derive(Clone, Debug)]
pub struct Handle {
    pub(crate) index: usize,
    /// Stands for the object wherever its whole value is needed.
    pub whole: Unknown,
}

impl Value {
    pub fn null() -> Self {
        Kind::Null(Type::Any).into()
    }

    pub fn tuple(items: Vec<Value>) -> Self {
        List::new(ListShape::Tuple, items).into()
    }

    /// A list of items that already have the type `element`.
    pub fn list(element: Type, items: Vec<Value>) -> Self {
        List::new(ListShape::List(element), items).into()
    }

    /// A set of items that already have the type `element`, in Terraform's order.
    pub fn set(element: Type, items: Vec<Value>) -> Self {
        let set = List::new(ListShape::Set(element), items);
        let unordered = set.items().len() > 1 && !set.summary().known;
        let order = if unordered { Marks::UNORDERED } else { Marks::NONE };
        // The order and the number of its items tell of each of them.
        let marks = order | collapsibility(set.items()) | set.summary().marks.secrecy();
        Self::from(set).marked(marks)
    }

    /// Of entries with the same key, the last wins.
    pub fn object<K: Into<Text>>(entries: impl IntoIterator<Item = (K, Value)>) -> Self {
        let entries = entries.into_iter().map(|(key, value)| Entry::new(key, value));
        Map::new(MapShape::Object, entries.collect(), None).into()
    }

    pub fn at(mut self, span: Span) -> Self {
        self.origin = Origin::at(span);
        self
    }

    pub fn marked(mut self, marks: Marks) -> Self {
        self.marks = self.marks | marks;
        self
    }

    /// Another value in this one's place, with its origin and marks.
    pub fn replaced_by(&self, other: impl Into<Value>) -> Self {
        let other = other.into();
        Self { kind: other.kind, origin: self.origin.clone(), marks: self.marks | other.marks }
    }

    /// A member of this collection, with what it inherits by being taken out.
    pub fn member(&self, member: &Value) -> Self {
        let mut member = member.clone().marked(self.marks.inherited());
        if member.origin.span().is_none() {
            member.origin = self.origin.clone();
        }
        member
    }

    pub fn is_null(&self) -> bool {
        matches!(self.kind, Kind::Null(_))
    }

    pub fn as_text(&self) -> Option<&Text> {
        if let Kind::String(text) = &self.kind { Some(text) } else { None }
    }

    /// A string without holes.
    pub fn as_str(&self) -> Option<&str> {
        self.as_text()?.as_str()
    }

    pub fn as_list(&self) -> Option<&List> {
        if let Kind::List(list) = &self.kind { Some(list) } else { None }
    }

    pub fn as_map(&self) -> Option<&Map> {
        if let Kind::Map(map) = &self.kind { Some(map) } else { None }
    }

    /// What interpolating this value gives; nothing for a null or a collection.
    pub fn to_text(&self) -> Option<Text> {
        match &self.kind {
            Kind::String(text) => Some(text.clone()),
            Kind::Number(number) => Some(number.to_string().into()),
            Kind::Bool(truth) => Some(truth.to_string().into()),
            Kind::Unknown(unknown) => Some(Text::hole(unknown.clone())),
            Kind::Null(_) | Kind::List(_) | Kind::Map(_) | Kind::Handle(_) => None,
        }
    }

    /// Whether this value and everything in it is known.
    pub fn is_known(&self) -> bool {
        self.summary().known
    }

    /// The marks of this value and of everything in it.
    pub fn deep_marks(&self) -> Marks {
        self.summary().marks
    }

    /// An unknown that keeps this value from being known.
    pub fn first_unknown(&self) -> Option<&Unknown> {
        match &self.kind {
            _ if self.is_known() => None,
            Kind::Unknown(unknown) | Kind::Handle(Handle { whole: unknown, .. }) => Some(unknown),
            Kind::String(text) => text.first_hole(),
            Kind::List(list) => list.items().iter().find_map(Self::first_unknown),
            Kind::Map(map) => (map.entries().iter())
                .find_map(|entry| entry.key.first_hole().or_else(|| entry.value.first_unknown()))
                .or_else(|| map.rest()?.first_unknown()),
            Kind::Null(_) | Kind::Bool(_) | Kind::Number(_) => None,
        }
    }

    /// This value or `other`, when `by` decides which.
    pub(crate) fn or(&self, other: &Self, by: &Unknown) -> Self {
        let marks = (self.deep_marks() | other.deep_marks()).inherited();
        if matches!(self.equals(other), Ok(true)) {
            return self.clone().marked(marks);
        }
        let either = by.derive((self, other)).refined(self.refinement().min(other.refinement()));
        let is_string = self.as_text().and(other.as_text()).is_some();
        if is_string { Self::from(Text::hole(either)) } else { either.into() }.marked(marks)
    }

    /// What an unknown that may turn out to be this value can still claim.
    fn refinement(&self) -> Refinement {
        match &self.kind {
            Kind::Null(_) => Refinement::Nothing,
            Kind::Unknown(unknown) if !unknown.is(Refinement::NotNull) => Refinement::Nothing,
            Kind::String(text) if matches!(text.is_empty(), Ok(false)) => Refinement::NotEmpty,
            _ => Refinement::NotNull,
        }
    }

    /// Whether an object in it may have attributes that its type does not list. Converting it to
    /// a type in common with other values would lose those.
    pub(crate) fn has_open_object(&self) -> bool {
        match &self.kind {
            _ if self.is_known() => false,
            Kind::Handle(_) => true,
            Kind::List(list) => list.items().iter().any(Self::has_open_object),
            Kind::Map(map) => {
                map.rest().is_some()
                    || map.entries().iter().any(|entry| entry.value.has_open_object())
            }
            _ => false,
        }
    }

    /// What kind of value this is, for an error message.
    pub fn describe(&self) -> &'static str {
        match &self.kind {
            Kind::Null(_) => "null",
            Kind::Bool(_) => "a bool",
            Kind::Number(_) => "a number",
            Kind::String(_) => "a string",
            Kind::List(list) if list.is_set() => "a set",
            Kind::List(_) => "a list",
            Kind::Map(_) | Kind::Handle(_) => "an object",
            Kind::Unknown(_) => "an unknown value",
        }
    }

    /// The work of going through this value and everything in it.
    pub(crate) fn steps(&self) -> usize {
        self.summary().steps as usize
    }

    /// How many items or entries it has.
    pub(crate) fn width(&self) -> usize {
        match &self.kind {
            Kind::List(list) => list.items().len(),
            Kind::Map(map) => map.entries().len(),
            _ => 0,
        }
    }

    pub(crate) fn summary(&self) -> Summary {
        let own = match &self.kind {
            Kind::Null(_) | Kind::Bool(_) => Summary::leaf(true, 0),
            Kind::Number(number) => Summary::leaf(true, number.weight()),
            Kind::Unknown(_) | Kind::Handle(_) => Summary::leaf(false, 0),
            Kind::String(text) => Summary::leaf(text.is_known(), text.weight()),
            Kind::List(list) => list.summary(),
            Kind::Map(map) => map.summary(),
        };
        Summary { marks: own.marks | self.marks, ..own }
    }
}

/// Hashes what the value is, not where it came from; unknowns count by their identity.
impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match &self.kind {
            Kind::Null(_) => 0_u8.hash(state),
            Kind::Bool(truth) => (1_u8, truth).hash(state),
            Kind::Number(number) => (2_u8, number).hash(state),
            Kind::String(text) => match text.as_hole() {
                Some(unknown) => (3_u8, unknown).hash(state),
                None => (4_u8, text).hash(state),
            },
            Kind::List(list) => (5_u8, list.items()).hash(state),
            Kind::Map(map) => (6_u8, map.entries(), map.rest()).hash(state),
            Kind::Unknown(unknown) | Kind::Handle(Handle { whole: unknown, .. }) => {
                (3_u8, unknown).hash(state);
            }
        }
    }
}

impl From<Kind> for Value {
    fn from(kind: Kind) -> Self {
        Self { kind, origin: Origin::default(), marks: Marks::NONE }
    }
}

macro_rules! value_from {
    ($($source:ty => $kind:ident),* $(,)?) => {$(
        impl From<$source> for Value {
            fn from(source: $source) -> Self {
                Kind::$kind(source.into()).into()
            }
        }
    )*};
}

value_from! {
    bool => Bool,
    i64 => Number,
    usize => Number,
    Number => Number,
    &str => String,
    String => String,
    Text => String,
    List => List,
    Map => Map,
    Unknown => Unknown,
}
