//! HTTPS from nodes to the Internet.

use super::Paths;
use super::end::{End, Leg};
use super::inside::{divided, longest_matches};
use super::sieve::{self, INTERNET};
use crate::kubernetes::Protocol;
use crate::traffic::Direction::{In, Out};
use crate::traffic::{
    AllowList, Gateway, HTTPS, Nat, NextHop, Obstacle, Ports, PublicAddress, Remedy, Route, Trace,
};
use crate::{Cloud, Fact, Gap, Id, Listing, Need, Origin, Provenance, Range, Subject, Subnet};

/// The ports that an AWS NAT gateway opens connections from.
const NAT_PORTS: Ports = 1024..=u16::MAX;

/// A longer prefix is a route to somebody's network, not a way to the Internet.
const LONGEST_WAY_OUT: u8 = 8;

/// An allow list with a public range this wide may be meant to hold whatever the cloud allocates.
const LONGEST_CLOUD_RANGE: u8 = 16;

/// Nodes on their way out.
#[derive(Clone, Copy)]
pub(in crate::traffic) struct Traveller<'a> {
    pub(in crate::traffic) end: &'a End,
    /// Nothing when it is left to the subnet.
    pub(in crate::traffic) public_address: Option<&'a Fact<bool>>,
    /// Whom the destination admits.
    pub(in crate::traffic) allow_list: Option<&'a AllowList>,
}

/// Where a route out of a subnet leads.
enum Exit<'a> {
    Internet,
    Nat(Id<Gateway>, &'a Nat),
}

impl<'a> Paths<'a> {
    pub(in crate::traffic) fn outward(&self, traveller: Traveller<'_>, destination: &str) -> Trace {
        let from = traveller.end;
        let Some(subnet) = from.subnet() else { return Trace::CLEAR };
        let internet = End::internet(destination, self.rerouting(subnet));
        let leg = Leg::new(from, &internet, Protocol::Tcp, HTTPS);
        let onward = || {
            let subnet = subnet.clone()?;
            self.routed_out(subnet, |exit, _| match exit {
                Exit::Internet => self.directly(traveller, subnet),
                Exit::Nat(id, nat) => self.through_nat(traveller, &leg, id, nat),
            })
        };
        self.sent(&leg)
            .then(|| onward().unwrap_or_else(Trace::from))
            .then(|| self.across(from, In, &leg.reply()))
    }

    /// Whether an AWS subnet has a route to an internet gateway.
    pub fn is_public(&self, subnet: Id<Subnet>) -> Result<bool, Gap> {
        let Some(link) = self.table_of(subnet)? else {
            return Err(Gap::needing(
                "a tool routes the subnet",
                "the root that declares it, or a snapshot of the cluster",
            ));
        };
        let (_, Listing { known, mut more }) = self.routes(link)?;
        for route in known {
            let gateway = route.next_hop.get().and_then(|hop| match hop {
                NextHop::Gateway(link) => Ok(matches!(self.gateway(link)?, Gateway::Internet)),
                other => Ok(matches!(other, NextHop::Internet)),
            });
            match gateway {
                Ok(true) => return Ok(true),
                other => more = more.or(other.err()),
            }
        }
        more.map_or(Ok(false), Err)
    }

    /// Azure's tag `VirtualNetwork` takes in the destinations of a subnet's own routes.
    pub(super) fn rerouting(&self, subnet: &Result<Id<Subnet>, Gap>) -> Option<Gap> {
        let table = subnet.clone().and_then(|subnet| self.table_of(subnet)).transpose()?;
        let reason = "with a route table, the tag VirtualNetwork may cover the Internet";
        Some(table.err().unwrap_or_else(|| Gap::needing(reason, "a rule for the tag Internet")))
    }

