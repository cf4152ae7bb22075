//! What one node takes from a range, in each network mode.

use crate::ec2::InstanceType;
use crate::{Allocation, VpcCni};

const BLOCK: u64 = 16;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PerNode {
    /// What it takes however few pods run. Only this proves a failure.
    pub certain: u64,
    /// `certain` as a factor in a sum, such as `(30 pods + 1)`.
    pub formula: String,
    /// What it takes when it is full of pods.
    pub full: u64,
}

impl PerNode {
    pub fn fixed(amount: u64) -> Self {
        Self { certain: amount, formula: amount.to_string(), full: amount }
    }

    /// Azure CNI takes every pod's address when the node is created.
    pub fn node_subnet(max_pods: u64) -> Self {
        Self { formula: format!("({max_pods} pods + 1)"), ..Self::fixed(max_pods + 1) }
    }

    pub fn pod_subnet(allocation: Allocation, max_pods: u64) -> Self {
        match allocation {
            Allocation::Dynamic => Self {
                certain: BLOCK,
                formula: format!("{BLOCK} (the first batch)"),
                full: max_pods.next_multiple_of(BLOCK).max(BLOCK),
            },
            Allocation::StaticBlock => {
                let amount = (max_pods + 1).next_multiple_of(BLOCK);
                let formula = format!("{amount} ({max_pods} pods + 1, in /28 blocks)");
                Self { formula, ..Self::fixed(amount) }
            }
        }
    }

    /// The addresses that the VPC CNI holds on a node, warm pool included.
    pub fn vpc_cni(cni: VpcCni, name: &str, machine: InstanceType, max_pods: Option<u64>) -> Self {
        let by_prefix = cni.prefix_delegation && machine.nitro;
        let limit = if machine.processors > 30 { 250 } else { 110 };
        let room = machine.pod_addresses() * if by_prefix { BLOCK } else { 1 };
        let pods = max_pods.unwrap_or(limit).min(room);
        let held = |pods| {
            let slots = slots(cni, machine, pods);
            let interfaces = slots.div_ceil(slots_per_interface(machine)).max(1);
            slots * if by_prefix { BLOCK } else { 1 } + interfaces
        };
        let certain = held(0);
        Self { certain, formula: format!("{certain} (held by an idle {name})"), full: held(pods) }
    }

    /// The /28 blocks that it holds; nothing without prefix delegation.
    pub(crate) fn vpc_cni_prefixes(cni: VpcCni, machine: InstanceType) -> Option<Self> {
        (cni.prefix_delegation && machine.nitro).then(|| Self::fixed(slots(cni, machine, 0)))
    }
}

fn slots_per_interface(machine: InstanceType) -> u64 {
    machine.addresses.saturating_sub(1).max(1)
}

/// The secondary slots in use on a node with so many pods. A slot holds an address or a prefix.
fn slots(cni: VpcCni, machine: InstanceType, pods: u64) -> u64 {
    let per_interface = slots_per_interface(machine);
    let (warm, minimum) = (cni.warm_addresses.unwrap_or(0), cni.minimum_addresses.unwrap_or(0));
    let addresses = (warm > 0 || minimum > 0).then(|| (pods + warm).max(minimum));
    let wanted = match (cni.prefix_delegation && machine.nitro, addresses) {
        (true, Some(addresses)) => addresses.div_ceil(BLOCK),
        (true, None) => pods.div_ceil(BLOCK) + cni.warm_prefixes.unwrap_or(1),
        (false, Some(addresses)) => addresses,
        (false, None) => {
            per_interface * (pods.div_ceil(per_interface) + cni.warm_interfaces.unwrap_or(1))
        }
    };
    wanted.min(machine.pod_addresses())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn held(cni: VpcCni, name: &str, pods: u64) -> (u64, u64) {
        let node = PerNode::vpc_cni(cni, name, InstanceType::named(name).unwrap(), Some(pods));
        (node.certain, node.full)
    }

    #[test]
    fn a_static_block_keeps_one_address_from_pods() {
        let taken = [31, 32].map(|pods| PerNode::pod_subnet(Allocation::StaticBlock, pods).certain);
        assert_eq!(taken, [32, 48]);
    }

    #[test]
    fn one_pod_makes_a_node_attach_a_whole_spare_interface() {
        assert_eq!(held(VpcCni::default(), "m5.4xlarge", 1), (30, 60));
        assert_eq!(held(VpcCni::default(), "m5.large", 110), (10, 30));
    }

    #[test]
    fn warm_address_targets_replace_the_spare_interface() {
        let cni =
            VpcCni { warm_addresses: Some(2), minimum_addresses: Some(5), ..VpcCni::default() };
        assert_eq!(held(cni, "m5.large", 9), (6, 13));
    }

    #[test]
    fn prefixes_come_in_sixteens_and_only_on_nitro() {
        let cni = VpcCni { prefix_delegation: true, ..VpcCni::default() };
        assert_eq!(held(cni, "m5.large", 17), (17, 49));
        assert_eq!(held(cni, "m4.large", 0).0, 10);
    }
}
