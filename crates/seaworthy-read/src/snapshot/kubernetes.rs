//! A cluster's objects, and the cluster itself when nothing but its Kubernetes API was seen.

use std::sync::Arc;

use indexmap::IndexMap;
use rayon::prelude::*;
use seaworthy_model::access::Identities;
use seaworthy_model::kubernetes::Manifests;
use seaworthy_model::nodes::{ClusterSetup, Effect, NodeMarks, Taint};
use seaworthy_model::traffic::Connectivity;
use seaworthy_model::upgrades::ClusterUpgrades;
use seaworthy_model::{
    Cluster, DeploymentId, Fact, Gap, Listing, Origin, Platform, Pool, Range, Subject, range,
};
use seaworthy_snapshot::Call;
use seaworthy_snapshot::kubernetes::Node;
use seaworthy_source::document::{self, Content};
use seaworthy_source::{Problem, Span};

use super::aws::CNI_DAEMON_SET;
use super::capture::Capture;
use super::census::{Census, pool_of};
use super::translation::Translation;
use crate::manifests;

/// Objects are parsed this many at a time, and their trees dropped.
const BATCH: usize = 64;
const USUAL_BLOCK: u8 = 24;

pub(super) fn objects(capture: &Capture) -> Result<Manifests, Problem> {
    let items: Vec<_> = capture.items(Call::KubernetesObjects).collect();
    let batches = items.par_chunks(BATCH).map(|batch| {
        let nodes = batch.iter().map(|item| capture.node(item)).collect::<Result<Vec<_>, _>>()?;
        Ok(manifests::live(
            nodes.iter().map(AsRef::as_ref).filter(|own| !is_made_by_a_workload(own)),
        ))
    });
    let mut all = Manifests::default();
    for batch in batches.collect::<Vec<Result<_, Problem>>>() {
        all.extend(batch?);
    }
    // Its settings and its role are read with the cloud's, and it is no sign of another plugin.
    all.workloads.retain(|own| own.meta.subject.address != CNI_DAEMON_SET);
    for reply in capture.replies(Call::KubernetesObjects) {
        if let Err(gap) = &reply.items {
            all.extend(Manifests::unread(
                format!("the {} of cluster {}", reply.of, capture.name),
                gap.clone(),
            ));
        }
    }
    Ok(all)
}

pub(super) fn unlisted_workloads(capture: &Capture) -> Option<Gap> {
    let replies = capture.replies(Call::KubernetesObjects);
    let mut workloads = replies.filter(|own| {
        own.of == "pods" || matches!(own.of.split_once('.'), Some((_, "apps" | "batch")))
    });
    workloads.find_map(|reply| reply.items.as_ref().err().cloned())
}

fn is_made_by_a_workload(object: &document::Node) -> bool {
    let owners = object.get("metadata").and_then(|own| own.get("ownerReferences"));
    let mut owners = owners.map(document::Node::items).unwrap_or_default().iter();
    matches!(
        object.get("kind").and_then(document::Node::as_str),
        Some("Pod" | "ReplicaSet" | "Job")
    ) && owners.any(|owner| {
        owner.get("controller").is_some_and(|own| matches!(own.content, Content::Bool(true)))
    })
}

/// The name of the pool of the nodes that no label puts in one.
pub(super) const UNPOOLED: &str = "nodes";

