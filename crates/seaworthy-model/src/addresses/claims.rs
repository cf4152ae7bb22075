//! Which subnets each pool draws on, and which pools therefore compete.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::PerNode;
use crate::ec2::InstanceType;
use crate::{
    AksMode, Cluster, Eks, Estate, Fact, Gap, Id, Platform, PodNetwork, Pool, Provenance, Subnet,
    VpcCni, Zone,
};

/// A claim on a set of subnets. Without a pool it is that of an EKS control plane.
pub(super) struct Claim<'a> {
    pub(super) cluster: &'a Cluster,
    pub(super) pool: Option<&'a Pool>,
    pub(super) subnets: Vec<Id<Subnet>>,
    pub(super) per_node: Result<PerNode, Gap>,
    pub(super) prefixes: Option<PerNode>,
}

pub(super) fn pool_claims<'a>(
    estate: &Estate,
    cluster: &'a Cluster,
    pool: &'a Pool,
) -> Result<Vec<Claim<'a>>, Gap> {
    let claim =
        |subnets, per_node| Claim { cluster, pool: Some(pool), subnets, per_node, prefixes: None };
    let mut subnets: Vec<_> = pool.subnets.values()?.into_iter().copied().collect();
    let max_pods = || pool.max_pods.as_ref().map_or(Ok(0), |pods| pods.get().copied());
    Ok(match (&cluster.platform, &pool.pod_subnet) {
        _ if subnets.is_empty() => Vec::new(),
        (Platform::Aks(_), Some(pod_subnet)) => {
            let pods =
                pool.allocation.get().and_then(|how| Ok(PerNode::pod_subnet(*how, max_pods()?)));
            vec![claim(subnets, Ok(PerNode::fixed(1))), claim(vec![*pod_subnet.get()?], pods)]
        }
        (Platform::Aks(aks), None) => {
            let per_node = aks.mode.get().and_then(|mode| match mode {
                AksMode::Flat => max_pods().map(PerNode::node_subnet),
                _ => Ok(PerNode::fixed(1)),
            });
            vec![claim(subnets, per_node)]
        }
        (Platform::ApiModel(_) | Platform::Kubernetes { .. }, _) => {
            let each = pool.addresses_per_node.as_ref().map_or(Ok(1), |each| each.get().copied());
            vec![claim(subnets, each.map(PerNode::fixed))]
        }
        (Platform::Eks(eks), _) => match pod_network(cluster, eks) {
            Ok(PodNetwork::Custom(cni)) => {
                let pod_subnets = custom_subnets(estate, cluster, &subnets)?;
                // The node's first interface stays in its own subnet, and carries no pod.
                let (addresses, prefixes) = split(vpc_cni(cni, pool, 1));
                vec![
                    claim(subnets, Ok(PerNode::fixed(1))),
                    Claim { prefixes, ..claim(pod_subnets, addresses) },
                ]
            }
            Ok(PodNetwork::VpcCni(cni)) => {
                let lenders = if cni.ignores_tagged_subnets {
                    Ok(Vec::new())
                } else {
                    lenders(estate, &subnets)
                };
                let held = lenders.and_then(|lenders| {
                    subnets.extend(lenders);
                    vpc_cni(cni, pool, 0)
                });
                let (addresses, prefixes) = split(held);
                vec![Claim { prefixes, ..claim(subnets, addresses) }]
            }
            other => vec![claim(subnets, other.map(|_| PerNode::fixed(1)))],
        },
    })
}

/// Manifests can show that the CNI is set up otherwise than the cluster's own settings say.
fn pod_network(cluster: &Cluster, eks: &Eks) -> Result<PodNetwork, Gap> {
    let network = *eks.pod_network.get()?;
    let manifests = &cluster.manifests;
    let replaced = manifests
        .workloads
        .iter()
        .any(|own| matches!(own.meta.subject.name.as_str(), "aws-node" | "calico-node" | "cilium"));
    if matches!(network, PodNetwork::VpcCni(_)) && (replaced || !manifests.pod_subnets.is_empty()) {
        let reason = "a manifest may change how pods get addresses";
        return Err(Gap::needing(reason, "the CNI's settings in an aws_eks_addon"));
    }
    Ok(network)
}

/// The subnets that `ENIConfig` objects name in the zones of a pool's nodes.
fn custom_subnets(
    estate: &Estate,
    cluster: &Cluster,
    nodes: &[Id<Subnet>],
) -> Result<Vec<Id<Subnet>>, Gap> {
    let named = cluster.manifests.pod_subnets.iter().map(|link| link.get().copied());
    let mut subnets = named.collect::<Result<Vec<_>, _>>()?;
    subnets.retain(|id| nodes.iter().any(|own| may_share_a_zone(&estate[*own], &estate[*id])));
    let none = || {
        Gap::needing(
            "custom networking is on, and no ENIConfig is known for the nodes' zones",
            "the ENIConfig manifests",
        )
    };
    Some(subnets).filter(|subnets| !subnets.is_empty()).ok_or_else(none)
}

fn may_share_a_zone(first: &Subnet, second: &Subnet) -> bool {
    let [first, second] = [first, second].map(|subnet| subnet.zone.as_ref());
    first.zip(second).is_none_or(|(first, second)| Zone::compare(first, second) != Some(false))
}

fn split(held: Result<(PerNode, Option<PerNode>), Gap>) -> (Result<PerNode, Gap>, Option<PerNode>) {
    held.map_or_else(|gap| (Err(gap), None), |(addresses, prefixes)| (Ok(addresses), prefixes))
}

