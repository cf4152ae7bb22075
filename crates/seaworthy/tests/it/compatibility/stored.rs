//! The files in `tests/stored`.

use std::fs;
use std::path::{Path, PathBuf};

use seaworthy_snapshot::Snapshot;
use serde_json::{Value, json};

use crate::case::{items, text};
use crate::project::{Project, Run};

const GENERATE: [&str; 4] = ["generate", "small.yaml", "--out", "out"];
const RECORD: &str = "out/.seaworthy-generated";

pub(super) fn folder(format: &str, version: u32) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/stored/{format}/{version}"))
}

/// The stored versions of a format, which have no gaps.
fn versions(format: &str) -> Vec<u32> {
    let versions: Vec<_> = (1..u32::MAX).take_while(|own| folder(format, *own).exists()).collect();
    assert!(!versions.is_empty(), "no {format} is stored");
    versions
}

fn project_of(samples: &[(&str, u32)]) -> Project {
    let project = Project::empty();
    for (format, version) in samples {
        project.copy_from(&folder(format, *version), "");
    }
    project
}

#[track_caller]
fn assert_status(run: &Run, status: i32) {
    assert_eq!(run.status, status, "{}{}", run.stdout, run.stderr);
}

fn errors(report: &Value) -> Vec<&str> {
    let errors = items(&report["findings"]).filter(|own| own["severity"] == "error");
    let mut rules: Vec<_> = errors.map(|own| text(&own["rule"])).collect();
    rules.sort_unstable();
    rules
}

/// When a format's version is raised, this fails until a sample of the new version is stored.
#[test]
fn the_version_after_the_last_that_is_stored_is_refused_by_name_whatever_its_shape() {
    let toml = "version = N\nenvironments = 3\nfiles = 3\nlater = true\n";
    let baseline = ["check", "--baseline", "a.json"];
    let formats: [(&str, &str, &str, &[&str]); 8] = [
        (
            "snapshot",
            "a.json",
            r#"{"format": "seaworthy-snapshot", "version": N, "calls": 3}"#,
            &["check"],
        ),
        (
            "snapshot",
            "a.json",
            r#"{"format": "seaworthy-snapshot", "version": N}"#,
            &["doctor", "a.json"],
        ),
        (
            "snapshot",
            "a.json",
            r#"{"format": "seaworthy-snapshot", "version": N}"#,
            &["upgrade", "status", "a.json"],
        ),
        (
            "baseline",
            "a.json",
            r#"{"format": "seaworthy-baseline", "version": N, "findings": 3}"#,
            &baseline,
        ),
        ("configuration", "seaworthy.toml", toml, &["check"]),
        ("spec", "small.yaml", "version: N\nclusters: []\n", &GENERATE),
        ("lock", "small.lock", toml, &GENERATE),
        ("record", RECORD, toml, &GENERATE),
    ];
    for (format, file, content, arguments) in formats {
        let next = versions(format).len() + 1;
        let project = project_of(&[("spec", 1)]);
        let before = project.write(file, content.replace('N', &next.to_string())).contents();
        let run = project.run(arguments);
        assert_status(&run, 2);
        let said = run.stdout + &run.stderr;
        let is_the_refusal = |line: &str| {
            line.contains(format)
                && [format!("of version {next}"), format!("not {next}")]
                    .iter()
                    .any(|own| line.contains(own))
        };
        assert!(said.lines().any(is_the_refusal), "{format}: {said}");
        assert!(project.contents() == before, "{format}: a file was changed");
    }
}

