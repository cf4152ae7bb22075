//! CEL as Kubernetes has it, on the `cel` crate.

mod cost;
mod expand;
mod library;
mod network;
mod rules;
mod values;

use std::sync::{Arc, LazyLock};

use cel::common::value::Val;
use cel::{Context, Env, ExecutionError, IdedExpr, Value, extensions};
use seaworthy_model::Gap;
use seaworthy_source::Cache;

pub(crate) use self::rules::{Inputs, Rules};
use self::values::{MAX_STEPS, Watch};
use crate::overrun::Overrun;
use crate::stack;

/// Each may add a level to the syntax tree, which is measured only once it is built.
const MAX_SIGNS: usize = 20_000;
const MAX_DEPTH: usize = 128;

static ENVIRONMENT: LazyLock<Arc<Env>> = LazyLock::new(|| {
    let mut environment = Env::stdlib();
    let libraries =
        [extensions::strings, extensions::lists, cost::add_to, library::add_to, network::add_to];
    for library in libraries {
        library(&mut environment).expect("the libraries declare each function once");
    }
    Arc::new(environment)
});

struct Expression {
    text: String,
    tree: Result<IdedExpr, Gap>,
    /// `a.?b` takes any error for absence, also the one that stands for an unknown value.
    swallows_errors: bool,
    overrun: Overrun,
}

#[derive(Clone, Debug)]
struct Outcome {
    value: Result<Arc<dyn Val>, Fault>,
    is_sensitive: bool,
}

#[derive(Clone, Debug)]
enum Fault {
    /// The API server would meet the same error.
    NoSuchKey(Arc<String>),
    Undecided(Gap),
}

impl Expression {
    fn new(text: &str) -> Arc<Self> {
        static EXPRESSIONS: Cache<String, Arc<Expression>> = Cache::new();
        EXPRESSIONS.get(text, || {
            Arc::new(Self {
                text: text.trim().to_owned(),
                tree: stack::to_compile(|| compile(text)),
                swallows_errors: text.contains(".?")
                    || text.contains("[?")
                    || text.contains("optional."),
                overrun: Overrun::default(),
            })
        })
    }

    fn evaluate(&self, context: &Context<'_, 'static>) -> Outcome {
        let undecided = |gap| Outcome { value: Err(Fault::Undecided(gap)), is_sensitive: false };
        let tree = match &self.tree {
            Ok(_) if self.overrun.has_happened() => return undecided(too_slow()),
            Ok(tree) => tree,
            Err(gap) => return undecided(gap.clone()),
        };
        let (result, watch) =
            Watch::over(|| stack::to_evaluate(|| Value::resolve_val(tree, context)));
        if watch.is_spent() {
            self.overrun.record();
            return undecided(too_slow());
        }
        // An error that `||` or `&&` got past did not matter, whatever it stood for.
        let unknown = watch.unknown.filter(|_| self.swallows_errors || result.is_err());
        let value = match (watch.spoiled.or(unknown), result) {
            (Some(gap), _) => Err(Fault::Undecided(gap)),
            (None, Ok(value)) => Ok(value.into_owned().into()),
            (None, Err(ExecutionError::NoSuchKey(key))) => Err(Fault::NoSuchKey(key)),
            (None, Err(_)) if watch.is_sensitive => {
                Err(Fault::Undecided(failure("fails on a sensitive value")))
            }
            (None, Err(ExecutionError::UndeclaredReference(name))) => Err(Fault::Undecided(
                failure(&format!("uses `{name}`, which cannot be evaluated here")),
            )),
            (None, Err(error)) => Err(Fault::Undecided(failure(&format!("fails: {error}")))),
        };
        Outcome { value, is_sensitive: watch.is_sensitive }
    }
}

fn compile(text: &str) -> Result<IdedExpr, Gap> {
    if text.bytes().filter(u8::is_ascii_punctuation).count() > MAX_SIGNS {
        return Err(failure(&format!("is past the limit of {MAX_SIGNS} signs")));
    }
    let tree = ENVIRONMENT.parser().parse(text).map_err(|errors| {
        let cause = errors.errors.first().map_or("", |first| &first.msg);
        failure(&format!("cannot be compiled: {cause}"))
    })?;
    let mut tree = expand::expanded(tree);
    cost::meter(&mut tree);
    if expand::depth(&mut tree) > MAX_DEPTH {
        return Err(failure(&format!("nests past the limit of {MAX_DEPTH} levels")));
    }
    Ok(tree)
}

fn too_slow() -> Gap {
    failure(&format!("takes more than the limit of {MAX_STEPS} steps"))
}

fn failure(what: &str) -> Gap {
    Gap::needing(format!("the policy's CEL {what}"), "a server-side dry run on the cluster")
}
