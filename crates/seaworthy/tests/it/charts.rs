//! What is given to Helm, seen by a stand-in that renders nothing.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::project::{Project, Run};

const RELEASE: &str = r#"
variable "token" {
  default   = "hunter2"
  sensitive = true
}
resource "helm_release" "app" {
  name          = "app"
  chart         = "./chart"
  set           = [{ name = "replicas", value = 2 }, { name = "key", value = var.token }]
  set_sensitive = [{ name = "other", value = "swordfish" }]
}
"#;

fn project() -> Project {
    let project = Project::from_base("aks");
    let log = project.path().join("log");
    let script = format!("#!/bin/sh\nread -r values\necho \"$* $values\" >> '{}'\n", log.display());
    project.write("bin/helm", script).write("chart/Chart.yaml", "name: app");
    fs::set_permissions(project.path().join("bin/helm"), fs::Permissions::from_mode(0o755))
        .unwrap();
    project
}

fn check(project: &Project, arguments: &[&str]) -> Run {
    Run::of(project.command(arguments).env("PATH", project.path().join("bin")))
}

#[test]
fn a_chart_is_rendered_once_for_all_environments_and_for_the_version_asked() {
    let project = project();
    check(&project, &["check", "--chart", "chart", "--kubernetes", "1.36"]);
    let log = project.read("log");
    assert_eq!(log.lines().count(), 1, "{log}");
    assert!(log.contains("--kube-version 1.36.0"), "{log}");
}

#[test]
fn sensitive_settings_never_reach_helm() {
    let project = project();
    check(project.write("release.tf", RELEASE), &["check"]);
    let log = project.read("log");
    assert!(log.contains("--set=replicas=2"), "{log}");
    assert!(!log.contains("hunter2") && !log.contains("swordfish"), "{log}");
}

#[test]
fn a_link_that_leaves_the_repository_is_not_followed() {
    let (project, elsewhere) = (project(), Project::empty());
    symlink(elsewhere.write("private", "x").path().join("private"), project.path().join("chart/a"))
        .unwrap();
    let run = check(&project, &["check", "--verbose"]);
    assert!(run.stdout.contains("chart/a cannot be read: it lies outside"), "{}", run.stdout);
    assert_eq!(project.read("log"), "");
}
