//! The kinds of which a cluster has very many. Each is the part of the API's own shape that is
//! stored, so reading an object into one of these is what prunes it.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// The reason of an event that tells of trouble, though Kubernetes gives it the type `Normal`.
pub const NO_POD_RANGE: &str = "CIDRNotAvailable";

/// Declares structs whose members may all be left out, and are when they are empty.
macro_rules! sparse {
    ($($(#[$doc:meta])* $name:ident { $($(#[$attribute:meta])* $member:ident: $type:ty,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub struct $name {$(
            $(#[$attribute])*
            #[serde(skip_serializing_if = "is_default")]
            pub $member: $type,
        )*}
    )*};
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

sparse! {
    Metadata {
        name: String,
        namespace: String,
        labels: BTreeMap<String, String>,
        creation_timestamp: Option<Timestamp>,
        deletion_timestamp: Option<Timestamp>,
        owner_references: Vec<Owner>,
    }

    Owner {
        kind: String,
        name: String,
        controller: bool,
    }

    Condition {
        #[serde(rename = "type")]
        kind: String,
        /// `True`, `False` or `Unknown`.
        status: String,
        reason: String,
        message: String,
        last_transition_time: Option<Timestamp>,
    }

    /// Its labels name its pool and, on AKS, its image.
    Node {
        metadata: Metadata,
        spec: NodeSpec,
        status: NodeStatus,
    }

    NodeSpec {
        #[serde(rename = "podCIDR")]
        pod_cidr: String,
        #[serde(rename = "providerID")]
        provider_id: String,
        unschedulable: bool,
        taints: Vec<Taint>,
    }

    Taint {
        key: String,
        value: String,
        effect: String,
    }

    NodeStatus {
        /// `Ready`, and each other condition that is not `False`.
        conditions: Vec<Condition>,
        allocatable: Allocatable,
        node_info: NodeInfo,
    }

    Allocatable {
        pods: String,
    }

    NodeInfo {
        kubelet_version: String,
        os_image: String,
    }

    Pod {
        metadata: Metadata,
        spec: PodSpec,
        status: PodStatus,
    }

    PodSpec {
        node_name: String,
        host_network: bool,
    }

    PodStatus {
        phase: String,
        reason: String,
        /// `Ready`, and `PodScheduled` unless it is `True`.
        conditions: Vec<Condition>,
        /// Only those that are waiting.
        init_container_statuses: Vec<ContainerStatus>,
        /// Likewise.
        container_statuses: Vec<ContainerStatus>,
    }

    ContainerStatus {
        name: String,
        image: String,
        state: ContainerState,
    }

    ContainerState {
        waiting: Option<Waiting>,
    }

    Waiting {
        reason: String,
        /// Kept only when an image cannot be pulled. Others may quote a command.
        message: String,
    }

    Event {
        involved_object: Reference,
        reason: String,
        /// It says that it is withheld when it may quote a command or its output, as a probe's does.
        message: String,
        count: Option<u64>,
        last_timestamp: Option<Timestamp>,
    }

    Reference {
        kind: String,
        namespace: String,
        name: String,
    }
}

impl Metadata {
    pub fn controller(&self) -> Option<&Owner> {
        self.owner_references.iter().find(|owner| owner.controller)
    }
}

impl Node {
    pub fn is_ready(&self) -> bool {
        self.status.conditions.iter().any(Condition::says_ready)
    }
}

impl Pod {
    pub fn has_ended(&self) -> bool {
        matches!(self.status.phase.as_str(), "Succeeded" | "Failed")
    }

    pub fn is_ready(&self) -> bool {
        self.status.conditions.iter().any(Condition::says_ready)
    }
}

impl Condition {
    pub fn says_ready(&self) -> bool {
        self.kind == "Ready" && self.status == "True"
    }
}
