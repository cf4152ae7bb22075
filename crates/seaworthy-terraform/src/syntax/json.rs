//! Lowers the JSON syntax. Without a provider's schema a nested block cannot be told from an
//! object, so inside a resource both become objects; only `dynamic` is known to be a block.

use std::sync::Arc;

use seaworthy_source::document::{Content, Member, Node};
use seaworthy_source::{Problem, Span};

use super::parse::Input;
use super::{Attribute, Block, Body, Effort, Expression, Form};
use crate::Value;

/// How the strings of an attribute are to be read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Strings {
    Templates,
    Expressions,
    Literals,
}

pub(crate) fn json_body(root: &Node) -> Result<Body, Problem> {
    let (mut body, effort) = (Body::default(), &Effort::default());
    for member in objects(root).flat_map(members) {
        let labels = match member.key.as_str() {
            "resource" | "data" | "ephemeral" => 2,
            "variable" | "output" | "module" | "provider" => 1,
            "locals" | "terraform" => 0,
            _ => continue,
        };
        add_blocks(&mut body, &member.key, &[], labels, member, effort)?;
    }
    Ok(body)
}

/// Each label is one more level of object, and any level may be an array of objects.
fn add_blocks(
    parent: &mut Body,
    kind: &str,
    labels: &[&str],
    labels_left: usize,
    member: &Member,
    effort: &Effort,
) -> Result<(), Problem> {
    for object in objects(&member.value) {
        if labels_left == 0 {
            parent.blocks.extend([Arc::new(Block {
                kind: kind.into(),
                labels: labels.iter().map(|label| (*label).into()).collect(),
                header: member.key_span,
                body: block_body(kind, object, effort)?,
            })]);
            continue;
        }
        for labelled in members(object) {
            let labels = [labels, &[&labelled.key]].concat();
            add_blocks(parent, kind, &labels, labels_left - 1, labelled, effort)?;
        }
    }
    Ok(())
}

fn block_body(kind: &str, object: &Node, effort: &Effort) -> Result<Body, Problem> {
    let mut body = Body::default();
    for member in members(object) {
        let name = member.key.as_str();
        let strings = match (kind, name) {
            ("locals", _) => Strings::Templates,
            ("terraform", "required_providers" | "cloud")
            | ("cloud", "workspaces")
            | ("dynamic", "content") => {
                add_blocks(&mut body, name, &[], 0, member, effort)?;
                continue;
            }
            ("terraform", "backend") | (_, "dynamic") => {
                add_blocks(&mut body, name, &[], 1, member, effort)?;
                continue;
            }
            _ if objects(&member.value).any(|inner| inner.get("dynamic").is_some()) => {
                add_blocks(&mut body, name, &[], 0, member, effort)?;
                continue;
            }
            ("variable", "type") | (_, "depends_on") => Strings::Expressions,
            ("variable" | "terraform" | "backend" | "required_providers", _)
            | (_, "description") => Strings::Literals,
            _ => Strings::Templates,
        };
        let value = expression(&member.value, strings, effort)?;
        let attribute = Attribute { name: name.into(), name_span: member.key_span, value };
        body.attributes.extend([Arc::new(attribute)]);
    }
    Ok(body)
}

fn expression(node: &Node, strings: Strings, effort: &Effort) -> Result<Expression, Problem> {
    let form = match &node.content {
        Content::String(text) => return string(text, node.span, strings, effort),
        Content::Array(items) if strings != Strings::Literals => {
            let items = items.iter().map(|item| expression(item, strings, effort));
            Form::Tuple(items.collect::<Result<_, _>>()?)
        }
        Content::Object(entries) if strings != Strings::Literals => {
            let entries = entries.iter().map(|entry| {
                Ok((
                    string(&entry.key, entry.key_span, strings, effort)?,
                    expression(&entry.value, strings, effort)?,
                ))
            });
            Form::Object(entries.collect::<Result<_, Problem>>()?)
        }
        _ => Form::Literal(Value::from(node)),
    };
    Ok(Expression { span: node.span, form })
}

/// Places inside a string are exact up to its first escape, and stay within it after that.
fn string(
    text: &str,
    span: Span,
    strings: Strings,
    effort: &Effort,
) -> Result<Expression, Problem> {
    let input = Input::new(text, span.file(), span.range().start + 1, effort);
    match strings {
        Strings::Expressions => input.expression(),
        Strings::Templates if text.contains("${") || text.contains("%{") => input.template(),
        Strings::Templates | Strings::Literals => Ok(Expression::literal(span, text)),
    }
}

fn objects(node: &Node) -> impl Iterator<Item = &Node> {
    node.items().iter().chain([node]).filter(|node| matches!(node.content, Content::Object(_)))
}

/// A member named `//` is a comment.
fn members(object: &Node) -> impl Iterator<Item = &Member> {
    object.members().iter().filter(|member| member.key != "//")
}