#[test]
fn every_call_of_a_snapshot_is_read() {
    let expected: [(&str, &[&str]); 2] = [
        ("aks.json", &["registry-role-missing", "role-missing"]),
        ("eks.json", &["iam-policy-missing", "kubelet-unreachable", "no-egress"]),
    ];
    for version in versions("snapshot") {
        let project = project_of(&[("snapshot", version)]);
        for (file, rules) in expected {
            let written = project.read(file);
            let stored: Value = serde_json::from_str(&written).unwrap();
            assert_eq!(stored["version"], version);
            assert_eq!(
                Snapshot::open(&written).unwrap().entries.len(),
                items(&stored["calls"]).count()
            );
            let report = project.run(&["check", file, "--format=json"]).json();
            assert_eq!(
                (errors(&report), &report["problems"]),
                (rules.to_vec(), &json!([])),
                "{file}"
            );
            assert_eq!(report["clusters"][0]["name"], stored["cluster"]["name"]);
        }
    }
}

#[test]
fn a_spec_generates_and_its_lock_loses_nothing() {
    let locked = |project: &Project, name: &str| {
        project.read(&format!("{name}.lock")).parse::<toml::Table>().unwrap()["environments"]
            .clone()
    };
    for (spec, lock) in versions("spec")
        .into_iter()
        .flat_map(|spec| versions("lock").into_iter().map(move |lock| (spec, lock)))
    {
        let project = project_of(&[("spec", spec), ("lock", lock)]);
        for name in ["aks", "eks", "small"] {
            let before = locked(&project, name);
            assert_status(&project.run(&["generate", &format!("{name}.yaml"), "--out", name]), 0);
            assert_kept(&before, &locked(&project, name), name);
        }
        let variables = project.read("small/environments/prod.tfvars");
        assert!(variables.contains("\"10.99.8.0/28\"") && variables.contains("\"ingress\""));
    }
}

/// A later release may record more.
fn assert_kept(before: &toml::Value, after: &toml::Value, path: &str) {
    let Some(table) = before.as_table() else { return assert_eq!(before, after, "{path}") };
    for (key, own) in table {
        let path = format!("{path}.{key}");
        assert_kept(own, after.get(key).unwrap_or_else(|| panic!("{path} is lost")), &path);
    }
}

#[test]
fn a_record_tells_a_generated_file_from_an_edited_one() {
    for version in versions("record") {
        let stored = |name| fs::read_to_string(folder("record", version).join(name)).unwrap();
        for (edit, status) in [("", 0), ("# mine\n", 1)] {
            let project = project_of(&[("spec", 1), ("lock", 1)]);
            project
                .write(RECORD, stored("small.toml"))
                .write("out/environments/prod.tfvars", stored("prod.tfvars") + edit)
                .replace("small.yaml", "max: 4", "max: 5");
            assert_status(&project.run(&GENERATE), status);
        }
    }
}

#[test]
fn every_entry_of_a_baseline_accepts_its_finding() {
    for version in versions("baseline") {
        let project = project_of(&[("baseline", version)]);
        let stored: Value = serde_json::from_str(&project.read("accepted.json")).unwrap();
        let run = project.run(&["check", "--baseline", "accepted.json", "--format=json"]);
        assert_status(&run, 0);
        assert_eq!(run.json()["ignored"], items(&stored["findings"]).count());
        assert_eq!(run.json()["problems"], json!([]));
    }
}

#[test]
fn every_table_of_a_configuration_has_its_effect() {
    for version in versions("configuration") {
        let project = project_of(&[("configuration", version)]);
        let report = project.write("sandbox/main.tf", "{{").run(&["check", "--format=json"]).json();
        assert_eq!(report["problems"], json!([]));
        assert_eq!(report["clusters"][1]["name"], "shop-live");
        assert_eq!(errors(&report), ["pod-denied", "subnet-too-small"]);
        let rules: Vec<_> = items(&report["findings"]).map(|own| text(&own["rule"])).collect();
        assert!(
            rules.contains(&"service-range-overlap") && !rules.contains(&"upgrades-unscheduled")
        );
        assert!(report["undecided"].to_string().contains("charts.example.com"));
        let status = project.run(&["upgrade", "status", "--offline"]);
        assert!(status.stderr.contains("prod"), "{}", status.stderr);
    }
}
