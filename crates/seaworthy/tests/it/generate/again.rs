//! Generating into a folder that has been generated before.

use std::fs;

use super::{AKS, EKS, complaints};
use crate::project::Project;

const PROD: &str = "out/environments/prod.tfvars";

#[test]
fn a_second_run_changes_nothing_and_git_may_change_line_endings() {
    let project = Project::generated(AKS);
    for file in [PROD, "spec.lock", "out/.seaworthy-generated"] {
        project.replace(file, "\n", "\r\n");
    }
    let before = project.contents();
    assert_eq!(project.generate(&[]).exits(0).stdout, "out is up to date.\n");
    assert_eq!(project.generate(&["--diff"]).exits(0).stdout, "");
    assert!(project.contents() == before);
}

#[test]
fn diff_shows_the_change_and_makes_none() {
    let project = Project::generated(AKS);
    let before = project.replace("spec.yaml", "max: 20", "max: 21").contents();
    let diff = project.generate(&["--diff"]).exits(1).stdout;
    assert!(diff.starts_with(&format!("--- a/{PROD}\n+++ b/{PROD}\n")), "{diff}");
    assert!(diff.contains("-    max_count = 20\n+    max_count = 21\n"), "{diff}");
    assert!(project.contents() == before);
}

#[test]
fn a_pool_that_does_not_fit_the_subnet_gets_its_own() {
    let project = Project::generated(AKS);
    let before = project.locked_ranges();
    let pool = "  staging:\n    pools: {big: {size: Standard_D4s_v5, min: 1, max: 100}}\n";
    project.replace("spec.yaml", "  staging:\n", pool).generate(&[]).exits(0);
    let mut after = project.locked_ranges();
    assert_eq!(after.remove("staging nodes-big").unwrap(), "10.25.0.128/25");
    assert_eq!(after, before);
    assert_eq!(complaints(&project.checked_output()), [""; 0]);
}

#[test]
fn a_range_that_no_longer_serves_moves_only_when_that_is_accepted() {
    let project = Project::generated(EKS);
    let range = &project.locked_ranges()["default service-range"];
    project.replace("spec.yaml", "  connected:\n", &format!("  connected:\n    branch: {range}\n"));
    project.is_refused(
        &["--force"],
        1,
        &["overlaps branch", "does not move by itself", "--replace default"],
    );
    assert!(
        project
            .generate(&["--replace", "default"])
            .exits(0)
            .stderr
            .contains("replaces the cluster")
    );
    assert_ne!(&project.locked_ranges()["default service-range"], range);
}

#[test]
fn a_pool_that_outgrows_its_subnet_is_refused() {
    let project = Project::generated(AKS);
    project.replace("spec.yaml", "max: 20", "max: 150");
    project.is_refused(
        &[],
        1,
        &["is too small", "lower the `max` of win to 108", "add a new pool"],
    );
}

#[test]
fn a_change_that_replaces_a_cluster_is_said_first() {
    let project = Project::generated(AKS);
    project.replace("spec.yaml", "japaneast", "japanwest");
    project.is_refused(
        &["--force"],
        1,
        &["region changes from japaneast to japanwest", "spec.yaml:5:"],
    );
    project.is_refused(&["--replace", "staging"], 1, &["`--replace prod` accepts that"]);
    project.is_refused(&["--diff"], 1, &["this replaces the cluster of prod"]);
    let accepted = ["--replace", "staging,prod"];
    let planned = project.generate(&[&accepted[..], &["--diff", "--format", "json"]].concat());
    insta::assert_snapshot!("json_replacements", crate::compatibility::shape(&planned.json()));
    project.generate(&accepted).exits(0);
    assert!(project.read(PROD).contains("japanwest"));
}

#[test]
fn a_change_that_replaces_a_pool_is_noted() {
    let project = Project::generated(EKS);
    let run = project.replace("spec.yaml", "m6i.large", "m7i.large").generate(&[]).exits(0);
    assert!(run.stderr.contains("replaces the nodes of pool workers in ledger"), "{}", run.stderr);
    let run = project.replace("spec.yaml", "disk_gib: 30", "disk_gib: 50").generate(&[]).exits(0);
    assert!(run.stderr.contains("disk changes from 30 GiB to 50 GiB"), "{}", run.stderr);
}

