//! Proposes a declared name for one that is not.

use std::cell::Cell;

use seaworthy_source::did_you_mean;

use crate::syntax::Name;

/// Enough for a hundred mistakes in a large module.
const MAX_LETTER_PAIRS: usize = 10_000_000;
const PAIRS_TO_BEGIN_A_COMPARISON: usize = 100;

/// Bounded apart from the budget, so that a courtesy never costs a verdict.
#[derive(Default)]
pub(super) struct Hints {
    letter_pairs: Cell<usize>,
}

impl Hints {
    /// The end of a message, or nothing.
    pub(super) fn among<'a>(
        &self,
        known: impl ExactSizeIterator<Item = &'a Name>,
        name: &str,
    ) -> String {
        let each = name.len().saturating_pow(2).saturating_add(PAIRS_TO_BEGIN_A_COMPARISON);
        let pairs = self.letter_pairs.get().saturating_add(each.saturating_mul(known.len()));
        if pairs > MAX_LETTER_PAIRS {
            return String::new();
        }
        self.letter_pairs.set(pairs);
        did_you_mean(name, known.map(|known| &**known))
    }
}
