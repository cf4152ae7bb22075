//! The ranges around a cluster drawn to scale, and how full its own are.

use seaworthy_model::addresses::{self, Budget, Moment};
use seaworthy_model::range::{self, overlap};
use seaworthy_model::{Cluster, Estate, Fact, Peers, Range, listed};
use serde_json::{Value, json};

use super::percent;
use crate::inspect::budgets::{name_of_space, name_of_unit, used_by};

pub(super) struct Maps<'a> {
    estate: &'a Estate,
    budgets: Vec<Budget<'a>>,
    peers: Peers,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Network,
    Subnet,
    /// Peered or connected.
    Remote,
    /// For Services or pods, and outside the network.
    Inner,
}

struct Block {
    kind: Kind,
    name: String,
    range: Range,
}

impl<'a> Maps<'a> {
    pub(super) fn of(estate: &'a Estate) -> Self {
        Self { estate, budgets: addresses::budgets(estate), peers: estate.peers() }
    }

    /// Ranges that are far apart share no useful scale, so each outermost one is its own axis.
    pub(super) fn spaces(&self, cluster: &Cluster) -> Vec<Value> {
        let mut blocks = self.blocks(cluster);
        blocks.sort_by_key(|block| (block.range.network(), block.range.prefix_len(), block.kind));
        let (mut spaces, mut rest) = (Vec::new(), blocks.as_slice());
        while let Some(outer) = rest.first() {
            let (inside, after) =
                rest.split_at(rest.partition_point(|own| outer.range.contains(&own.range)));
            // A network's subnets stay right under it, whatever else overlaps them.
            let mut rows: Vec<_> = inside.iter().collect();
            rows.sort_by_key(|block| block.kind.max(Kind::Subnet));
            spaces.push(rows.into_iter().map(|block| block.drawn(outer.range, inside)).collect());
            rest = after;
        }
        spaces
    }

    pub(super) fn uses(&self, cluster: &Cluster) -> Vec<Value> {
        used_by(&self.budgets, cluster).filter_map(|budget| self.use_of(budget)).collect()
    }

    fn use_of(&self, budget: &Budget<'_>) -> Option<Value> {
        let (load, supply) = (&budget.load, *budget.supply.as_ref().ok()?);
        let moments = [
            ("At the start", load.need(Moment::Start), Moment::Start),
            ("In an upgrade", load.need(Moment::OneUpgrade), Moment::OneUpgrade),
            ("At the maximum", load.need_without_surge(), Moment::Peak),
            ("Maximum with surge", load.need(Moment::Peak), Moment::Peak),
        ];
        let scale = supply.max(load.need(Moment::Peak));
        let bars = moments.map(|(name, need, moment)| {
            json!({
                "name": name,
                "need": need,
                "is_least": budget.doubt_at(moment).is_some(),
                "excess": need.checked_sub(supply).filter(|excess| *excess > 0),
                "width": percent(need, scale),
            })
        });
        Some(json!({
            "name": name_of_space(self.estate, budget)?,
            "supply": supply,
            "unit": name_of_unit(load.unit),
            "limit": percent(supply, scale),
            "bars": bars,
        }))
    }

    fn blocks(&self, cluster: &Cluster) -> Vec<Block> {
        let (estate, mut blocks) = (self.estate, Vec::new());
        let mut add = |kind, name: String, ranges: &[Fact<Range>]| {
            let shown = ranges.iter().filter(|own| !own.origin.sensitive).filter_map(Fact::known);
            blocks.extend(shown.map(|range| Block {
                kind,
                name: name.clone(),
                range: range.trunc(),
            }));
        };
        if let Ok(id) = estate.network_of(cluster) {
            add(
                Kind::Network,
                format!("network {}", estate[id].subject.name),
                &estate[id].ranges.known,
            );
            for subnet in estate.subnets.values().filter(|own| own.network == Ok(id)) {
                add(Kind::Subnet, format!("subnet {}", subnet.subject.name), &subnet.ranges.known);
            }
            for peer in
                self.peers.get(&id).into_iter().flatten().flatten().map(|peer| &estate[*peer])
            {
                add(
                    Kind::Remote,
                    format!("peered network {}", peer.subject.name),
                    &peer.ranges.known,
                );
            }
        }
        for connected in &estate.connected {
            add(
                Kind::Remote,
                format!("connected network {}", connected.name),
                &connected.ranges.known,
            );
        }
        add(Kind::Inner, "service range".into(), cluster.service_range.as_slice());
        add(Kind::Inner, "pod range".into(), cluster.pod_range.as_slice());
        blocks
    }
}

impl Block {
    fn drawn(&self, axis: Range, neighbours: &[Self]) -> Value {
        let clashing = neighbours
            .iter()
            .filter(|other| !std::ptr::eq(*other, self) && self.clashes_with(other));
        let clashes: Vec<_> = clashing.map(|other| &other.name).collect();
        let whole = range::size(axis.prefix_len());
        let offset = self.range.network().to_bits() - axis.network().to_bits();
        json!({
            "kind": match self.kind {
                Kind::Network => "network",
                Kind::Subnet => "subnet",
                Kind::Remote => "remote",
                Kind::Inner => "inner",
            },
            "name": self.name,
            "range": self.range.to_string(),
            "left": percent(offset.into(), whole),
            "width": percent(range::size(self.range.prefix_len()), whole),
            "overlaps": (!clashes.is_empty()).then(|| listed(clashes)),
        })
    }

    /// A subnet is meant to lie in its network, and remote networks are not this cluster's concern.
    fn clashes_with(&self, other: &Self) -> bool {
        let kinds = (self.kind.min(other.kind), self.kind.max(other.kind));
        overlap(&self.range, &other.range)
            && !matches!(kinds, (Kind::Network, Kind::Subnet) | (Kind::Remote, Kind::Remote))
    }
}
