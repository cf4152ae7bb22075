use crate::intent::Change;
use crate::{Gap, Origin};

/// The way of a flow, as far as it gets.
#[derive(Clone, Debug)]
pub struct Trace {
    pub hops: Vec<String>,
    pub outcome: Outcome,
}

#[derive(Clone, Debug)]
pub enum Outcome {
    /// Every packet gets there and back.
    Open,
    /// None does.
    Blocked(Box<Obstacle>),
    Undecided(Gap),
}

/// The rule that drops a flow, or the place where one is missing.
#[derive(Clone, Debug)]
pub struct Obstacle {
    pub origin: Origin,
    /// What stands at the origin.
    pub label: String,
    pub related: Vec<(Origin, String)>,
    pub remedy: Remedy,
    /// The rule that would let the flow through a filter.
    pub opening: Option<Change>,
}

#[derive(Clone, Debug)]
pub enum Remedy {
    /// `traffic` reads like `inbound TCP 443 from pool a`.
    Allow {
        filter: String,
        traffic: String,
    },
    Outrank {
        rule: String,
        traffic: String,
    },
    RouteOut {
        table: String,
    },
    RouteInside {
        table: String,
    },
    MoveNat {
        gateway: String,
    },
    GivePublicAddress {
        subnet: String,
    },
    AdmitNodes,
}

impl Trace {
    pub(super) const CLEAR: Self = Self { hops: Vec::new(), outcome: Outcome::Open };

    pub(super) fn passing(hop: String) -> Self {
        Self { hops: vec![hop], outcome: Outcome::Open }
    }

    pub(super) fn blocked(hop: String, obstacle: Obstacle) -> Self {
        Self { hops: vec![hop], outcome: Outcome::Blocked(Box::new(obstacle)) }
    }

    pub fn obstacle(&self) -> Option<&Obstacle> {
        if let Outcome::Blocked(obstacle) = &self.outcome { Some(obstacle) } else { None }
    }

    pub fn gap(&self) -> Option<&Gap> {
        if let Outcome::Undecided(gap) = &self.outcome { Some(gap) } else { None }
    }

    pub(super) fn is_blocked(&self) -> bool {
        self.obstacle().is_some()
    }

    pub(super) fn is_open(&self) -> bool {
        matches!(self.outcome, Outcome::Open)
    }

    /// Goes on to the next stage. One that drops everything settles it, whatever came before.
    pub(super) fn then(mut self, next: impl FnOnce() -> Self) -> Self {
        if !self.is_blocked() {
            let next = next();
            if self.is_open() || next.is_blocked() {
                self.outcome = next.outcome;
            }
            self.hops.extend(next.hops);
        }
        self
    }

    /// With a doubt, there may be a way around what blocks the flow.
    pub(super) fn unless(self, doubt: Option<&Gap>) -> Self {
        match doubt {
            Some(doubt) if self.is_blocked() => doubt.clone().into(),
            _ => self,
        }
    }

    /// The flow takes one of these ways, so only what holds for all of them is known.
    pub(super) fn either(mut ways: Vec<Self>, why: impl FnOnce() -> Gap) -> Self {
        let agree = ways.iter().all(Self::is_open) || ways.iter().all(Self::is_blocked);
        if agree && !ways.is_empty() {
            return ways.swap_remove(0);
        }
        ways.iter().find_map(Self::gap).cloned().unwrap_or_else(why).into()
    }
}

impl From<Gap> for Trace {
    fn from(gap: Gap) -> Self {
        Self { hops: Vec::new(), outcome: Outcome::Undecided(gap) }
    }
}

impl Obstacle {
    pub(super) fn new(origin: &Origin, label: impl Into<String>, remedy: Remedy) -> Self {
        Self {
            origin: origin.clone(),
            label: label.into(),
            related: Vec::new(),
            remedy,
            opening: None,
        }
    }
}
