//! The edits that turn one tree into another.

use seaworthy_model::kubernetes::{Content, Tree};
use seaworthy_model::remedy::{FieldEdit, Operation};
use seaworthy_source::Span;

use crate::FieldPath;

pub(super) fn edits(before: &Tree, after: &Tree) -> Vec<FieldEdit> {
    let mut found = Vec::new();
    compare(before, after, &FieldPath::default(), &mut found);
    found
}

fn compare(before: &Tree, after: &Tree, path: &FieldPath, into: &mut Vec<FieldEdit>) {
    let edit = |path: &FieldPath, at: Span, operation| FieldEdit {
        pointer: path.pointer(),
        path: path.to_string(),
        at,
        operation,
    };
    match (&before.content, &after.content) {
        (Content::Map(old), Content::Map(new)) => {
            let changed = new.iter().filter(|(key, own)| {
                !old.iter().any(|(was, old)| was == key && old.is_same_as(own))
            });
            for (key, member) in changed {
                match old.iter().find(|(own, _)| own == key) {
                    Some((_, was)) => compare(was, member, &path.key(key), into),
                    None => {
                        into.push(edit(
                            &path.key(key),
                            before.span,
                            Operation::Add(member.clone()),
                        ));
                    }
                }
            }
            let gone = old.iter().filter(|(key, _)| !new.iter().any(|(own, _)| own == key));
            into.extend(gone.map(|(key, was)| edit(&path.key(key), was.span, Operation::Remove)));
        }
        (Content::List(old), Content::List(new)) if old.len() == new.len() => {
            let pairs = old.iter().zip(new.iter()).enumerate();
            for (index, (was, item)) in pairs.filter(|(_, (was, item))| !was.is_same_as(item)) {
                compare(was, item, &path.index(index), into);
            }
        }
        _ => into.push(edit(path, before.span, Operation::Replace(after.clone()))),
    }
}
