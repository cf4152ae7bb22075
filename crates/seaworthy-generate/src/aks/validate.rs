//! What AKS refuses, said in the spec's own words.

use seaworthy_model::addresses::{MOST_AKS_NODES, MOST_KUBENET_NODES};
use seaworthy_model::is_guid;

use super::peerings;
use crate::spec::aks::{Mode, Os, Pool, Settings, Tier};
use crate::spec::{Cursor, Environment};
use crate::{Refusal, validate};

const MOST_IN_A_POOL: u16 = 1000;
const MOST_IN_THE_FREE_TIER: u64 = 1000;

pub(super) fn environment(
    environment: &Environment<Settings>,
    all: &[Environment<Settings>],
) -> Result<(), Refusal> {
    let settings = &environment.settings;
    if environment.cluster.len() < 3 {
        let message = "the cluster's identity has this name too, and Azure takes none so short";
        return environment.at("name").refuse(message, "use three characters or more");
    }
    let location = settings.location();
    if location.is_empty() || !location.chars().all(|own| own.is_ascii_alphanumeric()) {
        let message = format!("{:?} is not a region of Azure", settings.region);
        return environment.at("region").refuse(message, "write one such as `japaneast`");
    }
    if settings.subscription.as_deref().is_some_and(|id| !is_guid(id)) {
        let help = "write the GUID that `az account show --query id` prints";
        return environment.at("subscription").refuse("this is not a subscription's id", help);
    }
    let is_name =
        |key: &str| key.len() <= 512 && !key.contains(['<', '>', '%', '&', '\\', '?', '/']);
    let help = "Azure takes no <, >, %, &, \\, ? or / in a tag's name";
    validate::tags(&settings.tags, |key, _| is_name(key), help, environment.at("tags"))?;
    validate::one_mode(environment, all, |own| own.network.mode)?;
    validate::api(
        settings.api.private,
        settings.api.public_from.as_deref(),
        environment.at("api"),
    )?;
    network(environment, all)?;
    for (name, own) in &settings.pools {
        let at = environment.at("pools").member(name);
        pool_name(name, own.os, at)?;
        pool(own, settings.network.mode, at)?;
    }
    node_count(settings, environment.at("pools"))
}

fn network(
    environment: &Environment<Settings>,
    all: &[Environment<Settings>],
) -> Result<(), Refusal> {
    let (network, at) = (&environment.settings.network, environment.at("network"));
    if let Some(existing) = &network.existing {
        foreign_group(&existing.resource_group, all, at.at("existing.resource_group"))?;
        for (key, name) in [("resource_group", &existing.resource_group), ("name", &existing.name)]
        {
            let at = at.at("existing").member(key);
            resource_name(name, at)?;
            if network.mode == Mode::Overlay && name.chars().count() > 63 {
                let message =
                    "Overlay puts this name into a node label, which has at most 63 characters";
                return at.refuse(message, "use another network, or another mode");
            }
        }
    }
    if network.ranges.pods.is_some() && network.mode == Mode::NodeSubnet {
        return at
            .at("ranges.pods")
            .refuse("in this mode, pods are in the nodes' subnet", "remove `pods`");
    }
    if network.ranges.load_balancers.is_some() && !network.internal_load_balancers {
        let help = "add `internal_load_balancers: true`";
        return at
            .at("ranges.load_balancers")
            .refuse("there is no subnet for load balancers", help);
    }
    peerings::validate(environment, all)
}

/// A resource group that exists already.
pub(super) fn foreign_group(
    name: &str,
    all: &[Environment<Settings>],
    at: Cursor<'_>,
) -> Result<(), Refusal> {
    let is_allowed = |own: char| own.is_alphanumeric() || "-_().".contains(own);
    if name.is_empty() || name.ends_with('.') || !name.chars().all(is_allowed) {
        let help = "its name has only letters, digits and -_().";
        return at.refuse(format!("{name:?} is not a resource group"), help);
    }
    let mut created =
        all.iter().flat_map(|own| [own.cluster.clone(), format!("{}-nodes", own.cluster)]);
    if created.any(|own| own.eq_ignore_ascii_case(name)) {
        let message =
            format!("{name} exists already, and a cluster would create a group of that name");
        return at.refuse(message, "give the spec another `name`");
    }
    Ok(())
}

