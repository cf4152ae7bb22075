//! Resolves the names that a reference begins with.

use std::rc::Rc;

use seaworthy_source::{Span, paths};

use super::memo::{Role, Slot};
use super::scope::Scope;
use super::{Context, Error, Evaluator, Outcome};
use crate::syntax::Step;
use crate::{Marks, Mode, Value};

impl Evaluator {
    pub(super) fn reference(
        &self,
        first: &str,
        steps: &[Step],
        span: Span,
        context: &Context,
    ) -> Outcome {
        if let Some(bound) = context.bound(first) {
            return self.traverse(bound.clone(), steps, span, context);
        }
        if context.sealed || matches!(first, "each" | "count" | "self") {
            return Err(Error::new(span, format!("`{first}` is not defined here")));
        }
        let name = |position: usize| {
            let incomplete = || Error::new(span, format!("`{first}` is not a complete reference"));
            steps.get(position).and_then(Step::name).ok_or_else(incomplete)
        };
        let scope = &context.scope;
        let (value, taken) = match first {
            "var" => (self.variable(scope, name(0)?, span), 1),
            "local" => (self.local(scope, name(0)?, span), 1),
            "module" => (self.call(scope, name(0)?, span), 1),
            "path" => (self.path(scope, name(0)?, span)?, 1),
            "terraform" | "tofu" => (self.run_setting(name(0)?, span)?, 1),
            "data" => (self.resource(scope, Mode::Data, name(0)?, name(1)?, span), 2),
            "ephemeral" => (self.resource(scope, Mode::Ephemeral, name(0)?, name(1)?, span), 2),
            "resource" => (self.resource(scope, Mode::Managed, name(0)?, name(1)?, span), 2),
            kind => (self.resource(scope, Mode::Managed, kind, name(0)?, span), 1),
        };
        self.traverse(value, &steps[taken..], span, context)
    }

    pub(super) fn local(&self, scope: &Rc<Scope>, name: &str, span: Span) -> Value {
        let Some(local) = scope.module.locals.get(name) else {
            let hint = self.hints.among(&scope.module.locals, name);
            return self.undeclared(scope, &format!("local.{name}"), &hint, span);
        };
        let slot = Slot(scope.index, Role::Local, local.name.clone());
        self.memoised(slot, span, || self.evaluate(&local.value, &Context::of(scope)))
    }

    pub(super) fn output(&self, scope: &Rc<Scope>, name: &str) -> Option<Value> {
        let (name, block) = scope.module.outputs.get_key_value(name)?;
        Some(self.memoised(Slot(scope.index, Role::Output, name.clone()), block.header, || {
            let missing = || Error::new(block.header, "this output has no value");
            let value = block.body.attribute("value").ok_or_else(missing)?;
            let sensitive = block.body.flag("sensitive") == Some(true);
            let marks = if sensitive { Marks::SENSITIVE } else { Marks::NONE };
            let value = self.evaluate(value, &Context::of(scope))?;
            if scope.caller.is_none() {
                self.budget.charge_for(&value);
            }
            Ok(value.marked(marks))
        }))
    }

    /// Terraform refuses such a module outright, so `try` does not catch this. A name that may
    /// stand in a file that cannot be read is not reported on top of that file.
    pub(super) fn undeclared(&self, scope: &Scope, name: &str, hint: &str, span: Span) -> Value {
        match &scope.module.incomplete {
            Some(cause) => self.unknown(scope.qualify(name), cause.clone(), Some(span)).into(),
            None => self.recover(Err(Error::new(span, format!("{name} is not declared{hint}")))),
        }
    }

    fn path(&self, scope: &Scope, name: &str, span: Span) -> Outcome {
        match name {
            "module" => Ok(paths::relative(scope.module.folder(), self.root_folder()).into()),
            "root" => Ok(".".into()),
            "cwd" => Ok(self.root_folder().to_string_lossy().as_ref().into()),
            _ => Err(Error::new(span, format!("`path` has no attribute `{name}`"))),
        }
    }

    fn run_setting(&self, name: &str, span: Span) -> Outcome {
        match name {
            "workspace" => Ok(self.workspace()),
            "applying" => Ok(false.into()),
            _ => Err(Error::new(span, format!("`terraform` has no attribute `{name}`"))),
        }
    }
}
