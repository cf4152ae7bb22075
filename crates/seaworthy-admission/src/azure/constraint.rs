//! One definition as it is in force in a cluster, which Gatekeeper knows as a constraint.

use std::sync::{Arc, OnceLock};

use regex::bytes::Regex;
use seaworthy_model::Gap;
use seaworthy_model::kubernetes::{Content, Tree};

use super::catalog::mutators::Mutator;
use super::catalog::{BuiltIn, Edition};
use super::safeguards;
use super::scene::{Found, Offence, Scene, Test, printed};
use crate::gatekeeper::Standalone;
use crate::mutation::obscure_all;
use crate::pod_security::Standard;
use crate::{Action, Match, Policy, Request, Review, Violation, gatekeeper_message};

pub(super) const UNPUBLISHED: &str =
    "the definition works as it is described; Azure has not published its current condition";

/// What Gatekeeper puts before a message about the trial pod of a workload.
const IMPLIED: &str = "[Implied by gatekeeper-expand-workloads] ";

pub struct Constraint {
    pub(crate) source: Source,
    /// Its reference id in an initiative.
    pub(crate) member: Option<String>,
    /// The display name of a built-in definition, or the address of the user's.
    pub title: String,
    pub(super) judge: Judge,
    pub(super) policy: Arc<Policy>,
    pub(super) action: Action,
    pub(super) matching: Match,
    /// Why it may not be in force.
    pub(super) doubt: Option<Gap>,
    /// The parameters through which its source can exclude something from it.
    pub(crate) knobs: Vec<Knob>,
    /// What else a reader of its verdict should know.
    pub(super) remark: Option<String>,
}

/// Another version of a definition, which the cluster may have, gives the opposite verdict.
#[derive(Clone, Debug)]
pub struct Dissent {
    pub policy: Arc<Policy>,
    /// Such as `version 8`.
    pub assumed: String,
    pub other: String,
    /// Empty when it is the other version that admits the object.
    pub refusals: Vec<Violation>,
    /// How to find out which version the cluster has, and to state it.
    pub inquiry: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Source {
    /// By its place among the cluster's assignments.
    Assignment(usize),
    Safeguards,
}

pub(crate) struct Knob {
    /// As the built-in definitions call it.
    pub(crate) purpose: &'static str,
    /// As the assignment has to call it.
    pub(crate) name: String,
    pub(crate) value: Tree,
}

pub(super) enum Judge {
    BuiltIn {
        definition: &'static BuiltIn,
        variant: Variant,
        /// The other versions that the cluster may have.
        alternatives: Vec<Variant>,
        /// How to find out which it is.
        inquiry: String,
    },
    Template(Box<Standalone>),
    PodStandard(Standard),
    Mutator(&'static Mutator),
    /// The mutations of Deployment Safeguards.
    Safeguarding,
    /// It may change anything in the objects that it selects.
    UnknownMutation(Gap),
    /// There is no telling what it says of the objects that it selects.
    Unknown(Gap),
    /// It may be either of the two: a mutation, or a policy that refuses.
    Opaque(Gap),
}

/// An edition of a definition with its parameters.
pub(super) struct Variant {
    pub(super) edition: &'static Edition,
    pub(super) parameters: Tree,
    pattern: OnceLock<Result<Regex, Gap>>,
}

impl Constraint {
    /// Why it may not apply to a request; nothing when it does not.
    fn reach(&self, request: &Request<'_>, is_trial: bool) -> Option<Result<(), Gap>> {
        let holds = if is_trial {
            self.matching.holds_for_expansion(request)
        } else {
            self.matching.holds(request)
        };
        match holds {
            Ok(false) => None,
            Ok(true) => Some(self.doubt.clone().map_or(Ok(()), Err)),
            Err(gap) => Some(Err(gap)),
        }
    }

    /// Of a change that may or may not be made, only the outcomes that agree are known.
    pub(super) fn mutate(&self, request: &mut Request<'_>, is_trial: bool) {
        if !self.judge.mutates() {
            return;
        }
        let Some(certainty) = self.reach(request, is_trial) else { return };
        let before = request.body.clone();
        match &self.judge {
            Judge::Mutator(mutator) => mutator.apply(&mut request.body),
            Judge::UnknownMutation(gap) | Judge::Opaque(gap) => obscure_all(&mut request.body, gap),
            _ => safeguards::mutate(request),
        }
        if let Err(gap) = certainty {
            blur(&mut request.body, Some(&before), &gap.into());
        }
    }

    pub(super) fn review(&self, request: &Request<'_>, is_trial: bool, into: &mut Review) {
        let Some(certainty) = self.reach(request, is_trial) else { return };
        let (offences, gap) = match &self.judge {
            Judge::BuiltIn { variant, .. } => variant.judge(request),
            Judge::Template(template) => {
                let answers = template.judge(request);
                let gap = answers.iter().find_map(|own| own.clone().err());
                let offence = |message| Offence { message, causes: Vec::new(), is_confirmed: true };
                (answers.into_iter().flatten().map(offence).collect(), gap)
            }
            Judge::PodStandard(standard) => safeguards::assess(*standard, request),
            Judge::Mutator(_) | Judge::Safeguarding | Judge::UnknownMutation(_) => return,
            Judge::Unknown(gap) | Judge::Opaque(gap) => (Vec::new(), Some(gap.clone())),
        };
        if gap.is_none() && certainty.is_ok() && !is_trial {
            self.compare_versions(request, offences.is_empty(), into);
        }
        if let Some(gap) = if offences.is_empty() { gap } else { certainty.err() } {
            return into.doubt(&self.policy, self.action, gap);
        }
        into.notes.extend(self.remark.clone().filter(|_| !offences.is_empty()));
        for Offence { message, causes, is_confirmed } in offences {
            let mut policy = Arc::clone(&self.policy);
            if !is_confirmed {
                Arc::make_mut(&mut policy).origin.assumption.get_or_insert(UNPUBLISHED);
            }
            let line = self.line(&message, is_trial);
            into.violations.push(request.violation(&policy, self.action, line, causes));
        }
    }

