//! What is attached to a subnet: by its own settings, by an association, or by a patch.

use seaworthy_model::Gap;
use seaworthy_model::traffic::Link;

use super::{link, settings_of};
use crate::azure::AZAPI_UPDATE;
use crate::field::Field;
use crate::reader::Reader;

const ASSOCIATIONS: [&str; 3] = [
    "azurerm_subnet_nat_gateway_association",
    "azurerm_subnet_network_security_group_association",
    "azurerm_subnet_route_table_association",
];

pub(super) fn read(reader: &mut Reader<'_>) {
    for own in ASSOCIATIONS.map(|kind| reader.managed(kind)).into_iter().flatten() {
        attach(reader, &own.get("subnet_id"), &own.body, own.uncertainty.as_ref());
    }
    for patch in reader.managed(AZAPI_UPDATE) {
        let kind = patch.get("type").keyword_or("");
        if kind.is_ok_and(|kind| kind.starts_with("microsoft.network/virtualnetworks/subnets@")) {
            let settings = settings_of(&patch.get("body").decoded());
            attach(reader, &patch.attribute("id"), &settings, patch.uncertainty.as_ref());
        }
    }
}

pub(in crate::azure) fn attach(
    reader: &mut Reader<'_>,
    subnet: &Field<'_>,
    settings: &Field<'_>,
    uncertainty: Option<&Gap>,
) {
    let named = |plain: &str, api: &str| {
        settings.get(plain).or(settings.get_any_case(api).get_any_case("id"))
    };
    let filter = named("network_security_group_id", "networkSecurityGroup")
        .or(settings.get("security_group"));
    let (table, gateway) =
        (named("route_table_id", "routeTable"), named("nat_gateway_id", "natGateway"));
    let (deployment, subnet): (_, Link<()>) = (reader.deployment, link(reader, subnet));
    let filter = filter.if_set().map(|id| link(reader, &id));
    let table = table.if_set().map(|id| link(reader, &id));
    let gateway = gateway.if_set().map(|id| link(reader, &id));
    let fabric = reader.fabric();
    if let Some(filter) = filter {
        fabric.subnet_filters.add(deployment, &subnet, filter, uncertainty.cloned());
    }
    if let Some(table) = table {
        fabric.subnet_tables.add(deployment, &subnet, table, uncertainty.cloned());
    }
    if let Some(gateway) = gateway {
        fabric.subnet_gateways.add(deployment, &subnet, gateway, uncertainty.cloned());
    }
}
