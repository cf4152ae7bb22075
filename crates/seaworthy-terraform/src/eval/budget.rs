use std::cell::{Cell, OnceCell};

use seaworthy_source::Span;

use super::{Error, Outcome};
use crate::Value;

const MAX_MILLIONS_OF_STEPS: usize = 5;
const REDUCED_STEPS: usize = 200_000;

/// How many steps an evaluation may take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Allowance {
    #[default]
    Full,
    /// Enough for any usual root, but not to run into the other limits.
    Reduced,
}

/// Bounds the time and the memory of one evaluation, alike on every machine.
///
/// A step is about as much work as one simple expression, and builds at most one value. Work may
/// be charged where it cannot fail: the expression that it belongs to then does.
#[derive(Default)]
pub(crate) struct Budget {
    allowance: Allowance,
    steps: Cell<usize>,
    has_met_a_limit: Cell<bool>,
    /// Every later failure is put here too, so that there is one problem to report.
    exhausted_at: OnceCell<Span>,
}

impl Budget {
    pub(super) fn new(allowance: Allowance) -> Self {
        Self { allowance, ..Self::default() }
    }

    pub(crate) fn charge(&self, steps: usize) {
        self.steps.set(self.steps.get().saturating_add(steps));
    }

    /// For work that goes through the whole of a value, such as copying or hashing it.
    pub(crate) fn charge_for(&self, value: &Value) {
        self.charge(value.steps());
    }

    pub(crate) fn spend(&self, steps: usize, span: Span) -> Outcome<()> {
        self.charge(steps);
        self.check(span)
    }

    pub(crate) fn check(&self, span: Span) -> Outcome<()> {
        if self.is_exhausted() { Err(self.refusal(span)) } else { Ok(()) }
    }

    pub(crate) fn is_exhausted(&self) -> bool {
        self.steps.get() > self.most()
    }

    pub(super) fn note_limit(&self) {
        self.has_met_a_limit.set(true);
    }

    pub(super) fn has_overrun(&self) -> bool {
        self.is_exhausted() || (self.has_met_a_limit.get() && self.spent() > REDUCED_STEPS)
    }

    pub(super) fn spent(&self) -> usize {
        self.steps.get()
    }

    pub(super) fn left(&self) -> usize {
        self.most().saturating_sub(self.steps.get())
    }

    fn most(&self) -> usize {
        match self.allowance {
            Allowance::Full => MAX_MILLIONS_OF_STEPS * 1_000_000,
            Allowance::Reduced => REDUCED_STEPS,
        }
    }

    #[cold]
    fn refusal(&self, span: Span) -> Error {
        let message = match self.allowance {
            Allowance::Full => {
                format!("a root has a limit of {MAX_MILLIONS_OF_STEPS} million steps of evaluation")
            }
            Allowance::Reduced => format!(
                "once a root has passed a limit, the others have one of {REDUCED_STEPS} steps"
            ),
        };
        Error::uncatchable(*self.exhausted_at.get_or_init(|| span), message)
    }
}