#[test]
fn another_system_pool_replaces_the_cluster() {
    let project = Project::generated(AKS);
    project.replace("spec.yaml", "  system:", "  core:");
    project.is_refused(&[], 1, &["cluster of prod: system pool changes from system to core"]);
}

#[test]
fn other_subnets_come_with_the_flag_that_terraform_needs() {
    let flag = "-replace=azurerm_kubernetes_cluster.this";
    let project = Project::generated(AKS);
    project.replace(
        "spec.yaml",
        "in_use: [10.26.0.0/27]",
        "in_use: [10.26.0.0/27, 10.26.0.128/26]",
    );
    assert!(project.generate(&["--replace", "prod"]).exits(0).stderr.contains(flag));
    project.replace("spec.yaml", "japaneast", "japanwest");
    assert!(!project.generate(&[]).exits(1).stderr.contains(flag));
}

#[test]
fn a_version_that_the_cluster_cannot_step_to_is_noted() {
    let project = Project::generated(EKS);
    for (old, new, is_noted) in
        [("1.35", "1.36", false), ("1.36", "1.38", true), ("1.38", "1.37", true)]
    {
        let said = project.replace("spec.yaml", old, new).generate(&[]).exits(0).stderr;
        assert_eq!(said.contains("one minor version at a time"), is_noted, "{said}");
    }
}

#[test]
fn edits_need_force_and_the_users_own_files_stay() {
    let project = Project::generated(AKS);
    project.write("out/backend.tf", "# mine").replace(
        "out/cluster.tf",
        "locals {",
        "# mine\nlocals {",
    );
    project.replace("spec.yaml", "max: 20", "max: 21").is_refused(
        &[],
        1,
        &["out/cluster.tf was edited"],
    );
    project.generate(&["--force"]).exits(0);
    assert!(!project.read("out/cluster.tf").contains("# mine"));
    assert_eq!(project.read("out/backend.tf"), "# mine");

    let foreign = Project::with_spec(AKS);
    foreign.write("out/README.md", "mine").is_refused(&[], 1, &["out/README.md was not generated"]);
}

#[test]
fn a_removed_environment_loses_its_file_and_keeps_its_ranges() {
    let project = Project::generated(AKS);
    let (ranges, variables) = (project.locked_ranges(), project.read(PROD));
    project.write("spec.yaml", AKS.split("  prod:").next().unwrap()).write(PROD, "# mine");
    project.is_refused(&[], 1, &["--force removes it"]);
    assert!(
        project.write(PROD, &variables).generate(&[]).exits(0).stderr.contains("does not destroy")
    );
    assert!(!project.path().join(PROD).exists());
    assert_eq!(project.locked_ranges(), ranges);
    project.write("spec.yaml", AKS).generate(&[]).exits(0);
    assert_eq!(project.read(PROD), variables);
}

#[test]
fn a_lost_lock_file_is_not_passed_over() {
    let project = Project::generated(AKS);
    fs::remove_file(project.path().join("spec.lock")).unwrap();
    project.replace("spec.yaml", "max: 20", "max: 5").is_refused(&[], 1, &["spec.lock is missing"]);
}

#[test]
fn a_run_that_cannot_write_leaves_no_trace() {
    let project = Project::with_spec(AKS);
    project.write("out/kubernetes", "in the way").is_refused(&["--force"], 2, &["out/kubernetes"]);
}

#[test]
fn the_record_leads_to_no_file_outside_the_folder() {
    let project = Project::generated(AKS);
    project.replace("out/.seaworthy-generated", "\"README.md\"", "\"../spec.yaml\"");
    project.is_refused(&["--force"], 2, &["is not a file that seaworthy generates"]);
}

#[test]
fn a_lock_with_a_merge_conflict_is_refused_with_its_line() {
    let project = Project::with_spec(AKS);
    project.write("spec.lock", "<<<<<<< HEAD\n").is_refused(&[], 2, &["spec.lock:1:", "damaged"]);
}
