//! A plan keeps values, which of them are unknown, and which are sensitive in three trees of one
//! shape. This makes one value of them.

use seaworthy_source::document::{Content, Node};
use seaworthy_source::{SourceFile, Span, names_a_secret};
use seaworthy_terraform::{Cause, Kind, Map, Marks, Unknown, Value};

/// Lists that a provider fills in when they are unset, and that are no blocks. A plan's
/// configuration leaves out `dynamic` blocks, so any other list that it lacks may still be set.
const COMPUTED_LISTS: [&str; 5] =
    ["instance_types", "managed_policy_arns", "pod_cidrs", "security_groups", "service_cidrs"];

/// The nodes of the other trees that stand for one value.
#[derive(Clone, Copy, Default)]
pub(super) struct Masks<'a> {
    pub(super) unknown: Option<&'a Node>,
    pub(super) sensitive: Option<&'a Node>,
    /// The arguments that the configuration sets, if this is a block and they are known.
    pub(super) written: Option<&'a Node>,
}

pub(super) struct Merger<'a> {
    pub(super) file: &'a SourceFile,
    pub(super) address: &'a str,
}

impl<'a> Masks<'a> {
    fn member(self, key: &str) -> Self {
        Self {
            unknown: self.unknown.and_then(|node| node.get(key)),
            sensitive: self.sensitive.and_then(|node| node.get(key)),
            written: self.written.and_then(|node| node.get(key)).filter(|node| is_list(node)),
        }
    }

    /// A set of blocks is in another order than it was written in.
    fn item(self, index: usize, length: usize) -> Self {
        let at = |list: Option<&'a Node>| list?.items().get(index);
        let written = self.written.filter(|blocks| length == 1 && blocks.items().len() == 1);
        Self { unknown: at(self.unknown), sensitive: at(self.sensitive), written: at(written) }
    }

    /// The tree of sensitive values has an entry for every collection, known or not.
    fn is_unset(self, key: &str) -> bool {
        let is_scalar = self.sensitive.is_some_and(|siblings| siblings.get(key).is_none());
        (is_scalar || COMPUTED_LISTS.contains(&key))
            && self.written.is_some_and(|block| !is_list(block) && block.get(key).is_none())
    }
}

impl Merger<'_> {
    pub(super) fn merge(&self, node: &Node, masks: Masks<'_>) -> Value {
        let value = match (&node.content, masks.unknown) {
            (_, Some(mask)) if is_true(Some(mask)) => {
                self.unknown(mask.span, Cause::Computed { address: self.address.into() })
            }
            (Content::Array(items), _) => {
                let merge = |(index, item)| self.merge(item, masks.item(index, items.len()));
                Value::tuple(items.iter().enumerate().map(merge).collect())
            }
            (Content::Object(_), _) => self.object(node, masks),
            _ => Value::from(node),
        };
        let value = value.at(node.span);
        if is_true(masks.sensitive) { self.concealed(value) } else { value }
    }

    /// An attribute that is unknown is missing from `node`, or null in it.
    fn object(&self, node: &Node, masks: Masks<'_>) -> Value {
        let known = node.members().iter().map(|member| {
            let value = self.merge(&member.value, masks.member(&member.key));
            let is_secret = names_a_secret(&member.key) && value.as_text().is_some();
            (member.key.as_str(), if is_secret { self.concealed(value) } else { value })
        });
        let flags = masks.unknown.map(Node::members).unwrap_or_default().iter();
        let unknown = flags.filter(|flag| is_true(Some(&flag.value))).map(|flag| {
            let address = self.address.into();
            let cause = if masks.is_unset(&flag.key) {
                Cause::LeftToProvider { address }
            } else {
                Cause::Computed { address }
            };
            (flag.key.as_str(), self.unknown(flag.value.span, cause))
        });
        Value::object(known.chain(unknown))
    }

    fn unknown(&self, flag: Span, cause: Cause) -> Value {
        Unknown::new((self.file.path(), flag.range()), cause, None).into()
    }

    fn concealed(&self, value: Value) -> Value {
        if let Some(span) = value.origin.span() {
            self.file.mark_secret(span.range());
        }
        value.marked(Marks::SENSITIVE)
    }
}

pub(super) fn is_true(node: Option<&Node>) -> bool {
    node.is_some_and(|node| matches!(node.content, Content::Bool(true)))
}

fn is_list(node: &Node) -> bool {
    matches!(node.content, Content::Array(_))
}

pub(super) fn with_member(object: &Value, name: &str, value: Value) -> Value {
    let entries = object.as_map().map(Map::entries).unwrap_or_default().iter();
    let entries = entries.map(|entry| (entry.key.clone(), entry.value.clone()));
    object.replaced_by(Value::object(entries.chain([(name.into(), value)])))
}

/// Terraform writes an empty list for every block that is absent.
pub(super) fn without_empty_lists(value: &Value) -> Value {
    value.replaced_by(match &value.kind {
        Kind::List(list) if list.items().is_empty() => Value::null(),
        Kind::List(list) => Value::tuple(list.items().iter().map(without_empty_lists).collect()),
        Kind::Map(map) => Value::object(
            map.entries().iter().map(|own| (own.key.clone(), without_empty_lists(&own.value))),
        ),
        _ => value.clone(),
    })
}