/// A group of several instance types is only certain to get the one that takes least.
fn vpc_cni(
    cni: VpcCni,
    pool: &Pool,
    podless_interfaces: u64,
) -> Result<(PerNode, Option<PerNode>), Gap> {
    let max_pods = pool.max_pods.as_ref().and_then(Fact::known).copied();
    let costs = pool.instance_types.all()?.iter().map(|written| {
        let name = written.get()?;
        let shown = if written.origin.sensitive { "(sensitive)" } else { name };
        let reason = || format!("instance type {shown} is not in this version's table");
        let machine =
            InstanceType::named(name).ok_or_else(|| Gap::needing(reason(), "a newer seaworthy"))?;
        let machine = InstanceType {
            interfaces: machine.interfaces.saturating_sub(podless_interfaces),
            ..machine
        };
        Ok((
            PerNode::vpc_cni(cni, name, machine, max_pods),
            PerNode::vpc_cni_prefixes(cni, machine),
        ))
    });
    let costs = costs.collect::<Result<Vec<_>, Gap>>()?;
    let all_take_prefixes = costs.iter().all(|(_, prefixes)| prefixes.is_some());
    let least = costs.into_iter().min_by_key(|(addresses, _)| addresses.certain);
    let unnamed = || Gap::needing("the group names no instance type", "a list of instance types");
    least
        .map(|(addresses, prefixes)| (addresses, prefixes.filter(|_| all_take_prefixes)))
        .ok_or_else(unnamed)
}

/// Other subnets of the same network and zones that are tagged to lend pods their addresses.
fn lenders(estate: &Estate, own: &[Id<Subnet>]) -> Result<Vec<Id<Subnet>>, Gap> {
    let unplaced = |subnet: &Subnet| match &subnet.network {
        Ok(id) if estate[*id].provenance != Provenance::Mentioned => None,
        Ok(id) => estate[*id].ranges.gap().cloned(),
        Err(gap) => Some(gap.clone()),
    };
    let mut lenders = Vec::new();
    for (id, other) in estate
        .subnets
        .iter()
        .filter(|(id, other)| other.lends_to_pods != Ok(false) && !own.contains(id))
    {
        for subnet in
            own.iter().map(|id| &estate[*id]).filter(|subnet| may_share_a_zone(subnet, other))
        {
            if subnet.network.is_ok() && subnet.network == other.network {
                other.lends_to_pods.clone()?;
                lenders.push(*id);
            } else if other.subject.deployment.is_some()
                && other.subject.deployment == subnet.subject.deployment
            {
                unplaced(subnet).or_else(|| unplaced(other)).map_or(Ok(()), Err)?;
            }
        }
    }
    Ok(lenders)
}

/// Each set of subnets that something spreads over, with the claims that are confined to it.
/// Where two sets cross, their union counts too: both may fit alone and not together.
pub(super) fn subnet_sets<'c, 'a>(
    claims: &'c [Claim<'a>],
) -> Vec<(Vec<Id<Subnet>>, Vec<&'c Claim<'a>>)> {
    let mut by_subnet: IndexMap<Id<Subnet>, Vec<usize>, FxBuildHasher> = IndexMap::default();
    for (index, claim) in claims.iter().enumerate() {
        claim.subnets.iter().for_each(|id| by_subnet.entry(*id).or_default().push(index));
    }
    let position = |id: &Id<Subnet>| by_subnet.get_index_of(id);
    let touching = |set: &[Id<Subnet>]| {
        let mut indexes: Vec<_> = set.iter().flat_map(|id| &by_subnet[id]).copied().collect();
        indexes.sort_unstable();
        indexes.dedup();
        indexes.into_iter().map(|index| &claims[index])
    };
    let canonical = |mut set: Vec<Id<Subnet>>| {
        set.sort_by_key(position);
        set.dedup();
        set
    };
    let mut sets: indexmap::IndexSet<_, FxBuildHasher> = (claims.iter())
        .filter(|claim| claim.pool.is_some() || claim.cluster.pools.known.is_empty())
        .map(|claim| canonical(claim.subnets.clone()))
        .collect();
    for index in 0..sets.len() {
        let pools = touching(&sets[index]).filter(|claim| claim.pool.is_some());
        let union = canonical(
            pools.flat_map(|claim| claim.subnets.clone()).chain(sets[index].clone()).collect(),
        );
        sets.insert(union);
    }
    let confined = |set: &[Id<Subnet>]| {
        touching(set).filter(|claim| claim.subnets.iter().all(|id| set.contains(id))).collect()
    };
    sets.iter().map(|set| (set.clone(), confined(set))).collect()
}

/// Two deployments that give a cluster the same name are alternatives, not neighbours.
/// So are a root and its plan, and any two EKS clusters of one name, which is unique in a region.
pub(super) fn coexisting<'c, 'a>(
    estate: &Estate,
    claims: &[&'c Claim<'a>],
) -> Vec<Vec<&'c Claim<'a>>> {
    let alternatives = |first: &Cluster, second: &Cluster| {
        let is_unique = first.subject.name != first.subject.address;
        let (first, second) = (&first.subject, &second.subject);
        first.name == second.name
            && (first.deployment.zip(second.deployment))
                .is_some_and(|(a, b)| a != b && (is_unique || estate[a].root == estate[b].root))
    };
    let mut groups: Vec<Vec<&Claim<'_>>> = vec![Vec::new()];
    for claim in claims {
        let admits = |group: &Vec<&Claim<'_>>| {
            !group.iter().any(|own| alternatives(own.cluster, claim.cluster))
        };
        if !groups.iter().any(admits) {
            let others = groups[0].iter().filter(|own| !alternatives(own.cluster, claim.cluster));
            groups.push(others.copied().collect());
        }
        groups.iter_mut().filter(|group| admits(group)).for_each(|group| group.push(claim));
    }
    groups
}
