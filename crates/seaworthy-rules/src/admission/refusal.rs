//! What the policies say of one object, as a finding.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use seaworthy_admission::azure::{Azure, Dissent, printed};
use seaworthy_admission::{Action, Cause, Policy, PolicyKind, Read, Refused, Review, Violation};
use seaworthy_model::intent::{self, Intent, Risk};
use seaworthy_model::kubernetes::{Content, Delivery, Object, Tree};
use seaworthy_model::remedy::{Change, Reach, Remedy};
use seaworthy_model::{Origin, Severity, listed};

use crate::fault::Fault;

/// A policy has a message for each container and field, and they differ little.
const MOST_MESSAGES: usize = 4;

pub(super) struct Refusal<'a> {
    pub(super) object: &'a Object,
    pub(super) review: &'a Review,
    pub(super) azure: Option<&'a Azure<'a>>,
}

impl Refusal<'_> {
    pub(super) fn fault(&self, remedies: Vec<Arc<Remedy>>) -> Option<Fault> {
        let (denials, remarks): (Vec<_>, Vec<_>) =
            self.review.violations.iter().partition(|own| own.action == Action::Deny);
        let dissents = self.review.dissents.iter();
        let refusing: Vec<_> = dissents.flat_map(|own| &own.refusals).collect();
        let fault = match (&denials[..], &refusing[..], &remarks[..]) {
            ([], [], []) => return None,
            ([], [], _) => self.audited(&remarks),
            ([], ..) => self.disputed(&refusing).notes(aside(&remarks)),
            _ => self.denied(&denials, remedies).notes(aside(&remarks)),
        };
        let dissents = self.review.dissents.iter().map(dissent);
        let doubts = self
            .review
            .doubts
            .iter()
            .filter(|own| own.action == Action::Deny && !denials.is_empty());
        let doubts = doubts
            .map(|own| format!("{} may refuse it too: {}", label(&own.policy), own.gap.reason));
        let notes: IndexSet<_> =
            dissents.chain(doubts).chain(self.review.notes.iter().cloned()).collect();
        Some(fault.notes(notes))
    }

    fn denied(&self, denials: &[&Violation], remedies: Vec<Arc<Remedy>>) -> Fault {
        let is_whole = denials.iter().any(|own| own.refused == Refused::Object);
        let (severity, symptom) = self.outcome(is_whole);
        let address = &self.object.subject.address;
        let what = if is_whole { address.clone() } else { format!("the pods of {address}") };
        let mut fault = self.evidence(
            severity,
            format!("{what} would be refused by {}", labels(denials)),
            denials,
        );
        fault = fault.notes(quotations(denials)).symptom(symptom);
        let mut ways: Vec<_> = remedies.iter().map(|own| own.summary.clone()).collect();
        if remedies.first().is_none_or(|own| own.reach != Reach::Object) {
            ways.insert(0, change_by_hand(denials));
        }
        let fault =
            fault.help(ways.join("; or ")).fixed_by(remedies.first().and_then(|own| intent(own)));
        Fault { remedies, ..fault }
    }

    fn audited(&self, remarks: &[&Violation]) -> Fault {
        let message = format!(
            "{} violates {}, which is not enforced",
            self.object.subject.address,
            labels(remarks)
        );
        let symptom = if remarks.iter().any(|own| own.action == Action::Warn) {
            "the install succeeds with a warning"
        } else {
            "the install succeeds, and the object is reported as not compliant"
        };
        let fault = self.evidence(Severity::Note, message, remarks).symptom(symptom);
        fault.help(format!("before the policy is enforced, {}", change_by_hand(remarks)))
    }

    fn disputed(&self, refusals: &[&Violation]) -> Fault {
        let address = &self.object.subject.address;
        let message = format!(
            "{address} is admitted only if {} has a recent version of its definition",
            labels(refusals)
        );
        let (_, symptom) = self.outcome(refusals.iter().any(|own| own.refused == Refused::Object));
        let fault = self
            .evidence(Severity::Note, message, refusals)
            .symptom(format!("under the older version, {symptom}"));
        fault.help(format!("find out the version, or {}", change_by_hand(refusals)))
    }

    /// Points at each field and each policy, and names them in a note for each policy.
    fn evidence(&self, severity: Severity, message: String, violations: &[&Violation]) -> Fault {
        let mut causes = violations.iter().flat_map(|own| &own.causes);
        let mut fault = match causes.next() {
            Some(cause) => Fault::new(severity, message, &self.origin(cause), self.state(cause)),
            None => Fault::new(severity, message, &self.object.subject.origin, ""),
        };
        // One refusal that is proved is enough, whatever the others rest on.
        let is_proved = violations.iter().any(|own| own.policy.origin.assumption.is_none());
        let mut by_policy: IndexMap<_, (&Policy, IndexSet<_>)> = IndexMap::new();
        for Violation { policy, causes, .. } in violations {
            let (_, fields) = by_policy
                .entry((&policy.name, policy.origin.assumption))
                .or_insert((policy, IndexSet::new()));
            fields.extend(causes.iter().map(|cause| match cause.holder() {
                Some(container) => format!("container {container}: {}", self.state(cause)),
                None => self.state(cause),
            }));
        }
        for (policy, fields) in by_policy.into_values() {
            let title = self
                .azure
                .and_then(|azure| azure.constraint(policy))
                .map(|own| format!(" ({})", own.title));
            let unproved = policy.origin.assumption.filter(|_| is_proved);
            let ending = unproved.map(|own| format!(" (if {own})")).unwrap_or_default();
            fault = match unproved {
                Some(_) => fault.pointing_at(&policy.origin, "the policy"),
                None => fault.citing(&policy.origin, "the policy"),
            };
            if !fields.is_empty() {
                let fields = Vec::from_iter(fields).join("; ");
                fault = fault.note(format!(
                    "{}{}: {fields}{ending}",
                    policy.name,
                    title.unwrap_or_default()
                ));
            }
        }
        causes.fold(fault, |fault, cause| fault.pointing_at(&self.origin(cause), self.state(cause)))
    }

    /// How bad a refusal is, and what the user meets.
    fn outcome(&self, is_whole: bool) -> (Severity, String) {
        let object = self.object;
        let owner = match &*object.kind {
            "Deployment" => "its ReplicaSet",
            "CronJob" => "its Jobs",
            kind => &format!("the {kind}"),
        };
        let hidden = format!("the message shows only as a FailedCreate event on {owner}");
        let is_idle = object.body.integer_at(&["spec", "replicas"]) == Ok(Some(0))
            || object.body.flag_at(&["spec", "suspend"]) == Ok(Some(true));
        match (&object.delivery, is_whole) {
            _ if object.is_test_hook() => {
                (Severity::Warning, "the install succeeds, and `helm test` fails".into())
            }
            (Delivery::Live, true) => {
                (Severity::Warning, "it stays, but cannot be changed or created again".into())
            }
            (_, true) => (Severity::Error, "the install fails with that message".into()),
            _ if is_idle => {
                (Severity::Warning, format!("once it is to have pods, it gets none; {hidden}"))
            }
            (Delivery::Live, _) => (
                Severity::Error,
                format!("running pods stay, and none is added or replaced; {hidden}"),
            ),
            _ if (object.waits || object.is_hook()) && object.kind != "CronJob" => (
                Severity::Error,
                format!("the install fails, once it has timed out waiting for pods; {hidden}"),
            ),
            _ => (
                Severity::Error,
                format!("the install appears to succeed, and no pod is ever created; {hidden}"),
            ),
        }
    }

    /// A secret elsewhere in the container does not keep a field's place from being shown.
    fn origin(&self, cause: &Cause) -> Origin {
        self.object.origin_of(&Tree::new(Content::Null, cause.span))
    }

    fn state(&self, cause: &Cause) -> String {
        let field = cause.field();
        match cause.path.get(&self.object.body) {
            None => format!("{field} is not set"),
            Some(Tree { content: Content::Map(_), .. }) => format!("{field} is set"),
            Some(value) => format!("{field} is {}", printed(value)),
        }
    }
}

