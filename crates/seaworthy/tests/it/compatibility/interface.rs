//! The commands, their flags and their JSON; the names of rules; the exit statuses.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{shape, stored};
use crate::case::{items, text};
use crate::project::Project;

/// It needs a cloud, and is pinned in `promotion::aks_promote`.
const PINNED_ELSEWHERE: &str = "upgrade promote";

/// Every command with its help, the program itself first.
fn helps() -> Vec<(String, String)> {
    let (project, mut helps, mut pending) = (Project::empty(), Vec::new(), vec![String::new()]);
    while let Some(command) = pending.pop() {
        let words: Vec<_> = command.split_whitespace().chain(["--help"]).collect();
        let help = project.run(&words).stdout.replace("seaworthy.exe", "seaworthy");
        let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
        let names = listed.map_while(|line| line.strip_prefix("  ")?.split(' ').next());
        let names = names.filter(|name| !matches!(*name, "" | "help"));
        pending.extend(names.map(|name| format!("{command} {name}").trim().to_owned()));
        helps.push((command, help));
    }
    helps
}

#[test]
fn the_help_of_every_command() {
    for (command, help) in helps() {
        insta::assert_snapshot!(format!("help {command}").trim().replace(' ', "_"), help);
    }
}

fn example(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples").join(name)
}

/// It fills most lists that the commands print. The tests of `doctor`, `generate` and the calendar
/// pin what stands in the others.
fn furnished() -> Project {
    let project = Project::empty();
    let bases = crate::project::cases_folder().join("bases");
    for base in ["aks", "eks", "eks-snapshot"] {
        project.copy_from(&bases.join(base), base);
    }
    project.copy_from(&example("staged-node-images"), "images");
    project.copy_from(&stored::folder("snapshot", 1), "snapshots");
    project.copy_from(&stored::folder("spec", 1), "specs");
    project
        .replace("aks/network.tf", ", 7, 0)", ", 9, 0)")
        .replace("aks/workloads/orders.yaml", "Escalation: false", "Escalation: true")
        .replace(
            "aks/cluster.tf",
            "max_pods       = 30",
            "max_pods       = 30\n    zones = var.zones",
        )
        .replace("aks/environments/staging.tfvars", "address_space", "# address_space");
    project
}

#[test]
fn the_json_of_every_command() {
    let commands: [(&str, &[&str]); 11] = [
        ("check", &["aks", "eks"]),
        ("inspect", &["aks", "eks"]),
        ("doctor", &["snapshots/eks.json", "eks-snapshot/snapshot.json"]),
        (
            "addresses",
            &[
                "--cloud aks --nodes 3..9 --within 10.0.0.0/16",
                "--cloud aks --nodes 900 --within 10.0.0.0/28",
            ],
        ),
        ("explain", &["no-egress"]),
        ("generate", &["specs/small.yaml --out out", "aks/workloads/orders.yaml --out out"]),
        ("upgrade calendar", &["aks"]),
        ("upgrade status", &["images/staging.json images/prod.json"]),
        ("upgrade gate", &["--from images/staging.json --to images/prod.json"]),
        ("upgrade history", &["images/staging.json images/prod.json"]),
        (PINNED_ELSEWHERE, &[]),
    ];
    let reporting = helps().into_iter().filter(|(_, help)| help.contains("--format <"));
    assert_eq!(
        reporting.map(|(command, _)| command).collect::<BTreeSet<_>>(),
        commands.iter().map(|(command, _)| (*command).to_owned()).collect(),
    );
    let project = furnished();
    for (command, runs) in commands.into_iter().filter(|(own, _)| *own != PINNED_ELSEWHERE) {
        let documents = runs.iter().map(|arguments| {
            let line = format!("{command} {arguments} --format json");
            let document = project.run(&line.split(' ').collect::<Vec<_>>()).json();
            assert_eq!(document["version"], 1, "{line}");
            document
        });
        let shapes = shape(&documents.collect::<Value>());
        let lines: Vec<_> = shapes.lines().skip(1).map(|line| &line["[]".len()..]).collect();
        insta::assert_snapshot!(format!("json_{}", command.replace(' ', "_")), lines.join("\n"));
    }
}

/// Types alone would let a value change its meaning: a line, a path, a spelling or an order.
#[test]
fn the_values_of_a_check_on_each_cloud() {
    let aks = Project::empty();
    aks.copy_from(&example("aks-cannot-upgrade"), "infra");
    let eks = Project::from_base("eks");
    eks.replace("network.tf", "hostnames = true", "hostnames = false");
    for (cloud, project) in [("aks", aks), ("eks", eks)] {
        let run = project.run(&["check", "--format", "json"]);
        assert_eq!(run.status, 1, "{}", run.stderr);
        insta::assert_snapshot!(format!("values_check_{cloud}"), run.stdout);
    }
}

#[test]
fn the_names_of_the_rules() {
    let listed = Project::empty().run(&["explain", "--list", "--format", "json"]).json();
    let mut names: Vec<_> = items(&listed["rules"]).map(|rule| text(&rule["rule"])).collect();
    names.sort_unstable();
    insta::assert_snapshot!("rules", names.join("\n"));
}

/// Those from 4 on need a cloud, and each has its test in `promotion`.
#[test]
fn the_exit_statuses() {
    let project = furnished();
    project.write("empty/main.tf", "").write("broken/main.tf", "resource \"aws_eks_cluster\" {");
    for (line, status) in [
        ("check eks", 0),
        ("check aks", 1),
        ("check eks-snapshot --fail-on warning", 0),
        ("check snapshots/aks.json --fail-on undecided", 1),
        ("check --no-such-flag", 2),
        ("check absent", 2),
        ("check broken", 2),
        ("check empty", 3),
        ("inspect aks", 0),
        ("doctor snapshots/eks.json", 1),
        ("addresses --cloud aks --nodes 900 --within 10.0.0.0/28", 1),
        ("explain no-egres", 2),
        ("generate specs/small.yaml --out out --diff", 1),
        ("generate specs/small.yaml --out out", 0),
        ("generate eks/cluster.tf --out out", 2),
    ] {
        let run = project.run(&line.split(' ').collect::<Vec<_>>());
        assert_eq!(run.status, status, "{line}\n{}{}", run.stdout, run.stderr);
    }
}
