//! Charts and kustomizations through the real Helm and Kustomize, and the table of APIs against a
//! real API server.

mod repository;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use seaworthy_model::kubernetes::apis;
use seaworthy_model::nodes::minor_version;
use serde::Deserialize;
use serde_json::Value;

use self::repository::Repository;
use super::items;
use crate::control_plane::ControlPlane;
use crate::oracles::{HELM, KUBECTL, KUBERNETES, KUSTOMIZE};
use crate::workspace;

const FOLDER: &str = "crates/seaworthy/tests/charts";
const EXAMPLE: &str = "examples/helm-pods-denied";
const RULES: [&str; 2] = ["pod-unschedulable", "api-removed"];

#[derive(Deserialize)]
struct Cases {
    case: Vec<Case>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Case {
    name: String,
    /// It is run with each of these beside Helm, or else with `kustomize`.
    programs: Vec<String>,
    files: BTreeMap<PathBuf, String>,
    args: Vec<String>,
    findings: Vec<String>,
    undecided: Vec<String>,
    prints: Vec<String>,
    hides: Vec<String>,
    exit: Option<i32>,
}

struct Setting {
    seaworthy: PathBuf,
    scratch: tempfile::TempDir,
    repository: Repository,
}

pub(super) fn compare() -> Result<()> {
    let (scratch, helm) = (tempfile::tempdir()?, HELM.locate()?);
    let programs = [
        ("helm", helm.clone()),
        ("kustomize", KUSTOMIZE.locate()?),
        ("kubectl", KUBECTL.locate()?),
    ];
    for (name, program) in programs {
        let folder = scratch.path().join(name);
        fs::create_dir(&folder)?;
        let copy = folder.join(program.file_name().context("a program has no name")?);
        fs::hard_link(program.canonicalize()?, &copy)
            .or_else(|_| fs::copy(&program, &copy).map(drop))?;
    }
    let mut package = Command::new(helm);
    package.arg("package").arg(workspace::path(FOLDER).join("project/chart"));
    workspace::output(
        package.current_dir(&scratch).env("KUBECONFIG", scratch.path().join("none")),
    )?;
    let repository = Repository::serve(fs::read(scratch.path().join(repository::ARCHIVE))?)?;
    let setting = Setting { seaworthy: workspace::seaworthy()?, scratch, repository };

    let mut example = Command::new(&setting.seaworthy);
    example.current_dir(workspace::path(".")).env("PATH", setting.scratch.path().join("helm"));
    let said = String::from_utf8(example.args(["check", EXAMPLE]).output()?.stdout)?;
    ensure!(said.contains("error[pod-denied]"), "{EXAMPLE} is not refused:\n{said}");

    let cases: Cases =
        toml::from_str(&workspace::read(&workspace::path(FOLDER).join("cases.toml"))?)?;
    let mut failures = Vec::new();
    for case in &cases.case {
        let usual = case.programs.is_empty().then_some("kustomize");
        for program in case.programs.iter().map(String::as_str).chain(usual) {
            let outcome = setting.run(case, program);
            failures
                .extend(outcome.err().map(|error| format!("{} ({program}): {error:#}", case.name)));
        }
    }
    ensure!(failures.is_empty(), "{}", failures.join("\n\n"));
    eprintln!("{} cases of charts and kustomizations get their verdicts", cases.case.len());
    compare_apis()
}

impl Setting {
    fn run(&self, case: &Case, program: &str) -> Result<()> {
        let project = tempfile::tempdir_in(&self.scratch)?;
        workspace::copy_folder(&workspace::path(FOLDER).join("project"), project.path())?;
        let addressed = |text: &String| text.replace("SERVER", &self.repository.address);
        for (path, text) in &case.files {
            let path = project.path().join(path);
            fs::create_dir_all(path.parent().context("a file has no folder")?)?;
            fs::write(path, addressed(text))?;
        }
        let mut arguments: Vec<_> = case.args.iter().map(addressed).collect();
        let (text, status) = self.check(project.path(), program, &arguments)?;
        let downloads = arguments.iter().any(|own| own == "--get-charts");
        ensure!((self.repository.take_requests() > 0) == downloads, "the wrong use of the network");

        // The second run has only the cache to go by.
        arguments.retain(|own| own != "--get-charts");
        arguments.push("--format=json".into());
        let (json, _) = self.check(project.path(), program, &arguments)?;
        ensure!(self.repository.take_requests() == 0, "the cache is not used");
        let printed = format!("{text}{json}");
        ensure!(
            case.hides.iter().all(|own| !printed.contains(own)),
            "too much is printed:\n{text}"
        );
        for wanted in &case.prints {
            ensure!(text.contains(wanted), "{wanted:?} is not printed:\n{text}");
        }
        let has_errors = case.findings.iter().any(|own| own.starts_with("error"));
        ensure!(
            status == case.exit.unwrap_or(has_errors.into()),
            "the status is {status}:\n{text}"
        );
        case.compare(&serde_json::from_str(&json)?).with_context(|| text)
    }

