//! Sets the pools of an estate against the ranges that they draw on.

use rustc_hash::FxHashSet;

use super::claims::{Claim, coexisting, pool_claims, subnet_sets};
use super::{Demand, Fit, Load, Moment, PerNode, Unit};
use crate::{
    AksMode, Cluster, Estate, Fact, Gap, Id, Platform, Pool, Range, Subject, Subnet, Surge,
};

/// The fewest network interfaces that an EKS control plane has.
pub(super) const CONTROL_PLANE_ADDRESSES: u64 = 2;

#[derive(Clone, Debug)]
pub struct Budget<'a> {
    pub space: Space<'a>,
    pub supply: Result<u64, Gap>,
    /// The addresses that a snapshot shows to be in use beyond the load. They are not in the supply.
    pub taken: u64,
    /// What is certain to be asked of the space. A fact that is unknown adds nothing.
    pub load: Load,
    /// One for each demand of the load.
    pub claimants: Vec<Claimant<'a>>,
    /// The clusters that draw on the space, with or without a certain demand.
    pub clusters: Vec<&'a Cluster>,
    /// Why more may be asked than the load says, from the first moment on that it may.
    gaps: Vec<(Moment, Gap)>,
}

#[derive(Clone, Debug)]
pub enum Space<'a> {
    /// One on Azure; on AWS, all that a group spreads over.
    Subnets(Vec<Id<Subnet>>),
    PodRange(&'a Fact<Range>),
    /// The subnets of a pool or a cluster, when not even their number is known.
    UnknownSubnets(&'a Subject),
}

#[derive(Clone, Copy, Debug)]
pub struct Claimant<'a> {
    pub cluster: &'a Cluster,
    pub pool: &'a Pool,
    /// The service counts the pool's maximum from the start, as under Overlay.
    pub counts_maximum: bool,
}

impl Budget<'_> {
    pub fn fit(&self) -> Result<Fit, Gap> {
        Ok(self.load.fit(self.supply.clone()?))
    }

    /// Why the need at a moment may be higher than the load says.
    pub fn doubt_at(&self, moment: Moment) -> Option<&Gap> {
        self.gaps.iter().find(|(from, _)| *from <= moment).map(|(_, gap)| gap)
    }
}

/// Every range that a checked cluster draws on, with all that draws on it.
pub fn budgets(estate: &Estate) -> Vec<Budget<'_>> {
    let mut budgets = Vec::new();
    let mut claims = Vec::new();
    for cluster in &estate.clusters {
        budgets.extend(pod_range_budget(estate, cluster));
        for pool in &cluster.pools.known {
            match pool_claims(estate, cluster, pool) {
                Ok(own) => claims.extend(own),
                Err(gap) => budgets.push(Budget::undecided(cluster, &pool.subject, gap)),
            }
        }
        let control_plane = cluster.eks().and_then(|eks| eks.subnets.values().ok());
        let has_no_claim = control_plane.is_none() && cluster.pools.known.is_empty();
        let unseen = cluster.pools.more.clone().filter(|_| has_no_claim);
        budgets.extend(unseen.map(|gap| Budget::undecided(cluster, &cluster.subject, gap)));
        claims.extend(control_plane.filter(|ids| !ids.is_empty()).map(|ids| Claim {
            cluster,
            pool: None,
            subnets: ids.into_iter().copied().collect(),
            per_node: Ok(PerNode::fixed(CONTROL_PLANE_ADDRESSES)),
            prefixes: None,
        }));
    }
    for (subnets, members) in subnet_sets(&claims) {
        let within_reach = within_reach(estate, &subnets, &members);
        for together in coexisting(estate, &members) {
            budgets
                .push(subnet_budget(estate, &subnets, &together).limited_to(within_reach.as_ref()));
        }
    }
    budgets
        .retain(|budget| budget.clusters.iter().any(|cluster| estate.is_checked(&cluster.subject)));
    budgets
}

impl<'a> Budget<'a> {
    fn new(space: Space<'a>, unit: Unit, supply: Result<u64, Gap>) -> Self {
        let load = Load { unit, demands: Vec::new(), control_plane: 0 };
        Self {
            space,
            supply,
            taken: 0,
            load,
            claimants: Vec::new(),
            clusters: Vec::new(),
            gaps: Vec::new(),
        }
    }

    fn undecided(cluster: &'a Cluster, subject: &'a Subject, gap: Gap) -> Self {
        let budget = Self::new(Space::UnknownSubnets(subject), Unit::Addresses, Err(gap));
        Self { clusters: vec![cluster], ..budget }
    }

    fn limited_to(mut self, addresses: Option<&Result<u64, Gap>>) -> Self {
        match (&mut self.supply, addresses, self.load.unit) {
            (Ok(supply), Some(Ok(addresses)), Unit::Addresses) => {
                self.taken = supply.saturating_sub(*addresses);
                *supply -= self.taken;
            }
            (_, Some(Err(gap)), _) => self.gaps.push((Moment::OneUpgrade, gap.clone())),
            _ => {}
        }
        self
    }

    fn join(&mut self, cluster: &'a Cluster) {
        if !self.clusters.iter().any(|known| std::ptr::eq(*known, cluster)) {
            self.clusters.push(cluster);
            self.gaps.extend(cluster.pools.more.clone().map(|gap| (Moment::Start, gap)));
        }
    }

