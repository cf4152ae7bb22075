//! The VPC that eksctl creates: a public and a private subnet in each zone, all of one size.

use seaworthy_model::{
    Cloud, Fact, Gap, Id, Network, Origin, Provenance, Range, Subject, Subnet, Zone, range,
};

use super::{Member, Topology};
use crate::eksctl::{EKSCTL, is_ipv6, is_on_an_outpost};
use crate::field::{Field, STAND_IN_ZONES};
use crate::reader::Reader;

const USUAL_BLOCK: Range = range::of([192, 168, 0, 0], 16);
const MAX_ZONES: usize = 8;

struct Place {
    zone: Fact<String>,
    is_local: bool,
}

pub(super) fn read(
    reader: &mut Reader<'_>,
    config: &Field<'_>,
    cluster: &Subject,
) -> Result<Vec<Member>, Gap> {
    let block = block(&config.get("vpc").get("cidr"));
    let subject = |address: String, name: String| Subject {
        address,
        name,
        origin: block.origin.clone(),
        ..cluster.clone()
    };
    let network = Id::of(reader.deployment);
    let vpc = Network {
        subject: subject("vpc".into(), format!("eksctl-{}-cluster/VPC", cluster.name)),
        cloud: Some(Cloud::Aws),
        provenance: Provenance::Managed,
        ranges: vec![block.clone()].into(),
    };
    reader.fragment.estate.networks.insert(network, vpc);

    let places = places(config);
    if places.len() > MAX_ZONES {
        let why = format!("eksctl makes subnets in at most {MAX_ZONES} zones");
        return Err(reader.site.malformed(config.get("availabilityZones").origin().written, why));
    }
    let prefix = block.get()?.prefix_len() + extra_bits(places.len(), is_ipv6(config)?);
    let ranges = block.get()?.subnets(prefix).into_iter().flatten();
    let slots = Topology::ALL.into_iter().flat_map(|own| places.iter().map(move |at| (own, at)));
    let members = slots.zip(ranges).map(|((topology, place), range)| {
        let id = Id::of((reader.deployment, range));
        let zone = match place.zone.origin.assumption {
            None => place.zone.value.clone(),
            Some(_) => Err(Gap::needing(
                "eksctl picks the cluster's zones at random",
                "the cluster's availabilityZones",
            )),
        };
        let key = zone.clone().unwrap_or_else(|_| range.network().to_string());
        let subject = subject(
            format!("vpc.subnets.{}.{key}", topology.key()),
            format!("{}-{key}", topology.key()),
        );
        let ranges = vec![Fact::new(range, block.origin.clone())].into();
        let subnet = Subnet {
            zone: Some(place.zone.clone().map(|name| Zone::parse(&name))),
            ..Subnet::plain(subject, Provenance::Managed, Ok(network), ranges)
        };
        reader.fragment.estate.subnets.insert(id, subnet);
        Member { id, topology, names: Vec::new(), zone, in_a_local_zone: place.is_local }
    });
    Ok(members.collect())
}

fn block(written: &Field<'_>) -> Fact<Range> {
    if !written.is_set() {
        return written.default(USUAL_BLOCK, EKSCTL);
    }
    written.parsed(|text| {
        let block = range::parse(text)?.filter(|block| (16..=24).contains(&block.prefix_len()));
        let block =
            block.ok_or_else(|| format!("eksctl needs a /16 to /24 of IPv4, not {text}"))?;
        Ok(block.trunc())
    })
}

fn places(config: &Field<'_>) -> Vec<Place> {
    let listed = |key, is_local| {
        let zones = config.get(key).items().known.into_iter();
        zones.map(move |zone| Place { zone: zone.string(), is_local })
    };
    let mut places: Vec<_> = listed("availabilityZones", false).collect();
    if places.is_empty() {
        places = stand_ins(config);
    }
    places.extend(listed("localZones", true));
    places
}

/// As many zones as eksctl picks. A region with fewer gets fewer subnets of the same size.
fn stand_ins(config: &Field<'_>) -> Vec<Place> {
    let count = match config.get("metadata").get("region").keyword_or("").as_deref() {
        _ if is_on_an_outpost(config) => 1,
        Ok("us-east-1") => 2,
        _ => 3,
    };
    let origin =
        Origin { default_of: Some(EKSCTL), assumption: Some(STAND_IN_ZONES), ..config.origin() };
    let zones = (1..=count).map(|number| Fact::new(format!("zone {number}"), origin.clone()));
    zones.map(|zone| Place { zone, is_local: false }).collect()
}

/// By how much a subnet's prefix is longer than the VPC's. For IPv6, room is left for two more.
fn extra_bits(zones: usize, is_ipv6: bool) -> u8 {
    match (zones, is_ipv6) {
        (..=1, true) => 2,
        (..=3, true) | (..=4, false) => 3,
        (..=7, true) | (_, false) => 4,
        (_, true) => 5,
    }
}
