//! An `ExpansionTemplate`, with which Gatekeeper judges a workload by the pod that it would make.

use seaworthy_model::Gap;
use seaworthy_model::answer::unless;
use seaworthy_model::kubernetes::{Object, Tree};

use super::applies_to;
use super::constraint::action;
use crate::edit::{Edit, Literal, Read, empty_map};
use crate::{Action, Request};

pub(super) struct Expansion<'a> {
    object: &'a Object,
    spec: &'a Tree,
    source: Vec<&'a str>,
    group: &'a str,
    version: &'a str,
    kind: &'a str,
    /// In place of each constraint's own.
    pub(super) action: Option<Action>,
}

impl<'a> Expansion<'a> {
    /// One that cannot be read is left out. The real pod is judged all the same.
    pub(super) fn read(object: &'a Object) -> Option<Self> {
        let spec = object.body.get("spec")?;
        let generated = |key| spec.text_at(&["generatedGVK", key]).ok();
        Some(Self {
            object,
            spec,
            source: spec.text_at(&["templateSource"]).ok()??.split('.').collect(),
            group: generated("group")?.unwrap_or_default(),
            version: generated("version")??,
            kind: generated("kind")??,
            action: spec
                .text_at(&["enforcementAction"])
                .ok()?
                .filter(|own| !own.is_empty())
                .map(action),
        })
    }

    pub(super) fn name(&self) -> &str {
        &self.object.subject.name
    }

    pub(super) fn is_certain(&self) -> Result<bool, Gap> {
        unless(self.object.subject.uncertainty.as_ref())
    }

    /// The template as it stands: no controller and no admission plugin has added to it.
    pub(super) fn generate<'r>(&'r self, owner: &Request<'r>) -> Option<Request<'r>> {
        applies_to(self.spec, owner).ok().filter(|applies| *applies)?;
        let mut body = owner.body.at(&self.source)?.clone();
        body.put("apiVersion", format!("{}/{}", self.group, self.version).trim_start_matches('/'));
        body.put("kind", self.kind);
        let metadata = body.entry("metadata");
        metadata
            .put("name", owner.name().map(|name| format!("{name}-{}", self.kind.to_lowercase())));
        if let Some(namespace) = owner.body.at(&["metadata", "namespace"]) {
            metadata.insert("namespace", namespace.clone());
        }
        let mut reference = empty_map().at(metadata.span);
        reference
            .put("apiVersion", owner.body.text_at(&["apiVersion"]).map(Option::unwrap_or_default));
        reference.put("kind", owner.kind);
        reference.put("name", owner.name());
        metadata.append("ownerReferences", Box::new(reference));
        Some(Request {
            group: self.group,
            version: self.version,
            kind: self.kind,
            body,
            ..owner.clone()
        })
    }
}
