//! Finds an AKS cluster.

use std::str::FromStr;
use std::time::Duration;

use futures_util::future::join_all;
use seaworthy_snapshot::Cause;
use serde_json::Value;

use super::{Arm, AzureAccess, NodeGroup, api, id};
use crate::Error;
use crate::json::Json;
use crate::patience::Setback;
use crate::recorder::Items;

pub(super) const CLUSTERS: &str = "Microsoft.ContainerService/managedClusters";

/// A cluster's resource id, or as much of it as the user gave.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AksName {
    pub subscription: Option<String>,
    pub resource_group: Option<String>,
    pub name: String,
}

pub(crate) struct Aks {
    pub(crate) arm: Arm,
    pub(crate) id: String,
    pub(super) cluster: Result<Value, Setback>,
}

impl FromStr for AksName {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let segments: Vec<_> = text.trim_matches('/').split('/').collect();
        let expected = || "expected a cluster's NAME, GROUP/NAME or resource id".to_owned();
        let (subscription, group, name) = match segments[..] {
            _ if !segments.iter().all(|own| id::is_segment(own)) => return Err(expected()),
            [name] => (None, None, name),
            [group, name] => (None, Some(group), name),
            [_, subscription, _, group, .., name] => (Some(subscription), Some(group), name),
            _ => return Err(expected()),
        };
        let parsed = Self {
            subscription: subscription.map(Into::into),
            resource_group: group.map(Into::into),
            name: name.into(),
        };
        let is_as_given = |id: String| id[1..].eq_ignore_ascii_case(&segments.join("/"));
        if parsed.id().is_none_or(is_as_given) { Ok(parsed) } else { Err(expected()) }
    }
}

impl AksName {
    fn id(&self) -> Option<String> {
        let (subscription, group) = (self.subscription.as_ref()?, self.resource_group.as_ref()?);
        Some(format!(
            "/subscriptions/{subscription}/resourceGroups/{group}/providers/{CLUSTERS}/{}",
            self.name
        ))
    }

    fn fits(&self, id: &str) -> bool {
        let group = id::name(id::resource_group(id));
        id::name(id).eq_ignore_ascii_case(&self.name)
            && self.resource_group.as_ref().is_none_or(|own| own.eq_ignore_ascii_case(group))
    }
}

impl Aks {
    pub(crate) async fn named(
        name: &AksName,
        access: &AzureAccess,
        server: Option<&str>,
        timeout: Duration,
    ) -> Result<Self, Error> {
        let arm = Arm::new(access, server, name.subscription.as_deref(), timeout);
        let absent = |why| Error::NoSuchCluster { name: name.name.clone(), why };
        if let Some(id) = name.id() {
            return match arm.get(&id, api::AKS).await {
                Err(setback) if setback.cause == Cause::NotFound => Err(absent(setback.message)),
                cluster => Ok(Self { arm, id, cluster }),
            };
        }
        let all = visible(&arm, name.subscription.as_deref()).await;
        let mut all = all.map_err(|setback| absent(setback.message))?;
        all.retain(|cluster| cluster.text("/id").is_some_and(|id| name.fits(id)));
        if all.len() > 1 {
            let ids = all.iter().filter_map(|own| own.text("/id")).map(Into::into).collect();
            return Err(Error::Ambiguous { name: name.name.clone(), ids });
        }
        let found = all.pop().and_then(|cluster| Self::listed(arm, cluster));
        found.ok_or_else(|| absent("no cluster that you may read has that name".into()))
    }

    /// The cluster with that API server, or with its machines in that group.
    pub(crate) async fn serving(
        server: &str,
        machines: Option<NodeGroup>,
        access: &AzureAccess,
        timeout: Duration,
    ) -> Result<Self, String> {
        let subscription = machines.as_ref().map(NodeGroup::subscription);
        let arm = Arm::new(access, Some(server), subscription, timeout);
        let all = visible(&arm, subscription).await;
        let all =
            all.map_err(|own| format!("Azure's clusters cannot be listed ({})", own.message))?;
        let found = all.into_iter().find(|cluster| {
            hosts(cluster).iter().any(|host| host == server)
                || (machines.is_some() && node_group(cluster) == machines)
        });
        (found.and_then(|cluster| Self::listed(arm, cluster)))
            .ok_or_else(|| "no AKS cluster that you may read has its server or nodes".into())
    }

    fn listed(arm: Arm, cluster: Value) -> Option<Self> {
        Some(Self { arm, id: cluster.text("/id")?.to_owned(), cluster: Ok(cluster) })
    }

    pub(crate) fn name(&self) -> &str {
        id::name(&self.id)
    }

    pub(crate) fn hosts(&self) -> Vec<String> {
        self.cluster.as_ref().map(hosts).unwrap_or_default()
    }

    pub(crate) fn node_group(&self) -> Option<NodeGroup> {
        node_group(self.cluster.as_ref().ok()?)
    }
}

pub(super) fn node_group_id(cluster: &Value) -> Option<String> {
    Some(id::group_beside(cluster.text("/id")?, cluster.text("/properties/nodeResourceGroup")?))
}

fn node_group(cluster: &Value) -> Option<NodeGroup> {
    node_group_id(cluster).map(|id| NodeGroup::new(&id))
}

fn hosts(cluster: &Value) -> Vec<String> {
    let names = ["/properties/fqdn", "/properties/privateFQDN", "/properties/azurePortalFQDN"];
    names.iter().filter_map(|name| cluster.text(name)).map(str::to_ascii_lowercase).collect()
}

/// The clusters that the caller may read. A subscription that refuses holds none of those.
async fn visible(arm: &Arm, subscription: Option<&str>) -> Items {
    let within =
        async |id: &str| arm.list(&format!("{id}/providers/{CLUSTERS}"), api::AKS, &[]).await;
    if let Some(subscription) = subscription {
        return within(&format!("/subscriptions/{subscription}")).await;
    }
    let subscriptions = arm.list("/subscriptions", api::SUBSCRIPTIONS, &[]).await?;
    let lists = join_all(subscriptions.iter().filter_map(|own| own.text("/id")).map(within)).await;
    let is_closed = |list: &Items| list.as_ref().is_err_and(|own| own.cause == Cause::Refused);
    let lists: Result<Vec<_>, _> = lists.into_iter().filter(|list| !is_closed(list)).collect();
    Ok(lists?.concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_a_cluster_s_and_nothing_else_s() {
        let id = format!("/subscriptions/s/resourcegroups/g/providers/{CLUSTERS}/c");
        let parsed: AksName = id.parse().unwrap();
        assert!(parsed.id().unwrap().eq_ignore_ascii_case(&id));
        assert!("G/C".parse::<AksName>().unwrap().fits(&id));
        for refused in ["", "a/b/c", "a b", "g/..", &format!("{id}/agentPools/p")] {
            assert!(refused.parse::<AksName>().is_err(), "{refused}");
        }
    }
}
