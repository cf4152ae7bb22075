//! Templates that are kept in a file or a string.

use super::places::parse_argument;
use super::{Answer, Call, Cost, Function, Marking, Order, Stop, files, maps};
use crate::eval::Error;
use crate::syntax::{self, Expression};
use crate::{Marks, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("templatefile", 2..=2, templatefile)
        .marking(Marking::Shallow)
        .order(Order::Arguments)
        .cost(Cost::Members),
    Function::new("templatestring", 2..=2, templatestring)
        .marking(Marking::Shallow)
        .order(Order::Arguments)
        .cost(Cost::Members),
];

fn templatefile(call: &Call<'_>) -> Answer {
    let template = call.evaluator.loader().template(&*files::load(call)?);
    let template = template.map_err(|bad| {
        let uncatchable = syntax::is_past_a_limit(&bad);
        Stop::Error(Error {
            uncatchable,
            ..Error::new(bad.span().unwrap_or(call.span), bad.message)
        })
    })?;
    render(call, &template)
}

fn templatestring(call: &Call<'_>) -> Answer {
    let rendered = render(call, &parse_argument(call, syntax::parse_embedded_template)?)?;
    Ok(rendered.replaced_by(call.text_of(&rendered)?))
}

fn render(call: &Call<'_>, template: &Expression) -> Answer {
    let given = call.argument(1);
    let map = call.map_of(given)?;
    let variables = maps::all_entries(&map)?.iter().map(|entry| {
        let name = entry.key.known()?;
        if !syntax::is_identifier(name) {
            return Err(Stop::invalid(format!("`{name}` cannot be the name of a variable")));
        }
        Ok((name, given.member(&entry.value)))
    });
    let variables: Vec<(_, Value)> = variables.collect::<Answer<_>>()?;
    // A name is looked for among all of them.
    call.time_for_pairs(variables.len(), variables.len())?;
    call.evaluator.render_with(template, variables, call.context).map_err(|error| {
        let secret = call.argument(0).marks.has(Marks::SENSITIVE);
        if secret && !error.uncatchable { Stop::Invalid(error.message) } else { Stop::Error(error) }
    })
}
