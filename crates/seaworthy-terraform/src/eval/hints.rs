//! Proposes a declared name for one that is not.

use std::cell::{Cell, RefCell};
use std::ptr;

use rustc_hash::FxHashMap;
use seaworthy_source::did_you_mean;

use crate::config::Table;
use crate::syntax::Name;

/// Enough for a hundred mistakes in a large module.
const MAX_LETTER_PAIRS: usize = 10_000_000;
const PAIRS_TO_BEGIN_A_COMPARISON: usize = 100;

/// Bounded apart from the budget, so that a courtesy never costs a verdict.
#[derive(Default)]
pub(super) struct Hints {
    letter_pairs: Cell<usize>,
    /// By the address of the table, which its module keeps. A mistake in a loop has one message.
    given: RefCell<FxHashMap<(usize, Name), String>>,
}

impl Hints {
    /// The end of a message, or nothing.
    pub(super) fn among<T>(&self, known: &Table<Name, T>, name: &str) -> String {
        let key = (ptr::from_ref(known).addr(), name.into());
        self.given.borrow_mut().entry(key).or_insert_with(|| self.search(known, name)).clone()
    }

    fn search<T>(&self, known: &Table<Name, T>, name: &str) -> String {
        let each = name.len().saturating_pow(2).saturating_add(PAIRS_TO_BEGIN_A_COMPARISON);
        let pairs = self.letter_pairs.get().saturating_add(each.saturating_mul(known.len()));
        if pairs > MAX_LETTER_PAIRS {
            return String::new();
        }
        self.letter_pairs.set(pairs);
        did_you_mean(name, known.keys().map(|known| &**known))
    }
}
