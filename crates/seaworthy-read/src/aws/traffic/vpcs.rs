//! What comes with a VPC, unless a resource takes it over.

use seaworthy_model::traffic::{Direction, Entry, Filter, Link, Peer, RouteTable, Vpc};
use seaworthy_model::{Listing, Subject};

use super::{groups, link};
use crate::reader::Reader;
use crate::resource::Resource;

const PROVIDER: &str = "the provider";
const AMAZON_RESOLVER: &str = "amazonprovideddns";

/// The number of the rule by which a default ACL allows everything.
const DEFAULT_RANK: u64 = 100;

pub(super) fn read(reader: &mut Reader<'_>) {
    for resource in reader.managed("aws_vpc") {
        let vpc = Vpc {
            main_table: allocated(resource, "default_route_table_id"),
            default_acl: allocated(resource, "default_network_acl_id"),
            default_group: allocated(resource, "default_security_group_id"),
            dns_support: resource.get("enable_dns_support").flag_or_default(true, PROVIDER),
            dns_hostnames: resource.get("enable_dns_hostnames").flag_or_default(false, PROVIDER),
        };
        add_defaults(reader, resource, &vpc);
        reader.fabric().vpcs.insert(link(&resource.attribute("id")).id, vpc);
    }
    for subnet in reader.managed("aws_subnet") {
        let given = subnet.get("map_public_ip_on_launch").flag_or_default(false, PROVIDER);
        reader.fabric().public_on_launch.insert(link(&subnet.attribute("id")).id, given);
    }
    for association in reader.managed("aws_vpc_dhcp_options_association") {
        add_resolvers(reader, association);
    }
}

/// A plan does not tell that such an id is no other's.
fn allocated<T>(vpc: &Resource<'_>, attribute: &str) -> Link<T> {
    Link::to(link(&vpc.attribute(attribute)).id, vpc.body.origin())
}

fn add_defaults(reader: &mut Reader<'_>, resource: &Resource<'_>, vpc: &Vpc) {
    let own = reader.subject(resource, &resource.get("tags").get("Name"));
    let subject = |what: &str| Subject {
        address: format!("the {what} of {}", own.address),
        name: format!("({what} of {})", own.name),
        ..own.clone()
    };
    let fabric = reader.fabric();
    fabric.tables.insert(vpc.main_table.id, RouteTable { subject: subject("main table") });
    fabric.filters.insert(vpc.default_acl.id, Filter { subject: subject("default ACL") });
    fabric.filters.insert(vpc.default_group.id, Filter { subject: subject("default group") });

    let everything = |direction| Entry {
        rank: Ok(DEFAULT_RANK),
        ..Entry::allowing(
            "the default rule".into(),
            own.origin.clone(),
            direction,
            vec![Peer::Any].into(),
        )
    };
    let acl = vec![everything(Direction::In), everything(Direction::Out)];
    keep_unless_adopted(reader, "aws_default_network_acl", &vpc.default_acl, acl);
    let group = groups::default_rules(&vpc.default_group, &own.origin);
    keep_unless_adopted(reader, "aws_default_security_group", &vpc.default_group, group);
}

/// A resource that adopts a default filter removes the rules that it came with.
fn keep_unless_adopted(
    reader: &mut Reader<'_>,
    kind: &'static str,
    filter: &Link<Filter>,
    rules: Vec<Entry>,
) {
    let adopter = reader.managed(kind).find(|own| link(&own.attribute("id")).id == filter.id);
    if adopter.is_none_or(|own| own.uncertainty.is_some()) {
        reader.add_entries(
            filter,
            Listing::from(rules),
            adopter.and_then(|own| own.uncertainty.as_ref()),
        );
    }
}

fn add_resolvers(reader: &mut Reader<'_>, association: &Resource<'_>) {
    let wanted = association.get("dhcp_options_id");
    let options = reader
        .managed("aws_vpc_dhcp_options")
        .find(|own| own.attribute("id").text() == wanted.text());
    let asks_amazon = options.is_some_and(|options| {
        let servers = options.get("domain_name_servers").items().known;
        servers.iter().any(|server| server.keyword_or("").as_deref() == Ok(AMAZON_RESOLVER))
    });
    if !asks_amazon {
        let (deployment, vpc) = (reader.deployment, link::<()>(&association.get("vpc_id")));
        reader.fabric().foreign_resolvers.add(deployment, &vpc, wanted.origin(), None);
    }
}