fn quotations(violations: &[&Violation]) -> Vec<String> {
    let mut by_policy: IndexMap<_, IndexSet<_>> = IndexMap::new();
    for violation in violations {
        by_policy.entry(&violation.policy.name).or_default().insert(&violation.message);
    }
    let lines = by_policy.into_values().flat_map(|messages| {
        let more = messages.len().saturating_sub(MOST_MESSAGES);
        let first =
            messages.into_iter().take(MOST_MESSAGES).map(|own| format!("the cluster says: {own}"));
        first.chain((more > 0).then(|| format!("and {more} more of the kind")))
    });
    lines.collect()
}

fn aside(remarks: &[&Violation]) -> Option<String> {
    (!remarks.is_empty())
        .then(|| format!("it also violates {}, which is not enforced", labels(remarks)))
}

fn dissent(dissent: &Dissent) -> String {
    let Dissent { policy, assumed, other, refusals, inquiry } = dissent;
    let verdict = if refusals.is_empty() { "admits" } else { "refuses" };
    format!(
        "{}: {assumed} of the definition is assumed, and {other} {verdict} it. {inquiry}",
        policy.name
    )
}

/// `--fix` changes an object, and never loosens a policy.
fn intent(remedy: &Remedy) -> Option<Intent> {
    let (risk, change) = match (remedy.reach, &remedy.changes[..]) {
        (Reach::Object, [Change::Fields { object, after, .. }]) => (
            object.pod_template().map_or(Risk::ChangesObject, |_| Risk::ChangesPods),
            intent::Change::rewrite(object, after.clone())?,
        ),
        (Reach::Object, [Change::Values { release, values }]) => (
            Risk::ChangesPods,
            intent::Change::Values { release: release.origin.clone(), values: values.clone() },
        ),
        _ => return None,
    };
    Some(Intent::risky(risk, &remedy.summary, change))
}

fn change_by_hand(violations: &[&Violation]) -> String {
    let fields: IndexSet<_> =
        violations.iter().flat_map(|own| &own.causes).map(|own| own.field().to_string()).collect();
    if fields.is_empty() || violations.iter().any(|own| own.causes.is_empty()) {
        return "change the object to what the policy asks for".into();
    }
    format!("change {} to what the policy asks for", listed(fields))
}

fn labels(violations: &[&Violation]) -> String {
    // The members of an initiative are named in the notes.
    let whole = |policy: &Policy| match (policy.kind, policy.name.split_once('/')) {
        (PolicyKind::Azure(_), Some((name, _))) => {
            label(&Policy { name: name.into(), ..policy.clone() })
        }
        _ => label(policy),
    };
    listed(violations.iter().map(|own| whole(&own.policy)).collect::<IndexSet<_>>())
}

fn label(policy: &Policy) -> String {
    let kind = match policy.kind {
        PolicyKind::PodSecurity => "Pod Security",
        PolicyKind::Constraint => "constraint",
        PolicyKind::AdmissionPolicy => "admission policy",
        PolicyKind::LimitRange => "LimitRange",
        PolicyKind::Azure(_) => "Azure Policy",
    };
    format!("{kind} {}", policy.name)
}
