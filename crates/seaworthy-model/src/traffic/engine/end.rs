//! The two ends of a flow, and whether a rule's peers name them.

use super::sieve::{self, INTERNET, Numbers};
use crate::kubernetes::Protocol;
use crate::traffic::{Filter, Link, Peer, Ports};
use crate::{Estate, Fact, Gap, Id, Listing, Range, Subnet, range};

/// The ports that Linux opens connections from.
pub(super) const CLIENT_PORTS: Ports = 32768..=60999;

pub(super) const AZURE_PLATFORM: Range = range::of([168, 63, 129, 16], 32);

#[derive(Clone, Debug)]
pub(in crate::traffic) struct End {
    pub(in crate::traffic) name: String,
    pub(in crate::traffic) groups: Listing<Link<Filter>>,
    pub(super) realm: Realm,
    /// Every address that it may have.
    pub(super) addresses: Numbers,
    /// Why those are more than it really has.
    pub(super) vagueness: Option<Gap>,
}

#[derive(Clone, Debug)]
pub(super) enum Realm {
    Subnet(Result<Id<Subnet>, Gap>),
    /// Pods with addresses from outside the network, on nodes of this subnet.
    Overlay(Result<Id<Subnet>, Gap>),
    /// `rerouted` says why Azure may count it as a part of the virtual network.
    Internet {
        rerouted: Option<Gap>,
    },
    HealthProbes,
}

/// Packets on their way in one direction.
#[derive(Clone)]
pub(super) struct Leg<'a> {
    pub(super) from: &'a End,
    pub(super) to: &'a End,
    pub(super) protocol: Protocol,
    pub(super) source_ports: Ports,
    pub(super) ports: Ports,
    pub(super) is_reply: bool,
}

impl<'a> Leg<'a> {
    pub(super) fn new(from: &'a End, to: &'a End, protocol: Protocol, port: u16) -> Self {
        Self { from, to, protocol, source_ports: CLIENT_PORTS, ports: port..=port, is_reply: false }
    }

    pub(super) fn reply(&self) -> Self {
        Self {
            from: self.to,
            to: self.from,
            protocol: self.protocol,
            source_ports: self.ports.clone(),
            ports: self.source_ports.clone(),
            is_reply: true,
        }
    }
}

impl End {
    pub(in crate::traffic) fn in_subnet(
        estate: &Estate,
        name: &str,
        subnet: Result<Id<Subnet>, Gap>,
        groups: Listing<Link<Filter>>,
    ) -> Self {
        let own = subnet.clone().map(|id| &estate[id]);
        let ranges = own.clone().and_then(|own| own.ranges.values());
        let around = || estate[own.ok()?.network.clone().ok()?].ranges.values().ok();
        let widest = ranges.clone().ok().or_else(around).filter(|ranges| !ranges.is_empty());
        Self {
            name: name.into(),
            groups,
            realm: Realm::Subnet(subnet),
            addresses: widest.map_or_else(sieve::everything, sieve::addresses),
            vagueness: ranges.err(),
        }
    }

    /// One in each of the subnets, and one more for those that are not known.
    pub(in crate::traffic) fn in_each(
        estate: &Estate,
        name: &str,
        subnets: &Listing<Fact<Id<Subnet>>>,
        groups: &Listing<Link<Filter>>,
    ) -> Vec<Self> {
        let known = subnets.known.iter().map(|link| link.value.clone());
        let all = known.chain(subnets.more.clone().map(Err));
        all.map(|subnet| Self::in_subnet(estate, name, subnet, groups.clone())).collect()
    }

    /// The pods on these nodes, where they have a range of their own.
    pub(in crate::traffic) fn overlaid(&self, name: String, range: &Fact<Range>) -> Self {
        Self {
            name,
            groups: Listing::default(),
            realm: self.subnet().cloned().map_or_else(|| self.realm.clone(), Realm::Overlay),
            addresses: range.known().map_or_else(sieve::everything, |own| sieve::addresses([own])),
            vagueness: range.gap().cloned(),
        }
    }

    pub(super) fn internet(name: &str, rerouted: Option<Gap>) -> Self {
        Self::outside(name, Realm::Internet { rerouted }, INTERNET.clone())
    }

    pub(in crate::traffic) fn health_probes() -> Self {
        let addresses = sieve::addresses([&AZURE_PLATFORM]);
        Self::outside("Azure's health probes", Realm::HealthProbes, addresses)
    }

    fn outside(name: &str, realm: Realm, addresses: Numbers) -> Self {
        Self { name: name.into(), groups: Listing::default(), realm, addresses, vagueness: None }
    }

    pub(in crate::traffic) fn subnet(&self) -> Option<&Result<Id<Subnet>, Gap>> {
        match &self.realm {
            Realm::Subnet(subnet) | Realm::Overlay(subnet) => Some(subnet),
            Realm::Internet { .. } | Realm::HealthProbes => None,
        }
    }

    /// The addresses at which `peers` surely name it, and why they may at the others too.
    pub(super) fn named_by(&self, peers: &Listing<Peer>) -> (Numbers, Option<Gap>) {
        let (mut sure, mut doubt) = (Numbers::empty(), peers.more.clone());
        for peer in &peers.known {
            match self.addresses_in(peer) {
                Ok(addresses) => sure |= addresses,
                Err(gap) => doubt = doubt.or(Some(gap)),
            }
        }
        (sure, doubt)
    }

    fn addresses_in(&self, peer: &Peer) -> Result<Numbers, Gap> {
        let wholly = match (peer, &self.realm) {
            (Peer::Range(range), _) => return Ok(sieve::addresses([range])),
            (Peer::Group(group), _) => self.has(group)?,
            (Peer::Any, _)
            | (Peer::VirtualNetwork, Realm::Subnet(_))
            | (Peer::Internet, Realm::Internet { .. })
            | (Peer::HealthProbes, Realm::HealthProbes) => true,
            (Peer::VirtualNetwork, Realm::Overlay(_)) => {
                let reason = "the tag VirtualNetwork may not cover the pod range";
                return Err(Gap::needing(reason, "a rule that names the pod range"));
            }
            (Peer::VirtualNetwork, Realm::Internet { rerouted: Some(gap) })
            | (Peer::SomeServices(gap), Realm::Internet { .. })
            | (Peer::SomeMachines(gap), Realm::Subnet(_) | Realm::Overlay(_)) => {
                return Err(gap.clone());
            }
            _ => false,
        };
        Ok(if wholly { sieve::everything() } else { Numbers::empty() })
    }

    fn has(&self, group: &Link<Filter>) -> Result<bool, Gap> {
        let mut doubt = self.groups.more.as_ref();
        for own in &self.groups.known {
            match own.is(group).and_then(|_| group.is(own)) {
                Ok(true) => return Ok(true),
                Ok(false) => {}
                Err(gap) => doubt = Some(gap),
            }
        }
        doubt.cloned().map_or(Ok(false), Err)
    }
}
