//! Exclusions in Azure Policy.

use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;
use seaworthy_model::azure_policy::{
    Assignment, Definition, Members, Override, Safeguards, Setting,
};
use seaworthy_model::kubernetes::Tree;
use seaworthy_model::remedy::{Change, Reach};
use seaworthy_model::{Fact, Listing, Subject, listed};
use seaworthy_source::locked;

use super::add_new;
use super::policies::extend;
use crate::azure::{
    Azure, Constraint, EXCLUDED_CONTAINERS, EXCLUDED_IMAGES, EXCLUDED_NAMESPACES, Knob, Source,
    member, newest_defaults, printed,
};
use crate::edit::empty_map;
use crate::{Edit, Policy};

const MOST_COMPILED: usize = 1024;

/// The policies after each set of changes, since many workloads need the same.
#[derive(Default)]
pub(super) struct Compiled<'a>(Mutex<FxHashMap<Vec<String>, Arc<Azure<'a>>>>);

#[derive(Default)]
pub(super) struct AzureChanges {
    changed: Vec<Changed>,
    added: Vec<Added>,
    safeguards: Option<Safeguards>,
}

struct Changed {
    index: usize,
    assignment: Assignment,
    parameters: Vec<String>,
    disabled: Vec<String>,
}

/// A member of an initiative, assigned by itself so as to get at its exclusions.
struct Added {
    of: (usize, String),
    assignment: Assignment,
    purpose: &'static str,
}

impl AzureChanges {
    /// Whether the policy has such an exclusion, or can be given one.
    pub(super) fn exclude(
        &mut self,
        azure: &Azure<'_>,
        policy: &Policy,
        reach: Reach,
        items: &[&str],
    ) -> bool {
        let Some(constraint) = azure.constraint(policy) else { return false };
        let purpose = match reach {
            Reach::Object => return false,
            Reach::Container => EXCLUDED_CONTAINERS,
            Reach::Image => EXCLUDED_IMAGES,
            Reach::Namespace => EXCLUDED_NAMESPACES,
        };
        let done =
            match (constraint.source, constraint.knobs.iter().find(|own| own.purpose == purpose)) {
                (Source::Assignment(index), Some(knob)) => self.turn(azure, index, knob, items),
                (Source::Assignment(index), None) => {
                    self.assign_separately(azure, index, constraint, purpose, items)
                }
                (Source::Safeguards, Some(_)) => self.spare(azure, items),
                (Source::Safeguards, None) => None,
            };
        done.is_some()
    }

    fn turn(&mut self, azure: &Azure<'_>, index: usize, knob: &Knob, items: &[&str]) -> Option<()> {
        let given = azure.policy.assignments.known[index].parameters.members().ok()?;
        if knob.value.sensitive || knob.value.gap().is_some() {
            return None;
        }
        let spelled = given.iter().find(|(own, _)| own.eq_ignore_ascii_case(&knob.name));
        let name = spelled.map_or(&*knob.name, |(own, _)| own);
        let changed = self.changed(azure, index);
        // A list that is given replaces the default, which therefore has to be repeated.
        changed.assignment.parameters.fill(name, Box::new(knob.value.clone()));
        add_new(&mut changed.parameters, name.to_owned());
        extend(&mut changed.assignment.parameters, name, items).map(drop)
    }

    fn assign_separately(
        &mut self,
        azure: &Azure<'_>,
        index: usize,
        constraint: &Constraint,
        purpose: &'static str,
        items: &[&str],
    ) -> Option<()> {
        let of = (index, constraint.member.clone()?);
        if !self.added.iter().any(|own| own.of == of) {
            let assignment = separate(&azure.policy.assignments.known[index], constraint, purpose)?;
            let changed = self.changed(azure, index);
            changed.assignment.overrides.known.push(Override {
                setting: Fact::new(
                    Setting::Effect("Disabled".into()),
                    assignment.subject.origin.clone(),
                ),
                members: Ok(Members::Only(vec![of.1.clone()])),
            });
            changed.disabled.push(of.1.clone());
            self.added.push(Added { of: of.clone(), assignment, purpose });
        }
        let added = self.added.iter_mut().find(|own| own.of == of && own.purpose == purpose)?;
        extend(&mut added.assignment.parameters, purpose, items).map(drop)
    }

    fn spare(&mut self, azure: &Azure<'_>, items: &[&str]) -> Option<()> {
        let mut safeguards = self.safeguards.clone().or_else(|| azure.policy.safeguards.clone())?;
        let excluded = &mut safeguards.excluded_namespaces;
        let list = excluded.value.as_mut().ok().filter(|_| !excluded.origin.sensitive)?;
        for item in items {
            add_new(list, (*item).to_owned());
        }
        self.safeguards = Some(safeguards);
        Some(())
    }

    fn changed(&mut self, azure: &Azure<'_>, index: usize) -> &mut Changed {
        let at = self.changed.iter().position(|own| own.index == index).unwrap_or_else(|| {
            let assignment = azure.policy.assignments.known[index].clone();
            self.changed.push(Changed {
                index,
                assignment,
                parameters: Vec::new(),
                disabled: Vec::new(),
            });
            self.changed.len() - 1
        });
        &mut self.changed[at]
    }

