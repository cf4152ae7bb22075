//! Developer commands, run as `cargo xtask COMMAND`.

mod conformance;
mod oracles;
mod workspace;

use clap::Parser;

#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Command {
    /// Compare seaworthy with the real programs that it must agree with
    Conformance(conformance::Options),
}

fn main() -> anyhow::Result<()> {
    match Command::parse() {
        Command::Conformance(options) => conformance::run(&options),
    }
}
