//! The `seaworthy` command: arguments and wiring.

mod clock;
mod commands;
mod files;
mod fixing;
mod get_charts;
mod get_modules;
mod inputs;
mod live_cluster;
mod output;
mod status;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::commands::{
    addresses, check, doctor, explain, generate, init, inspect, shell, snapshot, upgrade,
};
use crate::status::Status;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Will this cluster work? Proves from your own files, offline, what will fail on AKS or EKS.
#[derive(Parser)]
#[command(name = "seaworthy", version, after_help = status::HELP)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Find what will not work in the clusters that some files describe
    #[command(after_help = status::HELP)]
    Check(check::Arguments),
    /// Name the causes of what is wrong with a running cluster
    #[command(after_help = doctor::HELP)]
    Doctor(doctor::Arguments),
    /// Show what was read: the model of each cluster, and the evaluated Terraform
    Inspect(inspect::Arguments),
    /// Work out the smallest ranges for a cluster, and where they fit
    #[command(after_help = addresses::EXAMPLES)]
    Addresses(addresses::Arguments),
    /// Write a commented spec to start `generate` from
    Init(init::Arguments),
    /// Turn a short spec into a Terraform root that has passed `check`
    #[command(after_help = generate::HELP)]
    Generate(generate::Arguments),
    /// Print a rule's page, or name the rules that lead to an error message
    #[command(after_help = explain::HELP)]
    Explain(explain::Arguments),
    /// Capture a running cluster into one file, changing nothing and storing no secret
    #[command(after_help = snapshot::EXAMPLES)]
    Snapshot(Box<snapshot::Arguments>),
    /// See when upgrades happen, and give production only images that staging has run
    Upgrade(Box<upgrade::Arguments>),
    /// Print the completions for a shell
    Completions(shell::Completions),
    /// Print the manual page
    Man(shell::Man),
}

fn main() -> ExitCode {
    seaworthy_rules::on_runaway_policy(|why| {
        output::log(&format!("error: {why}"));
        std::process::exit(Status::Unusable as i32)
    });
    let result = match Arguments::parse().command {
        Command::Check(arguments) => check::run(&arguments),
        Command::Doctor(arguments) => doctor::run(&arguments),
        Command::Explain(arguments) => explain::run(&arguments),
        Command::Inspect(arguments) => inspect::run(&arguments),
        Command::Addresses(arguments) => addresses::run(&arguments),
        Command::Init(arguments) => init::run(&arguments),
        Command::Generate(arguments) => generate::run(&arguments),
        Command::Snapshot(arguments) => snapshot::run(&arguments),
        Command::Upgrade(arguments) => upgrade::run(&arguments),
        Command::Completions(arguments) => shell::completions(&arguments, Arguments::command()),
        Command::Man(arguments) => shell::man(&arguments, Arguments::command()),
    };
    let status = result.unwrap_or_else(|error| {
        output::log(&format!("error: {error:#}"));
        Status::Unusable
    });
    status.into()
}
