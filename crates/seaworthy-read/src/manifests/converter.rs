//! Turns documents and Terraform's values into trees, for the policies that may look at any part.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use seaworthy_model::Gap;
use seaworthy_model::kubernetes::{Content, Tree};
use seaworthy_source::Span;
use seaworthy_source::document::{self, Node};
use seaworthy_terraform::{Kind, Marks};

use super::blanks::{holds_free_text, is_blank};
use super::holes::Holes;
use super::tree::{list, map};
use crate::field::Field;
use crate::snapshot::withheld;

/// Up to this many members, comparing their keys is quicker than hashing them.
const FEW_MEMBERS: usize = 24;

/// What in a document's strings stands for something unknown.
#[derive(Clone, Copy)]
pub(super) enum Unknowns<'a> {
    None,
    Placeholders,
    /// The markers that a snapshot has in the place of what it must not store.
    Withheld,
    /// Markers, and the secrets that make sensitive any string that has them.
    Marked(&'a Holes, &'a [String]),
}

/// What is known of the strings that are not wholly known, with `?` for the rest. Each goes by the
/// address of its gap, which is kept so that no other can get that address.
#[derive(Default)]
pub(super) struct Spellings(FxHashMap<*const Gap, (Arc<Gap>, String)>);

#[derive(Default)]
pub(super) struct Converter {
    pub(super) spellings: Spellings,
    /// The same few keys stand in every object.
    keys: FxHashSet<Arc<str>>,
}

impl Spellings {
    pub(super) fn of(&self, tree: &Tree) -> Option<&str> {
        let Content::Unknown(gap) = &tree.content else { return None };
        let (_, spelling) = self.0.get(&Arc::as_ptr(gap))?;
        (!tree.sensitive).then_some(spelling)
    }
}

impl Converter {
    pub(super) fn node(&mut self, node: &Node, unknowns: Unknowns<'_>) -> Tree {
        self.node_at(node, node.span, unknowns)
    }

    pub(super) fn field(&mut self, field: &Field<'_>) -> Tree {
        let span = field.origin().written;
        let Some(value) = field.value() else { return Tree::new(Content::Null, span) };
        let unknown = || field.gap().map_or(Content::Null, |gap| Content::Unknown(gap.into()));
        let content = match &value.kind {
            Kind::Null(_) => Content::Null,
            Kind::Bool(flag) => Content::Bool(*flag),
            Kind::Number(digits) => number(&digits.to_string()),
            Kind::String(text) => match text.known() {
                Ok(known) => Content::Text(known.into()),
                Err(hole) => {
                    let mut holes = Holes::default();
                    let marked = holes.spell(field.site(), text, false);
                    self.partly_known(field.site().gap(hole), holes.masked(&marked))
                }
            },
            Kind::List(list) => {
                let items = list.items().iter().map(|item| field.with(Some(value.member(item))));
                Content::List(Arc::new(items.map(|item| self.field(&item)).collect()))
            }
            Kind::Map(map) => {
                let members = field.members();
                if members.len() == map.entries().len() && map.rest().is_none() {
                    let members = members.iter().map(|(key, own)| (self.key(key), self.field(own)));
                    Content::Map(Arc::new(members.collect()))
                } else {
                    unknown()
                }
            }
            Kind::Handle(_) | Kind::Unknown(_) => unknown(),
        };
        Tree { content, span, sensitive: value.deep_marks().has(Marks::SENSITIVE) }
    }

    /// A collection has no one line, so it takes `header`: its key.
    fn node_at(&mut self, node: &Node, header: Span, unknowns: Unknowns<'_>) -> Tree {
        let content = match &node.content {
            document::Content::Null => return Tree::new(Content::Null, header),
            document::Content::Bool(flag) => Content::Bool(*flag),
            document::Content::Number(digits) => number(digits),
            document::Content::String(text) => match old_boolean(node) {
                Some(flag) => Content::Bool(flag),
                None => return self.string(text, node.span, unknowns),
            },
            document::Content::Array(items) => {
                let items = items.iter().map(|item| {
                    let first_key = item.members().first().map(|own| own.key_span);
                    self.node_at(item, first_key.unwrap_or(item.span), unknowns)
                });
                return list(items.collect(), header);
            }
            document::Content::Object(_) => return self.members(node, header, unknowns),
        };
        Tree::new(content, node.span)
    }

