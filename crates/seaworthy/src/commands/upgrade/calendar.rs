use anyhow::Result;
use clap::Args;
use jiff::tz::TimeZone;
use seaworthy_report::calendar::{self, Calendar};
use seaworthy_upgrade::calendar::agendas;

use crate::clock;
use crate::inputs::Inputs;
use crate::output::{Format, Output};
use crate::status::Status;

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    inputs: Inputs,

    /// Show times in this zone, such as Asia/Tokyo, UTC or +09:00 [default: the local one]
    #[arg(long, value_name = "ZONE", value_parser = clock::zone, allow_hyphen_values = true)]
    timezone: Option<TimeZone>,

    /// How many openings of each window to show
    #[arg(long, default_value_t = 3, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=100))]
    count: u8,

    #[command(flatten)]
    output: Output,
}

pub(crate) fn run(arguments: &Arguments) -> Result<Status> {
    let now = clock::now()?;
    let (sources, reading) = arguments.inputs.read(false)?;
    let report = seaworthy_engine::unchecked(&sources, reading);
    let agendas = agendas(&report.estate, now, arguments.count.into());
    let zone = arguments.timezone.clone().unwrap_or_else(clock::local_zone);
    let calendar = Calendar { now, zone: &zone, agendas: &agendas };
    arguments.output.write(&match arguments.output.format {
        Format::Text => calendar::text(&sources, &report, &calendar),
        Format::Json => calendar::json(&sources, &report, &calendar),
    })?;
    Ok(if report.has_fatal_problem() {
        Status::Unusable
    } else if agendas.is_empty() {
        Status::NothingToCheck
    } else {
        Status::Clean
    })
}
