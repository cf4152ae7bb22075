//! Input past each limit is refused by its name, under a cap on memory, and proves nothing.
//!
//! The figures come from `docs/limits.md`, so that page cannot go stale.

mod documents;
mod policies;
mod terraform;
#[cfg(unix)]
mod unix;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use rayon::prelude::*;

use crate::case::items;
use crate::project::{Project, Run};

/// A row of the page, and a way to take a healthy project past its limit.
type Excess = (&'static str, fn(&Project));

/// The rows that would take a test too long or another program, with their crate and constant.
const CONSTANTS: [(&str, &str, &str); 10] = [
    ("A snapshot", "source", "MAX_BULKY_MIB"),
    ("A `.gitignore`", "read", "MAX_GITIGNORE_BYTES"),
    ("The time of Rego", "admission", "TIME_LIMIT"),
    ("One operation of Rego", "admission", "MAX_MILLISECONDS"),
    ("The same, once a policy has overrun", "admission", "REDUCED_TIME_LIMIT"),
    ("A run of Helm or Kustomize", "read", "TIME_LIMIT"),
    ("Their output", "read", "MAX_OUTPUT_MIB"),
    ("The size of a chart", "read", "MAX_MIB"),
    ("The files of a chart", "read", "MAX_ENTRIES"),
    ("A chain of references", "terraform", "MAX_CHAIN"),
];

const CLUSTER: &str = r#"
resource "azurerm_kubernetes_cluster" "main" {
  name = "main"
  identity { type = "SystemAssigned" }
  default_node_pool {
    name       = "system"
    node_count = 3
  }
  network_profile {
    network_plugin = "kubenet"
    pod_cidr       = "10.244.0.0/16"
  }
}
"#;

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// Each row's limit, without the commas that only the page has.
fn stated() -> BTreeMap<String, String> {
    let page = fs::read_to_string(repository().join("docs/limits.md")).unwrap();
    let rows = page.lines().filter_map(|line| line.strip_prefix("| ")).skip(1);
    let cells = rows.map(|row| row.split(" | ").collect::<Vec<_>>());
    cells.map(|cells| (cells[0].into(), cells[1].replace(',', ""))).collect()
}

fn healthy() -> Project {
    let project = Project::empty();
    project.write("main.tf", CLUSTER);
    project
}

/// Only Linux enforces the cap.
fn capped(project: &Project, arguments: &[&str]) -> Run {
    if !cfg!(target_os = "linux") {
        return project.run(arguments);
    }
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", r#"ulimit -v 2097152 && exec "$0" "$@""#, env!("CARGO_BIN_EXE_seaworthy")]);
    Run::of(shell.args(arguments).current_dir(project.path()).env_clear())
}

/// Fails unless `check` ends by itself with these words, and without an error.
fn assert_refused(project: &Project, words: &str) {
    let report = capped(project, &["check", "--format", "json"]).json();
    let said = format!("{} {}", report["problems"], report["undecided"]).replace(',', "");
    assert!(said.contains(words), "{words:?} is not in {said:.2000}");
    assert!(items(&report["findings"]).all(|own| own["severity"] != "error"), "{words}: {report}");
}

fn assert_all_refused(excesses: &[Excess]) {
    let stated = stated();
    excesses.par_iter().for_each(|(row, exceed)| {
        let project = healthy();
        exceed(&project);
        assert_refused(&project, &stated[*row]);
    });
}

/// The report, which must be the same for any number of threads.
fn steady_report(project: &Project) -> serde_json::Value {
    let [one, several @ ..] = ["1", "2", "7"].map(|threads| {
        let mut check = project.command(&["check", "--format", "json"]);
        Run::of(check.env("RAYON_NUM_THREADS", threads)).json()
    });
    assert_eq!(several, [one.clone(), one.clone()]);
    one
}

fn code_in(folder: &Path) -> String {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.map(|own| fs::read_to_string(&own).unwrap_or_else(|_| code_in(&own))).collect()
}

#[test]
fn every_row_of_the_page_is_true_to_a_message_or_a_constant() {
    let mut stated = stated();
    for (row, home, name) in CONSTANTS {
        let limit = stated.remove(row).unwrap();
        let figure = limit.split(' ').next().unwrap();
        let code = code_in(&repository().join(format!("crates/seaworthy-{home}/src")));
        let mut lines = code.lines().filter(|line| line.contains(&format!("const {name}:")));
        let has_figure =
            |line: &str| line.replace('_', "").split([' ', '(', ')', ';']).any(|own| own == figure);
        assert!(lines.any(has_figure), "{name} is not {limit}");
    }
    for (row, _) in [documents::EXCESSES, policies::EXCESSES, terraform::EXCESSES].concat() {
        stated.remove(row);
    }
    assert_eq!(stated, BTreeMap::new());
}
