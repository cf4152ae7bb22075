//! What is the same for every kind of definition: its effect, and what it selects.

use std::sync::Arc;

use seaworthy_model::Gap;
use seaworthy_model::azure_policy::{Assignment, Setting};
use seaworthy_model::kubernetes::Tree;

use super::compile::Compiler;
use super::constraint::{Constraint, Judge, Knob};
use super::parameters::member;
use crate::{Action, Kinds, Match, Policy, PolicyKind, Source};

/// No assignment reaches these.
pub(super) const SYSTEM_NAMESPACES: [&str; 3] = ["kube-system", "gatekeeper-system", "azure-arc"];

/// A definition as an assignment uses it, by itself or in an initiative.
pub(super) struct Use<'u> {
    pub(super) reference: Option<&'u str>,
    pub(super) version: Option<Result<u32, Gap>>,
    pub(super) given: Tree,
    /// In an initiative, each parameter that is passed on whole, with the initiative's name for it.
    pub(super) passed: Option<Vec<(&'u str, &'u str)>>,
}

pub(super) struct Draft {
    pub(super) title: String,
    pub(super) judge: Judge,
    pub(super) kinds: Kinds,
    /// A map with `effect`, `warn`, `source`, `namespaces`, `excludedNamespaces`, `labelSelector`.
    pub(super) settings: Tree,
    /// Under the definition's names.
    pub(super) knobs: Vec<Knob>,
    pub(super) doubt: Option<Gap>,
}

impl Draft {
    /// A definition of which nothing is known but the parameters that it is given.
    pub(super) fn unknown(judge: Judge, given: &Tree) -> Self {
        Self {
            title: String::new(),
            judge,
            kinds: Kinds::default(),
            settings: given.clone(),
            knobs: Vec::new(),
            doubt: None,
        }
    }

    /// Nothing when it has no effect on the cluster.
    pub(super) fn finish(mut self, compiler: &Compiler<'_>, used: &Use<'_>) -> Option<Constraint> {
        let Compiler { policy, assignment, source, constraints } = compiler;
        let mut doubts =
            Doubts(self.doubt.take().or_else(|| assignment.subject.uncertainty.clone()));
        doubts.settle(policy.add_on.get().map(|_| ()), ());
        for exemption in &assignment.exemptions {
            let covers = exemption.members.as_ref().map(|own| own.include(used.reference));
            match (covers, &exemption.subject.uncertainty) {
                (Ok(false), _) => {}
                (Ok(true), None) => return None,
                (Err(gap), _) | (_, Some(gap)) => doubts.settle(Err(gap.clone()), ()),
            }
        }
        let action = self.action(assignment, used, &mut doubts)?;
        let matching = self.matching(&mut doubts);
        let name = used.reference.map_or_else(
            || assignment.subject.name.clone(),
            |member| format!("{}/{member}", assignment.subject.name),
        );
        let mut origin = assignment.subject.origin.clone();
        origin.sensitive |= assignment.parameters.sensitive || used.given.sensitive;
        let knobs = self.knobs.into_iter().filter_map(|knob| {
            let Some(passed) = &used.passed else { return Some(knob) };
            let (_, outer) =
                passed.iter().find(|(inner, _)| inner.eq_ignore_ascii_case(&knob.name))?;
            Some(Knob { name: (*outer).into(), ..knob })
        });
        Some(Constraint {
            source: *source,
            member: used.reference.map(str::to_owned),
            title: self.title,
            judge: self.judge,
            policy: Arc::new(Policy {
                kind: PolicyKind::Azure(constraints.len()),
                name,
                origin,
                object: None,
            }),
            action,
            matching,
            doubt: doubts.0,
            knobs: knobs.collect(),
            remark: None,
        })
    }

