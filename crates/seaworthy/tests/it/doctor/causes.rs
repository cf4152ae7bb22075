//! Each kind of symptom, with a cause that explains it and one that does not.

use serde_json::{Value, json};

use super::{Patient, outline};
use crate::compatibility::shape;

const NOT_JOINED: &str = "Instances failed to join the kubernetes cluster";

fn add_node(patient: &mut Patient, name: &str, spec: &Value) {
    let status = json!({ "conditions": [{ "type": "Ready", "status": "False" }] });
    let node = json!({ "metadata": { "name": name }, "spec": spec, "status": status });
    patient.items("kubernetes.nodes").push(node);
}

fn add_budget(patient: &mut Patient, app: &str) {
    patient.items("poddisruptionbudgets.policy").push(json!({
        "apiVersion": "policy/v1", "kind": "PodDisruptionBudget",
        "metadata": { "name": app, "namespace": "shop" },
        "spec": { "minAvailable": 2, "selector": { "matchLabels": { "app": app } } },
        "status": { "observedGeneration": 1, "currentHealthy": 2, "desiredHealthy": 2, "expectedPods": 2 },
    }));
}

fn fail_group(patient: &mut Patient, code: &str, message: &str) {
    let group = patient.first("eks.nodegroups");
    group["status"] = "DEGRADED".into();
    group["health"]["issues"] = json!([{ "code": code, "message": message }]);
}

fn fail_pull(patient: &mut Patient, image: &str, message: &str) {
    let state = json!({ "waiting": { "reason": "ErrImagePull", "message": message } });
    let container = json!({ "name": "web", "image": image, "state": state });
    patient.first("kubernetes.pods")["status"] =
        json!({ "phase": "Pending", "containerStatuses": [container] });
}

#[test]
fn a_healthy_cluster_has_no_symptoms() {
    for patient in [Patient::on("aks"), Patient::on("eks"), Patient::on("eks").without_its_cloud()]
    {
        let run = patient.run(&["doctor"]);
        assert!(run.stdout.contains("No symptoms"), "{}", run.stdout);
        assert_eq!(run.status, 0);
    }
}

#[test]
fn the_pod_range_is_told_from_the_blocks_once_a_node_is_refused_one() {
    let mut patient = Patient::on("aks").without_its_cloud();
    patient.first("kubernetes.nodes")["spec"]["podCIDR"] = "10.25.2.0/24".into();
    add_node(&mut patient, "late", &json!({}));
    assert_eq!(outline(&patient.examine()), ["no-pod-range cluster shop: pod-range-too-small?"]);

    patient.warn("Node", "late", "CIDRNotAvailable", "Node late status is now: CIDRNotAvailable");
    let report = patient.examine();
    assert_eq!(outline(&report), ["no-pod-range cluster shop: pod-range-too-small"]);
    let message = "the nodes need 2 /24 blocks in the pod range 10.25.2.0/24, which has 1";
    assert_eq!(report["symptoms"][0]["causes"][0]["message"], message);

    add_node(&mut patient, "apart", &json!({ "podCIDR": "10.25.7.0/24" }));
    assert_eq!(outline(&patient.examine())[0], "no-pod-range cluster shop:");
}

#[test]
fn a_drain_is_blocked_only_by_the_budgets_of_its_own_pods() {
    let mut patient = Patient::on("aks");
    add_budget(&mut patient, "other");
    assert_eq!(patient.run(&["doctor"]).status, 1, "an error without a symptom still counts");
    patient.first("kubernetes.nodes")["spec"]["unschedulable"] = true.into();
    let unexplained = patient.examine();
    assert_eq!(outline(&unexplained), ["drain-stuck pool system:"]);
    add_budget(&mut patient, "web");
    let report = patient.examine();
    assert_eq!(outline(&report), ["drain-stuck pool system: drain-blocked"]);
    assert_eq!(report["symptoms"][0]["causes"][0]["subject"], "PodDisruptionBudget shop/web");
    let symptoms = json!([unexplained["symptoms"][0], report["symptoms"][0]]);
    insta::assert_snapshot!("json_symptoms", shape(&symptoms));
}

#[test]
fn a_group_that_does_not_join_is_put_down_to_the_blocked_path() {
    let mut patient = Patient::on("eks");
    patient.first("ec2.launchTemplate")["LaunchTemplateData"]["SecurityGroupIds"] =
        json!(["sg-0d"]);
    fail_group(&mut patient, "NodeCreationFailure", NOT_JOINED);
    assert_eq!(outline(&patient.examine()), ["pool-failed node group main: api-unreachable"]);

    fail_group(&mut patient, "AsgInstanceLaunchFailures", "You have requested more vCPU capacity");
    assert_eq!(outline(&patient.examine()), ["pool-failed node group main:"]);
}

#[test]
fn the_bootstrap_of_one_group_does_not_explain_another() {
    let mut patient = Patient::on("eks");
    let data = &mut patient.first("ec2.launchTemplate")["LaunchTemplateData"];
    data["ImageId"] = "ami-01".into();
    fail_group(&mut patient, "NodeCreationFailure", NOT_JOINED);
    let mut other = patient.first("eks.nodegroups").clone();
    (other["nodegroupName"], other["launchTemplate"]) = ("other".into(), Value::Null);
    patient.items("eks.nodegroups").push(other);
    let expected =
        ["pool-failed node group main: bootstrap-invalid", "pool-failed node group other:"];
    assert_eq!(outline(&patient.examine()), expected);
}

