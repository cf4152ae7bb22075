mod self_check;
mod write;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs, io};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use seaworthy_generate::{Cause, Change, Generated, Options, Record, Refusal};
use seaworthy_model::Severity;
use seaworthy_report::generate::{self, Outcome, Run};
use seaworthy_source::{ReadError, SourceFile, Sources};

use crate::clock;
use crate::output::{self, Format, Output};
use crate::status::Status;

pub(crate) const HELP: &str = "\
Examples:
  seaworthy init aks && seaworthy generate aks.yaml --out terraform
  seaworthy generate aks.yaml --out terraform --diff

The ranges are kept in a lock file beside the spec, aks.lock for aks.yaml. Commit it.

Exit status:
  0  the folder is up to date
  1  nothing was written: the cluster would not fit or not work, a cluster would be replaced, or a
     file was edited; with --diff, there is a change
  2  wrong usage, a wrong spec, or a file that cannot be read or written";

#[derive(Args)]
pub(crate) struct Arguments {
    /// The spec; `seaworthy init` writes one
    #[arg(value_name = "SPEC", required_unless_present = "schema")]
    spec: Option<PathBuf>,

    /// The folder for the Terraform root
    #[arg(long, value_name = "DIR", required_unless_present = "schema")]
    out: Option<PathBuf>,

    /// Write nothing: show what would change, and fail if anything would
    #[arg(long)]
    diff: bool,

    /// Overwrite or remove files that were edited since they were generated
    #[arg(long)]
    force: bool,

    /// Accept a change that replaces this environment's cluster; may be repeated
    #[arg(long, value_name = "ENVIRONMENT", value_delimiter = ',')]
    replace: Vec<String>,

    /// Print the JSON Schema of a spec, and do nothing else
    #[arg(long, conflicts_with_all = ["spec", "out", "diff", "force", "replace"])]
    schema: bool,

    #[command(flatten)]
    output: Output,
}

/// The files that one run reads.
struct Inputs {
    sources: Sources,
    folder: PathBuf,
    lock_path: PathBuf,
    spec: Arc<SourceFile>,
    lock: Option<Arc<SourceFile>>,
    record: Option<Arc<SourceFile>>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<Status> {
    let (Some(spec), Some(out)) = (&arguments.spec, &arguments.out) else {
        return arguments.output.write(&seaworthy_generate::schema()).map(|()| Status::Clean);
    };
    let inputs = Inputs::read(spec, out)?;
    let options =
        Options { replace: &arguments.replace, now: clock::now()?, time_zones: jiff::tz::db() };
    let generated = seaworthy_generate::generate(&inputs.spec, inputs.lock.as_deref(), &options);
    let record = inputs.record.as_deref().map(Record::read).transpose();
    let (generated, record) = match generated.and_then(|generated| Ok((generated, record?))) {
        Ok((generated, record)) => (generated, record.unwrap_or_default()),
        Err(refusal) => return refuse(arguments, &inputs.sources, &refusal),
    };
    let checked =
        self_check::run(&inputs.sources, &inputs.spec, &inputs.folder, &generated, options.now)?;
    let changes = inputs.changes(&generated, &record)?;

    let mut reasons = Vec::new();
    if checked.report.count(Severity::Error) > 0 {
        reasons.push("the cluster that this spec describes would not work".to_owned());
    } else if !arguments.diff {
        reasons.extend(objections(arguments, &inputs, &generated, &changes));
    }
    let outcome = if !reasons.is_empty() {
        Outcome::Withheld(reasons)
    } else if arguments.diff {
        Outcome::Compared
    } else {
        let record = inputs.record_change(&generated)?;
        write::all(&changes.iter().chain(&record).collect::<Vec<_>>())?;
        Outcome::Written
    };
    let is_clean =
        outcome == Outcome::Written || (outcome == Outcome::Compared && changes.is_empty());

