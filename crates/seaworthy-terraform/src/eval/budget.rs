use std::cell::{Cell, OnceCell};

use seaworthy_source::Span;

use super::{Error, Outcome};

const MAX_MILLIONS_OF_STEPS: usize = 10;

/// Ends an evaluation that takes no memory and would not end, such as loops within loops.
#[derive(Default)]
pub(crate) struct Budget {
    steps: Cell<usize>,
    /// Every later failure is put here too, so that there is one problem to report.
    exhausted_at: OnceCell<Span>,
}

impl Budget {
    pub(crate) fn spend(&self, steps: usize, span: Span) -> Outcome<()> {
        self.steps.set(self.steps.get().saturating_add(steps));
        if self.steps.get() <= MAX_MILLIONS_OF_STEPS * 1_000_000 {
            return Ok(());
        }
        let message =
            format!("a root has a limit of {MAX_MILLIONS_OF_STEPS} million steps of evaluation");
        Err(Error::limit(*self.exhausted_at.get_or_init(|| span), message))
    }
}
