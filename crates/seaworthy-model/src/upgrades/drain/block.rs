//! Why a budget lets no pod go.

use std::fmt;

use super::Limit;
use crate::kubernetes::Object;
use crate::{Origin, counted};

#[derive(Clone, Debug)]
pub struct Block<'a> {
    pub cause: Cause<'a>,
    /// The place in the budget to change.
    pub origin: Origin,
}

#[derive(Clone, Debug)]
pub enum Cause<'a> {
    /// The limit keeps every pod, even when all are healthy.
    KeepsAll { limit: Limit, pods: u64 },
    /// It does so until an autoscaler adds pods.
    KeepsAllAtLeast { limit: Limit, pods: u64 },
    /// It would keep every pod, and no workload that it selects has been seen.
    KeepsAny { limit: Limit },
    /// The limit needs a scale, and a workload has none.
    NoScale { limit: Limit, workload: &'a Object },
    /// The eviction API refuses a pod that has two budgets.
    Shared { other: &'a Object, workload: &'a Object },
    /// In the cluster, too few of its pods are healthy.
    Unhealthy { healthy: u64, wanted: u64 },
}

impl Block<'_> {
    /// Whether it is proved to block every drain, whatever the load and the pods' health.
    pub fn is_permanent(&self) -> bool {
        matches!(self.cause, Cause::KeepsAll { .. } | Cause::NoScale { .. } | Cause::Shared { .. })
    }
}

/// A clause whose subject is the budget.
impl fmt::Display for Block<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.cause {
            Cause::KeepsAll { limit, pods } => {
                write!(out, "allows no eviction: it has {limit}, and {}", counted(pods, "pod"))
            }
            Cause::KeepsAllAtLeast { limit, pods } => write!(
                out,
                "allows no eviction while the autoscaler runs {}: it has {limit}",
                counted(pods, "pod")
            ),
            Cause::KeepsAny { limit } => {
                write!(out, "allows no eviction however many pods it selects: it has {limit}")
            }
            Cause::NoScale { limit, workload } => write!(
                out,
                "allows no eviction: {limit} needs a number of replicas, and {} has none",
                workload.subject.address
            ),
            Cause::Shared { other, workload } => write!(
                out,
                "selects the pods of {}, as budget {} does",
                workload.subject.address, other.subject.name
            ),
            Cause::Unhealthy { healthy, wanted } => write!(
                out,
                "allows no eviction now: it has {}, and must keep {wanted}",
                counted(healthy, "healthy pod")
            ),
        }
    }
}
