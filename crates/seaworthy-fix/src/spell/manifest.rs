//! The least edits that turn one Kubernetes object into another, and their spelling in Terraform.

use std::sync::Arc;

use seaworthy_model::kubernetes::{Content, Tree};
use seaworthy_terraform::spelling::{self, snake_case};

use super::terraform::{HCL, typed_block};
use super::{Speller, document};
use crate::edit::{Edit, is_terraform};
use crate::outline::{Holder, Member, Outline};

pub(super) type Named<'t> = (&'t str, &'t Tree);

/// What differs among the members of one map, apart from what differs inside them.
#[derive(Default)]
pub(super) struct Difference<'t> {
    pub(super) removed: Vec<&'t str>,
    /// New members, and those with another value.
    pub(super) set: Vec<Named<'t>>,
}

impl Speller<'_> {
    pub(super) fn rewrite(&self, before: &Tree, after: &Tree) -> Option<Vec<Edit>> {
        match (&before.content, &after.content) {
            (Content::Map(old), Content::Map(new)) if Arc::ptr_eq(old, new) => Some(Vec::new()),
            (Content::Map(_), Content::Map(_)) => self.rewrite_map(before, after),
            (Content::List(old), Content::List(new)) if old.len() == new.len() => {
                let items = old.iter().zip(new.iter()).map(|(old, new)| self.rewrite(old, new));
                Some(items.collect::<Option<Vec<_>>>()?.concat())
            }
            _ => before.is_same_as(after).then(Vec::new),
        }
    }

    fn rewrite_map(&self, before: &Tree, after: &Tree) -> Option<Vec<Edit>> {
        let (mut edits, mut difference) = (Vec::new(), Difference::default());
        let old_keys = before.members().ok()?.iter().map(|(key, _)| &**key);
        difference
            .removed
            .extend(old_keys.filter(|key| before.get(key).is_some() && after.get(key).is_none()));
        for (key, new) in after.members().ok()?.iter().filter(|(key, _)| after.get(key).is_some()) {
            match before.get(key) {
                Some(old) if old.is_same_as(new) => {}
                Some(old) if holds_maps(old) && holds_maps(new) => {
                    edits.extend(self.rewrite(old, new)?);
                }
                _ if new.sensitive || new.gap().is_some() => return None,
                _ => difference.set.push((key, new)),
            }
        }
        if !(difference.removed.is_empty() && difference.set.is_empty()) {
            let file = self.editable(before.span)?;
            edits.extend(if is_terraform(&file) {
                self.in_terraform(before, &difference)?
            } else {
                let documents =
                    self.parsed(&self.documents, before.span, |file| document::parse(&file))?;
                document::edits(&file, document::node_of(&documents, before)?, &difference)?
            });
        }
        Some(edits)
    }

    /// The map is an object of `kubernetes_manifest`, or a block of one of the typed resources.
    fn in_terraform(&self, map: &Tree, difference: &Difference<'_>) -> Option<Vec<Edit>> {
        let (outline, offset) = (self.outline(map.span)?, map.span.range().start);
        let holder = outline.innermost(offset).filter(|own| own.range.start == offset)?;
        // A map that the provider supplies by itself has the place of what holds it.
        let member = |key: &str| holder.member(&name_in(holder, key));
        let is_its_own = map.members().ok()?.iter().any(|(key, _)| member(key).is_some());
        if !holder.members.is_empty() && !is_its_own {
            return None;
        }
        let removed = difference.removed.iter().map(|key| member(key));
        let (mut edits, mut removed) = (Vec::new(), removed.collect::<Option<Vec<_>>>()?);
        for (key, new) in difference.set.iter().copied() {
            let is_a_block = !holder.header.is_empty() && matches!(new.content, Content::Map(_));
            let name = spelling::key(&name_in(holder, key));
            let argument = format!("{name} = {}", HCL.spell(new));
            if let Some(old) = member(key) {
                edits.extend(self.new_value(&outline, old, map.get(key), new)?);
            } else if is_a_block {
                edits.push(outline.add_paragraph(holder, &typed_block(&name, new))?);
            } else if let Some(old) = removed.pop_if(|old| old.value.is_some()) {
                // A new member takes the place of one that goes.
                let rewritten = Edit::rewrite(&outline.file, old.whole.clone(), argument);
                edits.extend(rewritten.into_iter().map(Edit::among_arguments));
            } else {
                edits.push(outline.add_arguments(holder, &argument)?);
            }
        }
        edits.extend(removed.into_iter().flat_map(|old| outline.remove(old)));
        Some(edits)
    }

    /// One that comes from a variable or a local value is changed there.
    fn new_value(
        &self,
        outline: &Outline,
        member: &Member,
        old: Option<&Tree>,
        new: &Tree,
    ) -> Option<Vec<Edit>> {
        let written = member.value.clone()?;
        if outline.references_in(&written).next().is_none() {
            return Some(Edit::rewrite(&outline.file, written, HCL.spell(new)));
        }
        let old =
            old.filter(|own| matches!(own.content, Content::Bool(_) | Content::Integer(_)))?;
        Some(vec![self.replace_word(old.span, &HCL.spell(old), &HCL.spell(new))?])
    }
}

fn name_in(holder: &Holder, key: &str) -> String {
    if holder.header.is_empty() { key.to_owned() } else { snake_case(key) }
}

fn holds_maps(tree: &Tree) -> bool {
    match &tree.content {
        Content::List(items) => !items.is_empty() && items.iter().all(holds_maps),
        content => matches!(content, Content::Map(members) if !members.is_empty()),
    }
}
