//! `check --fix` and `--diff`: the flags, and what becomes of the fixed texts.

use std::fs;

use anyhow::{Context, Result, ensure};
use clap::Args;
use seaworthy_fix::{Checked, Fixer, Outcome, Texts, Tried};
use seaworthy_model::{Report, counted, listed};
use seaworthy_source::{FileSystem, Sources, encode_like};

use crate::files::Staged;
use crate::output::log;

#[derive(Args)]
#[command(next_help_heading = "Fixes")]
pub(crate) struct Fixing {
    /// Make the safe fixes that a second check bears out, and report what is left
    #[arg(long, group = "fixing")]
    pub(crate) fix: bool,

    /// Print those fixes as a diff and write nothing; the exit status is 1 if there are any
    #[arg(long, group = "fixing", conflicts_with = "format")]
    pub(crate) diff: bool,

    /// Also fix what replaces a cluster or nodes, widens access or changes how a pod runs
    #[arg(long, requires = "fixing")]
    unsafe_fixes: bool,
}

impl Fixing {
    /// `check` reads the input from the file system that it is given.
    pub(crate) fn attempt(
        &self,
        checked: Checked,
        check: impl Fn(FileSystem) -> Result<Checked>,
    ) -> Outcome {
        let check = |texts: &Texts| {
            let mut files = FileSystem::disk();
            for (path, text) in texts {
                files.put(path, text.as_str());
            }
            check(files).map_err(|error| format!("{error:#}"))
        };
        Fixer { check: &check, allows_unsafe: self.unsafe_fixes }.run(checked)
    }

    pub(crate) fn tell(&self, outcome: &Outcome) {
        let verb = if self.diff { "would fix" } else { "fixed" };
        let named = |tried| name(&outcome.checked.report, tried);
        for (tried, offer) in &outcome.made {
            let risk =
                offer.why_unsafe().map(|why| format!(" (unsafe: {why})")).unwrap_or_default();
            log(&format!("{verb} {}: {}{risk}", named(tried), offer.title));
        }
        for (tried, why) in &outcome.dropped {
            log(&format!("left {}: a fix was tried, but {why}", named(tried)));
        }
        let findings = &outcome.checked.report.verdicts.findings;
        let withheld = findings.iter().filter(|finding| finding.fix.is_some()).count();
        if withheld > 0 && !self.unsafe_fixes {
            log(&format!("{} may be fixed with --unsafe-fixes", counted(withheld, "more finding")));
        }
    }
}

/// With its roots and environments, where they tell something.
fn name(report: &Report, tried: &Tried) -> String {
    let places = tried.deployments.iter().map(|id| &report.estate[*id]).filter_map(|own| {
        match (own.root.as_str(), own.environment.as_str()) {
            (".", "default") => None,
            (".", only) | (only, "default") => Some(only.to_owned()),
            (root, environment) => Some(format!("{root} ({environment})")),
        }
    });
    let places = listed(places);
    let within = if places.is_empty() { "" } else { " in " };
    format!("{} of {}{within}{places}", tried.rule, tried.subject)
}

/// Every file is made ready before the first is replaced.
pub(crate) fn write(original: &Sources, texts: &Texts) -> Result<()> {
    let staged = texts.iter().map(|(path, text)| {
        let name = original.display(path);
        let bytes = fs::read(path).with_context(|| format!("cannot read {name}"))?;
        let is_as_checked =
            encode_like(&bytes, original.load(path)?.text()).is_some_and(|own| own == bytes);
        ensure!(is_as_checked, "{name} changed while it was checked, so nothing was written");
        let lossy =
            || format!("a line to fix in {name} is not valid UTF-8, so nothing was written");
        Staged::new(path, &encode_like(&bytes, text).with_context(lossy)?)
    });
    staged.collect::<Result<Vec<_>>>()?.into_iter().try_for_each(Staged::commit)
}

pub(crate) fn diff(original: &Sources, outcome: &Outcome) -> Result<String> {
    let files = outcome.texts.keys().map(|path| {
        let (old, new) = (original.load(path)?, outcome.checked.sources.load(path)?);
        Ok(seaworthy_report::diff::render(&original.display(path), &old, &new))
    });
    files.collect()
}
