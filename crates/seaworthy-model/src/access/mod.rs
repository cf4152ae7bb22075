//! May this principal do this on that resource? One engine answers for Azure and for AWS.

mod aws_policies;
mod azure_roles;
mod identities;
mod policy;
mod rights;
mod scope;
pub mod task;
mod term;

pub use identities::{
    AksIdentities, Attached, Attachment, CniRole, EksRoles, Identities, IdentityKind, NodeRole,
    Purpose, Registry, RoleUse,
};
pub use policy::{Plane, Policy, Statement, Trusted};
pub use rights::{Ledger, Rights};
use rustc_hash::FxHashMap;
pub use scope::Scope;
pub use task::Task;
pub use term::{Hidden, Term};

use crate::{DeploymentId, Fact, Gap, Id, Listing, Origin, Subject, Subnet};

/// The principals and grants of an estate, and the resources that grants are needed on.
#[derive(Clone, Debug, Default)]
pub struct Access {
    pub principals: Vec<Principal>,
    pub grants: Vec<Grant>,
    pub memberships: Vec<Membership>,
    /// The ids of the Azure subnets that something refers to.
    pub subnets: FxHashMap<Id<Subnet>, Scope>,
    pub attachments: FxHashMap<Id<Subnet>, Vec<Attachment>>,
    pub registries: Vec<Registry>,
    /// Why a running cluster's registries are not all among those.
    pub more_registries: Option<Gap>,
    /// For a running AKS cluster: the scopes at and above which the assignments were listed, each
    /// with the reason why that failed, if it did. Nothing is known of any other scope.
    pub listings: FxHashMap<DeploymentId, Vec<(Scope, Option<Gap>)>>,
}

/// An identity, service principal or IAM role that the input creates.
#[derive(Clone, Debug)]
pub struct Principal {
    pub subject: Subject,
    /// Its object id, or a role's name.
    pub id: Term,
    /// Why its deployment may grant it more than was seen.
    pub more: Option<Gap>,
    /// Who may assume an IAM role.
    pub trust: Option<Fact<Listing<Trusted>>>,
    /// The input of its module that keeps the policy of the VPC CNI from it.
    pub cni_switch: Option<Origin>,
    /// The most that an IAM role may be granted.
    pub boundary: Option<Fact<Policy>>,
}

/// A role assignment, or a policy that is attached to an IAM role or written into it.
#[derive(Clone, Debug)]
pub struct Grant {
    pub subject: Subject,
    pub principal: Fact<Term>,
    /// Nothing on AWS, where a policy names its own resources.
    pub scope: Option<Fact<Scope>>,
    pub policy: Fact<Policy>,
}

/// A principal in a group, whose grants it shares.
#[derive(Clone, Debug)]
pub struct Membership {
    pub subject: Subject,
    pub member: Term,
    pub group: Term,
}

impl Access {
    pub fn absorb(&mut self, other: Self) {
        self.principals.extend(other.principals);
        self.grants.extend(other.grants);
        self.memberships.extend(other.memberships);
        self.subnets.extend(other.subnets);
        self.registries.extend(other.registries);
        self.more_registries = self.more_registries.take().or(other.more_registries);
        self.listings.extend(other.listings);
        for (subnet, attachments) in other.attachments {
            self.attachments.entry(subnet).or_default().extend(attachments);
        }
    }
}
