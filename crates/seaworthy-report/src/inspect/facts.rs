//! Facts as JSON, in which `{"$unknown": REASON}` stands for what is not known or not to be shown.

use std::fmt::Display;

use seaworthy_model::{Fact, Gap, Listing};
use serde_json::{Value, json};

pub(super) fn text(known: &Fact<impl Display>) -> Value {
    fact(known, |value| value.to_string().into())
}

pub(super) fn fact<T>(fact: &Fact<T>, show: impl FnOnce(&T) -> Value) -> Value {
    match &fact.value {
        Ok(_) if fact.origin.sensitive => json!({ "$unknown": "the value is sensitive" }),
        Ok(value) => show(value),
        Err(gap) => unknown(gap),
    }
}

/// A list that may be longer ends in an unknown.
pub(super) fn list<T>(listing: &Listing<T>, show: impl Fn(&T) -> Value) -> Value {
    listing.known.iter().map(show).chain(listing.more.iter().map(unknown)).collect()
}

pub(super) fn unknown(gap: &Gap) -> Value {
    json!({ "$unknown": gap.reason })
}
