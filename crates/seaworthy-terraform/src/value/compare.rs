//! Equality in the presence of unknowns.

use super::{Kind, List, Map, Marks, Refinement, Type, Unknown, Value};

/// Comparing more pairs than this would take too long.
const MAX_COMPARISONS: usize = 1 << 20;
const COMPARISONS_PER_STEP: usize = 8;

/// Yes, no, or the unknown that decides it.
pub(crate) type Verdict<'a> = Result<bool, &'a Unknown>;

impl Value {
    /// Terraform's `==`, or the unknown that decides it.
    pub fn equals<'a>(&'a self, other: &'a Self) -> Verdict<'a> {
        if let (Some(first), Some(second)) = (self.as_unknown(), other.as_unknown())
            && first.identity() == second.identity()
        {
            return Ok(true);
        }
        match (&self.kind, &other.kind) {
            (Kind::Null(_), Kind::Null(_)) => Ok(true),
            (Kind::Unknown(unknown), Kind::Null(_)) | (Kind::Null(_), Kind::Unknown(unknown))
                if unknown.is(Refinement::NotNull) =>
            {
                Ok(false)
            }
            (Kind::Unknown(unknown), _) | (_, Kind::Unknown(unknown)) => Err(unknown),
            (Kind::Handle(handle), Kind::Handle(_) | Kind::Map(_))
            | (Kind::Map(_), Kind::Handle(handle)) => Err(&handle.whole),
            (Kind::Bool(first), Kind::Bool(second)) => Ok(first == second),
            (Kind::Number(first), Kind::Number(second)) => Ok(first.prints_like(second)),
            (Kind::String(first), Kind::String(second)) => first.equals(second),
            (Kind::List(first), Kind::List(second)) => {
                let unordered = (self.marks | other.marks).has(Marks::UNORDERED);
                match self.first_unknown().or_else(|| other.first_unknown()) {
                    Some(unknown) if unordered && may_be_same_length(first, second) => Err(unknown),
                    _ => self.with_same_type(other, lists_equal(first, second)),
                }
            }
            (Kind::Map(first), Kind::Map(second)) => {
                self.with_same_type(other, maps_equal(first, second))
            }
            _ => Ok(false),
        }
    }

    /// The unknown, when the value is nothing else.
    pub fn as_unknown(&self) -> Option<&Unknown> {
        match &self.kind {
            Kind::Unknown(unknown) => Some(unknown),
            Kind::Handle(handle) => Some(&handle.whole),
            Kind::String(text) => text.as_hole(),
            _ => None,
        }
    }

    /// A list never equals a tuple, whatever they hold.
    fn with_same_type<'a>(&self, other: &Self, members_equal: Verdict<'a>) -> Verdict<'a> {
        let same = if self.is_known() && other.is_known() { Type::is } else { Type::matches };
        members_equal.map(|equal| equal && same(&self.type_of(), &other.type_of()))
    }
}

fn may_be_same_length(first: &List, second: &List) -> bool {
    first.items().is_empty() == second.items().is_empty()
}

fn lists_equal<'a>(first: &'a List, second: &'a List) -> Verdict<'a> {
    if first.items().len() != second.items().len() {
        return Ok(false);
    }
    all(first.items().iter().zip(second.items()).map(|(a, b)| a.equals(b)))
}

fn maps_equal<'a>(first: &'a Map, second: &'a Map) -> Verdict<'a> {
    let rest = first.rest().or(second.rest()).and_then(Value::first_unknown);
    let contains = |outer: &'a Map, inner: &'a Map| {
        inner.entries().iter().map(move |entry| match (outer.find(&entry.key)?, outer.rest()) {
            (Some(value), _) => value.equals(&entry.value),
            (None, further) => Ok(further.is_some()),
        })
    };
    let keys_in_first = second
        .entries()
        .iter()
        .map(|entry| first.find(&entry.key).map(|found| found.is_some() || first.rest().is_some()));
    all(contains(second, first).chain(keys_in_first).chain(rest.map(Err)))
}

/// One certain "no" decides, whatever else is unknown.
pub(crate) fn all<'a>(verdicts: impl Iterator<Item = Verdict<'a>>) -> Verdict<'a> {
    let mut overall = Ok(true);
    for verdict in verdicts {
        match verdict {
            Ok(false) => return Ok(false),
            Ok(true) => {}
            Err(unknown) => overall = overall.and(Err(unknown)),
        }
    }
    overall
}

/// One certain "yes" decides, whatever else is unknown.
pub(crate) fn any<'a>(verdicts: impl Iterator<Item = Verdict<'a>>) -> Verdict<'a> {
    all(verdicts.map(|verdict| verdict.map(|yes| !yes))).map(|none| !none)
}

/// The work of comparing each of `left` items with `right` others.
pub(crate) fn steps_for_pairs(left: usize, right: usize) -> usize {
    left.saturating_mul(right) / COMPARISONS_PER_STEP
}

/// The work of [`collapsibility`] on the members of a collection.
pub(crate) fn steps_to_tell_apart(collection: &Value) -> usize {
    let members = if collection.is_known() { 0 } else { collection.width() };
    steps_for_pairs(members, members).min(steps_for_pairs(MAX_COMPARISONS, 1))
}

/// The marks for a list that keeps equal items once, given those that are not certainly equal.
pub(crate) fn collapsibility(items: &[Value]) -> Marks {
    let uncertain = items.iter().enumerate().filter(|(_, item)| !item.is_known());
    let mut pairs = uncertain.flat_map(|(at, item)| {
        let others = items.iter().enumerate().filter(move |(other_at, _)| *other_at != at);
        others.map(move |(_, other)| item.equals(other))
    });
    let differ = pairs.by_ref().take(MAX_COMPARISONS).all(|same| matches!(same, Ok(false)));
    if differ && pairs.next().is_none() {
        Marks::NONE
    } else {
        Marks::UNORDERED | Marks::COLLAPSIBLE
    }
}
