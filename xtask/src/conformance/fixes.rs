//! What `--fix` makes of the cases is valid for Terraform and the real providers.

use std::fmt::Write;
use std::fs;

use anyhow::{Result, ensure};
use regex::Regex;

use crate::oracles::{Sandbox, TERRAFORM};
use crate::providers::{AWS, AZURERM, KUBERNETES};
use crate::workspace;

pub(super) fn compare() -> Result<()> {
    let fixed = tempfile::tempdir()?;
    let mut cases = workspace::cargo();
    cases.args(["test", "--workspace", "--test", "it", "every_case_gets_its_verdict"]);
    workspace::output(
        cases.env("SEAWORTHY_CASE", "fix-").env("SEAWORTHY_KEEP_FIXED", fixed.path()),
    )?;

    // As modules of one root they start each provider once, and are validated no less.
    let variable = Regex::new(r#"(?m)^variable "(\w+)""#)?;
    let (mut calls, mut count) = (String::new(), 0);
    for project in workspace::list(fixed.path())? {
        let mut files = workspace::list(&project)?;
        files.retain(|file| file.extension().is_some_and(|extension| extension == "tf"));
        let source = files.iter().map(|file| workspace::read(file)).collect::<Result<String>>()?;
        let name = project.strip_prefix(fixed.path())?.display();
        writeln!(calls, "module \"{name}\" {{\n  source = \"./{name}\"")?;
        for found in variable.captures_iter(&source) {
            writeln!(calls, "  {} = var.unknown", &found[1])?;
        }
        calls.push_str("}\n");
        count += usize::from(!files.is_empty());
    }
    ensure!(count > 0, "no case was fixed");
    fs::write(fixed.path().join("main.tf"), calls + "variable \"unknown\" {}\n")?;

    let sandbox = Sandbox::new(TERRAFORM, fixed.path())?;
    sandbox.init(&[AWS, AZURERM, KUBERNETES])?;
    sandbox.run(&["validate", "-no-color"])?;
    eprintln!("fixes: {count} fixed roots pass `terraform validate`");
    Ok(())
}
