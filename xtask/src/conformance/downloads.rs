//! `--get-modules` through the real programs, from a Git repository and a registry on loopback.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use seaworthy_loopback::{Reply, Server};
use serde_json::{Value, json};

use crate::oracles::{OPENTOFU, Oracle, TERRAFORM};
use crate::workspace;

const MODULE: &str = "crates/seaworthy/tests/cases/bases/small";
const REGISTRY: &str = "modules.example.com";

pub(super) fn compare() -> Result<()> {
    for oracle in [TERRAFORM, OPENTOFU] {
        download_with(oracle)?;
    }
    eprintln!("modules from a registry and from Git are downloaded through both programs");
    Ok(())
}

fn download_with(oracle: Oracle) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let [repository, root, cache, bin] =
        ["repository", "root", "cache", "bin"].map(|name| scratch.path().join(name));
    workspace::copy_folder(&workspace::path(MODULE), &repository)?;
    fs::write(repository.join("main.tf"), "")?;
    for step in ["init --quiet", "add .", "commit --quiet --message module", "tag release/1"] {
        let identity = ["-c", "user.name=seaworthy", "-c", "user.email=seaworthy@example.com"];
        workspace::output(
            Command::new("git").current_dir(&repository).args(identity).args(step.split(' ')),
        )?;
    }
    let url = format!("git::file://{}", repository.display());
    let registry = serve_registry(format!("{url}?ref=release/1"));
    let settings = scratch.path().join("settings.tfrc");
    fs::write(
        &settings,
        format!(
            "host \"{REGISTRY}\" {{\n  services = {{ \"modules.v1\" = \"{}/\" }}\n}}\n",
            registry.url()
        ),
    )?;
    let calls = [
        (
            "listed",
            format!("source = \"{REGISTRY}/acme/aks/azurerm//infra\"\n  version = \"~> 1.0\""),
        ),
        ("cloned", format!("source = \"{url}//infra?ref=release/1\"")),
    ];
    fs::create_dir(&root)?;
    fs::write(
        root.join("main.tf"),
        calls.map(|(name, source)| format!("module \"{name}\" {{\n  {source}\n}}\n")).concat(),
    )?;

    let mut check = Command::new(workspace::seaworthy()?);
    check
        .current_dir(&root)
        .args(["check", "--get-modules", "--format", "json", "--module-cache"])
        .arg(&cache);
    check
        .env("PATH", path_with_only(&oracle.locate()?, &bin)?)
        .env("TF_CLI_CONFIG_FILE", &settings);
    let report: Value = serde_json::from_str(&workspace::output(&mut check)?)?;
    ensure!(
        report["clusters"].as_array().map(Vec::len) == Some(2),
        "a module was not read: {:#}",
        report["problems"]
    );
    ensure!(
        cache.join(REGISTRY).join("acme/aks/azurerm/1.4.0/infra/main.tf").exists(),
        "the cache is laid out wrongly"
    );
    ensure!(workspace::list(&root)?.len() == 1, "the root was written to");
    Ok(())
}

/// A `PATH` that has Git and this program, and not the other one.
fn path_with_only(program: &Path, folder: &Path) -> Result<std::ffi::OsString> {
    fs::create_dir(folder)?;
    fs::copy(program, folder.join(program.file_name().context("the program has no name")?))?;
    let inherited = env::var_os("PATH").unwrap_or_default();
    let others = env::split_paths(&inherited).filter(|path| !path.join("terraform").exists());
    let git = workspace::output(Command::new("git").arg("--exec-path"))?;
    Ok(env::join_paths([folder.to_owned(), git.trim().into()].into_iter().chain(others))?)
}

/// The two requests of the module registry protocol.
fn serve_registry(location: String) -> Server {
    Server::start(move |request| {
        if request.path.ends_with("/download") {
            return Reply::json(204, Value::Null).with_header("X-Terraform-Get", &location);
        }
        let versions = json!([{ "version": "1.4.0" }, { "version": "2.0.0" }]);
        Reply::json(200, json!({ "modules": [{ "versions": versions }] }))
    })
}
