//! The ports that a cluster's load balancer gives each node for the way out.

use seaworthy_model::{Fact, Gap, Listing, Need, OutboundPorts};

use super::AKS;
use crate::field::Field;
use crate::reader::Reader;

pub(in crate::azure) struct OutboundFields<'a> {
    pub(in crate::azure) kind: Field<'a>,
    pub(in crate::azure) ports: Field<'a>,
    pub(in crate::azure) managed_count: Field<'a>,
    pub(in crate::azure) addresses: Field<'a>,
    pub(in crate::azure) prefix_ids: Listing<Field<'a>>,
}

pub(super) fn outbound_ports(
    reader: &Reader<'_>,
    fields: &OutboundFields<'_>,
) -> Option<OutboundPorts> {
    let per_node = fields.ports.clone().if_set()?.count();
    let per_node = match fields.kind.keyword_or("loadbalancer") {
        Ok(kind) if kind != "loadbalancer" || per_node.known() == Some(&0) => return None,
        kind => per_node.and_then(|ports| kind.map(|_| ports)),
    };
    let in_prefix = |id: &Field<'_>| {
        let length = reader.find(id).and_then(|prefix| prefix.get("prefix_length"));
        let elsewhere =
            || Gap::new("an outbound prefix is not declared in these files", Need::Plan);
        let length = id.with(Some(length.ok_or_else(elsewhere)?)).count().value?;
        Ok(1 << 32_u64.saturating_sub(length))
    };
    let own = fields.addresses.items();
    let addresses = match (own.all(), fields.prefix_ids.all()) {
        (Ok([]), Ok([])) => fields.managed_count.count_or(1, AKS),
        (Ok([]), Ok(prefixes @ [first, ..])) => {
            Fact { value: prefixes.iter().map(in_prefix).sum(), origin: first.origin() }
        }
        (own, prefixes) => Fact {
            value: prefixes.and(own).map(|own| own.len() as u64),
            origin: fields.addresses.origin(),
        },
    };
    Some(OutboundPorts { per_node, addresses })
}
