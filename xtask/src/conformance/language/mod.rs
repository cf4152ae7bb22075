//! The Terraform language: expressions, roots without providers, and the names of functions.

mod expressions;
mod grammar;

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value};

use super::Recordings;
use crate::oracles::{OPENTOFU, Sandbox, TERRAFORM};
use crate::workspace;

const CASES: &str = "crates/seaworthy-terraform/tests/language";

pub(super) fn ask(recordings: &mut Recordings) -> Result<()> {
    let cases = workspace::path(CASES);
    let (tables, setting) = (cases.join("expressions"), cases.join("setting"));
    let generated = tables.join("generated.txt");
    for path in workspace::list(&tables)?.into_iter().filter(|path| *path != generated) {
        let oracle = if path.ends_with("opentofu.txt") { OPENTOFU } else { TERRAFORM };
        let answered =
            expressions::answer(&workspace::read(&path)?, &Sandbox::new(oracle, &setting)?);
        recordings.expect(&path, &answered.with_context(|| path.display().to_string())?)?;
    }
    let answered = expressions::answer(&grammar::table(), &Sandbox::new(TERRAFORM, &setting)?)?;
    recordings.expect(&generated, &answered)?;
    for root in workspace::list(&cases.join("roots"))? {
        let outputs = root_outputs(&root).with_context(|| root.display().to_string())?;
        recordings.expect(&root.join("outputs.json"), &format!("{outputs:#}\n"))?;
    }
    recordings.expect(&cases.join("functions.txt"), &function_names(&setting)?)
}

pub(super) fn compare() -> Result<()> {
    let arguments =
        ["test", "--workspace", "--test", "language", "--", "--nocapture", "recorded::"];
    ensure!(
        workspace::cargo().args(arguments).status()?.success(),
        "the evaluator differs from the recorded answers"
    );
    Ok(())
}

/// Applies the root, and gives each output with its type.
fn apply(sandbox: &Sandbox, environment: &[(&str, &str)]) -> Result<Value> {
    sandbox.init(&[])?;
    workspace::output(
        sandbox.command(&["apply", "-auto-approve", "-no-color"]).envs(environment.iter().copied()),
    )?;
    Ok(serde_json::from_str(&sandbox.run(&["output", "-json"])?)?)
}

fn root_outputs(root: &Path) -> Result<Value> {
    let variables = root.join("environment.txt");
    let variables = if variables.exists() { workspace::read(&variables)? } else { String::new() };
    let environment: Vec<_> = variables.lines().filter_map(|line| line.split_once('=')).collect();
    let outputs = apply(&Sandbox::new(TERRAFORM, root)?, &environment)?;
    let outputs = outputs.as_object().into_iter().flatten();
    Ok(outputs
        .map(|(name, output)| (name.clone(), output["value"].clone()))
        .collect::<Map<_, _>>()
        .into())
}

fn function_names(setting: &Path) -> Result<String> {
    let mut names = BTreeSet::new();
    for oracle in [TERRAFORM, OPENTOFU] {
        let sandbox = Sandbox::new(oracle, setting)?;
        let listing = sandbox.run(&["metadata", "functions", "-json"])?;
        let listing: Value = serde_json::from_str(&listing)?;
        let signatures =
            listing["function_signatures"].as_object().context("no functions are listed")?;
        names.extend(
            signatures.keys().map(|name| format!("{}\n", name.trim_start_matches("core::"))),
        );
    }
    Ok(names.into_iter().collect())
}
