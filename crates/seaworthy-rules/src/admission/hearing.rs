//! Puts every object before every policy once, for the two rules that report the outcome.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use seaworthy_admission::azure::Azure;
use seaworthy_admission::{Action, Admission, Engine, Review, remedy};
use seaworthy_model::kubernetes::{Delivery, Manifests, Object};
use seaworthy_model::upgrades::Version;
use seaworthy_model::{Cluster, DeploymentId, Estate, Stance, Standing};

use super::refusal::Refusal;
use crate::fault::{HOLDS, Verdict};
use crate::judge::{Case, Judge};

/// The checks that each rule has yet to record.
#[derive(Default)]
pub(crate) struct Hearing {
    pub(super) of_workloads: Checks,
    pub(super) of_others: Checks,
    pub(crate) standings: Vec<Standing>,
}

#[derive(Default)]
pub(super) struct Checks(Mutex<Vec<(Case, Verdict)>>);

impl Checks {
    pub(super) fn record(&self, judge: &mut Judge<'_>) {
        let mut checks = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        for (case, verdict) in checks.drain(..) {
            judge.decide(case, [verdict]);
        }
    }

    fn add(&mut self, case: Case, verdict: Verdict) {
        self.list().push((case, verdict));
    }

    fn list(&mut self) -> &mut Vec<(Case, Verdict)> {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Hearing {
    pub(crate) fn of(estate: &Estate) -> Self {
        let clusters: Vec<_> = estate.checked_clusters().collect();
        let heard = clusters.into_par_iter().map(|cluster| {
            let mut own = Self::default();
            own.hear(estate, &cluster.manifests, cluster.subject.deployment, Some(cluster));
            own
        });
        let mut hearing = Self::default();
        for mut own in heard.collect::<Vec<_>>() {
            hearing.of_workloads.list().append(own.of_workloads.list());
            hearing.of_others.list().append(own.of_others.list());
            hearing.standings.append(&mut own.standings);
        }
        if let Some(unbound) = &estate.unbound {
            hearing.hear(estate, &unbound.manifests, Some(unbound.deployment), None);
        }
        hearing
    }

    fn hear(
        &mut self,
        estate: &Estate,
        manifests: &Manifests,
        deployment: Option<DeploymentId>,
        cluster: Option<&Cluster>,
    ) {
        let lost = deployment.and_then(|id| estate[id].lost.policies.as_ref());
        let doubt = cluster.and_then(|own| own.subject.uncertainty.as_ref()).or(lost);
        let case = |subject: &str, own: Option<&_>| Case {
            subject: subject.into(),
            deployments: deployment.into_iter().collect(),
            uncertainty: own.or(doubt).cloned(),
        };
        for unread in &manifests.unread {
            self.of_workloads.add(case(&unread.address, None), Err(unread.gap.clone()));
        }
        let objects = &manifests.objects.known;
        let policy =
            cluster.and_then(|own| own.aks()?.policy.as_deref()).filter(|_| !objects.is_empty());
        if let Some((gap, cluster)) =
            policy.and_then(|own| own.assignments.more.clone()).zip(cluster)
        {
            self.of_workloads.add(case(&cluster.subject.address, None), Err(gap));
        }
        let azure = policy.map(|own| Azure::new(own, objects)).filter(|own| !own.is_empty());
        let version = cluster.and_then(|own| Version::parse(own.version.as_ref()?.known()?));
        let admission = Admission::new(&manifests.objects, version.map(|own| own.minor));
        if azure.is_none() && !admission.has_policies() {
            return;
        }
        let azure = azure.as_ref();
        let mut reviews = admission.review_all(azure.map(|own| own as &dyn Engine).as_slice());
        for (_, review) in objects.iter().zip(&mut reviews).filter(|(object, _)| is_settled(object))
        {
            *review = Review::default();
        }
        let workloads = objects.iter().zip(&reviews);
        let workloads =
            workloads.filter(|(own, _)| own.pod_template().is_some() && !is_settled(own));
        self.standings.extend(workloads.map(|(object, review)| Standing {
            deployment,
            subject: object.subject.address.clone(),
            stances: stances(review),
        }));
        let remedies = remedy::advise(&admission, azure, &reviews);
        let heard = objects
            .par_iter()
            .zip(&reviews)
            .zip(remedies)
            .filter(|((object, _), _)| !is_settled(object));
        let verdicts = heard.map(|((object, review), remedies)| {
            let fault = Refusal { object, review, azure }.fault(remedies);
            let doubt = review.doubts.iter().find(|own| own.action == Action::Deny);
            // A note must not hide that the verdict is open.
            let open =
                doubt.filter(|_| review.denials().next().is_none()).map(|own| Err(own.gap.clone()));
            let verdicts: Vec<_> = fault.map(|own| Ok(Some(own))).into_iter().chain(open).collect();
            (object, if verdicts.is_empty() { vec![HOLDS] } else { verdicts })
        });
        for (object, verdicts) in verdicts.collect::<Vec<_>>() {
            let checks = if object.pod_template().is_some() {
                &mut self.of_workloads
            } else {
                &mut self.of_others
            };
            for verdict in verdicts {
                checks.add(
                    case(&object.subject.address, object.subject.uncertainty.as_ref()),
                    verdict,
                );
            }
        }
    }
}

fn stances(review: &Review) -> Vec<(String, Stance)> {
    let violated = review.violations.iter().map(|own| {
        (
            own.policy.name.clone(),
            if own.action == Action::Deny { Stance::Denies } else { Stance::Flags },
        )
    });
    let open = review.doubts.iter().filter(|own| own.action == Action::Deny);
    violated.chain(open.map(|own| (own.policy.name.clone(), Stance::Undecided))).collect()
}

/// In a running cluster: what its owner answers for, and a job that is over.
fn is_settled(object: &Object) -> bool {
    let has = |path: &[&str]| object.body.at(path).is_some();
    matches!(object.delivery, Delivery::Live)
        && ((matches!(&*object.kind, "ReplicaSet" | "Job" | "Pod")
            && has(&["metadata", "ownerReferences"]))
            || has(&["status", "completionTime"]))
}
