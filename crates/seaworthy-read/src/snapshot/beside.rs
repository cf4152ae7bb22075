//! Joins each running cluster to the files that declare it, if they are at hand. Those say what is
//! about to be, and are what is checked; the snapshot only settles what they leave open.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use seaworthy_model::access::Term;
use seaworthy_model::kubernetes::Manifests;
use seaworthy_model::live::Live;
use seaworthy_model::{Cluster, DeploymentId, Estate};
use seaworthy_snapshot::Call;
use seaworthy_source::{Problem, Sources};

use super::census::Census;
use super::hosts::{Host, hosts};
use super::translation::Translation;
use super::{Capture, Declared, azure, kubernetes, settle, symptoms};
use crate::site::{Notes, Site};
use crate::unit::Outcome;

pub(crate) struct Running {
    id: DeploymentId,
    /// The clusters that are checked in its place.
    hosts: Vec<Host>,
    objects: Manifests,
    aliases: Vec<(String, Term)>,
}

impl Running {
    /// Reads what each cluster's Kubernetes API said, and finds who else declares the cluster.
    pub(crate) fn all(
        sources: &Sources,
        captures: &[(DeploymentId, Arc<Capture>)],
        outcomes: &mut [Outcome],
        problems: &mut Vec<Problem>,
    ) -> Vec<Self> {
        // One that is known only by its objects may be any of the others.
        let mut captures = captures.to_vec();
        captures.sort_by_key(|(_, capture)| capture.cloud.is_none());
        let each = captures.iter().filter_map(|(id, capture)| {
            let hosts = hosts(capture, *id, outcomes);
            let running = Self::of(sources, capture, *id, hosts, outcomes);
            problems.append(&mut outcomes[id.0].problems);
            running.map_err(|problem| problems.push(problem)).ok()
        });
        each.collect()
    }

    fn of(
        sources: &Sources,
        capture: &Capture,
        id: DeploymentId,
        hosts: Vec<Host>,
        outcomes: &mut [Outcome],
    ) -> Result<Self, Problem> {
        let (notes, root, nothing) =
            (Notes::default(), outcomes[id.0].deployment.root.clone(), Declared::default());
        let site = Site::of_document(sources, &root, &notes);
        let replies = Translation::new(site, capture, &nothing);
        let failures = symptoms::Failures::of(&replies);
        let census = Census::take(capture, &failures.pools())?;
        let mut objects = kubernetes::objects(capture)?;
        let count =
            |call| capture.why_unlisted(call).is_none().then(|| capture.items(call).count());
        let live = Live {
            taken_at: capture.taken_at.map(|time| format!("{time:.0}")),
            nodes: count(Call::KubernetesNodes),
            pods: count(Call::KubernetesPods),
            symptoms: symptoms::find(capture, failures, &census, &objects),
            unseen: capture.unseen(),
            unlisted_workloads: kubernetes::unlisted_workloads(capture),
        };
        let host = hosts.first().map(|(host, _)| outcomes[host.0].deployment.clone());
        let own = &mut outcomes[id.0];
        own.deployment.live = Some(Arc::new(live));
        if let Some(host) = host {
            own.deployment.checked = false;
            if hosts.len() == 1 && host.environment != crate::discover::DEFAULT {
                (own.deployment.environment, own.deployment.stage) = (host.environment, host.stage);
            }
        } else if capture.cloud.is_none() {
            own.fragment
                .clusters
                .push((String::new(), kubernetes::bare_cluster(&replies, id, &census)));
        } else if capture.taken_at.is_some()
            && capture.replies(Call::KubernetesObjects).next().is_none()
        {
            let address = format!("the objects of cluster {}", capture.name);
            objects.extend(Manifests::unread(address, capture.unasked(Call::KubernetesObjects)));
        }
        for (_, cluster) in &mut own.fragment.clusters {
            super::images::note(cluster, &census);
        }
        super::strays::note(&mut own.fragment, capture, &census);
        own.problems.extend(notes.problems.take());
        Ok(Self { id, hosts, objects, aliases: azure::aliases(&replies) })
    }

    /// Comes before manifests are bound, which may depend on what is settled here.
    pub(crate) fn settle(&self, estate: &mut Estate) {
        estate.identify_principals(&self.aliases.iter().cloned().collect::<FxHashMap<_, _>>());
        let own = estate.clusters.iter().find(|own| own.subject.deployment == Some(self.id));
        let Some(own) = own.filter(|_| !self.hosts.is_empty()).cloned() else { return };
        for index in 0..estate.clusters.len() {
            if self.is_host(&estate.clusters[index]) {
                settle::unknowns(estate, index, &own);
            }
        }
    }

    /// Adds the objects and policies that are in the cluster, less those that a file is about to
    /// replace.
    pub(crate) fn bind(mut self, estate: &mut Estate) {
        let is_own = |cluster: &Cluster| cluster.subject.deployment == Some(self.id);
        let running = estate.clusters.iter().find(|own| is_own(own));
        let policy = running.and_then(|own| own.aks()?.policy.clone());
        let takes_them =
            |own: &Cluster| if self.hosts.is_empty() { is_own(own) } else { self.is_host(own) };
        let takers: Vec<_> =
            (0..estate.clusters.len()).filter(|at| takes_them(&estate.clusters[*at])).collect();
        for (remaining, at) in takers.into_iter().enumerate().rev() {
            let mut objects = if remaining == 0 {
                std::mem::take(&mut self.objects)
            } else {
                self.objects.clone()
            };
            let is_declared = !estate.is_live(&estate.clusters[at].subject);
            let cluster = &mut estate.clusters[at];
            if let Some(policy) = policy.as_deref().filter(|_| is_declared) {
                settle::policy(cluster, policy);
                settle::drop_stale_constraints(cluster, &mut objects);
            }
            Arc::make_mut(&mut cluster.manifests).add_unless_replaced(objects);
        }
    }

    fn is_host(&self, cluster: &Cluster) -> bool {
        let subject = &cluster.subject;
        self.hosts
            .iter()
            .any(|(id, address)| subject.deployment == Some(*id) && subject.address == *address)
    }
}
