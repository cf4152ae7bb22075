//! The rule that would let a leg through the filter that drops it.

use super::Paths;
use super::end::{Leg, Realm};
use crate::intent::{Change, Opening, OtherEnd, Passage};
use crate::traffic::{Direction, Entry, Ports};
use crate::{Cloud, Gap, Subject};

/// What clients of any system, NAT gateways and load balancers open connections from.
const REPLY_PORTS: Ports = 1024..=u16::MAX;

const LAST_ACL_RANK: u64 = 32_766;

impl Paths<'_> {
    pub(super) fn opening(
        &self,
        group: &Subject,
        direction: Direction,
        leg: &Leg<'_>,
    ) -> Option<Change> {
        let other = if direction == Direction::Out { leg.to } else { leg.from };
        let mut groups = other.groups.known.iter().rev();
        let peer = groups.find_map(|link| Some(self.fabric.filters.get(&link.id)?.subject.clone()));
        let is_outside = direction == Direction::Out && other.subnet().is_none();
        let (protocol, port) = (leg.protocol, *leg.ports.start());
        (peer.is_some() || is_outside).then(|| {
            Change::Open(Opening { group: group.clone(), direction, protocol, port, peer })
        })
    }

    /// It takes the last free rank before the denial, so as to outrank as few rules as it can.
    pub(super) fn passage(
        &self,
        filter: &Subject,
        entries: &[(&Entry, Option<&Gap>)],
        denial: Option<&Entry>,
        direction: Direction,
        leg: &Leg<'_>,
    ) -> Option<Change> {
        let rivals = entries
            .iter()
            .filter(|(own, _)| own.direction.as_ref().map_or(true, |own| *own == direction));
        let taken: Vec<_> = rivals.map(|(own, _)| own.rank.clone().ok()).collect::<Option<_>>()?;
        let first = if self.cloud == Cloud::Azure { 100 } else { 1 };
        let end = match denial {
            Some(denial) => denial.rank.clone().ok()?,
            None => taken.iter().max().unwrap_or(&0).min(&(LAST_ACL_RANK - 100)) + 101,
        };
        let rank = (first..end).rev().find(|rank| !taken.contains(rank))?;
        let other = if direction == Direction::Out { leg.to } else { leg.from };
        let other_end = match &other.realm {
            Realm::Internet { .. } => OtherEnd::Internet,
            Realm::HealthProbes => OtherEnd::HealthProbes,
            Realm::Subnet(subnet) => {
                let network = self.estate[subnet.clone().ok()?].network.clone().ok()?;
                OtherEnd::Network(self.estate[network].subject.clone().into())
            }
            Realm::Overlay(_) => return None,
        };
        Some(Change::Pass(Passage {
            filter: filter.clone(),
            direction,
            protocol: leg.protocol,
            ports: if leg.is_reply { REPLY_PORTS } else { leg.ports.clone() },
            rank,
            other_end,
        }))
    }
}