    fn check(&self, project: &Path, program: &str, arguments: &[String]) -> Result<(String, i32)> {
        let search_path =
            env::join_paths(["helm", program].map(|own| self.scratch.path().join(own)))?;
        let mut check = Command::new(&self.seaworthy);
        check.current_dir(project).args(["check", "--verbose"]).args(arguments).env_clear();
        check.env("PATH", search_path).env("HOME", project.join(".home"));
        let output = check.env("SEAWORTHY_NOW", "2026-12-25T00:00:00Z").output()?;
        let printed = if output.stdout.is_empty() { output.stderr } else { output.stdout };
        Ok((String::from_utf8(printed)?, output.status.code().unwrap_or(-1)))
    }
}

impl Case {
    fn compare(&self, report: &Value) -> Result<()> {
        let entries = |key: &str| {
            let all = items(&report[key]);
            all.filter(|own| RULES.iter().any(|rule| own["rule"] == *rule))
        };
        let text = |entry: &Value, keys: [&str; 2]| {
            keys.map(|key| entry[key].as_str().unwrap_or_default()).join(" ")
        };
        let mut findings: Vec<_> =
            entries("findings").map(|own| text(own, ["severity", "subject"])).collect();
        findings.sort();
        ensure!(findings == self.findings, "the findings are {findings:?}");
        let undecided: BTreeMap<_, _> = entries("undecided")
            .map(|own| (own["subject"].to_string(), text(own, ["reason", "needs"])))
            .collect();
        let fits = undecided.len() == self.undecided.len()
            && undecided.values().zip(&self.undecided).all(|(own, wanted)| own.contains(wanted));
        ensure!(fits, "what is undecided is {undecided:?}");
        Ok(())
    }
}

/// The kinds that charts are told of, and their scopes, are those that the server lists.
fn compare_apis() -> Result<()> {
    let plane = ControlPlane::start()?;
    let groups = plane.get("/apis")?;
    let groups = items(&groups["groups"]);
    let versions = groups.flat_map(|group| items(&group["versions"]));
    let mut real = BTreeSet::new();
    for api in versions.filter_map(|own| own["groupVersion"].as_str()).chain(["v1"]) {
        let listed = plane.get(&format!("/{}/{api}", if api == "v1" { "api" } else { "apis" }))?;
        let resources = items(&listed["resources"]);
        let whole =
            resources.filter(|own| own["name"].as_str().is_some_and(|name| !name.contains('/')));
        real.extend(whole.map(|own| {
            (
                api.to_owned(),
                own["kind"].as_str().unwrap_or_default().to_owned(),
                own["namespaced"] == false,
            )
        }));
    }
    let ours = apis::served(minor_version(KUBERNETES).context("the version cannot be read")?);
    let ours: BTreeSet<_> = ours
        .map(|(api, kind)| {
            (api.into(), kind.into(), apis::is_cluster_scoped(apis::group_of(api), kind))
        })
        .collect();
    let differences: Vec<_> = ours.symmetric_difference(&real).collect();
    ensure!(differences.is_empty(), "the table of APIs and the server differ on {differences:?}");
    eprintln!("the {} kinds of Kubernetes {KUBERNETES} are those of the table", real.len());
    Ok(())
}
