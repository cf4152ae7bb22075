//! Times `seaworthy check` and `opa eval` on the same workloads and the same five policies.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::measure::Cost;
use super::{Aim, Build, json_of, print_ratio};
use crate::oracles::OPA;

const WORKLOADS_PER_FILE: usize = 50;

#[derive(clap::Args)]
pub(crate) struct Options {
    #[arg(long, default_value_t = 5000)]
    workloads: usize,

    #[command(flatten)]
    build: Build,
}

/// A built-in definition of Azure Policy, and the body of a Rego rule that means the same.
struct Policy {
    name: &'static str,
    definition: &'static str,
    parameter: Option<(&'static str, &'static str)>,
    body: &'static str,
}

const POLICIES: [Policy; 5] = [
    Policy {
        name: "privileged",
        definition: "95edb821-ddaf-4404-9732-666045e056b4",
        parameter: None,
        body: "c.securityContext.privileged",
    },
    Policy {
        name: "escalation",
        definition: "1c6e92c9-99f0-4e55-9cf2-0c234dc48f99",
        parameter: None,
        body: r#"object.get(c.securityContext, "runAsUser", pod.securityContext.runAsUser) != 0
  not c.securityContext.allowPrivilegeEscalation == false"#,
    },
    Policy {
        name: "readonly",
        definition: "df49d893-a74c-421d-bc95-c663042e5b80",
        parameter: None,
        body: "not c.securityContext.readOnlyRootFilesystem == true",
    },
    Policy {
        name: "images",
        definition: "febd0533-8e55-448f-b837-bd0e06f16469",
        parameter: Some(("allowedContainerImagesRegex", "^registry[.]example[.]com/")),
        body: "not regex.match(input.parameters.allowedContainerImagesRegex, c.image)",
    },
    Policy {
        name: "probes",
        definition: "b1a9997f-2883-4f12-bdff-2280f99b5915",
        parameter: None,
        body: r#"probe := ["livenessProbe", "readinessProbe"][_]
  not c[probe]"#,
    },
];

const CLUSTER: &str = r#"resource "azurerm_resource_group" "main" {
  name     = "benchmark"
  location = "westeurope"
}

resource "azurerm_kubernetes_cluster" "main" {
  name                 = "benchmark"
  location             = azurerm_resource_group.main.location
  resource_group_name  = azurerm_resource_group.main.name
  dns_prefix           = "benchmark"
  azure_policy_enabled = true
  default_node_pool {
    name       = "system"
    vm_size    = "Standard_D4s_v5"
    node_count = 3
  }
  identity { type = "SystemAssigned" }
}
"#;

pub(crate) fn run(options: &Options) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let [azure, own, opa] = ["azure", "own", "opa"].map(|name| scratch.path().join(name));
    let workloads: Vec<_> = (0..options.workloads).map(workload).collect();
    for folder in [&azure, &own] {
        fs::create_dir(folder)?;
        fs::write(folder.join("cluster.tf"), CLUSTER)?;
        for (index, some) in workloads.chunks(WORKLOADS_PER_FILE).enumerate() {
            fs::write(folder.join(format!("apps-{index}.yaml")), some.join("---\n"))?;
        }
    }
    fs::write(azure.join("policy.tf"), POLICIES.map(|own| own.assignment()).concat())?;
    fs::write(own.join("policy.yaml"), POLICIES.map(|own| own.manifests()).concat())?;

    let programs = options.build.programs()?;
    let mut opa = opa_command(&opa, &workloads)?;
    let answer = json_of(&mut opa)?;
    let denied = answer.as_array().map_or(0, Vec::len);
    ensure!(denied > 0, "OPA denies no workload: {answer}");
    println!("{} workloads, of which {denied} are denied", options.workloads);
    let theirs = Cost::of(&opa, &[0])?.print("opa eval");
    for (what, folder, aim) in [("built-in definitions", &azure, 10.0), ("users' Rego", &own, 2.0)]
    {
        let report = programs.report(folder)?;
        let findings = report["findings"].as_array().into_iter().flatten();
        let found = findings.filter(|own| own["rule"] == "pod-denied").count();
        ensure!(found == denied, "with {what}, seaworthy denies {found} workloads");
        let ours = Cost::of(programs.check(folder).args(["--format", "json"]), &[1])?.print(what);
        print_ratio("speed over OPA", theirs.time_over(ours), Aim::AtLeast(aim));
    }
    Ok(())
}

