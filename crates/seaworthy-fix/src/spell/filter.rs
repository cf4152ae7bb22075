//! A rule for a security group, a network ACL or a network security group.
//!
//! Rules inside a filter take away every rule that is a resource of its own, so a new rule is
//! written as the filter's others are.

use seaworthy_model::Subject;
use seaworthy_model::intent::{Opening, OtherEnd, Passage};
use seaworthy_model::traffic::{Direction, PRIMARY_GROUP_OF};
use seaworthy_terraform::spelling::quoted;

use super::Speller;
use super::reference::{Home, own_name};
use super::terraform::block;
use crate::edit::Edit;

const ANYWHERE: &str = "\"0.0.0.0/0\"";

impl Speller<'_> {
    pub(super) fn open(&self, opening: &Opening) -> Option<Edit> {
        let Opening { group, direction, protocol, port, peer } = opening;
        let home = self.home(group)?;
        let way = way(*direction);
        let other = match peer {
            Some(peer) => Some(group_id(&home, peer)?),
            None => None,
        };
        let (protocol, port) = (protocol.to_string().to_ascii_lowercase(), port.to_string());
        let ports = [("from_port", port.clone()), ("to_port", port.clone())];
        let own = group_id(&home, group)?;
        if home.has_inside(way) {
            let peer = match other {
                Some(other) if other == own => ("self", "true".into()),
                Some(other) if home.comes_before(&other) => return None,
                Some(other) => ("security_groups", format!("[{other}]")),
                None => ("cidr_blocks", format!("[{ANYWHERE}]")),
            };
            let arguments = [&[("protocol", quoted(&protocol))][..], &ports, &[peer]].concat();
            return home.add_inside(way, &arguments);
        }
        let peer =
            other.map_or(("cidr_ipv4", ANYWHERE.into()), |id| ("referenced_security_group_id", id));
        let ends = [("security_group_id", own), peer, ("ip_protocol", quoted(&protocol))];
        home.add_resource(
            &format!("aws_vpc_security_group_{way}_rule"),
            &["allow", own_name(group), &protocol, &port],
            &[&ends[..], &ports].concat(),
        )
    }

    pub(super) fn pass(&self, passage: &Passage) -> Option<Edit> {
        let home = self.home(&passage.filter)?;
        match home.block()?.resource_type()? {
            "aws_network_acl" => acl_rule(&home, passage, home.has_inside(way(passage.direction))),
            "aws_default_network_acl" => acl_rule(&home, passage, true),
            "azurerm_network_security_group" => security_rule(&home, passage),
            _ => None,
        }
    }
}

fn acl_rule(home: &Home<'_>, passage: &Passage, is_inside: bool) -> Option<Edit> {
    let Passage { filter, direction, protocol, ports, rank, other_end } = passage;
    let range = match other_end {
        OtherEnd::Network(vpc) => home.refer_to(vpc, "cidr_block")?,
        _ => ANYWHERE.into(),
    };
    let [number, action] =
        if is_inside { ["rule_no", "action"] } else { ["rule_number", "rule_action"] };
    let rule = [
        (number, rank.to_string()),
        (action, quoted("allow")),
        ("protocol", quoted(&protocol.to_string().to_ascii_lowercase())),
        ("cidr_block", range),
        ("from_port", ports.start().to_string()),
        ("to_port", ports.end().to_string()),
    ];
    if is_inside {
        return home.add_inside(way(*direction), &rule);
    }
    let place = [
        ("network_acl_id", home.refer_to(filter, "id")?),
        ("egress", (*direction == Direction::Out).to_string()),
    ];
    let words = ["allow", own_name(filter), way(*direction), &rank.to_string()];
    home.add_resource("aws_network_acl_rule", &words, &[&place[..], &rule].concat())
}

fn security_rule(home: &Home<'_>, passage: &Passage) -> Option<Edit> {
    let Passage { filter, direction, protocol, ports, rank, other_end } = passage;
    let tag = match other_end {
        OtherEnd::Internet => "Internet",
        OtherEnd::HealthProbes => "AzureLoadBalancer",
        OtherEnd::Network(_) => "VirtualNetwork",
    };
    let (way, source, destination) = match direction {
        Direction::In => ("Inbound", tag, "*"),
        Direction::Out => ("Outbound", "*", tag),
    };
    let protocol = match protocol.to_string().as_str() {
        "TCP" => "Tcp",
        "UDP" => "Udp",
        _ => return None,
    };
    let port = ports.start().to_string();
    let rule = [
        ("name", quoted(&format!("Allow{tag}{protocol}{port}{way}"))),
        ("priority", rank.to_string()),
        ("direction", quoted(way)),
        ("access", quoted("Allow")),
        ("protocol", quoted(protocol)),
        ("source_address_prefix", quoted(source)),
        ("source_port_range", quoted("*")),
        ("destination_address_prefix", quoted(destination)),
        ("destination_port_range", quoted(&port)),
    ];
    if home.has_inside("security_rule") {
        return home.add_inside("security_rule", &rule);
    }
    let place = [
        ("resource_group_name", home.refer_to(filter, "resource_group_name")?),
        ("network_security_group_name", home.refer_to(filter, "name")?),
    ];
    let words = ["allow", own_name(filter), way, protocol, &port];
    home.add_resource("azurerm_network_security_rule", &words, &[&place[..], &rule].concat())
}

impl Home<'_> {
    fn has_inside(&self, rules: &str) -> bool {
        let resource = self.block().filter(|own| own.resource_type().is_some());
        resource.is_some_and(|own| self.outline.has_blocks(own, rules))
    }

    /// Not to a list that is computed, nor where every filter of a `for_each` would get the rule.
    fn add_inside(&self, rules: &str, arguments: &[(&str, String)]) -> Option<Edit> {
        let filter = self.block()?;
        if self.outline.value(filter, rules).is_some() || filter.member("for_each").is_some() {
            return None;
        }
        self.outline.add_paragraph(filter, &block(rules, arguments, &[]))
    }
}

fn way(direction: Direction) -> &'static str {
    if direction == Direction::In { "ingress" } else { "egress" }
}

/// The primary group is known by its cluster.
fn group_id(home: &Home<'_>, group: &Subject) -> Option<String> {
    match group.address.strip_prefix(PRIMARY_GROUP_OF) {
        Some(address) => {
            let cluster = Subject { address: address.into(), ..group.clone() };
            home.refer_to(&cluster, "vpc_config[0].cluster_security_group_id")
        }
        None => home.refer_to(group, "id"),
    }
}
