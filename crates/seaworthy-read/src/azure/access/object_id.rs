//! The object ids that Entra allocates. Each follows from what holds it, so that a resource, a
//! data source and another root all arrive at the same unknown.

use seaworthy_terraform::{Cause, Refinement, Text, Unknown};

use crate::azure::ResourceId;

#[derive(Clone, Copy, Hash)]
pub(crate) enum Holder {
    /// A user-assigned identity, or a resource with a system-assigned one, by its id.
    Resource,
    /// The kubelet identity that AKS makes, by the cluster's id.
    Kubelet,
    /// A service principal, by its client id.
    Application,
}

/// `is_distinct` says that no other spelling of `id` can mean the same holder.
pub(crate) fn object_id(holder: Holder, id: &Text, is_distinct: bool, cause: Cause) -> Text {
    let key = ResourceId::parse(id).map_or_else(|| id.spelling().to_lowercase(), |id| id.key());
    let refinement = if is_distinct { Refinement::Allocated } else { Refinement::PathSegment };
    Text::hole(Unknown::new((holder, key), cause, None).refined(refinement))
}
