//! A large AKS cluster in which a few things are wrong.

use std::fmt;

use anyhow::Result;
use seaworthy_snapshot::{Call, Cloud, Cluster, Draft, Header, Record, withheld};
use serde_json::{Value, json};

/// The kinds of symptom whose causes are planted.
pub(super) const PLANTED: [&str; 3] = ["drain-stuck", "load-balancer-pending", "pods-not-created"];

const PODS_PER_NODE: usize = 30;
const NODES_PER_POOL: usize = 500;
const WORKLOADS_PER_NAMESPACE: usize = 25;
/// One in this many workloads, nodes or pods has each kind of trouble.
const RARITY: usize = 100;

const GROUP: &str = "/subscriptions/1/resourceGroups/large/providers";
const CREATED: &str = "2026-12-01T00:00:00Z";

/// There are as many Deployments, Services and budgets as nodes.
#[derive(Clone, Copy)]
pub(super) struct Size(usize);

impl Size {
    pub(super) fn of(nodes: usize) -> Self {
        Self(nodes.max(WORKLOADS_PER_NAMESPACE))
    }

    pub(super) fn pods(self) -> usize {
        self.0 * PODS_PER_NODE
    }
}

impl fmt::Display for Size {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "{} nodes, {} pods, and {0} each of Deployments, Services and budgets",
            self.0,
            self.pods()
        )
    }
}

pub(super) fn snapshot(size: Size) -> Result<Draft> {
    let (count, id) = (size.0, format!("{GROUP}/Microsoft.ContainerService/managedClusters/large"));
    let objects = |of, items: &mut dyn Iterator<Item = Value>| {
        Record::found(Call::KubernetesObjects, of, items)
    };
    let namespaces =
        (0..count).step_by(WORKLOADS_PER_NAMESPACE).map(|own| namespace(&team(own), "baseline"));
    let refused = deployment("strict", count, 0);
    let mut records = vec![
        objects("namespaces", &mut namespaces.chain([namespace("strict", "restricted")])),
        objects(
            "deployments.apps",
            &mut (0..count).map(|own| deployment(&team(own), own, PODS_PER_NODE)).chain([refused]),
        ),
        objects("services", &mut (0..count).map(service)),
        objects("poddisruptionbudgets.policy", &mut (0..count).map(budget)),
        Record::found(Call::KubernetesNodes, "", (0..count).map(node)),
        Record::found(Call::KubernetesPods, "", (0..size.pods()).map(|own| pod(own, count))),
        Record::found(Call::KubernetesEvents, "", (0..size.pods()).step_by(10).map(event)),
    ];
    records.extend(cloud(&id, count));
    let cluster =
        Cluster { name: "large".into(), cloud: Some(Cloud::Aks), id: Some(id), environment: None };
    Ok(Draft { header: Header { captured_at: "2026-12-25T00:00:00Z".parse()?, cluster }, records })
}

/// Its identity has no role on its subnet.
fn cloud(id: &str, nodes: usize) -> [Record; 3] {
    let network = format!("{GROUP}/Microsoft.Network/virtualNetworks/large");
    let subnet = format!("{network}/subnets/nodes");
    let pools = (0..nodes).step_by(NODES_PER_POOL).map(|first| {
        let count = NODES_PER_POOL.min(nodes - first);
        json!({ "name": pool(first), "count": count, "vmSize": "Standard_D8s_v5", "vnetSubnetID": subnet })
    });
    let properties = json!({
        "provisioningState": "Succeeded",
        "kubernetesVersion": "1.35.1",
        "agentPoolProfiles": pools.collect::<Value>(),
        "networkProfile": { "networkPlugin": "azure", "networkPluginMode": "overlay", "podCidr": "100.64.0.0/10" },
    });
    let identity = json!({ "type": "SystemAssigned", "principalId": "1" });
    let subnets = json!([{ "id": subnet, "name": "nodes", "properties": { "addressPrefix": "10.1.0.0/17" } }]);
    let space =
        json!({ "addressSpace": { "addressPrefixes": ["10.1.0.0/16"] }, "subnets": subnets });
    [
        Record::found(
            Call::AksCluster,
            id,
            [json!({ "id": id, "name": "large", "identity": identity, "properties": properties })],
        ),
        Record::found(
            Call::AzureNetworks,
            &network,
            [json!({ "id": network, "name": "large", "properties": space })],
        ),
        Record::found(Call::AzureRoleAssignments, &subnet, [(); 0]),
    ]
}

fn team(workload: usize) -> String {
    format!("team-{}", workload / WORKLOADS_PER_NAMESPACE)
}

fn pool(node: usize) -> String {
    format!("pool{}", node / NODES_PER_POOL)
}

fn node_name(node: usize) -> String {
    format!("aks-{}-12345678-vmss{node:06}", pool(node))
}

fn labels(workload: usize) -> Value {
    json!({ "app.kubernetes.io/name": format!("app-{workload}"), "app.kubernetes.io/part-of": "shop" })
}

