//! No connection is opened, and no program of the input is run. The real Helm and Kustomize are
//! held to that by `cargo xtask conformance charts`.

use std::io::ErrorKind;
use std::net::TcpListener;

use seaworthy_loopback::Programs;

use crate::project::{Project, Run};

const TERRAFORM: &str = r#"
terraform {
  backend "http" { address = "URL/state" }
}
module "archive" { source = "URL/module.zip" }
module "git" { source = "git::URL/module.git" }
module "registry" { source = "HOST/acme/aks/azurerm" }
provider "helm" {
  kubernetes = { host = "URL", exec = { command = "./planted" } }
}
data "http" "a" { url = "URL" }
data "external" "a" { program = ["./planted"] }
data "terraform_remote_state" "a" {
  backend = "http"
  config  = { address = "URL/state" }
}
resource "terraform_data" "a" {
  input = [data.http.a.response_body, data.external.a.result, data.terraform_remote_state.a.outputs]
  provisioner "local-exec" { command = "./planted" }
}
resource "helm_release" "remote" {
  name       = "remote"
  repository = "URL"
  chart      = "app"
}
resource "helm_release" "local" {
  name              = "local"
  chart             = "../chart"
  dependency_update = true
  postrender        = { binary_path = "./planted" }
}
"#;

const POLICY: &str = r#"
apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: asks}
spec:
  crd: {spec: {names: {kind: Asks}}}
  targets:
    - target: admission.k8s.gatekeeper.sh
      rego: |
        package asks
        violation[{"msg": "no"}] { http.send({"method": "get", "url": "URL"}).status_code == 200 }
---
{apiVersion: constraints.gatekeeper.sh/v1beta1, kind: Asks, metadata: {name: asks}}
---
{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: HOST/a}]}}
"#;

const KUSTOMIZATIONS: [&str; 11] = [
    "resources: [\"URL/pod.yaml\"]",
    "components: [\"git@HOST:acme/shop\"]",
    "reſources: [\"URL/pod.yaml\"]",
    "namePrefix: a\n# \u{85}resources: [\"URL/pod.yaml\"]",
    "patches: [{path: \"URL/patch.yaml#\\n\"}]",
    "patches: [{path: !!binary cGF0Y2gueWFtbA==}]",
    "secretGenerator: [{name: a, files: [\"key=URL/file\"]}]",
    "helmCharts: [{name: app, repo: \"URL\"}]",
    "generators: [../plugin.txt]",
    "transformers: [\"apiVersion: builtin\\nkind: PatchTransformer\\npath: URL/patch.yaml\"]",
    "resources: [../k0]",
];

const PLUGIN: &str = "apiVersion: example.com/v1\nkind: Plugin\nmetadata:\n  name: a\n  annotations:\n    config.kubernetes.io/function: 'exec: {path: ./planted}'\n";

const NAMES: [&str; 9] =
    ["aws", "az", "git", "helm", "kubectl", "kustomize", "planted", "terraform", "tofu"];

struct Trap {
    project: Project,
    listener: TcpListener,
    /// Each of them only logs how it was called.
    programs: Programs,
}

impl Trap {
    fn new() -> Self {
        let (project, listener) =
            (Project::from_base("small"), TcpListener::bind("127.0.0.1:0").unwrap());
        listener.set_nonblocking(true).unwrap();
        let host = listener.local_addr().unwrap().to_string();
        let aimed = |text: &str| text.replace("URL", "http://HOST").replace("HOST", &host);
        project
            .write("infra/trap.tf", aimed(TERRAFORM))
            .write("policy.yaml", aimed(POLICY))
            .write("plugin.txt", PLUGIN)
            .write("chart/Chart.yaml", "name: app")
            .write(
                "other/Chart.yaml",
                aimed("{name: b, dependencies: [{name: c, repository: \"URL\"}]}"),
            );
        for (number, text) in KUSTOMIZATIONS.iter().enumerate() {
            project.write(&format!("k{number}/kustomization.yaml"), aimed(text));
        }
        let script =
            format!("echo \"${{0##*/}} $HELM_PLUGINS $*\" >> '{}/log'", project.path().display());
        let programs = Programs::with(NAMES[0], &script);
        NAMES[1..].iter().for_each(|name| programs.add(name, &script));
        for name in NAMES {
            for folder in [".", "infra"] {
                let link = project.path().join(folder).join(name);
                std::os::unix::fs::symlink(programs.path().join(name), link).unwrap();
            }
        }
        Self { project, listener, programs }
    }

    /// The calls that a command line leads to.
    fn calls(&self, line: &str, path: &str) -> Vec<String> {
        let mut command =
            self.project.write("log", "").command(&line.split(' ').collect::<Vec<_>>());
        let run = Run::of(
            command
                .env("PATH", path)
                .env("HELM_PLUGINS", self.project.path())
                .timeout(std::time::Duration::from_mins(2)),
        );
        assert!(run.status == 0 || line.contains("--get"), "{line}: {}{}", run.stdout, run.stderr);
        let connection = self.listener.accept().map(drop).map_err(|error| error.kind());
        assert_eq!(connection, Err(ErrorKind::WouldBlock), "{line} opens a connection");
        self.project.read("log").lines().map(str::to_owned).collect()
    }
}

#[test]
fn only_helm_is_run_and_only_to_render_a_copy() {
    let trap = Trap::new();
    let path = trap.programs.path().to_str().unwrap();
    for line in ["check", "check --fix --unsafe-fixes", "inspect"] {
        let calls = trap.calls(line, path);
        assert!(!calls.is_empty(), "{line} renders nothing");
        for call in calls {
            let words: Vec<_> = call.split(' ').collect();
            assert!(
                matches!(words[..], ["helm", plugins, "template", .., "./chart"] if plugins.ends_with("/nothing")),
                "{call}"
            );
            assert!(
                !["--post-renderer", "--dependency", "--enable-dns"]
                    .iter()
                    .any(|flag| call.contains(flag)),
                "{call}"
            );
        }
    }
    trap.project.write("plain/kustomization.yaml", "resources: []");
    let calls = trap.calls("check", path);
    let builds: Vec<_> = calls.iter().filter(|call| call.starts_with("kustomize")).collect();
    assert!(matches!(builds[..], [only] if only.ends_with("/nothing build .")), "{builds:?}");
}

#[test]
fn a_relative_path_finds_no_program_among_the_files() {
    let trap = Trap::new();
    trap.project.write("plain/kustomization.yaml", "resources: []");
    for line in ["check", "check --get-modules", "check --get-charts"] {
        assert_eq!(trap.calls(line, ".::infra"), [""; 0], "{line}");
    }
}
