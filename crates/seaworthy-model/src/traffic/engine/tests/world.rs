//! A small generated network, and its translation into the model.

use std::cell::Cell;
use std::hash::Hash;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use seaworthy_source::Sources;

use crate::kubernetes::Protocol;
use crate::range::of;
use crate::traffic::engine::{End, Paths, Traveller};
use crate::traffic::{
    Carried, Direction, Entry, Filter, Gateway, Link, Nat, NextHop, Parts, Peer, Ports, Route,
    RouteTable, Trace,
};
use crate::{
    Cloud, Deployment, DeploymentId, Estate, Fact, Gap, Id, Listing, Need, Network, Origin,
    Provenance, Range, Subject, Subnet,
};

pub(super) const NETWORK: Range = of([10, 0, 0, 0], 28);
pub(super) const SUBNETS: [Range; 3] =
    [of([10, 0, 0, 0], 30), of([10, 0, 0, 4], 30), of([10, 0, 0, 8], 30)];
pub(super) const NAT_SUBNET: usize = 2;

const ALL: Range = of([0, 0, 0, 0], 0);
const HALF_OF_ALL: Range = of([0, 0, 0, 0], 1);
const HALF_A_SUBNET: Range = of([10, 0, 0, 4], 31);
const RANGES: [Range; 8] =
    [ALL, ALL, ALL, HALF_OF_ALL, NETWORK, SUBNETS[0], SUBNETS[1], HALF_A_SUBNET];
const PORTS: [Ports; 6] = [0..=65535, 0..=65535, 443..=443, 53..=443, 1024..=65535, 1024..=40000];
const HOME: DeploymentId = DeploymentId(0);

#[derive(Clone, Debug)]
pub(super) struct World {
    pub(super) is_aws: bool,
    pub(super) from: usize,
    /// Nothing for the Internet.
    pub(super) to: Option<usize>,
    pub(super) has_public_addresses: bool,
    /// Which groups the source has, and which the destination.
    pub(super) members: [[bool; 2]; 2],
    pub(super) groups: Vec<Vec<Rule>>,
    /// Of each subnet, in the order of their ranks.
    pub(super) filters: Vec<Vec<Rule>>,
    tables: Vec<[Option<Hop>; 4]>,
}

