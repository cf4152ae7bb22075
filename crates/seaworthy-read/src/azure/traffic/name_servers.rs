//! The DNS servers that a virtual network gives its machines instead of Azure's.

use seaworthy_model::Gap;
use seaworthy_model::traffic::Link;

use super::{link, of_type};
use crate::azure::azapi::at;
use crate::field::Field;
use crate::reader::Reader;
use crate::traffic::may_have_items;

pub(super) fn read(reader: &mut Reader<'_>) {
    // These come first, since they replace what the network itself lists.
    for own in reader.managed("azurerm_virtual_network_dns_servers") {
        let (network, servers) = (own.get("virtual_network_id"), own.get("dns_servers"));
        add(reader, &network, &servers, own.uncertainty.clone());
    }
    for (own, settings) in of_type(reader, "azurerm_virtual_network", "virtualNetworks") {
        let servers = settings.get("dns_servers").or(at(&settings, "dhcpOptions.dnsServers"));
        add(reader, &own.attribute("id"), &servers, None);
    }
}

fn add(reader: &mut Reader<'_>, network: &Field<'_>, servers: &Field<'_>, doubt: Option<Gap>) {
    if may_have_items(servers) {
        let (deployment, network): (_, Link<()>) = (reader.deployment, link(reader, network));
        let servers = servers.items().filter_map(|server| server.address());
        reader.fabric().name_servers.add(deployment, &network, servers, doubt);
    }
}
