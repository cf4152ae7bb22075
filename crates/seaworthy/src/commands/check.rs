use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use clap::{Args, ValueEnum};
use seaworthy_engine::Baseline;
use seaworthy_fix::Checked;
use seaworthy_model::upgrades::Version;
use seaworthy_model::{Report, Severity};
use seaworthy_read::Request;
use seaworthy_report::calendar::Calendar;
use seaworthy_report::ci;
use seaworthy_report::text::Detail;
use seaworthy_source::{FileSystem, Sources, did_you_mean};
use seaworthy_upgrade::calendar::agendas;

use crate::clock;
use crate::files::write_atomically;
use crate::fixing::{self, Fixing};
use crate::inputs::Inputs;
use crate::output::{Output, log};
use crate::status::Status;

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    inputs: Inputs,

    /// Ask what would break on moving to this version of Kubernetes, such as 1.35
    #[arg(long, value_name = "VERSION", value_parser = version)]
    kubernetes: Option<Version>,

    /// The least that makes the exit status 1
    #[arg(long, value_enum, default_value_t, value_name = "LEVEL")]
    fail_on: FailOn,

    /// Leave out what a rule says; may be repeated, or be a list with commas
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = rule_name)]
    ignore: Vec<String>,

    /// Report only the findings that this file has not accepted
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,

    /// Accept the present findings into the baseline, and drop those that are gone
    #[arg(long, requires = "baseline", conflicts_with = "fixing")]
    update_baseline: bool,

    #[command(flatten)]
    fixing: Fixing,

    #[command(flatten)]
    output: Output<Format>,

    /// List every undecided check and every problem
    #[arg(long, short)]
    verbose: bool,
}

#[derive(Clone, Copy, Default, PartialEq, PartialOrd, ValueEnum)]
enum FailOn {
    #[default]
    Error,
    Warning,
    Undecided,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
    /// A Code Quality report for GitLab
    Gitlab,
    Junit,
    /// A comment for a pull request
    Markdown,
    /// One file to look at, with maps and diagrams
    Html,
}

pub(crate) fn run(arguments: &Arguments) -> Result<Status> {
    let Arguments { inputs, fixing, output, .. } = arguments;
    let mut checked = check(arguments, FileSystem::disk())?;
    let is_readable = !checked.report.has_fatal_problem();
    if (fixing.fix || fixing.diff) && is_readable {
        ensure!(!inputs.takes_standard_input(), "standard input cannot be fixed; name its file");
        let original = Arc::clone(&checked.sources);
        let outcome = fixing.attempt(checked, |files| check(arguments, files));
        if fixing.diff {
            fixing.tell(&outcome);
            output.write(&fixing::diff(&original, &outcome)?)?;
            return Ok(match status(&outcome.checked.report, arguments.fail_on) {
                Status::NothingToCheck => Status::NothingToCheck,
                _ if outcome.texts.is_empty() => Status::Clean,
                _ => Status::Findings,
            });
        }
        fixing::write(&original, &outcome.texts)?;
        fixing.tell(&outcome);
        checked = outcome.checked;
    } else {
        if fixing.fix || fixing.diff {
            log("nothing is fixed while an input cannot be read");
        }
        seaworthy_fix::offer(&checked.sources, &mut checked.report);
    }
    output.write(&render(arguments, &checked.sources, &checked.report)?)?;
    let status = status(&checked.report, arguments.fail_on);
    // The process is about to end, and freeing thousands of objects one by one only delays that.
    std::mem::forget(checked);
    Ok(status)
}

fn check(arguments: &Arguments, files: FileSystem) -> Result<Checked> {
    let Arguments { inputs, fixing, kubernetes, .. } = arguments;
    let is_the_last = !fixing.fix && !fixing.diff;
    let (sources, reading) = inputs.read_from(files, |request| Request {
        kubernetes: *kubernetes,
        is_the_last,
        ..request
    })?;
    let troubles = reading.problems.iter().map(|problem| problem.message.clone()).collect();
    let mut report = seaworthy_engine::check(&sources, reading, &arguments.ignore);
    apply_baseline(arguments, &sources, &mut report)?;
    Ok(Checked { sources, report, troubles })
}

fn apply_baseline(arguments: &Arguments, sources: &Sources, report: &mut Report) -> Result<()> {
    let Some(path) = &arguments.baseline else { return Ok(()) };
    let mut baseline = if arguments.update_baseline && !path.exists() {
        Baseline::empty(sources, path)
    } else {
        Baseline::open(sources, path).map_err(|why| anyhow!("{} {why}", path.display()))?
    };
    if arguments.update_baseline {
        baseline.update(sources, report);
        write_atomically(path, baseline.to_json().as_bytes())?;
    }
    baseline.apply(sources, report);
    Ok(())
}

fn render(arguments: &Arguments, sources: &Sources, report: &Report) -> Result<String> {
    let detail = if arguments.verbose { Detail::Full } else { Detail::Brief };
    let failing =
        if arguments.fail_on == FailOn::Error { Severity::Error } else { Severity::Warning };
    Ok(match arguments.output.format {
        Format::Text => seaworthy_report::text::render(sources, report, detail),
        Format::Json => seaworthy_report::json::render(sources, report),
        Format::Sarif => ci::sarif::render(sources, report, &rule_pages()),
        Format::Github => ci::github::render(sources, report),
        Format::Gitlab => ci::gitlab::render(sources, report),
        Format::Junit => ci::junit::render(sources, report, failing),
        Format::Markdown => ci::markdown::render(sources, report),
        Format::Html => html(sources, report)?,
    })
}

fn html(sources: &Sources, report: &Report) -> Result<String> {
    /// A window may open several times on each of a week's days.
    const OPENINGS: usize = 100;
    let zone = clock::local_zone();
    let now = clock::now()?.to_zoned_datetime(zone.clone()).start_of_day()?.timestamp();
    let agendas = agendas(&report.estate, now, OPENINGS);
    Ok(seaworthy_report::html::render(
        sources,
        report,
        &Calendar { now, zone: &zone, agendas: &agendas },
    )?)
}

fn rule_pages() -> Vec<ci::RulePage> {
    let pages = seaworthy_rules::all().map(|rule| ci::RulePage {
        name: rule.name,
        summary: rule.summary,
        markdown: rule.markdown(),
    });
    pages.collect()
}

fn status(report: &Report, fail_on: FailOn) -> Status {
    let may_hide_a_cluster =
        report.absent_modules.iter().any(|module| !module.may_hold_cluster_of.is_empty());
    let reached = [
        (FailOn::Error, report.count(Severity::Error) > 0),
        (FailOn::Warning, report.count(Severity::Warning) > 0),
        (FailOn::Undecided, !report.verdicts.undecided.is_empty() || may_hide_a_cluster),
    ];
    if report.has_fatal_problem() {
        Status::Unusable
    } else if report.estate.checked_clusters().next().is_none() && report.estate.unbound.is_none() {
        Status::NothingToCheck
    } else if reached.into_iter().any(|(level, present)| present && level <= fail_on) {
        Status::Findings
    } else {
        Status::Clean
    }
}

fn version(text: &str) -> Result<Version, &'static str> {
    Version::parse(text).ok_or("it is no version of Kubernetes, such as 1.35 or 1.35.2")
}

fn rule_name(name: &str) -> Result<String, String> {
    let names = || seaworthy_rules::all().map(|rule| rule.name);
    if names().any(|known| known == name) {
        return Ok(name.into());
    }
    Err(format!("there is no such rule{}", did_you_mean(name, names())))
}
