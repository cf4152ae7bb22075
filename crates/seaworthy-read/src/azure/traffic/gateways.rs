//! NAT gateways and their public addresses.

use seaworthy_model::traffic::{Gateway, Link, Nat, PublicAddress};
use seaworthy_model::{Gap, Listing, Need};

use super::{declare, link, of_type};
use crate::field::Field;
use crate::reader::Reader;
use crate::traffic::references;

/// Each with the name of its list in a gateway of `azurerm` and in one of the API.
const ADDRESSES: [(&str, &str, [&str; 2]); 2] = [
    (
        "azurerm_nat_gateway_public_ip_association",
        "public_ip_address_id",
        ["public_ip_address_ids", "publicIpAddresses"],
    ),
    (
        "azurerm_nat_gateway_public_ip_prefix_association",
        "public_ip_prefix_id",
        ["public_ip_prefix_ids", "publicIpPrefixes"],
    ),
];

pub(super) fn read(reader: &mut Reader<'_>) {
    for (gateway, settings) in of_type(reader, "azurerm_nat_gateway", "natGateways") {
        let own = declare(reader, gateway);
        let nat = Nat {
            subject: reader.subject(gateway, &gateway.get("name")),
            subnet: None,
            is_public: Ok(true),
        };
        reader.fabric().gateways.insert(own.id, Gateway::Nat(nat.into()));
        for (.., [plain, api]) in ADDRESSES {
            let mut ids = settings.get(plain).items();
            ids.extend(settings.get_any_case(api).items().map(|item| item.get("id")));
            let Listing { known, more } = ids;
            for id in &known {
                add_address(reader, &own, id, None);
            }
            if let Some(gap) = more {
                add_address(reader, &own, &settings, Some(gap));
            }
        }
    }
    for (kind, argument, _) in ADDRESSES {
        for own in reader.managed(kind) {
            let gateway = link(reader, &own.get("nat_gateway_id"));
            add_address(reader, &gateway, &own.get(argument), own.uncertainty.clone());
        }
    }
}

fn add_address(
    reader: &mut Reader<'_>,
    gateway: &Link<Gateway>,
    id: &Field<'_>,
    uncertainty: Option<Gap>,
) {
    let created = reader.managed("azurerm_public_ip").find(|own| {
        own.attribute("id").text() == id.text() && !own.get("public_ip_prefix_id").is_set()
    });
    let address = match created.map(|own| own.attribute("ip_address")) {
        None => PublicAddress::Unknown(Gap::new(
            "the public address of a NAT gateway is not known",
            Need::Plan,
        )),
        Some(address) => (address.clone().if_set().and_then(|own| own.address()?.value.ok()))
            .map_or_else(|| PublicAddress::Allocated(references(&[address])), PublicAddress::Known),
    };
    let deployment = reader.deployment;
    reader.fabric().public_addresses.add(deployment, gateway, address, uncertainty);
}
