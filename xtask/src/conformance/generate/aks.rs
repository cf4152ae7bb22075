//! Every environment of every AKS root, planned with a mocked provider.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::{Roots, spec, starter};
use crate::conformance::items;
use crate::providers::AZURERM;
use crate::workspace;

const MODES: [&str; 4] = ["overlay", "node-subnet", "pod-subnet", "kubenet"];
const ENVIRONMENTS: [&str; 2] = ["staging", "prod"];
const HOSTILE_TAG: &str = "${file(\"/etc/passwd\")} $${a} %%{b} %{ if x }\n\"'`$(id)` \\ 東京";
const MOCK: &str = r#"
variables {
  windows_admin_password = "Correct-Horse-Battery-1"
}
mock_provider "azurerm" {
  mock_data "azurerm_client_config" {
    defaults = { subscription_id = "33333333-3333-3333-3333-333333333333" }
  }
}
"#;

pub(super) fn compare(program: &Path) -> Result<()> {
    let full = spec("crates/seaworthy/tests/specs/aks-full.yaml")?;
    let modes = MODES.map(|mode| {
        let os = if mode == "kubenet" { "os: linux" } else { "os: windows" };
        (mode, full.replace("mode: overlay", &format!("mode: {mode}")).replace("os: windows", os))
    });
    let plain =
        [("example", spec("examples/specs/aks.yaml")?), ("starter", starter(program, "aks")?)];
    let roots = Roots::generate(program, AZURERM, plain.into_iter().chain(modes).collect())?;
    let sandbox = roots.are_formatted_and_valid()?;

    let runs: Vec<_> =
        roots.names.iter().flat_map(|root| ENVIRONMENTS.map(|own| (root, own))).collect();
    let mut tests = String::from(MOCK);
    for (root, environment) in &runs {
        let variables =
            workspace::read(&roots.path(&format!("{root}/environments/{environment}.tfvars")))?;
        writeln!(tests, "run \"{root}-{environment}\" {{\n  command = plan")?;
        writeln!(
            tests,
            "  module {{\n    source = \"./{root}\"\n  }}\n  variables {{\n{variables}  }}\n}}"
        )?;
    }
    fs::write(sandbox.root().join("plans.tftest.hcl"), tests)?;
    fs::write(sandbox.root().join("main.tf"), "")?;
    sandbox.init(&[])?;
    let log = sandbox.run(&["test", "-verbose", "-json"])?;

    // Each line with a plan also has the provider's whole schema, so one is held at a time.
    let mut plans = log.lines().filter(|line| line.contains("\"test_plan\":"));
    for (root, environment) in runs {
        let run = format!("{root}-{environment}");
        let event: Value =
            serde_json::from_str(plans.next().with_context(|| format!("{run} has no plan"))?)?;
        ensure!(event["@testrun"] == run, "{run} has no plan");
        is_as_specified(&event["test_plan"], root, environment).with_context(|| run.clone())?;
    }
    eprintln!("Terraform: every environment plans, and only staging has a window");
    Ok(())
}

fn is_as_specified(plan: &Value, root: &str, environment: &str) -> Result<()> {
    let mut changes = items(&plan["resource_changes"]);
    let cluster =
        changes.find(|own| own["type"] == "azurerm_kubernetes_cluster").context("no cluster")?;
    let cluster = &cluster["change"]["after"];
    let windows = |block: &str| cluster[block].as_array().map_or(0, Vec::len);
    let (is_staging, is_full) = (environment == "staging", MODES.contains(&root));
    let found =
        ["maintenance_window_node_os", "maintenance_window_auto_upgrade", "maintenance_window"]
            .map(windows);
    ensure!(
        found == [is_staging, is_staging && is_full, false].map(usize::from),
        "its windows are {found:?}"
    );
    let channel = if is_staging { "NodeImage" } else { "None" };
    ensure!(cluster["node_os_upgrade_channel"] == channel, "its node OS channel is not {channel}");
    ensure!(
        !is_full || cluster["tags"]["note"] == HOSTILE_TAG,
        "a tag became {}",
        cluster["tags"]["note"]
    );
    if root == "example" && is_staging {
        let window = &cluster["maintenance_window_node_os"][0];
        let said = Value::from(
            ["day_of_week", "start_time", "duration", "utc_offset"].map(|key| window[key].clone()),
        );
        ensure!(said == json!(["Friday", "10:00", 7, "+09:00"]), "its window is {said}");
    }
    Ok(())
}
