//! The settings of clusters and pools that decide which way their traffic goes.

use super::{Filter, Link, PublicAddress};
use crate::{Fact, Gap, Id, Listing, Origin, Range};

#[derive(Clone, Debug, Default)]
pub enum Connectivity {
    /// The tool that deploys the cluster writes the rules too.
    #[default]
    Generated,
    Eks(Box<EksConnectivity>),
    Aks(Box<AksConnectivity>),
}

#[derive(Clone, Debug)]
pub struct EksConnectivity {
    /// The group that EKS creates.
    pub primary_group: Link<Filter>,
    /// The control plane has these as well. Nodes do not.
    pub further_groups: Listing<Link<Filter>>,
    pub private_endpoint: Fact<bool>,
    pub public_endpoint: Fact<bool>,
    pub allow_list: Option<AllowList>,
    /// The key `kubernetes.io/cluster/NAME`, spelled as those of tags are.
    pub tag: String,
    /// Why the name in that key is not wholly known.
    pub tag_doubt: Option<Gap>,
}

#[derive(Clone, Debug)]
pub struct AksConnectivity {
    pub outbound: Fact<Outbound>,
    pub is_private: Result<bool, Gap>,
    pub allow_list: Option<AllowList>,
    pub balancer_profile: Option<Fact<()>>,
    /// Set when nodes go out through an HTTP proxy.
    pub proxy: Option<Gap>,
    /// Set when nodes may take their images from a registry of the user's.
    pub cache: Option<Gap>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outbound {
    LoadBalancer,
    ManagedNat,
    OwnNat,
    OwnRoutes,
    /// `none` or `block`: nodes need nothing from the Internet.
    Isolated,
}

/// Who may call the public API endpoint.
#[derive(Clone, Debug)]
pub struct AllowList {
    pub origin: Origin,
    pub ranges: Listing<Fact<Range>>,
    /// The addresses among them that are given by reference.
    pub references: Vec<Id<PublicAddress>>,
}

/// The network interfaces of a pool's nodes.
#[derive(Clone, Debug, Default)]
pub struct Interfaces {
    /// Their security groups. Nothing when it is left to EKS, which attaches the primary group.
    pub groups: Option<Listing<Link<Filter>>>,
    /// Nothing when it is left to the subnet.
    pub public_address: Option<Fact<bool>>,
    /// Set when nodes go out through an HTTP proxy.
    pub proxy: Option<Gap>,
    /// The pool has taints, so that it cannot be assumed to run any given pod.
    pub is_reserved: bool,
}

impl Interfaces {
    pub fn groups_in(&self, cluster: &EksConnectivity) -> Listing<Link<Filter>> {
        self.groups.clone().unwrap_or_else(|| vec![cluster.primary_group.clone()].into())
    }
}

impl Outbound {
    pub fn name(self) -> &'static str {
        match self {
            Self::LoadBalancer => "loadBalancer",
            Self::ManagedNat => "managedNATGateway",
            Self::OwnNat => "userAssignedNATGateway",
            Self::OwnRoutes => "userDefinedRouting",
            Self::Isolated => "none",
        }
    }
}
