//! Evaluation of one root, on demand and memoised.

mod blocks;
mod budget;
mod calls;
mod comprehension;
mod error;
mod expansion;
mod expression;
mod hints;
mod instance;
mod memo;
mod opening;
mod operators;
mod order;
mod providers;
mod reference;
mod scope;
mod secrets;
mod template;
mod traversal;
mod type_expression;
mod variables;
mod workspaces;

use std::cell::{Cell, OnceCell, RefCell};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

pub use budget::Allowance;
pub use calls::MissingModule;
pub(crate) use error::{Error, MAX_VALUE_BYTES, Outcome};
use indexmap::IndexSet;
pub use instance::{Argument, Instance, Nested};
pub use order::Predecessors;
pub use providers::{NoProviders, Providers};
use rustc_hash::FxBuildHasher;
pub(crate) use scope::Context;
use seaworthy_source::{Problem, Span};

use self::blocks::Object;
use self::budget::Budget;
use self::hints::Hints;
use self::memo::Memo;
use self::scope::{Caller, Scope};
use crate::config::Installed;
use crate::functions::Patterns;
use crate::syntax::Expression;
use crate::value::Converter;
use crate::{Assignments, Cause, Loader, Module, Text, Unknown, Value};

/// Room for what goes through the deepest value without asking for more. Frames are many times
/// larger when they are not optimised.
const STACK_RESERVE: usize = if cfg!(debug_assertions) { 1536 << 10 } else { 512 << 10 };
const STACK_GROWTH: usize = 4 << 20;

/// What a run of Terraform would be given besides the files of the root.
#[derive(Clone, Debug, Default)]
pub struct RootSettings {
    /// Keeps this evaluation's unknowns apart from those of other roots and environments.
    pub identity: String,
    pub assignments: Assignments,
    /// Unknown when there is none.
    pub workspace: Option<String>,
    pub allowance: Allowance,
}

/// The values of one root in one environment.
pub struct Evaluator {
    loader: Arc<Loader>,
    providers: Rc<dyn Providers>,
    settings: RootSettings,
    root: Rc<Scope>,
    installed: OnceCell<Installed>,
    objects: RefCell<Vec<Object>>,
    memo: Memo,
    hints: Hints,
    problems: RefCell<IndexSet<Problem, FxBuildHasher>>,
    missing_modules: RefCell<Vec<MissingModule>>,
    expected_workspaces: RefCell<workspaces::Expectations>,
    /// The instances of module calls whose content cannot be seen.
    unseen_calls: RefCell<Vec<(Unknown, Caller)>>,
    /// Counts the operations on unknowns that might have failed on their real values.
    doubts: Cell<usize>,
    fresh_identities: Cell<usize>,
    /// Some blocks were not expanded, for want of room or time.
    is_cut_short: Cell<bool>,
    pub(crate) budget: Budget,
    pub(crate) patterns: Patterns,
}

impl Evaluator {
    pub fn new(
        loader: Arc<Loader>,
        root: Arc<Module>,
        settings: RootSettings,
        providers: Rc<dyn Providers>,
    ) -> Self {
        let evaluator = Self {
            budget: Budget::new(settings.allowance),
            loader,
            providers,
            settings,
            root: Rc::new(Scope::root(root)),
            installed: OnceCell::new(),
            objects: RefCell::default(),
            memo: Memo::default(),
            hints: Hints::default(),
            problems: RefCell::default(),
            missing_modules: RefCell::default(),
            expected_workspaces: RefCell::default(),
            unseen_calls: RefCell::default(),
            doubts: Cell::new(0),
            fresh_identities: Cell::new(0),
            is_cut_short: Cell::new(false),
            patterns: Patterns::default(),
        };
        evaluator.objects.borrow_mut().push(Object::Module(Rc::clone(&evaluator.root)));
        evaluator.mark_secrets(&evaluator.root);
        evaluator
    }

    pub fn loader(&self) -> &Loader {
        &self.loader
    }

    pub fn root_folder(&self) -> &Path {
        self.root.module.folder()
    }

    /// The root's outputs, in the order of their declaration.
    pub fn outputs(&self) -> Vec<(&str, Value)> {
        let names = self.root.module.outputs.keys();
        names.filter_map(|name| Some((&**name, self.output(&self.root, name)?))).collect()
    }

    /// A member of an object, map, resource or module; nothing when it certainly has none.
    pub fn member(&self, value: &Value, name: &str) -> Option<Value> {
        self.converter().member(value, &Text::from(name))
    }

    /// What went wrong in everything that has been evaluated so far.
    pub fn problems(&self) -> Vec<Problem> {
        self.problems.borrow().iter().cloned().collect()
    }

    /// Whether it worked for long, only to be stopped by a limit.
    pub fn has_overrun(&self) -> bool {
        self.budget.has_overrun()
    }

    /// The remote modules that were needed so far and are not on disk.
    pub fn missing_modules(&self) -> Vec<MissingModule> {
        self.missing_modules.borrow().clone()
    }

    /// An unknown of this evaluation. The same `name` gives the same one.
    pub fn unknown(&self, name: impl std::hash::Hash, cause: Cause, span: Option<Span>) -> Unknown {
        Unknown::new((&self.settings.identity, name), cause, span)
    }

    /// An unknown that equals no other.
    pub(crate) fn fresh_unknown(&self, cause: Cause, span: Span) -> Value {
        let number = self.fresh_identities.replace(self.fresh_identities.get() + 1);
        Value::from(self.unknown(number, cause, Some(span))).at(span)
    }

    pub(crate) fn converter(&self) -> Converter<'_> {
        Converter(self)
    }

    /// Notes that an operation on an unknown might have failed, which `try` and `can` must heed.
    pub(crate) fn doubt(&self, unknown: Unknown) -> Value {
        self.doubts.set(self.doubts.get() + 1);
        unknown.into()
    }

    /// Evaluates, and says whether an unknown may have hidden a failure.
    pub(crate) fn attempt(&self, expression: &Expression, context: &Context) -> (Outcome, bool) {
        let before = self.doubts.get();
        let outcome = self.evaluate(expression, context);
        (outcome, self.doubts.replace(before) != before)
    }

    pub(crate) fn provider_function(&self, name: &str, arguments: &[Value]) -> Option<Value> {
        self.providers.function(name, arguments)
    }

    fn report(&self, problem: Problem) {
        self.problems.borrow_mut().insert(problem);
    }

    /// Keeps a failure local: it is reported, and what depends on it is unknown.
    fn recover(&self, outcome: Outcome) -> Value {
        outcome.unwrap_or_else(|error| {
            if error.uncatchable {
                self.budget.note_limit();
            }
            let span = error.span;
            let cause = if error.rests_on_stand_in { Cause::StandIn } else { Cause::Broken };
            if !error.rests_on_stand_in {
                self.report(Problem::at(span, error.message));
            }
            self.fresh_unknown(cause, span)
        })
    }
}

fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(STACK_RESERVE, STACK_GROWTH, work)
}
