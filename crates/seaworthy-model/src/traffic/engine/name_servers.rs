//! DNS from nodes to the servers that their Azure network names.

use std::net::Ipv4Addr;

use super::Paths;
use super::end::{AZURE_PLATFORM, End, Leg, Realm};
use super::sieve::{self, INTERNET};
use crate::kubernetes::Protocol::Udp;
use crate::traffic::{Outcome, Trace};
use crate::{Fact, Gap, Id, Listing, Network, Range};

pub(in crate::traffic) const NAME_SERVERS: &str = "the network's DNS servers";

impl Paths<'_> {
    /// Nothing where the network is not known to have servers of its own. One of them is enough.
    pub(in crate::traffic) fn to_name_servers(&self, from: &End, port: u16) -> Option<Trace> {
        let network = self.estate[from.subnet()?.clone().ok()?].network.clone().ok()?;
        let scope = self.scope(Some(&self.estate[network].subject));
        let (servers, doubt) = *self.fabric.name_servers.of(network, scope).first()?;
        let addresses = servers.known.iter().map(|server| server.value.clone());
        let addresses = addresses.chain(servers.more.clone().map(Err));
        let ways = addresses.map(|address| match address {
            Ok(address) => self.to_name_server(from, network, address, port),
            Err(gap) => self.to_any_host(from, &gap, port),
        });
        let mut best = ways.min_by_key(|way| (!way.is_open(), way.is_blocked()))?.unless(doubt);
        if let Outcome::Blocked(obstacle) = &mut best.outcome {
            let named = servers.known.iter().map(|own| (own.origin.clone(), "a DNS server".into()));
            obstacle.related.extend(named);
        }
        Some(best)
    }

    fn to_name_server(&self, from: &End, own: Id<Network>, address: Ipv4Addr, port: u16) -> Trace {
        // No rule for addresses applies to Azure's resolver.
        if AZURE_PLATFORM.contains(&address) {
            return Trace::CLEAR;
        }
        let addresses = sieve::addresses([&Range::from(address)]);
        let has =
            |ranges: &Listing<Fact<Range>>| ranges.facts().any(|(own, _)| own.contains(&address));
        let mut subnets = self.estate.subnets.iter();
        let subnet = subnets.find(|(_, subnet)| subnet.network == Ok(own) && has(&subnet.ranges));
        let anywhere = self.public_host(from);
        if let Some((id, _)) = subnet {
            let server = End { realm: Realm::Subnet(Ok(*id)), addresses, ..anywhere };
            return self.between(from, &server, Udp, port);
        }
        let is_public = addresses.is_subset(&INTERNET)
            && !self.estate.networks.iter().any(|(_, network)| has(&network.ranges));
        let elsewhere = Gap::needing("a DNS server is in another network", "its subnet");
        let realm = if is_public { anywhere.realm.clone() } else { Realm::Subnet(Err(elsewhere)) };
        self.sent(&Leg::new(from, &End { realm, addresses, ..anywhere }, Udp, port))
    }

    /// Open only if the nodes may send to private and public addresses alike.
    fn to_any_host(&self, from: &End, gap: &Gap, port: u16) -> Trace {
        let private =
            End::in_subnet(self.estate, NAME_SERVERS, Err(gap.clone()), Listing::default());
        let is_open = |to: &End| self.sent(&Leg::new(from, to, Udp, port)).is_open();
        if is_open(&private) && is_open(&self.public_host(from)) {
            Trace::CLEAR
        } else {
            gap.clone().into()
        }
    }

    fn public_host(&self, from: &End) -> End {
        End::internet(NAME_SERVERS, from.subnet().and_then(|subnet| self.rerouting(subnet)))
    }
}
