use crate::access::NodeRole;
use crate::nodes::{NodeMarks, PoolSetup};
use crate::traffic::Interfaces;
use crate::upgrades::PoolUpgrades;
use crate::{Fact, Id, Listing, Subject, Subnet};

/// An AKS node pool, an EKS node group, or a profile of an API model.
#[derive(Clone, Debug)]
pub struct Pool {
    pub subject: Subject,
    pub setup: PoolSetup,
    pub upgrades: PoolUpgrades,
    pub marks: NodeMarks,
    /// The nodes that it is created with.
    pub start: Fact<u64>,
    /// The nodes that it may scale to; the same as `start` without autoscaling.
    pub maximum: Fact<u64>,
    pub surge: Fact<Surge>,
    /// One on Azure. On AWS, nodes spread over all of them.
    pub subnets: Listing<Fact<Id<Subnet>>>,
    pub pod_subnet: Option<Fact<Id<Subnet>>>,
    /// Nothing on Azure, and where a tool sees to it.
    pub role: Option<NodeRole>,
    pub allocation: Fact<Allocation>,
    pub interfaces: Interfaces,
    /// Nothing on AWS, where it follows from the instance type.
    pub max_pods: Option<Fact<u64>>,
    /// An API model states or implies the addresses of each node.
    pub addresses_per_node: Option<Fact<u64>>,
    pub instance_types: Listing<Fact<String>>,
}

/// How a pod subnet hands out addresses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Allocation {
    #[default]
    Dynamic,
    StaticBlock,
}

/// The extra nodes that an upgrade adds to a pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Surge {
    /// At most this many, and no more than the pool has.
    Nodes(u64),
    /// Of the pool's size, rounded up.
    Percent(u64),
    /// EKS: the larger of two for each zone and the nodes that may be unavailable.
    Zonal { unavailable: u64, unavailable_percent: u64 },
}

impl Pool {
    /// One that adds no nodes in an upgrade, and of which nothing else is told.
    pub fn plain(subject: Subject, start: Fact<u64>, maximum: Fact<u64>) -> Self {
        Self {
            setup: PoolSetup::None,
            upgrades: PoolUpgrades::default(),
            marks: NodeMarks::default(),
            start,
            maximum,
            surge: Fact::new(Surge::NONE, subject.origin.clone()),
            subnets: Listing::default(),
            pod_subnet: None,
            role: None,
            allocation: Fact::new(Allocation::default(), subject.origin.clone()),
            interfaces: Interfaces::default(),
            max_pods: None,
            addresses_per_node: None,
            instance_types: Listing::default(),
            subject,
        }
    }
}

impl Surge {
    pub const NONE: Self = Self::Nodes(0);
    pub const AKS_DEFAULT: Self = Self::Percent(10);
    pub const EKS_DEFAULT: Self = Self::Zonal { unavailable: 1, unavailable_percent: 0 };

    /// Reads `3` or `33%`.
    pub fn parse(text: &str) -> Option<Self> {
        match text.trim().strip_suffix('%') {
            Some(percent) => percent.parse::<u32>().ok().map(u64::from).map(Self::Percent),
            None => text.trim().parse::<u32>().ok().map(u64::from).map(Self::Nodes),
        }
    }

    /// The extra nodes for a pool of `size` that spans `zones`.
    pub fn nodes(self, size: u64, zones: u64) -> u64 {
        match self {
            _ if size == 0 => 0,
            Self::Nodes(nodes) => nodes.min(size),
            Self::Percent(percent) => size.saturating_mul(percent).div_ceil(100).min(size),
            // How EKS rounds a percentage is not documented, so this takes the fewer nodes.
            Self::Zonal { unavailable, unavailable_percent } => (2 * zones)
                .max(unavailable.min(size))
                .max(size.saturating_mul(unavailable_percent) / 100),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn aks_rounds_up_and_never_adds_more_than_it_replaces() {
        let sizes = [0, 1, 10, 11];
        assert_eq!(sizes.map(|size| Surge::AKS_DEFAULT.nodes(size, 1)), [0, 1, 1, 2]);
        assert_eq!(sizes.map(|size| Surge::Nodes(5).nodes(size, 1)), [0, 1, 5, 5]);
    }

    #[test]
    fn eks_adds_two_for_each_zone_unless_more_may_be_unavailable() {
        let third = Surge::Zonal { unavailable: 0, unavailable_percent: 33 };
        assert_eq!([3, 30].map(|size| third.nodes(size, 3)), [6, 9]);
    }
}
