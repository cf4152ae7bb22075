//! What is attached to subnets, in each of the ways that it can be written.

use seaworthy_model::Gap;

use super::azapi::{self, at};
use super::network::inline_id;
use crate::field::Field;
use crate::reader::Reader;
use crate::resource::Resource;

const ASSOCIATIONS: [&str; 3] = [
    "azurerm_subnet_nat_gateway_association",
    "azurerm_subnet_network_security_group_association",
    "azurerm_subnet_route_table_association",
];

/// The ids of a subnet, and of whatever one resource attaches to it.
pub(super) struct Attaching<'a> {
    pub(super) resource: &'a Resource<'a>,
    /// Why it may not be attached, although the subnet exists.
    pub(super) uncertainty: Option<&'a Gap>,
    pub(super) subnet: Field<'a>,
    pub(super) filter: Option<Field<'a>>,
    pub(super) table: Option<Field<'a>>,
    pub(super) gateway: Option<Field<'a>>,
}

/// By the settings of subnets, and then by associations.
pub(super) fn all<'a>(reader: &Reader<'a>) -> Vec<Attaching<'a>> {
    let mut all = Vec::new();
    for own in reader.managed("azurerm_virtual_network") {
        let inline = own.get("subnet").items().known.into_iter();
        all.extend(inline.map(|subnet| Attaching::of(own, inline_id(own, &subnet), &subnet)));
    }
    for (own, properties) in azapi::of_type(reader, "Microsoft.Network/virtualNetworks") {
        for subnet in at(&properties, "subnets").items().known {
            all.push(Attaching::of(own, inline_id(own, &subnet), &at(&subnet, "properties")));
        }
    }
    let plain = reader.managed("azurerm_subnet").map(|own| (own, own.body.clone()));
    let typed = azapi::of_type(reader, "Microsoft.Network/virtualNetworks/subnets");
    for (own, settings) in plain.chain(typed) {
        all.push(Attaching::of(own, own.attribute("id"), &settings));
    }
    let associations = ASSOCIATIONS.into_iter().flat_map(|kind| reader.managed(kind));
    all.extend(associations.map(|own| Attaching::apart(own, own.get("subnet_id"), &own.body)));
    all
}

impl<'a> Attaching<'a> {
    /// By a resource that does not declare the subnet.
    pub(super) fn apart(
        resource: &'a Resource<'a>,
        subnet: Field<'a>,
        settings: &Field<'a>,
    ) -> Self {
        Self { uncertainty: resource.uncertainty.as_ref(), ..Self::of(resource, subnet, settings) }
    }

    fn of(resource: &'a Resource<'a>, subnet: Field<'a>, settings: &Field<'a>) -> Self {
        let named = |plain, api| settings.get(plain).or(at(settings, api)).if_set();
        Self {
            resource,
            uncertainty: None,
            subnet,
            filter: named("network_security_group_id", "networkSecurityGroup.id")
                .or_else(|| settings.get("security_group").if_set()),
            table: named("route_table_id", "routeTable.id"),
            gateway: named("nat_gateway_id", "natGateway.id"),
        }
    }
}
