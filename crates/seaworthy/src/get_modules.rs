//! `--get-modules`: has Terraform download modules in a scratch folder, and keeps them in the
//! cache. Terraform knows the registries, the credentials and the protocols; we need not.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::Arc;
use std::{env, fs};

use anyhow::{Context, Result, anyhow, bail};
use seaworthy_read::{MissingModule, ModuleSource, Package, Reading, Request, find_program};
use seaworthy_source::{Problem, Sources};
use serde_json::{Value, json};

use crate::output::log;

const PROGRAMS: [&str; 2] = ["terraform", "tofu"];

/// Reads, downloads what was missed, and reads again, since a module may call further ones.
pub(crate) fn read_with_downloads(
    sources: &Arc<Sources>,
    request: &Request,
    cache: &Path,
) -> Result<Reading> {
    fs::create_dir_all(cache).with_context(|| format!("cannot create {}", cache.display()))?;
    let mut tried = HashSet::new();
    let mut failures = Vec::new();
    loop {
        let mut reading = seaworthy_read::read(sources, request);
        let missing = reading.missing_modules.iter().map(|missing| &missing.module);
        let wanted: Vec<_> = missing.filter(|module| tried.insert(module.label())).collect();
        if wanted.is_empty() {
            reading.problems.extend(failures);
            return Ok(reading);
        }
        let program = program()?;
        for (index, module) in wanted.iter().enumerate() {
            log(&format!("getting module {} ({} of {})", module.label(), index + 1, wanted.len()));
            if let Err(error) = download(&program, module, cache) {
                failures.push(Problem::at(
                    module.span,
                    format!("module {} cannot be downloaded: {error:#}", module.label()),
                ));
            }
        }
    }
}

fn program() -> Result<PathBuf> {
    PROGRAMS
        .into_iter()
        .find_map(find_program)
        .context("--get-modules needs terraform or tofu on the PATH")
}

fn command(program: &Path) -> Command {
    let mut command = Command::new(program);
    command.stdin(Stdio::null()).env("CHECKPOINT_DISABLE", "1").env("GIT_TERMINAL_PROMPT", "0");
    // These would send the download elsewhere, or add flags that are meant for the user's root.
    for (name, _) in env::vars_os() {
        if name
            .to_str()
            .is_some_and(|name| name == "TF_DATA_DIR" || name.starts_with("TF_CLI_ARGS"))
        {
            command.env_remove(name);
        }
    }
    command
}

fn download(program: &Path, module: &MissingModule, cache: &Path) -> Result<()> {
    // Within the cache, so that the result can be moved into place in one step.
    let scratch = tempfile::Builder::new().prefix(".download").tempdir_in(cache)?;
    let mut call = json!({ "source": source_of(module).replace("${", "$${").replace("%{", "%%{") });
    if let Some(version) = &module.version {
        call["version"] = version.as_str().into();
    }
    fs::write(
        scratch.path().join("main.tf.json"),
        json!({ "module": { "wanted": call } }).to_string(),
    )?;
    let output = command(program).args(["get", "-no-color"]).current_dir(&scratch).output()?;
    // It may complain of the module's content and still have brought it, so the record decides.
    let manifest = fs::read(scratch.path().join(".terraform/modules/modules.json")).ok();
    let manifest: Value =
        manifest.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
    let records = manifest["Modules"].as_array().map_or(&[][..], Vec::as_slice);
    let Some(record) = records.iter().find(|record| record["Key"] == "wanted") else {
        bail!("{} says: {}", program.file_stem().unwrap_or_default().display(), complaint(&output));
    };
    keep(record, &module.package, &module.subfolder, scratch.path(), cache)?;
    for nested in records.iter().filter(|record| record["Key"] != "wanted") {
        if let Some(ModuleSource::Remote { package, subfolder, .. }) =
            nested["Source"].as_str().map(ModuleSource::parse)
        {
            keep(nested, &package, &subfolder, scratch.path(), cache)?;
        }
    }
    Ok(())
}

fn source_of(module: &MissingModule) -> String {
    let (address, query) =
        module.download.split_at(module.download.find('?').unwrap_or(module.download.len()));
    if module.subfolder.is_empty() {
        module.download.clone()
    } else {
        format!("{address}//{}{query}", module.subfolder)
    }
}

/// Moves a whole downloaded package into its place in the cache, unless one is there already.
fn keep(
    record: &Value,
    package: &Package,
    subfolder: &str,
    scratch: &Path,
    cache: &Path,
) -> Result<()> {
    let mut place =
        cache.join(package.cache_folder().context("its name has no place in the cache")?);
    if matches!(package, Package::Registry(_)) {
        let version = record["Version"].as_str().filter(|version| !version.contains(['/', '\\']));
        place.push(version.context("its version was not recorded")?);
    }
    let folder = scratch.join(record["Dir"].as_str().context("its folder was not recorded")?);
    let top = folder
        .ancestors()
        .nth(Path::new(subfolder).components().count())
        .filter(|top| top.starts_with(scratch.join(".terraform/modules")));
    let top = top.ok_or_else(|| anyhow!("its subfolder leads out of the package"))?;
    if place.exists() || !top.is_dir() {
        return Ok(());
    }
    // Git's own folder records the URL with any credentials in it.
    if top.join(".git").is_dir() {
        fs::remove_dir_all(top.join(".git"))?;
    }
    fs::create_dir_all(place.parent().unwrap_or(cache))?;
    Ok(fs::rename(top, place)?)
}

/// Only the headline of the first error: the detail may quote a URL with credentials.
fn complaint(output: &Output) -> String {
    let text = String::from_utf8_lossy(&output.stderr);
    let headline = text.lines().find_map(|line| line.trim().strip_prefix("Error: "));
    headline.map_or_else(|| output.status.to_string(), str::to_owned)
}
