//! Installs the last commit in each way that the docs give, outside the checkout, and runs it.
//!
//! Every way is a build from source, so they are debug builds that share one target folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use seaworthy_source::Sources;
use seaworthy_source::document::parse_yaml;

use crate::oracles::{ACTIONLINT, CHECK_JSONSCHEMA};
use crate::workspace::{self, output};

const UNPUBLISHED: [&str; 4] = ["parse-floor", "seaworthy-harness", "seaworthy-loopback", "xtask"];
const EXAMPLE: &str = "examples/aks-cannot-upgrade";
const FINDING: &str = "no-room-to-upgrade";

struct Trial {
    scratch: PathBuf,
    clone: PathBuf,
}

pub(crate) fn run() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let trial = Trial { scratch: scratch.path().into(), clone: scratch.path().join("clone") };
    output(
        Command::new("git").args(["clone", "--quiet"]).arg(workspace::path(".")).arg(&trial.clone),
    )?;
    workspace::copy_folder(&trial.clone.join(EXAMPLE), &trial.scratch.join("project"))?;
    output(trial.command("python3").args(["-m", "venv", "../python"]))?;
    output(trial.python("pip").args(["install", "maturin", "pre-commit"]))?;

    output(Command::new(ACTIONLINT.locate()?).current_dir(&trial.clone))?;
    let mut schema = Command::new(CHECK_JSONSCHEMA.locate()?);
    output(schema.current_dir(&trial.clone).args([
        "--builtin-schema",
        "vendor.github-actions",
        "action.yml",
    ]))?;
    eprintln!("the workflow and the action pass their linters");

    finds_the_fault("a Git URL", trial.through_git()?.arg("check"))?;
    finds_the_fault("the action's script", &mut trial.through_the_action()?)?;
    finds_the_fault("the packaged crates", trial.through_packages()?.arg("check"))?;
    finds_the_fault("a wheel", trial.through_a_wheel()?.arg("check"))?;
    finds_the_fault("pre-commit", &mut trial.through_pre_commit()?)
}

fn finds_the_fault(way: &str, check: &mut Command) -> Result<()> {
    let run = check.output().with_context(|| format!("cannot run what came from {way}"))?;
    let said = String::from_utf8_lossy(&[run.stdout, run.stderr].concat()).into_owned();
    ensure!(run.status.code() == Some(1) && said.contains(FINDING), "from {way}:\n{said}");
    eprintln!("installed from {way}, it finds the example's fault");
    Ok(())
}

impl Trial {
    fn through_git(&self) -> Result<Command> {
        let url = format!("file://{}", self.clone.display());
        let root = self.scratch.join("seaworthy");
        output(self.install(&root).args(["--locked", "--git", &url, "seaworthy"]))?;
        Ok(self.command(root.join("bin/seaworthy")))
    }

    /// Its last step, with the program from Git where its cache would have put one.
    fn through_the_action(&self) -> Result<Command> {
        let file = Sources::new("").add_text("", workspace::read(&self.clone.join("action.yml"))?);
        let documents = parse_yaml(&file).ok().context("action.yml is not YAML")?;
        let step =
            documents.first().and_then(|action| action.get("runs")?.get("steps")?.items().last());
        let script =
            step.and_then(|step| step.get("run")?.as_str()).context("the action has no script")?;
        let mut bash = self.command("bash");
        bash.args(["-e", "-c", script]).env("RUNNER_TEMP", &self.scratch);
        bash.envs([("ARGUMENTS", ".\n--env\nprod\n"), ("FORMAT", "github")]);
        Ok(bash)
    }

    /// The packages stand in for one another's releases.
    fn through_packages(&self) -> Result<Command> {
        let mut package = self.command(env!("CARGO"));
        package.current_dir(&self.clone).args(["package", "--no-verify", "--workspace"]);
        output(package.args(UNPUBLISHED.iter().flat_map(|name| ["--exclude", name])))?;
        let (unpacked, root) = (self.scratch.join("packages"), self.scratch.join("packaged"));
        fs::create_dir(&unpacked)?;
        let mut install = self.install(&root);
        let suffix = concat!("-", env!("CARGO_PKG_VERSION"), ".crate");
        for archive in workspace::list(&workspace::path("target/installation/package"))? {
            let Some(name) = archive.file_name().and_then(|own| own.to_str()?.strip_suffix(suffix))
            else {
                continue;
            };
            output(Command::new("tar").current_dir(&unpacked).arg("-xzf").arg(&archive))?;
            let folder = unpacked.join(format!("{name}-{}", env!("CARGO_PKG_VERSION")));
            if name == "seaworthy" {
                install.arg("--path").arg(folder);
            } else {
                install
                    .arg("--config")
                    .arg(format!("patch.crates-io.{name}.path='{}'", folder.display()));
            }
        }
        output(&mut install)?;
        Ok(self.command(root.join("bin/seaworthy")))
    }

    fn through_a_wheel(&self) -> Result<Command> {
        let wheels = self.scratch.join("wheels");
        output(
            self.python("maturin").current_dir(&self.clone).args(["build", "--out"]).arg(&wheels),
        )?;
        output(self.python("pip").args(["install", "--no-index"]).args(workspace::list(&wheels)?))?;
        Ok(self.python("seaworthy"))
    }

    fn through_pre_commit(&self) -> Result<Command> {
        for step in [["init", "--quiet"], ["add", "."]] {
            output(self.command("git").args(step))?;
        }
        let mut hook = self.python("pre-commit");
        hook.arg("try-repo").arg(&self.clone).args(["seaworthy", "--all-files"]);
        hook.env("PRE_COMMIT_HOME", self.scratch.join("hooks"))
            .env("MATURIN_PEP517_ARGS", "--profile dev");
        Ok(hook)
    }

    fn install(&self, root: &Path) -> Command {
        let mut install = self.command(env!("CARGO"));
        install.args(["install", "--debug", "--root"]).arg(root);
        install
    }

    fn python(&self, program: &str) -> Command {
        self.command(self.scratch.join("python/bin").join(program))
    }

    fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(self.scratch.join("project"));
        command.env("CARGO_TARGET_DIR", workspace::path("target/installation"));
        command
    }
}
