use std::fmt::Write;

use serde_json::{Value, json};

use super::{Excess, assert_all_refused, healthy, steady_report};
use crate::case::items;
use crate::project::Project;

const BUILT: &str = "What Rego's functions build";
const WORK: &str = "The work of CEL";

pub(super) const EXCESSES: &[Excess] = &[
    (BUILT, |own| rego(own, r#"concat("", [@, @])"#, "count")),
    (BUILT, |own| rego(own, "[@, @]", "json.marshal")),
    ("The length of CEL", |own| cel(own, &format!("1{} > 0", " + 1".repeat(200_000)))),
    (WORK, |own| cel(own, &format!("['ab']{} == []", ".map(a, a + a)".repeat(30)))),
    (WORK, |own| cel(own, &format!("'a'{} == ''", ".replace('a', 'aaaaaaaaaaaaaaaa')".repeat(9)))),
    (WORK, |own| {
        let large = format!("'a'{}", ".replace('a', 'aaaaaaaaaaaaaaaa')".repeat(5));
        let variables = (0..100).map(|at| json!({ "name": format!("a{at}"), "expression": large }));
        cel_with(own, "true", &variables.collect());
    }),
];

/// Doubles a value fifty times with `link`, in which `@` is the value before.
fn rego(project: &Project, link: &str, function: &str) {
    let mut rego = "package a\nviolation[{\"msg\": \"no\"}] {\na0 := \"ab\"\n".to_owned();
    for at in 0..50 {
        writeln!(rego, "a{} := {}", at + 1, link.replace('@', &format!("a{at}"))).unwrap();
    }
    let template = json!({
        "crd": { "spec": { "names": { "kind": "A" } } },
        "targets": [{ "rego": format!("{rego}{function}(a50)\n}}") }],
    });
    let policy = [
        object("templates.gatekeeper.sh/v1", "ConstraintTemplate", &template),
        object("constraints.gatekeeper.sh/v1beta1", "A", &json!({})),
    ];
    beside_a_pod(project, &policy);
}

fn cel(project: &Project, expression: &str) {
    cel_with(project, expression, &json!([]));
}

fn cel_with(project: &Project, expression: &str, variables: &Value) {
    let version = "admissionregistration.k8s.io/v1";
    let all = json!({ "apiGroups": ["*"], "apiVersions": ["*"], "operations": ["*"], "resources": ["pods"] });
    let spec = json!({
        "matchConstraints": { "resourceRules": [all] },
        "variables": variables,
        "validations": [{ "expression": expression }],
    });
    let binding = json!({ "policyName": "a", "validationActions": ["Deny"] });
    let policy = [
        object(version, "ValidatingAdmissionPolicy", &spec),
        object(version, "ValidatingAdmissionPolicyBinding", &binding),
    ];
    beside_a_pod(project, &policy);
}

fn object(version: &str, kind: &str, spec: &Value) -> String {
    json!({ "apiVersion": version, "kind": kind, "metadata": { "name": "a" }, "spec": spec })
        .to_string()
}

fn beside_a_pod(project: &Project, policy: &[String]) {
    let pod = object("v1", "Pod", &json!({ "containers": [{ "name": "a", "image": "a" }] }));
    project.write("a.yaml", format!("---\n{}\n---\n{pod}", policy.join("\n---\n")));
}

#[test]
fn a_policy_that_overruns_on_one_object_is_undecided_for_all() {
    let project = healthy();
    let doubling = ".map(a, a + a)".repeat(30);
    cel(&project, &format!("object.metadata.name == 'p20' ? ['ab']{doubling} == [] : false"));
    for at in 10..30 {
        let pod = object("v1", "Pod", &json!({ "containers": [{ "name": "b", "image": "b" }] }));
        project.write(&format!("p{at}.yaml"), pod.replace("\"a\"", &format!("\"p{at}\"")));
    }
    let report = steady_report(&project);
    let refusals = |list| items(&report[list]).filter(|own| own["rule"] == "pod-denied").count();
    assert_eq!((refusals("findings"), refusals("undecided")), (0, 21));
}

#[test]
fn policies_past_a_limit_are_undecided() {
    assert_all_refused(EXCESSES);
}
