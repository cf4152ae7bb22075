//! Reads and renders what clusters are to get, each thing once, and puts together each one's share.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use seaworthy_model::kubernetes::{Delivery, Manifests, Object};
use seaworthy_model::{DeploymentId, Estate, Fact, Gap, Need};
use seaworthy_source::{Problem, SourceFile, Sources};

use super::helm::{CREATES_NAMESPACE, Helm, Install, WantedChart};
use super::kustomize::Kustomization;
use super::objects::{Part, apply_defined_scopes};
use super::{files, program, recognise};
use crate::catalog::{Directory, Owner};
use crate::field::Field;
use crate::reader::Reader;
use crate::site::{Notes, Site};

pub(super) enum Item {
    File { file: Arc<SourceFile>, is_named: bool },
    Kustomization(Box<Kustomization>),
    Release(Box<Install>),
    Ready(Box<Part>),
}

/// What one cluster is to get.
pub(super) struct Order {
    /// The version that charts are rendered for.
    pub(super) kubernetes: String,
    /// Places in the list of items.
    pub(super) items: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Supply {
    /// For each order. Those that are the same share one.
    pub(super) shares: Vec<Arc<Manifests>>,
    /// The subnets that objects name.
    pub(super) mentioned: Estate,
    pub(super) problems: Vec<Problem>,
    pub(super) charts: Vec<WantedChart>,
}

/// An item, with the version of Kubernetes if that matters to it.
type Job<'a> = (usize, &'a str);

impl Supply {
    pub(super) fn of(
        sources: &Sources,
        cache: Option<&Path>,
        items: &[Item],
        orders: &[Order],
    ) -> Self {
        let helm = Helm::new(sources, cache);
        let lists: Vec<Vec<Job<'_>>> = (orders.iter())
            .map(|order| {
                let version = |at: usize| {
                    if matches!(items[at], Item::Release(_)) { &*order.kubernetes } else { "" }
                };
                order.items.iter().map(|at| (*at, version(*at))).collect()
            })
            .collect();
        let mut seen = FxHashSet::default();
        let distinct: Vec<_> = lists.iter().filter(|list| seen.insert(*list)).collect();
        let mut jobs: Vec<Job<'_>> = distinct.iter().copied().flatten().copied().collect();
        jobs.sort_unstable();
        let mut uses: FxHashMap<_, _> =
            jobs.chunk_by(PartialEq::eq).map(|own| (own[0], own.len())).collect();
        jobs.dedup();

        let work = |(at, kubernetes): &Job<'_>| items[*at].part(sources, &helm, kubernetes);
        let (slow, quick): (Vec<_>, Vec<_>) =
            jobs.iter().partition(|(at, _)| items[*at].runs_a_program());
        let done = quick.par_iter().map(work).collect::<Vec<_>>();
        let done = done.into_iter().chain(program::in_parallel(&slow, work));
        let (mut supply, mut parts) = (Self::default(), FxHashMap::default());
        for (job, mut part) in quick.iter().chain(&slow).zip(done) {
            supply.problems.append(&mut part.problems);
            supply.mentioned.absorb(add_pod_subnets(sources, &mut part.manifests));
            if let Item::Release(install) = &items[job.0] {
                supply.charts.extend(helm.wanted_by(install));
            }
            parts.insert(*job, part.manifests);
        }

        let mut shares = FxHashMap::default();
        for list in distinct {
            let mut share = Manifests::default();
            for job in list {
                let left = uses.entry(*job).and_modify(|left| *left -= 1).or_default();
                let part = if *left == 0 { parts.remove(job) } else { parts.get(job).cloned() };
                share.extend(part.unwrap_or_default());
            }
            settle(&mut share.objects.known);
            shares.insert(list, Arc::new(share));
        }
        supply.shares = lists.iter().map(|list| Arc::clone(&shares[list])).collect();
        supply
    }
}

impl Item {
    fn runs_a_program(&self) -> bool {
        matches!(self, Self::Kustomization(_) | Self::Release(_))
    }

    fn part(&self, sources: &Sources, helm: &Helm<'_>, kubernetes: &str) -> Part {
        match self {
            Self::File { file, is_named } => files::read(file).unwrap_or_else(|problem| {
                let is_a_template = recognise::is_of_a_template(file, &problem);
                if !is_named && (is_a_template || !recognise::has_a_type_at_its_top(file.text())) {
                    return Part::default();
                }
                let template = || {
                    Problem::with_path(file.path(), "is a template; check the file that it renders")
                };
                let problem = if is_a_template { template() } else { problem };
                let shown = sources.display(file.path());
                let gap = Gap::new(format!("{shown} cannot be parsed"), Need::Repair);
                let problems = vec![Problem { fatal: *is_named, ..problem }];
                Part { problems, ..Part::unread(shown, gap) }
            }),
            Self::Kustomization(own) => own.build(sources),
            Self::Release(install) => helm.render(install, kubernetes),
            Self::Ready(part) => Part::clone(part),
        }
    }
}

/// What only all of a cluster's objects together can tell.
pub(super) fn settle(objects: &mut Vec<Object>) {
    apply_defined_scopes(objects);
    let is_implied = |own: &Object| own.subject.origin.assumption == Some(CREATES_NAMESPACE);
    let declared = objects.iter().filter(|own| own.is("", "Namespace") && !is_implied(own));
    let mut namespaces: FxHashSet<_> = declared.map(|own| own.subject.name.clone()).collect();
    objects.retain(|own| !is_implied(own) || namespaces.insert(own.subject.name.clone()));
}

/// Terraform's are read where its references can still be followed.
fn add_pod_subnets(sources: &Sources, manifests: &mut Manifests) -> Estate {
    let configs = manifests.objects.known.iter().filter(|own| {
        own.is("crd.k8s.amazonaws.com", "ENIConfig")
            && !matches!(own.delivery, Delivery::Terraform(_))
    });
    let mut mentioned = Estate::default();
    for subnet in configs.filter_map(|own| own.body.at(&["spec", "subnet"])) {
        let notes = Notes::default();
        let root = sources.display(sources.file(subnet.span.file()).path());
        let site = Site::of_document(sources, &root, &notes);
        let nobody = Owner { deployment: None, environment: String::new() };
        let directory = Directory::new(Arc::default(), nobody);
        let mut reader = Reader::new(site, DeploymentId(0), &directory, &[]);
        match subnet.text() {
            Ok(id) => {
                let id =
                    Field::new(site, Vec::new().into(), id.unwrap_or_default().into(), subnet.span);
                manifests.pod_subnets.extend(reader.aws_subnets(&id).known);
            }
            Err(gap) => manifests.pod_subnets.push(Fact::unknown(gap, subnet.origin())),
        }
        mentioned.absorb(reader.fragment.estate);
    }
    mentioned
}
