//! `csvdecode`.

use super::{Answer, Call, Cost, Function, Stop};
use crate::Value;

pub(super) const FUNCTIONS: &[Function] =
    &[Function::new("csvdecode", 1..=1, csvdecode).cost(Cost::SLOW)];

fn csvdecode(call: &Call<'_>) -> Answer {
    let text = call.string(0)?.replace("\r\n", "\n");
    if !is_quoted_properly(&text) {
        return Err(Stop::invalid("a quotation mark is out of place"));
    }
    let mut reader = csv::ReaderBuilder::new()
        .terminator(csv::Terminator::Any(b'\n'))
        .from_reader(text.as_bytes());
    let uneven = |_| Stop::invalid("every line must have as many fields as the first");
    let names = reader.headers().map_err(uneven)?.clone();
    let blank = Value::object(names.iter().map(|name| (name, "".into())));
    if names.is_empty() || blank.as_map().is_some_and(|row| row.entries().len() < names.len()) {
        return Err(Stop::invalid("the first line must give each column a name of its own"));
    }
    call.room_for(text.lines().count(), blank.summary().weight)?;
    let rows = reader.records().map(|record| {
        Ok(Value::object(names.iter().zip(record.map_err(uneven)?.iter().map(Value::from))))
    });
    Ok(Value::list(blank.type_of(), rows.collect::<Answer<_>>()?))
}

/// The `csv` crate forgives quotation marks that do not enclose a whole field, and Go does not.
fn is_quoted_properly(text: &str) -> bool {
    let stretches: Vec<_> = text.split('"').collect();
    let last = stretches.len() - 1;
    let mut outside = stretches.iter().enumerate().step_by(2);
    last % 2 == 0
        && outside.all(|(position, stretch)| {
            let follows_a_field = position == 0 || stretch.starts_with([',', '\n']);
            let precedes_a_field = position == last || stretch.ends_with([',', '\n']);
            stretch.is_empty() || (follows_a_field && precedes_a_field)
        })
}
