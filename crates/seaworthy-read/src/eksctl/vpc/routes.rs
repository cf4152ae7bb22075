//! eksctl routes the subnets that it creates, unless the file asks for no NAT gateway.

use seaworthy_model::traffic::{Link, RouteTable};
use seaworthy_model::{Id, Listing, Subject};

use super::{Member, Topology};
use crate::eksctl::traffic::is_private;
use crate::field::Field;
use crate::reader::Reader;

pub(super) fn read(
    reader: &mut Reader<'_>,
    config: &Field<'_>,
    cluster: &Subject,
    members: &[Member],
) {
    let mode = config.get("vpc").get("nat").get("gateway");
    let lacks_a_way =
        mode.keyword_or("single").and_then(|mode| Ok(mode == "disable" && !is_private(config)?));
    if lacks_a_way == Ok(false) {
        return;
    }
    let (deployment, origin) = (reader.deployment, mode.origin());
    let table = Link::to(Id::of((deployment, "private")), origin.clone());
    let subject =
        Subject { address: "vpc.nat".into(), name: "private".into(), origin, ..cluster.clone() };
    reader.fabric().tables.insert(table.id, RouteTable { subject });
    reader.add_routes(&table, Listing { known: Vec::new(), more: lacks_a_way.err() }, None);
    for member in members.iter().filter(|member| member.topology == Topology::Private) {
        let subnet = Link::to(member.id, table.origin.clone());
        reader.fabric().subnet_tables.add(deployment, &subnet, table.clone(), None);
    }
}
