//! Gatekeeper: constraint templates, and the constraints that put them into force.

mod constraint;
mod expansion;
mod inventory;
mod location;
mod mutation;
mod standalone;
mod template;

use std::cell::OnceCell;
use std::sync::OnceLock;

use seaworthy_model::Gap;
use seaworthy_model::answer::all;
use seaworthy_model::kubernetes::{Object, Tree};

use self::constraint::Constraint;
use self::expansion::Expansion;
use self::inventory::Synced;
use self::mutation::Mutator;
pub(crate) use self::standalone::Standalone;
use crate::envelope::envelope;
use crate::matching::{namespace_name, wildcard};
use crate::rego::Input;
use crate::resources::selectors_hold;
use crate::{Match, Read, Request, Review};

const WEBHOOK: &str = "validation.gatekeeper.sh";
const IGNORE_LABEL: &str = "admission.gatekeeper.sh/ignore";

/// The line that Gatekeeper's webhook answers with.
pub fn gatekeeper_message(constraint: &str, message: &str) -> String {
    format!("admission webhook \"{WEBHOOK}\" denied the request: [{constraint}] {message}")
}

#[derive(Default)]
pub(crate) struct Gatekeeper<'a> {
    constraints: Vec<Constraint<'a>>,
    expansions: Vec<Expansion<'a>>,
    mutators: Vec<Mutator<'a>>,
    /// The `spec` of the Config.
    settings: Option<&'a Tree>,
    sync_sets: Vec<&'a Tree>,
    /// The entry of its webhook configuration, when the manifests install Gatekeeper.
    webhook: Option<&'a Tree>,
    synced: OnceLock<Synced>,
}

/// Whether the request is a real one, or one that expansion has made up.
#[derive(Clone, Copy)]
enum Trial<'a> {
    Original,
    Generated(&'a Expansion<'a>),
}

