//! Decides, for each pool of one environment, whether an earlier one has proved a newer image.
//!
//! The two are called staging and production here, whatever the user calls them.

mod clearance;
mod decision;
mod keep;
mod plan;
mod reason;
mod result;
mod route;
mod trial;
mod undo;

use std::cmp::Ordering;

use jiff::{SignedDuration, Timestamp};
use seaworthy_model::nodes::ImageVersion;
use seaworthy_model::rollout::{ChangeOutcome, ObservedPool, State};
use seaworthy_model::{Cloud, Cluster, Gap, listed};

pub use self::clearance::Clearance;
pub use self::decision::{Decision, Promotion, Verdict};
pub use self::keep::Keep;
pub use self::plan::{Outcome, Plan};
pub use self::reason::{Cause, Reason};
pub use self::result::settled_image;
use self::result::unfinished;
pub use self::route::Route;
pub use self::trial::Proof;
use self::trial::Trial;
use crate::{Environment, instant};

/// How far the clock of the machine that took a snapshot may be ahead of this one's.
const CLOCK_SKEW: SignedDuration = SignedDuration::from_mins(10);

#[derive(Clone, Copy, Debug)]
pub struct Policy {
    pub soak: SignedDuration,
    /// On AKS, name the image through a node pool snapshot even when it is the newest.
    pub exact: bool,
    /// Try again where production's last upgrade failed.
    pub retry: bool,
}

/// Both environments are of one cloud.
#[derive(Clone, Copy, Debug)]
pub struct Gate<'a> {
    pub from: &'a Environment,
    pub to: &'a Environment,
    pub clearance: &'a Clearance,
    /// What Terraform says of production.
    pub declared: Option<&'a Cluster>,
    pub policy: Policy,
    pub now: Timestamp,
}

