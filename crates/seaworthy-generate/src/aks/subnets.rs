//! Which pools share a subnet, and what each subnet and range must hold.
//!
//! All pools share one while they fit. A subnet with nodes in it cannot grow, so a pool that is
//! added later and does not fit gets its own.

use std::collections::BTreeMap;

use seaworthy_model::Allocation;
use seaworthy_model::addresses::{Networking, PlannedPool, Purpose, Requirement, Sizing};

use super::pools::{self, SUBNET, system_pool};
use crate::Refusal;
use crate::addresses::{Place, Planner, Sum, Want};
use crate::cloud::Plan;
use crate::spec::Environment;
use crate::spec::aks::{Mode, Pool, Settings};

pub(super) const NODES: &str = "nodes";
pub(super) const PODS: &str = "pods";
pub(crate) const POD_RANGE: &str = "pod-range";
pub(crate) const LOAD_BALANCERS: &str = "load-balancers";

/// The least that a subnet gets in a network that is the cluster's alone.
const IN_A_NEW_NETWORK: u8 = 24;

/// The pools of each node subnet, by that subnet's key.
type Groups<'a> = BTreeMap<String, Vec<&'a str>>;

pub(super) fn plan(
    environment: &Environment<Settings>,
    planner: &Planner<'_>,
) -> Result<Plan, Refusal> {
    let settings = &environment.settings;
    let system = system_pool(environment, planner.locked)?;
    let groups = groups(settings, planner);
    let wants = wants(environment, &groups)?;
    let ranges = planner.assign(&wants)?;
    let crowded = wants.iter().filter_map(|want| {
        let sum = want.sum.as_ref()?;
        sum.crowding(sum.supply(ranges[&want.key].prefix_len()), environment.at("pools"))
    });
    let placed =
        groups.iter().flat_map(|(subnet, names)| names.iter().map(move |name| (subnet, *name)));
    let pools = placed.map(|(subnet, name)| {
        (name.to_owned(), pools::fixed(environment, name, subnet, name == system))
    });
    Ok(Plan {
        load_balancer_subnet: (settings.network.internal_load_balancers)
            .then(|| load_balancer_subnet(environment, planner)),
        pools: pools.collect(),
        notes: crowded.collect(),
        ranges,
    })
}

/// `pods-win` for `nodes-win`.
pub(super) fn pod_subnet_of(node_subnet: &str) -> String {
    node_subnet.replacen(NODES, PODS, 1)
}

fn groups<'s>(settings: &'s Settings, planner: &Planner<'_>) -> Groups<'s> {
    let locked = planner.locked;
    let fits = |subnet: &str, pools: &[&str]| {
        requirements(settings, settings.network.mode, pools).iter().all(|own| {
            let range = locked
                .ranges
                .get(&key(subnet, own.purpose))
                .filter(|_| own.purpose.is_in_network());
            range.is_none_or(|range| own.prefix >= Some(range.prefix_len()))
        })
    };
    let mut groups = Groups::new();
    let mut added = Vec::new();
    for name in settings.pools.keys() {
        let subnet = locked.pools.get(name).and_then(|own| own.get(SUBNET));
        match subnet
            .filter(|subnet| subnet.starts_with(NODES) && locked.ranges.contains_key(*subnet))
        {
            Some(subnet) => groups.entry(subnet.clone()).or_default().push(name),
            None => added.push(name.as_str()),
        }
    }
    for name in added {
        let with_it =
            |subnet: &str| [groups.get(subnet).map_or(&[][..], Vec::as_slice), &[name]].concat();
        let subnet = ([NODES].into_iter().chain(groups.keys().map(String::as_str)))
            .find(|subnet| fits(subnet, &with_it(subnet)));
        let subnet = subnet.map_or_else(|| format!("{NODES}-{name}"), str::to_owned);
        groups.entry(subnet).or_default().push(name);
    }
    groups
}

