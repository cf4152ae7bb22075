//! Nodes and labels that a cluster's pools do not account for. Pods may be meant for them.

use indexmap::IndexSet;
use seaworthy_model::nodes::ClusterSetup;
use seaworthy_model::{Cloud, Fact, Gap, Pool};
use seaworthy_snapshot::Call;

use super::capture::Capture;
use super::census::{Census, pool_of};
use crate::reader::Fragment;

const NEED: &str = "a look at `kubectl get nodes --show-labels`";

pub(super) fn note(fragment: &mut Fragment, capture: &Capture, census: &Census) {
    let Some((_, cluster)) = fragment.clusters.first_mut() else { return };
    let cloud = cluster.cloud();
    // Node groups have not been joined to their cluster yet.
    let groups = fragment.pools.iter_mut().map(|own| &mut own.pool);
    let pools: Vec<_> = cluster.pools.known.iter_mut().chain(groups).collect();
    let other_nodes = match &mut cluster.setup {
        ClusterSetup::Aks(setup) => &mut setup.other_nodes,
        ClusterSetup::Eks(setup) => &mut setup.other_nodes,
        ClusterSetup::None => return,
    };
    let mut nodes = census.nodes.iter().map(|(node, _)| node);
    let stray = nodes.find(|node| pools.iter().all(|own| pool_of(node) != Some(&own.subject.name)));
    let stray = stray.map(|node| {
        Gap::needing(format!("node {} is in none of the pools", node.metadata.name), NEED)
    });
    let unlisted = capture.taken_at.and(capture.why_unlisted(Call::KubernetesNodes));
    *other_nodes = other_nodes.take().or(stray).or(unlisted);
    for pool in pools {
        note_labels(pool, cloud, census);
    }
}

fn note_labels(pool: &mut Pool, cloud: Option<Cloud>, census: &Census) {
    let name = pool.subject.name.clone();
    let nodes = census.nodes_in(&name);
    let keys: IndexSet<_> = nodes.flat_map(|node| node.metadata.labels.keys()).collect();
    for key in keys {
        if pool.label(cloud, key).is_ok_and(|values| values.is_empty()) {
            let reason = format!("a node has the label {key}, which its pool does not declare");
            let value = Fact::unknown(Gap::needing(reason, NEED), pool.subject.origin.clone());
            pool.marks.labels.known.push((key.clone(), value));
        }
    }
}
