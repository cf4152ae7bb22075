//! Developer commands, run as `cargo xtask COMMAND`.

mod admission;
mod bench;
mod browser;
mod conformance;
mod control_plane;
mod corpus;
mod installation;
mod instance_types;
mod managed_policies;
mod moto;
mod oracles;
mod providers;
mod python;
mod rule_pages;
mod workspace;

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Command {
    /// Run the public test sets of Pod Security and of the policy libraries
    AdmissionSets(admission::sets::Options),
    /// Time `check` beside tflint, trivy, checkov and parsing alone
    Bench(bench::peers::Options),
    /// Time the admission rules beside OPA
    BenchAdmission(bench::admission::Options),
    /// Time `doctor` on a snapshot of a very large cluster, beside jq
    BenchDoctor(bench::doctor::Options),
    /// Time `check` on a generated monorepo, and on ten times the usual of each thing
    BenchScale(bench::scale::Options),
    /// Compare seaworthy with the real programs that it must agree with
    Conformance(conformance::Options),
    /// Check a folder of repositories, and compare with the run before
    Corpus(corpus::Options),
    /// Install the last commit in each way that the docs give, and run it
    Installation,
    /// Regenerate the table of EC2 instance limits
    InstanceTypes(instance_types::Options),
    /// Regenerate docs/rules.md
    RulePages,
    /// Regenerate the table of what the policies that AWS manages allow
    ManagedPolicies(managed_policies::Options),
}

fn main() -> ExitCode {
    // Without the backtrace, which would push the cause out of a log's last lines.
    let result = run(Command::parse()).inspect_err(|error| eprintln!("error: {error:#}"));
    if result.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn run(command: Command) -> anyhow::Result<()> {
    match command {
        Command::AdmissionSets(options) => admission::sets::run(&options),
        Command::Bench(options) => bench::peers::run(&options),
        Command::BenchAdmission(options) => bench::admission::run(&options),
        Command::BenchDoctor(options) => bench::doctor::run(&options),
        Command::BenchScale(options) => bench::scale::run(&options),
        Command::Conformance(options) => conformance::run(&options),
        Command::Corpus(options) => corpus::run(&options),
        Command::Installation => installation::run(),
        Command::InstanceTypes(options) => instance_types::run(&options),
        Command::RulePages => rule_pages::run(),
        Command::ManagedPolicies(options) => managed_policies::run(&options),
    }
}
