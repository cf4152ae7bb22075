//! VPCs, subnets and peerings, and the ids that lead to them.

use seaworthy_model::{
    Cloud, Fact, Gap, Id, Listing, Need, Network, Peering, Provenance, Subject, Subnet, Zone,
};
use seaworthy_terraform::Value;

use super::tags;
use crate::catalog::{Export, Kind, UNCERTAIN};
use crate::field::Field;
use crate::reader::{Reader, printable};
use crate::resource::Resource;

pub(crate) const LENDS_TO_PODS: &str = "kubernetes.io/role/cni";

pub(super) fn read(reader: &mut Reader<'_>) {
    for resource in reader.managed("aws_vpc") {
        let network = Network {
            subject: reader.subject(resource, &tags::of(reader, resource).get("Name")),
            cloud: Some(Cloud::Aws),
            provenance: Provenance::Created,
            ranges: Vec::from_iter(resource.attribute("cidr_block").range()).into(),
        };
        let id = export(reader, Kind::Vpc, resource, &["cidr_block"]);
        reader.fragment.estate.networks.insert(id, network);
    }
    for resource in reader.managed("aws_vpc_ipv4_cidr_block_association") {
        let block = resource.attribute("cidr_block").range();
        let block = block.map(|block| {
            block.and_then(|range| resource.uncertainty.clone().map_or(Ok(range), Err))
        });
        let network = reader.vpc(&resource.get("vpc_id")).value.ok();
        reader.fragment.blocks.extend(network.zip(block));
        // A block of an unknown VPC may be that of any here.
        let owner = resource.get("vpc_id");
        let networks = &reader.fragment.estate.networks;
        if let Some(gap) = owner
            .gap()
            .filter(|_| network.is_none_or(|id| networks[&id].provenance != Provenance::Created))
        {
            let created = networks.iter().filter(|(_, own)| own.provenance == Provenance::Created);
            let doubts = created.map(|(id, _)| (*id, Fact::unknown(gap.clone(), owner.origin())));
            reader.fragment.blocks.extend(doubts);
        }
    }
    for resource in reader.managed("aws_subnet") {
        add_subnet(reader, resource);
    }
    for resource in reader.managed("aws_vpc_peering_connection") {
        let peering = Peering {
            subject: reader.subject(resource, &tags::of(reader, resource).get("Name")),
            cloud: Cloud::Aws,
            ends: ["vpc_id", "peer_vpc_id"].map(|end| reader.vpc(&resource.get(end))),
            whole_networks: Fact::new(true, resource.body.origin()),
        };
        reader.fragment.estate.peerings.push(peering);
    }
}

fn add_subnet(reader: &mut Reader<'_>, resource: &Resource<'_>) {
    let ipv6_only = resource.get("ipv6_native").flag_or(false) == Ok(true);
    let range = resource.attribute("cidr_block").range().filter(|_| !ipv6_only);
    let zone = resource.get("availability_zone").or(resource.get("availability_zone_id"));
    let zone = if zone.is_set() { zone } else { resource.attribute("availability_zone") };
    let tags = tags::of(reader, resource);
    let lends = tags.get(LENDS_TO_PODS);
    let subnet = Subnet {
        subject: reader.subject(resource, &tags.get("Name")),
        provenance: Provenance::Created,
        network: reader.vpc(&resource.get("vpc_id")).value,
        ranges: Vec::from_iter(range).into(),
        zone: Some(zone.parsed(|name| Ok(Zone::parse(name)))),
        delegations: Listing::default(),
        lends_to_pods: lends.gap().map_or(Ok(lends.value().is_some()), Err),
    };
    let id = export(
        reader,
        Kind::AwsSubnet,
        resource,
        &["vpc_id", "cidr_block", "availability_zone", "availability_zone_id"],
    );
    reader.fragment.estate.subnets.insert(id, subnet);
}

fn export<T>(
    reader: &mut Reader<'_>,
    kind: Kind,
    resource: &Resource<'_>,
    names: &[&str],
) -> Id<T> {
    let identity = identity(&resource.attribute("id"));
    let fields =
        names.iter().chain(&["id", "region"]).map(|name| (*name, resource.attribute(name)));
    let attributes = fields
        .chain([("tags", tags::of(reader, resource))])
        .filter_map(|(name, field)| Some((name, field.value()?.clone())));
    let id = Id::of(&identity);
    let attributes = Value::object(
        attributes.chain(resource.uncertainty.as_ref().map(|_| (UNCERTAIN, true.into()))),
    );
    reader.fragment.exports.push(Export { kind, key: String::new(), identity, attributes });
    id
}

/// An id that AWS allocates is either written out or a hole, and is the same in every root.
pub(super) fn identity(id: &Field<'_>) -> String {
    id.text().map(|text| text.spelling().to_owned()).unwrap_or_default()
}

impl Reader<'_> {
    pub(crate) fn aws_subnets(&mut self, ids: &Field<'_>) -> Listing<Fact<Id<Subnet>>> {
        ids.items().map(|field| self.aws_subnet(&field))
    }

    pub(super) fn aws_subnet(&mut self, field: &Field<'_>) -> Fact<Id<Subnet>> {
        let id = Id::of(identity(field));
        if !self.fragment.estate.subnets.contains_key(&id) {
            let (subject, gap) = stranger("subnet", field, Need::Subnet);
            self.fragment.estate.subnets.insert(id, Subnet::mentioned(subject, gap));
        }
        Fact::new(id, field.origin())
    }

    pub(super) fn vpc(&mut self, field: &Field<'_>) -> Fact<Id<Network>> {
        let id = Id::of(identity(field));
        self.fragment.estate.networks.entry(id).or_insert_with(|| {
            let (subject, gap) = stranger("VPC", field, Need::Network);
            Network {
                subject,
                cloud: Some(Cloud::Aws),
                provenance: Provenance::Mentioned,
                ranges: Listing::unknown(gap),
            }
        });
        Fact::new(id, field.origin())
    }
}

/// Describes something that is only referred to.
fn stranger(
    what: &str,
    id: &Field<'_>,
    need: fn(Vec<(&'static str, String)>) -> Need,
) -> (Subject, Gap) {
    let name = printable(id);
    let address = name.map_or_else(|| format!("a {what}"), |name| format!("{what} {name}"));
    let keys = Vec::from_iter(name.map(|name| ("id", name.to_owned())));
    let gap = id.gap().unwrap_or_else(|| {
        Gap::new(format!("{address} is not declared in these files"), need(keys))
    });
    let name = name.unwrap_or("of unknown id").to_owned();
    (Subject { deployment: None, address, name, origin: id.origin(), uncertainty: None }, gap)
}
