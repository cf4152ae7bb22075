//! The `kubernetes` provider's own resources, as the objects that it sends.
//!
//! Its schema follows Kubernetes' in snake case, with a block in the singular for each item of a
//! list. The tables have the exceptions, and the defaults that differ from the API server's.

use std::sync::Arc;

use seaworthy_model::kubernetes::{Content, Tree};
use seaworthy_terraform::Kind;

use crate::field::Field;
use crate::manifests::converter::Converter;
use crate::manifests::tree::{self, with_member};
use crate::resource::Resource;

/// Without `kubernetes_`. A type that ends in `_v1` and is not here is the same as the one without.
#[rustfmt::skip]
const TYPES: &[(&str, &str, &str)] = &[
    ("cron_job", "batch/v1beta1", "CronJob"),
    ("cron_job_v1", "batch/v1", "CronJob"),
    ("daemon_set_v1", "apps/v1", "DaemonSet"),
    ("daemonset", "apps/v1", "DaemonSet"),
    ("default_service_account", "v1", "ServiceAccount"),
    ("deployment", "apps/v1", "Deployment"),
    ("horizontal_pod_autoscaler_v1", "autoscaling/v1", "HorizontalPodAutoscaler"),
    ("horizontal_pod_autoscaler_v2", "autoscaling/v2", "HorizontalPodAutoscaler"),
    ("horizontal_pod_autoscaler_v2beta2", "autoscaling/v2beta2", "HorizontalPodAutoscaler"),
    ("ingress", "extensions/v1beta1", "Ingress"),
    ("ingress_class", "networking.k8s.io/v1", "IngressClass"),
    ("ingress_v1", "networking.k8s.io/v1", "Ingress"),
    ("job", "batch/v1", "Job"),
    ("limit_range", "v1", "LimitRange"),
    ("mutating_webhook_configuration", "admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration"),
    ("namespace", "v1", "Namespace"),
    ("pod", "v1", "Pod"),
    ("pod_disruption_budget", "policy/v1beta1", "PodDisruptionBudget"),
    ("pod_disruption_budget_v1", "policy/v1", "PodDisruptionBudget"),
    ("pod_security_policy", "policy/v1beta1", "PodSecurityPolicy"),
    ("pod_security_policy_v1beta1", "policy/v1beta1", "PodSecurityPolicy"),
    ("priority_class", "scheduling.k8s.io/v1", "PriorityClass"),
    ("replication_controller", "v1", "ReplicationController"),
    ("runtime_class_v1", "node.k8s.io/v1", "RuntimeClass"),
    ("service", "v1", "Service"),
    ("service_account", "v1", "ServiceAccount"),
    ("stateful_set", "apps/v1", "StatefulSet"),
    ("storage_class", "storage.k8s.io/v1", "StorageClass"),
    ("validating_webhook_configuration", "admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration"),
];

/// Blocks that make a list, which has their name with an `s`: `PARENT.BLOCK`, or `BLOCK` anywhere.
const SINGULAR: &str = "ServiceAccount.secret container container.port http.path http_header \
    image_pull_secret init_container init_container.port limit metric node_selector_term option \
    readiness_gate rule spec.port spec.volume_claim_template sysctl toleration \
    topology_spread_constraint volume volume_device volume_mount webhook";

/// Blocks that make a list of their own name.
const PLURAL: &str = "allowed_topologies env env_from host_aliases image_pull_secrets items \
    match_expressions match_fields match_label_expressions \
    pod_affinity.required_during_scheduling_ignored_during_execution \
    pod_anti_affinity.required_during_scheduling_ignored_during_execution \
    preferred_during_scheduling_ignored_during_execution sources tls";

