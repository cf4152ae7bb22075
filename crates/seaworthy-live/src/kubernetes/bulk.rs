//! Nodes, pods and events, of which there are too many to store whole.

use std::future::ready;

use seaworthy_snapshot::kubernetes::NO_POD_RANGE;
use seaworthy_snapshot::kubernetes::{ContainerStatus, Event, Node, Pod};
use seaworthy_snapshot::{Call, Record};
use serde::Deserialize;
use serde_json::Value;

use super::capture::Survey;
use super::prune;
use super::resources::PODS;
use crate::json::Json;
use crate::redact;

/// The reasons of events that quote a probe's or a hook's command, or what it printed.
const QUOTING: [&str; 4] =
    ["FailedPostStartHook", "FailedPreStopHook", "ProbeWarning", "Unhealthy"];
const PULL_FAILURES: [&str; 3] = ["ErrImagePull", "ImagePullBackOff", "InvalidImageName"];
const PODS_BETWEEN_NEWS: usize = 1000;

impl Survey<'_> {
    pub(super) async fn nodes(&self) {
        let call = Call::KubernetesNodes;
        let nodes = self.api.fold(
            "/api/v1/nodes",
            &[],
            || empty(call),
            |record, item| {
                record.extend([node(serde_json::from_str(item)?)]);
                Ok(())
            },
        );
        self.recorder.record_whole(call, "", "list nodes", nodes).await;
    }

    pub(super) async fn events(&self) {
        self.events_where("", "type=Warning").await;
        self.events_where(NO_POD_RANGE, &format!("reason={NO_POD_RANGE}")).await;
    }

    async fn events_where(&self, of: &str, selector: &str) {
        let (call, query) = (Call::KubernetesEvents, [("fieldSelector", selector)]);
        let events = self.api.fold(
            "/api/v1/events",
            &query,
            || Record::found(call, of, [(); 0]),
            |record, item| {
                record.extend([event(&serde_json::from_str(item)?)?]);
                Ok(())
            },
        );
        self.recorder.record_whole(call, of, "list events", events).await;
    }

    /// Gives those that nothing controls, which are workloads too.
    pub(super) async fn pods(&self) -> Vec<Value> {
        let (call, path) = (Call::KubernetesPods, PODS.path());
        let start = || (empty(call), Vec::new());
        let both = self.api.fold(&path, &[], start, |(record, bare), item| {
            let pod = pod(serde_json::from_str(item)?);
            if pod.metadata.controller().is_none() {
                let mut whole: Value = serde_json::from_str(item)?;
                whole.substitute("/status", |_| serde_json::json!(pod.status));
                bare.extend(prune::object(&PODS, whole));
            }
            record.extend([pod]);
            if let Some(count) = record.result().ok().filter(|own| own % PODS_BETWEEN_NEWS == 0) {
                self.recorder.tell(format!("{count} pods"));
            }
            Ok(())
        });
        let mut bare = Ok(Vec::new());
        let all = async {
            let (all, own) = both.await.inspect_err(|setback| bare = Err(setback.clone()))?;
            bare = Ok(own);
            Ok(all)
        };
        self.recorder.record_whole(call, "", "list pods", all).await;
        self.record(&PODS.name(), ready(bare)).await
    }
}

fn empty(call: Call) -> Record {
    Record::found(call, "", [(); 0])
}

fn node(mut node: Node) -> Node {
    let conditions = &mut node.status.conditions;
    conditions.retain(|own| own.kind == "Ready" || own.status != "False");
    for healthy in conditions.iter_mut().filter(|own| own.says_ready()) {
        (healthy.reason, healthy.message) = Default::default();
    }
    node
}

fn pod(mut pod: Pod) -> Pod {
    let status = &mut pod.status;
    status
        .conditions
        .retain(|own| own.kind == "Ready" || (own.kind == "PodScheduled" && own.status != "True"));
    for healthy in status.conditions.iter_mut().filter(|own| own.says_ready()) {
        healthy.last_transition_time = None;
    }
    status.init_container_statuses.retain_mut(keep_waiting);
    status.container_statuses.retain_mut(keep_waiting);
    pod
}

fn keep_waiting(container: &mut ContainerStatus) -> bool {
    let Some(waiting) = &mut container.state.waiting else { return false };
    if !PULL_FAILURES.contains(&waiting.reason.as_str()) || may_quote_a_secret(&waiting.message) {
        waiting.message.clear();
    }
    true
}

fn event(whole: &Value) -> serde_json::Result<Event> {
    let mut event = Event::deserialize(whole)?;
    // Components that use the newer API say these in other members.
    let last = whole.text("/series/lastObservedTime").or_else(|| whole.text("/eventTime"));
    event.last_timestamp = event.last_timestamp.or_else(|| last?.parse().ok());
    event.count = event.count.or_else(|| whole["series"]["count"].as_u64());
    if QUOTING.contains(&event.reason.as_str()) || may_quote_a_secret(&event.message) {
        event.message = "(withheld, since it may quote a command or a secret)".into();
    }
    Ok(event)
}

/// A container that cannot start is named by its command, and a layer's address may be signed.
fn may_quote_a_secret(message: &str) -> bool {
    message.contains("exec: ") || message.contains("setenv") || redact::has_credentials(message)
}