    fn members(&mut self, node: &Node, header: Span, unknowns: Unknowns<'_>) -> Tree {
        if let (Unknowns::Withheld, Some(gap)) = (unknowns, withheld(node)) {
            let flag = node.get(seaworthy_snapshot::withheld::FLAG).and_then(Node::as_str);
            return Tree::new(self.partly_known(gap, flag.unwrap_or("?").into()), header);
        }
        let all = node.members();
        let mut members: Vec<(Arc<str>, Tree)> = Vec::with_capacity(all.len());
        let mut seen = FxHashSet::default();
        // The last member of a name wins.
        for member in all.iter().rev() {
            let is_repeated = if all.len() > FEW_MEMBERS {
                !seen.insert(&member.key)
            } else {
                members.iter().any(|(key, _)| **key == member.key)
            };
            let inner = match unknowns {
                _ if is_repeated => continue,
                Unknowns::Placeholders if holds_free_text(&member.key) => Unknowns::None,
                Unknowns::Marked(holes, _) if holes.within(&member.key).is_some() => {
                    return self.string(&member.key, header, unknowns);
                }
                same => same,
            };
            let value = self.node_at(&member.value, member.key_span, inner);
            members.push((self.key(&member.key), value));
        }
        members.reverse();
        map(members, header)
    }

    fn string(&mut self, text: &str, span: Span, unknowns: Unknowns<'_>) -> Tree {
        let known = || Content::Text(text.into());
        let (content, sensitive) = match unknowns {
            Unknowns::Placeholders if is_blank(text) => {
                let need = "the file with its placeholders filled in";
                let gap = Gap::needing("a value is still a placeholder", need);
                (self.partly_known(gap, "?".into()), false)
            }
            Unknowns::Marked(holes, secrets) => {
                let is_secret = secrets.iter().any(|secret| text.contains(secret));
                match holes.within(text) {
                    Some(hole) => (
                        self.partly_known(hole.gap.clone(), holes.masked(text)),
                        is_secret || hole.is_sensitive,
                    ),
                    None => (known(), is_secret),
                }
            }
            _ => (known(), false),
        };
        Tree { content, span, sensitive }
    }

    fn partly_known(&mut self, gap: Gap, spelling: String) -> Content {
        let gap = Arc::new(gap);
        if spelling != "?" {
            self.spellings.0.insert(Arc::as_ptr(&gap), (Arc::clone(&gap), spelling));
        }
        Content::Unknown(gap)
    }

    fn key(&mut self, key: &str) -> Arc<str> {
        self.keys.get(key).cloned().unwrap_or_else(|| {
            let shared = Arc::from(key);
            self.keys.insert(Arc::clone(&shared));
            shared
        })
    }
}

pub(crate) fn tree(field: &Field<'_>) -> Tree {
    Converter::default().field(field)
}

/// Kubernetes' tools read YAML 1.1, in which `0644` is octal.
pub(super) fn number(digits: &str) -> Content {
    let octal = digits.strip_prefix('0').and_then(|rest| i64::from_str_radix(rest, 8).ok());
    let float = || Content::Float(digits.parse().unwrap_or(f64::INFINITY));
    octal.or_else(|| digits.parse().ok()).map_or_else(float, Content::Integer)
}

/// YAML 1.1 also has these booleans, when they are not in quotes.
pub(super) fn old_boolean(node: &Node) -> Option<bool> {
    match node.as_str().filter(|text| text.len() == node.span.range().len())? {
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => Some(true),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => Some(false),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use seaworthy_source::Sources;
    use seaworthy_source::document::parse_yaml;

    use super::*;
    use crate::manifests::tree::text_at;

    fn converted(text: &str) -> Tree {
        let documents = parse_yaml(&Sources::new("/").add_text("a", text)).unwrap();
        Converter::default().node(&documents[0], Unknowns::Placeholders)
    }

    #[test]
    fn scalars_are_read_as_kubectl_reads_them() {
        let tree = converted("a: yes\nb: 'yes'\nc: 0644\nd: [x, null]\ne: 1\ne: 2\n");
        assert_eq!(tree.get("a").unwrap().flag(), Ok(Some(true)));
        assert_eq!(text_at(&tree, &["b"]), Some("yes"));
        assert_eq!(tree.get("c").unwrap().integer(), Ok(Some(420)));
        assert_eq!(tree.get("d").unwrap().items().unwrap().len(), 2);
        assert_eq!(tree.get("e").unwrap().integer(), Ok(Some(2)));
    }

    #[test]
    fn a_placeholder_is_unknown_unless_it_is_for_the_container() {
        let tree = converted("image: app:${TAG}\nargs: [$(POD), '${HOME}']\n");
        assert!(tree.get("image").unwrap().gap().is_some());
        assert!(tree.get("args").unwrap().gap().is_none());
    }
}
