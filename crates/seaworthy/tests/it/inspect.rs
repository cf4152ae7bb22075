use serde_json::json;

use crate::project::Project;

#[test]
fn any_root_is_shown_with_its_unknowns() {
    let project = Project::empty();
    project.write(
        "main.tf",
        r#"
variable "size" {}
variable "key" {
  default   = "hunter2"
  sensitive = true
}
resource "aws_s3_bucket" "logs" {
  for_each = toset(["a"])
  bucket   = "logs-${each.key}"
  website { index_document = var.size }
}
output "third" { value = 1 / 4 }
output "mixed" { value = [var.key, aws_s3_bucket.logs["a"].id] }
"#,
    );
    let run = project.run(&["inspect", "--format", "json"]);
    let root = &run.json()["roots"][0];
    assert_eq!(
        (run.status, &root["path"], &root["environment"]),
        (0, &json!("."), &json!("default"))
    );
    let website = json!([{ "index_document": { "$unknown": "var.size has no value" } }]);
    let bucket = json!({ "address": "aws_s3_bucket.logs[\"a\"]", "type": "aws_s3_bucket", "values": { "bucket": "logs-a", "website": website } });
    assert_eq!(root["resources"], json!([bucket]));
    let mixed = json!([{ "$unknown": "the value is sensitive" }, { "$unknown": "aws_s3_bucket.logs[\"a\"].id is known only after apply" }]);
    assert_eq!(root["outputs"], json!({ "third": 0.25, "mixed": mixed }));
}

#[test]
fn the_model_has_the_sums_of_each_range() {
    let project = Project::from_base("aks");
    let cluster =
        &project.run(&["inspect", "--env", "prod", "--format", "json"]).json()["clusters"][0];
    let nodes = json!({ "of": "nodes", "unit": "addresses", "available": 507, "at_start": 217, "in_an_upgrade": 248, "at_maximum_with_surge": 496 });
    assert_eq!(cluster["address_use"], json!([nodes]));
    assert!(project.run(&["inspect"]).stdout.contains("at_maximum_with_surge: 496"));
}

#[test]
fn a_providers_major_comes_from_the_lock_then_the_constraint_then_the_spelling() {
    let project = Project::from_base("aks");
    let major = || {
        project.run(&["inspect", "--format", "json"]).json()["roots"][0]["providers"]["azurerm"]
            .clone()
    };
    assert_eq!(major(), 4);
    project.replace("versions.tf", "~> 4.0", ">= 2").replace(
        "cluster.tf",
        "auto_scaling_enabled",
        "enable_auto_scaling",
    );
    assert_eq!(major(), 3);
    project.write(
        ".terraform.lock.hcl",
        "provider \"example.com/hashicorp/azurerm\" {\n  version = \"2.99.0\"\n}\n",
    );
    assert_eq!(major(), 2);
}

#[test]
fn sibling_roots_are_stages_of_one_pipeline_with_production_last() {
    let project = Project::from_base("small");
    for stage in ["dev", "prod", "qa"] {
        project
            .write(&format!("envs/{stage}/main.tf"), "module \"a\" { source = \"../../infra\" }");
    }
    project.write("seaworthy.toml", "stages = [\"qa\", \"dev\"]");
    let report = project.run(&["inspect", "--format", "json"]).json();
    let stages: Vec<_> = (0..3)
        .map(|index| &report["clusters"][index])
        .map(|own| json!([own["pipeline"], own["environment"], own["stage"]]))
        .collect();
    assert_eq!(
        json!(stages),
        json!([["envs/*", "dev", 1], ["envs/*", "prod", 2], ["envs/*", "qa", 0]])
    );
}
