//! The values of parameters, on their way from an assignment through an initiative to a definition.

use std::sync::Arc;

use seaworthy_model::Gap;
use seaworthy_model::kubernetes::{Content, Tree};
use seaworthy_source::Span;

use super::catalog;
use crate::edit::empty_map;
use crate::{Edit, Literal};

/// Azure ignores the letter case of names.
pub(crate) fn member<'t>(holder: &'t Tree, name: &str) -> Option<&'t Tree> {
    let Ok(members) = holder.members() else { return Some(holder) };
    let found = members.iter().find(|(own, _)| own.eq_ignore_ascii_case(name));
    found.map(|(_, value)| value).filter(|value| !matches!(value.content, Content::Null))
}

pub(super) fn member_at<'t>(holder: &'t Tree, path: &[&str]) -> Option<&'t Tree> {
    path.iter().try_fold(holder, |tree, name| member(tree, name))
}

/// One of the catalog's own pieces of JSON.
pub(super) fn of_catalog(json: &str, span: Span) -> Tree {
    (&serde_json::Value::Object(catalog::json(json))).at(span)
}

/// Each declared parameter, with the value that is given or else with its default.
pub(super) fn completed(mut declared: Tree, given: &Tree, owner: &str) -> Tree {
    if let Content::Map(members) = &mut declared.content {
        for (name, value) in Arc::make_mut(members) {
            if let Some(own) = member(given, name) {
                *value = match unmet_type(&value.content, &own.content) {
                    Some(wanted) => mistyped(name, owner, wanted).at(own.span),
                    None => own.clone(),
                };
            } else if matches!(value.content, Content::Null) {
                *value = missing(name, owner).at(given.span);
            }
        }
    }
    declared.sensitive = given.sensitive;
    declared
}

fn missing(name: &str, owner: &str) -> Gap {
    Gap::needing(format!("{owner} gives no value for the parameter {name}"), "that value")
}

/// The type of a parameter's default, when the value that is given plainly has another.
fn unmet_type(default: &Content, given: &Content) -> Option<&'static str> {
    match (default, given) {
        (_, Content::List(_) | Content::Unknown(_)) => None,
        (Content::List(_), _) => Some("a list"),
        (Content::Integer(_), Content::Text(_)) => Some("a number"),
        (Content::Bool(_), Content::Text(_)) => Some("a boolean"),
        _ => None,
    }
}

fn mistyped(name: &str, owner: &str, wanted: &str) -> Gap {
    let reason = format!("the parameter {name} of {owner} is not {wanted}");
    Gap::needing(reason, format!("its value as {wanted}"))
}

/// What `[parameters('name')]` stands for.
#[derive(Clone, Copy)]
pub(super) struct Values<'t> {
    pub(super) given: &'t Tree,
    pub(super) defaults: &'t Tree,
    /// The address of what has the expressions.
    pub(super) owner: &'t str,
}

impl Values<'_> {
    pub(super) fn get(&self, name: &str) -> Option<&Tree> {
        member(self.given, name).or_else(|| member(self.defaults, name))
    }

    /// Of Azure's template expressions, only parameters and their members are evaluated.
    pub(super) fn evaluated(&self, tree: &Tree) -> Tree {
        let content = match &tree.content {
            Content::Text(text) if text.starts_with("[[") => Content::Text(text[1..].into()),
            Content::Text(text) if text.starts_with('[') && text.ends_with(']') => {
                return self.expression(text).cloned().unwrap_or_else(|gap| gap.at(tree.span));
            }
            Content::List(items) => {
                Content::List(Arc::new(items.iter().map(|own| self.evaluated(own)).collect()))
            }
            Content::Map(members) => {
                let mut whole = Tree { content: empty_map(), ..*tree };
                for (key, own) in members.iter() {
                    whole.insert(key, self.evaluated(own));
                }
                return whole;
            }
            other => other.clone(),
        };
        Tree { content, sensitive: tree.sensitive || self.given.sensitive, span: tree.span }
    }

    fn expression(&self, text: &str) -> Result<&Tree, Gap> {
        let (name, path) = reference(text).ok_or_else(|| {
            let reason = format!("{} has a template expression that is not evaluated", self.owner);
            Gap::needing(reason, "a plain value or parameter in its place")
        })?;
        self.get(name)
            .and_then(|value| member_at(value, &path))
            .ok_or_else(|| missing(name, self.owner))
    }
}

/// The parameter and the members that `[parameters('name').a.b]` names.
fn reference(expression: &str) -> Option<(&str, Vec<&str>)> {
    let (function, rest) =
        expression.strip_prefix('[')?.strip_suffix(']')?.trim().split_once("('")?;
    let (name, way) = rest.split_once("')")?;
    let is_plain = way.chars().all(|own| own.is_alphanumeric() || "._".contains(own));
    (function.eq_ignore_ascii_case("parameters") && is_plain)
        .then(|| (name, way.split('.').skip(1).collect()))
}

/// The parameter that is passed on whole, if that is all that the value does.
pub(super) fn passed_on(value: &Tree) -> Option<&str> {
    reference(value.text().ok()??).filter(|(_, path)| path.is_empty()).map(|(name, _)| name)
}
