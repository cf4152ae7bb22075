//! Which route tables and NAT gateways are on which subnets.

use seaworthy_model::access::{Attached, Attachment};

use crate::azure::azapi;
use crate::azure::network::inline_id;
use crate::field::Field;
use crate::reader::Reader;
use crate::resource::Resource;

/// Each with its association, its argument in `azurerm`, and its property in the API.
const KINDS: [(Attached, &str, &str, &str); 2] = [
    (
        Attached::RouteTable,
        "azurerm_subnet_route_table_association",
        "route_table_id",
        "routeTable",
    ),
    (
        Attached::NatGateway,
        "azurerm_subnet_nat_gateway_association",
        "nat_gateway_id",
        "natGateway",
    ),
];

pub(super) fn read(reader: &mut Reader<'_>) {
    for (kind, association, argument, property) in KINDS {
        let in_api = |properties| Field::get_any_case(&properties, property).get_any_case("id");
        for own in reader.managed(association) {
            add(reader, own, kind, &own.get("subnet_id"), &own.get(argument));
        }
        for own in reader.managed("azurerm_subnet") {
            add(reader, own, kind, &own.attribute("id"), &own.get(argument));
        }
        for own in reader.managed("azurerm_virtual_network") {
            for subnet in own.get("subnet").items().known {
                add(reader, own, kind, &inline_id(own, &subnet), &subnet.get(argument));
            }
        }
        for (own, properties) in azapi::of_type(reader, "Microsoft.Network/virtualNetworks/subnets")
        {
            add(reader, own, kind, &own.attribute("id"), &in_api(properties));
        }
        for (own, properties) in azapi::of_type(reader, "Microsoft.Network/virtualNetworks") {
            for subnet in properties.get_any_case("subnets").items().known {
                let target = in_api(subnet.get_any_case("properties"));
                add(reader, own, kind, &inline_id(own, &subnet), &target);
            }
        }
    }
}

fn add(
    reader: &mut Reader<'_>,
    resource: &Resource<'_>,
    kind: Attached,
    subnet: &Field<'_>,
    target: &Field<'_>,
) {
    if !target.is_set() {
        return;
    }
    let subject = reader.subject(resource, &resource.get("name"));
    let attachment = Attachment { subject, kind, target: reader.scope(target) };
    if let Ok(subnet) = reader.azure_subnet(subnet).value {
        reader.fragment.estate.access.attachments.entry(subnet).or_default().push(attachment);
    }
}
