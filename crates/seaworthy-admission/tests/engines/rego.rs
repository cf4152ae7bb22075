use crate::{PODS, constraint, container, deployment, verdict};

const OWN: &str = include_str!("../policies/rego.yaml");

fn on_container(rules: &str, members: &str) -> String {
    verdict(&[&constraint(rules, PODS), &container(members)])
}

#[test]
fn the_differences_of_regorus_are_closed() {
    let verdict = verdict(&[
        OWN,
        &deployment("hostPID: true, containers: [{name: a, image: 'a:latest'}, {name: b}]"),
    ]);
    let said: Vec<_> =
        verdict.lines().filter_map(|line| line.strip_prefix("Deny Pods: [quirks] ")).collect();
    let expected = [
        "bracket",
        "chained function",
        "negated equality",
        "re_match",
        "second body",
        "too few: true %!v(MISSING)",
    ];
    assert_eq!(said, expected);
}

#[test]
fn an_unknown_that_the_parameters_keep_out_of_reach_spoils_nothing() {
    let verdict = verdict(&[OWN, &container("image: '?', env: [{name: A, value: '?'}]")]);
    assert!(
        verdict.contains("[hardened] app must set allowPrivilegeEscalation to false"),
        "{verdict}"
    );
    // This one exempts some images.
    assert!(!verdict.contains("[non-root]") && verdict.contains("undecided: a variable"));
}

#[test]
fn an_unknown_that_may_be_read_is_undecided() {
    let tests = [
        "c.securityContext.privileged",
        "not c.securityContext.privileged",
        "c[_].privileged",
        r#"object.get(c, "securityContext", {}) == {}"#,
        r#"contains(sprintf("%v", [c]), "privileged")"#,
        "walk(pod, [_, true])",
        "count([key | c.securityContext[key]]) > 0",
        "[1 | c.name == name][0]; name = c.securityContext.x",
        "c.securityContext.x with input.parameters as {}",
    ];
    for test in tests {
        let rules =
            format!(r#"violation[{{"msg": "no"}}] {{ c := pod.spec.containers[_]; {test} }}"#);
        assert_eq!(on_container(&rules, "securityContext: '?'"), "undecided: a variable", "{test}");
    }
}

#[test]
fn an_unknown_that_is_only_shown_is_named_as_such() {
    let rules = r#"violation[{"msg": sprintf("not %v", [pod.spec.containers[_].image])}] { true }"#;
    assert_eq!(on_container(rules, "image: '?'"), "Deny Pods: [rule] not (unknown)");
}

#[test]
fn pods_that_look_alike_keep_their_own_messages() {
    let rules =
        r#"violation[{"msg": sprintf("%v", [c.image])}] { c := pod.spec.containers[_]; c.tty }"#;
    assert_eq!(on_container(rules, "image: a"), "");
    assert_eq!(on_container(rules, "image: a, tty: true"), "Deny Pods: [rule] a");
    assert_eq!(on_container(rules, "image: b, tty: true"), "Deny Pods: [rule] b");
}

#[test]
fn a_secret_does_not_get_into_a_message() {
    let rules = r#"violation[{"msg": upper(pod.spec.containers[_].env[_].value)}] { true }"#;
    assert_eq!(on_container(rules, "env: [{name: A, value: plain}]"), "Deny Pods: [rule] PLAIN");
    for variable in ["{name: A, value: secret-word}", "{name: DB_PASSWORD, value: plain}"] {
        assert!(on_container(rules, &format!("env: [{variable}]")).contains("withheld"));
    }
    let leak = constraint(r#"violation[{"msg": base64.decode(pod.data[_])}] { true }"#, "");
    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {key: word}}";
    assert!(verdict(&[&leak, secret]).contains("withheld"));
}

#[test]
fn what_the_engine_cannot_answer_is_undecided() {
    let cases = [
        (r#"not external_data({"provider": "p"})"#, "external_data needs data from outside"),
        (r#"not http.send({"url": "x"})"#, "http.send needs data from outside"),
        ("time.now_ns() > 0", "time.now_ns needs data from outside"),
        ("not no.such_function(1)", "could not find function no.such_function (rego, line 3)"),
        ("1 +", "cannot be compiled"),
        ("data.inventory.cluster with input as {}", "both replaces its input"),
        ("a := numbers.range(1, 2000); a[_] + a[_] + a[_] < 0", "limit of 600 ms"),
        ("count(numbers.range(1, 10000000000)) > 0", "limit of 32 MiB"),
        (r#"not count(net.cidr_expand("0.0.0.0/0"))"#, "limit of 32 MiB"),
        ("bits.lsh(1, 4000000000) > 0", "limit of 32 MiB"),
        (r#"a := sprintf("%9999d", [1]); not replace(a, " ", a)"#, "limit of 32 MiB"),
    ];
    for (body, reason) in cases {
        let verdict =
            on_container(&format!(r#"violation[{{"msg": "no"}}] {{ {body} }}"#), "image: app");
        assert!(verdict.starts_with("undecided") && verdict.contains(reason), "{verdict}");
    }
}

#[test]
fn a_key_that_the_caller_gives_narrows_what_a_rule_reads() {
    let rules = r#"violation[{"msg": msg}] { found[{"msg": msg, "list": "containers"}] }
                   found[{"msg": msg, "list": list}] { msg := pod.spec[list][_].name }"#;
    let workload = deployment("priority: '?', containers: [{name: app}]");
    assert_eq!(verdict(&[&constraint(rules, PODS), &workload]), "Deny Pods: [rule] app");
}
