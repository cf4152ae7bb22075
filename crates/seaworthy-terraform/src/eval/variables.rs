use std::rc::Rc;

use seaworthy_source::{Problem, Span};

use super::memo::{Role, Slot};
use super::scope::Scope;
use super::{Context, Error, Evaluator, Outcome};
use crate::config::{Assigned, Variable};
use crate::value::or_default;
use crate::{Cause, Kind, Marks, Refinement, Type, Value, VariableFile, syntax};

impl Evaluator {
    /// Reports each variable that the root uses and does not declare, needed so far or not.
    pub fn report_undeclared_variables(&self) {
        let module = &self.root.module;
        for (name, span) in module.variable_uses() {
            if !module.declares_variable(name) {
                self.variable(&self.root, name, *span);
            }
        }
    }

    /// Whether most values in a file have the type of the root's variable of that name.
    pub fn suits(&self, file: &VariableFile) -> bool {
        let verdicts = file.entries.iter().flatten().filter_map(|entry| {
            let variable = self.root.module.variables.get(&entry.name);
            let of = variable.and_then(|variable| self.declared_type(variable).ok());
            let value = self.evaluate(&entry.value, &Context::sealed(&self.root)).ok();
            of.zip(value).map(|(of, value)| self.converter().convert(&value, &of).is_ok())
        });
        let (right, wrong): (Vec<_>, Vec<_>) = verdicts.partition(|suits| *suits);
        right.len() >= wrong.len()
    }

    /// Whether the root's variable is set to that value; nothing when it is not set, or unknown.
    pub fn is_assigned(&self, name: &str, value: &Value) -> Option<bool> {
        let variable = self.root.module.variables.get(name)?;
        self.settings.assignments.values.get(name)?;
        let other = self.converter().convert(value, &self.declared_type(variable).ok()?).ok()?;
        self.variable(&self.root, name, variable.block.header).equals(&other).ok()
    }

    pub(super) fn variable(&self, scope: &Rc<Scope>, name: &str, span: Span) -> Value {
        let declared = scope.module.variables.get_key_value(name);
        let key = declared.map_or_else(|| name.into(), |(key, _)| key.clone());
        self.memoised(Slot(scope.index, Role::Variable, key), span, || match declared {
            Some((_, variable)) => self.declared_variable(scope, name, variable),
            None => self.undeclared_variable(scope, name, span),
        })
    }

    fn declared_variable(&self, scope: &Rc<Scope>, name: &str, variable: &Variable) -> Outcome {
        let (header, body) = (variable.block.header, &variable.block.body);
        let of = self.declared_type(variable)?;
        let nullable = body.flag("nullable") != Some(false);
        let default = body.attribute("default");
        let default = || default.map(|written| self.evaluate(written, &Context::sealed(scope)));
        // A secret that lacks its quotes would be repeated as a name that is not defined.
        let given = self.given(scope, name, &of, header).map_err(|error| {
            let message = format!("the value of var.{name} is malformed");
            let is_secret = variable.is_sensitive() && scope.caller.is_none() && !error.uncatchable;
            if is_secret { Error { message, ..error } } else { error }
        });
        let mut value = match given? {
            Some(given) if nullable || !given.is_null() => given,
            Some(null) => or_default(null.clone(), &default().unwrap_or(Ok(null))?),
            None => default().unwrap_or_else(|| self.unset(scope, name, header))?,
        };
        match &mut value.kind {
            _ if nullable => {}
            Kind::Unknown(unknown) => *unknown = unknown.clone().refined(Refinement::NotNull),
            Kind::Null(_) => {
                let span = value.origin.span().unwrap_or(header);
                return Err(Error::new(span, format!("var.{name} cannot be null")));
            }
            _ => {}
        }
        let converted = self.converter().convert(&value, &of).map_err(|mismatch| {
            let what = format!("the value does not suit var.{name}");
            Error::mismatch(mismatch.span.unwrap_or(header), &what, &mismatch)
        })?;
        Ok(converted.marked(if variable.is_sensitive() { Marks::SENSITIVE } else { Marks::NONE }))
    }

    /// People paste fragments, so a value that is given is used all the same.
    fn undeclared_variable(&self, scope: &Rc<Scope>, name: &str, span: Span) -> Outcome {
        let first_use = scope.module.variable_uses().get(name).copied().unwrap_or(span);
        if scope.module.incomplete.is_none() {
            self.report(Problem::at(first_use, format!("var.{name} is not declared")));
        }
        let cause =
            scope.module.incomplete.clone().unwrap_or(Cause::Variable { name: name.into() });
        let unknown = || self.unknown((&scope.address, name), cause, Some(first_use)).into();
        Ok(self.given(scope, name, &Type::Any, first_use)?.unwrap_or_else(unknown))
    }

    fn given(
        &self,
        scope: &Rc<Scope>,
        name: &str,
        of: &Type,
        span: Span,
    ) -> Outcome<Option<Value>> {
        if let Some(caller) = &scope.caller {
            let argument = caller.block.body.attribute(name);
            return argument.map(|argument| self.evaluate(argument, &caller.context)).transpose();
        }
        let constants = Context::sealed(scope);
        let assignments = &self.settings.assignments;
        let Some(assigned) = assignments.values.get(name) else {
            let cause = assignments.unreadable.clone();
            return Ok(cause.map(|cause| self.unknown(("var", name), cause, Some(span)).into()));
        };
        let value = match assigned {
            Assigned::Entry(entry) => self.evaluate(&entry.value, &constants)?,
            Assigned::Value(value) => value.clone(),
            Assigned::Text(file) => {
                let whole = file.span(0..file.text().len());
                let untyped = scope.module.variables.get(name);
                let untyped = untyped.is_none_or(|own| own.block.body.attribute("type").is_none());
                if untyped || of.is_primitive() {
                    return Ok(Some(Value::from(file.text()).at(whole)));
                }
                let parsed = syntax::parse_expression(file);
                self.evaluate(&parsed.map_err(|bad| Error::new(whole, bad.message))?, &constants)?
            }
        };
        Ok(Some(value))
    }

    fn unset(&self, scope: &Scope, name: &str, header: Span) -> Outcome {
        if let Some(caller) = &scope.caller {
            return Err(Error::new(
                caller.block.header,
                format!("this call does not set `{name}`"),
            ));
        }
        let cause = Cause::Variable { name: name.into() };
        Ok(Value::from(self.unknown(("var", name), cause, Some(header))).at(header))
    }

    fn declared_type(&self, variable: &Variable) -> Outcome<Type> {
        let Some(written) = variable.block.body.attribute("type") else { return Ok(Type::Any) };
        // Evaluations share it. Each pays its steps, so that it does not matter which came first.
        let declared = if let Some((declared, steps)) = variable.declared_type.get() {
            self.budget.spend(*steps, written.span)?;
            declared.clone()
        } else {
            let before = self.budget.spent();
            let read =
                self.type_expression(written).map_err(|bad| Problem::at(bad.span, bad.message));
            self.budget.check(written.span)?;
            variable.declared_type.get_or_init(|| (read, self.budget.spent() - before)).0.clone()
        };
        declared.map_err(|bad| Error::new(bad.span().unwrap_or(written.span), bad.message))
    }
}