impl<'a> Gatekeeper<'a> {
    pub(crate) fn new(objects: &[(usize, &'a Object)]) -> Self {
        let mut found = Self::default();
        let is_template = |own: &&Object| own.is("templates.gatekeeper.sh", "ConstraintTemplate");
        let templates: Vec<_> = objects.iter().map(|(_, own)| *own).filter(is_template).collect();
        for &(index, object) in objects {
            let spec = object.body.get("spec");
            match (object.group(), object.kind.as_str()) {
                ("constraints.gatekeeper.sh", _) => {
                    found.constraints.push(Constraint::new(index, object, &templates));
                }
                ("expansion.gatekeeper.sh", "ExpansionTemplate") => {
                    found.expansions.extend(Expansion::read(object));
                }
                ("mutations.gatekeeper.sh", _) => found.mutators.extend(Mutator::read(object)),
                ("config.gatekeeper.sh", "Config") if object.subject.name == "config" => {
                    found.settings = spec;
                }
                ("syncset.gatekeeper.sh", "SyncSet") => found.sync_sets.extend(spec),
                ("admissionregistration.k8s.io", "ValidatingWebhookConfiguration") => {
                    let mut hooks = object.body.items_at(&["webhooks"]).unwrap_or_default().iter();
                    let own = hooks.find(|own| own.text_at(&["name"]) == Ok(Some(WEBHOOK)));
                    found.webhook = found.webhook.or(own);
                }
                _ => {}
            }
        }
        found.mutators.sort_by_key(Mutator::order);
        found
    }

    pub(crate) fn has_constraints(&self) -> bool {
        !self.constraints.is_empty()
    }

    /// Whether it may have changed anything.
    pub(crate) fn mutate(&self, request: &mut Request<'_>) -> bool {
        !self.mutators.is_empty() && self.mutate_in(Trial::Original, request)
    }

    fn mutate_in(&self, trial: Trial<'_>, request: &mut Request<'_>) -> bool {
        let is_seen = self.sees(request, "mutation-webhook");
        let changed = self.mutators.iter().filter(|own| own.apply(request, trial, &is_seen));
        changed.count() > 0
    }

    pub(crate) fn review(&self, request: &Request<'_>, into: &mut Review) {
        if !self.has_constraints() {
            return;
        }
        let selected = self.webhook.map_or(Ok(true), |hook| selectors_hold(hook, request));
        let is_seen = all([self.sees(request, "webhook"), selected]);
        if is_seen != Ok(false) {
            self.review_in(Trial::Original, request, &is_seen, into);
            self.expand(request, &is_seen, self.expansions.len(), into);
        }
    }

    /// A generated object is expanded in turn. Gatekeeper refuses templates that form a circle.
    fn expand(
        &self,
        request: &Request<'_>,
        is_seen: &Result<bool, Gap>,
        depth: usize,
        into: &mut Review,
    ) {
        let Some(depth) = depth.checked_sub(1) else { return };
        for expansion in &self.expansions {
            let Some(mut generated) = expansion.generate(request) else { continue };
            let is_seen = all([is_seen.clone(), expansion.is_certain()]);
            self.mutate_in(Trial::Generated(expansion), &mut generated);
            self.review_in(Trial::Generated(expansion), &generated, &is_seen, into);
            self.expand(&generated, &is_seen, depth, into);
        }
    }

    fn review_in(
        &self,
        trial: Trial<'_>,
        request: &Request<'_>,
        is_seen: &Result<bool, Gap>,
        into: &mut Review,
    ) {
        let (tree, input) = (OnceCell::new(), OnceCell::new());
        for constraint in &self.constraints {
            let applies = all([is_seen.clone(), constraint.applies(request, trial)]);
            if applies == Ok(false) {
                continue;
            }
            let action = match trial {
                Trial::Generated(Expansion { action: Some(action), .. }) => Ok(*action),
                _ => constraint.action(),
            };
            let tree = tree.get_or_init(|| envelope(request));
            let input = input.get_or_init(|| Input::new(tree));
            let answers = constraint.judge(self, request, input).into_iter();
            let worded =
                answers.map(|answer| Ok(constraint.word(action.clone()?, trial, &answer?)));
            into.record(request, &constraint.policy, (&applies, &action), worded);
        }
    }

    /// Whether the request's namespace is not exempt from one of Gatekeeper's processes.
    fn sees(&self, request: &Request<'_>, process: &str) -> Result<bool, Gap> {
        let Some(name) = namespace_name(request)? else { return Ok(true) };
        let declared = request.namespace.as_ref().and_then(|own| own.declared);
        let labels = declared.and_then(|(_, body)| body.at(&["metadata", "labels"]));
        let label = labels.and_then(|own| own.get(IGNORE_LABEL)).map(Tree::text).transpose()?;
        if name == "gatekeeper-system" || label.is_some() {
            return Ok(false);
        }
        for entry in self.settings.map_or(Ok(&[][..]), |own| own.items_at(&["match"]))? {
            let is_meant =
                entry.texts_at(&["processes"])?.iter().any(|own| *own == "*" || *own == process);
            if is_meant
                && entry.texts_at(&["excludedNamespaces"])?.iter().any(|own| wildcard(own, name))
            {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl Trial<'_> {
    fn matches(self, criteria: &Match, request: &Request<'_>) -> Result<bool, Gap> {
        match self {
            Self::Original => criteria.holds(request),
            Self::Generated(_) => criteria.holds_for_expansion(request),
        }
    }
}

/// Whether an `applyTo` list names the request's kind.
fn applies_to(spec: &Tree, request: &Request<'_>) -> Result<bool, Gap> {
    for entry in spec.items_at(&["applyTo"])? {
        let parts =
            [("groups", request.group), ("versions", request.version), ("kinds", request.kind)];
        if all(parts.map(|(key, own)| Ok(entry.texts_at(&[key])?.contains(&own))))? {
            return Ok(true);
        }
    }
    Ok(false)
}