    /// Nothing when nothing is changed.
    pub(super) fn applied_to<'a>(
        &self,
        azure: &Azure<'a>,
        compiled: &Compiled<'a>,
    ) -> Option<Arc<Azure<'a>>> {
        if self.changed.is_empty() && self.safeguards.is_none() {
            return None;
        }
        let changed = self.changed.iter().map(|own| (own.index, &own.assignment));
        let all = changed.chain(self.added.iter().map(|own| (own.of.0, &own.assignment)));
        let mut key: Vec<_> = all
            .map(|(index, own)| {
                format!("{index} {} {}", own.subject.name, printed(&own.parameters))
            })
            .collect();
        key.extend(
            self.safeguards
                .iter()
                .filter_map(|own| own.excluded_namespaces.known())
                .flatten()
                .cloned(),
        );
        let known = || locked(&compiled.0);
        let earlier = known().get(&key).cloned();
        Some(earlier.unwrap_or_else(|| {
            let after = Arc::new(self.compile(azure));
            let mut known = known();
            if known.len() < MOST_COMPILED {
                known.insert(key, Arc::clone(&after));
            }
            after
        }))
    }

    fn compile<'a>(&self, azure: &Azure<'a>) -> Azure<'a> {
        let mut after = azure.clone();
        for own in &self.changed {
            after.assign(own.index, &own.assignment);
        }
        for (index, own) in (azure.policy.assignments.known.len()..).zip(&self.added) {
            after.assign(index, &own.assignment);
        }
        if let Some(safeguards) = &self.safeguards {
            after.safeguard(safeguards);
        }
        after
    }

    pub(super) fn describe(self, steps: &mut Vec<String>, changes: &mut Vec<Change>) {
        let value = |of: &Assignment, name: &str| {
            member(&of.parameters, name).map(printed).unwrap_or_default()
        };
        for Changed { index, assignment, parameters, disabled } in self.changed {
            let name = &assignment.subject.name;
            steps.extend(
                parameters
                    .iter()
                    .map(|own| format!("set {own} of {name} to {}", value(&assignment, own))),
            );
            if !parameters.is_empty() {
                changes.push(Change::Parameters {
                    assignment: Box::new(assignment.clone()),
                    names: parameters,
                });
            }
            let added: Vec<_> = self.added.iter().filter(|own| own.of.0 == index).collect();
            if !added.is_empty() {
                let each = added.iter().map(|own| {
                    format!("{} = {}", own.purpose, value(&own.assignment, own.purpose))
                });
                let mut settings = Vec::new();
                each.for_each(|own| add_new(&mut settings, own));
                steps.push(format!(
                    "{name} has no parameter for that, so switch {} off with an override, and assign {} separately with {}",
                    listed(&disabled),
                    if added.len() > 1 { "each" } else { "it" },
                    settings.join(" or "),
                ));
                let beside = Box::new(assignment.subject.clone());
                // The new assignments come first, so that nothing goes unguarded in between.
                changes.extend(added.iter().map(|own| Change::Assignment {
                    assignment: Box::new(own.assignment.clone()),
                    beside: beside.clone(),
                }));
                changes.push(Change::Overrides {
                    assignment: Box::new(assignment),
                    members: disabled,
                });
            }
        }
        if let Some(safeguards) = self.safeguards {
            let names = safeguards.excluded_namespaces.known().cloned().unwrap_or_default();
            steps
                .push(format!("set the excluded namespaces of Deployment Safeguards to {names:?}"));
            changes.push(Change::Safeguards(Box::new(safeguards)));
        }
    }
}

/// A new assignment gets the newest version of the definition, so it takes that one's parameters.
fn separate(initiative: &Assignment, constraint: &Constraint, purpose: &str) -> Option<Assignment> {
    let (definition, current) = constraint.built_in()?;
    let defaults = newest_defaults(definition, current.span);
    defaults.get(purpose)?;
    if current.sensitive || current.gap().is_some() || initiative.overrides.more.is_some() {
        return None;
    }
    let mut parameters = Tree::new(empty_map(), current.span);
    parameters.put("effect", "Deny");
    for (name, default) in defaults.members().ok()?.iter().filter(|(name, _)| &**name != "effect") {
        if let Some(value) =
            current.get(name).filter(|own| &**name == purpose || printed(own) != printed(default))
        {
            parameters.insert(name, value.clone());
        }
    }
    // An assignment to a management group has 24 characters for its name.
    let is_of_a_group = initiative.scope.as_ref().is_none_or(|own| own.obscurity().is_some());
    let plain = constraint.member.as_ref()?.replace(|own: char| !own.is_ascii_alphanumeric(), "-");
    let name = format!("{plain:.*}", if is_of_a_group { 24 } else { 64 });
    Some(Assignment {
        subject: Subject { address: name.clone(), name, ..initiative.subject.clone() },
        definition: Fact::new(
            Definition::BuiltIn(definition.guid.into()),
            initiative.definition.origin.clone(),
        ),
        version: None,
        parameters,
        overrides: Listing::default(),
        exemptions: Vec::new(),
        ..initiative.clone()
    })
}
