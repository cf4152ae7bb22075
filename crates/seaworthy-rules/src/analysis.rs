//! What several rules need to know of an estate, worked out once.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use seaworthy_admission::without_overruns;
use seaworthy_model::access::Ledger;
use seaworthy_model::addresses::{Budget, budgets};
use seaworthy_model::traffic::{Flow, required_flows};
use seaworthy_model::{
    Cluster, DeploymentId, Estate, Gap, Id, Need, Network, Peers, Subject, Subnet,
};

use crate::admission::Hearing;
use crate::judge::Case;

pub(crate) struct Analysis<'a> {
    pub(crate) estate: &'a Estate,
    pub(crate) budgets: Vec<Budget<'a>>,
    pub(crate) ledger: Ledger<'a>,
    pub(crate) hearing: Hearing,
    /// Of each checked cluster.
    pub(crate) flows: Vec<(&'a Cluster, Vec<Flow<'a>>)>,
    subnets: FxHashMap<Id<Network>, Vec<&'a Subnet>>,
    peers: Peers,
    /// The deployments whose checked clusters are in each network.
    tenants: FxHashMap<Id<Network>, Vec<DeploymentId>>,
    has_cluster: Vec<bool>,
}

impl<'a> Analysis<'a> {
    pub(crate) fn of(estate: &'a Estate) -> Self {
        let clusters: Vec<_> = estate.checked_clusters().collect();
        let flows = || {
            clusters
                .par_iter()
                .with_max_len(1)
                .map(|own| (*own, required_flows(estate, own)))
                .collect()
        };
        let ((budgets, ledger), (hearing, flows)) = rayon::join(
            || (budgets(estate), Ledger::of(estate)),
            || rayon::join(|| without_overruns(|| Hearing::of(estate)), flows),
        );
        let mut analysis = Self {
            estate,
            budgets,
            ledger,
            hearing,
            flows,
            subnets: FxHashMap::default(),
            peers: estate.peers(),
            tenants: FxHashMap::default(),
            has_cluster: vec![false; estate.deployments.len()],
        };
        for subnet in estate.subnets.values() {
            if let Ok(network) = subnet.network {
                analysis.subnets.entry(network).or_default().push(subnet);
            }
        }
        for cluster in estate.checked_clusters() {
            let Some(deployment) = cluster.subject.deployment else { continue };
            analysis.has_cluster[deployment.0] = true;
            if let Ok(network) = estate.network_of(cluster) {
                analysis.tenants.entry(network).or_default().push(deployment);
            }
        }
        analysis
    }

    pub(crate) fn network_of(&self, cluster: &Cluster) -> Result<(Id<Network>, &'a Network), Gap> {
        let id = self.estate.network_of(cluster)?;
        Ok((id, &self.estate[id]))
    }

    pub(crate) fn hosts_a_cluster(&self, network: Id<Network>) -> bool {
        self.tenants.contains_key(&network)
    }

    pub(crate) fn subnets_of(&self, network: Id<Network>) -> &[&'a Subnet] {
        self.subnets.get(&network).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn peers_of(&self, network: Id<Network>) -> Vec<Result<Id<Network>, Gap>> {
        self.peers.get(&network).cloned().unwrap_or_default()
    }

    /// A part of a network matters to the checked clusters that are in that network, and to
    /// those that the same apply creates. For any other there is no case.
    pub(crate) fn case_in(&self, subject: &Subject, networks: &[Id<Network>]) -> Option<Case> {
        let own = subject.deployment.filter(|deployment| self.has_cluster[deployment.0]);
        let tenants = networks.iter().filter_map(|id| self.tenants.get(id)).flatten().copied();
        let deployments: Vec<_> = own.map_or_else(|| tenants.collect(), |own| vec![own]);
        (!deployments.is_empty()).then(|| Case { deployments, ..subject.into() })
    }

    /// For a running cluster, the failed call that left a part of its network unknown.
    pub(crate) fn why_uncaptured(&self, cluster: &Cluster, gap: Option<&Gap>) -> Result<(), Gap> {
        let failure = gap.filter(|gap| matches!(gap.need, Need::Other(_)));
        failure.filter(|_| self.estate.is_live(&cluster.subject)).cloned().map_or(Ok(()), Err)
    }

    /// Why a running cluster may have further pools.
    pub(crate) fn unlisted_pools(&self, cluster: &Cluster) -> Option<Gap> {
        cluster.pools.more.clone().filter(|_| self.estate.is_live(&cluster.subject))
    }

    /// Why the deployment of a subject may declare more than was seen.
    pub(crate) fn incompleteness(&self, subject: &Subject) -> Option<Gap> {
        self.estate[subject.deployment?].incomplete.clone()
    }
}