impl<'a> Gate<'a> {
    pub fn decide(&self, pool: &'a ObservedPool) -> Decision<'a> {
        let (verdict, keep) = match self.trial(pool) {
            Ok(trial) => {
                let verdict = self.verdict(&trial);
                let keep = keep::needed(self, &trial, &verdict);
                (verdict, keep)
            }
            Err(reason) => (reason.into(), Vec::new()),
        };
        Decision { pool, warnings: self.warnings(pool, &verdict), verdict, keep }
    }

    /// What shows that staging has soaked the image that a pool of production has already.
    pub fn proof_of_current(&self, pool: &ObservedPool) -> Option<Proof> {
        let trial = self.trial(pool).ok()?;
        trial.proofs(self.policy.soak).into_iter().find(|proof| proof.run.image == *trial.image)
    }

    fn trial<'t>(&'t self, pool: &'t ObservedPool) -> Result<Trial<'t>, Reason> {
        let image = pool.image.as_ref().map_err(|gap| Reason::missing("its image", gap))?;
        Trial::of(self.from, pool, image)
    }

    fn verdict(&self, trial: &Trial<'_>) -> Verdict {
        let (pool, to) = (trial.pool, &self.to.name);
        if pool.state == State::Upgrading {
            let reason = Cause::ProductionNotReady.because(format!("{to} is upgrading the pool"));
            return reason.help("`upgrade promote` follows that upgrade to its end").into();
        }
        let unfinished = unfinished(pool);
        if let Some(why) = unfinished.as_ref().filter(|_| !self.policy.retry) {
            return failed(format!("the pool in {to} {why}")).into();
        }
        let is_wanted = |image: &ImageVersion| match trial.order(image) {
            Some(Ordering::Equal) => unfinished.is_some(),
            Some(order) => order.is_gt(),
            None => trial.peers.iter().any(|peer| peer.image == image),
        };
        let mut proofs = trial.proofs(self.policy.soak);
        proofs.retain(|proof| is_wanted(&proof.run.image));
        let awaited: Vec<_> = trial.peers.iter().filter(|peer| is_wanted(peer.image)).collect();
        if awaited.is_empty() && proofs.is_empty() {
            return self.with_nothing_newer(trial);
        }

        let mut reasons = trial.troubles();
        let promotion = self.best(trial, proofs);
        match &promotion {
            Ok(promotion) => reasons.extend(self.failed_attempt(promotion.image())),
            Err(no_route) => {
                let waits = awaited.iter().filter_map(|peer| trial.wait(peer, self.policy.soak));
                reasons.extend(waits.chain(no_route.clone()));
            }
        }
        reasons.extend(self.seen_in_the_future());
        reasons.extend(self.obstacles(pool));
        match promotion {
            Ok(promotion) if reasons.is_empty() => Verdict::Promote(Box::new(promotion)),
            _ => Verdict::Hold(reasons),
        }
    }

    /// The newest proved image that can be reached, or else why the newest proved cannot.
    fn best(&self, trial: &Trial<'_>, proofs: Vec<Proof>) -> Result<Promotion, Option<Reason>> {
        let mut refusal = None;
        for proof in proofs {
            match route::to(self, trial, &proof.run) {
                Ok(route) => return Ok(Promotion { proof, route }),
                Err(reason) => refusal = refusal.or(Some(reason)),
            }
        }
        Err(refusal)
    }

    fn with_nothing_newer(&self, trial: &Trial<'_>) -> Verdict {
        let (from, to) = (&self.from.name, &self.to.name);
        let reason = if trial.peers.iter().all(|peer| peer.image != trial.image) {
            let mut behind: Vec<_> = trial.peers.iter().map(|peer| peer.image.number()).collect();
            behind.dedup();
            let (own, behind) = (trial.image.number(), listed(behind));
            let message = format!("{to} is ahead: it runs {own}, and {from} runs {behind}");
            Cause::ProductionAhead.because(message).help(format!("upgrade {from}"))
        } else {
            match &trial.pool.newest {
                Some(Ok(newest)) if newest > trial.image => Cause::NotRun
                    .because(format!("{} is on offer, and {from} has not run it", newest.number())),
                Some(Err(gap)) => unknown_offer(gap),
                _ => match self.unseen(trial.pool) {
                    Some(reason) => reason,
                    None => return Verdict::UpToDate,
                },
            }
        };
        Verdict::Hold([reason].into_iter().chain(trial.troubles()).collect())
    }

    /// A run stops at its first failure, and the next must not carry the image on to other pools.
    fn failed_attempt(&self, image: &ImageVersion) -> Option<Reason> {
        let (cluster, to) = (&self.to.latest, &self.to.name);
        let failure = |pool: &ObservedPool| {
            let left = unfinished(pool).filter(|_| pool.image.as_ref() == Ok(image));
            // EKS puts a group back as it was when an update fails, so only its updates tell.
            left.or_else(|| {
                let last = cluster.last_upgrade(&pool.name)?;
                let ChangeOutcome::Failed(why) = &last.outcome else { return None };
                let (number, started) = (image.number(), instant(last.started));
                (last.image.as_ref() == Some(image))
                    .then(|| format!("failed its update to {number} of {started}: {why}"))
            })
        };
        let mut pools = cluster.pools.known.iter().filter(|_| !self.policy.retry);
        pools
            .find_map(|pool| Some(failed(format!("pool {} in {to} {}", pool.name, failure(pool)?))))
    }

    fn obstacles(&self, pool: &ObservedPool) -> Vec<Reason> {
        let (cluster, to) = (&self.to.latest, &self.to.name);
        let states = [("pool", &pool.state), ("cluster", &cluster.state)];
        let not_ready = states.into_iter().find_map(|(what, state)| {
            let state = match state {
                State::Ready => return None,
                State::Failed(_) if self.policy.retry => return None,
                State::Stopped => "is stopped".to_owned(),
                State::Upgrading => "is being upgraded".to_owned(),
                State::Busy(state) | State::Failed(state) => format!("is in state {state}"),
            };
            Some(Cause::ProductionNotReady.because(format!("the {what} in {to} {state}")))
        });
        let forced = cluster.forced_until.filter(|until| *until > self.now).map(|until| {
            let until = instant(until);
            Cause::UpgradesForced
                .because(format!("upgrades in {to} ignore disruption budgets until {until}"))
                .help("end that with `az aks update --disable-force-upgrade`")
        });
        let own = [not_ready, forced, self.unseen(pool)].into_iter().flatten();
        own.chain(self.clearance.of_pool(&pool.name).obstacles.clone()).collect()
    }

    /// What could hide that an upgrade of production's pool is under way or was left unfinished.
    fn unseen(&self, pool: &ObservedPool) -> Option<Reason> {
        let cluster = &self.to.latest;
        let updates = cluster.changes.more.as_ref().filter(|_| cluster.cloud == Cloud::Aws);
        let updates = updates.map(|gap| Reason::missing("whether an update is under way", gap));
        updates.or_else(|| Some(Reason::missing("what its nodes run", pool.nodes.as_ref().err()?)))
    }

    /// The soak runs until staging was seen, so a clock that was ahead would lengthen it.
    fn seen_in_the_future(&self) -> Option<Reason> {
        let (from, taken) = (&self.from.name, self.from.latest.taken);
        (taken.duration_since(self.now) > CLOCK_SKEW).then(|| {
            let message = format!("{from} was seen at {}, which is yet to come", instant(taken));
            Cause::MissingData.because(message).help("check the clocks and SEAWORTHY_NOW")
        })
    }

    fn warnings(&self, pool: &ObservedPool, verdict: &Verdict) -> Vec<String> {
        let Some(promotion) = verdict.promotion() else { return Vec::new() };
        let undo = self.declared.and_then(|own| undo::warning(own, &pool.name, promotion));
        let doubts = self.clearance.of_pool(&pool.name).doubts.clone();
        promotion.route.caution(pool).into_iter().chain(doubts).chain(undo).collect()
    }
}

fn failed(message: String) -> Reason {
    Cause::ProductionFailed.because(message).help("remove the cause, then pass --retry")
}

fn unknown_offer(gap: &Gap) -> Reason {
    Reason::missing("the newest image on offer", gap)
}