fn object(
    api: &str,
    kind: &str,
    namespace: &str,
    workload: usize,
    [spec, status]: [Value; 2],
) -> Value {
    let metadata = json!({ "name": format!("app-{workload}"), "namespace": namespace, "labels": labels(workload) });
    let mut object = json!({ "apiVersion": api, "kind": kind, "metadata": metadata });
    (object["spec"], object["status"]) = (spec, status);
    object
}

fn namespace(name: &str, level: &str) -> Value {
    let labels = json!({ "pod-security.kubernetes.io/enforce": level });
    json!({ "apiVersion": "v1", "kind": "Namespace", "metadata": { "name": name, "labels": labels } })
}

fn deployment(namespace: &str, workload: usize, running: usize) -> Value {
    let variables = (0..5).map(|own| json!({ "name": format!("SETTING_{own}"), "value": withheld::marker("an environment value") }));
    let container = json!({
        "name": "app",
        "image": format!("example.com/app-{workload}:1"),
        "ports": [{ "name": "http", "containerPort": 8080, "protocol": "TCP" }],
        "env": variables.collect::<Value>(),
        "resources": { "requests": { "cpu": "100m", "memory": "128Mi" }, "limits": { "memory": "256Mi" } },
        "readinessProbe": { "httpGet": { "path": "/ready", "port": "http" }, "periodSeconds": 10 },
    });
    let spec = json!({
        "replicas": PODS_PER_NODE,
        "selector": { "matchLabels": labels(workload) },
        "template": { "metadata": { "labels": labels(workload) }, "spec": { "containers": [container] } },
    });
    object("apps/v1", "Deployment", namespace, workload, [spec, json!({ "replicas": running })])
}

fn service(workload: usize) -> Value {
    let spec =
        json!({ "selector": labels(workload), "ports": [{ "port": 80, "targetPort": "http" }] });
    let mut service = object("v1", "Service", &team(workload), workload, [spec, json!({})]);
    if workload.is_multiple_of(RARITY) {
        service["spec"]["type"] = "LoadBalancer".into();
        service["metadata"]["annotations"] =
            json!({ "service.beta.kubernetes.io/azure-load-balancer-internal": "true" });
    }
    service
}

fn budget(workload: usize) -> Value {
    let spare = usize::from(!workload.is_multiple_of(RARITY));
    let spec = json!({ "maxUnavailable": spare, "selector": { "matchLabels": labels(workload) } });
    let status = json!({
        "observedGeneration": 1, "disruptionsAllowed": spare, "expectedPods": PODS_PER_NODE,
        "currentHealthy": PODS_PER_NODE, "desiredHealthy": PODS_PER_NODE - spare,
    });
    object("policy/v1", "PodDisruptionBudget", &team(workload), workload, [spec, status])
}

fn node(node: usize) -> Value {
    let labels = json!({
        "kubernetes.azure.com/agentpool": pool(node),
        "kubernetes.azure.com/node-image-version": "AKSUbuntu-2404gen2containerd-202611.12.0",
        "kubernetes.io/hostname": node_name(node),
        "kubernetes.io/os": "linux",
    });
    let ready = if node % RARITY == 1 { "Unknown" } else { "True" };
    json!({
        "metadata": { "name": node_name(node), "labels": labels, "creationTimestamp": CREATED },
        "spec": { "unschedulable": node.is_multiple_of(RARITY) },
        "status": { "conditions": [{ "type": "Ready", "status": ready, "lastTransitionTime": CREATED }] },
    })
}

fn pod_name(pod: usize) -> String {
    format!("app-{}-5d8f7c9b6-{pod:06}", pod / PODS_PER_NODE)
}

fn pod(pod: usize, nodes: usize) -> Value {
    let workload = pod / PODS_PER_NODE;
    let mut labels = labels(workload);
    labels["pod-template-hash"] = "5d8f7c9b6".into();
    let owner = json!({ "kind": "ReplicaSet", "name": format!("app-{workload}-5d8f7c9b6"), "controller": true });
    let ready = json!({ "type": "Ready", "status": "True", "lastTransitionTime": CREATED });
    let mut status = json!({ "phase": "Running", "conditions": [ready] });
    if pod % RARITY == 2 {
        status["containerStatuses"] =
            json!([{ "name": "app", "state": { "waiting": { "reason": "CrashLoopBackOff" } } }]);
    }
    json!({
        "metadata": {
            "name": pod_name(pod), "namespace": team(workload), "labels": labels,
            "creationTimestamp": CREATED, "ownerReferences": [owner],
        },
        "spec": { "nodeName": node_name(pod % nodes) },
        "status": status,
    })
}

fn event(pod: usize) -> Value {
    let object =
        json!({ "kind": "Pod", "namespace": team(pod / PODS_PER_NODE), "name": pod_name(pod) });
    json!({ "involvedObject": object, "reason": "Unhealthy", "count": 3, "lastTimestamp": CREATED })
}
