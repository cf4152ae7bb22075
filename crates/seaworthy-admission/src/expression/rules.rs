//! The conditions, variables and validations that admission policies and Gatekeeper's CEL share.

use std::sync::Arc;

use cel::Context;
use cel::common::types::{CelBool, CelNull, CelString};
use seaworthy_model::Gap;
use seaworthy_model::kubernetes::Tree;

use super::values::{MAX_STEPS, Map, value};
use super::{ENVIRONMENT, Expression, Fault, Outcome, cost, failure, too_slow};
use crate::Read;
use crate::envelope::WITHHELD;

/// The server sets these, and the defaulting here does not.
const UNMODELLED: [&str; 6] =
    ["creationTimestamp", "generation", "managedFields", "options", "resourceVersion", "status"];

pub(crate) struct Rules {
    conditions: Vec<Arc<Expression>>,
    variables: Vec<(Arc<str>, Arc<Expression>)>,
    validations: Vec<Validation>,
    fails_closed: bool,
}

struct Validation {
    test: Arc<Expression>,
    message: Option<String>,
    message_expression: Option<Arc<Expression>>,
}

pub(crate) struct Inputs<'t> {
    pub(crate) envelope: &'t Tree,
    pub(crate) parameters: Option<&'t Tree>,
    /// Every default of the object is known, so a key that is missing here is missing there.
    pub(crate) is_exact: bool,
}

impl Rules {
    /// `given` are variables that come before those of `spec`, by name and expression.
    pub(crate) fn read(spec: &Tree, given: &[(&str, &str)]) -> Result<Self, Gap> {
        let expression = |holder: &Tree| {
            Ok::<_, Gap>(Expression::new(holder.text_at(&["expression"])?.unwrap_or_default()))
        };
        let given = given.iter().map(|(name, text)| Ok(((*name).into(), Expression::new(text))));
        let variables = spec
            .items_at(&["variables"])?
            .iter()
            .map(|own| Ok((own.text_at(&["name"])?.unwrap_or_default().into(), expression(own)?)));
        let validations = spec.items_at(&["validations"])?.iter().map(|own| {
            Ok(Validation {
                test: expression(own)?,
                message: own.text_at(&["message"])?.map(|text| text.trim().to_owned()),
                message_expression: own.text_at(&["messageExpression"])?.map(Expression::new),
            })
        });
        let conditions = spec.items_at(&["matchConditions"])?.iter().map(expression);
        Ok(Self {
            conditions: conditions.collect::<Result<_, _>>()?,
            variables: given.chain(variables).collect::<Result<_, Gap>>()?,
            validations: validations.collect::<Result<_, Gap>>()?,
            fails_closed: spec.text_at(&["failurePolicy"])? != Some("Ignore"),
        })
    }

    /// For each validation that does not pass: its message, or why it cannot be judged.
    pub(crate) fn judge(&self, inputs: &Inputs<'_>) -> Vec<Result<String, Gap>> {
        let context = match self.context(inputs) {
            Ok(context) => context,
            Err(gap) => return vec![Err(gap)],
        };
        let mut obstacle = None;
        for condition in &self.conditions {
            match self.test(condition, &context, inputs) {
                Test::Holds => {}
                Test::Fails | Test::Ignored => return Vec::new(),
                Test::Errs(answer) => obstacle = obstacle.or(Some(answer)),
            }
        }
        let failures = self.validations.iter().filter_map(|validation| {
            match self.test(&validation.test, &context, inputs) {
                Test::Holds | Test::Ignored => None,
                Test::Fails => Some(Ok(validation.message(&context))),
                Test::Errs(answer) => Some(answer),
            }
        });
        match obstacle {
            None => failures.collect(),
            // Whether the policy applies does not matter to an object that would pass it.
            Some(Err(gap)) => failures.take(1).map(|_| Err(gap.clone())).collect(),
            Some(error) => vec![error],
        }
    }

    fn context(&self, inputs: &Inputs<'_>) -> Result<Context<'static, 'static>, Gap> {
        let mut context = Context::with_env(Arc::clone(&ENVIRONMENT));
        let members =
            ["object", "oldObject", "namespaceObject"].map(|key| (key, inputs.envelope.get(key)));
        for (name, tree) in members
            .into_iter()
            .chain([("request", Some(inputs.envelope)), ("params", inputs.parameters)])
        {
            tree.map(Tree::members).transpose()?;
            let value = tree.and_then(|tree| value(&name.into(), tree).ok());
            context.add_variable_as_val(name, value.unwrap_or_else(|| Box::new(CelNull)));
        }
        let (mut variables, mut held) = (Vec::new(), 0);
        for (name, expression) in &self.variables {
            let outcome = expression.evaluate(&context);
            held += outcome.value.as_deref().map_or(0, cost::steps);
            if held > MAX_STEPS {
                return Err(too_slow());
            }
            variables.push((Arc::clone(name), outcome));
            context.add_variable_as_val("variables", Box::new(Map::Variables(variables.clone())));
        }
        Ok(context)
    }

    fn test(&self, test: &Expression, context: &Context<'_, 'static>, inputs: &Inputs<'_>) -> Test {
        let Outcome { value, is_sensitive } = test.evaluate(context);
        let undecided = |what: &str| Test::Errs(Err(failure(what)));
        match value {
            Ok(value) => match value.downcast_ref::<CelBool>().map(CelBool::inner) {
                Some(true) => Test::Holds,
                Some(false) => Test::Fails,
                None => undecided("gives neither true nor false"),
            },
            Err(Fault::Undecided(gap)) => Test::Errs(Err(gap)),
            Err(Fault::NoSuchKey(_)) if is_sensitive => undecided("fails on a sensitive value"),
            Err(Fault::NoSuchKey(key))
                if !inputs.is_exact || UNMODELLED.contains(&key.as_str()) =>
            {
                undecided(&format!("reads `{key}`, which is absent unless the server adds it"))
            }
            Err(Fault::NoSuchKey(key)) if self.fails_closed => Test::Errs(Ok(format!(
                "expression '{}' resulted in error: no such key: {key}",
                test.text
            ))),
            Err(Fault::NoSuchKey(_)) => Test::Ignored,
        }
    }
}

enum Test {
    Holds,
    Fails,
    /// An error under `failurePolicy: Ignore`.
    Ignored,
    /// With the server's message, or with why its answer is not known.
    Errs(Result<String, Gap>),
}

impl Validation {
    fn message(&self, context: &Context<'_, 'static>) -> String {
        let computed = self.message_expression.as_ref().and_then(|expression| {
            let Outcome { value, is_sensitive } = expression.evaluate(context);
            let value = value.ok()?;
            let text = value.downcast_ref::<CelString<'_>>()?.inner().trim();
            let is_usable = !text.is_empty() && !text.contains('\n');
            is_usable.then(|| if is_sensitive { WITHHELD } else { text }.to_owned())
        });
        let written = || self.message.clone().filter(|own| !own.is_empty());
        computed
            .or_else(written)
            .unwrap_or_else(|| format!("failed expression: {}", self.test.text))
    }
}
