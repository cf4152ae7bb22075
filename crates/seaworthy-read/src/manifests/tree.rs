//! Builds trees, and changes copies of them.

use std::sync::Arc;

use seaworthy_model::kubernetes::{Content, Tree};
use seaworthy_source::Span;

pub(super) fn list(items: Vec<Tree>, span: Span) -> Tree {
    let sensitive = items.iter().any(|item| item.sensitive);
    Tree { content: Content::List(Arc::new(items)), span, sensitive }
}

pub(super) fn map(members: Vec<(Arc<str>, Tree)>, span: Span) -> Tree {
    let sensitive = members.iter().any(|(_, member)| member.sensitive);
    Tree { content: Content::Map(Arc::new(members)), span, sensitive }
}

pub(super) fn text(text: &str, span: Span) -> Tree {
    Tree::new(Content::Text(text.into()), span)
}

/// A copy of a map with one member replaced or added. Anything else stays as it is.
pub(super) fn with_member(tree: &Tree, key: &str, value: Tree) -> Tree {
    let Content::Map(members) = &tree.content else { return tree.clone() };
    let mut members = Vec::clone(members);
    match members.iter_mut().find(|(own, _)| **own == *key) {
        Some((_, own)) => *own = value,
        None => members.push((key.into(), value)),
    }
    map(members, tree.span)
}

pub(super) fn without_member(tree: &Tree, key: &str) -> Tree {
    let Content::Map(members) = &tree.content else { return tree.clone() };
    map(members.iter().filter(|(own, _)| **own != *key).cloned().collect(), tree.span)
}

pub(super) fn all_sensitive(tree: &Tree) -> Tree {
    let whole = match &tree.content {
        Content::List(items) => list(items.iter().map(all_sensitive).collect(), tree.span),
        Content::Map(members) => {
            let members = members.iter().map(|(key, own)| (Arc::clone(key), all_sensitive(own)));
            map(members.collect(), tree.span)
        }
        _ => tree.clone(),
    };
    Tree { sensitive: true, ..whole }
}

/// The text at a path, if it is known.
pub(super) fn text_at<'t>(tree: &'t Tree, path: &[&str]) -> Option<&'t str> {
    let Content::Text(text) = &tree.at(path)?.content else { return None };
    Some(text)
}
