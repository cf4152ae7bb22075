//! `drain-blocked` against the real disruption controller and eviction API.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use crate::control_plane::ControlPlane;
use crate::workspace;

const WORKLOAD_CONTROLLERS: [&str; 4] = [
    "deployment-controller",
    "replicaset-controller",
    "serviceaccount-controller",
    "statefulset-controller",
];

const UNTHROTTLED: [&str; 2] = ["--kube-api-qps=1000", "--kube-api-burst=1000"];

const CLUSTER: &str =
    "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata: {name: table}\n";

/// Workloads and budgets in a namespace of their own.
struct Scenario {
    /// Each kind with its number of pods.
    workloads: Vec<(&'static str, u64)>,
    /// The `spec` of each budget. Without a selector of its own, it selects every workload.
    budgets: Vec<Value>,
}

fn scenarios() -> Vec<Scenario> {
    let least = json!([0, 1, 2, 3, 5, "0%", "50%", "67%", "80%", "100%"]);
    let most = json!([0, 1, "0%", "1%", "100%"]);
    let limits = items(&least).iter().map(|amount| json!({"minAvailable": amount}));
    let limits = limits.chain(items(&most).iter().map(|amount| json!({"maxUnavailable": amount})));
    let limits: Vec<_> = limits.chain([json!({})]).collect();
    let one = |workloads: &[_], budget: &Value| Scenario {
        workloads: workloads.to_vec(),
        budgets: vec![budget.clone()],
    };
    let mut all = Vec::new();
    for pods in 1..=5 {
        all.extend(limits.iter().map(|limit| one(&[("Deployment", pods)], limit)));
    }
    let mixtures: [&[_]; 5] = [
        &[("StatefulSet", 2)],
        &[("Deployment", 1), ("StatefulSet", 1)],
        &[("Pod", 1), ("Pod", 1)],
        &[("Deployment", 1), ("Pod", 1)],
        &[("Deployment", 3), ("DaemonSet", 1)],
    ];
    let telling = json!([
        {"minAvailable": 1}, {"minAvailable": 2}, {"minAvailable": "50%"}, {"minAvailable": "100%"},
        {"maxUnavailable": 0}, {"maxUnavailable": 1},
    ]);
    for workloads in mixtures {
        all.extend(items(&telling).iter().map(|limit| one(workloads, limit)));
    }
    let expression = |operator: &str, values: &[&str]| json!({"matchExpressions": [{"key": "app", "operator": operator, "values": values}]});
    let selectors = [
        json!({}),
        Value::Null,
        expression("In", &["other", "shop"]),
        expression("NotIn", &["shop"]),
        expression("Exists", &[]),
        expression("DoesNotExist", &[]),
    ];
    for selector in selectors {
        let budgets =
            vec![json!({"maxUnavailable": 1}), json!({"maxUnavailable": 1, "selector": selector})];
        all.push(Scenario { workloads: vec![("Deployment", 2)], budgets });
    }
    all
}

pub(super) fn compare() -> Result<()> {
    let scenarios = scenarios();
    let objects =
        scenarios.iter().enumerate().flat_map(|(index, own)| own.objects(&namespace(index)));
    let objects: Vec<_> = objects.collect();
    let documents: Vec<_> = objects.iter().map(Value::to_string).collect();
    let foreseen =
        errors(&[("objects.yaml", &documents.join("\n---\n")), ("cluster.yaml", CLUSTER)])?;

    let mut plane = ControlPlane::start()?;
    plane.start_controllers(&WORKLOAD_CONTROLLERS, &UNTHROTTLED)?;
    for object in &objects {
        create(&plane, object)?;
    }
    let pods = start_pods(&plane, scenarios.iter().map(Scenario::pods).sum())?;
    // Only now: when a pod under two budgets changes, it counts just one of them again.
    plane.start_controllers(&["disruption-controller"], &UNTHROTTLED)?;
    let blocked = scenarios
        .iter()
        .enumerate()
        .map(|(index, own)| own.is_blocked(&plane, &namespace(index), &pods));
    let blocked = blocked.collect::<Result<Vec<_>>>()?;
    let kinds = "deployments,statefulsets,daemonsets,pods,poddisruptionbudgets";
    let listed = plane.kubectl(&["get", kinds, "--all-namespaces", "--output=json"]).output()?;
    ensure!(listed.status.success(), "{}", String::from_utf8_lossy(&listed.stderr));
    let seen = errors(&[("objects.json", &String::from_utf8(listed.stdout)?)])?;

    let mut wrong = Vec::new();
    for (input, errors) in [("manifests", foreseen), ("the cluster", seen)] {
        for (index, (Scenario { workloads, budgets }, is_blocked)) in
            scenarios.iter().zip(&blocked).enumerate()
        {
            if *is_blocked != errors.contains(&namespace(index)) {
                wrong.push(format!(
                    "from {input}, {workloads:?} under {}: blocked is {is_blocked}",
                    json!(budgets)
                ));
            }
        }
    }
    ensure!(wrong.is_empty(), "drain-blocked disagrees with Kubernetes:\n{}", wrong.join("\n"));
    let count = blocked.iter().filter(|own| **own).count();
    eprintln!(
        "drain-blocked agrees on {} scenarios, of which {count} are blocked",
        scenarios.len()
    );
    Ok(())
}

/// The namespaces in which seaworthy finds an error, given these files.
fn errors(files: &[(&str, &str)]) -> Result<BTreeSet<String>> {
    let folder = tempfile::tempdir()?;
    for (name, content) in files {
        fs::write(folder.path().join(name), content)?;
    }
    let mut check = Command::new(workspace::seaworthy()?);
    let output = check.current_dir(folder.path()).args(["check", "--format", "json"]).output()?;
    let report: Value =
        serde_json::from_slice(&output.stdout).context("seaworthy gave no report")?;
    let is_its = |entry: &&Value| entry["rule"] == "drain-blocked";
    let undecided = items(&report["undecided"]).iter().find(is_its);
    ensure!(undecided.is_none(), "drain-blocked is undecided: {}", json!(undecided));
    let errors =
        items(&report["findings"]).iter().filter(is_its).filter(|own| own["severity"] == "error");
    Ok(errors
        .filter_map(|own| Some(text(&own["subject"]).split([' ', '/']).nth(1)?.to_owned()))
        .collect())
}

fn create(plane: &ControlPlane, object: &Value) -> Result<()> {
    let (kind, namespace) = (text(&object["kind"]), text(&object["metadata"]["namespace"]));
    let path = match text(&object["apiVersion"]) {
        _ if kind == "Namespace" => "/api/v1/namespaces".into(),
        "v1" => format!("/api/v1/namespaces/{namespace}/pods"),
        version => format!("/apis/{version}/namespaces/{namespace}/{}s", kind.to_lowercase()),
    };
    if kind == "Pod" {
        let account = format!("/api/v1/namespaces/{namespace}/serviceaccounts/default");
        plane.wait_until("there is a service account", || {
            Ok(plane.send("GET", &account, None)?.status == 200)
        })?;
    }
    let reply = plane.send("POST", &path, Some(object))?;
    ensure!(reply.status == 201, "cannot create {object}: {}", reply.body);
    if kind == "DaemonSet" {
        // There is no node for its controller to make a pod on.
        let mut pod = pod("daemon", namespace);
        let Value::Object(own) = &reply.body["metadata"] else { bail!("{}", reply.body) };
        pod["metadata"]["ownerReferences"] = json!([
            {"apiVersion": "apps/v1", "kind": kind, "name": own["name"], "uid": own["uid"], "controller": true},
        ]);
        create(plane, &pod)?;
    }
    Ok(())
}

/// Does what a kubelet would, once the controllers have made every pod.
fn start_pods(plane: &ControlPlane, count: u64) -> Result<Vec<Value>> {
    let mut pods = Vec::new();
    plane.wait_until("every pod exists", || {
        pods = items(&plane.get("/api/v1/pods")?["items"]).to_vec();
        Ok(pods.len() as u64 == count)
    })?;
    let ready = json!({"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}});
    for pod in &pods {
        let reply = plane.send("PATCH", &format!("{}/status", path_of(pod)), Some(&ready))?;
        ensure!(reply.status == 200, "cannot start a pod: {}", reply.body);
    }
    Ok(pods)
}

impl Scenario {
    fn pods(&self) -> u64 {
        self.workloads.iter().map(|(_, pods)| pods).sum()
    }

    fn objects(&self, namespace: &str) -> Vec<Value> {
        let workloads = self.workloads.iter().enumerate().map(|(index, (kind, replicas))| {
            let name = format!("workload-{index}");
            let pod = pod(&name, namespace);
            let labels = &pod["metadata"]["labels"];
            let template = json!({"metadata": {"labels": labels}, "spec": pod["spec"]});
            let mut spec = json!({"selector": {"matchLabels": labels}, "template": template});
            match *kind {
                "Pod" => return pod,
                "DaemonSet" => {}
                _ => spec["replicas"] = json!(replicas),
            }
            if *kind == "StatefulSet" {
                spec["podManagementPolicy"] = json!("Parallel");
            }
            object("apps/v1", kind, &name, namespace, &spec)
        });
        let budgets = self.budgets.iter().enumerate().map(|(index, spec)| {
            let mut spec = spec.clone();
            if spec.get("selector").is_none() {
                spec["selector"] = json!({"matchLabels": {"app": "shop"}});
            }
            object("policy/v1", "PodDisruptionBudget", &format!("budget-{index}"), namespace, &spec)
        });
        let own = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}});
        [own].into_iter().chain(workloads).chain(budgets).collect()
    }

