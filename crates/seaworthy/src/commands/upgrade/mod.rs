//! `seaworthy upgrade`: when upgrades happen, and in which order environments get them.

mod calendar;
mod declared;
mod gate;
mod history;
mod pair;
mod places;
mod promote;
mod rollout;
mod status;
mod stored;

use anyhow::Result;
use clap::{Args, Subcommand};

use crate::status::Status;

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Show the next maintenance windows of each environment, side by side
    Calendar(calendar::Arguments),
    /// Show the image that each pool runs, since when, and the newest on offer
    Status(status::Arguments),
    /// Decide for each pool of production whether staging has proved a newer image
    #[command(after_help = gate::HELP)]
    Gate(gate::Arguments),
    /// Give production the images that the gate allows, one pool at a time
    #[command(after_help = promote::HELP)]
    Promote(promote::Arguments),
    /// List which pool was upgraded or reimaged when, and when production went first
    History(history::Arguments),
}

pub(crate) fn run(arguments: &Arguments) -> Result<Status> {
    match &arguments.command {
        Command::Calendar(arguments) => calendar::run(arguments),
        Command::Status(arguments) => status::run(arguments),
        Command::Gate(arguments) => gate::run(arguments),
        Command::Promote(arguments) => promote::run(arguments),
        Command::History(arguments) => history::run(arguments),
    }
}
