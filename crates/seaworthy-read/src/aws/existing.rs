//! VPCs and subnets that exist already, as the data sources of a plan or state have found them.

use seaworthy_model::{Cloud, Id, Listing, Network, Provenance, Subnet, Zone};

use super::network::{LENDS_TO_PODS, identity};
use crate::reader::Reader;

pub(super) fn read(reader: &mut Reader<'_>) {
    for (found, id) in reader.looked_up("aws_vpc") {
        let further = found.get("cidr_block_associations").items().known.into_iter();
        let further =
            further.filter(|own| own.get("state").keyword_or("").as_deref() == Ok("associated"));
        let blocks = [found.body.clone()].into_iter().chain(further);
        let mut ranges: Vec<_> =
            blocks.filter_map(|own| own.get("cidr_block").if_set()?.range()).collect();
        ranges.dedup_by(|later, earlier| later.known() == earlier.known());
        let network = Network {
            subject: reader.subject(found, &found.get("tags").get("Name").or(id.clone())),
            cloud: Some(Cloud::Aws),
            provenance: Provenance::Stated,
            ranges: ranges.into(),
        };
        reader.fragment.estate.networks.insert(Id::of(identity(&id)), network);
    }
    for (found, id) in reader.looked_up("aws_subnet") {
        let subject = reader.subject(found, &found.get("tags").get("Name").or(id.clone()));
        let range = found.get("cidr_block").if_set().and_then(|block| block.range());
        let ranges = Listing::from(Vec::from_iter(range));
        let network = reader.vpc(&found.get("vpc_id")).value;
        let subnet = Subnet {
            zone: Some(found.get("availability_zone").parsed(|name| Ok(Zone::parse(name)))),
            lends_to_pods: Ok(found.get("tags").get(LENDS_TO_PODS).value().is_some()),
            ..Subnet::plain(subject, Provenance::Stated, network, ranges)
        };
        reader.fragment.estate.subnets.insert(Id::of(identity(&id)), subnet);
    }
}
