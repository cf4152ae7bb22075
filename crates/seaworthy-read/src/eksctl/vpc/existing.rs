//! A VPC and subnets that exist already. eksctl refuses a `cidr` that is not the real one, so
//! what the file says of them is a fact.

use seaworthy_model::{
    Cloud, Fact, Gap, Id, Listing, Need, Network, Provenance, Subject, Subnet, Zone,
};
use seaworthy_terraform::{Map, Value};

use super::{Member, Topology};
use crate::field::Field;
use crate::reader::{Reader, printable};

pub(super) fn read(reader: &mut Reader<'_>, vpc: &Field<'_>) -> Listing<Member> {
    let mut members = Listing::default();
    for topology in Topology::ALL {
        let listed = vpc.get("subnets").get(topology.key());
        let Some(value) = listed.value() else { continue };
        let Some(entries) = value.as_map().map(Map::entries) else {
            let why = || "subnets are listed as a map from a zone or a name to a subnet".into();
            let malformed = || reader.site.malformed(listed.origin().written, why());
            members.more = Some(listed.gap().unwrap_or_else(malformed));
            continue;
        };
        for key in entries.iter().map(|entry| entry.key.spelling()) {
            let network = network(reader, vpc);
            members.known.push(subnet(reader, network, topology, key, &listed.get(key)));
        }
    }
    members
}

fn network(reader: &mut Reader<'_>, vpc: &Field<'_>) -> Id<Network> {
    let aws_id = vpc.get("id");
    let id = identity(&aws_id).map_or_else(|| Id::of(reader.deployment), Id::of);
    let block = vpc.get("cidr").if_set().and_then(|block| block.range());
    let name = printable(&aws_id).unwrap_or("of unknown id");
    // The block that is named may be any one of the VPC's.
    let more = Gap::new(
        format!("the blocks of VPC {name} are not all in these files"),
        Need::Network(keys(&aws_id)),
    );
    let network = Network {
        subject: Subject { name: name.into(), ..reader.subject_at("vpc".into(), vpc, &aws_id) },
        cloud: Some(Cloud::Aws),
        provenance: if block.is_some() { Provenance::Stated } else { Provenance::Mentioned },
        ranges: Listing { known: Vec::from_iter(block), more: Some(more) },
    };
    reader.fragment.estate.networks.entry(id).or_insert(network);
    id
}

fn subnet(
    reader: &mut Reader<'_>,
    network: Id<Network>,
    topology: Topology,
    key: &str,
    listed: &Field<'_>,
) -> Member {
    let aws_id = listed.get("id");
    let id = identity(&aws_id).map_or_else(|| Id::of((reader.deployment, topology, key)), Id::of);
    let address = format!("vpc.subnets.{}.{key}", topology.key());
    let name = aws_id.clone().or(listed.with(Some(key.into())));
    let subject = reader.subject_at(address, listed, &name);
    let unstated = |what: &str| {
        let reason = format!("the {what} of subnet {} is not in these files", subject.name);
        Gap::needing(reason, format!("`{what}` for each subnet under vpc.subnets"))
    };
    let zone = match listed.get("az").if_set() {
        Some(zone) => zone.string(),
        None if is_zone(key) => Fact::new(key.into(), listed.origin()),
        None => Fact::unknown(unstated("az"), listed.origin()),
    };
    let range = listed.get("cidr").if_set().and_then(|range| range.range());
    let (provenance, ranges) = match range {
        Some(range) => (Provenance::Stated, vec![range].into()),
        None => (Provenance::Mentioned, Listing::unknown(unstated("cidr"))),
    };
    let subnet = Subnet {
        zone: Some(zone.clone().map(|name| Zone::parse(&name))),
        ..Subnet::plain(subject, provenance, Ok(network), ranges)
    };
    reader.fragment.estate.subnets.insert(id, subnet);
    let names = [key.to_owned()].into_iter().chain(identity(&aws_id)).collect();
    Member { id, topology, names, zone: zone.value, in_a_local_zone: false }
}

/// The same as Terraform's readers and `seaworthy.toml` make of an id.
fn identity(aws_id: &Field<'_>) -> Option<String> {
    let text = aws_id.value().filter(|_| aws_id.is_set()).and_then(Value::to_text)?;
    Some(text.spelling().to_owned())
}

fn keys(aws_id: &Field<'_>) -> Vec<(&'static str, String)> {
    Vec::from_iter(printable(aws_id).map(|id| ("id", id.to_owned())))
}

/// Whether a key is shaped like `eu-north-1a`, and is not a name such as `private-1a`.
fn is_zone(key: &str) -> bool {
    let parts: Vec<_> = key.split('-').collect();
    matches!(parts[..], [area, _, .., last] if area.len() == 2
        && matches!(last.as_bytes(), [b'1'..=b'9', b'a'..=b'z']))
}
