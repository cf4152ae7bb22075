//! Virtual networks, subnets and peerings.

use seaworthy_model::{
    Cloud, Fact, Gap, Id, Listing, Need, Network, Peering, Provenance, Range, Subject, Subnet,
};

use super::{AZAPI_UPDATE, ResourceId, azapi};
use crate::field::Field;
use crate::reader::{Reader, printable};
use crate::resource::Resource;

/// A subnet, in whichever of four spellings it was declared.
struct SubnetFields<'a> {
    subject: Subject,
    id: Field<'a>,
    prefixes: Field<'a>,
    delegations: Listing<Fact<String>>,
}

pub(super) fn read(reader: &mut Reader<'_>) {
    let mut subnets = Vec::new();
    for resource in reader.managed("azurerm_virtual_network") {
        add_network(reader, resource, &resource.get("address_space"));
        let inline = resource.get("subnet").items().known;
        subnets.extend(inline.iter().map(|subnet| {
            azurerm_subnet(
                inline_subject(reader, resource, subnet),
                inline_id(resource, subnet),
                subnet,
            )
        }));
    }
    for (resource, properties) in azapi::of_type(reader, "Microsoft.Network/virtualNetworks") {
        add_network(
            reader,
            resource,
            &properties.get_any_case("addressSpace").get_any_case("addressPrefixes"),
        );
        let inline = properties.get_any_case("subnets").items().known;
        subnets.extend(inline.iter().map(|subnet| {
            arm_subnet(
                inline_subject(reader, resource, subnet),
                inline_id(resource, subnet),
                &subnet.get_any_case("properties"),
            )
        }));
    }
    for resource in reader.managed("azurerm_subnet") {
        subnets.push(azurerm_subnet(
            reader.subject(resource, &resource.get("name")),
            resource.attribute("id"),
            &resource.body,
        ));
    }
    for (resource, properties) in
        azapi::of_type(reader, "Microsoft.Network/virtualNetworks/subnets")
    {
        subnets.push(arm_subnet(
            reader.subject(resource, &resource.get("name")),
            resource.attribute("id"),
            &properties,
        ));
    }
    for subnet in subnets {
        add_subnet(reader, subnet);
    }
    for update in reader.managed(AZAPI_UPDATE) {
        let properties = update.get("body").decoded().get_any_case("properties");
        let added = properties.get_any_case("addressSpace").get_any_case("addressPrefixes");
        if printable(&update.get("type"))
            .is_some_and(|kind| kind.to_lowercase().contains("/virtualnetworks@"))
            && added.is_set()
        {
            let network = reader.azure_network(&update.attribute("id")).value.ok();
            let Listing { known, more } = added.ranges();
            let ranges =
                known.into_iter().chain(more.map(|gap| Fact::unknown(gap, added.origin())));
            reader.fragment.blocks.extend(ranges.filter_map(|range| Some((network?, range))));
        }
    }
    for resource in reader.managed("azurerm_public_ip_prefix") {
        let length = resource.get("prefix_length");
        let length = length.clone().or(length.with(Some(28_i64.into())));
        reader.declare::<()>(&resource.attribute("id"), &[("prefix_length", &length)]);
    }
    for resource in reader.managed("azurerm_virtual_network_peering") {
        let whole = resource.get("peer_complete_virtual_networks_enabled");
        add_peering(reader, resource, &resource.get("remote_virtual_network_id"), &whole);
    }
    for (resource, properties) in
        azapi::of_type(reader, "Microsoft.Network/virtualNetworks/virtualNetworkPeerings")
    {
        let remote = properties.get_any_case("remoteVirtualNetwork").get_any_case("id");
        add_peering(reader, resource, &remote, &properties.get_any_case("peerCompleteVnets"));
    }
}

