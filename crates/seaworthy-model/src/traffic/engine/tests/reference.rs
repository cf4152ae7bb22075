//! What the clouds' documentation says of a single packet, with no sets and no unknowns.

use std::net::Ipv4Addr;

use super::world::{Hop, NAT_SUBNET, NETWORK, Party, Rule, SUBNETS, World};
use crate::Range;

/// One from each stretch of ports and of public addresses that the generated rules can tell apart.
const CLIENT_PORTS: [u16; 2] = [32768, 60999];
const NAT_PORTS: [u16; 3] = [1024, 32768, 65535];
const PUBLIC: [Ipv4Addr; 2] = [Ipv4Addr::new(20, 0, 0, 1), Ipv4Addr::new(200, 0, 0, 1)];

#[derive(Clone, Copy)]
struct Packet {
    from: (Ipv4Addr, u16),
    to: (Ipv4Addr, u16),
}

/// For each packet, the stage that drops it or its reply.
pub(super) fn fates(world: &World) -> Vec<Option<usize>> {
    let all = |subnet: usize| {
        ipnet::Ipv4AddrRange::new(SUBNETS[subnet].network(), SUBNETS[subnet].broadcast())
    };
    let targets: Vec<_> = world.to.map_or_else(|| PUBLIC.into(), |subnet| all(subnet).collect());
    let mut fates = Vec::new();
    for source in all(world.from) {
        for (target, port) in
            targets.iter().flat_map(|target| CLIENT_PORTS.map(|port| (*target, port)))
        {
            let packet = Packet { from: (source, port), to: (target, world.port()) };
            for translated in
                all(NAT_SUBNET).take(1).flat_map(|nat| NAT_PORTS.map(|port| (nat, port)))
            {
                let stages = match world.to {
                    Some(to) => inside(world, to, packet),
                    None => outward(world, packet, translated),
                };
                fates.push(stages.iter().position(|passes| !passes));
            }
        }
    }
    fates
}

fn inside(world: &World, to: usize, packet: Packet) -> Vec<bool> {
    let (from, reply) = (world.from, packet.reply());
    let is_exempt = world.is_aws && from == to;
    let filter =
        |subnet, inbound, packet| is_exempt || subnet_admits(world, subnet, inbound, packet);
    let routed = |subnet, packet: Packet| {
        let own = hop(world, subnet, packet.to.0, NETWORK.prefix_len());
        is_exempt || own != Some(Hop::Nowhere)
    };
    vec![
        groups_admit(world, false, packet),
        filter(from, false, packet),
        routed(from, packet),
        filter(to, true, packet),
        groups_admit(world, true, packet),
        !world.is_aws || filter(to, false, reply),
        routed(to, reply),
        !world.is_aws || filter(from, true, reply),
    ]
}

fn outward(world: &World, packet: Packet, translated: (Ipv4Addr, u16)) -> Vec<bool> {
    let mut stages =
        vec![groups_admit(world, false, packet), subnet_admits(world, world.from, false, packet)];
    match hop(world, world.from, packet.to.0, 0) {
        None => stages.push(!world.is_aws),
        Some(Hop::Nowhere) => stages.push(false),
        Some(Hop::Internet) => stages.push(!world.is_aws || world.has_public_addresses),
        Some(Hop::Nat) => {
            let outer = Packet { from: translated, ..packet };
            stages.extend([
                subnet_admits(world, NAT_SUBNET, true, packet),
                hop(world, NAT_SUBNET, packet.to.0, 0) == Some(Hop::Internet),
                subnet_admits(world, NAT_SUBNET, false, outer),
                subnet_admits(world, NAT_SUBNET, true, outer.reply()),
                subnet_admits(world, NAT_SUBNET, false, packet.reply()),
            ]);
        }
    }
    stages.push(!world.is_aws || subnet_admits(world, world.from, true, packet.reply()));
    stages
}

fn hop(world: &World, subnet: usize, address: Ipv4Addr, shortest: u8) -> Option<Hop> {
    let routes = world.routes(subnet);
    let fits = |range: &Range| range.contains(&address) && range.prefix_len() >= shortest;
    let best =
        routes.iter().filter(|(range, _)| fits(range)).max_by_key(|(range, _)| range.prefix_len());
    best.map(|(_, hop)| *hop)
}

fn groups_admit(world: &World, inbound: bool, packet: Packet) -> bool {
    let [own, other] = if inbound { [1, 0] } else { [0, 1] };
    let names_the_other = |rule: &Rule| match rule.party {
        Party::Group(group) => world.to.is_some() && world.members[other][group],
        Party::Range(range) => range.contains(&packet.remote(inbound)),
    };
    let attached = world.groups.iter().zip(world.members[own]).filter(|(_, is_member)| *is_member);
    let mut rules = attached.flat_map(|(rules, _)| rules);
    !world.is_aws || rules.any(|rule| rule.carries(inbound, packet.to.1) && names_the_other(rule))
}

fn subnet_admits(world: &World, subnet: usize, inbound: bool, packet: Packet) -> bool {
    let first = world.filters[subnet].iter().find(|rule| {
        let own = packet.remote(!inbound);
        rule.carries(inbound, packet.to.1)
            && matches!(rule.party, Party::Range(range) if range.contains(&packet.remote(inbound)))
            && (world.is_aws || rule.own.contains(&own))
    });
    first.map_or(!world.is_aws, |rule| rule.allows)
}

impl Packet {
    fn reply(self) -> Self {
        Self { from: self.to, to: self.from }
    }

    fn remote(self, inbound: bool) -> Ipv4Addr {
        if inbound { self.from.0 } else { self.to.0 }
    }
}

impl Rule {
    fn carries(&self, inbound: bool, port: u16) -> bool {
        self.inbound == inbound && self.is_tcp && self.ports.contains(&port)
    }
}
