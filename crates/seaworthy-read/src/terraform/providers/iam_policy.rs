//! `aws_iam_policy_document`.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use seaworthy_terraform::{Instance, List, Marks, Refinement, Text, TextBuilder, Unknown, Value};

use super::{blocks, setting};
use crate::embedded;

/// The provider's own layout of the JSON is not reproduced: the string is a hole, which
/// remembers the document that it stands for.
pub(super) fn document(resource: &Instance<'_>) -> Value {
    let version = resource.argument("version").unwrap_or_else(|| "2012-10-17".into());
    let statements = statements(resource).map_or_else(Value::from, Value::tuple);
    let document = Value::object([("Version", version), ("Statement", statements)]);
    let marks = document.deep_marks().inherited();
    let text = Text::hole(resource.computed("json").refined(Refinement::NotEmpty));
    Value::from(text.encoding_in_json(document)).marked(marks)
}

/// A later statement replaces an earlier one with the same `Sid`.
fn statements(resource: &Instance<'_>) -> Result<Vec<Value>, Unknown> {
    let own = blocks(resource, &resource.value(), "statement")?;
    let own = own.iter().map(|block| statement(resource, block)).collect::<Result<Vec<_>, _>>()?;
    let mut merged: Vec<Value> = Vec::new();
    for statement in [
        included(resource, "source_policy_documents")?,
        own,
        included(resource, "override_policy_documents")?,
    ]
    .concat()
    {
        let sid = |of: &Value| {
            setting(resource, of, "Sid")
                .and_then(|sid| sid.to_text())
                .filter(|sid| !sid.spelling().is_empty())
        };
        match merged
            .iter_mut()
            .find(|earlier| sid(&statement).is_some() && sid(earlier) == sid(&statement))
        {
            Some(earlier) => *earlier = statement,
            None => merged.push(statement),
        }
    }
    Ok(merged)
}

fn included(resource: &Instance<'_>, argument: &str) -> Result<Vec<Value>, Unknown> {
    let mut statements = Vec::new();
    for text in blocks(resource, &resource.value(), argument)?.iter().filter_map(Value::to_text) {
        statements.extend(blocks(resource, &embedded::decode(&text), "Statement")?);
    }
    Ok(statements)
}

fn statement(resource: &Instance<'_>, block: &Value) -> Result<Value, Unknown> {
    let get = |owner: &Value, name: &str| setting(resource, owner, name);
    let plain = [
        ("Action", "actions"),
        ("NotAction", "not_actions"),
        ("Resource", "resources"),
        ("NotResource", "not_resources"),
    ];
    let mut members: Vec<_> =
        plain.iter().filter_map(|(key, name)| Some((*key, set(&get(block, name)?)?))).collect();
    members
        .extend(get(block, "sid").filter(|sid| sid.as_str() != Some("")).map(|sid| ("Sid", sid)));
    members.push(("Effect", get(block, "effect").unwrap_or_else(|| "Allow".into())));
    for (key, name) in [("Principal", "principals"), ("NotPrincipal", "not_principals")] {
        let mut by_type: BTreeMap<Text, Vec<Value>> = BTreeMap::new();
        for principal in blocks(resource, block, name)? {
            let Some(kind) = get(&principal, "type").and_then(|kind| kind.to_text()) else {
                continue;
            };
            by_type.entry(kind).or_default().extend(blocks(resource, &principal, "identifiers")?);
        }
        let sets =
            by_type.into_iter().filter_map(|(kind, all)| Some((kind, set(&Value::tuple(all))?)));
        match &sets.collect::<Vec<_>>()[..] {
            [] => {}
            [(kind, all)] if kind.as_str() == Some("*") && all.as_str() == Some("*") => {
                members.push((key, all.clone()));
            }
            sets => members.push((key, Value::object(sets.to_vec()))),
        }
    }
    let mut by_test: BTreeMap<Text, Vec<(Text, Value)>> = BTreeMap::new();
    for condition in blocks(resource, block, "condition")? {
        let text = |name| get(&condition, name)?.to_text();
        let Some(((test, variable), values)) =
            text("test").zip(text("variable")).zip(get(&condition, "values"))
        else {
            continue;
        };
        by_test.entry(test).or_default().push((variable, strings(&values)));
    }
    if !by_test.is_empty() {
        members.push((
            "Condition",
            Value::object(by_test.into_iter().map(|(test, all)| (test, Value::object(all)))),
        ));
    }
    Ok(Value { origin: block.origin.clone(), ..Value::object(members) })
}

/// The provider leaves out an empty set, and sorts any other backwards.
fn set(written: &Value) -> Option<Value> {
    let Some(list) = written.as_list() else { return Some(written.clone()) };
    let mut items = list.items().to_vec();
    items.sort_by_key(|item| Reverse(item.to_text()));
    items.dedup_by_key(|item| item.to_text());
    let order = if written.is_known() || items.len() == 1 { Marks::NONE } else { Marks::UNORDERED };
    (!items.is_empty()).then(|| strings(&written.replaced_by(Value::tuple(items)).marked(order)))
}

/// It writes a list of one as that one.
fn strings(written: &Value) -> Value {
    match written.as_list().map(List::items) {
        Some([only]) => with_variables(&written.member(only)),
        Some(items) => {
            written.replaced_by(Value::tuple(items.iter().map(with_variables).collect()))
        }
        None => written.clone(),
    }
}

/// `&{` stands for the `${` of a policy variable, which Terraform would take for its own.
fn with_variables(written: &Value) -> Value {
    let Some(text) = written.to_text() else { return written.clone() };
    let (mut replaced, mut done) = (TextBuilder::default(), 0);
    for (at, _) in text.spelling().match_indices("&{") {
        replaced.push(&text.slice(done..at), None);
        replaced.push_str("$", None);
        done = at + 1;
    }
    replaced.push(&text.slice(done..text.spelling().len()), None);
    written.replaced_by(replaced.finish())
}
