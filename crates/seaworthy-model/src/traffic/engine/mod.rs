//! Follows packets through filters and routes.
//!
//! A flow stands for many packets, since neither the addresses of nodes nor the ports of clients
//! are known. It is open if all of them get there and back, and blocked if one stage drops them
//! all. Anything else is undecided.

mod end;
mod filtering;
mod inside;
mod lookup;
mod name_servers;
mod opening;
mod outward;
mod ruling;
mod services;
mod sieve;
#[cfg(test)]
mod tests;

pub(super) use end::End;
pub(super) use name_servers::NAME_SERVERS;
pub(super) use outward::Traveller;

use super::Fabric;
use crate::{Cloud, Cluster, DeploymentId, Estate};

/// The network as one cluster meets it.
pub struct Paths<'a> {
    estate: &'a Estate,
    fabric: &'a Fabric,
    cloud: Cloud,
    deployment: Option<DeploymentId>,
    /// Other roots that add rules to groups which they look up.
    onlookers: Vec<DeploymentId>,
}

impl<'a> Paths<'a> {
    pub fn of(estate: &'a Estate, cluster: &Cluster) -> Self {
        // A cluster of no cloud has no subnets, and so no paths.
        Self::new(estate, cluster.cloud().unwrap_or(Cloud::Azure), cluster.subject.deployment)
    }

    fn new(estate: &'a Estate, cloud: Cloud, deployment: Option<DeploymentId>) -> Self {
        let mut onlookers = estate.fabric.entries.looking_elsewhere();
        onlookers
            .retain(|other| deployment.is_some_and(|own| estate[own].root != estate[*other].root));
        Self { estate, fabric: &estate.fabric, cloud, deployment, onlookers }
    }
}
