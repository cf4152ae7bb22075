//! Evaluates each named value once, and catches those that depend on themselves.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use seaworthy_source::Span;

use super::{Error, Evaluator, Outcome};
use crate::Value;
use crate::syntax::Name;

const MAX_CHAIN: usize = 10_000;
const MAX_NAMES_IN_A_CYCLE: usize = 6;

/// A named value of the object with the given index.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Slot(pub(super) usize, pub(super) Role, pub(super) Name);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Role {
    Variable,
    Local,
    Output,
    Resource,
    Call,
    Provider,
    /// As the configuration sets it.
    Argument,
    /// As a provider computes it.
    Attribute,
}

#[derive(Default)]
pub(super) struct Memo {
    /// Nothing while the value is being evaluated.
    values: RefCell<FxHashMap<Slot, Option<Value>>>,
    chain: RefCell<Vec<Slot>>,
}

impl Evaluator {
    pub(super) fn memoised(&self, slot: Slot, span: Span, make: impl FnOnce() -> Outcome) -> Value {
        let state = self.memo.values.borrow().get(&slot).cloned();
        match state {
            Some(Some(value)) => return value,
            Some(None) => return self.recover(Err(self.cycle(&slot, span))),
            None if self.memo.chain.borrow().len() == MAX_CHAIN => {
                let message = format!("references chain past the limit of {MAX_CHAIN} values");
                return self.recover(Err(Error::uncatchable(span, message)));
            }
            None => {}
        }
        self.memo.values.borrow_mut().insert(slot.clone(), None);
        self.memo.chain.borrow_mut().push(slot.clone());
        // An enclosing `try` does not catch what fails in here, so it need not doubt it either.
        let doubts = self.doubts.get();
        let outcome = match slot.1 {
            // Their instances are there whatever else is known of them.
            Role::Resource | Role::Call => make(),
            _ => self.budget.check(span).and_then(|()| {
                let outcome = make();
                self.budget.check(span).and(outcome)
            }),
        };
        let value = self.recover(outcome);
        self.doubts.set(doubts);
        self.memo.chain.borrow_mut().pop();
        self.memo.values.borrow_mut().insert(slot, Some(value.clone()));
        value
    }

    fn cycle(&self, slot: &Slot, span: Span) -> Error {
        let chain = self.memo.chain.borrow();
        self.budget.charge(chain.len());
        let members = chain.iter().skip_while(|earlier| *earlier != slot);
        let mut names: Vec<_> = members.map(|member| self.name_of(member)).collect();
        if names.len() > MAX_NAMES_IN_A_CYCLE {
            names.splice(MAX_NAMES_IN_A_CYCLE.., ["...".to_owned()]);
        }
        Error::new(span, format!("cycle: {} -> {}", names.join(" -> "), self.name_of(slot)))
    }

    fn name_of(&self, Slot(object, role, name): &Slot) -> String {
        let prefix = match role {
            Role::Variable => "var.",
            Role::Local => "local.",
            Role::Output => "output.",
            Role::Call => "module.",
            Role::Provider => "provider.",
            Role::Resource | Role::Argument | Role::Attribute => "",
        };
        match self.object(*object).address() {
            "" => format!("{prefix}{name}"),
            owner => format!("{owner}.{prefix}{name}"),
        }
    }
}
