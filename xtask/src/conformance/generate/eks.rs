//! The EKS example in a VPC that exists, and each image family in a new one, applied to moto.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value;

use super::{Roots, spec, starter};
use crate::conformance::items;
use crate::moto::Moto;
use crate::providers::AWS;
use crate::workspace;

/// What the example takes to exist.
const NETWORK: &str = r#"
provider "aws" {
  region = "ap-northeast-1"
}
resource "aws_vpc" "old" {
  cidr_block = "10.1.0.0/16"
}
resource "aws_subnet" "old" {
  count             = 2
  vpc_id            = aws_vpc.old.id
  cidr_block        = cidrsubnet("10.1.0.0/16", 4, count.index + 1)
  availability_zone = "ap-northeast-1${["a", "c"][count.index]}"
}
"#;

pub(super) fn compare(program: &Path) -> Result<()> {
    let full = spec("crates/seaworthy/tests/specs/eks-full.yaml")?;
    let specs = vec![
        ("example", spec("examples/specs/eks.yaml")?),
        ("starter", starter(program, "eks")?),
        ("prefixes", full.replace("mode: vpc-cni", "mode: prefix-delegation")),
        ("families", full),
    ];
    let roots = Roots::generate(program, AWS, specs)?;
    let sandbox = roots.are_formatted_and_valid()?;

    let example = workspace::read(&roots.path("example/terraform.tfvars"))?
        .replace("\"vpc-0123456789abcdef0\"", "aws_vpc.old.id")
        .replace("\"subnet-0123456789abcdef0\"", "aws_subnet.old[0].id")
        .replace("\"subnet-0123456789abcdef1\"", "aws_subnet.old[1].id");
    let families = workspace::read(&roots.path("families/environments/dev.tfvars"))?;
    let calls = [("example", example), ("families", families)].map(|(name, variables)| {
        format!("module \"{name}\" {{\nsource = \"./{name}\"\n{variables}}}\n")
    });
    fs::write(sandbox.root().join("main.tf"), NETWORK.to_owned() + &calls.concat())?;
    let moto = Moto::start()?;
    workspace::output(moto.serve(&mut sandbox.command(&[
        "apply",
        "-auto-approve",
        "-input=false",
        "-no-color",
    ])))?;

    let state = sandbox.state()?;
    let groups = instances(&state, "aws_eks_node_group").count();
    ensure!(groups == 8, "{groups} node groups were created");
    let template = |name: &str| {
        let mut templates = instances(&state, "aws_launch_template");
        templates
            .find(|own| own["name"] == name)
            .with_context(|| format!("there is no template {name}"))
    };
    let own_group =
        instances(&state, "aws_security_group").find(|own| own["name"] == "ledger-workers");
    let attached = template("ledger-workers")?["vpc_security_group_ids"].as_array();
    ensure!(
        attached.zip(own_group).is_some_and(|(attached, own)| attached.contains(&own["id"])),
        "the workers lack their security group"
    );
    for family in ["al2023", "al2", "rocket"] {
        let encoded =
            template(&format!("full-dev-own-{family}"))?["user_data"].as_str().unwrap_or_default();
        let text = String::from_utf8(BASE64_STANDARD.decode(encoded)?)?;
        let is_complete =
            ["full-dev", "https://", "172.21.4.10"].iter().all(|part| text.contains(part));
        ensure!(is_complete, "the user data for {family} is incomplete:\n{text}");
    }
    let replace = |name: &str| format!("-replace=module.{name}.aws_eks_cluster.this");
    let (example, families) = (replace("example"), replace("families"));
    let mut plan = sandbox.command(&["plan", "-refresh=false", "-no-color", &example, &families]);
    let plan = workspace::output(moto.serve(&mut plan))?;
    let follows =
        |line: &&str| line.contains("cluster_name") && line.contains("forces replacement");
    let replaced = plan.lines().filter(follows).count();
    ensure!(replaced == groups, "{replaced} node groups would be replaced with their cluster");
    eprintln!("Terraform: two clusters and {groups} node groups apply to moto");
    Ok(())
}

fn instances<'s>(state: &'s Value, kind: &'s str) -> impl Iterator<Item = &'s Value> {
    let resources = items(&state["resources"]).filter(move |own| own["type"] == kind);
    resources.flat_map(|own| items(&own["instances"])).map(|own| &own["attributes"])
}