fn add_network(reader: &mut Reader<'_>, resource: &Resource<'_>, space: &Field<'_>) {
    let id = reader.declare(&resource.attribute("id"), &[("address_space", space)]);
    let network = Network {
        subject: reader.subject(resource, &resource.get("name")),
        cloud: Some(Cloud::Azure),
        provenance: Provenance::Created,
        ranges: ranges_or_pool(space),
    };
    reader.fragment.estate.networks.insert(id, network);
}

fn add_subnet(reader: &mut Reader<'_>, fields: SubnetFields<'_>) {
    let SubnetFields { subject, id, prefixes, delegations } = fields;
    let network = reader.azure_network(&parent_of(&id)).value;
    let declared: Id<Subnet> = reader.declare(&id, &[("address_prefixes", &prefixes)]);
    let subnet = Subnet::plain(subject, Provenance::Created, network, ranges_or_pool(&prefixes));
    reader.fragment.estate.subnets.insert(declared, Subnet { delegations, ..subnet });
}

fn add_peering(
    reader: &mut Reader<'_>,
    resource: &Resource<'_>,
    remote: &Field<'_>,
    whole: &Field<'_>,
) {
    let peering = Peering {
        subject: reader.subject(resource, &resource.get("name")),
        cloud: Cloud::Azure,
        ends: [
            reader.azure_network(&parent_of(&resource.attribute("id"))),
            reader.azure_network(remote),
        ],
        whole_networks: Fact { value: whole.flag_or(true), origin: whole.origin() },
    };
    reader.fragment.estate.peerings.push(peering);
}

fn azurerm_subnet<'a>(subject: Subject, id: Field<'a>, body: &Field<'a>) -> SubnetFields<'a> {
    let delegations = body.get("delegation").items();
    SubnetFields {
        subject,
        id,
        prefixes: body.get("address_prefixes").or(body.get("address_prefix")),
        delegations: delegations
            .map(|delegation| delegation.block("service_delegation").get("name").string()),
    }
}

fn arm_subnet<'a>(subject: Subject, id: Field<'a>, properties: &Field<'a>) -> SubnetFields<'a> {
    let delegations = properties.get_any_case("delegations").items();
    SubnetFields {
        subject,
        id,
        prefixes: properties
            .get_any_case("addressPrefix")
            .or(properties.get_any_case("addressPrefixes")),
        delegations: delegations
            .map(|each| each.get_any_case("properties").get_any_case("serviceName").string()),
    }
}

fn inline_subject(reader: &Reader<'_>, network: &Resource<'_>, subnet: &Field<'_>) -> Subject {
    let name = subnet.get("name");
    let address = format!("{}.subnet[{:?}]", network.address, printable(&name).unwrap_or("?"));
    Subject {
        uncertainty: network.uncertainty.clone(),
        ..reader.subject_at(address, subnet, &name)
    }
}

pub(super) fn inline_id<'a>(network: &Resource<'a>, subnet: &Field<'a>) -> Field<'a> {
    let parent = network.attribute("id").text().as_ref().and_then(ResourceId::parse);
    let id =
        parent.zip(subnet.get("name").text()).map(|(parent, name)| parent.child("subnets", &name));
    subnet.with(id.map(|id| id.to_value()))
}

/// The id of the network that a subnet or peering is in. An id whose parts cannot be seen still
/// ends in the two that are its own.
pub(super) fn parent_of<'a>(id: &Field<'a>) -> Field<'a> {
    let parent = id.text().map(|text| {
        let own = text.spelling().rmatch_indices('/').nth(1);
        text.slice(0..own.map_or(text.spelling().len(), |(at, _)| at))
    });
    id.with(id.value().zip(parent).map(|(own, parent)| own.replaced_by(parent)))
}

/// Without ranges of its own, it takes them from an address pool when it is created.
pub(super) fn ranges_or_pool(ranges: &Field<'_>) -> Listing<Fact<Range>> {
    let from_pool = || Gap::new("a range is allocated from an address pool", Need::Plan);
    let listed = ranges.items();
    if listed.is_surely_empty() { Listing::unknown(from_pool()) } else { ranges.ranges() }
}