/// It exists already, so only what would break its id is refused.
pub(super) fn resource_name(name: &str, at: Cursor<'_>) -> Result<(), Refusal> {
    if name.trim().is_empty() || name.contains('/') {
        return at.refuse(
            format!("{name:?} is not a name in Azure"),
            "write the name alone, not the id",
        );
    }
    Ok(())
}

fn pool_name(name: &str, os: Os, at: Cursor<'_>) -> Result<(), Refusal> {
    let (system, longest) = if os == Os::Windows { ("Windows", 6) } else { ("Linux", 12) };
    let letters = name.chars().filter(char::is_ascii_alphanumeric).skip_while(char::is_ascii_digit);
    let nearest = letters.take(longest).collect::<String>().to_lowercase();
    if nearest == name && !name.is_empty() {
        return Ok(());
    }
    let example = if nearest.is_empty() { "apps" } else { &nearest };
    at.refuse(
        format!("AKS does not take {name:?} as the name of a {system} pool"),
        format!(
            "use up to {longest} lower-case letters and digits, a letter first, such as `{example}`"
        ),
    )
}

fn pool(pool: &Pool, mode: Mode, at: Cursor<'_>) -> Result<(), Refusal> {
    validate::pool_size(pool.min, pool.max, MOST_IN_A_POOL, at)?;
    validate::labels(&pool.labels, "kubernetes.azure.com", at.at("labels"))?;
    let is_size = pool.size.to_lowercase().starts_with("standard_")
        && pool.size.chars().all(|own| own.is_ascii_alphanumeric() || "_-".contains(own));
    if !is_size {
        let message = format!("{:?} is not a size of Azure", pool.size);
        return at.at("size").refuse(message, "write one such as `Standard_D4s_v5`");
    }
    if pool.os == Os::Windows && mode == Mode::Kubenet {
        return at.at("os").refuse("kubenet has no Windows nodes", "use `mode: overlay`");
    }
    if !(10..=250).contains(&pool.pods(mode)) {
        return at
            .at("max_pods")
            .refuse("AKS allows 10 to 250 pods on a node", "use a number between them");
    }
    if pool.min > 0 && u64::from(pool.min) * pool.pods(mode) < 30 {
        return at
            .at("max_pods")
            .refuse("AKS asks for room for 30 pods in a pool", "raise `max_pods` or `min`");
    }
    if pool.spot && pool.surge.is_some() {
        return at
            .at("surge")
            .refuse("a Spot pool is upgraded without extra nodes", "remove `surge`");
    }
    if pool.disk_gib.is_some_and(|size| !(30..=2048).contains(&size)) {
        return at.at("disk_gib").refuse("AKS has no system disk of this size", "use 30 to 2048");
    }
    match pool.zones.iter().position(|zone| !(1..=4).contains(zone)) {
        Some(index) => {
            at.at("zones").item(index).refuse("Azure has no such zone", "write `[1, 2, 3]`")
        }
        None => Ok(()),
    }
}

fn node_count(settings: &Settings, at: Cursor<'_>) -> Result<(), Refusal> {
    let peak = |pool: &Pool| u64::from(pool.max) + pool.surge().nodes(pool.max.into(), 1);
    let nodes: u64 = settings.pools.values().map(peak).sum();
    let (most, holder, help) = match (settings.network.mode, settings.tier) {
        (Mode::Kubenet, _) => {
            (MOST_KUBENET_NODES, "kubenet", "use `mode: overlay`, or lower `max`")
        }
        (_, Tier::Free) => {
            (MOST_IN_THE_FREE_TIER, "the free tier", "use `tier: standard`, or lower `max`")
        }
        (_, Tier::Standard) => (MOST_AKS_NODES, "AKS", "lower `max`"),
    };
    if nodes > most {
        return at.refuse(
            format!("the pools reach {nodes} nodes with their surge, and {holder} has {most}"),
            help,
        );
    }
    Ok(())
}
