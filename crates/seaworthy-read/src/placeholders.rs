//! People fill in documents with `envsubst`, `sed` or a pipeline. What is still to be filled in
//! is unknown, not wrong.

use seaworthy_source::document::{Content, Node};
use seaworthy_terraform::{Cause, Unknown, Value};

pub(crate) fn without_placeholders(node: &Node) -> Value {
    let value = match &node.content {
        Content::String(text) if is_placeholder(text) => {
            // A variable has one value, but each `<subnet id>` may stand for another.
            let place = text.starts_with('<').then_some(node.span);
            Unknown::new((text, place), Cause::Placeholder, Some(node.span)).into()
        }
        Content::Array(items) => Value::tuple(items.iter().map(without_placeholders).collect()),
        Content::Object(members) => Value::object(
            members.iter().map(|member| (member.key.as_str(), without_placeholders(&member.value))),
        ),
        _ => Value::from(node),
    };
    value.at(node.span)
}

pub(crate) fn is_placeholder(text: &str) -> bool {
    let enclosed = [("<", ">"), ("__", "__"), ("%", "%")]
        .iter()
        .any(|(open, close)| text.len() > 2 && text.starts_with(open) && text.ends_with(close));
    !text.starts_with('-')
        && (enclosed
            || text.starts_with('$')
            || ["${", "{{", "#{"].iter().any(|sign| text.contains(sign)))
}