    /// Whether the eviction API refuses a pod that a drain would have to evict.
    fn is_blocked(&self, plane: &ControlPlane, namespace: &str, pods: &[Value]) -> Result<bool> {
        let budget =
            format!("/apis/policy/v1/namespaces/{namespace}/poddisruptionbudgets/budget-0");
        plane.wait_until(&format!("the budget of {namespace} is counted"), || {
            let status = &plane.get(&budget)?["status"];
            Ok(status["currentHealthy"] == self.pods()
                || status["conditions"][0]["reason"] == "SyncFailed")
        })?;
        let is_drained = |pod: &&Value| {
            pod["metadata"]["namespace"] == namespace && pod["metadata"]["name"] != "daemon"
        };
        let pod = pods.iter().find(is_drained).context("a scenario has no pod")?;
        let metadata = json!({"name": pod["metadata"]["name"], "namespace": namespace});
        let eviction = json!({"apiVersion": "policy/v1", "kind": "Eviction", "metadata": metadata});
        let reply = plane.send(
            "POST",
            &format!("{}/eviction?dryRun=All", path_of(pod)),
            Some(&eviction),
        )?;
        match reply.status {
            200 | 201 => Ok(false),
            429 => Ok(true),
            500 if text(&reply.body["message"]).contains("more than one PodDisruptionBudget") => {
                Ok(true)
            }
            status => bail!("an eviction in {namespace} got {status}: {}", reply.body),
        }
    }
}

fn pod(name: &str, namespace: &str) -> Value {
    let spec = json!({"containers": [{"name": "main", "image": "registry.example.com/shop:1"}]});
    let mut pod = object("v1", "Pod", name, namespace, &spec);
    pod["metadata"]["labels"] = json!({"app": "shop", "part": name});
    pod
}

fn object(version: &str, kind: &str, name: &str, namespace: &str, spec: &Value) -> Value {
    json!({"apiVersion": version, "kind": kind, "metadata": {"name": name, "namespace": namespace}, "spec": spec})
}

fn path_of(pod: &Value) -> String {
    let metadata = &pod["metadata"];
    format!("/api/v1/namespaces/{}/pods/{}", text(&metadata["namespace"]), text(&metadata["name"]))
}

fn namespace(index: usize) -> String {
    format!("scenario-{index}")
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