#[test]
fn a_failed_eviction_is_put_down_to_the_budget() {
    let mut patient = Patient::on("eks");
    add_budget(&mut patient, "web");
    let error = json!({ "errorCode": "PodEvictionFailure", "errorMessage": "Reached max retries" });
    let update =
        json!({ "status": "Failed", "createdAt": "2026-12-24T08:00:00Z", "errors": [error] });
    patient.calls().push(json!({ "call": "eks.updates", "of": "main", "items": [update] }));
    assert_eq!(outline(&patient.examine()), ["pool-failed node group main: drain-blocked"]);

    patient
        .items("eks.updates")
        .push(json!({ "status": "Successful", "createdAt": "2026-12-24T08:30:00Z" }));
    assert_eq!(outline(&patient.examine()), [""; 0]);
}

#[test]
fn a_failed_pool_has_a_proved_cause_only_when_the_service_says_why() {
    let mut patient = Patient::on("aks");
    patient.first("azure.subnetUsage")["currentValue"] = 240.into();
    patient.first("aks.pools")["properties"]["provisioningState"] = "Failed".into();
    assert_eq!(outline(&patient.examine()), ["pool-failed pool system: no-room-to-upgrade?"]);
    let error =
        json!({ "provisioningError": { "code": "SubnetIsFull", "message": "It is full." } });
    patient.first("aks.pools")["properties"]["status"] = error;
    assert_eq!(outline(&patient.examine()), ["pool-failed pool system: no-room-to-upgrade"]);
}

#[test]
fn nodes_without_a_network_are_put_down_to_the_policy_of_the_cni() {
    let mut patient = Patient::on("eks");
    let said = "container runtime network not ready: reason:NetworkPluginNotReady";
    let condition =
        json!({ "type": "Ready", "status": "False", "reason": "KubeletNotReady", "message": said });
    patient.first("kubernetes.nodes")["status"]["conditions"] = json!([condition]);
    assert_eq!(outline(&patient.examine()), ["nodes-not-ready node group main:"]);
    for reply in patient.calls().iter_mut().filter(|own| own["call"] == "iam.attachedPolicies") {
        reply["items"].as_array_mut().unwrap().retain(|own| !own.to_string().contains("CNI"));
    }
    assert_eq!(
        outline(&patient.examine()),
        ["nodes-not-ready node group main: iam-policy-missing"]
    );
}

#[test]
fn a_missing_registry_role_explains_only_a_refusal_by_that_registry() {
    let mut patient = Patient::on("aks");
    for reply in
        patient.calls().iter_mut().filter(|own| own["of"].to_string().contains("registries/"))
    {
        reply["items"] = json!([]);
    }
    for (image, said, causes) in [
        ("shop.azurecr.io/web:1", "401 Unauthorized", " registry-role-missing"),
        ("shop.azurecr.io/web:1", "no space left on device", ""),
        ("example.com/sidecar:1", "401 Unauthorized", ""),
    ] {
        fail_pull(&mut patient, image, said);
        assert_eq!(
            outline(&patient.examine()),
            [format!("image-pull-failing Deployment shop/web:{causes}")]
        );
    }
}

#[test]
fn a_workload_without_pods_is_put_down_to_the_policy() {
    let mut patient = Patient::on("aks").without_its_cloud();
    let refusal = json!({ "type": "ReplicaFailure", "status": "True", "reason": "FailedCreate", "message": "forbidden" });
    patient.first("deployments.apps")["status"] = json!({ "conditions": [refusal] });
    assert_eq!(outline(&patient.examine()), ["pods-not-created Deployment shop/web:"]);
    patient.first("namespaces")["metadata"]["labels"]["pod-security.kubernetes.io/enforce"] =
        "restricted".into();
    assert_eq!(outline(&patient.examine()), ["pods-not-created Deployment shop/web: pod-denied"]);
    let text = patient.run(&["doctor"]).stdout;
    for wanted in ["restricted", "container web", "allowPrivilegeEscalation"] {
        assert!(text.contains(wanted), "{text}");
    }
}

#[test]
fn pods_that_find_no_node_are_put_down_to_their_selector() {
    let mut patient = Patient::on("aks");
    let refusal = json!({ "type": "PodScheduled", "status": "False", "reason": "Unschedulable" });
    patient.first("kubernetes.pods")["status"] =
        json!({ "phase": "Pending", "conditions": [refusal] });
    assert_eq!(outline(&patient.examine()), ["pods-unscheduled Deployment shop/web:"]);
    patient.first("deployments.apps")["spec"]["template"]["spec"]["nodeSelector"] =
        json!({ "tier": "gpu" });
    assert_eq!(
        outline(&patient.examine()),
        ["pods-unscheduled Deployment shop/web: pod-unschedulable"]
    );
}

#[test]
fn an_old_event_is_no_symptom_and_the_words_of_a_cluster_stay_text() {
    let mut patient = Patient::on("aks");
    patient.warn("Service", "web", "SyncLoadBalancerFailed", "a\u{1b}[2Jb");
    patient.warn("Deployment", "web", "FailedCreate", "forbidden");
    assert_eq!(outline(&patient.examine()), [""; 0]);
    patient.first("services")["status"] = json!({});
    assert!(patient.run(&["doctor"]).stdout.contains(r"a\u{1b}[2Jb"));
}
