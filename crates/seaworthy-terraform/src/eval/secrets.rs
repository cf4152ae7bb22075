//! Keeps what is written for sensitive variables out of excerpts, whether it is read or not.

use seaworthy_source::Span;

use super::Evaluator;
use super::scope::Scope;
use crate::config::Assigned;
use crate::syntax::{Expression, Form, Name, Step};

/// How many references in a row are followed to where a value is written.
const MAX_HOPS: usize = 64;

impl Evaluator {
    pub(super) fn mark_secrets(&self, scope: &Scope) {
        for (name, variable) in scope.module.variables.iter().filter(|(_, own)| own.is_sensitive())
        {
            if let Some(default) = variable.block.body.attribute("default") {
                self.mark_secret(default.span);
            }
            match &scope.caller {
                None => self.mark_assigned(name, &[]),
                Some(caller) => {
                    if let Some(argument) = caller.block.body.attribute(name) {
                        self.mark_secret(argument.span);
                        self.mark_source(&caller.context.scope, argument);
                    }
                }
            }
        }
    }

    pub(crate) fn mark_secret(&self, span: Span) {
        self.loader.sources().file(span.file()).mark_secret(span.range());
    }

    /// Follows a value that is only passed on, through locals, arguments and members of objects.
    fn mark_source<'a>(&self, mut scope: &'a Scope, mut written: &'a Expression) -> Option<()> {
        let mut keys = Vec::new();
        for _ in 0..MAX_HOPS {
            let (within, rest) = descend(written, &keys);
            let Form::Reference(first, steps) = &within.form else {
                return rest.is_empty().then(|| self.mark_secret(within.span));
            };
            let names = steps.iter().map(Step::name).collect::<Option<Vec<_>>>()?;
            let (name, members) = names.split_first()?;
            keys = [members, rest].concat();
            written = match &**first {
                "local" => &scope.module.locals.get(*name)?.value,
                "var" => {
                    let (name, variable) = scope.module.variables.get_key_value(*name)?;
                    let caller = scope.caller.as_ref();
                    if caller.is_none() {
                        self.mark_assigned(name, &keys);
                    }
                    let given = caller.and_then(|own| own.block.body.attribute(name));
                    scope = caller.map_or(scope, |own| &own.context.scope);
                    given.or(variable.block.body.attribute("default"))?
                }
                _ => return None,
            };
        }
        None
    }

    /// Each place that sets a variable of the root, or a member of it, whether or not it wins.
    fn mark_assigned(&self, name: &Name, keys: &[&str]) {
        let assignments = &self.settings.assignments;
        for (within, rest) in assignments.entries_of(name).map(|own| descend(own, keys)) {
            match &within.form {
                _ if rest.is_empty() => self.mark_secret(within.span),
                // JSON is one literal.
                Form::Literal(value) => {
                    let member = rest.iter().try_fold(value, |own, key| own.as_map()?.get(key));
                    member.and_then(|own| own.origin.span()).inspect(|own| self.mark_secret(*own));
                }
                _ => {}
            }
        }
        if keys.is_empty() {
            let winner = assignments.values.get(name).and_then(Assigned::span);
            assignments.places_of(name).chain(winner).for_each(|span| self.mark_secret(span));
        }
    }
}

/// The member that the first keys lead to in an object that is written out, and the other keys.
fn descend<'e, 'k, 'a>(
    mut written: &'e Expression,
    mut keys: &'k [&'a str],
) -> (&'e Expression, &'k [&'a str]) {
    while let (Form::Object(entries), [key, rest @ ..]) = (&written.form, keys)
        && let Some((_, member)) =
            entries.iter().rfind(|(own, _)| own.dotted_name().as_deref() == Some(key))
    {
        (written, keys) = (member, rest);
    }
    (written, keys)
}
