//! Runs a template's Rego on regorus, as OPA would.

mod builtins;
mod flow;
mod footprint;
mod growth;
mod negation;
mod punctuation;
mod syntax;
mod tracer;
mod watchdog;

use std::cell::OnceCell;
use std::num::{NonZeroU32, NonZeroUsize};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use regorus::unstable::{Module, Ref};
use regorus::utils::limits::ExecutionTimerConfig;
use regorus::{Engine, LimitError, PolicyLengthConfig, Value};
use rustc_hash::FxHashMap;
use seaworthy_model::Gap;
use seaworthy_model::kubernetes::{Content, Tree};
use seaworthy_source::{Cache, locked};

pub(crate) use self::footprint::Footprint;
use self::footprint::{Depth, Sighting};
pub use self::watchdog::on_runaway_policy;
use crate::envelope::WITHHELD;
use crate::overrun::Overrun;
use crate::stack;

/// For one object and one constraint, which as a rule take less than a millisecond.
const TIME_LIMIT: Duration = Duration::from_millis(600);
/// Once a policy has overrun, so that many slow ones do not each take the whole time.
const REDUCED_TIME_LIMIT: Duration = Duration::from_millis(30);
/// regorus gets more time when it is not optimised.
const SLOWDOWN: u32 = if cfg!(debug_assertions) { 4 } else { 1 };
/// Far beyond any template, and room for what the rewriting adds.
const MAX_BYTES: u32 = 4 << 20;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Sources {
    /// The template's own module, and then its libraries.
    pub(crate) modules: Vec<String>,
    pub(crate) is_v1: bool,
}

struct Program {
    engine: Engine,
    /// Copies of the engine that no thread is using.
    idle: Mutex<Vec<Engine>>,
    modules: Vec<Ref<Module>>,
    entry: String,
}

/// A program with its parameters.
pub(crate) struct Check {
    program: Arc<Program>,
    parameters: Value,
    footprint: Footprint,
    /// The messages for each view of a request. Requests that look alike are evaluated once.
    answers: Mutex<FxHashMap<Vec<u8>, Arc<[String]>>>,
    overrun: Overrun,
}

/// A part of the input, which is converted once if some check has to be evaluated.
pub(crate) struct Input<'t> {
    pub(crate) tree: &'t Tree,
    value: OnceCell<Value>,
}

/// The cluster's other objects, as `data.inventory`.
pub(crate) struct Inventory {
    value: Value,
    is_sensitive: bool,
}

impl Check {
    pub(crate) fn new(sources: &Sources, parameters: &Tree) -> Result<Arc<Self>, Gap> {
        static PROGRAMS: Cache<Sources, Result<Arc<Program>, Gap>> = Cache::new();
        static CHECKS: Cache<(Sources, String), Arc<Check>> = Cache::new();
        parameters.gap().cloned().map_or(Ok(()), Err)?;
        let program = PROGRAMS
            .get(sources, || stack::to_compile(|| Program::compile(sources)).map(Arc::new))?;
        let parameters = value(parameters);
        Ok(CHECKS.get(&(sources.clone(), parameters.to_string()), || {
            Arc::new(Self {
                footprint: stack::to_compile(|| tracer::trace(&program.modules, &parameters)),
                program,
                parameters,
                answers: Mutex::default(),
                overrun: Overrun::default(),
            })
        }))
    }

    /// What it may read of the inventory, if anything.
    pub(crate) fn inventory_footprint(&self) -> Option<&Footprint> {
        self.footprint.member("inventory")
    }

    pub(crate) fn inventory(&self, tree: &Tree) -> Result<Inventory, Gap> {
        let seen = self.inventory_footprint().map(|own| own.look(tree, Depth::Shown));
        let is_sensitive = seen.transpose()?.is_some_and(|seen| seen.is_sensitive);
        Ok(Inventory { value: value(tree), is_sensitive })
    }

    /// The message of each violation.
    pub(crate) fn run(
        &self,
        review: &Input<'_>,
        inventory: Option<&Inventory>,
    ) -> Result<Arc<[String]>, Gap> {
        if self.overrun.has_happened() {
            return Err(too_slow());
        }
        let look = |depth| match self.footprint.member("review") {
            Some(footprint) => footprint.look(review.tree, depth),
            None => Ok(Sighting::default()),
        };
        let recall = |seen: &Sighting| {
            inventory.is_none().then(|| locked(&self.answers).get(&seen.view).cloned()).flatten()
        };
        // That a request passes does not depend on what a message would have shown of it.
        let tested = look(Depth::Tested)?;
        if let Some(none) = recall(&tested) {
            return Ok(none);
        }
        let shown = look(Depth::Shown)?;
        let is_sensitive = shown.is_sensitive || inventory.is_some_and(|own| own.is_sensitive);
        let messages = match recall(&shown) {
            Some(messages) => messages,
            None => self.evaluate(review, inventory, is_sensitive)?,
        };
        if inventory.is_none() {
            let view = if messages.is_empty() { tested.view } else { shown.view };
            locked(&self.answers).insert(view, Arc::clone(&messages));
        }
        Ok(if is_sensitive && !messages.is_empty() { [WITHHELD.into()].into() } else { messages })
    }