pub(super) fn bare_cluster(
    from: &Translation<'_>,
    deployment: DeploymentId,
    census: &Census,
) -> Cluster {
    let capture = from.capture;
    let subject = |noun: &str, name: &str, place: Span| Subject {
        deployment: Some(deployment),
        address: format!("{noun} {name}"),
        name: name.into(),
        origin: Origin::at(place),
        uncertainty: None,
    };
    let mut groups: IndexMap<_, Vec<_>> = IndexMap::new();
    for member in &census.nodes {
        groups.entry(pool_of(&member.0).unwrap_or(UNPOOLED)).or_default().push(member);
    }
    let pools = groups.iter().map(|(name, nodes)| pool(subject("pool", name, nodes[0].1), nodes));
    let version = from.only(Call::KubernetesVersion).get("gitVersion").parsed(|text| {
        Ok(text.trim_start_matches('v').split(['-', '+']).next().unwrap_or_default().to_owned())
    });
    let (pod_range, node_block) = used_up_range(census).unzip();
    Cluster {
        subject: subject("cluster", &capture.name, capture.place()),
        version: Some(version),
        platform: Platform::Kubernetes { node_block: node_block.unwrap_or(USUAL_BLOCK) },
        identities: Identities::Unstated,
        setup: ClusterSetup::None,
        pools: Listing {
            known: pools.collect(),
            more: capture.why_unlisted(Call::KubernetesNodes),
        },
        connectivity: Connectivity::Generated,
        service_range: None,
        pod_range,
        dns_address: None,
        manifests: Arc::default(),
        upgrades: ClusterUpgrades { exists: true, ..ClusterUpgrades::default() },
    }
}

fn pool(subject: Subject, nodes: &[&(Node, Span)]) -> Pool {
    let count = Fact::new(nodes.len() as u64, subject.origin.clone());
    Pool { marks: marks(nodes, &subject.origin), ..Pool::plain(subject, count.clone(), count) }
}

/// What all of the nodes have. Taints that come and go with a node's health are not the pool's.
fn marks(nodes: &[&(Node, Span)], origin: &Origin) -> NodeMarks {
    let all = || nodes.iter().map(|(node, _)| node);
    let Some(first) = all().next() else { return NodeMarks::default() };
    let labels = first.metadata.labels.iter();
    let labels = labels
        .filter(|(key, value)| all().all(|node| node.metadata.labels.get(*key) == Some(value)));
    let labels = labels.map(|(key, value)| (key.clone(), Fact::new(value.clone(), origin.clone())));
    let taints = first.spec.taints.iter().filter(|own| {
        !own.key.starts_with("node.kubernetes.io/")
            && all().all(|node| node.spec.taints.contains(own))
    });
    let taints = taints.filter_map(|own| {
        let taint = Taint {
            key: own.key.clone(),
            value: own.value.clone(),
            effect: Effect::named(&own.effect)?,
        };
        Some(Fact::new(taint, origin.clone()))
    });
    let more = Gap::needing(
        "the nodes that there are now need not be all that there can be",
        "the cloud's pools",
    );
    NodeMarks {
        labels: Listing { known: labels.collect(), more: Some(more) },
        taints: taints.collect::<Vec<_>>().into(),
    }
}

/// The API does not tell the pod range. But once a node has been refused a block, all blocks are
/// taken, so together they are the range. With it comes the size of a block.
fn used_up_range(census: &Census) -> Option<(Fact<Range>, u8)> {
    let blocks = census
        .nodes
        .iter()
        .filter_map(|(node, place)| Some((range::parse(&node.spec.pod_cidr).ok()??, *place)));
    let (blocks, places): (Vec<_>, Vec<_>) = blocks.unzip();
    let nodes = || census.nodes.iter().map(|(node, _)| node);
    let (first, origin) = (blocks.first()?, Origin::at(*places.first()?));
    nodes().find(|node| census.lacks_pod_range(node, true))?;
    let is_even = blocks.iter().all(|own| own.prefix_len() == first.prefix_len());
    let range = match Range::aggregate(&blocks)[..] {
        [whole] if is_even => Fact::new(whole, origin),
        _ => {
            let reason = "the Kubernetes API does not tell the pod range, and the nodes' blocks do not add up to one";
            Fact::unknown(
                Gap::needing(reason, "a look at --cluster-cidr of kube-controller-manager"),
                origin,
            )
        }
    };
    let is_proved = nodes().any(|node| census.was_refused_a_range(node));
    let assumption = "the blocks that nodes have are the whole pod range";
    Some((if is_proved { range } else { range.assuming(assumption) }, first.prefix_len()))
}
