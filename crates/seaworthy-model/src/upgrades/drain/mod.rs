//! Whether disruption budgets let a node be drained.

mod block;
mod index;
mod limit;
mod pods;
mod status;

pub use block::{Block, Cause};
pub use index::BudgetIndex;
pub use limit::{Amount, Limit};
pub use pods::{Keeper, Pods};
use rustc_hash::{FxHashMap, FxHashSet};

use self::pods::{is_live, namespace};
use self::status::Status;
use crate::Gap;
use crate::kubernetes::{Manifests, Object, Tree, selects};

#[derive(Clone, Debug)]
pub struct Assessment<'a> {
    pub budget: &'a Object,
    /// What it is known to select.
    pub workloads: Vec<Pods<'a>>,
    /// Nothing when it lets a pod go.
    pub outcome: Result<Option<Block<'a>>, Gap>,
}

/// Judges every budget. One that is in the cluster is judged by its status.
pub fn assess(manifests: &Manifests) -> Vec<Assessment<'_>> {
    let objects = &manifests.objects.known;
    let mut budgets: Vec<_> =
        objects.iter().filter(|own| own.is("policy", "PodDisruptionBudget")).collect();
    // What is declared is about to take the place of what runs.
    let declared: FxHashSet<_> =
        budgets.iter().filter(|own| !is_live(own)).map(|own| identity(own)).collect();
    budgets.retain(|own| !is_live(own) || !declared.contains(&identity(own)));
    if budgets.is_empty() {
        return Vec::new();
    }
    let all = pods::all(objects);
    let candidates = candidates(&budgets, &all);
    let mut claims: FxHashMap<&str, &Object> = FxHashMap::default();
    let assessments = budgets.into_iter().zip(candidates).map(|(budget, near)| {
        let (workloads, doubt) = selection(budget, near.into_iter());
        let shared = claim(budget, &workloads, &mut claims);
        let outcome = match (judge(budget, &workloads, doubt), shared) {
            (Ok(Some(own)), _) if own.is_permanent() => Ok(Some(own)),
            (_, Some(shared)) => Ok(Some(shared)),
            (own, None) => own,
        };
        Assessment { budget, workloads, outcome }
    });
    assessments.collect()
}

/// For each budget, the workloads that it may select. A namespace that is unknown may be any.
fn candidates<'a, 'p>(budgets: &[&Object], all: &'p [Pods<'a>]) -> Vec<Vec<&'p Pods<'a>>> {
    let mut by_namespace: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (at, budget) in budgets.iter().enumerate() {
        by_namespace.entry(namespace(budget)).or_default().push((*budget, at));
    }
    let indexes: FxHashMap<_, _> =
        by_namespace.iter().map(|(name, own)| (*name, BudgetIndex::of(own))).collect();
    let mut candidates = vec![Vec::new(); budgets.len()];
    for pods in all {
        let near = match namespace(pods.workload) {
            None => indexes.values().collect(),
            own => [own, None].iter().filter_map(|key| indexes.get(key)).collect::<Vec<_>>(),
        };
        for at in near.into_iter().flat_map(|index| index.candidates(pods.labels())) {
            candidates[at].push(pods);
        }
    }
    candidates
}

/// The workloads that a budget selects, and why there may be others.
fn selection<'a: 'p, 'p>(
    budget: &Object,
    candidates: impl Iterator<Item = &'p Pods<'a>>,
) -> (Vec<Pods<'a>>, Option<Gap>) {
    let Some(selector) = selector(budget) else { return (Vec::new(), None) };
    let (mut selected, mut doubt) = (Vec::<Pods<'a>>::new(), None);
    for pods in candidates {
        let workload = pods.workload;
        let placement =
            [budget, workload].into_iter().find_map(|own| own.namespace.as_ref()?.gap());
        let twin = selected.iter_mut().find(|own| is_same(own.workload, workload));
        match (
            selects(selector, pods.labels()),
            placement.or(workload.subject.uncertainty.as_ref()),
        ) {
            (Ok(false), _) => {}
            (Err(gap), _) => doubt = doubt.or(Some(gap)),
            (Ok(true), Some(gap)) => doubt = doubt.or(Some(gap.clone())),
            (Ok(true), None) => match twin {
                None => selected.push(pods.clone()),
                // What is declared is about to take the place of what runs.
                Some(twin) if is_live(twin.workload) => *twin = pods.clone(),
                Some(twin) if is_live(workload) || twin.least.value == pods.least.value => {}
                Some(_) => {
                    let reason = format!("{} is declared twice", workload.subject.address);
                    doubt = Some(Gap::needing(reason, "only the manifests that are applied"));
                }
            },
        }
    }
    selected.sort_by(|a, b| a.workload.subject.address.cmp(&b.workload.subject.address));
    (selected, doubt)
}

/// Nothing when it selects no pods, as an empty one did before `policy/v1`.
fn selector(budget: &Object) -> Option<&Tree> {
    let is_empty = |selector: &Tree| selector.members().is_ok_and(<[_]>::is_empty);
    let selector = budget.body.at(&["spec", "selector"])?;
    (budget.api_version == "policy/v1" || !is_empty(selector)).then_some(selector)
}

fn identity(object: &Object) -> (&str, Option<&str>) {
    (&object.subject.address, namespace(object))
}

fn is_same(one: &Object, other: &Object) -> bool {
    identity(one) == identity(other)
}

/// Notes which workloads a budget selects, and finds one that an earlier budget does too.
fn claim<'a>(
    budget: &'a Object,
    workloads: &[Pods<'a>],
    claims: &mut FxHashMap<&'a str, &'a Object>,
) -> Option<Block<'a>> {
    let evicted = workloads.iter().filter(|pods| pods.are_evicted());
    let certain = evicted.filter(|_| budget.subject.uncertainty.is_none());
    let shared = certain.filter_map(|&Pods { workload, .. }| {
        let other = *claims.entry(&workload.subject.address).or_insert(budget);
        let is_rival = !is_same(other, budget) && namespace(other) == namespace(budget);
        is_rival.then_some(Cause::Shared { other, workload })
    });
    let cause = shared.reduce(|first, _| first)?;
    Some(Block { cause, origin: budget.origin_of(selector(budget)?) })
}

