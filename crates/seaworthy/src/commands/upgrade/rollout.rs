//! Carries out a plan, one pool at a time.

use std::io::{self, IsTerminal};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use seaworthy_live::Target;
use seaworthy_live::upgrade::{Operator, Order, Stop};
use seaworthy_model::nodes::ImageVersion;
use seaworthy_model::rollout::State;
use seaworthy_report::promotion::gate;
use seaworthy_report::promotion::promote::{Action, Effect};
use seaworthy_upgrade::gate::{Keep, Promotion, Route, Verdict, settled_image};

use super::pair::Pair;
use crate::output;

/// How often the gate is asked about one pool while images keep moving.
const ROUNDS: usize = 3;
/// Replaced nodes stay listed for a moment after the operation has ended.
const LOOKS_AT_THE_RESULT: usize = 4;

pub(super) struct Rollout<'r, 'a> {
    pair: &'r mut Pair<'a>,
    /// Consent was given for whatever the gate allows, and not only for the plan.
    yes: bool,
    poll: Duration,
    /// Time has passed since the clusters were read.
    is_stale: bool,
    actions: Vec<Action>,
}

/// The pool that it concerns, which may be another than the one whose turn it was.
struct Failure(String, anyhow::Error);

impl<'r, 'a> Rollout<'r, 'a> {
    /// Both of the pair's clusters are live.
    pub(super) fn run(pair: &'r mut Pair<'a>, yes: bool, poll: Duration) -> Vec<Action> {
        let plan = pair.plan();
        let keep = plan.keep.clone();
        // What holds a pool while another is being upgraded may end with that upgrade.
        let is_resumed = plan.decisions.iter().any(|own| own.pool.state == State::Upgrading);
        let pools = plan
            .decisions
            .iter()
            .map(|own| (own.pool.name.clone(), own.verdict.promotion().cloned()));
        let pools: Vec<_> = pools.filter(|(_, planned)| planned.is_some() || is_resumed).collect();

        let mut rollout = Self { pair, yes, poll, is_stale: !yes, actions: Vec::new() };
        for keep in &keep {
            rollout.keep(keep);
        }
        let mut pools = pools.into_iter();
        if let Err(Failure(pool, error)) =
            pools.try_for_each(|(pool, planned)| rollout.promote(&pool, planned))
        {
            rollout.record(&pool, Effect::Failed, format!("{error:#}"));
            for (other, _) in pools.filter(|(own, planned)| planned.is_some() && *own != pool) {
                rollout.record(&other, Effect::NotStarted, format!("{pool} failed first"));
            }
        }
        rollout.actions
    }

    /// Production is none the worse when this fails, so the rest goes on.
    fn keep(&mut self, keep: &Keep) {
        let (result, message) = match self.take(keep) {
            Ok(true) => (Effect::Kept, format!("in {}", keep.id)),
            Ok(false) => (Effect::NotKept, "the pool has moved on to another image".into()),
            Err(error) => (Effect::NotKept, format!("{error:#}")),
        };
        self.record(&keep.image.to_string(), result, message);
    }

    /// Whether the snapshot holds the image that it is meant to.
    fn take(&mut self, keep: &Keep) -> Result<bool> {
        output::log(&format!("taking a node pool snapshot of {}", keep.image));
        self.is_stale = true;
        let staging = self.pair.from.target.as_ref();
        let kept = self
            .operate(staging, "snapshot", |own| own.keep(&keep.id, &keep.pool_id, &keep.region));
        let kept = kept.context("cannot take the node pool snapshot")?;
        Ok(ImageVersion::aks(&kept).is_some_and(|image| image.base() == keep.image))
    }

    fn promote(&mut self, pool: &str, mut agreed: Option<Promotion>) -> Result<(), Failure> {
        let failure = |error| Failure(pool.to_owned(), error);
        for _ in 0..ROUNDS {
            self.refresh().map_err(failure)?;
            while let Some(running) = self.running() {
                self.resume(&running).map_err(|error| Failure(running, error))?;
            }
            let Some(now) = self.decide(pool, agreed.as_ref()) else { return Ok(()) };
            if self.yes || agreed.as_ref().is_some_and(|agreed| agreed.is_like(&now)) {
                if self.upgrade(pool, &now).map_err(failure)? {
                    return Ok(());
                }
            } else if confirm(&self.pair.to.environment.name) {
                self.is_stale = true;
            } else {
                self.record(pool, Effect::Held, "the new plan was not confirmed".into());
                return Ok(());
            }
            agreed = Some(now);
        }
        self.record(pool, Effect::Held, "the images kept changing while it was to begin".into());
        Ok(())
    }

    fn refresh(&mut self) -> Result<()> {
        if std::mem::take(&mut self.is_stale) {
            self.pair.refresh_staging()?;
            self.pair.refresh_production()?;
        }
        Ok(())
    }

    fn running(&self) -> Option<String> {
        let mut pools = self.pair.to.environment.latest.pools.known.iter();
        pools.find(|pool| pool.state == State::Upgrading).map(|pool| pool.name.clone())
    }