#[derive(Clone, Debug)]
pub(super) struct Rule {
    pub(super) inbound: bool,
    pub(super) allows: bool,
    pub(super) is_tcp: bool,
    pub(super) party: Party,
    /// Only Azure's rules name their own side too.
    pub(super) own: Range,
    pub(super) ports: Ports,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Party {
    Range(Range),
    Group(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Hop {
    Internet,
    Nat,
    Nowhere,
}

/// Which of the inputs are unknown, in the order in which they are translated.
#[derive(Clone, Copy, Debug)]
pub(super) struct Hidden {
    first: usize,
    step: usize,
}

impl Hidden {
    pub(super) const NOTHING: Self = Self { first: usize::MAX, step: 1 };

    pub(super) fn any() -> impl Strategy<Value = Self> {
        (0..60_usize, 1..90_usize).prop_map(|(first, step)| Self { first, step })
    }
}

fn rules(party: impl Strategy<Value = Party>) -> impl Strategy<Value = Vec<Rule>> {
    let mostly = || prop::bool::weighted(0.7);
    let rule =
        (any::<bool>(), mostly(), mostly(), party, select(&RANGES[..]), select(PORTS.to_vec()));
    let rule = rule.prop_map(|(inbound, allows, is_tcp, party, own, ports)| Rule {
        inbound,
        allows,
        is_tcp,
        party,
        own,
        ports,
    });
    // Without a last rule that allows everything, hardly any flow would get far.
    (vec(rule, 0..5), mostly(), mostly()).prop_map(|(mut rules, lets_in, lets_out)| {
        let open = [(true, lets_in), (false, lets_out)].into_iter().filter(|(_, is_open)| *is_open);
        rules.extend(open.map(|(inbound, _)| Rule {
            inbound,
            allows: true,
            is_tcp: true,
            party: Party::Range(ALL),
            own: ALL,
            ports: 0..=65535,
        }));
        rules
    })
}

impl World {
    pub(super) fn any() -> impl Strategy<Value = Self> {
        let range = || select(&RANGES[..]).prop_map(Party::Range);
        let groups = vec(rules(prop_oneof![range(), (0..2_usize).prop_map(Party::Group)]), 2);
        let members = || select(&[[true, false], [false, true], [true, true]][..]);
        let hop = |chance| {
            prop::option::weighted(
                chance,
                select(&[Hop::Internet, Hop::Internet, Hop::Nat, Hop::Nowhere][..]),
            )
        };
        let ends =
            (any::<bool>(), 0..2_usize, prop::option::weighted(0.5, 0..2_usize), any::<bool>());
        let tables = vec([hop(0.8), hop(0.1), hop(0.1), hop(0.1)], 3);
        (ends, [members(), members()], groups, vec(rules(range()), 3), tables).prop_map(
            |((is_aws, from, to, has_public_addresses), members, groups, filters, tables)| Self {
                is_aws,
                from,
                to,
                has_public_addresses,
                members,
                groups,
                filters,
                tables,
            },
        )
    }

    pub(super) fn port(&self) -> u16 {
        if self.to.is_some() { 53 } else { 443 }
    }

    pub(super) fn routes(&self, subnet: usize) -> Vec<(Range, Hop)> {
        let routes =
            [ALL, HALF_OF_ALL, SUBNETS[1], HALF_A_SUBNET].into_iter().zip(self.tables[subnet]);
        let routes = routes.filter_map(|(range, hop)| match hop? {
            _ if NETWORK.contains(&range) => Some((range, Hop::Nowhere)),
            Hop::Nat if !self.is_aws => None,
            hop => Some((range, hop)),
        });
        routes.collect()
    }

    pub(super) fn splits_the_internet(&self) -> bool {
        self.to.is_none() && self.routes(self.from).iter().any(|(range, _)| *range == HALF_OF_ALL)
    }

    pub(super) fn trace(&self, hidden: Hidden) -> Trace {
        let origin = Origin::at(Sources::new("/").add_text("world", "").span(0..0));
        let veil = Veil { origin, hidden, seen: Cell::new(0) };
        let estate = self.estate(&veil);
        let end = |subnet: usize, members: [bool; 2]| {
            let groups = (0..2_usize)
                .filter(|group| members[*group])
                .map(|group| veil.link(("group", group)));
            End::in_subnet(
                &estate,
                "an end",
                veil.over(Id::of(subnet)),
                veil.list(groups.collect()),
            )
        };
        let paths =
            Paths::new(&estate, if self.is_aws { Cloud::Aws } else { Cloud::Azure }, Some(HOME));
        let (from, public) =
            (end(self.from, self.members[0]), veil.fact(self.has_public_addresses));
        match self.to {
            Some(to) => paths.between(&from, &end(to, self.members[1]), Protocol::Tcp, self.port()),
            None => paths.outward(
                Traveller { end: &from, public_address: Some(&public), allow_list: None },
                "a host",
            ),
        }
    }

    fn estate(&self, veil: &Veil) -> Estate {
        let mut estate = Estate { deployments: vec![Deployment::default()], ..Estate::default() };
        let (network, provenance) = (Id::of("network"), Provenance::Created);
        let ranges = veil.list(vec![veil.fact(NETWORK)]);
        estate
            .networks
            .insert(network, Network { subject: veil.subject(), cloud: None, provenance, ranges });
        let fabric = &mut estate.fabric;
        let nat = Nat {
            subject: veil.subject(),
            subnet: Some(veil.fact(Id::of(NAT_SUBNET))),
            is_public: veil.over(true),
        };
        fabric.gateways.insert(Id::of("nat"), Gateway::Nat(nat.into()));
        for (kind, lists) in [("group", &self.groups), ("filter", &self.filters)] {
            for (index, rules) in lists.iter().enumerate() {
                fabric
                    .filters
                    .extend(veil.over((Id::of((kind, index)), Filter { subject: veil.subject() })));
                // They are declared in another order than they rank in.
                for (rank, rule) in rules.iter().enumerate().rev() {
                    let entry = self.entry(veil, rule, (kind == "filter").then_some(rank as u64));
                    veil.add(&mut fabric.entries, (kind, index), entry);
                }
            }
        }
        for (index, range) in SUBNETS.into_iter().enumerate() {
            let subnet = Subnet::plain(
                veil.subject(),
                provenance,
                Ok(network),
                veil.list(vec![veil.fact(range)]),
            );
            estate.subnets.insert(Id::of(index), subnet);
            fabric.tables.extend(
                veil.over((Id::of(("table", index)), RouteTable { subject: veil.subject() })),
            );
            veil.add(&mut fabric.subnet_filters, index, veil.link(("filter", index)));
            veil.add(&mut fabric.subnet_tables, index, veil.link(("table", index)));
            for (range, hop) in self.routes(index) {
                let next_hop = veil.fact(match hop {
                    Hop::Internet => NextHop::Internet,
                    Hop::Nat => NextHop::Gateway(veil.link("nat")),
                    Hop::Nowhere => NextHop::Nowhere,
                });
                veil.add(
                    &mut fabric.routes,
                    ("table", index),
                    Route { destination: veil.over(range), next_hop },
                );
            }
        }
        estate
    }

    /// The rules of groups have no rank, and only allow.
    fn entry(&self, veil: &Veil, rule: &Rule, rank: Option<u64>) -> Entry {
        let peer = match rule.party {
            Party::Range(range) => Peer::Range(range),
            Party::Group(group) => Peer::Group(veil.link(("group", group))),
        };
        let direction = if rule.inbound { Direction::In } else { Direction::Out };
        let mut entry = Entry {
            direction: veil.over(direction),
            protocol: veil.over(Carried::Only(if rule.is_tcp {
                Protocol::Tcp
            } else {
                Protocol::Udp
            })),
            ports: veil.list(vec![rule.ports.clone()]),
            ..Entry::allowing(
                "a rule".into(),
                veil.origin.clone(),
                direction,
                veil.list(vec![peer]),
            )
        };
        if let Some(rank) = rank {
            (entry.rank, entry.allows) = (veil.over(rank), veil.over(rule.allows));
        }
        if !self.is_aws {
            let own = if rule.inbound { &mut entry.destinations } else { &mut entry.sources };
            *own = veil.list(vec![Peer::Range(rule.own)]);
        }
        entry
    }
}

/// Every input passes through this on its way into the model.
struct Veil {
    origin: Origin,
    hidden: Hidden,
    seen: Cell<usize>,
}

impl Veil {
    fn over<T>(&self, value: T) -> Result<T, Gap> {
        let past = self.seen.replace(self.seen.get() + 1).checked_sub(self.hidden.first);
        let is_hidden = past.is_some_and(|past| past % self.hidden.step == 0);
        if is_hidden { Err(Gap::new("hidden", Need::Repair)) } else { Ok(value) }
    }

    fn fact<T>(&self, value: T) -> Fact<T> {
        Fact { value: self.over(value), origin: self.origin.clone() }
    }

    fn list<T>(&self, items: Vec<T>) -> Listing<T> {
        self.over(items).map_or_else(Listing::unknown, Listing::from)
    }

    fn link<T>(&self, name: impl Hash) -> Link<T> {
        let id = self.over(Id::of(name));
        Link {
            id: id.clone().unwrap_or(Id::of(("hidden", self.seen.get()))),
            doubt: id.err(),
            origin: self.origin.clone(),
        }
    }

    fn add<T: Clone>(&self, parts: &mut Parts<T>, owner: impl Hash, part: T) {
        parts.add(HOME, &self.link::<()>(owner), part, self.over(()).err());
    }

    fn subject(&self) -> Subject {
        let (address, name) = (String::new(), String::new());
        Subject {
            deployment: Some(HOME),
            address,
            name,
            origin: self.origin.clone(),
            uncertainty: None,
        }
    }
}