    let folder = inputs.sources.display(&inputs.folder);
    let run = Run {
        generated: &checked.generated,
        report: &checked.report,
        changes: &changes,
        folder: &folder,
        outcome,
    };
    arguments.output.write(&match arguments.output.format {
        Format::Text => {
            output::explain(&generate::remarks(&checked.sources, &run));
            generate::text(&run)
        }
        Format::Json => generate::json(&checked.sources, &run),
    })?;
    Ok(if is_clean { Status::Clean } else { Status::Findings })
}

fn refuse(arguments: &Arguments, sources: &Sources, refusal: &Refusal) -> Result<Status> {
    match arguments.output.format {
        Format::Text => output::explain(&generate::refusal_text(sources, refusal)),
        Format::Json => arguments.output.write(&generate::refusal_json(sources, refusal))?,
    }
    Ok(if refusal.cause == Cause::NoRoom { Status::Findings } else { Status::Unusable })
}

/// What the user has to allow before the changes are made.
fn objections(
    arguments: &Arguments,
    inputs: &Inputs,
    generated: &Generated,
    changes: &[Change],
) -> Vec<String> {
    let replaced = generated.replacements.iter().map(|own| &own.environment);
    let unwanted = replaced.filter(|environment| !arguments.replace.contains(environment));
    let mut reasons: Vec<_> = unwanted
        .map(|name| format!("the next apply would replace the cluster of {name}; `--replace {name}` accepts that"))
        .collect();
    if arguments.force {
        return reasons;
    }
    reasons.extend(changes.iter().filter(|change| change.is_edited).map(|change| {
        let how = if inputs.record.is_some() { "was edited" } else { "was not generated" };
        let fate = if change.new.is_some() { "overwrites" } else { "removes" };
        format!("{} {how}; --diff shows the difference, and --force {fate} it", change.path)
    }));
    let rewrites = changes.iter().any(|change| change.old.is_some() && !change.is_edited);
    if inputs.lock.is_none() && rewrites {
        reasons.push(format!(
            "{} is missing, so ranges may have moved; restore it, or look at --diff and pass --force",
            inputs.sources.display(&inputs.lock_path)
        ));
    }
    reasons
}

impl Inputs {
    fn read(spec: &Path, out: &Path) -> Result<Self> {
        let sources =
            Sources::new(env::current_dir().context("cannot tell the working directory")?);
        let (folder, lock_path) =
            (sources.absolute(out), sources.absolute(spec).with_extension("lock"));
        ensure!(folder.is_dir() || !folder.exists(), "{} is not a folder", out.display());
        ensure!(
            lock_path != sources.absolute(spec),
            "the spec cannot end in .lock, as its lock file does"
        );
        let load = |path: &Path| {
            sources.admit(path);
            let is_there = sources.file_system().exists(&sources.absolute(path));
            let loaded = is_there.then(|| sources.load(path)).transpose();
            loaded.with_context(|| {
                format!("cannot read {}", sources.display(&sources.absolute(path)))
            })
        };
        let missing = || format!("cannot read {}: {}", spec.display(), ReadError::Missing);
        let (spec, lock) = (load(spec)?.with_context(missing)?, load(&lock_path)?);
        let record = load(&folder.join(Record::FILE))?;
        Ok(Self { sources, folder, lock_path, spec, lock, record })
    }

    /// With paths from the working directory. The lock comes first, so that a run which is killed
    /// leaves no range in a file that the lock lacks.
    fn changes(&self, generated: &Generated, record: &Record) -> Result<Vec<Change>> {
        let files = record.changes(&generated.files, |path| content(&self.folder.join(path)))?;
        let files =
            files.into_iter().map(|change| Change { path: self.shown(&change.path), ..change });
        let lock_path = self.sources.display(&self.lock_path);
        let lock =
            Change::between(&lock_path, content(&self.lock_path)?, Some(generated.lock.clone()));
        Ok(lock.into_iter().chain(files).collect())
    }

    fn record_change(&self, generated: &Generated) -> Result<Option<Change>> {
        let old = content(&self.folder.join(Record::FILE))?;
        Ok(Change::between(
            &self.shown(Record::FILE),
            old,
            Some(Record::text_for(&generated.files)),
        ))
    }

    fn shown(&self, path: &str) -> String {
        self.sources.display(&self.folder.join(path))
    }
}

fn content(path: &Path) -> Result<Option<Vec<u8>>> {
    match path.metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Ok(found) if !found.is_file() => {
            bail!("{} is in the way, and is not a file", path.display())
        }
        _ => fs::read(path).map(Some).with_context(|| format!("cannot read {}", path.display())),
    }
}