fn judge<'a>(
    budget: &Object,
    workloads: &[Pods<'a>],
    doubt: Option<Gap>,
) -> Result<Option<Block<'a>>, Gap> {
    let Some(spec) = selector(budget).and(budget.body.get("spec")) else { return Ok(None) };
    let (limit, place) = match Limit::of(spec)? {
        (Limit::Unset, place) if budget.api_version != "policy/v1" => {
            (Limit::MinAvailable(Amount::Pods(1)), place)
        }
        written => written,
    };
    let stays = !workloads.is_empty() && !workloads.iter().any(Pods::are_evicted);
    let cause = match Status::of(budget) {
        _ if stays && doubt.is_none() => None,
        Some(status) => status.cause(limit, workloads),
        None => foreseen(limit, workloads, doubt)?,
    };
    Ok(cause.map(|cause| Block { cause, origin: budget.origin_of(place) }))
}

fn foreseen<'a>(
    limit: Limit,
    workloads: &[Pods<'a>],
    doubt: Option<Gap>,
) -> Result<Option<Cause<'a>>, Gap> {
    let needed = limit.least_pods();
    if !workloads.iter().any(Pods::are_evicted) {
        let unseen = || Gap::needing("no manifest has the pods that it selects", "their manifest");
        return match needed {
            None => Ok(Some(Cause::KeepsAny { limit })),
            Some(1) => Ok(None),
            Some(_) => Err(doubt.unwrap_or_else(unseen)),
        };
    }
    if let Some(cause) = unscaled(limit, workloads) {
        return doubt.map_or(Ok(Some(cause)), Err);
    }
    if needed == Some(1) {
        return Ok(None);
    }
    let total = |kind, size: fn(&Pods<'_>) -> Result<u64, Gap>| {
        workloads.iter().filter(|own| own.kind == kind).map(size).sum::<Result<u64, Gap>>()
    };
    let bare = total(Keeper::Nobody, |_| Ok(1))?;
    let least = match total(Keeper::Scaled, |own| own.least.value.clone()) {
        Err(_) if needed.is_none() => return Ok(Some(Cause::KeepsAny { limit })),
        least => least?,
    };
    if limit.allowed_among(least, bare) > 0 {
        return Ok(None);
    }
    let daemons = workloads.iter().any(|own| own.kind == Keeper::Daemons).then(|| {
        Gap::needing("it also counts the pods of a DaemonSet", "a snapshot of the cluster")
    });
    if let Some(gap) = doubt.or(daemons).filter(|_| needed.is_some()) {
        return Err(gap);
    }
    let most = total(Keeper::Scaled, |own| own.most.value.clone());
    let pods = least + bare;
    Ok(Some(if needed.is_none() || most.is_ok_and(|most| limit.allowed_among(most, bare) == 0) {
        Cause::KeepsAll { limit, pods }
    } else {
        Cause::KeepsAllAtLeast { limit, pods }
    }))
}

/// Any limit but a plain `minAvailable` is worked out from the controllers' replicas.
fn unscaled<'a>(limit: Limit, workloads: &[Pods<'a>]) -> Option<Cause<'a>> {
    if matches!(limit, Limit::MinAvailable(Amount::Pods(_)) | Limit::Unset) {
        return None;
    }
    let of_kind = |kind| workloads.iter().find(|own| own.kind == kind);
    let only_bare = of_kind(Keeper::Nobody).filter(|_| of_kind(Keeper::Scaled).is_none());
    of_kind(Keeper::Daemons)
        .or(only_bare)
        .map(|own| Cause::NoScale { limit, workload: own.workload })
}

impl Assessment<'_> {
    /// Whether the cluster has counted the budget's pods, so that no unread manifest can add any.
    pub fn is_counted(&self) -> bool {
        Status::of(self.budget).is_some()
    }
}