const RESPELLED: &[(&str, &str)] = &[
    ("ceph_fs", "cephfs"),
    ("client_ip", "clientIP"),
    ("cluster_ip", "clusterIP"),
    ("cluster_ips", "clusterIPs"),
    ("downward_api", "downwardAPI"),
    ("external_ips", "externalIPs"),
    ("host_ip", "hostIP"),
    ("host_ipc", "hostIPC"),
    ("host_pid", "hostPID"),
    ("load_balancer_ip", "loadBalancerIP"),
    ("run_as_username", "runAsUserName"),
    ("storage_provisioner", "provisioner"),
    ("timezone", "timeZone"),
];

/// What is Terraform's own, or comes back from the cluster.
const NOT_SENT: &str = "connection count default_secret_name depends_on for_each generation id \
    lifecycle provider provisioner resource_version status target_state timeouts uid \
    wait_for_completion wait_for_default_service_account wait_for_load_balancer wait_for_rollout";

/// Terraform converts whatever is written to the type that the schema has.
const NUMBERS: &str = "PriorityClass.value container_port fs_group host_port max_surge \
    max_unavailable min_available node_port number port replicas run_as_group run_as_user \
    supplemental_groups target_port toleration_seconds ttl_seconds_after_finished";
const FLAGS: &str = "allow_privilege_escalation automount_service_account_token \
    enable_service_links host_ipc host_network host_pid host_process optional privileged read_only \
    read_only_root_filesystem run_as_non_root share_process_namespace";
const STRINGS: &str = "annotations args command default default_request labels limits \
    match_labels max min name node_selector parameters requests selector value values";

/// By the blocks that they are in. The provider sends every boolean of a block that is there.
#[rustfmt::skip]
const DEFAULTS: &[(&str, &str, &str)] = &[
    ("container.security_context init_container.security_context", "allowPrivilegeEscalation", "true"),
    ("container.security_context init_container.security_context", "privileged", "false"),
    ("container.security_context init_container.security_context", "readOnlyRootFilesystem", "false"),
    ("security_context", "runAsNonRoot", "false"),
    ("seccomp_profile", "type", "Unconfined"),
    ("Pod.spec template.spec ServiceAccount", "automountServiceAccountToken", "true"),
    ("Pod.spec template.spec", "enableServiceLinks", "true"),
    ("Pod.spec template.spec", "shareProcessNamespace", "false"),
    ("toleration", "operator", "Equal"),
    ("volume_mount", "mountPropagation", "None"),
    ("http.path", "pathType", "ImplementationSpecific"),
    ("StorageClass", "allowVolumeExpansion", "true"),
];

/// A block or argument, and the one that it is in.
#[derive(Clone, Copy)]
struct Place<'a> {
    parent: &'a str,
    name: &'a str,
}

pub(super) fn type_of(resource: &str) -> Option<(&'static str, &'static str)> {
    let name = resource.strip_prefix("kubernetes_")?;
    let find = |name: &str| TYPES.iter().find(|(own, ..)| *own == name);
    let (_, api_version, kind) = find(name).or_else(|| find(name.strip_suffix("_v1")?))?;
    Some((api_version, kind))
}

pub(super) fn object(converter: &mut Converter, resource: &Resource<'_>) -> Option<Tree> {
    let (api_version, kind) = type_of(&resource.kind)?;
    let mut body = block(converter, &resource.body, Place { parent: "", name: kind });
    for (key, value) in [("apiVersion", api_version), ("kind", kind)] {
        body = with_member(&body, key, tree::text(value, body.span));
    }
    if resource.kind.contains("default_service_account") {
        let metadata =
            body.get("metadata").cloned().unwrap_or_else(|| tree::map(Vec::new(), body.span));
        let named = with_member(&metadata, "name", tree::text("default", metadata.span));
        body = with_member(&body, "metadata", named);
    }
    if let Some(spec) = body.get("spec").filter(|_| kind == "DaemonSet")
        && let Some(strategy) = spec.get("strategy")
    {
        let spec = with_member(
            &tree::without_member(spec, "strategy"),
            "updateStrategy",
            strategy.clone(),
        );
        body = with_member(&body, "spec", spec);
    }
    Some(body)
}

