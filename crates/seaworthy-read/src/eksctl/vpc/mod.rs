//! The subnets of a cluster, and which of them the control plane and each group get.

mod dedicated;
mod existing;
mod routes;

use seaworthy_model::{Fact, Gap, Id, Listing, Origin, Subject, Subnet};

use super::{is_auto_mode, is_on_an_outpost};
use crate::field::Field;
use crate::reader::Reader;

type Links = Listing<Fact<Id<Subnet>>>;

pub(super) struct Vpc {
    subnets: Listing<Member>,
}

/// One subnet, with what a group can choose it by.
struct Member {
    id: Id<Subnet>,
    topology: Topology,
    /// Its key in the file, and its AWS id.
    names: Vec<String>,
    zone: Result<String, Gap>,
    in_a_local_zone: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Topology {
    Public,
    Private,
}

impl Topology {
    /// In the order in which eksctl gives them their ranges.
    const ALL: [Self; 2] = [Self::Public, Self::Private];

    fn key(self) -> &'static str {
        match self {
            Self::Public => "public",
            Self::Private => "private",
        }
    }
}

impl Vpc {
    pub(super) fn read(reader: &mut Reader<'_>, config: &Field<'_>, cluster: &Subject) -> Self {
        let vpc = config.get("vpc");
        let groups = ["managedNodeGroups", "nodeGroups"].map(|list| config.get(list).items().known);
        // Such a file adds to a cluster that exists, whose stack has the subnets.
        let names_what_exists = vpc.get("id").is_set()
            || vpc.get("controlPlaneSubnetIDs").is_set()
            || groups.iter().flatten().any(|group| group.get("subnets").is_set());
        let subnets = match existing::read(reader, &vpc) {
            listed if !listed.is_surely_empty() => listed,
            _ if names_what_exists => Listing::unknown(Gap::needing(
                "the file does not list the subnets of its VPC",
                "the subnets under vpc.subnets",
            )),
            _ => dedicated::read(reader, config, cluster)
                .inspect(|members| routes::read(reader, config, cluster, members))
                .map_or_else(Listing::unknown, Listing::from),
        };
        Self { subnets }
    }

    pub(super) fn control_plane(&self, reader: &mut Reader<'_>, config: &Field<'_>) -> Links {
        let vpc = config.get("vpc");
        if is_on_an_outpost(config) {
            let reason = "the control plane is on an Outpost, whose rules are not modelled";
            return Listing::unknown(Gap::needing(reason, "a control plane in a region"));
        }
        if let Some(ids) = vpc.get("controlPlaneSubnetIDs").if_set() {
            return reader.aws_subnets(&ids);
        }
        let private_only = (vpc.get("controlPlaneOnPrivateSubnets").flag_or(false))
            .and_then(|asked| Ok(asked || is_auto_mode(config)?));
        self.select(&vpc.get("subnets").origin(), |member| {
            let admitted = member.topology == Topology::Private || !private_only.clone()?;
            Ok(admitted && !member.in_a_local_zone)
        })
    }

    pub(super) fn subnets_of(&self, reader: &mut Reader<'_>, group: &Field<'_>) -> Links {
        let private = group.get("privateNetworking");
        let topology = match private.flag_or(false) {
            Ok(true) => Topology::Private,
            Ok(false) => Topology::Public,
            Err(gap) => return Listing::unknown(gap),
        };
        let zones = group.get("localZones").or(group.get("availabilityZones")).items();
        let Listing { known: named, more } = group.get("subnets").items();
        if let Some(gap) = more.or(zones.more) {
            return Listing::unknown(gap);
        }
        if named.is_empty() && group.get("outpostARN").is_set() {
            let reason = "the group's subnet is on an Outpost";
            return Listing::unknown(Gap::needing(reason, "the group's subnets"));
        }
        if named.is_empty() && zones.known.is_empty() {
            return self.select(&private.origin(), |member| {
                Ok(member.topology == topology && !member.in_a_local_zone)
            });
        }
        let mut links = Links::default();
        for zone in zones.known.iter().map(Field::string) {
            links.extend(self.select(&zone.origin, |member| {
                Ok(member.topology == topology && member.zone.clone()? == *zone.get()?)
            }));
        }
        for name in &named {
            links.extend(self.named(name, topology).unwrap_or_else(|| reader.aws_subnets(name)));
        }
        // EFA needs all nodes in one subnet, and eksctl takes the first.
        if group.get("efaEnabled").flag_or(false) == Ok(true) {
            links.known.truncate(1);
        }
        links
    }

    /// A key may be in use in both topologies; the group's own comes first.
    fn named(&self, name: &Field<'_>, preferred: Topology) -> Option<Links> {
        let text = name.text()?;
        let members = self.subnets.known.iter();
        let found = members.filter(|member| member.names.iter().any(|own| own == text.spelling()));
        let member = found.min_by_key(|member| member.topology != preferred)?;
        Some(vec![Fact::new(member.id, name.origin())].into())
    }

    /// Never empty and complete at once: eksctl refuses a choice that leaves no subnet.
    fn select(&self, origin: &Origin, wanted: impl Fn(&Member) -> Result<bool, Gap>) -> Links {
        let mut links = Links { known: Vec::new(), more: self.subnets.more.clone() };
        for member in &self.subnets.known {
            match wanted(member) {
                Ok(true) => links.known.push(Fact::new(member.id, origin.clone())),
                Ok(false) => {}
                Err(gap) => links.more = Some(gap),
            }
        }
        if links.is_surely_empty() {
            let reason = "the file has no subnet of the kind and zone that are asked for";
            links.more = Some(Gap::needing(reason, "such a subnet under vpc.subnets"));
        }
        links
    }
}
