//! The functions of the built-in `terraform` provider, which read and write Terraform's syntax.

use super::places::parse_argument;
use super::{Answer, Call, Function, Stop};
use crate::eval::Error;
use crate::syntax::{self, is_identifier};
use crate::{Entry, Kind, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("provider::terraform::decode_tfvars", 1..=1, decode_tfvars),
    Function::new("provider::terraform::encode_expr", 1..=1, encode_expr),
    Function::new("provider::terraform::encode_tfvars", 1..=1, encode_tfvars),
];

fn decode_tfvars(call: &Call<'_>) -> Answer {
    let body = parse_argument(call, syntax::parse_embedded_body)?;
    if !body.blocks.is_empty() {
        return Err(Stop::invalid("a variable file cannot hold a block"));
    }
    let stop = |error: Error| {
        if error.uncatchable { Stop::Error(error) } else { Stop::Invalid(error.message) }
    };
    let entries = body.attributes.iter().map(|attribute| {
        let value = call.evaluator.render_with(&attribute.value, [], call.context);
        Ok((attribute.name.clone(), value.map_err(stop)?))
    });
    Ok(Value::object(entries.collect::<Answer<Vec<_>>>()?))
}

fn encode_expr(call: &Call<'_>) -> Answer {
    Ok(expression(known(call)?, 0).into())
}

fn encode_tfvars(call: &Call<'_>) -> Answer {
    let variables = call.map_of(known(call)?)?;
    if !variables.entries().iter().all(|entry| is_identifier(entry.key.spelling())) {
        return Err(Stop::invalid("a key cannot be the name of a variable"));
    }
    Ok(assignments(variables.entries(), 0).into())
}

fn known<'a>(call: &Call<'a>) -> Answer<&'a Value> {
    let value = call.argument(0);
    // Each level indents the lines below it, and copies them.
    call.room_for(value.summary().weight, value.summary().depth.into())?;
    value.first_unknown().map_or(Ok(value), |unknown| Err(unknown.into()))
}

fn expression(value: &Value, indent: usize) -> String {
    match &value.kind {
        Kind::String(text) => quoted(text.spelling()),
        Kind::List(list) => {
            let items: Vec<_> = list.items().iter().map(|item| expression(item, indent)).collect();
            format!("[{}]", items.join(", "))
        }
        Kind::Map(map) if map.entries().is_empty() => "{}".into(),
        Kind::Map(map) => {
            format!("{{\n{}{}}}", assignments(map.entries(), indent + 2), " ".repeat(indent))
        }
        _ => value.to_text().map_or_else(|| "null".into(), |text| text.to_string()),
    }
}

/// As `terraform fmt` lays them out: the `=` of neighbouring one-line entries are aligned.
fn assignments(entries: &[Entry], indent: usize) -> String {
    let rows = entries.iter().map(|Entry { key, value }| {
        let key = key.spelling();
        (if is_identifier(key) { key.into() } else { quoted(key) }, expression(value, indent))
    });
    let rows: Vec<_> = rows.collect();
    let groups =
        rows.chunk_by(|(_, above), (_, below)| !above.contains('\n') && !below.contains('\n'));
    let lines = groups.flat_map(|group| {
        let width = group.iter().map(|(key, _)| key.chars().count()).max().unwrap_or(0);
        group.iter().map(move |(key, value)| {
            let padding = " ".repeat(width - key.chars().count());
            [&" ".repeat(indent), key, &padding, " = ", value, "\n"].concat()
        })
    });
    lines.collect()
}

fn quoted(text: &str) -> String {
    let escaped = text.chars().map(|character| match character {
        '\n' | '\r' | '\t' | '"' | '\\' => character.escape_default().to_string(),
        _ if character.is_control() || (character.is_whitespace() && character != ' ') => {
            format!(r"\u{:04x}", u32::from(character))
        }
        _ => character.into(),
    });
    format!("\"{}\"", escaped.collect::<String>().replace("${", "$${").replace("%{", "%%{"))
}
