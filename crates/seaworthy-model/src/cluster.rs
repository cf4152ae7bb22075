use std::net::Ipv4Addr;
use std::sync::Arc;

use crate::access::Identities;
use crate::azure_policy::AzurePolicy;
use crate::kubernetes::Manifests;
use crate::nodes::ClusterSetup;
use crate::traffic::Connectivity;
use crate::upgrades::ClusterUpgrades;
use crate::{Fact, Gap, Id, Listing, Need, Pool, Range, Subject, Subnet};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cloud {
    Azure,
    Aws,
}

#[derive(Clone, Debug)]
pub struct Cluster {
    pub subject: Subject,
    /// Nothing when the service is left to choose.
    pub version: Option<Fact<String>>,
    pub platform: Platform,
    pub identities: Identities,
    pub setup: ClusterSetup,
    pub upgrades: ClusterUpgrades,
    pub pools: Listing<Pool>,
    pub connectivity: Connectivity,
    /// Nothing when Services have only IPv6 addresses.
    pub service_range: Option<Fact<Range>>,
    /// The range outside the network that pods get addresses from, in the modes that have one.
    pub pod_range: Option<Fact<Range>>,
    /// Nothing where it follows from the service range.
    pub dns_address: Option<Fact<Ipv4Addr>>,
    /// What is to run on it.
    pub manifests: Arc<Manifests>,
}

#[derive(Clone, Debug)]
pub enum Platform {
    Aks(Aks),
    Eks(Eks),
    /// A cluster of the retired acs-engine or aks-engine.
    ApiModel(ApiModel),
    /// A running cluster of which only the Kubernetes API was seen, in any cloud or none.
    Kubernetes {
        /// The prefix length of the block that each node gets from the pod range.
        node_block: u8,
    },
}

#[derive(Clone, Debug)]
pub struct Aks {
    pub mode: Fact<AksMode>,
    /// Where AKS puts the nodes that it provisions by itself, outside any declared pool.
    pub provisioned_subnets: Vec<Fact<Id<Subnet>>>,
    pub api_subnet: Option<Fact<Id<Subnet>>>,
    /// Nothing when the load balancer allocates ports by itself.
    pub outbound_ports: Option<OutboundPorts>,
    /// Nothing when neither the add-on nor Deployment Safeguards is on.
    pub policy: Option<Arc<AzurePolicy>>,
}

/// Where pods get their addresses. Cilium is a data plane on top of one of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AksMode {
    Kubenet,
    Overlay,
    /// Azure CNI: from the node's subnet, or from a pool's pod subnet when it has one.
    Flat,
    /// The user brings a plugin.
    Unmanaged,
}

#[derive(Clone, Debug)]
pub struct OutboundPorts {
    pub per_node: Fact<u64>,
    pub addresses: Fact<u64>,
}

#[derive(Clone, Debug)]
pub struct Eks {
    /// Where the control plane puts its network interfaces.
    pub subnets: Listing<Fact<Id<Subnet>>>,
    pub pod_network: Fact<PodNetwork>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PodNetwork {
    VpcCni(VpcCni),
    /// Custom networking: pods are in the subnets that `ENIConfig` objects name.
    Custom(VpcCni),
    /// Pods have IPv6 addresses, and take none from IPv4 ranges.
    Ipv6,
}

/// The settings that decide how many addresses a node holds in reserve.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct VpcCni {
    pub prefix_delegation: bool,
    pub warm_interfaces: Option<u64>,
    pub warm_addresses: Option<u64>,
    pub minimum_addresses: Option<u64>,
    pub warm_prefixes: Option<u64>,
    /// Subnets tagged `kubernetes.io/role/cni` are left alone.
    pub ignores_tagged_subnets: bool,
}

#[derive(Clone, Debug)]
pub struct ApiModel {
    /// Either [`AksMode::Kubenet`] or [`AksMode::Flat`], or unmanaged with another plugin.
    pub mode: Fact<AksMode>,
    /// `clusterSubnet` as it is written, whatever the plugin makes of it.
    pub cluster_subnet: Option<Fact<Range>>,
    /// The prefix length of the block that each node gets from the pod range.
    pub node_block: Fact<u8>,
    /// The first master's address, in a network of the user's.
    pub first_master_address: Option<Fact<Ipv4Addr>>,
    /// `vnetCidr`: a claim about that network, which nothing checks.
    pub claimed_network: Option<Fact<Range>>,
}

impl Cluster {
    pub fn cloud(&self) -> Option<Cloud> {
        match self.platform {
            Platform::Aks(_) | Platform::ApiModel(_) => Some(Cloud::Azure),
            Platform::Eks(_) => Some(Cloud::Aws),
            Platform::Kubernetes { .. } => None,
        }
    }

    /// `aks`, `eks`, `aks-engine` or `kubernetes`.
    pub fn service(&self) -> &'static str {
        match self.platform {
            Platform::Aks(_) => "aks",
            Platform::Eks(_) => "eks",
            Platform::ApiModel(_) => "aks-engine",
            Platform::Kubernetes { .. } => "kubernetes",
        }
    }

    pub fn aks(&self) -> Option<&Aks> {
        if let Platform::Aks(aks) = &self.platform { Some(aks) } else { None }
    }

    pub fn eks(&self) -> Option<&Eks> {
        if let Platform::Eks(eks) = &self.platform { Some(eks) } else { None }
    }

    pub fn api_model(&self) -> Option<&ApiModel> {
        if let Platform::ApiModel(model) = &self.platform { Some(model) } else { None }
    }

    /// Every subnet that its control plane, nodes or pods are in, with repeats.
    pub fn subnets(&self) -> impl Iterator<Item = &Fact<Id<Subnet>>> {
        let control_plane = self.eks().into_iter().flat_map(|eks| &eks.subnets.known);
        let provisioned = self.aks().into_iter().flat_map(|aks| &aks.provisioned_subnets);
        let pools = self.pools.known.iter();
        control_plane
            .chain(provisioned)
            .chain(pools.flat_map(|pool| pool.subnets.known.iter().chain(&pool.pod_subnet)))
    }

    pub(crate) fn why_no_subnet(&self) -> Gap {
        let control_plane = self.eks().and_then(|eks| eks.subnets.more.as_ref());
        let pools = self.pools.known.iter().find_map(|pool| pool.subnets.more.as_ref());
        let gap = control_plane.or(pools).or(self.pools.more.as_ref()).cloned();
        gap.unwrap_or_else(|| {
            Gap::new("the cluster names no subnet", Need::Other("its subnets".into()))
        })
    }
}

impl Aks {
    pub const RESOURCE_TYPE: &str = "Microsoft.ContainerService/managedClusters";
}

impl AksMode {
    /// The most pods on a node, when a pool does not say.
    pub fn default_max_pods(self, has_pod_subnet: bool) -> u64 {
        match self {
            Self::Flat if !has_pod_subnet => 30,
            Self::Flat | Self::Kubenet => 110,
            Self::Overlay | Self::Unmanaged => 250,
        }
    }

    pub fn has_pod_range(self) -> bool {
        matches!(self, Self::Kubenet | Self::Overlay)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Kubenet => "kubenet",
            Self::Overlay => "Azure CNI Overlay",
            Self::Flat => "Azure CNI",
            Self::Unmanaged => "another plugin",
        }
    }
}
