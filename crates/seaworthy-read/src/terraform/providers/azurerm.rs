//! Azure ids follow from names, so they are known as far as the names are.

use seaworthy_model::Need;
use seaworthy_terraform::{
    Cause, Entry, Instance, Map, MapShape, Mode, Nested, Refinement, Text, Type, Unknown, Value,
};

use super::{Offline, ambient, hole, joined, known_arguments, provider_setting};
use crate::azure::ResourceId;

/// The types that lie directly in a resource group.
const IN_A_GROUP: &[(&str, &str)] = &[
    ("container_registry", "Microsoft.ContainerRegistry/registries"),
    ("kubernetes_cluster", "Microsoft.ContainerService/managedClusters"),
    ("nat_gateway", "Microsoft.Network/natGateways"),
    ("network_security_group", SECURITY_GROUPS),
    ("private_dns_zone", "Microsoft.Network/privateDnsZones"),
    ("public_ip", "Microsoft.Network/publicIPAddresses"),
    ("public_ip_prefix", "Microsoft.Network/publicIPPrefixes"),
    ("route_table", ROUTE_TABLES),
    ("user_assigned_identity", "Microsoft.ManagedIdentity/userAssignedIdentities"),
    ("virtual_network", NETWORKS),
];

const ROUTE_TABLES: &str = "Microsoft.Network/routeTables";
const SECURITY_GROUPS: &str = "Microsoft.Network/networkSecurityGroups";
const NETWORKS: &str = "Microsoft.Network/virtualNetworks";

pub(super) fn attribute(providers: &Offline, resource: &Instance<'_>, name: &str) -> Option<Value> {
    let kind = resource.kind().strip_prefix("azurerm_").unwrap_or(resource.kind());
    match (kind, name) {
        ("client_config" | "azapi_client_config" | "subscription", "subscription_id") => {
            Some(subscription(resource))
        }
        ("client_config" | "azapi_client_config", "object_id") => {
            Some(hole(ambient(resource, name).first_unknown()?.clone(), Refinement::Allocated))
        }
        ("client_config" | "azapi_client_config" | "subscription", "tenant_id" | "client_id") => {
            Some(ambient(resource, name))
        }
        ("azapi_client_config", "subscription_resource_id") => {
            Some(ResourceId::subscription(subscription(resource).to_text()?).to_value())
        }
        ("azapi_resource" | "azapi_update_resource", "id") => azapi_id(resource),
        (_, "id") if kind.starts_with("subnet_") && kind.ends_with("_association") => {
            resource.argument("subnet_id")
        }
        ("container_registry", "login_server") => {
            let name = resource.argument("name")?;
            Some(name.replaced_by(format!("{}.azurecr.io", name.as_str()?.to_lowercase())))
        }
        (_, "id") => id(resource, kind),
        ("subnet", "address_prefixes" | "address_prefix")
        | ("virtual_network", "address_space") => looked_up(providers, resource, name),
        _ => None,
    }
}

pub(super) fn block_attribute(
    resource: &Instance<'_>,
    nested: &Nested<'_>,
    name: &str,
) -> Option<Value> {
    let is_subnet_id =
        (resource.kind(), nested.kind, name) == ("azurerm_virtual_network", "subnet", "id");
    let subnet = nested.block.argument("name").filter(|_| is_subnet_id)?;
    joined([&resource.attribute("id"), &"/subnets/".into(), &subnet])
}

pub(super) fn function(name: &str, arguments: &[Value]) -> Option<Value> {
    let [id] = arguments else { return None };
    let parsed = ResourceId::parse(id.as_text()?)?;
    let parts = match name {
        "provider::azurerm::parse_resource_id" => [
            ("subscription_id", parsed.subscription_id()),
            ("resource_group_name", parsed.group()?),
            ("resource_name", parsed.name()),
        ],
        _ => return None,
    };
    let entries = parts.map(|(key, text)| Entry::new(key, text.clone().into()));
    let rest = Unknown::new((name, id), Cause::Function { name: name.into() }, None);
    Some(Map::new(MapShape::Object, entries.into(), Some(rest.into())).into())
}

fn subscription(resource: &Instance<'_>) -> Value {
    provider_setting(resource, "subscription_id")
        .unwrap_or_else(|| ambient(resource, "subscription"))
}

