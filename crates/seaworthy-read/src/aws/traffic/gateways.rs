//! Internet gateways, NAT gateways and VPC endpoints.

use seaworthy_model::traffic::{Endpoint, Entrance, Gateway, Nat, PublicAddress};
use seaworthy_model::{Gap, Listing, Need};

use super::link;
use crate::access::at_argument;
use crate::field::Field;
use crate::reader::Reader;
use crate::resource::Resource;
use crate::traffic::references;

pub(super) fn read(reader: &mut Reader<'_>) {
    let deployment = reader.deployment;
    for own in reader.managed("aws_internet_gateway") {
        reader.fabric().gateways.insert(link(&own.attribute("id")).id, Gateway::Internet);
    }
    for own in reader.managed("aws_nat_gateway") {
        let nat = Nat {
            subject: reader.subject(own, &own.get("tags").get("Name")),
            subnet: own
                .get("subnet_id")
                .if_set()
                .map(|id| at_argument(reader.aws_subnet(&id), &id)),
            is_public: own
                .get("connectivity_type")
                .keyword_or("public")
                .map(|kind| kind == "public"),
        };
        let (id, address) = (link(&own.attribute("id")), public_address(reader, own));
        reader.fabric().gateways.insert(id.id, Gateway::Nat(nat.into()));
        reader.fabric().public_addresses.add(deployment, &id, address, None);
    }
    for own in reader.managed("aws_vpc_endpoint") {
        let Some(entrance) = entrance(reader, own).transpose() else { continue };
        let subject = reader.subject(own, &own.get("tags").get("Name"));
        let endpoint =
            Endpoint { subject, service: service(reader, &own.get("service_name")), entrance };
        let vpc = link::<()>(&own.get("vpc_id"));
        reader.fabric().endpoints.add(deployment, &vpc, endpoint, own.uncertainty.clone());
    }
}

fn public_address(reader: &Reader<'_>, nat: &Resource<'_>) -> PublicAddress {
    let allocation = nat.get("allocation_id");
    let eip = reader.managed("aws_eip").find(|own| own.attribute("id").text() == allocation.text());
    let is_chosen = |eip: &&Resource<'_>| {
        ["address", "public_ipv4_pool", "ipam_pool_id"].iter().any(|key| eip.get(key).is_set())
    };
    let known = nat.attribute("public_ip").if_set().and_then(|own| own.address()?.value.ok());
    match (known, eip.filter(|eip| !is_chosen(eip))) {
        (Some(address), _) => PublicAddress::Known(address),
        (None, Some(eip)) => PublicAddress::Allocated(references(&[
            eip.attribute("public_ip"),
            nat.attribute("public_ip"),
        ])),
        (None, None) => PublicAddress::Unknown(Gap::new(
            format!("the public address of {} is not known", nat.address),
            Need::Plan,
        )),
    }
}

/// What follows the region in `com.amazonaws.REGION.SERVICE`.
fn service(reader: &Reader<'_>, name: &Field<'_>) -> Result<String, Gap> {
    let text = name.text().unwrap_or_else(|| "".into());
    let after_region =
        text.spelling().split_once("com.amazonaws.").and_then(|(_, rest)| rest.split_once('.'));
    let start = after_region.map_or(0, |(_, service)| text.spelling().len() - service.len());
    let service = text.slice(start..text.spelling().len());
    service.known().map(str::to_owned).map_err(|hole| reader.site.gap(hole))
}

/// Nothing for an endpoint that the service's usual name does not lead to.
fn entrance<'a>(reader: &mut Reader<'a>, endpoint: &Resource<'a>) -> Result<Option<Entrance>, Gap> {
    let kind = endpoint.get("vpc_endpoint_type").keyword_or("gateway")?;
    if kind == "gateway" {
        let tables = associated(reader, endpoint, "route_table");
        return Ok(Some(Entrance::Gateway(tables.map(|id| link(&id)))));
    }
    if kind != "interface" {
        return Ok(None);
    }
    if !endpoint.get("private_dns_enabled").flag_or(false)? {
        return own_zone(reader).map_or(Ok(None), Err);
    }
    let Listing { known, more } = associated(reader, endpoint, "subnet");
    let subnets = known.iter().map(|id| reader.aws_subnet(id)).collect();
    let groups = associated(reader, endpoint, "security_group").map(|id| link(&id));
    Ok(Some(Entrance::Interfaces { subnets: Listing { known: subnets, more }, groups }))
}

/// An endpoint that several VPCs share gets the service's name from a zone of the user's.
fn own_zone(reader: &Reader<'_>) -> Option<Gap> {
    let zone = reader.managed("aws_route53_zone").find(|zone| {
        let name = zone.get("name").text();
        name.is_some_and(|name| !name.is_known() || name.spelling().contains("amazonaws.com"))
    })?;
    let reason = format!("{} may lead a service's name to an endpoint", zone.address);
    Some(Gap::needing(reason, "a test on the running cluster"))
}

/// The ids in an endpoint's own list, and those that association resources add.
fn associated<'a>(reader: &Reader<'a>, endpoint: &Resource<'a>, what: &str) -> Listing<Field<'a>> {
    let mut ids = endpoint.get(&format!("{what}_ids")).items();
    let (kind, own) =
        (format!("aws_vpc_endpoint_{what}_association"), endpoint.attribute("id").text());
    for association in reader.resources.iter().filter(|resource| resource.kind == kind) {
        let named = association.get("vpc_endpoint_id");
        match association.uncertainty.clone() {
            None if named.text() == own => ids.known.push(association.get(&format!("{what}_id"))),
            doubt => ids.more = ids.more.or(doubt).or(link::<()>(&named).doubt),
        }
    }
    ids
}
