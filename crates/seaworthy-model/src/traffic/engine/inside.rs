//! Flows that stay in one network.

use std::cmp::Reverse;

use super::Paths;
use super::end::{End, Leg, Realm};
use super::sieve::{self, Numbers};
use crate::kubernetes::Protocol;
use crate::traffic::Direction::{In, Out};
use crate::traffic::{Direction, NextHop, Obstacle, Remedy, Route, Trace};
use crate::{Cloud, Gap, Listing, Range};

impl Paths<'_> {
    pub(in crate::traffic) fn between(
        &self,
        from: &End,
        to: &End,
        protocol: Protocol,
        port: u16,
    ) -> Trace {
        let leg = Leg::new(from, to, protocol, port);
        let reply = leg.reply();
        let detour = self.detour(&leg);
        (self.sent(&leg))
            .then(|| self.routed_inside(&leg))
            .then(|| self.arriving(&leg, detour.as_ref()))
            .then(|| self.through_groups(In, &leg))
            .then(|| self.across(to, Out, &reply).unless(detour.as_ref()))
            .then(|| self.routed_inside(&reply).unless(detour.as_ref()))
            .then(|| self.across(from, In, &reply).unless(detour.as_ref()))
    }

    /// Why the packets may pass an appliance, which may give them its own address.
    fn detour(&self, leg: &Leg<'_>) -> Option<Gap> {
        let Realm::Subnet(subnet) = &leg.from.realm else { return None };
        let find = || {
            let subnet = subnet.clone()?;
            let Some(link) = self.table_of(subnet)? else { return Ok(()) };
            let (table, routes) = self.routes(link)?;
            let blocks = &self.estate[self.estate[subnet].network.clone()?].ranges;
            for route in routes.all()? {
                let destination = route.destination.clone()?;
                let applies = !leg.to.addresses.is_disjoint(&sieve::addresses([&destination]))
                    && blocks.values()?.iter().any(|block| block.contains(&destination));
                if applies && !matches!(route.next_hop.get()?, NextHop::Local | NextHop::Nowhere) {
                    return Err(diverted(&table.name, &leg.to.name));
                }
            }
            Ok(())
        };
        find().err()
    }

    /// After a detour, only a filter that drops the packets from any source proves a failure.
    fn arriving(&self, leg: &Leg<'_>, detour: Option<&Gap>) -> Trace {
        let direct = self.across(leg.to, In, leg);
        let (Some(gap), Some(subnet)) = (detour.filter(|_| direct.is_blocked()), leg.to.subnet())
        else {
            return direct;
        };
        let anyone =
            End::in_subnet(self.estate, &leg.from.name, Err(gap.clone()), Listing::default());
        let from_anyone = self.through_subnet(subnet, In, &Leg { from: &anyone, ..leg.clone() });
        direct.unless(detour.filter(|_| !from_anyone.is_blocked()))
    }

    /// For a destination that no filter is applied to, such as an Azure private endpoint.
    pub(in crate::traffic) fn towards(&self, from: &End, to: &End, port: u16) -> Trace {
        self.sent(&Leg::new(from, to, Protocol::Tcp, port))
    }

    pub(super) fn sent(&self, leg: &Leg<'_>) -> Trace {
        self.through_groups(Out, leg).then(|| self.across(leg.from, Out, leg))
    }

    /// The filter of the subnet that `end` is in. On AWS it sees only what crosses the subnet's
    /// edge, and remembers nothing. On Azure it sees everything, and lets replies pass.
    pub(super) fn across(&self, end: &End, direction: Direction, leg: &Leg<'_>) -> Trace {
        let Some(subnet) = end.subnet() else { return Trace::CLEAR };
        match self.cloud {
            Cloud::Azure if leg.is_reply => Trace::CLEAR,
            Cloud::Azure => self.through_subnet(subnet, direction, leg),
            Cloud::Aws => match self.stays_in_a_subnet(leg) {
                Ok(true) => Trace::CLEAR,
                stays => self.through_subnet(subnet, direction, leg).unless(stays.as_ref().err()),
            },
        }
    }

    fn stays_in_a_subnet(&self, leg: &Leg<'_>) -> Result<bool, Gap> {
        let Some((from, to)) = leg.from.subnet().zip(leg.to.subnet()) else { return Ok(false) };
        let (from, to) = (from.clone()?, to.clone()?);
        // A subnet that is only referred to may be the other under another name.
        let unplaced = [from, to].into_iter().find_map(|id| self.estate[id].network.clone().err());
        unplaced.filter(|_| from != to).map_or(Ok(from == to), Err)
    }

    /// The network's own route yields to those that are at least as specific. A route whose
    /// destination is not known is taken to be for another network.
    fn routed_inside(&self, leg: &Leg<'_>) -> Trace {
        let (Realm::Subnet(Ok(subnet)), Realm::Subnet(_)) = (&leg.from.realm, &leg.to.realm) else {
            return Trace::CLEAR;
        };
        let stays = self.cloud == Cloud::Aws && self.stays_in_a_subnet(leg) == Ok(true);
        let table = self.table_of(*subnet).ok().flatten().filter(|_| !stays);
        let table = table.and_then(|link| self.routes(link).ok());
        let (Some((table, routes)), Ok(network)) = (table, &self.estate[*subnet].network) else {
            return Trace::CLEAR;
        };
        let blocks = &self.estate[*network].ranges;
        let is_inside = |range: &Range| blocks.facts().any(|(block, _)| block.contains(range));
        let (taken, rest) = longest_matches(&routes.known, &leg.to.addresses, is_inside);
        let ways = taken.into_iter().map(|route| match route.next_hop.get()? {
            NextHop::Local => Ok(Trace::CLEAR),
            NextHop::Nowhere => {
                let remedy = Remedy::RouteInside { table: table.address.clone() };
                let hop = format!(
                    "route table {}: the route to {} leads nowhere",
                    table.name, leg.to.name
                );
                Ok(Trace::blocked(
                    hop,
                    Obstacle::new(&route.next_hop.origin, "drops the packets", remedy),
                ))
            }
            _ => Err(diverted(&table.name, &leg.to.name)),
        });
        let ways =
            ways.map(|way| way.unwrap_or_else(Trace::from)).chain(rest.then_some(Trace::CLEAR));
        let unseen = routes.known.iter().find_map(|route| route.destination.as_ref().err());
        let unseen = routes.more.as_ref().or(unseen).or(blocks.gap());
        Trace::either(ways.collect(), || divided(&table.name, &leg.to.name)).unless(unseen)
    }
}

/// The routes that some of `addresses` take, and whether some find none.
pub(super) fn longest_matches<'a>(
    routes: &[&'a Route],
    addresses: &Numbers,
    counts: impl Fn(&Range) -> bool,
) -> (Vec<&'a Route>, bool) {
    let known = routes.iter().filter_map(|route| Some((route.destination.as_ref().ok()?, *route)));
    let mut known: Vec<_> = known.filter(|(range, _)| counts(range)).collect();
    known.sort_by_key(|(range, _)| Reverse(range.prefix_len()));
    let (mut taken, mut left) = (Vec::new(), addresses.clone());
    for (range, route) in known {
        let covered = sieve::addresses([range]);
        if !left.is_disjoint(&covered) {
            left = &left - &covered;
            taken.push(route);
        }
    }
    (taken, !left.is_empty())
}

pub(super) fn divided(table: &str, destination: &str) -> Gap {
    let reason = format!("route table {table} has a way to only some addresses of {destination}");
    Gap::needing(reason, "one route for all of them")
}

fn diverted(table: &str, destination: &str) -> Gap {
    let reason =
        format!("route table {table} sends traffic for {destination} through an appliance");
    Gap::needing(reason, "a test on the running cluster")
}
