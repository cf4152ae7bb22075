//! Network security groups, route tables and NAT gateways, from `azurerm` and `azapi`.

mod cluster;
mod filters;
mod gateways;
mod name_servers;
mod routes;
mod subnets;

pub(super) use cluster::{connectivity, interfaces};
use std::rc::Rc;

use seaworthy_model::traffic::Link;
use seaworthy_model::{Gap, Id};

use super::{AZAPI_UPDATE, ResourceId, azapi};
use crate::field::Field;
use crate::reader::Reader;
use crate::resource::Resource;

pub(crate) const TRAFFIC_TYPES: &[&str] = &[
    "azurerm_nat_gateway",
    "azurerm_nat_gateway_public_ip_association",
    "azurerm_nat_gateway_public_ip_prefix_association",
    "azurerm_network_security_group",
    "azurerm_network_security_rule",
    "azurerm_public_ip",
    "azurerm_route",
    "azurerm_route_table",
    "azurerm_subnet_nat_gateway_association",
    "azurerm_subnet_network_security_group_association",
    "azurerm_subnet_route_table_association",
    "azurerm_virtual_network_dns_servers",
];

/// What a subnet can refer to, and so has to be read before it.
pub(super) fn read_attachable(reader: &mut Reader<'_>) {
    filters::read(reader);
    routes::read(reader);
    gateways::read(reader);
}

pub(super) fn read_associations(reader: &mut Reader<'_>) {
    subnets::read(reader);
    name_servers::read(reader);
    for patch in reader.managed(AZAPI_UPDATE) {
        let settings = settings_of(&patch.get("body").decoded());
        let lists = ["routes", "securityRules", "publicIpAddresses", "publicIpPrefixes"];
        if lists.iter().any(|list| settings.get_any_case(list).is_set()) {
            let id = link(reader, &patch.attribute("id")).id;
            let reason = format!("{} patches what carries the traffic", patch.address);
            let gap = Gap::needing(reason, "its settings in the resource that it patches");
            reader.fabric().entrusted.insert(id, gap);
        }
    }
    let unseen = Rc::clone(&reader.unseen_modules);
    let kinds: [(_, &[_]); 4] = [
        ("azurerm_network_security_group", &["nsg", "security_group"]),
        ("azurerm_route_table", &["route", "table"]),
        ("azurerm_nat_gateway", &["nat_gateway"]),
        ("azurerm_subnet", &["subnet"]),
    ];
    for (kind, words) in kinds {
        for resource in reader.managed(kind) {
            // Rules and routes name what they belong to; associations take its id.
            let id = resource.attribute("id");
            let name = resource.get("name").text().filter(|_| kind != "azurerm_subnet");
            let spellings: Vec<_> = id.text().into_iter().chain(name).collect();
            let given = unseen.given(|passed| spellings.iter().any(|own| own.spelling() == passed));
            if let Some(gap) = given.or_else(|| unseen.open_to(words)) {
                let id = link(reader, &id).id;
                reader.fabric().entrusted.insert(id, gap);
            }
        }
    }
}

/// An id whose names are known, or that is spelled as a declared one is, is no other's.
fn link<T>(reader: &Reader<'_>, id: &Field<'_>) -> Link<T> {
    let doubt = match id.text().as_ref().and_then(ResourceId::parse) {
        _ if reader.find(id).is_some() => None,
        Some(parsed) => reader.site.gap_of_all(parsed.holes()),
        None => id.gap(),
    };
    Link { id: Id::of(reader.identity(id)), doubt, origin: id.with(None).origin() }
}

fn declare<T>(reader: &mut Reader<'_>, resource: &Resource<'_>) -> Link<T> {
    let id = resource.attribute("id");
    Link::to(reader.declare(&id, &[]), resource.body.origin())
}

/// The resources of one type in both providers, each with the object that holds its settings.
fn of_type<'a>(
    reader: &Reader<'a>,
    azurerm: &'static str,
    api: &str,
) -> Vec<(&'a Resource<'a>, Field<'a>)> {
    let plain = reader.managed(azurerm).map(|own| (own, own.body.clone()));
    plain.chain(azapi::of_type(reader, &format!("Microsoft.Network/{api}"))).collect()
}

/// A setting by its name in `azurerm`, or by the same words as the API writes them.
fn setting<'a>(settings: &Field<'a>, name: &str) -> Field<'a> {
    settings.get(name).or(settings.get_any_case(&name.replace('_', "")))
}

/// In the API, an item of a list has its settings under `properties`.
fn settings_of<'a>(item: &Field<'a>) -> Field<'a> {
    item.get_any_case("properties").or(item.clone())
}
