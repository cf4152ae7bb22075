//! Route tables, and the subnets that have them.

use seaworthy_model::traffic::{NextHop, Route, RouteTable};
use seaworthy_model::{Fact, Gap, Listing};
use seaworthy_terraform::Text;

use super::link;
use crate::field::Field;
use crate::reader::Reader;
use crate::traffic::may_have_items;

/// The arguments that name a target which forwards by rules of its own.
const APPLIANCES: [(&str, &str); 8] = [
    ("transit_gateway_id", "a transit gateway"),
    ("vpc_peering_connection_id", "a peering"),
    ("vpc_endpoint_id", "a firewall's endpoint"),
    ("network_interface_id", "a network interface"),
    ("instance_id", "an instance"),
    ("core_network_arn", "a core network"),
    ("carrier_gateway_id", "a carrier gateway"),
    ("local_gateway_id", "a local gateway"),
];

pub(super) fn read(reader: &mut Reader<'_>) {
    for table in reader.managed("aws_route_table").chain(reader.managed("aws_default_route_table"))
    {
        let own = link(&table.attribute("id"));
        let subject = reader.subject(table, &table.get("tags").get("Name"));
        reader.fabric().tables.insert(own.id, RouteTable { subject });
        let mut routes = table.get("route").items().filter_map(|own| route(&own, "cidr_block"));
        if may_have_items(&table.get("propagating_vgws")) {
            let reason = format!("{} learns routes from a VPN gateway", table.address);
            routes.more = Some(Gap::needing(reason, "a test on the running cluster"));
        }
        reader.add_routes(&own, routes, None);
    }
    for own in reader.managed("aws_route") {
        let routes = Vec::from_iter(route(&own.body, "destination_cidr_block"));
        reader.add_routes(
            &link(&own.get("route_table_id")),
            routes.into(),
            own.uncertainty.as_ref(),
        );
    }
    for own in reader.managed("aws_vpn_gateway_route_propagation") {
        let gap =
            Gap::needing(format!("{} adds routes", own.address), "a test on the running cluster");
        reader.add_routes(&link(&own.get("route_table_id")), Listing::unknown(gap), None);
    }
    let deployment = reader.deployment;
    for (kind, owner) in [
        ("aws_route_table_association", "subnet_id"),
        ("aws_main_route_table_association", "vpc_id"),
    ] {
        for own in reader.managed(kind) {
            let Some(owner) = own.get(owner).if_set() else { continue };
            let table = link(&own.get("route_table_id"));
            reader.fabric().subnet_tables.add(
                deployment,
                &link::<()>(&owner),
                table,
                own.uncertainty.clone(),
            );
        }
    }
}

/// Nothing for a route of IPv6.
fn route(body: &Field<'_>, destination: &str) -> Option<Route> {
    let destination =
        match (body.get(destination).if_set(), body.get("destination_prefix_list_id").is_set()) {
            (Some(range), _) => range.range()?.value,
            (None, true) => {
                Err(Gap::needing("a route is for a prefix list", "its ranges as routes"))
            }
            (None, false) => return None,
        };
    Some(Route { destination, next_hop: next_hop(body) })
}

fn next_hop(body: &Field<'_>) -> Fact<NextHop> {
    let gateway = body.get("nat_gateway_id").or(body.get("gateway_id"));
    let appliance = APPLIANCES.iter().find(|(key, _)| body.get(key).is_set());
    let hop = match (appliance, gateway.text().as_ref().and_then(Text::as_str)) {
        (Some((key, what)), _) => {
            return Fact::new(NextHop::Appliance(what), body.get(key).origin());
        }
        (_, Some("local")) => NextHop::Local,
        (_, Some(id)) if id.starts_with("igw-") => NextHop::Internet,
        (_, Some(id)) if id.starts_with("vgw-") => NextHop::Appliance("a VPN gateway"),
        _ => NextHop::Gateway(link(&gateway)),
    };
    Fact::new(hop, gateway.with(None).origin())
}
