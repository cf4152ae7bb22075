//! How nodes are set up, in each format's spelling.

pub(crate) mod aks;
mod controllers;
pub(crate) mod eks;
pub(crate) mod eksctl;
mod group;
mod image;
pub(crate) mod marks;
mod module_inputs;
mod plugin;

use seaworthy_model::nodes::Setting;
use seaworthy_model::{Fact, Origin};
use seaworthy_terraform::{Kind, Piece, Refinement, Segment};

use crate::field::Field;

/// What is read only for these settings.
pub(crate) const TYPES: &[&str] =
    &["aws_eks_access_entry", "aws_eks_fargate_profile", "aws_eks_pod_identity_association"];

/// Providers send nothing for a null, an empty string or an empty list.
fn setting(name: &'static str, field: &Field<'_>) -> Setting {
    let fills = |segment: Segment<'_>| match segment.piece {
        Piece::Known(_) => true,
        Piece::Hole(hole) => hole.is(Refinement::NotEmpty),
    };
    let given = match (field.value().map(|value| &value.kind), field.text()) {
        (None, _) => Ok(false),
        (_, Some(text)) if text.segments().any(fills) => Ok(true),
        (_, Some(_)) => field.gap().map_or(Ok(false), Err),
        (Some(Kind::List(list)), _) => Ok(!list.items().is_empty()),
        (Some(Kind::Map(map)), _) if map.entries().is_empty() => field.gap().map_or(Ok(false), Err),
        _ => Ok(true),
    };
    // Only its presence is kept, which is no secret.
    Setting {
        name,
        given: Fact { value: given, origin: Origin { sensitive: false, ..field.origin() } },
    }
}

/// A setting of `owner` that goes by its own name.
fn setting_of(owner: &Field<'_>, name: &'static str) -> Setting {
    setting(name, &owner.get(name))
}

/// The first of several that is given; else one that may be.
fn any_of(
    name: &'static str,
    place: &Field<'_>,
    settings: impl IntoIterator<Item = Setting>,
) -> Setting {
    let best = settings.into_iter().min_by_key(|own| match own.given.value {
        Ok(true) => 0,
        Err(_) => 1,
        Ok(false) => 2,
    });
    Setting { name, given: best.map_or_else(|| Fact::new(false, place.origin()), |own| own.given) }
}

/// In a plan or state, what exists already has values that the service filled in and nobody wrote.
pub(crate) fn is_read_back(resource: &Field<'_>) -> bool {
    resource.site().evaluator.is_none() && resource.get("id").text().is_some_and(|id| id.is_known())
}

/// In lower case; empty when it is not set.
fn keyword(field: &Field<'_>) -> Fact<String> {
    Fact { value: field.keyword_or(""), origin: field.origin() }
}

fn count(field: Field<'_>) -> Option<Fact<u64>> {
    field.if_set().map(|set| set.count())
}

pub(crate) fn mentions(field: &Field<'_>, words: &[&str]) -> bool {
    field.text().is_some_and(|text| words.iter().any(|word| text.spelling().contains(word)))
}
