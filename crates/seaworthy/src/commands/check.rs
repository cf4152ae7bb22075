use anyhow::Result;
use clap::{Args, ValueEnum};
use seaworthy_model::{Report, Severity};
use seaworthy_report::text::Detail;
use seaworthy_source::did_you_mean;

use crate::inputs::Inputs;
use crate::output::{Format, Output};
use crate::status::Status;

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    inputs: Inputs,

    /// The least that makes the exit status 1
    #[arg(long, value_enum, default_value_t, value_name = "LEVEL")]
    fail_on: FailOn,

    /// Leave out what a rule says; may be repeated, or be a list with commas
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = rule_name)]
    ignore: Vec<String>,

    #[command(flatten)]
    output: Output,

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

pub(crate) fn run(arguments: &Arguments) -> Result<Status> {
    let (sources, reading) = arguments.inputs.read(false)?;
    let report = seaworthy_engine::check(&sources, reading, &arguments.ignore);
    let detail = if arguments.verbose { Detail::Full } else { Detail::Brief };
    arguments.output.write(&match arguments.output.format {
        Format::Text => seaworthy_report::text::render(&sources, &report, detail),
        Format::Json => seaworthy_report::json::render(&sources, &report),
    })?;
    Ok(status(&report, arguments.fail_on))
}

fn status(report: &Report, fail_on: FailOn) -> Status {
    let may_hide_a_cluster =
        report.absent_modules.iter().any(|module| !module.may_hold_cluster_of.is_empty());
    let reached = [
        (FailOn::Error, report.count(Severity::Error) > 0),
        (FailOn::Warning, report.count(Severity::Warning) > 0),
        (FailOn::Undecided, !report.verdicts.undecided.is_empty() || may_hide_a_cluster),
    ];
    if report.problems.iter().any(|problem| problem.fatal) {
        Status::Unusable
    } else if report.estate.checked_clusters().next().is_none() {
        Status::NothingToCheck
    } else if reached.into_iter().any(|(level, present)| present && level <= fail_on) {
        Status::Findings
    } else {
        Status::Clean
    }
}

fn rule_name(name: &str) -> Result<String, String> {
    let names = || seaworthy_rules::all().map(|rule| rule.name);
    if names().any(|known| known == name) {
        return Ok(name.into());
    }
    Err(format!("there is no such rule{}", did_you_mean(name, names())))
}