fn block(converter: &mut Converter, body: &Field<'_>, place: Place<'_>) -> Tree {
    let names: Vec<String> = match (body.value().map(|own| &own.kind), body.site().evaluator) {
        (Some(Kind::Handle(handle)), Some(evaluator)) => {
            evaluator.arguments_of(handle).into_iter().map(|(name, _)| name).collect()
        }
        (Some(Kind::Map(_)), _) => body.members().iter().map(|(name, _)| (*name).into()).collect(),
        _ => return converter.field(body),
    };
    let span = body.origin().written;
    let mut members = Vec::new();
    for name in &names {
        let (inner, field) = (Place { parent: place.name, name }, body.get(name));
        let is_at_the_top = place.parent.is_empty() || place.name == "metadata";
        if field.is_set() && !(is_at_the_top && inner.is_in(NOT_SENT)) {
            members.extend(argument(converter, &field, inner).map(|value| (inner.key(), value)));
        }
    }
    for (_, key, default) in DEFAULTS.iter().filter(|(places, ..)| place.is_in(places)) {
        if members.iter().all(|(own, _)| **own != **key) {
            let content =
                default.parse().map_or_else(|_| Content::Text((*default).into()), Content::Bool);
            members.push(((*key).into(), Tree::new(content, span)));
        }
    }
    tree::map(members, span)
}

/// Nothing for an empty list.
fn argument(converter: &mut Converter, field: &Field<'_>, place: Place<'_>) -> Option<Tree> {
    let items = field.value()?.as_list().map(|_| field.items().known);
    let is_block = |own: &Field<'_>| {
        own.value().is_some_and(|own| matches!(own.kind, Kind::Handle(_) | Kind::Map(_)))
    };
    match items.as_deref() {
        Some([]) => None,
        Some(blocks) if place.is_in(SINGULAR) || place.is_in(PLURAL) => {
            let blocks: Vec<_> = blocks.iter().map(|own| block(converter, own, place)).collect();
            let span = blocks[0].span;
            Some(tree::list(blocks, span))
        }
        Some([first, ..]) if is_block(first) => Some(block(converter, first, place)),
        _ => Some(converted(&converter.field(field), place)),
    }
}

fn converted(value: &Tree, place: Place<'_>) -> Tree {
    let content = match &value.content {
        Content::List(items) => {
            Content::List(Arc::new(items.iter().map(|own| converted(own, place)).collect()))
        }
        Content::Map(members) => {
            let members = members.iter().map(|(key, own)| (Arc::clone(key), converted(own, place)));
            Content::Map(Arc::new(members.collect()))
        }
        other => {
            let text = value.spelling().ok().flatten();
            text.and_then(|text| scalar(&text, place)).unwrap_or_else(|| other.clone())
        }
    };
    Tree { content, ..value.clone() }
}

fn scalar(text: &str, place: Place<'_>) -> Option<Content> {
    if place.is_in("default_mode mode") {
        i64::from_str_radix(text, 8).ok().map(Content::Integer)
    } else if place.is_in(NUMBERS) {
        text.parse().ok().map(Content::Integer)
    } else if place.is_in(FLAGS) {
        text.parse().ok().map(Content::Bool)
    } else {
        place.is_in(STRINGS).then(|| Content::Text(text.into()))
    }
}

impl Place<'_> {
    fn is_in(self, places: &str) -> bool {
        places.split_whitespace().any(|own| match own.split_once('.') {
            Some(pair) => pair == (self.parent, self.name),
            None => own == self.name,
        })
    }

    fn key(self) -> Arc<str> {
        if let Some((_, key)) = RESPELLED.iter().find(|(own, _)| *own == self.name) {
            return (*key).into();
        }
        let mut words = self.name.split('_');
        let mut key = words.next().unwrap_or_default().to_owned();
        for mut letters in words.map(str::chars) {
            key.extend(
                letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters),
            );
        }
        key.extend(self.is_in(SINGULAR).then_some('s'));
        key.into()
    }
}
