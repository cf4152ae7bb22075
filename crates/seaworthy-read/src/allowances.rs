//! Keeps the limits of evaluation from adding up over many roots and environments.

use std::sync::atomic::{AtomicUsize, Ordering};

use seaworthy_model::DeploymentId;
use seaworthy_terraform::Allowance;

/// The deployments after the first one that overran get a reduced allowance. Threads do not keep to
/// that order, so whoever reads in parallel must ask again afterwards.
pub(crate) struct Allowances {
    first_overrun: AtomicUsize,
}

impl Allowances {
    pub(crate) fn new() -> Self {
        Self { first_overrun: AtomicUsize::new(usize::MAX) }
    }

    pub(crate) fn of(&self, DeploymentId(at): DeploymentId) -> Allowance {
        if at > self.first_overrun.load(Ordering::Relaxed) {
            Allowance::Reduced
        } else {
            Allowance::Full
        }
    }

    pub(crate) fn note_overrun(&self, DeploymentId(at): DeploymentId) {
        self.first_overrun.fetch_min(at, Ordering::Relaxed);
    }
}
