//! Who a cluster acts as, and on which resources.

use rustc_hash::FxHashSet;

use super::{Scope, Term};
use crate::answer::Answer;
use crate::{Fact, Gap, Subject};

#[derive(Clone, Debug, Default)]
pub enum Identities {
    /// The format does not say, or its tool sees to the grants.
    #[default]
    Unstated,
    Aks(Box<AksIdentities>),
    Eks(Box<EksRoles>),
}

#[derive(Clone, Debug)]
pub struct AksIdentities {
    pub kind: Fact<IdentityKind>,
    pub control_plane: Fact<Term>,
    pub kubelet: Fact<Term>,
    /// The kubelet's identity as a resource, when the user brings it.
    pub own_kubelet: Option<Fact<Scope>>,
    pub private_dns_zone: Option<Fact<Scope>>,
    /// The input links that zone to a network, so AKS need not.
    pub zone_is_linked: bool,
    /// Where the control plane is a contributor from the start.
    pub node_group: Fact<Scope>,
    /// What the outbound type requires on the subnets.
    pub outbound_needs: Fact<Option<Attached>>,
    /// The addresses of the resources that are finished before the cluster is begun. Nothing
    /// when the input has no order.
    pub created_after: Option<FxHashSet<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IdentityKind {
    ServicePrincipal,
    SystemAssigned,
    UserAssigned,
}

/// A route table or NAT gateway on an Azure subnet.
#[derive(Clone, Debug)]
pub struct Attachment {
    /// The association, or the subnet when that names it itself.
    pub subject: Subject,
    pub kind: Attached,
    pub target: Fact<Scope>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attached {
    NatGateway,
    RouteTable,
}

/// An Azure container registry that the input creates.
#[derive(Clone, Debug)]
pub struct Registry {
    pub subject: Subject,
    pub scope: Scope,
    /// Whether it has repository permissions, under which `AcrPull` is ignored.
    pub by_repository: Fact<bool>,
    pub anonymous_pull: Answer,
}

#[derive(Clone, Debug, Default)]
pub struct EksRoles {
    /// All but those of node groups.
    pub uses: Vec<RoleUse>,
    pub cni: CniRole,
    pub ipv6: bool,
}

/// Where the VPC CNI gets its permissions.
#[derive(Clone, Debug, Default)]
pub enum CniRole {
    #[default]
    OfTheNode,
    /// It is among the cluster's uses.
    Own,
    /// The node's, unless something that cannot be followed gives it another or replaces it.
    Unclear(Gap),
}

#[derive(Clone, Debug)]
pub struct RoleUse {
    pub purpose: Purpose,
    pub role: Fact<Term>,
    /// Why the role may not be used at all.
    pub uncertainty: Option<Gap>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    Cluster,
    AutoModeCluster,
    Nodes,
    AutoModeNodes,
    Fargate,
    CniByServiceAccount,
    CniByPodIdentity,
}

/// The IAM role of a node group.
#[derive(Clone, Debug)]
pub struct NodeRole {
    pub role: Fact<Term>,
    pub windows: Fact<bool>,
}

impl Identities {
    pub fn aks(&self) -> Option<&AksIdentities> {
        if let Self::Aks(own) = self { Some(own) } else { None }
    }

    pub fn eks(&self) -> Option<&EksRoles> {
        if let Self::Eks(own) = self { Some(own) } else { None }
    }
}

impl IdentityKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::ServicePrincipal => "service principal",
            Self::SystemAssigned => "system-assigned identity",
            Self::UserAssigned => "user-assigned identity",
        }
    }
}

impl Purpose {
    pub fn is_cni(self) -> bool {
        matches!(self, Self::CniByServiceAccount | Self::CniByPodIdentity)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Cluster => "cluster role",
            Self::AutoModeCluster => "Auto Mode cluster role",
            Self::Nodes => "node role",
            Self::AutoModeNodes => "Auto Mode node role",
            Self::Fargate => "Fargate pod execution role",
            Self::CniByServiceAccount | Self::CniByPodIdentity => "VPC CNI role",
        }
    }
}
