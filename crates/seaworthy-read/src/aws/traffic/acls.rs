//! Network ACLs, and the subnets that have them.

use seaworthy_model::traffic::{Direction, Entry, Filter, Link};
use seaworthy_model::{Id, Listing};

use super::groups::{self, DIRECTIONS};
use super::{link, links};
use crate::field::Field;
use crate::reader::Reader;

/// How a rule is spelled: the keys of its number and of its action.
type Spelling = [&'static str; 2];
const INLINE: Spelling = ["rule_no", "action"];
const STANDALONE: Spelling = ["rule_number", "rule_action"];

pub(super) fn read(reader: &mut Reader<'_>) {
    let deployment = reader.deployment;
    for acl in reader.managed("aws_network_acl").chain(reader.managed("aws_default_network_acl")) {
        let own = link(&acl.attribute("id"));
        let subject = reader.subject(acl, &acl.get("tags").get("Name"));
        reader.fabric().filters.insert(own.id, Filter { subject });
        for (key, direction) in DIRECTIONS {
            let name = format!("an {key} rule");
            let entries =
                acl.get(key).items().map(|rule| entry(name.clone(), &rule, INLINE, direction));
            reader.add_entries(&own, entries, None);
        }
        let subnets = acl.get("subnet_ids");
        let Listing { known, more } = links::<()>(&subnets);
        let unknown = more.map(|gap| Link {
            id: Id::of(&acl.address),
            doubt: Some(gap),
            origin: subnets.origin(),
        });
        for subnet in known.into_iter().chain(unknown) {
            let attached = Link::to(own.id, subnets.origin());
            reader.fabric().subnet_filters.add(
                deployment,
                &subnet,
                attached,
                acl.uncertainty.clone(),
            );
        }
    }
    for rule in reader.managed("aws_network_acl_rule") {
        let is_egress = rule.get("egress").flag_or(false);
        let entries = [(false, Direction::In), (true, Direction::Out)].into_iter();
        let entries = entries.filter(|(own, _)| is_egress != Ok(!own));
        let entries: Vec<_> = entries
            .map(|(_, direction)| entry(rule.address.clone(), &rule.body, STANDALONE, direction))
            .collect();
        let uncertainty = rule.uncertainty.as_ref().or(is_egress.as_ref().err());
        reader.add_entries(&link(&rule.get("network_acl_id")), entries.into(), uncertainty);
    }
    for own in reader.managed("aws_network_acl_association") {
        let (subnet, acl) = (link::<()>(&own.get("subnet_id")), link(&own.get("network_acl_id")));
        reader.fabric().subnet_filters.add(deployment, &subnet, acl, own.uncertainty.clone());
    }
}

fn entry(
    name: String,
    rule: &Field<'_>,
    [number, action]: Spelling,
    direction: Direction,
) -> Entry {
    let peers = groups::ranges(&rule.get("cidr_block"));
    let rank = rule.get(number).count();
    let name = match rank.known().filter(|_| !rank.origin.sensitive) {
        Some(rank) => format!("{name} (number {rank})"),
        None => name,
    };
    Entry {
        rank: rank.value,
        allows: rule.get(action).keyword_or("allow").map(|action| action == "allow"),
        ..groups::entry(name, rule, "protocol", direction, peers)
    }
}