    fn action(
        &mut self,
        assignment: &Assignment,
        used: &Use<'_>,
        doubts: &mut Doubts,
    ) -> Option<Action> {
        let overridden = overridden(assignment, used.reference, |setting| match setting {
            Setting::Effect(effect) => Some(effect.to_lowercase()),
            Setting::Version(_) => None,
        });
        let written = || {
            let effect = member(&self.settings, "effect").map(Tree::text).transpose()?.flatten();
            Ok(effect.map(str::to_lowercase))
        };
        let effect = overridden.and_then(|own| if own.is_some() { Ok(own) } else { written() });
        let effect = doubts.settle(effect, None);
        let warns = member(&self.settings, "warn").is_some_and(|own| own.flag() == Ok(Some(true)));
        let is_enforced = doubts.settle(assignment.enforced.value.clone(), true);
        let may_mutate = is_enforced && effect.as_ref().is_none_or(|own| own == "mutate");
        if let (Judge::Opaque(gap), false) = (&self.judge, may_mutate) {
            self.judge = Judge::Unknown(gap.clone());
        }
        match (effect.as_deref().unwrap_or("deny"), &self.judge) {
            ("disabled", _) => None,
            (_, Judge::Opaque(_)) => Some(Action::Deny),
            (_, judge) if judge.mutates() => is_enforced.then_some(Action::Audit),
            ("deny" | "mutate", _) if is_enforced => Some(Action::Deny),
            ("deny", _) => Some(Action::Audit),
            ("audit", _) => Some(if warns && is_enforced { Action::Warn } else { Action::Audit }),
            (_, Judge::Unknown(_)) => None,
            _ => {
                let reason = format!(
                    "the effect of {} is not Audit, Deny or Disabled",
                    assignment.subject.address
                );
                Some(doubts.settle(Err(Gap::malformed(reason)), Action::Deny))
            }
        }
    }

    fn matching(&self, doubts: &mut Doubts) -> Match {
        let setting = |name| member(&self.settings, name);
        let items = |name| setting(name).map_or(Ok(&[][..]), Tree::items);
        let text = |item: &Tree| Ok(item.text()?.unwrap_or_default().to_owned());
        let mut excluded = Vec::from(SYSTEM_NAMESPACES.map(str::to_owned));
        for item in doubts.settle(items("excludedNamespaces"), &[]) {
            excluded.extend(doubts.settle(text(item).map(Some), None));
        }
        let included = items("namespaces").and_then(|own| own.iter().map(text).collect());
        Match {
            kinds: vec![self.kinds.clone()],
            namespaces: doubts.settle(included, Vec::new()),
            excluded_namespaces: excluded,
            label_selector: setting("labelSelector")
                .filter(|own| own.members().map_or(true, |own| !own.is_empty()))
                .cloned(),
            source: match doubts.settle(setting("source").map_or(Ok(None), Tree::text), None) {
                Some("All") => Source::All,
                Some("Generated") => Source::Generated,
                None if self.judge.mutates() => Source::All,
                _ => Source::Original,
            },
            ..Match::default()
        }
    }
}

/// The value that an assignment's overrides give a member, of the kind that `pick` takes.
pub(super) fn overridden<T: PartialEq>(
    assignment: &Assignment,
    reference: Option<&str>,
    pick: impl Fn(&Setting) -> Option<T>,
) -> Result<Option<T>, Gap> {
    let mut chosen = None;
    for own in assignment.overrides.all()? {
        if own.members.as_ref().is_ok_and(|members| !members.include(reference)) {
            continue;
        }
        let Some(value) = pick(own.setting.get()?) else { continue };
        own.members.as_ref().map_err(Gap::clone)?;
        if chosen.as_ref().is_some_and(|earlier| *earlier != value) {
            let reason = format!("two overrides of {} disagree", assignment.subject.address);
            return Err(Gap::needing(reason, "selectors that do not overlap"));
        }
        chosen = Some(value);
    }
    Ok(chosen)
}

/// The first reason why a constraint may not be in force as it was drafted.
struct Doubts(Option<Gap>);

impl Doubts {
    /// The value, or else the one with which the constraint refuses most.
    fn settle<T>(&mut self, value: Result<T, Gap>, strictest: T) -> T {
        value.unwrap_or_else(|gap| {
            self.0.get_or_insert(gap);
            strictest
        })
    }
}
