//! Three faults on a real control plane, each of which `doctor` must name with only a kubeconfig.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::control_plane::ControlPlane;
use crate::workspace;

const CONTROLLERS: [&str; 5] = [
    "deployment-controller",
    "disruption-controller",
    "node-ipam-controller",
    "replicaset-controller",
    "serviceaccount-controller",
];
const NODES: [&str; 3] = ["first", "second", "third"];
const SHOP_PODS: &str = "/api/v1/namespaces/shop/pods";

pub(super) fn compare() -> Result<()> {
    let mut plane = ControlPlane::start()?;
    plane.start_controllers(
        &CONTROLLERS,
        &["--allocate-node-cidrs", "--cluster-cidr=10.25.2.0/24"],
    )?;
    let host = use_up_the_pod_range(&plane)?;
    have_pods_refused(&plane)?;
    block_a_drain(&plane, &host)?;

    judge(&doctor("--kubeconfig", &plane.kubeconfig())?)?;
    let folder = tempfile::tempdir()?;
    for format in ["json", "yaml"] {
        let kinds = "nodes,pods,replicasets,deployments,services,pdb,namespaces,events";
        let saved = folder.path().join(format);
        fs::write(
            &saved,
            workspace::output(&mut plane.kubectl(&["get", kinds, "-A", "-o", format]))?,
        )?;
        judge(&doctor("--", &saved)?).with_context(|| format!("from kubectl's {format}"))?;
    }
    println!(
        "doctor: named three causes on a real control plane, and from what kubectl prints of it"
    );
    Ok(())
}

fn judge(report: &Value) -> Result<()> {
    let symptoms = report["symptoms"].as_array().context("there is no list of symptoms")?;
    let expected: [(_, _, _, &[_]); 3] = [
        (
            "no-pod-range",
            "pod-range-too-small",
            "cluster",
            &["3 /24 blocks", "10.25.2.0/24", "/22"],
        ),
        ("drain-stuck", "drain-blocked", "PodDisruptionBudget shop/web", &["minAvailable"]),
        (
            "pods-not-created",
            "pod-denied",
            "Deployment strict/api",
            &["restricted", "allowPrivilegeEscalation"],
        ),
    ];
    ensure!(symptoms.len() == expected.len(), "doctor sees other symptoms:\n{report:#}");
    for (symptom, (kind, rule, subject, words)) in symptoms.iter().zip(expected) {
        let cause = &symptom["causes"][0];
        let is_named = symptom["kind"] == kind
            && cause["rule"] == rule
            && cause["proved"] == true
            && cause["subject"].as_str().is_some_and(|own| own.starts_with(subject))
            && symptom["causes"][1].is_null()
            && words.iter().all(|word| cause.to_string().contains(word));
        ensure!(is_named, "doctor does not put {kind} down to {rule}:\n{symptom:#}");
    }
    Ok(())
}

/// Gives the one node that gets a block.
fn use_up_the_pod_range(plane: &ControlPlane) -> Result<String> {
    for name in NODES {
        plane.apply(
            &json!({ "apiVersion": "v1", "kind": "Node", "metadata": { "name": name } })
                .to_string(),
        )?;
    }
    let with_a_block = || {
        let nodes = objects(plane, "/api/v1/nodes")?;
        let found = nodes.iter().find(|node| node["spec"]["podCIDR"].is_string());
        anyhow::Ok(found.and_then(|node| node["metadata"]["name"].as_str()).map(str::to_owned))
    };
    plane.wait_until("two nodes are refused a pod range", || {
        let refusals = objects(plane, "/api/v1/events?fieldSelector=reason=CIDRNotAvailable")?;
        Ok(refusals.len() >= 2 && with_a_block()?.is_some())
    })?;
    let host = with_a_block()?.context("no node has a pod range")?;
    let ready = json!({ "status": { "conditions": [{ "type": "Ready", "status": "True" }] } });
    plane.send("PATCH", &format!("/api/v1/nodes/{host}/status"), Some(&ready))?;
    Ok(host)
}

