//! Puts a reply into another shape. Each value keeps its place, and what is unknown stays so.

use std::hash::Hash;

use seaworthy_model::{Gap, Listing};
use seaworthy_source::document::{Content, Node};
use seaworthy_terraform::spelling::snake_case;
use seaworthy_terraform::{Cause, Kind, Map, Unknown, Value};

use crate::field::Field;

/// Members whose keys are the user's, or are read as the API spells them.
const VERBATIM: [&str; 3] = ["configurationValues", "labels", "tags"];

pub(super) fn value_of(node: &Node) -> Value {
    let value = match &node.content {
        Content::Array(items) => Value::tuple(items.iter().map(value_of).collect()),
        Content::Object(members) => match withheld(node) {
            Some(gap) => unknown(node.span, &gap).into(),
            None => {
                Value::object(members.iter().map(|own| (own.key.as_str(), value_of(&own.value))))
            }
        },
        _ => Value::from(node),
    };
    value.at(node.span)
}

/// Why a value is not known, if a snapshot has a marker in its place.
pub(crate) fn withheld(node: &Node) -> Option<Gap> {
    let what = node.get(seaworthy_snapshot::withheld::KEY)?.as_str()?;
    Some(Gap::needing(format!("a snapshot does not hold {what}"), "the file that it was made from"))
}

fn unknown(name: impl Hash, gap: &Gap) -> Unknown {
    let cause = Cause::Uncaptured { reason: gap.reason.clone(), need: gap.need.to_string() };
    Unknown::new(name, cause, None)
}

impl Field<'_> {
    /// The text, if it is known.
    pub(super) fn as_str(&self) -> Option<&str> {
        self.value()?.as_str()
    }

    pub(super) fn is(&self, text: &str) -> bool {
        self.as_str().is_some_and(|own| own.eq_ignore_ascii_case(text))
    }

    pub(super) fn number(&self) -> Option<u64> {
        self.text()?.as_str()?.parse().ok()
    }

    /// The last part of a resource id or an ARN.
    pub(super) fn last_name(&self) -> &str {
        self.as_str().and_then(|id| id.rsplit('/').next()).unwrap_or("?")
    }

    pub(super) fn literal(&self, value: impl Into<Value>) -> Self {
        self.with(Some(value.into().at(self.origin().written)))
    }

    pub(super) fn unknown(&self, gap: &Gap) -> Self {
        self.literal(unknown((self.site().root, gap), gap))
    }

    /// An object in this field's place.
    pub(super) fn object<'k>(&self, members: impl IntoIterator<Item = (&'k str, Self)>) -> Self {
        let members =
            members.into_iter().filter_map(|(key, own)| Some((key, own.value()?.clone())));
        self.literal(Value::object(members))
    }

    /// This object with further members, which replace any of their names, if only by nothing.
    pub(super) fn and<const N: usize>(&self, members: [(&str, Self); N]) -> Self {
        let mut kept = self.members();
        kept.retain(|(key, _)| members.iter().all(|(new, _)| !new.eq_ignore_ascii_case(key)));
        self.object(kept.into_iter().chain(members))
    }

    /// A list in this field's place, which is unknown if it may have more items.
    pub(super) fn list(&self, items: Listing<Self>) -> Self {
        match items.more {
            None => {
                let items = items.known;
                self.literal(Value::tuple(items.iter().filter_map(Self::value).cloned().collect()))
            }
            Some(gap) => self.unknown(&gap),
        }
    }

    pub(super) fn list_map(&self, change: impl FnMut(Self) -> Option<Self>) -> Self {
        self.list(self.items().filter_map(change))
    }

    /// One member of each item.
    pub(super) fn pluck(&self, key: &str) -> Self {
        self.list_map(|item| item.get(key).if_set())
    }

    /// With the keys in `snake_case`, which is how Terraform spells most of what AWS returns.
    pub(super) fn snake_cased(&self) -> Self {
        self.with(self.value().map(snake_cased))
    }
}

fn snake_cased(value: &Value) -> Value {
    let members = |map: &Map| {
        Value::object(map.entries().iter().map(|entry| {
            let key = entry.key.spelling();
            let is_verbatim = VERBATIM.contains(&key);
            let member = if is_verbatim { entry.value.clone() } else { snake_cased(&entry.value) };
            (snake_case(key), member)
        }))
    };
    value.replaced_by(match &value.kind {
        Kind::List(list) => Value::tuple(list.items().iter().map(snake_cased).collect()),
        Kind::Map(map) => members(map),
        _ => return value.clone(),
    })
}