fn id(resource: &Instance<'_>, kind: &str) -> Option<Value> {
    let named = |argument| {
        Some(resource.argument(argument).unwrap_or_else(|| resource.attribute(argument)))
    };
    let subscription = if kind == "subscription" {
        resource.attribute("subscription_id")
    } else {
        subscription(resource)
    };
    let mut inputs = vec![subscription.clone()];
    let id = resource_id(kind, subscription.to_text()?, |argument| {
        inputs.extend(named(argument));
        inputs.last()?.to_text()
    })?;
    Some(id.to_value().marked(inputs.iter().map(|input| input.marks).collect()))
}

/// `text` gives the resource's arguments.
pub(crate) fn resource_id(
    kind: &str,
    subscription: Text,
    mut text: impl FnMut(&'static str) -> Option<Text>,
) -> Option<ResourceId> {
    let top = ResourceId::subscription(subscription);
    Some(match kind {
        "subscription" => top,
        "resource_group" => top.child("resourceGroups", &text("name")?),
        "subnet" | "virtual_network_peering" => top
            .child("resourceGroups", &text("resource_group_name")?)
            .child(&format!("providers/{NETWORKS}"), &text("virtual_network_name")?)
            .child(
                if kind == "subnet" { "subnets" } else { "virtualNetworkPeerings" },
                &text("name")?,
            ),
        "network_security_rule" => top
            .child("resourceGroups", &text("resource_group_name")?)
            .child(&format!("providers/{SECURITY_GROUPS}"), &text("network_security_group_name")?)
            .child("securityRules", &text("name")?),
        "route" => top
            .child("resourceGroups", &text("resource_group_name")?)
            .child(&format!("providers/{ROUTE_TABLES}"), &text("route_table_name")?)
            .child("routes", &text("name")?),
        _ => {
            let (_, path) = IN_A_GROUP.iter().find(|(known, _)| *known == kind)?;
            top.child("resourceGroups", &text("resource_group_name")?)
                .child(&format!("providers/{path}"), &text("name")?)
        }
    })
}

/// The parent's id may be all hole, so this joins text rather than parts.
fn azapi_id(resource: &Instance<'_>) -> Option<Value> {
    if let Some(id) = resource.argument("resource_id") {
        return Some(id);
    }
    let kind = resource.argument("type")?.to_text()?;
    let (kind, _) = kind.known_prefix().split_once('@')?;
    let path = match kind.split('/').collect::<Vec<_>>()[..] {
        _ if kind.eq_ignore_ascii_case("Microsoft.Resources/resourceGroups") => {
            "/resourceGroups/".into()
        }
        [_, _] => format!("/providers/{kind}/"),
        [.., last] => format!("/{last}/"),
        [] => return None,
    };
    let subscription =
        || Some(ResourceId::subscription(subscription(resource).to_text()?).to_value());
    let name = resource.argument("name")?;
    let name = name
        .as_unknown()
        .map_or_else(|| name.clone(), |unknown| hole(unknown.clone(), Refinement::PathSegment));
    joined([&resource.argument("parent_id").or_else(subscription)?, &path.into(), &name])
}

/// The ranges that another root gives to what a data source names.
fn looked_up(providers: &Offline, resource: &Instance<'_>, name: &str) -> Option<Value> {
    if resource.mode() == Mode::Managed {
        return None;
    }
    let id = ResourceId::parse(resource.attribute("id").as_text()?)?;
    let Some(found) = providers.directory.azure(&id.key(), id.subscription_id()) else {
        let keys = [
            ("name", "name"),
            ("network", "virtual_network_name"),
            ("resource_group", "resource_group_name"),
        ];
        let keys = known_arguments(resource, &keys);
        providers.note_need(
            resource,
            if name == "address_space" { Need::Network(keys) } else { Need::Subnet(keys) },
        );
        return id.holes().next().map(|hole| hole.derive((id.key(), name)).into());
    };
    let ranges = found.get(if name == "address_space" { name } else { "address_prefixes" })?;
    let list = ranges.as_list().map_or_else(|| vec![ranges.clone()], |list| list.items().to_vec());
    match name {
        _ if ranges.as_unknown().is_some() => None,
        "address_prefix" => list.first().map(|first| ranges.member(first)),
        _ => Some(ranges.replaced_by(Value::list(Type::String, list))),
    }
}
