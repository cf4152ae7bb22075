//! Attributes that a plan leaves unknown, though they follow from those that it knows.

use seaworthy_terraform::{Cause, Mode, Refinement, Text, Unknown, Value};

use super::Planned;
use crate::terraform::providers::{aws, azurerm};

pub(super) fn complete(resource: &mut Planned) {
    if let Some(id) = id(resource) {
        resource.set("id", id);
    }
    if let Some(arn) = pending(resource, "arn") {
        resource.set("arn", Text::hole(arn.refined(Refinement::NotEmpty)).into());
    }
    // The provider leaves this unknown when there are no tags at all.
    let is_open = resource.get("tags_all").is_some_and(|all| all.as_unknown().is_some());
    if let Some(tags) = resource.get("tags").filter(|tags| is_open && tags.is_known()) {
        resource.set("tags_all", tags);
    }
}

/// An unknown attribute, as the value of an argument that refers to it.
fn pending(resource: &Planned, name: &str) -> Option<Unknown> {
    let cause = Cause::Computed { address: resource.address.clone() };
    Some(Unknown::new(resource.get(name)?.as_unknown()?, cause, None))
}

fn id(resource: &Planned) -> Option<Value> {
    let pending = pending(resource, "id")?;
    let hole = |refinement| Text::hole(pending.clone().refined(refinement));
    let id = match resource.kind.split_once('_')? {
        ("azurerm", kind) => {
            let mut names = Vec::new();
            let subscription = Text::hole(pending.derive("subscription"));
            let id = azurerm::resource_id(kind, subscription, |argument| {
                names.push(resource.get(argument)?);
                names.last()?.to_text()
            });
            id.map(|id| id.to_value().marked(names.iter().map(|name| name.marks).collect()))
        }
        ("aws", kind) if aws::NAMED.contains(&kind) => resource.get("name"),
        ("aws", kind) if aws::ALLOCATED.contains(&kind) && resource.mode == Mode::Managed => {
            Some(hole(Refinement::Allocated).into())
        }
        _ => None,
    };
    Some(id.unwrap_or_else(|| hole(Refinement::NotEmpty).into()))
}
