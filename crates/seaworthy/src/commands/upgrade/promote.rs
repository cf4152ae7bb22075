use anyhow::{Result, ensure};
use clap::Args;
use jiff::SignedDuration;
use seaworthy_model::rollout::State;
use seaworthy_report::promotion::gate;
use seaworthy_report::promotion::promote::{self, Action, Effect};
use seaworthy_upgrade::gate::{Outcome, Plan};

use super::pair::{self, Pair};
use super::rollout::{Rollout, confirm};
use crate::output::{self, Format, Output};
use crate::status::Status;

pub(super) const HELP: &str = "\
Examples:
  seaworthy upgrade promote --from staging --to prod
  seaworthy upgrade promote --from staging --to prod --pool system --yes

Exit status:
  0  every pool was promoted or is up to date
  1  one or more are held; any others were promoted
  2  wrong usage, or a cluster or a file could not be read; nothing was changed
  3  production has no pools
  6  as 1, and one is held for missing data
  7  an upgrade failed, was refused, or could not be verified
  8  there is something to do, and it was not confirmed";

#[derive(Args)]
pub(super) struct Arguments {
    /// Go ahead without asking
    #[arg(long, short)]
    yes: bool,

    /// How long to wait between two looks at an upgrade
    #[arg(long, value_name = "TIME", default_value = "15s", value_parser = pair::duration)]
    poll: SignedDuration,

    #[command(flatten)]
    pair: pair::Arguments,

    #[command(flatten)]
    output: Output,
}

pub(super) fn run(arguments: &Arguments) -> Result<Status> {
    let mut pair = arguments.pair.open()?;
    let is_live = pair.from.target.is_some() && pair.to.target.is_some();
    ensure!(
        is_live || !arguments.yes,
        "a snapshot may be out of date, so --yes needs both clusters live; without it, the plan \
         is printed"
    );
    let plan = pair.plan();
    let (text, document) = (gate::text(&plan), gate::document(&plan));
    let out = &arguments.output;
    let is_streamed = matches!(out.format, Format::Text) && !out.is_to_file();
    if is_streamed {
        out.write(&text)?;
    } else {
        text.lines().for_each(output::log);
    }

    let has_work = has_work(&plan);
    let confirmed = has_work && is_live && (arguments.yes || confirm(&pair.to.environment.name));
    if has_work && !confirmed {
        let way = if is_live { "pass --yes" } else { "name both clusters live" };
        output::log(&format!("nothing was changed; to go ahead, {way}"));
    }
    let actions = if confirmed {
        Rollout::run(&mut pair, arguments.yes, arguments.poll.unsigned_abs())
    } else {
        Vec::new()
    };

    let done =
        if actions.is_empty() { String::new() } else { format!("\n{}", promote::text(&actions)) };
    out.write(&match out.format {
        Format::Text if is_streamed => done,
        Format::Text => text + &done,
        Format::Json => promote::json(document, confirmed, &actions),
    })?;
    Ok(if has_work && !confirmed { Status::Unconfirmed } else { status(&pair, &actions) })
}

fn has_work(plan: &Plan<'_>) -> bool {
    let mut decisions = plan.decisions.iter();
    !plan.keep.is_empty()
        || decisions
            .any(|own| own.verdict.promotion().is_some() || own.pool.state == State::Upgrading)
}

fn status(pair: &Pair<'_>, actions: &[Action]) -> Status {
    let had = |effect| actions.iter().filter(move |action| action.result == effect);
    if had(Effect::Failed).count() > 0 {
        return Status::Failed;
    }
    let mut rest = pair.plan();
    rest.decisions
        .retain(|own| had(Effect::Promoted).all(|action| action.subject != own.pool.name));
    match rest.outcome() {
        Outcome::UpToDate => Status::Clean,
        Outcome::NoPools if !actions.is_empty() => Status::Clean,
        Outcome::Promote | Outcome::Partly => Status::Findings,
        outcome => super::gate::status(outcome),
    }
}
