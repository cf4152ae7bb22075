//! `terraform.workspace`, and the names that a root expects it to have.

use std::collections::BTreeSet;

use super::{Context, Evaluator};
use crate::{Cause, Kind, Marks, Refinement, Text, Value};

/// What the unknown workspace has been compared with.
#[derive(Default)]
pub(super) struct Expectations {
    names: BTreeSet<String>,
    indexes_a_map: bool,
}

impl Evaluator {
    /// The names that the root compares its workspace with or looks it up among, through any
    /// number of locals and modules. The evaluator must have been given no workspace.
    pub fn expected_workspaces(&self) -> Vec<String> {
        let module = &self.root.module;
        for (name, local) in &module.locals {
            self.local(&self.root, name, local.name_span);
        }
        for call in module.calls.values() {
            for argument in &call.body.attributes {
                // Only the comparisons on the way matter, not the result.
                let _ = self.evaluate(&argument.value, &Context::of(&self.root));
            }
        }
        for instance in self.instances(|_, _| true) {
            self.expanded(&instance.value());
        }
        let Expectations { mut names, indexes_a_map } = self.expected_workspaces.take();
        // A comparison has another branch, which some workspace takes.
        if !names.is_empty() && !indexes_a_map {
            names.insert("default".into());
        }
        names.into_iter().collect()
    }

    pub(super) fn workspace(&self) -> Value {
        let unknown = || self.unknown("workspace", Cause::Workspace, None);
        match &self.settings.workspace {
            Some(name) => name.as_str().into(),
            None => Text::hole(unknown().refined(Refinement::PathSegment)).into(),
        }
    }

    /// When `subject` is the unknown workspace, notes the names in `candidates`.
    pub(crate) fn note_comparison(&self, subject: &Value, candidates: &Value) {
        let Some(unknown) = subject.as_unknown() else { return };
        if self.workspace().as_unknown().is_none_or(|own| own.identity() != unknown.identity()) {
            return;
        }
        let names: Vec<_> = match &candidates.kind {
            _ if candidates.deep_marks().has(Marks::SENSITIVE) => return,
            Kind::Map(map) => map.entries().iter().filter_map(|entry| entry.key.as_str()).collect(),
            Kind::List(list) => list.items().iter().filter_map(Value::as_str).collect(),
            _ => candidates.as_str().into_iter().collect(),
        };
        let names = names.into_iter().filter(|name| !name.is_empty());
        let mut expectations = self.expected_workspaces.borrow_mut();
        expectations.names.extend(names.map(str::to_owned));
        expectations.indexes_a_map |= candidates.as_map().is_some();
    }
}
