//! Nodes, pods and events. There may be very many, so each is read straight into a small type,
//! and only the pods that say something are kept.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use seaworthy_snapshot::Call;
use seaworthy_snapshot::kubernetes::{ContainerStatus, Event, NO_POD_RANGE, Node, Pod, Waiting};
use seaworthy_source::{Problem, Span};
use serde::de::DeserializeOwned;

use super::capture::Capture;

pub(super) const GROUP_LABEL: &str = "eks.amazonaws.com/nodegroup";

/// The labels that name a node's pool, wherever it runs.
const POOL_LABELS: [&str; 5] = [
    "kubernetes.azure.com/agentpool",
    "agentpool",
    GROUP_LABEL,
    "cloud.google.com/gke-nodepool",
    "karpenter.sh/nodepool",
];

pub(super) struct Census {
    pub(super) nodes: Vec<(Node, Span)>,
    /// Those that are waiting for something, and those on nodes that are to be drained.
    pub(super) pods: Vec<Pod>,
    by_name: FxHashMap<String, usize>,
    /// By the kind of their object.
    events: FxHashMap<String, FxHashMap<(String, String), Vec<Event>>>,
}

impl Census {
    /// `failed_pools` may have failed for want of a drain.
    pub(super) fn take(capture: &Capture, failed_pools: &[&str]) -> Result<Self, Problem> {
        let nodes = read(capture, Call::KubernetesNodes, |node: Node, place| Some((node, place)))?;
        let by_name =
            nodes.iter().enumerate().map(|(at, (own, _))| (own.metadata.name.clone(), at));
        let mut census = Self {
            by_name: by_name.collect(),
            nodes,
            pods: Vec::new(),
            events: FxHashMap::default(),
        };
        let is_to_drain = |node: &Node| {
            node.spec.unschedulable || pool_of(node).is_some_and(|own| failed_pools.contains(&own))
        };
        census.pods = read(capture, Call::KubernetesPods, |pod: Pod, _| {
            let is_waiting = pod.status.phase == "Pending" || waiting(&pod).next().is_some();
            (!pod.has_ended() && (is_waiting || census.node_of(&pod).is_some_and(is_to_drain)))
                .then_some(pod)
        })?;
        let mut events = read(capture, Call::KubernetesEvents, |event: Event, _| Some(event))?;
        events.sort_by_key(|event| std::cmp::Reverse(event.last_timestamp));
        for event in events {
            let object = event.involved_object.clone();
            let namespace = if object.kind == "Node" { String::new() } else { object.namespace };
            let of_kind = census.events.entry(object.kind).or_default();
            of_kind.entry((namespace, object.name)).or_default().push(event);
        }
        Ok(census)
    }

    pub(super) fn nodes_in(&self, pool: &str) -> impl Iterator<Item = &Node> {
        self.nodes.iter().map(|(node, _)| node).filter(move |node| pool_of(node) == Some(pool))
    }

    pub(super) fn node_of(&self, pod: &Pod) -> Option<&Node> {
        Some(&self.nodes[*self.by_name.get(&pod.spec.node_name)?].0)
    }

    /// The warnings about one object, the latest first.
    pub(super) fn events(&self, kind: &str, namespace: &str, name: &str) -> &[Event] {
        let events =
            self.events.get(kind).and_then(|own| own.get(&(namespace.into(), name.into())));
        events.map_or(&[], Vec::as_slice)
    }

    /// Whether it is without a range of pod addresses where nodes are given one.
    pub(super) fn lacks_pod_range(&self, node: &Node, others_have_one: bool) -> bool {
        node.spec.pod_cidr.is_empty()
            && (self.was_refused_a_range(node) || (others_have_one && !node.is_ready()))
    }

    pub(super) fn was_refused_a_range(&self, node: &Node) -> bool {
        let mut events = self.events("Node", "", &node.metadata.name).iter();
        node.spec.pod_cidr.is_empty() && events.any(|event| event.reason == NO_POD_RANGE)
    }
}

pub(super) fn pool_of(node: &Node) -> Option<&str> {
    POOL_LABELS.iter().find_map(|label| node.metadata.labels.get(*label)).map(String::as_str)
}

pub(super) fn waiting(pod: &Pod) -> impl Iterator<Item = (&ContainerStatus, &Waiting)> {
    let containers =
        pod.status.init_container_statuses.iter().chain(&pod.status.container_statuses);
    containers.filter_map(|own| Some((own, own.state.waiting.as_ref()?)))
}

fn read<T: DeserializeOwned, Kept: Send>(
    capture: &Capture,
    call: Call,
    keep: impl Fn(T, Span) -> Option<Kept> + Sync,
) -> Result<Vec<Kept>, Problem> {
    let items: Vec<_> = capture.items(call).collect();
    let kept = items
        .par_iter()
        .filter_map(|item| capture.typed(item).map(|own| keep(own, item.span())).transpose());
    // Gathered in order first, so that the same damage is reported in every run.
    kept.collect::<Vec<_>>().into_iter().collect()
}