    /// Follows each route that the subnet has for the Internet.
    fn routed_out(
        &self,
        subnet: Id<Subnet>,
        follow: impl Fn(Exit<'a>, &Origin) -> Result<Trace, Gap>,
    ) -> Result<Trace, Gap> {
        let own = &self.estate[subnet].subject;
        let Some(link) = self.table_of(subnet)? else { return follow(Exit::Internet, &own.origin) };
        let (table, routes) = self.routes(link)?;
        let place = format!("route table {} of subnet {}", table.name, own.name);
        let is_wide = |range: &Range| range.prefix_len() <= LONGEST_WAY_OUT;
        let (taken, rest) = longest_matches(&routes.known, &INTERNET, is_wide);
        let unseen = routes.more.or_else(|| {
            routes.known.iter().find_map(|route| match &route.destination {
                Ok(range) if is_wide(range) || INTERNET.is_disjoint(&sieve::addresses([range])) => {
                    None
                }
                Ok(_) => Some(divided(&table.name, "the Internet")),
                Err(gap) => Some(gap.clone()),
            })
        });
        let mut ways: Vec<_> =
            taken.into_iter().map(|route| self.along(route, table, &place, &follow)).collect();
        match self.cloud {
            _ if !rest => {}
            Cloud::Azure => {
                ways.push(unseen.clone().map_or_else(|| follow(Exit::Internet, &own.origin), Err));
            }
            Cloud::Aws => {
                let remedy = Remedy::RouteOut { table: table.address.clone() };
                let mut obstacle = Obstacle::new(&table.origin, "has no default route", remedy);
                obstacle.related.push((link.origin.clone(), "the subnet's table".into()));
                ways.push(Ok(Trace::blocked(
                    format!("{place}: no route leads to the Internet"),
                    obstacle,
                )));
            }
        }
        let ways = ways.into_iter().map(|way| way.unwrap_or_else(Trace::from)).collect();
        Ok(Trace::either(ways, || divided(&table.name, "the Internet")).unless(unseen.as_ref()))
    }

    fn along(
        &self,
        route: &Route,
        table: &Subject,
        place: &str,
        follow: &impl Fn(Exit<'a>, &Origin) -> Result<Trace, Gap>,
    ) -> Result<Trace, Gap> {
        let origin = &route.next_hop.origin;
        let exit = match route.next_hop.get()? {
            NextHop::Internet => Exit::Internet,
            NextHop::Gateway(link) => match self.gateway(link)? {
                Gateway::Internet => Exit::Internet,
                Gateway::Nat(nat) => Exit::Nat(link.id, nat),
            },
            NextHop::Appliance(what) => {
                let reason = format!("the default route leads to {what}");
                return Err(Gap::needing(reason, "a test on the running cluster"));
            }
            NextHop::Local | NextHop::Nowhere => {
                let remedy = Remedy::RouteOut { table: table.address.clone() };
                let hop = format!("{place}: the default route leads nowhere");
                return Ok(Trace::blocked(hop, Obstacle::new(origin, "drops the packets", remedy)));
            }
        };
        let next = match &exit {
            Exit::Internet => "the Internet".into(),
            Exit::Nat(_, nat) => format!("NAT gateway {}", nat.subject.name),
        };
        let onward = follow(exit, origin)?;
        Ok(Trace::passing(format!("{place}: the default route leads to {next}")).then(|| onward))
    }

    fn directly(&self, traveller: Traveller<'_>, subnet: Id<Subnet>) -> Result<Trace, Gap> {
        if self.cloud == Cloud::Azure {
            let Some(list) = traveller.allow_list else { return Ok(Trace::CLEAR) };
            let Some(link) = self.gateway_of(subnet)? else { return Ok(Trace::CLEAR) };
            let Gateway::Nat(nat) = self.gateway(link)? else { return Ok(Trace::CLEAR) };
            return Ok(self.admitted_from(Some(list), link.id, nat));
        }
        let own = &self.estate[subnet];
        let given = traveller.public_address.or(self.fabric.public_on_launch.get(&subnet));
        match given {
            Some(given) if !*given.get()? => {
                let name = &own.subject.name;
                let remedy = Remedy::GivePublicAddress { subnet: own.subject.address.clone() };
                let hop =
                    format!("the internet gateway: nodes in subnet {name} have no public address");
                Ok(Trace::blocked(hop, Obstacle::new(&given.origin, "no public address", remedy)))
            }
            None if own.provenance != Provenance::Managed => Err(Gap::needing(
                format!(
                    "the files do not show whether {} gives public addresses",
                    own.subject.address
                ),
                "the root that declares it, or a snapshot of the cluster",
            )),
            _ => admitted(traveller.allow_list, &PublicAddress::Allocated(Vec::new()), "the nodes"),
        }
    }

    fn through_nat(
        &self,
        traveller: Traveller<'_>,
        leg: &Leg<'_>,
        id: Id<Gateway>,
        nat: &Nat,
    ) -> Result<Trace, Gap> {
        let name = format!("NAT gateway {}", nat.subject.name);
        if !nat.is_public.clone()? {
            return Err(Gap::needing(
                format!("{name} is private"),
                "a test on the running cluster",
            ));
        }
        let admitted = || self.admitted_from(traveller.allow_list, id, nat);
        let Some(placed) = &nat.subnet else { return Ok(admitted()) };
        let subnet = *placed.get()?;
        let routed = self.routed_out(subnet, |exit, route| {
            let Exit::Nat(next, _) = exit else { return Ok(Trace::CLEAR) };
            if next != id {
                let reason = format!("{name} sends its traffic to another NAT gateway");
                return Err(Gap::needing(reason, "a route to an internet gateway"));
            }
            let remedy = Remedy::MoveNat { gateway: nat.subject.address.clone() };
            let mut obstacle = Obstacle::new(&placed.origin, "not a public subnet", remedy);
            obstacle.related.push((route.clone(), "leads back to the gateway".into()));
            Ok(Trace::blocked(format!("{name}: its own subnet leads back to it"), obstacle))
        });
        let gateway = End::in_subnet(self.estate, &name, Ok(subnet), Listing::default());
        let inner = Leg { to: &gateway, ..leg.clone() };
        let outer = Leg { from: &gateway, source_ports: NAT_PORTS, ..leg.clone() };
        Ok((self.across(&gateway, In, &inner))
            .then(|| routed.unwrap_or_else(Trace::from))
            .then(|| self.across(&gateway, Out, &outer))
            .then(admitted)
            .then(|| self.across(&gateway, In, &outer.reply()))
            .then(|| self.across(&gateway, Out, &inner.reply())))
    }

    fn admitted_from(&self, list: Option<&AllowList>, id: Id<Gateway>, nat: &Nat) -> Trace {
        let name = format!("NAT gateway {}", nat.subject.name);
        let Listing { known, more } = self.public_addresses(id, &nat.subject);
        let unknown = || {
            Gap::needing(
                format!("the addresses of {name} are not all allowed"),
                "all of them on the list",
            )
        };
        let others = more.or_else(|| known.is_empty().then(unknown)).map(PublicAddress::Unknown);
        let ways = known.into_iter().chain(&others).map(|address| admitted(list, address, &name));
        Trace::either(ways.map(|way| way.unwrap_or_else(Trace::from)).collect(), unknown)
    }
}

fn admitted(list: Option<&AllowList>, address: &PublicAddress, whose: &str) -> Result<Trace, Gap> {
    let Some(list) = list else { return Ok(Trace::CLEAR) };
    let ranges = || list.ranges.facts().map(|(range, _)| range);
    let is_listed = match address {
        _ if INTERNET.is_subset(&sieve::addresses(ranges())) => true,
        PublicAddress::Known(address) => ranges().any(|range| range.contains(address)),
        PublicAddress::Allocated(names) => names.iter().any(|name| list.references.contains(name)),
        PublicAddress::Unknown(gap) => return Err(gap.clone()),
    };
    if is_listed {
        return Ok(Trace::passing(format!(
            "the endpoint's allow list: it holds the address of {whose}"
        )));
    }
    list.ranges.values()?;
    let wide = sieve::addresses(ranges().filter(|range| range.prefix_len() <= LONGEST_CLOUD_RANGE));
    if matches!(address, PublicAddress::Allocated(_)) && !INTERNET.is_disjoint(&wide) {
        let reason = format!("the allow list may hold the address that is allocated to {whose}");
        return Err(Gap::new(reason, Need::Plan));
    }
    let hop = format!("the endpoint's allow list: it lacks the public address of {whose}");
    Ok(Trace::blocked(
        hop,
        Obstacle::new(&list.origin, "the nodes are not on this list", Remedy::AdmitNodes),
    ))
}
