//! The object ids of Azure's principals, each an unknown that differs from all others.

use seaworthy_terraform::{Entry, Instance, Map, MapShape, Mode, Refinement, Value};

use super::{hole, joined};
use crate::azure::{Holder, ResourceId, object_id};

const CLUSTER: &str = "azurerm_kubernetes_cluster";

pub(super) fn attribute(resource: &Instance<'_>, name: &str) -> Option<Value> {
    let allocated = |name| Some(hole(resource.computed(name), Refinement::Allocated));
    match (resource.kind(), name) {
        ("azurerm_user_assigned_identity", "principal_id") => {
            held(resource, Holder::Resource, "id")
        }
        ("azuread_service_principal", "object_id") => {
            held(resource, Holder::Application, "client_id")
        }
        ("azuread_service_principal" | "azuread_group" | "azuread_user", "id") => {
            Some(resource.attribute("object_id"))
        }
        ("azuread_application" | "azuread_service_principal", "application_id" | "client_id") => {
            let set =
                resource.argument("client_id").or_else(|| resource.argument("application_id"));
            set.or_else(|| allocated("client_id"))
        }
        (
            "azuread_application" | "azuread_group" | "azuread_user" | "azuread_client_config",
            "object_id",
        )
        | ("azurerm_user_assigned_identity", "client_id") => allocated(name),
        (CLUSTER, "identity") if resource.mode() == Mode::Data => Some(one_block(
            resource,
            name,
            [("principal_id", held(resource, Holder::Resource, "id")?)],
        )),
        (CLUSTER, "kubelet_identity") => {
            let own = held(resource, Holder::Kubelet, "id")?;
            Some(one_block(resource, name, [("object_id", own), ("client_id", allocated(name)?)]))
        }
        (CLUSTER, "node_resource_group") => {
            joined([&"MC_".into(), &hole(resource.computed(name), Refinement::PathSegment)])
        }
        (CLUSTER, "node_resource_group_id") => {
            let cluster = ResourceId::parse(resource.attribute("id").as_text()?)?;
            let name = resource.attribute("node_resource_group");
            let subscription = ResourceId::subscription(cluster.subscription_id().clone());
            Some(
                name.replaced_by(subscription.child("resourceGroups", &name.to_text()?).to_value()),
            )
        }
        _ => None,
    }
}

pub(super) fn block_attribute(resource: &Instance<'_>, block: &str, name: &str) -> Option<Value> {
    match (resource.kind().split('_').next()?, block, name) {
        ("azurerm" | "azapi", "identity", "principal_id") => held(resource, Holder::Resource, "id"),
        // The identities of add-ons, such as `secret_identity`.
        _ if resource.kind() == CLUSTER && name.ends_with("_identity") => {
            let own = hole(resource.computed(name).derive("object_id"), Refinement::Allocated);
            Some(one_block(resource, name, [("object_id", own)]))
        }
        _ => None,
    }
}

/// A cluster that is only looked up may have an identity of the user's, by another name.
fn held(resource: &Instance<'_>, holder: Holder, key: &str) -> Option<Value> {
    let id = resource.attribute(key).to_text()?;
    let is_named = || ResourceId::parse(&id).is_some_and(|id| id.holes().next().is_none());
    let may_be_a_kubelet = id.spelling().to_lowercase().ends_with("-agentpool");
    let is_distinct = resource.mode() == Mode::Managed
        || (resource.kind() != CLUSTER && is_named() && !may_be_a_kubelet);
    let cause = resource.computed("principal_id").reason().cause.clone();
    Some(object_id(holder, &id, is_distinct, cause).into())
}

/// A computed block, of which some members can be told.
fn one_block<const N: usize>(
    resource: &Instance<'_>,
    name: &str,
    members: [(&str, Value); N],
) -> Value {
    let entries = members.map(|(key, value)| Entry::new(key, value));
    let rest = resource.computed(name).derive("members");
    Value::tuple(vec![Map::new(MapShape::Object, entries.into(), Some(rest.into())).into()])
}
