//! One leg at one filter.

use super::Paths;
use super::end::{End, Leg};
use super::ruling::{self, Ruling};
use crate::traffic::{Direction, Entry, Obstacle, Remedy, Trace};
use crate::{Cloud, Gap, Id, Subnet, listed};

/// How many of the rules that open other ports a finding points at.
const MAX_NEAR_MISSES: usize = 3;

impl Paths<'_> {
    /// The security groups of one end. They only allow, so one rule in any of them is enough.
    pub(super) fn through_groups(&self, direction: Direction, leg: &Leg<'_>) -> Trace {
        if self.cloud != Cloud::Aws {
            return Trace::CLEAR;
        }
        let end: &End = if direction == Direction::Out { leg.from } else { leg.to };
        let (mut groups, mut entries) = (Vec::new(), Vec::new());
        let mut unseen = end.groups.more.clone();
        for link in &end.groups.known {
            let group = self.filter(link, "security group");
            let owner = group.as_ref().ok().map(|group| &group.subject);
            let scope = self.scope(owner).chain(self.onlookers.iter().copied());
            entries.extend(self.fabric.entries.of(link.id, scope));
            match group {
                Ok(group) => {
                    unseen = unseen.or_else(|| self.may_have_more(link.id, &group.subject));
                    groups.push((link, &group.subject));
                }
                Err(gap) => unseen = unseen.or(Some(gap)),
            }
        }
        let names = listed(groups.iter().map(|(_, group)| &group.address));
        let place = format!("the security groups of {} ({names})", end.name);
        let traffic = describe(direction, leg);
        // Nothing in a group denies, so what is unknown of a rule cannot take from another.
        let ruling = ruling::rule(entries.clone(), direction, leg, false);
        match (ruling, unseen, groups.last()) {
            (Ruling::Allowed(by), ..) => Trace::passing(allowed(&place, by, &traffic)),
            (Ruling::Mixed(Some(gap)), ..) | (_, Some(gap), _) => gap.into(),
            (Ruling::Dropped(_), None, Some((_, group))) => {
                let remedy =
                    Remedy::Allow { filter: group.address.clone(), traffic: traffic.clone() };
                let mut obstacle =
                    Obstacle::new(&group.origin, format!("allows no {traffic}"), remedy);
                obstacle.opening = self.opening(group, direction, leg);
                let near =
                    entries.iter().filter(|(own, _)| ruling::joins_the_ends(own, direction, leg));
                let near = near.map(|(own, _)| (own.origin.clone(), "opens other ports".into()));
                obstacle.related.extend(near.take(MAX_NEAR_MISSES));
                let attached = groups.iter().map(|(link, _)| link.origin.clone());
                obstacle
                    .related
                    .extend(attached.map(|at| (at, format!("a group of {}", end.name))));
                Trace::blocked(format!("{place}: no rule allows {traffic}"), obstacle)
            }
            _ => partly(&place, &traffic).into(),
        }
    }

    /// The network ACL or the network security group of a subnet.
    pub(super) fn through_subnet(
        &self,
        subnet: &Result<Id<Subnet>, Gap>,
        direction: Direction,
        leg: &Leg<'_>,
    ) -> Trace {
        self.try_through_subnet(subnet, direction, leg).unwrap_or_else(Trace::from)
    }

    fn try_through_subnet(
        &self,
        subnet: &Result<Id<Subnet>, Gap>,
        direction: Direction,
        leg: &Leg<'_>,
    ) -> Result<Trace, Gap> {
        let subnet = subnet.clone()?;
        let Some(link) = self.filter_of(subnet)? else { return Ok(Trace::CLEAR) };
        let kind = if self.cloud == Cloud::Aws { "network ACL" } else { "network security group" };
        let filter = &self.filter(link, kind)?.subject;
        self.may_have_more(link.id, filter).map_or(Ok(()), Err)?;
        let place =
            format!("{kind} {} of subnet {}", filter.name, self.estate[subnet].subject.name);
        let traffic = describe(direction, leg);
        let entries = self.fabric.entries.of(link.id, self.scope(Some(filter)));
        let passage = |denial| self.passage(filter, &entries, denial, direction, leg);
        // Azure's default rules let out everything, and let in all that a cluster sends itself.
        let (hop, opening, mut obstacle) =
            match ruling::rule(entries.clone(), direction, leg, self.cloud == Cloud::Azure) {
                Ruling::Allowed(by) => return Ok(Trace::passing(allowed(&place, by, &traffic))),
                Ruling::Mixed(gap) => return Err(gap.unwrap_or_else(|| partly(&place, &traffic))),
                Ruling::Dropped(Some(denial @ Entry { name, origin, .. })) => (
                    format!("{place}: {name} denies {traffic}"),
                    passage(Some(denial)),
                    Obstacle::new(
                        origin,
                        format!("denies {traffic}"),
                        Remedy::Outrank { rule: name.clone(), traffic },
                    ),
                ),
                Ruling::Dropped(None) => (
                    format!("{place}: no rule allows {traffic}"),
                    passage(None),
                    Obstacle::new(
                        &filter.origin,
                        format!("allows no {traffic}"),
                        Remedy::Allow { filter: filter.address.clone(), traffic },
                    ),
                ),
            };
        obstacle.opening = opening;
        obstacle.related.push((link.origin.clone(), "attached to the subnet here".into()));
        Ok(Trace::blocked(hop, obstacle))
    }
}

fn describe(direction: Direction, leg: &Leg<'_>) -> String {
    let (protocol, first, last) = (leg.protocol, leg.ports.start(), leg.ports.end());
    let what = if leg.is_reply {
        format!("replies on {protocol} {first}-{last}")
    } else {
        format!("{protocol} {first}")
    };
    match direction {
        Direction::In => format!("inbound {what} from {}", leg.from.name),
        Direction::Out => format!("outbound {what} to {}", leg.to.name),
    }
}

fn allowed(place: &str, by: Option<&Entry>, traffic: &str) -> String {
    format!("{place}: {} allows {traffic}", by.map_or("a default rule", |entry| &entry.name))
}

fn partly(place: &str, traffic: &str) -> Gap {
    Gap::needing(
        format!("{place}: {traffic} is allowed for only some addresses or ports"),
        "a rule that covers all of them",
    )
}