fn have_pods_refused(plane: &ControlPlane) -> Result<()> {
    plane.apply(&namespace("strict", "restricted"))?;
    plane.apply(&deployment("strict", "api", None))?;
    plane.wait_until("the Deployment's pods are refused", || {
        let deployment = plane.get("/apis/apps/v1/namespaces/strict/deployments/api")?;
        Ok(deployment["status"].to_string().contains("violates PodSecurity"))
    })
}

/// There is no kubelet, so the pods are declared ready by hand.
fn block_a_drain(plane: &ControlPlane, node: &str) -> Result<()> {
    plane.apply(&namespace("shop", "privileged"))?;
    plane.apply(&deployment("shop", "web", Some(node)))?;
    plane.wait_until("the pods exist", || Ok(objects(plane, SHOP_PODS)?.len() == 2))?;
    let pods = objects(plane, SHOP_PODS)?;
    let names: Vec<_> = pods.iter().filter_map(|pod| pod["metadata"]["name"].as_str()).collect();
    let running = json!({ "status": { "phase": "Running", "conditions": [{ "type": "Ready", "status": "True" }] } });
    for name in &names {
        plane.send("PATCH", &format!("{SHOP_PODS}/{name}/status"), Some(&running))?;
    }
    let budget = json!({
        "apiVersion": "policy/v1", "kind": "PodDisruptionBudget",
        "metadata": { "name": "web", "namespace": "shop" },
        "spec": { "minAvailable": "80%", "selector": { "matchLabels": { "app": "web" } } },
    });
    plane.apply(&budget.to_string())?;
    plane.wait_until("the budget has counted the pods", || {
        let budget = plane.get("/apis/policy/v1/namespaces/shop/poddisruptionbudgets/web")?;
        let deployment = plane.get("/apis/apps/v1/namespaces/shop/deployments/web")?;
        Ok(budget["status"]["currentHealthy"] == 2 && deployment["status"]["replicas"] == 2)
    })?;
    workspace::output(&mut plane.kubectl(&["cordon", node]))?;
    let eviction =
        json!({ "apiVersion": "policy/v1", "kind": "Eviction", "metadata": { "name": names[0] } });
    let reply =
        plane.send("POST", &format!("{SHOP_PODS}/{}/eviction", names[0]), Some(&eviction))?;
    ensure!(reply.status == 429, "the API server lets the pod go: {}", reply.body);
    Ok(())
}

fn namespace(name: &str, level: &str) -> String {
    let metadata =
        json!({ "name": name, "labels": { "pod-security.kubernetes.io/enforce": level } });
    json!({ "apiVersion": "v1", "kind": "Namespace", "metadata": metadata }).to_string()
}

fn deployment(namespace: &str, name: &str, node: Option<&str>) -> String {
    let labels = json!({ "app": name });
    let pod =
        json!({ "nodeName": node, "containers": [{ "name": name, "image": "example.com/app:1" }] });
    let deployment = json!({
        "apiVersion": "apps/v1", "kind": "Deployment",
        "metadata": { "name": name, "namespace": namespace },
        "spec": {
            "replicas": 2,
            "selector": { "matchLabels": labels },
            "template": { "metadata": { "labels": labels }, "spec": pod },
        },
    });
    deployment.to_string()
}

fn objects(plane: &ControlPlane, path: &str) -> Result<Vec<Value>> {
    Ok(plane.get(path)?["items"].as_array().cloned().unwrap_or_default())
}

fn doctor(flag: &str, file: &Path) -> Result<Value> {
    let mut command = Command::new(workspace::seaworthy()?);
    command.env_clear().args(["doctor", "--format", "json", flag]).arg(file);
    let output = command.output()?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.code() == Some(1), "doctor ended with {}:\n{errors}", output.status);
    Ok(serde_json::from_slice(&output.stdout)?)
}
