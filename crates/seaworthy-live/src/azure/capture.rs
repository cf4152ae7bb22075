//! The calls about an AKS cluster.

use std::future::ready;

use futures_util::future::{join, join_all, join4};
use seaworthy_snapshot::Call;
use serde_json::Value;

use super::cluster::{CLUSTERS, node_group_id};
use super::{Aks, Arm, api, id, prune};
use crate::Options;
use crate::json::Json;
use crate::kubernetes::Uses;
use crate::recorder::{Items, Recorder};

/// One capture of a cluster that could be read.
pub(super) struct Survey<'a> {
    pub(super) arm: &'a Arm,
    recorder: &'a Recorder,
    pub(super) id: &'a str,
    pub(super) cluster: &'a Value,
    /// The id of the node resource group.
    pub(super) node_group: Option<String>,
}

impl Aks {
    pub(crate) async fn capture(
        &self,
        recorder: &Recorder,
        options: &Options,
        uses: impl Future<Output = Uses>,
    ) {
        let cluster = self.cluster.clone().map(|own| vec![prune::item(Call::AksCluster, own)]);
        let permission = format!("{CLUSTERS}/read");
        recorder.record(Call::AksCluster, &self.id, &permission, ready(cluster)).await;
        let Ok(cluster) = &self.cluster else { return };
        let node_group = node_group_id(cluster);
        let survey = Survey { arm: &self.arm, recorder, id: &self.id, cluster, node_group };
        let surroundings = async {
            let (network, uses) = join(survey.network(), uses).await;
            survey.access(&network, &uses).await;
        };
        let history = async {
            if options.history {
                survey.activity(options.now).await;
            }
        };
        join4(survey.upgrades(), surroundings, survey.policy(), history).await;
    }
}

impl Survey<'_> {
    pub(super) async fn record(
        &self,
        call: Call,
        of: &str,
        permission: &str,
        items: impl Future<Output = Items>,
    ) -> Vec<Value> {
        self.recorder.record_pruned((call, of, permission), prune::item, items).await
    }

    pub(super) async fn one(&self, path: &str, version: &str) -> Items {
        Ok(vec![self.arm.get(path, version).await?])
    }

    pub(super) async fn all(&self, path: &str, version: &str) -> Items {
        self.arm.list(path, version, &[]).await
    }

    async fn upgrades(&self) {
        let child = |path: &str| format!("{}/{path}", self.id);
        let may_read = |kind: &str| format!("{CLUSTERS}/{kind}/read");
        let pool_profile = async |pool: &str| {
            let path = child(&format!("agentPools/{pool}/upgradeProfiles/default"));
            let (call, needs) =
                (Call::AksPoolUpgradeProfile, may_read("agentPools/upgradeProfiles"));
            self.record(call, pool, &needs, self.one(&path, api::AKS)).await;
        };
        let pools = async {
            let (path, needs) = (child("agentPools"), may_read("agentPools"));
            let pools =
                self.record(Call::AksPools, self.id, &needs, self.all(&path, api::AKS)).await;
            join_all(pools.iter().filter_map(|pool| pool.text("/name")).map(pool_profile)).await;
        };
        let profile = async {
            let (path, needs) = (child("upgradeProfiles/default"), may_read("upgradeProfiles"));
            self.record(Call::AksUpgradeProfile, self.id, &needs, self.one(&path, api::AKS)).await;
        };
        let windows = async {
            let kind = "maintenanceConfigurations";
            let (path, needs) = (child(kind), may_read(kind));
            self.record(Call::AksMaintenance, self.id, &needs, self.all(&path, api::AKS)).await;
        };
        let snapshots = async {
            let (group, kind) =
                (id::resource_group(self.id), "Microsoft.ContainerService/snapshots");
            let (path, needs) = (format!("{group}/providers/{kind}"), format!("{kind}/read"));
            self.record(Call::AksPoolSnapshots, group, &needs, self.all(&path, api::AKS)).await;
        };
        join4(pools, profile, windows, snapshots).await;
    }
}
