//! The status of a budget that is in a cluster.

use super::pods::{is_live, whole};
use super::{Cause, Limit, Pods, unscaled};
use crate::kubernetes::Object;

/// What the disruption controller last counted.
pub(super) struct Status {
    allowed: u64,
    healthy: u64,
    wanted: u64,
    expected: u64,
    evicts_the_unhealthy: bool,
}

impl Status {
    /// Nothing unless the controller has seen the budget as it is now.
    pub(super) fn of(budget: &Object) -> Option<Self> {
        let number = |path: [&str; 2]| whole(budget.body.at(&path)?).ok();
        let seen = number(["status", "observedGeneration"]).filter(|_| is_live(budget))?;
        let count = |name| number(["status", name]).unwrap_or(0);
        let policy = budget.body.at(&["spec", "unhealthyPodEvictionPolicy"]);
        number(["metadata", "generation"]).is_none_or(|latest| seen >= latest).then(|| Self {
            allowed: count("disruptionsAllowed"),
            healthy: count("currentHealthy"),
            wanted: count("desiredHealthy"),
            expected: count("expectedPods"),
            evicts_the_unhealthy: policy.is_some_and(|own| own.text() == Ok(Some("AlwaysAllow"))),
        })
    }

    pub(super) fn cause<'a>(&self, limit: Limit, workloads: &[Pods<'a>]) -> Option<Cause<'a>> {
        let Self { healthy, wanted, expected, .. } = *self;
        let keeps_none = healthy == 0 && (self.evicts_the_unhealthy || wanted == 0);
        let scales = workloads
            .iter()
            .any(|own| own.most.known().is_some_and(|most| limit.allowed(*most) > 0));
        match expected {
            _ if self.allowed > 0 => None,
            0 if healthy == 0 => unscaled(limit, workloads),
            0 => unscaled(limit, workloads).or(Some(Cause::KeepsAll { limit, pods: healthy })),
            _ if keeps_none => None,
            pods if wanted < pods => Some(Cause::Unhealthy { healthy, wanted }),
            pods if scales => Some(Cause::KeepsAllAtLeast { limit, pods }),
            pods => Some(Cause::KeepsAll { limit, pods }),
        }
    }
}