/// One process that reads the workloads and names those with a violation.
fn opa_command(folder: &Path, workloads: &[String]) -> Result<Command> {
    fs::create_dir(folder)?;
    let mut driver = "package driver\n".to_owned();
    for policy in &POLICIES {
        fs::write(folder.join(format!("{}.rego", policy.name)), policy.rego())?;
        let (name, parameters) = (policy.name, policy.parameters(|value| value.into()));
        writeln!(
            driver,
            r#"denied[workload.metadata.name] {{
  workload := input[_]
  data.{name}.violation[_] with input as {{"review": {{"object": workload.spec.template}}, "parameters": {parameters}}}
}}"#
        )?;
    }
    fs::write(folder.join("driver.rego"), driver)?;
    let items =
        workloads.iter().map(|own| ["- ", &own.trim_end().replace('\n', "\n  "), "\n"].concat());
    let input = folder.with_extension("yaml");
    fs::write(&input, items.collect::<String>())?;
    let mut opa = Command::new(OPA.locate()?);
    opa.args(["eval", "--v0-compatible", "--format=raw", "data.driver.denied", "--data"]);
    opa.arg(folder).arg("--input").arg(input);
    Ok(opa)
}

impl Policy {
    fn parameters(&self, spell: fn(&str) -> Value) -> Value {
        Value::Object(self.parameter.iter().map(|(key, own)| ((*key).into(), spell(own))).collect())
    }

    fn rego(&self) -> String {
        let Self { name, body, .. } = self;
        format!(
            r#"package {name}

pod := input.review.object.spec

containers[c] {{ c := pod.containers[_] }}
containers[c] {{ c := pod.initContainers[_] }}

violation[{{"msg": msg}}] {{
  c := containers[_]
  {body}
  msg := sprintf("container %v breaks the policy {name}", [c.name])
}}
"#
        )
    }

    fn manifests(&self) -> String {
        let (name, kind) = (self.name, self.name.to_uppercase());
        let target = json!({"target": "admission.k8s.gatekeeper.sh", "rego": self.rego()});
        let parameters = self.parameters(|value| value.into());
        format!(
            r#"---
apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {{name: {name}}}
spec: {{crd: {{spec: {{names: {{kind: {kind}}}}}}}, targets: [{target}]}}
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: {kind}
metadata: {{name: {name}}}
spec: {{match: {{kinds: [{{apiGroups: [""], kinds: [Pod]}}]}}, parameters: {parameters}}}
"#
        )
    }

    fn assignment(&self) -> String {
        let Self { name, definition, .. } = self;
        let mut parameters = self.parameters(|value| json!({"value": value}));
        parameters["effect"] = json!({"value": "Deny"});
        format!(
            r#"resource "azurerm_resource_group_policy_assignment" "{name}" {{
  name                 = "{name}"
  resource_group_id    = azurerm_resource_group.main.id
  policy_definition_id = "/providers/Microsoft.Authorization/policyDefinitions/{definition}"
  parameters           = jsonencode({parameters})
}}
"#
        )
    }
}

/// No two have the same names, image or user. One in a hundred is denied.
fn workload(index: usize) -> String {
    let (team, user, is_read_only) = (index % 40, 1000 + index, !index.is_multiple_of(100));
    format!(
        "apiVersion: apps/v1
kind: Deployment
metadata:
  name: app-{index}
  namespace: team-{team}
spec:
  replicas: 2
  selector:
    matchLabels:
      app: app-{index}
  template:
    metadata:
      labels:
        app: app-{index}
    spec:
      securityContext:
        runAsUser: {user}
      containers:
        - name: app-{index}
          image: registry.example.com/app-{index}:1.{team}.0
          ports:
            - containerPort: 8080
          resources:
            limits:
              memory: 256Mi
          livenessProbe:
            tcpSocket:
              port: 8080
          readinessProbe:
            tcpSocket:
              port: 8080
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: {is_read_only}
"
    )
}
