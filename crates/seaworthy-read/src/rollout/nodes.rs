//! Which nodes and pods are in which pool.

use rustc_hash::FxHashMap;
use seaworthy_model::Gap;
use seaworthy_model::rollout::{ObservedNode, Placement};
use seaworthy_snapshot::kubernetes::{Node, Pod};
use seaworthy_snapshot::{Call, Snapshot};

use super::reply;

const POOL_LABELS: [&str; 3] =
    ["kubernetes.azure.com/agentpool", "eks.amazonaws.com/nodegroup", "agentpool"];
const IMAGE_LABELS: [&str; 2] =
    ["kubernetes.azure.com/node-image-version", "eks.amazonaws.com/nodegroup-image"];

pub(super) struct Nodes(Result<Vec<Node>, Gap>);

impl Nodes {
    pub(super) fn of(snapshot: &Snapshot<'_>) -> Self {
        Self(reply::items(snapshot, Call::KubernetesNodes, None))
    }

    /// `is_current` judges the image in a node's label.
    pub(super) fn in_pool(
        &self,
        pool: &str,
        is_current: impl Fn(&str) -> Option<bool>,
    ) -> Result<Vec<ObservedNode>, Gap> {
        let observed = self.members(pool)?.map(|node| {
            let name = node.metadata.name.clone();
            let created = node.metadata.creation_timestamp.ok_or_else(|| {
                Gap::needing(format!("node {name} has no creation time"), "a new snapshot")
            })?;
            let ready = node.status.conditions.iter().find(|condition| condition.kind == "Ready");
            let since = ready.and_then(|ready| ready.last_transition_time).unwrap_or(created);
            let is_current = label(node, &IMAGE_LABELS).and_then(&is_current);
            Ok(ObservedNode {
                name,
                created,
                ready_since: node.is_ready().then_some(since),
                is_current,
            })
        });
        observed.collect()
    }

    pub(super) fn image_of_youngest(&self, pool: &str) -> Option<&str> {
        let youngest = self.members(pool).ok()?.max_by_key(|node| node.metadata.creation_timestamp);
        label(youngest?, &IMAGE_LABELS)
    }

    fn members(&self, pool: &str) -> Result<impl Iterator<Item = &Node>, Gap> {
        let nodes = self.0.as_ref().map_err(Gap::clone)?.iter();
        Ok(nodes.filter(move |node| label(node, &POOL_LABELS) == Some(pool) && !is_leaving(node)))
    }
}

/// The pods that a drain of each pool would have to evict.
pub fn placement(snapshot: &Snapshot<'_>) -> Result<Placement, Gap> {
    let nodes = Nodes::of(snapshot).0?;
    let pools =
        nodes.iter().filter_map(|own| Some((&own.metadata.name, label(own, &POOL_LABELS)?)));
    let pools: FxHashMap<_, _> = pools.collect();
    let mut placement = Placement::default();
    for item in reply::found(snapshot, Call::KubernetesPods, None)? {
        let pod: Pod = reply::parse(Call::KubernetesPods, &item)?;
        let stays = pod.metadata.controller().is_some_and(|owner| owner.kind == "DaemonSet");
        if let Some(pool) = pools.get(&pod.spec.node_name).filter(|_| !stays && !pod.has_ended()) {
            let namespace = placement.entry(pod.metadata.namespace).or_default();
            namespace.insert(((*pool).to_owned(), pod.metadata.labels));
        }
    }
    Ok(placement)
}

fn label<'a>(node: &'a Node, names: &[&str]) -> Option<&'a str> {
    names.iter().find_map(|name| node.metadata.labels.get(*name)).map(String::as_str)
}

/// A node that is being scaled away goes unready, and that is no ill health.
fn is_leaving(node: &Node) -> bool {
    node.metadata.deletion_timestamp.is_some()
        || node.spec.taints.iter().any(|taint| taint.key == "ToBeDeletedByClusterAutoscaler")
}
