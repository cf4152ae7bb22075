//! The ranges around a cluster, which its service and pod ranges must keep clear of.

use seaworthy_model::range::{self, overlap};
use seaworthy_model::{Cluster, Fact, Gap, Listing, Origin, Provenance, Range, Subject};

use crate::analysis::Analysis;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Relation {
    /// A subnet of the cluster's network.
    Subnet,
    /// The address space of that network.
    OwnNetwork,
    /// A peered or connected network.
    Remote,
}

pub(super) struct Neighbour<'a> {
    pub(super) relation: Relation,
    /// What it is and what it is called.
    name: (&'static str, &'a str),
    pub(super) range: Range,
    pub(super) origin: &'a Origin,
}

impl Neighbour<'_> {
    /// Such as `subnet nodes`.
    pub(super) fn name(&self) -> String {
        format!("{} {}", self.name.0, self.name.1).trim_end().into()
    }
}

#[derive(Default)]
pub(super) struct Neighbours<'a> {
    known: Vec<Neighbour<'a>>,
    gaps: Vec<(Relation, Gap)>,
    /// The network's address space is wholly known, so its subnets can only lie within that.
    bounded: bool,
}

impl<'a> Neighbours<'a> {
    pub(super) fn of(analysis: &Analysis<'a>, cluster: &'a Cluster) -> Self {
        let mut all = Self::default();
        match analysis.network_of(cluster) {
            Ok((id, network)) => {
                for subnet in analysis.subnets_of(id) {
                    all.add_subject(Relation::Subnet, "subnet", &subnet.subject, &subnet.ranges);
                }
                all.add_subject(Relation::OwnNetwork, "network", &network.subject, &network.ranges);
                all.bounded = network.ranges.gap().is_none();
                if network.provenance == Provenance::Mentioned {
                    all.gaps
                        .extend(network.ranges.gap().map(|gap| (Relation::Subnet, gap.clone())));
                }
                for peer in analysis.peers_of(id) {
                    match peer.map(|peer| &analysis.estate[peer]) {
                        Ok(peer) => all.add_subject(
                            Relation::Remote,
                            "the peered network",
                            &peer.subject,
                            &peer.ranges,
                        ),
                        Err(gap) => all.gaps.push((Relation::Remote, gap)),
                    }
                }
            }
            Err(gap) => {
                let own = cluster.subnets().filter_map(Fact::known).map(|id| &analysis.estate[*id]);
                own.for_each(|subnet| {
                    all.add_subject(Relation::Subnet, "subnet", &subnet.subject, &subnet.ranges);
                });
                all.gaps.extend(
                    [Relation::Subnet, Relation::OwnNetwork]
                        .map(|relation| (relation, gap.clone())),
                );
            }
        }
        if let Some(claimed) = cluster.api_model().and_then(|model| model.claimed_network.as_ref())
        {
            all.push(
                Relation::OwnNetwork,
                ("vnetCidr", ""),
                claimed.known().map(|range| (range, &claimed.origin)),
            );
        }
        for connected in &analysis.estate.connected {
            all.push(
                Relation::Remote,
                ("the connected network", &connected.name),
                connected.ranges.facts(),
            );
        }
        all
    }

    pub(super) fn overlapping(&self, range: Range) -> impl Iterator<Item = &Neighbour<'a>> {
        self.known.iter().filter(move |neighbour| overlap(&neighbour.range, &range))
    }

    /// Why `range` may overlap something of these relations that is not known.
    pub(super) fn doubt(&self, range: Range, relations: &[Relation]) -> Option<Gap> {
        let outside =
            self.bounded && self.overlapping(range).all(|own| own.relation != Relation::OwnNetwork);
        let matters = |relation: &Relation| {
            relations.contains(relation) && !(outside && *relation == Relation::Subnet)
        };
        self.gaps.iter().find(|(relation, _)| matters(relation)).map(|(_, gap)| gap.clone())
    }

    /// A range of the same size that is clear of every known neighbour, and of `other`.
    pub(super) fn free_like(&self, range: Range, other: Option<&Fact<Range>>) -> Option<Range> {
        let neighbours = self.known.iter().map(|neighbour| neighbour.range);
        let taken: Vec<_> = neighbours.chain(other.and_then(Fact::known).copied()).collect();
        range::free_private(range::PRIVATE[1], range.prefix_len().max(13), &taken)
    }

    /// The block of a size around `range`, if that is clear too; otherwise a free one.
    pub(super) fn room_for(
        &self,
        range: Range,
        prefix: u8,
        other: Option<&Fact<Range>>,
    ) -> Option<Range> {
        let grown = Range::new(range.network(), prefix).ok()?.trunc();
        let meets_other = other.and_then(Fact::known).is_some_and(|own| overlap(own, &grown));
        let is_clear = self.overlapping(grown).next().is_none() && !meets_other;
        if is_clear { Some(grown) } else { self.free_like(grown, other) }
    }

    fn add_subject(
        &mut self,
        relation: Relation,
        kind: &'static str,
        subject: &'a Subject,
        ranges: &'a Listing<Fact<Range>>,
    ) {
        self.gaps.extend(
            subject.uncertainty.as_ref().or(ranges.gap()).map(|gap| (relation, gap.clone())),
        );
        if subject.uncertainty.is_none() {
            self.push(relation, (kind, &subject.name), ranges.facts());
        }
    }

    fn push(
        &mut self,
        relation: Relation,
        name: (&'static str, &'a str),
        ranges: impl IntoIterator<Item = (&'a Range, &'a Origin)>,
    ) {
        let neighbour =
            |(range, origin): (&Range, _)| Neighbour { relation, name, range: *range, origin };
        self.known.extend(ranges.into_iter().map(neighbour));
    }
}
