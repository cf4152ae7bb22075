//! No sensitive value is in anything that a command prints or stores.

use rayon::prelude::*;

use super::FORMATS;
use crate::project::{Project, Run};

/// Every secret has one of these. The last two are the first in Base64, and a range.
const SIGNS: [&str; 3] = ["hunter", "ahvudgvy", "10.177."];

const SENSITIVE: &str = r#"
variable "from_file" { sensitive = true }
variable "from_flag" { sensitive = true }
variable "from_environment" { sensitive = true }
variable "from_configuration" { sensitive = true }
variable "by_default" {
  default   = "hunter2"
  sensitive = true
}
"#;

const DERIVED: &str = r#"
resource "terraform_data" "derived" {
  input = {
    all     = [var.from_file, var.from_flag, var.from_environment, var.from_configuration]
    encoded = [base64encode(var.by_default), jsonencode([var.by_default]), upper(var.by_default)]
    keyed   = keys({ (var.by_default) = 1 })
    looped  = "%{for own in [var.by_default]}${own}%{endfor}"
    marked  = sensitive("hunter2")
  }
}
resource "terraform_data" "failing" {
  for_each = toset([var.by_default])
  input    = [file(var.by_default), tonumber(var.by_default), { a = 1 }[var.by_default]]
}
module "named" { source = var.by_default }
module "private" { source = "git::https://me:hunter2@example.com/a.git?sshkey=hunter2" }
output "secret" { value = var.by_default }
resource "helm_release" "app" {
  name          = "app"
  chart         = "app"
  set_sensitive = [{ name = "key", value = "hunter2" }]
}
resource "kubernetes_manifest" "secret" {
  manifest = { apiVersion = "v1", kind = "Secret", metadata = { name = "a" }, data = { a = "aHVudGVy" } }
}
resource "kubectl_manifest" "secret" {
  yaml_body = "{apiVersion: v1, kind: Secret, metadata: {name: b}, stringData: {a: hunter2}}"
}
"#;

/// All on the line of a finding.
const MANIFESTS: &str = "{apiVersion: v1, kind: List, items: [\
    {apiVersion: v1, kind: Secret, metadata: {name: c}, data: {a: aHVudGVy}, stringData: {b: hunter2}}, \
    {apiVersion: v1, kind: Secret, metadata: {name: e}, data: [hunter2], stringData: {b: {c: hunter2}}}, \
    {apiVersion: batch/v1beta1, kind: CronJob, metadata: {name: d}, env: [{name: DB_PASSWORD, value: hunter2}]}]}";

/// Each command must show `proof`, so that the secret had its chance.
#[track_caller]
fn assert_hidden(build: impl Fn() -> Project + Sync, flags: &[&str], proof: &str) {
    let mut lines = FORMATS.map(|format| format!("check --verbose --format {format}")).to_vec();
    lines.extend(
        [
            "inspect",
            "inspect --format json",
            "upgrade calendar",
            "check --diff --unsafe-fixes",
            "check --fix --unsafe-fixes",
            "check --baseline accepted.json --update-baseline",
        ]
        .map(String::from),
    );
    lines.par_iter().for_each(|line| {
        let project = build();
        let mut command =
            project.command(&line.split(' ').chain(flags.iter().copied()).collect::<Vec<_>>());
        let run = Run::of(command.env("TF_VAR_from_environment", "hunter2"));
        let all = [run.stdout, run.stderr, project.read("accepted.json")].concat();
        assert!(!line.ends_with("--format text") || all.contains(proof), "no {proof:?} in\n{all}");
        assert!(!all.contains("Usage:"), "{line}: {all}");
        let leak =
            all.lines().find(|own| SIGNS.iter().any(|sign| own.to_lowercase().contains(sign)));
        assert_eq!(leak, None, "{line}");
    });
}

fn with_secrets(base: &str, folder: &str) -> Project {
    let project = Project::from_base(base);
    project.write(&format!("{folder}/secrets.tf"), SENSITIVE);
    project
}