    fn add_claim(&mut self, estate: &Estate, claim: &Claim<'a>) {
        if let Some(pool) = claim.pool {
            return self.add(estate, claim.cluster, pool, claim.per_node.clone());
        }
        self.join(claim.cluster);
        self.load.control_plane += CONTROL_PLANE_ADDRESSES;
    }

    fn add(
        &mut self,
        estate: &Estate,
        cluster: &'a Cluster,
        pool: &'a Pool,
        per_node: Result<PerNode, Gap>,
    ) {
        self.join(cluster);
        if let Some(gap) =
            pool.subject.uncertainty.as_ref().or(cluster.subject.uncertainty.as_ref())
        {
            return self.gaps.push((Moment::Start, gap.clone()));
        }
        let counts_maximum =
            cluster.aks().is_some_and(|aks| aks.mode.known() == Some(&AksMode::Overlay));
        let start = self.or_least(pool.start.get().copied(), 0, Moment::Start);
        let from = if counts_maximum { Moment::Start } else { Moment::Peak };
        let maximum = self.or_least(pool.maximum.get().copied(), start, from).max(start);
        let demand = Demand {
            start: if counts_maximum { maximum } else { start },
            maximum,
            surge: self.or_least(pool.surge.get().copied(), Surge::NONE, Moment::OneUpgrade),
            zones: zones(estate, pool),
            per_node: self.or_least(per_node, PerNode::fixed(1), Moment::Start),
        };
        self.load.demands.push(demand);
        self.claimants.push(Claimant { cluster, pool, counts_maximum });
    }

    /// The value, or the least that it can be, with a note that the need may be higher.
    fn or_least<T>(&mut self, value: Result<T, Gap>, least: T, from: Moment) -> T {
        value.unwrap_or_else(|gap| {
            self.gaps.push((from, gap));
            least
        })
    }
}

fn pod_range_budget<'a>(estate: &Estate, cluster: &'a Cluster) -> Option<Budget<'a>> {
    let range = cluster.pod_range.as_ref().filter(|_| !cluster.pools.is_surely_empty())?;
    let block = match &cluster.platform {
        Platform::ApiModel(model) => model.node_block.get().copied(),
        Platform::Kubernetes { node_block } => Ok(*node_block),
        Platform::Aks(_) | Platform::Eks(_) => Ok(24),
    };
    let unit = Unit::Blocks(*block.as_ref().unwrap_or(&24));
    let supply = block.and_then(|_| Ok(unit.supply(range.get()?.prefix_len())));
    let mut budget = Budget::new(Space::PodRange(range), unit, supply);
    budget.join(cluster);
    for pool in &cluster.pools.known {
        budget.add(estate, cluster, pool, Ok(PerNode::fixed(1)));
    }
    Some(budget)
}

/// The zones that a pool is certain to span.
fn zones(estate: &Estate, pool: &Pool) -> u64 {
    let zones = pool.subnets.facts().filter_map(|(id, _)| estate[*id].zone.as_ref()?.known());
    zones.collect::<FxHashSet<_>>().len().max(1) as u64
}

/// In addresses; or in /28 blocks where prefix delegation runs out of those sooner.
fn subnet_budget<'a>(estate: &Estate, subnets: &[Id<Subnet>], claims: &[&Claim<'a>]) -> Budget<'a> {
    let empty = |unit: Unit| {
        let supplies = subnets.iter().map(|id| {
            let ranges = estate[*id].ranges.values()?;
            let none = || Gap::needing("the subnet has no IPv4 range", "an IPv4 range");
            (ranges.iter().map(|range| unit.supply(range.prefix_len())).reduce(|a, b| a + b))
                .ok_or_else(none)
        });
        Budget::new(Space::Subnets(subnets.to_vec()), unit, supplies.sum())
    };
    let (mut addresses, mut prefixes) = (empty(Unit::Addresses), empty(Unit::Prefixes));
    for claim in claims {
        addresses.add_claim(estate, claim);
        if let Some((pool, per_node)) = claim.pool.zip(claim.prefixes.as_ref()) {
            prefixes.add(estate, claim.cluster, pool, Ok(per_node.clone()));
        }
    }
    if prefixes.fit().ok() < addresses.fit().ok() { prefixes } else { addresses }
}

/// The addresses that are free, and those that the claimants are counted to hold already. A
/// cluster that no snapshot shows may be running too.
fn within_reach(
    estate: &Estate,
    subnets: &[Id<Subnet>],
    claims: &[&Claim<'_>],
) -> Option<Result<u64, Gap>> {
    let free = subnets.iter().map(|id| estate.free_addresses.get(id).cloned());
    let free = free.sum::<Option<Result<u64, Gap>>>()?;
    let is_live = |cluster: &Cluster| estate.is_live(&cluster.subject);
    let is_shown = |cluster: &Cluster| {
        estate.clusters.iter().any(|own| is_live(own) && own.subject.name == cluster.subject.name)
    };
    let mut held = Budget::new(Space::Subnets(Vec::new()), Unit::Addresses, Ok(0));
    for claim in claims.iter().filter(|own| is_live(own.cluster) || !is_shown(own.cluster)) {
        held.add_claim(estate, claim);
    }
    Some(free.map(|free| free.saturating_add(held.load.need(Moment::Start))))
}
