//! What would cure a fault, in the terms of the model. How it is spelled is another crate's job.

use crate::kubernetes::{Delivery, Object, Protocol, Tree};
use crate::traffic::{Direction, Ports};
use crate::{DeploymentId, Fact, Origin, Subject};

#[derive(Clone, Debug)]
pub struct Intent {
    /// Such as `use 10.1.0.0/16`.
    pub title: String,
    pub risk: Option<Risk>,
    /// All of them, or none.
    pub changes: Vec<Change>,
}

/// Why a fix is not made without being asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Risk {
    ReplacesCluster,
    ReplacesNodes,
    WidensAccess,
    ChangesPods,
    ChangesObject,
    AllowsEviction,
    DefersReads,
    ChangesOtherSettings,
    ChangesOtherEnvironments,
}

/// A fix, as a report tells of it.
#[derive(Clone, Debug)]
pub struct Offer {
    pub title: String,
    pub risks: Vec<Risk>,
}

#[derive(Clone, Debug)]
pub enum Change {
    /// `key` says what to add when the value is a default.
    Set {
        origin: Origin,
        key: Option<Key>,
        old: String,
        new: String,
    },
    /// `name` is as [`Setting`](crate::nodes::Setting) has it.
    Remove {
        owner: Origin,
        name: &'static str,
    },
    /// From a node group to its launch template.
    MoveDiskSize {
        group: Origin,
        template: Origin,
        device: &'static str,
    },
    MoveKeyPair {
        group: Origin,
        template: Origin,
    },
    /// An Azure role, for an identity of the cluster.
    Grant {
        cluster: Subject,
        role: &'static str,
        holder: Holder,
        scope: Subject,
    },
    /// A policy that AWS manages.
    Attach {
        role: Subject,
        policy: &'static str,
    },
    Open(Opening),
    Pass(Passage),
    /// Both addresses are in the innermost module that holds both, to which the `calls` lead.
    Wait {
        deployment: DeploymentId,
        calls: Vec<String>,
        waiter: String,
        dependency: String,
    },
    /// To be laid over the values that a release has.
    Values {
        release: Origin,
        values: Tree,
    },
    /// A Kubernetes object, or a part of one.
    Rewrite {
        before: Tree,
        after: Tree,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    ServiceRange,
    PodRange,
    DnsAddress,
    PrivateEndpoint,
    DnsSupport,
    DnsHostnames,
}

#[derive(Clone, Debug)]
pub enum Holder {
    SystemIdentity,
    Kubelet,
    /// An identity or a service principal of the user's.
    Own(Box<Subject>),
}

/// A rule that an AWS security group lacks.
#[derive(Clone, Debug)]
pub struct Opening {
    pub group: Subject,
    pub direction: Direction,
    pub protocol: Protocol,
    pub port: u16,
    /// A group of the other end. Nothing when that is on the Internet.
    pub peer: Option<Subject>,
}

/// A rule that a network ACL or a network security group lacks.
#[derive(Clone, Debug)]
pub struct Passage {
    pub filter: Subject,
    pub direction: Direction,
    pub protocol: Protocol,
    pub ports: Ports,
    /// Free, and before the rule that denies.
    pub rank: u64,
    pub other_end: OtherEnd,
}

#[derive(Clone, Debug)]
pub enum OtherEnd {
    Internet,
    HealthProbes,
    /// Anywhere in this network.
    Network(Box<Subject>),
}

impl Intent {
    pub fn safe(title: impl Into<String>, change: Change) -> Self {
        Self { title: title.into(), risk: None, changes: vec![change] }
    }

    pub fn risky(risk: Risk, title: impl Into<String>, change: Change) -> Self {
        Self { risk: Some(risk), ..Self::safe(title, change) }
    }
}

impl Change {
    pub fn set<T: ToString>(fact: &Fact<T>, key: Option<Key>, new: &T) -> Option<Self> {
        let (old, new) = (fact.known()?.to_string(), new.to_string());
        Some(Self::Set { origin: fact.origin.clone(), key, old, new })
    }

    /// Nothing for an object that is rendered from something else, or is in a cluster.
    pub fn rewrite(object: &Object, after: Tree) -> Option<Self> {
        let is_written = matches!(object.delivery, Delivery::Manifest | Delivery::Terraform(_));
        is_written.then(|| Self::Rewrite { before: object.body.clone(), after })
    }
}

impl Risk {
    /// It continues "it".
    pub fn effect(self) -> &'static str {
        match self {
            Self::ReplacesCluster => "replaces the cluster, if that exists",
            Self::ReplacesNodes => "replaces the nodes that exist",
            Self::WidensAccess => "widens access",
            Self::ChangesPods => "changes how a pod runs",
            Self::ChangesObject => "changes what an object does",
            Self::AllowsEviction => "lets a drain take a pod",
            Self::DefersReads => {
                "delays the data sources of a module, which may replace what rests on them"
            }
            Self::ChangesOtherSettings => "changes other settings that take the same value",
            Self::ChangesOtherEnvironments => "may change other environments too",
        }
    }
}

impl Offer {
    /// Nothing for a safe fix.
    pub fn why_unsafe(&self) -> Option<String> {
        let effects: Vec<_> = self.risks.iter().map(|risk| risk.effect()).collect();
        (!effects.is_empty()).then(|| format!("it {}", effects.join("; it ")))
    }
}