    /// Whoever began the upgrade, what it brings must be an image that staging has proved.
    fn resume(&mut self, pool: &str) -> Result<()> {
        output::log(&format!("{pool}: following the upgrade that is under way"));
        let to = &self.pair.to;
        let update = to.environment.latest.last_upgrade(pool).map(|update| update.id.as_str());
        self.operate(to.target.as_ref(), pool, |operator| operator.follow(pool, update))?;
        self.pair.refresh_staging()?;
        let image = self.result(pool, None)?;
        let gate = self.pair.gate();
        let proof = gate.to.latest.pool(pool).and_then(|pool| gate.proof_of_current(pool));
        let from = &gate.from.name;
        ensure!(proof.is_some(), "it now runs {image}, which {from} is not known to have soaked");
        self.record(
            pool,
            Effect::Promoted,
            format!("to {image}, by an upgrade that was under way"),
        );
        Ok(())
    }

    /// Asks the gate, and tells the user if its answer is not the one that they have seen.
    fn decide(&mut self, pool: &str, agreed: Option<&Promotion>) -> Option<Promotion> {
        if self.actions.iter().any(|action| action.subject == pool) {
            return None;
        }
        let plan = self.pair.gate().plan(&[pool.into()]);
        let held = match plan.decisions.first().map(|decision| (decision, &decision.verdict)) {
            Some((decision, Verdict::Promote(now))) => {
                if agreed.is_none_or(|agreed| !agreed.is_like(now)) {
                    output::log(&format!("{pool}: the gate's answer has changed"));
                    gate::decision(&plan, decision).lines().for_each(output::log);
                }
                return Some(Promotion::clone(now));
            }
            _ if agreed.is_none() => return None,
            Some((_, Verdict::UpToDate)) => "it has become up to date".into(),
            Some((_, Verdict::Hold(reasons))) => {
                reasons.iter().map(|own| own.message.as_str()).collect::<Vec<_>>().join("; ")
            }
            None => "the pool is no longer listed".into(),
        };
        self.record(pool, Effect::Held, held);
        None
    }

    /// False when an image moved before anything was started.
    fn upgrade(&mut self, pool: &str, promotion: &Promotion) -> Result<bool> {
        let image = promotion.image();
        self.is_stale = true;
        let order = match &promotion.route {
            Route::Newest => Order::Newest(image.to_string()),
            Route::Snapshot(id) => Order::Snapshot(id.clone()),
            Route::NewSnapshot(keep) if self.take(keep)? => Order::Snapshot(keep.id.clone()),
            Route::NewSnapshot(_) => return Ok(false),
            Route::Release { minor } => {
                Order::Release { kubernetes: format!("1.{minor}"), release: image.to_string() }
            }
            Route::Template { id, version } => {
                Order::Template { id: id.clone(), version: *version }
            }
        };
        output::log(&format!("{pool}: upgrading to {image}"));
        match self.operate(self.pair.to.target.as_ref(), pool, |own| own.upgrade(pool, &order)) {
            Err(moved @ Stop::OfferMoved(_)) => {
                output::log(&format!("{pool}: not started: {moved}"));
                return Ok(false);
            }
            ended => ended?,
        }
        self.result(pool, Some(image))?;
        self.record(pool, Effect::Promoted, format!("to {image}"));
        Ok(true)
    }

    /// The image that the pool and all of its nodes have after an upgrade.
    fn result(&mut self, pool: &str, wanted: Option<&ImageVersion>) -> Result<ImageVersion> {
        let mut looks = 0;
        loop {
            looks += 1;
            self.pair
                .refresh_production()
                .context("the upgrade has ended, and cannot be verified")?;
            match settled_image(&self.pair.to.environment.latest, pool, wanted) {
                Ok(image) => return Ok(image.clone()),
                Err(why) if looks == LOOKS_AT_THE_RESULT => {
                    return Err(anyhow!("the upgrade has ended, but the pool {why}"));
                }
                Err(_) => thread::sleep(self.poll),
            }
        }
    }

    fn operate<T>(
        &self,
        target: Option<&Target>,
        subject: &str,
        work: impl FnOnce(&Operator<'_>) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        let target = target.ok_or_else(|| Stop::Refused("the cluster is not live".into()))?;
        let began = Instant::now();
        let progress = |state: &str| {
            output::log(&format!(
                "{subject}: {state} (after {} min)",
                began.elapsed().as_secs() / 60
            ));
        };
        let timeout = self.pair.arguments.access.connection.timeout();
        work(&Operator { target, timeout, poll: self.poll, progress: &progress })
    }

    fn record(&mut self, subject: &str, result: Effect, message: String) {
        output::log(&format!("{subject}: {}", result.name()));
        self.actions.push(Action { subject: subject.into(), result, message });
    }
}

/// Only a person at a terminal can say yes.
pub(super) fn confirm(environment: &str) -> bool {
    if !io::stdin().is_terminal() {
        return false;
    }
    output::log(&format!("Go ahead, and change {environment}? Only `yes` does:"));
    let mut answer = String::new();
    io::stdin().read_line(&mut answer).is_ok() && answer.trim() == "yes"
}
