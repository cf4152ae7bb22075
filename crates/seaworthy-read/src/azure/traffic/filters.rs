//! Network security groups and their rules.

use std::net::Ipv4Addr;

use seaworthy_model::traffic::{ALL_PORTS, Direction, Entry, Filter, Peer, Ports};
use seaworthy_model::{Gap, Listing, range};

use super::{declare, link, of_type, setting, settings_of};
use crate::azure::network::parent_of;
use crate::field::Field;
use crate::reader::{Reader, printable};
use crate::traffic::{gathered, may_have_items, protocol};

/// Service tags that cover none of the hosts that a node needs.
const UNRELATED_TAGS: [&str; 9] = [
    "apimanagement",
    "azurebackup",
    "azurecosmosdb",
    "azurekeyvault",
    "azuremonitor",
    "eventhub",
    "gatewaymanager",
    "servicebus",
    "sql",
];

pub(super) fn read(reader: &mut Reader<'_>) {
    for (group, settings) in
        of_type(reader, "azurerm_network_security_group", "networkSecurityGroups")
    {
        let (own, subject) = (declare(reader, group), reader.subject(group, &group.get("name")));
        reader.fabric().filters.insert(own.id, Filter { subject });
        let rules =
            settings.get("security_rule").or(settings.get_any_case("securityRules")).items();
        reader.add_entries(
            &own,
            rules.map(|rule| entry(&rule.get("name"), &settings_of(&rule))),
            None,
        );
    }
    for (rule, settings) in
        of_type(reader, "azurerm_network_security_rule", "networkSecurityGroups/securityRules")
    {
        let group = link(reader, &parent_of(&rule.attribute("id")));
        let entries = vec![entry(&rule.get("name"), &settings)];
        reader.add_entries(&group, entries.into(), rule.uncertainty.as_ref());
    }
}

fn entry(name: &Field<'_>, rule: &Field<'_>) -> Entry {
    let (access, direction) = (setting(rule, "access"), setting(rule, "direction"));
    Entry {
        name: printable(name).map_or_else(|| "a rule".into(), |name| format!("rule {name}")),
        origin: access.origin(),
        direction: direction
            .keyword_or("inbound")
            .map(|own| if own == "inbound" { Direction::In } else { Direction::Out }),
        allows: access.keyword_or("allow").map(|own| own == "allow"),
        rank: setting(rule, "priority").count().value,
        protocol: protocol(&setting(rule, "protocol")),
        sources: peers(rule, "source"),
        destinations: peers(rule, "destination"),
        source_ports: ports(rule, "source"),
        ports: ports(rule, "destination"),
    }
}

/// A setting that may be given once or as a list.
fn one_or_many<'a>(rule: &Field<'a>, one: &str, many: &str) -> Listing<Field<'a>> {
    let mut fields = setting(rule, many).items();
    fields.known.push(setting(rule, one));
    fields
}

fn peers(rule: &Field<'_>, side: &str) -> Listing<Peer> {
    let prefixes =
        one_or_many(rule, &format!("{side}_address_prefix"), &format!("{side}_address_prefixes"));
    let mut peers = gathered(prefixes, |prefix| prefix.parsed(peer).value);
    let groups = [
        format!("{side}_application_security_group_ids"),
        format!("{side}_application_security_groups"),
    ];
    if groups.iter().any(|key| may_have_items(&setting(rule, key))) {
        let reason = "a rule names an application security group";
        peers.known.push(Peer::SomeMachines(Gap::needing(reason, "a rule that names ranges")));
    }
    peers
}

fn peer(text: &str) -> Result<Option<Peer>, String> {
    let lower = text.trim().to_ascii_lowercase();
    let service = lower.split('.').next().unwrap_or_default();
    Ok(match lower.as_str() {
        "*" | "any" => Some(Peer::Any),
        "virtualnetwork" => Some(Peer::VirtualNetwork),
        "internet" => Some(Peer::Internet),
        "azureloadbalancer" => Some(Peer::HealthProbes),
        own if own.contains('/') => range::parse(own)?.map(Peer::Range),
        own if own.contains(':') || UNRELATED_TAGS.contains(&service) => None,
        own => Some(own.parse::<Ipv4Addr>().map_or_else(
            |_| {
                Peer::SomeServices(Gap::needing(
                    "a rule names a service tag, whose addresses only Azure knows",
                    "a rule for the tag Internet",
                ))
            },
            |address| Peer::Range(address.into()),
        )),
    })
}

fn ports(rule: &Field<'_>, side: &str) -> Listing<Ports> {
    let parse = |text: &str| {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        match (first.trim().parse(), last.trim().parse()) {
            _ if text == "*" => Ok(Some(ALL_PORTS)),
            (Ok(first), Ok(last)) => Ok(Some(first..=last)),
            _ => Err(format!("{text:?} is neither a port nor a range of ports")),
        }
    };
    let ranges = one_or_many(rule, &format!("{side}_port_range"), &format!("{side}_port_ranges"));
    gathered(ranges, |range| range.parsed(parse).value)
}
