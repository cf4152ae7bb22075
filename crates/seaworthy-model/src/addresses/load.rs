//! The sums for the pools on one range.

use super::{PerNode, Unit};
use crate::{Surge, counted};

/// What one pool asks of a range.
#[derive(Clone, Debug)]
pub struct Demand {
    pub start: u64,
    pub maximum: u64,
    pub surge: Surge,
    pub zones: u64,
    pub per_node: PerNode,
}

#[derive(Clone, Debug)]
pub struct Load {
    pub unit: Unit,
    pub demands: Vec<Demand>,
    /// The addresses of EKS control planes.
    pub control_plane: u64,
}

/// The moments in a cluster's life, by rising need.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Moment {
    Start,
    /// The pool with the costliest surge is being upgraded.
    OneUpgrade,
    /// Every pool is.
    AllUpgrades,
    /// Every pool is, at its maximum size.
    Peak,
}

/// From worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// The first moment that needs more than there is.
    FailsAt(Moment),
    Always,
}

/// The pools of one cost per node, which a sum shows together.
struct Term<'a> {
    per_node: &'a PerNode,
    nodes: u64,
    surge: u64,
}

impl Demand {
    fn surge_at(&self, size: u64) -> u64 {
        self.surge.nodes(size, self.zones)
    }
}

impl Load {
    pub fn fit(&self, supply: u64) -> Fit {
        [Moment::Start, Moment::OneUpgrade, Moment::AllUpgrades, Moment::Peak]
            .into_iter()
            .find(|moment| self.need(*moment) > supply)
            .map_or(Fit::Always, Fit::FailsAt)
    }

    pub fn need(&self, moment: Moment) -> u64 {
        self.total(moment, |per_node| per_node.certain)
    }

    /// What the pools need at their maximum size while none is upgraded.
    pub fn need_without_surge(&self) -> u64 {
        let demands = self.demands.iter().map(|own| Demand { surge: Surge::NONE, ..own.clone() });
        Self { demands: demands.collect(), ..*self }.need(Moment::Peak)
    }

    /// What the peak needs when every node is full of pods.
    pub fn need_when_full(&self) -> u64 {
        self.total(Moment::Peak, |per_node| per_node.full)
    }

    /// The nodes at a moment, without surge.
    pub fn nodes(&self, moment: Moment) -> u64 {
        self.terms(moment).iter().map(|term| term.nodes).sum()
    }

    /// Such as `(8 nodes + 1 surge) x (30 pods + 1) = 279`.
    pub fn sum(&self, moment: Moment) -> String {
        let terms = self.terms(moment).into_iter().map(|Term { per_node, nodes, surge }| {
            let nodes = counted(nodes, "node");
            let nodes = if surge == 0 { nodes } else { format!("({nodes} + {surge} surge)") };
            format!("{nodes} x {}", per_node.formula)
        });
        let control_plane = (self.control_plane > 0)
            .then(|| format!("{} for the control plane", self.control_plane));
        format!(
            "{} = {}",
            terms.chain(control_plane).collect::<Vec<_>>().join(" + "),
            self.need(moment)
        )
    }

    /// The index of the demand whose surge costs most at its starting size.
    pub fn costliest_surge(&self) -> Option<usize> {
        self.greatest(|own| own.surge_at(own.start).saturating_mul(own.per_node.certain))
    }

    /// The index of the demand whose growth costs most.
    fn costliest_growth(&self) -> Option<usize> {
        self.greatest(|own| {
            own.maximum.saturating_sub(own.start).saturating_mul(own.per_node.certain)
        })
    }

    /// The same load with the maximums lowered until its peak fits: the costliest growth first,
    /// and only as far as needed.
    pub fn shrunk_to(&self, supply: u64) -> Self {
        let mut load = self.clone();
        while load.need(Moment::Peak) > supply
            && let Some(index) = load.costliest_growth()
        {
            let (mut fits, mut too_many) = (load.demands[index].start, load.demands[index].maximum);
            while too_many - fits > 1 {
                load.demands[index].maximum = fits.midpoint(too_many);
                let bound =
                    if load.need(Moment::Peak) > supply { &mut too_many } else { &mut fits };
                *bound = load.demands[index].maximum;
            }
            load.demands[index].maximum = fits;
        }
        load
    }

    /// The first of those with the greatest cost, unless that is zero.
    fn greatest(&self, cost: impl Fn(&Demand) -> u64) -> Option<usize> {
        let costs = self.demands.iter().map(cost).enumerate().rev();
        costs.filter(|(_, cost)| *cost > 0).max_by_key(|(_, cost)| *cost).map(|(index, _)| index)
    }

    fn total(&self, moment: Moment, cost: fn(&PerNode) -> u64) -> u64 {
        (self.terms(moment).iter())
            .map(|term| (term.nodes + term.surge).saturating_mul(cost(term.per_node)))
            .fold(self.control_plane, u64::saturating_add)
    }

    fn terms(&self, moment: Moment) -> Vec<Term<'_>> {
        let upgraded = self.costliest_surge();
        let mut terms: Vec<Term<'_>> = Vec::new();
        for (index, demand) in self.demands.iter().enumerate() {
            let nodes = if moment == Moment::Peak {
                demand.maximum.max(demand.start)
            } else {
                demand.start
            };
            let surge = match moment {
                Moment::Start => 0,
                Moment::OneUpgrade if upgraded != Some(index) => 0,
                _ => demand.surge_at(nodes),
            };
            match terms.iter_mut().find(|term| *term.per_node == demand.per_node) {
                Some(term) => (term.nodes, term.surge) = (term.nodes + nodes, term.surge + surge),
                None if nodes > 0 => terms.push(Term { per_node: &demand.per_node, nodes, surge }),
                None => {}
            }
        }
        terms
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load() -> Load {
        let demands = [(3, 3), (3, 6), (2, 4)].map(|(start, maximum)| Demand {
            start,
            maximum,
            surge: Surge::Nodes(1),
            zones: 1,
            per_node: PerNode::node_subnet(30),
        });
        Load { unit: Unit::Addresses, demands: demands.into(), control_plane: 0 }
    }

    #[test]
    fn each_moment_fails_one_address_short() {
        let moments = [(248, Moment::Start), (279, Moment::OneUpgrade), (341, Moment::AllUpgrades)];
        for (need, moment) in moments.into_iter().chain([(496, Moment::Peak)]) {
            assert_eq!(load().fit(need - 1), Fit::FailsAt(moment));
            assert_ne!(load().fit(need), Fit::FailsAt(moment));
        }
    }

    #[test]
    fn pools_of_one_cost_are_summed_together() {
        assert_eq!(load().sum(Moment::OneUpgrade), "(8 nodes + 1 surge) x (30 pods + 1) = 279");
    }

    #[test]
    fn shrinking_stops_as_soon_as_the_peak_fits() {
        let maximums = |supply| {
            load().shrunk_to(supply).demands.iter().map(|own| own.maximum).collect::<Vec<_>>()
        };
        assert_eq!(maximums(465), [3, 5, 4]);
        assert_eq!(maximums(372), [3, 3, 3]);
    }
}
