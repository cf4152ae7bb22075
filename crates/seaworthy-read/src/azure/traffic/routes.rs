//! Route tables and their routes.

use seaworthy_model::traffic::{NextHop, Route, RouteTable};
use seaworthy_model::{Gap, range};

use super::{declare, link, of_type, setting, settings_of};
use crate::azure::network::parent_of;
use crate::field::Field;
use crate::reader::Reader;

pub(super) fn read(reader: &mut Reader<'_>) {
    for (table, settings) in of_type(reader, "azurerm_route_table", "routeTables") {
        let (own, subject) = (declare(reader, table), reader.subject(table, &table.get("name")));
        reader.fabric().tables.insert(own.id, RouteTable { subject });
        let routes = settings.get("route").or(settings.get_any_case("routes")).items();
        reader.add_routes(&own, routes.filter_map(|each| route(&settings_of(&each))), None);
    }
    for (own, settings) in of_type(reader, "azurerm_route", "routeTables/routes") {
        let table = link(reader, &parent_of(&own.attribute("id")));
        reader.add_routes(
            &table,
            Vec::from_iter(route(&settings)).into(),
            own.uncertainty.as_ref(),
        );
    }
}

/// Nothing for a route of IPv6.
fn route(settings: &Field<'_>) -> Option<Route> {
    let destination = setting(settings, "address_prefix").string().value.and_then(|text| {
        range::parse(&text)
            .map_err(|_| Gap::needing("a route is for a service tag", "a route for a range"))
    });
    let next_hop = setting(settings, "next_hop_type").parsed(|kind| {
        match kind.to_ascii_lowercase().as_str() {
            "internet" => Ok(NextHop::Internet),
            "vnetlocal" => Ok(NextHop::Local),
            "none" => Ok(NextHop::Nowhere),
            "virtualappliance" => Ok(NextHop::Appliance("a virtual appliance")),
            "virtualnetworkgateway" => Ok(NextHop::Appliance("a virtual network gateway")),
            _ => Err(format!("{kind:?} is not a type of next hop")),
        }
    });
    Some(Route { destination: destination.transpose()?, next_hop })
}