fn wants(environment: &Environment<Settings>, groups: &Groups<'_>) -> Result<Vec<Want>, Refusal> {
    let (settings, given) = (&environment.settings, environment.at("network.ranges"));
    let (network, all) =
        (&settings.network, groups.values().flatten().copied().collect::<Vec<_>>());
    let sets = groups.iter().map(|(subnet, pools)| (subnet.as_str(), pools, true));
    let mut wants = Vec::new();
    for (subnet, pools, is_subnet) in sets.chain([(NODES, &all, false)]) {
        let requirements = requirements(settings, network.mode, pools);
        for requirement in
            requirements.into_iter().filter(|own| own.purpose.is_in_network() == is_subnet)
        {
            let largest =
                requirement.load.demands.iter().zip(pools).max_by_key(|(own, _)| own.maximum);
            let at = environment.at("pools").member(largest.map_or("", |(_, name)| name)).at("max");
            let (key, alternatives) =
                (key(subnet, requirement.purpose), alternatives(settings, pools, &requirement));
            let pools = pools.iter().map(|name| (*name).to_owned()).collect();
            let want = Want::sized(&key, Sum { requirement, pools, alternatives }, at)?;
            wants.push(match key.as_str() {
                NODES => want.given(network.ranges.nodes, given.at("nodes")),
                PODS | POD_RANGE => want.given(network.ranges.pods, given.at("pods")),
                _ => Want { label: format!("{} `{key}`", want.label), ..want },
            });
        }
    }
    if network.internal_load_balancers {
        let at = environment.at("network.internal_load_balancers");
        let want = Want::subnet(LOAD_BALANCERS, "load balancers' subnet", [27, 29], at);
        wants.push(want.given(network.ranges.load_balancers, given.at("load_balancers")));
    }
    for want in
        wants.iter_mut().filter(|own| own.place == Place::Subnet && network.existing.is_none())
    {
        want.ample = want.ample.min(IN_A_NEW_NETWORK);
    }
    wants.push(Want::services(network.ranges.services, given.at("services")));
    Ok(wants)
}

fn key(node_subnet: &str, purpose: Purpose) -> String {
    match purpose {
        Purpose::NodeSubnet => node_subnet.into(),
        Purpose::PodSubnet => pod_subnet_of(node_subnet),
        Purpose::PodRange | Purpose::ServiceRange => POD_RANGE.into(),
    }
}

fn requirements(settings: &Settings, mode: Mode, pools: &[&str]) -> Vec<Requirement> {
    let planned = |pool: &Pool| PlannedPool {
        start: pool.min.into(),
        maximum: pool.max.into(),
        max_pods: Some(pool.pods(mode)),
        surge: Some(pool.surge()),
        instance_type: None,
    };
    let pod_subnet = (mode == Mode::PodSubnet).then_some(Allocation::Dynamic);
    let networking = Networking::Aks { mode: mode.plugin(), pod_subnet };
    Sizing { networking, pools: pools.iter().map(|name| planned(&settings.pools[*name])).collect() }
        .requirements()
}

fn alternatives(settings: &Settings, pools: &[&str], requirement: &Requirement) -> Vec<String> {
    let mode = settings.network.mode;
    let overlay = requirements(settings, Mode::Overlay, pools)[0].prefix;
    let overlay = overlay.filter(|_| !mode.plugin().has_pod_range()).map(|prefix| {
        format!(
            "use `mode: overlay`, which keeps pods outside the network and needs a /{prefix} in it"
        )
    });
    let fewer_pods = (mode == Mode::NodeSubnet && requirement.purpose == Purpose::NodeSubnet)
        .then(|| "lower `max_pods`, since a node takes an address for each".to_owned());
    overlay.into_iter().chain(fewer_pods).collect()
}

/// One name in every network lets one manifest serve all environments.
fn load_balancer_subnet(environment: &Environment<Settings>, planner: &Planner<'_>) -> String {
    let is_free = |name: &String| {
        planner.beside.iter().all(|own| own.load_balancer_subnet.as_ref() != Some(name))
    };
    let stem = environment.cluster.strip_suffix(&format!("-{}", environment.name));
    let common = format!("{}-{LOAD_BALANCERS}", stem.unwrap_or(&environment.cluster));
    (planner.locked.load_balancer_subnet.clone().into_iter().chain([common]))
        .find(is_free)
        .unwrap_or_else(|| format!("{}-{LOAD_BALANCERS}", environment.cluster))
}