    /// As the cluster words it. Azure makes up the end of a constraint's name.
    fn line(&self, message: &str, is_trial: bool) -> String {
        let template = match &self.judge {
            Judge::BuiltIn { variant, .. } => variant.edition.template,
            Judge::Template(template) => template.name(),
            _ => return message.into(),
        };
        let (name, implied) =
            (format!("azurepolicy-{template:.30}-…"), if is_trial { IMPLIED } else { "" });
        match self.action {
            Action::Deny => gatekeeper_message(&name, &format!("{implied}{message}")),
            Action::Warn | Action::Audit => format!("[{name}] {implied}{message}"),
        }
    }

    fn compare_versions(&self, request: &Request<'_>, is_admitted: bool, into: &mut Review) {
        let Judge::BuiltIn { definition, variant, alternatives, inquiry } = &self.judge else {
            return;
        };
        let dissenting = alternatives.iter().find_map(|other| {
            let (offences, gap) = other.judge(request);
            (gap.is_none() && offences.is_empty() != is_admitted).then_some((other, offences))
        });
        let Some((other, offences)) = dissenting else { return };
        into.dissents.push(Dissent {
            policy: Arc::clone(&self.policy),
            assumed: definition.versions_of(variant.edition),
            other: definition.versions_of(other.edition),
            refusals: offences
                .into_iter()
                .map(|own| request.violation(&self.policy, self.action, own.message, own.causes))
                .collect(),
            inquiry: inquiry.clone(),
        });
    }

    /// The built-in definition, and the parameters that it gets.
    pub(crate) fn built_in(&self) -> Option<(&'static BuiltIn, &Tree)> {
        let Judge::BuiltIn { definition, variant, .. } = &self.judge else { return None };
        Some((definition, &variant.parameters))
    }
}

impl Judge {
    pub(super) fn mutates(&self) -> bool {
        matches!(
            self,
            Self::Mutator(_) | Self::Safeguarding | Self::UnknownMutation(_) | Self::Opaque(_)
        )
    }
}

impl Variant {
    pub(super) fn new(edition: &'static Edition, parameters: Tree) -> Self {
        Self { edition, parameters, pattern: OnceLock::new() }
    }

    /// What is proved, and why there may be more.
    fn judge(&self, request: &Request<'_>) -> (Vec<Offence>, Option<Gap>) {
        let scene = Scene { request, parameters: &self.parameters, pattern: &self.pattern };
        let (mut offences, gap) = match self.edition.test {
            Test::Object(test) => split(test(&scene)),
            Test::Container(test) => match request.containers() {
                Ok(containers) => {
                    let (mut offences, mut gap) = (Vec::new(), None);
                    for container in &containers {
                        let (mut own, doubt) =
                            split(unless(test(&scene, container), || scene.excludes(container)));
                        for cause in own.iter_mut().flat_map(|offence| &mut offence.causes) {
                            cause.container.get_or_insert_with(|| container.name.into());
                        }
                        offences.append(&mut own);
                        gap = gap.or(doubt);
                    }
                    (offences, gap)
                }
                Err(gap) => (Vec::new(), Some(gap)),
            },
            Test::Unavailable => (Vec::new(), None),
        };
        if self.edition.is_linux_only && (!offences.is_empty() || gap.is_some()) {
            match scene.is_windows() {
                Ok(false) => {}
                spared => return (Vec::new(), spared.err()),
            }
        }
        for offence in &mut offences {
            offence.is_confirmed &= self.edition.is_published;
        }
        (offences, gap)
    }
}

/// An exclusion matters, and so has to be known, only where there is something to exclude.
fn unless(found: Found, is_excluded: impl FnOnce() -> Result<bool, Gap>) -> Found {
    if found.as_ref().is_ok_and(Vec::is_empty) || is_excluded()? { Ok(Vec::new()) } else { found }
}

fn split(found: Found) -> (Vec<Offence>, Option<Gap>) {
    found.map_or_else(|gap| (Vec::new(), Some(gap)), |offences| (offences, None))
}

/// Makes unknown what differs from before.
fn blur(after: &mut Tree, before: Option<&Tree>, gap: &Arc<Gap>) {
    let items = before.and_then(|own| own.items().ok()).unwrap_or_default();
    match &mut after.content {
        Content::Map(members) => {
            for (key, member) in Arc::make_mut(members) {
                blur(member, before.and_then(|own| own.get(key)), gap);
            }
        }
        Content::List(own) if own.len() == items.len() => {
            for (item, earlier) in Arc::make_mut(own).iter_mut().zip(items) {
                blur(item, Some(earlier), gap);
            }
        }
        Content::Null => {}
        _ => {
            if before.is_none_or(|own| printed(own) != printed(after)) {
                after.content = Content::Unknown(Arc::clone(gap));
            }
        }
    }
}
