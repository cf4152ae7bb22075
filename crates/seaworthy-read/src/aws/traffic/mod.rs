//! Security groups, network ACLs, routes, gateways and endpoints.

mod acls;
mod cluster;
mod gateways;
mod groups;
mod routes;
mod tags;
mod vpcs;

pub(super) use cluster::{connectivity, interfaces};
pub(crate) use groups::{admit_members, create_group, primary_group};
use std::rc::Rc;

use seaworthy_model::traffic::Link;
use seaworthy_model::{Id, Listing};
use seaworthy_terraform::{Refinement, Text};
pub(crate) use tags::cluster_tag;

use crate::field::Field;
use crate::reader::Reader;

pub(crate) const TRAFFIC_TYPES: &[&str] = &[
    "aws_default_network_acl",
    "aws_default_route_table",
    "aws_default_security_group",
    "aws_ec2_tag",
    "aws_eip",
    "aws_internet_gateway",
    "aws_main_route_table_association",
    "aws_nat_gateway",
    "aws_network_acl",
    "aws_network_acl_association",
    "aws_network_acl_rule",
    "aws_route",
    "aws_route53_zone",
    "aws_route_table",
    "aws_route_table_association",
    "aws_security_group",
    "aws_security_group_rule",
    "aws_vpc_dhcp_options",
    "aws_vpc_dhcp_options_association",
    "aws_vpc_endpoint",
    "aws_vpc_endpoint_route_table_association",
    "aws_vpc_endpoint_security_group_association",
    "aws_vpc_endpoint_subnet_association",
    "aws_vpc_security_group_egress_rule",
    "aws_vpc_security_group_ingress_rule",
    "aws_vpn_gateway_route_propagation",
];

pub(super) fn read(reader: &mut Reader<'_>) {
    reader.note_guessed_links();
    vpcs::read(reader);
    groups::read(reader);
    acls::read(reader);
    routes::read(reader);
    gateways::read(reader);
    tags::read(reader);
    entrust(reader);
}

/// Notes what a module that is not installed may add rules or routes to.
fn entrust(reader: &mut Reader<'_>) {
    let unseen = Rc::clone(&reader.unseen_modules);
    for module in unseen.all() {
        let ids = module.passed().map(|passed| (Id::of(passed), module.gap.clone()));
        reader.fabric().entrusted.extend(ids);
    }
    let kinds: [(_, &[_]); 5] = [
        ("aws_security_group", &["group", "sg"]),
        ("aws_network_acl", &["acl"]),
        ("aws_route_table", &["route", "table"]),
        ("aws_subnet", &["subnet"]),
        ("aws_vpc", &["vpc"]),
    ];
    for (kind, words) in kinds {
        let Some(absence) = unseen.open_to(words) else { continue };
        for resource in reader.managed(kind) {
            let id = link(&resource.attribute("id")).id;
            reader.fabric().entrusted.insert(id, absence.clone());
        }
    }
}

/// An id that is written out, or that AWS allocates to a resource of the input, is no other's.
pub(crate) fn link<T>(id: &Field<'_>) -> Link<T> {
    let text = id.text();
    let is_allocated =
        text.as_ref().and_then(Text::as_hole).is_some_and(|own| own.is(Refinement::Allocated));
    Link {
        id: Id::of(text.as_ref().map_or("", Text::spelling)),
        doubt: id.gap().filter(|_| !is_allocated),
        origin: id.with(None).origin(),
    }
}

pub(crate) fn links<T>(ids: &Field<'_>) -> Listing<Link<T>> {
    ids.items().filter_map(|id| Some(link(&id.if_set()?)))
}