#[test]
fn a_secret_from_any_source_stays_out_of_whatever_is_made_of_it() {
    let build = || {
        let project = with_secrets("small", "infra");
        let vars =
            r#"{ from_configuration = "hunter2", from_flag = "hunter3", pods = "10.244.0.0/24" }"#;
        project
            .write("infra/derived.tf", DERIVED)
            .write("infra/terraform.tfvars.json", r#"{"from_file": "hunter2", "nodes": 4}"#)
            .write("seaworthy.toml", format!("roots.infra.environments.prod.vars = {vars}"))
            .write("objects.yaml", MANIFESTS);
        project
    };
    assert_hidden(build, &["--var", "from_flag=hunter2"], "from_flag = [redacted]");
}

#[test]
fn a_finding_that_rests_on_a_secret_withholds_its_figures() {
    let build = || {
        let project = with_secrets("small", "infra");
        project.replace("infra/main.tf", "= var.pods", "= cidrsubnet(var.from_flag, 8, 1)");
        project
    };
    assert_hidden(build, &["--var", "from_flag=10.177.0.0/16"], "the figures are withheld");
}

#[test]
fn a_secret_in_a_name_stays_out_of_messages_and_commands() {
    let azure = || {
        let project = with_secrets("aks", ".");
        project
            .replace("network.tf", "shop-${var.stage}", "${var.by_default}-${var.stage}")
            .replace("cluster.tf", "shop-${var.stage}", "${var.by_default}-${var.stage}")
            .replace("workloads/orders.yaml", "Escalation: false", "Escalation: true")
            .write("access.tf", "");
        project
    };
    assert_hidden(azure, &[], "az policy assignment update");
    let aws = || {
        let project = with_secrets("eks", ".");
        project
            .write("old.tf", "resource \"aws_eks_cluster\" \"old\" { name = var.by_default }")
            .replace("node.tftpl", "${cluster.endpoint}", "${old}")
            .replace(
                "cluster.tf",
                "    cidr    =",
                "    old = aws_eks_cluster.old.endpoint\n    cidr =",
            )
            .replace("cluster.tf", "\"m6i.large\"", "\"${var.from_environment}.large\"");
        project
    };
    assert_hidden(aws, &[], "the endpoint of another cluster");
}

#[test]
fn a_syntax_error_does_not_repeat_the_secret_on_its_line() {
    let build = || {
        let project = with_secrets("small", "infra");
        project
            .replace("infra/main.tf", "name = \"main\"", "name = var.from_file")
            .write("infra/dev.tfvars", "from_file = hunter2")
            .write("infra/prod.tfvars", "from_file = \"hunter2\\q\" hunter2")
            .write("infra/test.tfvars.json", "{\"from_file\": hunter2}")
            .write("secret.yaml", "apiVersion: v1\nkind: Secret\nstringData:\n  a: *hunter2\n")
            .write("seaworthy.toml", "roots.infra.environments.prod.vars = \"from_file=hunter2\"");
        project
    };
    assert_hidden(build, &[], "the value of var.from_file is malformed");
}

#[cfg(unix)]
#[test]
fn a_kustomization_keeps_its_own_secrets_and_those_of_its_files() {
    let built = |kind: &str, api: &str, origin: &str| {
        let annotations = format!("annotations: {{config.kubernetes.io/origin: 'path: {origin}'}}");
        format!(
            "echo \"--- {{apiVersion: {api}, kind: {kind}, metadata: {{name: a, {annotations}}}}}\"\n"
        )
    };
    let project = Project::from_base("small");
    let file = project.path().canonicalize().unwrap().join("k/objects.yaml").display().to_string();
    let objects = [("Secret", "v1"), ("CronJob", "batch/v1beta1")];
    let programs = seaworthy_loopback::Programs::with(
        "kustomize",
        &objects.map(|(kind, api)| built(kind, api, &file)).concat(),
    );
    project
        .write("k/objects.yaml", MANIFESTS)
        .write("k/kustomization.yaml", "{secretGenerator: [{name: b, literals: [a=hunter2]}]}");
    let printed = Run::of(project.command(&["check"]).env("PATH", programs.path())).stdout;
    assert!(
        printed.contains("k/objects.yaml:1") && printed.contains("literals: [[redacted]]"),
        "{printed}"
    );
    assert!(!SIGNS.iter().any(|sign| printed.to_lowercase().contains(sign)), "{printed}");
}

#[test]
fn what_a_plan_marks_is_hidden_though_the_plan_is_one_line() {
    let build = || {
        let project = Project::empty();
        let plan: serde_json::Value =
            serde_json::from_str(&Project::from_base("planned").read("shown/plan.json")).unwrap();
        let (plan, secret) = (plan.to_string(), "correct-horse");
        assert!(plan.contains(secret));
        project.write(
            "plan.json",
            plan.replace(secret, "hunter2").replace("\"desired_size\":12", "\"desired_size\":1200"),
        );
        project
    };
    assert_hidden(build, &[], "plan.json:1:");
}

#[test]
fn what_is_passed_on_to_a_sensitive_variable_is_hidden_where_it_is_written() {
    let build = || {
        let project = Project::from_base("small");
        let call = "variable \"a\" {}\nvariable \"b\" {}\nlocals { c = { d = var.b.e } }\n\
            module \"own\" {\nsource = \"./own\"\nfirst = var.a\nsecond = local.c.d\n}";
        let module =
            "variable \"first\" { sensitive = true }\nvariable \"second\" { sensitive = true }";
        let values =
            r#"{"a": "hunter2", "b": {"e": "hunter3", "f": "plain"}, "pods": "10.244.0.0/24"}"#;
        project
            .write("infra/call.tf", call)
            .write("infra/own/main.tf", module)
            .write("infra/terraform.tfvars.json", values);
        project
    };
    assert_hidden(build, &[], r#""f": "plain""#);
}

#[test]
fn a_secret_within_a_string_or_beside_its_name_is_not_inspected() {
    let release = r#"resource "helm_release" "app" {
      values = ["db:\n  host: orders\n  password: hunter2", "url: postgres://me:hunter2@db"]
      set    = [{ name = "auth.password", value = "hunter2" }]
    }"#;
    let run = Project::empty().write("main.tf", release).run(&["inspect", "--format", "json"]);
    assert!(
        run.stdout.contains("host: orders") && !run.stdout.contains("hunter"),
        "{}",
        run.stdout
    );
}
