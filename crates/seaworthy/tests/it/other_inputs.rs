//! What the cases cannot state about plans and eksctl: standard input, and `inspect`.

use serde_json::{Value, json};

use crate::case::items;
use crate::project::{Project, Run};

fn values<'r>(report: &'r Value, address: &str) -> &'r Value {
    let mut resources = items(&report["roots"][0]["resources"]);
    &resources.find(|resource| resource["address"] == address).unwrap()["values"]
}

#[test]
fn both_come_on_standard_input() {
    for (base, file, name) in
        [("eksctl", "cluster.yaml", "shop"), ("planned", "shown/plan.json", "ledger-prod")]
    {
        let project = Project::from_base(base);
        let mut check = project.command(&["check", "--format", "json", "-"]);
        let report = Run::of(check.write_stdin(project.read(file))).json();
        assert_eq!(report["clusters"][0]["name"], name);
    }
}

#[test]
fn inspect_tells_what_a_plan_knows_from_what_it_does_not() {
    let project = Project::from_base("planned");
    let report = project.run(&["inspect", "--format", "json", "shown/plan.json"]).json();
    let group = values(&report, "module.group.aws_eks_node_group.this");
    assert_eq!(group["scaling_config"][0]["desired_size"], 12);
    assert_eq!(group["labels"]["join"], json!({ "$unknown": "the value is sensitive" }));
    assert!(group["status"]["$unknown"].as_str().unwrap().contains("only after apply"));
}

#[test]
fn inspect_shows_what_a_state_adds_to_the_source() {
    let project = Project::from_base("planned");
    let report = project.run(&["inspect", "--format", "json", "root", "shown/state.json"]).json();
    let cluster = values(&report, "aws_eks_cluster.main");
    assert_eq!(cluster["name"], "ledger-prod");
    assert!(cluster["vpc_config"][0]["subnet_ids"][1].as_str().unwrap().starts_with("subnet-"));
}