    fn evaluate(
        &self,
        review: &Input<'_>,
        inventory: Option<&Inventory>,
        is_sensitive: bool,
    ) -> Result<Arc<[String]>, Gap> {
        let review = review.value.get_or_init(|| value(review.tree));
        let parts = [("review", review), ("parameters", &self.parameters)].into_iter();
        let parts = parts.chain(inventory.map(|own| ("inventory", &own.value)));
        let input = object(parts.map(|(key, part)| (key.into(), part.clone())));
        let idle = locked(&self.program.idle).pop();
        let mut engine = idle.unwrap_or_else(|| self.program.engine.clone());
        engine.set_input(input);
        engine.set_execution_timer_config(timer());
        growth::start_evaluation();
        let evaluate = || engine.eval_rule(self.program.entry.clone());
        let violations = watchdog::watched(|| stack::to_evaluate(evaluate));
        let violations = violations.map_err(|error| {
            if matches!(error.downcast_ref(), Some(LimitError::TimeLimitExceeded { .. })) {
                self.overrun.record();
                too_slow()
            } else if is_sensitive {
                failure("fails on a sensitive value")
            } else {
                failure(&format!("fails: {}", gist(&error)))
            }
        })?;
        locked(&self.program.idle).push(engine);
        messages(&violations)
    }
}

impl Program {
    fn compile(sources: &Sources) -> Result<Self, Gap> {
        let unreadable = |error| failure(&format!("cannot be compiled: {}", gist(&error)));
        let says = |text| sources.modules.iter().any(|own| own.contains(text));
        // The inventory is moved into the input, and would be lost with it.
        if says("data.inventory") && says("with input as") {
            return Err(failure("both replaces its input and reads the inventory"));
        }
        let mut engine = blank_engine(sources.is_v1);
        builtins::add_to(&mut engine).map_err(unreadable)?;
        let mut packages = Vec::new();
        for (index, text) in sources.modules.iter().enumerate() {
            let name = if index == 0 { "rego".to_owned() } else { format!("libs[{}]", index - 1) };
            let parse = |text: &str| {
                let mut engine = blank_engine(sources.is_v1);
                engine.add_policy(name.clone(), text.to_owned())?;
                Ok(engine.get_modules()[0].clone())
            };
            let text = punctuation::repair(&name, text).and_then(|own| negation::hoist(own, parse));
            packages.push(text.and_then(|text| engine.add_policy(name, text)).map_err(unreadable)?);
        }
        let entry = format!("{}.violation", packages.first().map_or("data", String::as_str));
        engine.compile_with_entrypoint(&entry.as_str().into()).map_err(unreadable)?;
        Ok(Self { modules: engine.get_modules().clone(), engine, idle: Mutex::default(), entry })
    }
}

impl<'t> Input<'t> {
    pub(crate) fn new(tree: &'t Tree) -> Self {
        Self { tree, value: OnceCell::new() }
    }
}

fn blank_engine(is_v1: bool) -> Engine {
    let mut engine = Engine::new();
    engine.set_rego_v0(!is_v1);
    // Otherwise a failure of the engine would pass for no violation.
    engine.set_strict_builtin_errors(true);
    engine.set_execution_timer_config(timer());
    let most = NonZeroUsize::MIN.saturating_add(MAX_BYTES as usize);
    engine.set_policy_length_config(PolicyLengthConfig {
        max_col: NonZeroU32::MIN.saturating_add(MAX_BYTES),
        max_file_bytes: most,
        max_lines: most,
    });
    engine
}

fn timer() -> ExecutionTimerConfig {
    // Only the command is watched. Any other process may hold several runs, which are apart.
    let is_reduced = watchdog::is_wanted() && Overrun::count() > 0;
    let limit = if is_reduced { REDUCED_TIME_LIMIT } else { TIME_LIMIT };
    let check_interval = NonZeroU32::MIN.saturating_add(100);
    ExecutionTimerConfig { limit: limit * SLOWDOWN, check_interval }
}

fn too_slow() -> Gap {
    let [full, reduced] = [TIME_LIMIT, REDUCED_TIME_LIMIT].map(|limit| limit.as_millis());
    failure(&format!("takes more than the limit of {full} ms, or {reduced} ms once one has"))
}

fn messages(violations: &Value) -> Result<Arc<[String]>, Gap> {
    let message = |violation: &Value| match &violation["msg"] {
        Value::String(text) => Ok(text.to_string()),
        _ => Err(failure("gives a violation without a `msg`")),
    };
    match violations {
        Value::Set(all) => all.iter().map(message).collect(),
        Value::Undefined => Ok([].into()),
        _ => Err(failure("has a rule `violation` that is no set")),
    }
}

fn failure(what: &str) -> Gap {
    Gap::needing(format!("the policy's Rego {what}"), "a server-side dry run on the cluster")
}

/// regorus quotes the source over several lines. This keeps the innermost cause and its line.
fn gist(error: &anyhow::Error) -> String {
    let text = error.to_string();
    let lines = || text.lines().rev().map(str::trim);
    let cause = lines().find_map(|line| line.strip_prefix("error: ")).or(lines().next());
    let place = lines().find_map(|line| line.strip_prefix("--> ")).and_then(|place| {
        let mut parts = place.split(':');
        Some(format!(" ({}, line {})", parts.next()?, parts.next()?))
    });
    format!("{}{}", cause.unwrap_or_default(), place.unwrap_or_default())
}

fn value(tree: &Tree) -> Value {
    match &tree.content {
        Content::Null => Value::Null,
        Content::Bool(flag) => Value::Bool(*flag),
        Content::Integer(number) => (*number).into(),
        Content::Float(number) => (*number).into(),
        Content::Text(text) => Value::String(Arc::clone(text)),
        Content::List(items) => items.iter().map(value).collect::<Vec<_>>().into(),
        Content::Map(members) => {
            object(members.iter().map(|(key, own)| (Value::String(Arc::clone(key)), value(own))))
        }
        // The footprint has shown that at most a message reads it.
        Content::Unknown(_) => "(unknown)".into(),
    }
}

fn object(members: impl Iterator<Item = (Value, Value)>) -> Value {
    members.collect::<regorus::value::Object>().into()
}
