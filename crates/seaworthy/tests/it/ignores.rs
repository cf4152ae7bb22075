//! Ignores in comments and in `seaworthy.toml`, and baselines.

use serde_json::Value;

use crate::case::{items, text};
use crate::project::Project;

const SUBNET: &str = "resource \"azurerm_subnet\" \"nodes\"";

/// Its nodes' subnet is too small in prod and in staging.
fn faulty() -> Project {
    let project = Project::from_base("aks");
    project.replace("network.tf", "var.address_space, 7, 0", "var.address_space, 11, 0");
    project
}

/// The environments with a finding, the count of the ignored, and the problems.
fn outcome(project: &Project, flags: &[&str]) -> (Vec<String>, Value, Vec<String>) {
    let report = project.run(&[&["check", "--format", "json"], flags].concat()).json();
    let environments = items(&report["findings"]).flat_map(|own| items(&own["environments"]));
    let problems = items(&report["problems"]).map(|own| text(&own["message"]).to_owned());
    let environments = environments.map(|name| text(name).to_owned()).collect();
    (environments, report["ignored"].clone(), problems.collect())
}

#[test]
fn a_comment_ignores_its_rule_in_its_block() {
    let project = faulty();
    let comment = "# seaworthy: ignore[subnet-too-small] replaced in March";
    project.replace("network.tf", SUBNET, &format!("{comment}\n{SUBNET}"));
    assert_eq!(outcome(&project, &[]), (vec![], 2.into(), vec![]));
    assert_eq!(project.run(&["check"]).status, 0);
}

#[test]
fn a_comment_elsewhere_is_unused_unless_the_run_is_narrowed() {
    let project = faulty();
    let other = "resource \"azurerm_subnet\" \"ingress\"";
    project.replace(
        "network.tf",
        other,
        &format!("// seaworthy: ignore[subnet-too-small]\n{other}"),
    );
    let (environments, ignored, problems) = outcome(&project, &[]);
    assert_eq!((environments.len(), ignored), (2, 0.into()));
    assert_eq!(problems, ["this ignore of subnet-too-small is unused"]);
    assert_eq!(outcome(&project, &["--env", "prod"]).2, [""; 0]);
    assert_eq!(outcome(&project, &["--ignore", "subnet-too-small"]).2, [""; 0]);
}

#[test]
fn a_comment_that_names_no_rule_ignores_nothing() {
    for (comment, complaint) in
        [("ignore", "names its rules"), ("ignore[subnet-to-small]", "`subnet-too-small`")]
    {
        let project = faulty();
        project.replace("network.tf", SUBNET, &format!("# seaworthy: {comment}\n{SUBNET}"));
        let (environments, _, problems) = outcome(&project, &[]);
        assert_eq!(environments.len(), 2);
        assert!(problems[0].contains(complaint), "{problems:?}");
    }
}

#[test]
fn the_configuration_ignores_by_rule_path_environment_and_subject() {
    let tables: [(&str, &[&str]); 6] = [
        ("rules = ['subnet-too-small']\nreason = 'known'", &[]),
        ("rules = ['subnet-too-small']\nenvironments = ['staging']", &["prod"]),
        ("paths = ['net*.tf']", &[]),
        ("paths = ['sandbox/**']", &["prod", "staging"]),
        ("subjects = ['azurerm_subnet.nodes']", &[]),
        ("rules = ['no-egress']", &["prod", "staging"]),
    ];
    for (table, left) in tables {
        let project = faulty();
        project.write("seaworthy.toml", format!("[[ignore]]\n{table}\n"));
        let (environments, ignored, problems) = outcome(&project, &[]);
        assert_eq!(environments, left, "{table}");
        assert_eq!(ignored, 2 - left.len(), "{table}");
        assert_eq!(problems.len(), usize::from(left.len() == 2), "{table}: {problems:?}");
    }
}

#[test]
fn an_ignore_of_everything_is_refused() {
    let project = faulty();
    project.write("seaworthy.toml", "[[ignore]]\nreason = 'all'\n");
    assert_eq!(project.run(&["check"]).status, 2);
}

const BASELINE: [&str; 2] = ["--baseline", "accepted.json"];
const UPDATE: [&str; 3] = ["--baseline", "accepted.json", "--update-baseline"];

#[test]
fn a_baseline_survives_moved_lines_and_lets_new_findings_through() {
    let project = faulty();
    assert_eq!(outcome(&project, &UPDATE), (vec![], 2.into(), vec![]));
    project
        .write("moved.tf", format!("\n\n{}", project.read("network.tf")))
        .write("network.tf", "");
    assert_eq!(outcome(&project, &BASELINE), (vec![], 2.into(), vec![]));
    project.write(
        "environments/dev.tfvars",
        project.read("environments/staging.tfvars").replace("staging", "dev"),
    );
    assert_eq!(outcome(&project, &BASELINE).0, ["dev"]);
}

#[test]
fn a_baseline_lets_a_further_fault_of_the_same_subject_through() {
    let project = Project::from_base("eks");
    project.replace("cluster.tf", "  node_role_arn", "  disk_size = 50\n  node_role_arn");
    assert_eq!(outcome(&project, &UPDATE).0, [""; 0]);
    project.replace(
        "cluster.tf",
        "  node_role_arn",
        "  ami_type = \"AL2_x86_64\"\n  node_role_arn",
    );
    let report = project.run(&[&["check"], &BASELINE[..]].concat()).stdout;
    assert!(report.contains("error[launch-template-conflict]"), "{report}");
}

#[test]
fn a_baseline_forgets_only_what_a_run_shows_to_be_gone() {
    let project = faulty();
    outcome(&project, &UPDATE);
    project.replace("network.tf", ", 11, 0", ", 7, 0");
    assert!(outcome(&project, &BASELINE).2[0].contains("lists 2 findings"));
    outcome(&project, &[&UPDATE[..], &["--env", "prod"]].concat());
    let kept = project.read("accepted.json");
    assert!(kept.contains("staging") && !kept.contains("prod"), "{kept}");
}

#[test]
fn a_stored_baseline_of_version_1_opens_and_a_worse_finding_returns() {
    let entry = |environment, severity| {
        format!(
            r#"{{"root": ".", "environment": "{environment}", "rule": "subnet-too-small",
                "subject": "azurerm_subnet.nodes", "severity": "{severity}"}}"#
        )
    };
    let findings = [entry("prod", "warning"), entry("staging", "error")].join(",");
    let project = faulty();
    let stored =
        format!(r#"{{"format": "seaworthy-baseline", "version": 1, "findings": [{findings}]}}"#);
    project.write("accepted.json", stored);
    assert_eq!(outcome(&project, &BASELINE), (vec!["prod".into()], 1.into(), vec![]));
}

#[test]
fn what_is_no_baseline_of_ours_is_refused_and_left_alone() {
    let newer = r#"{"format": "seaworthy-baseline", "version": 2}"#;
    for (content, complaint) in
        [(newer, "of version 2"), ("{}", "is no baseline"), ("{\n,", "line 2")]
    {
        let project = faulty();
        project.write("accepted.json", content);
        let run = project.run(&[&["check"], &UPDATE[..]].concat());
        assert!(run.status == 2 && run.stderr.contains(complaint), "{}", run.stderr);
        assert_eq!(project.read("accepted.json"), content);
    }
}
