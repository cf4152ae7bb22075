//! What AKS and its provider refuse in a pool.

use std::ops::RangeInclusive;

use seaworthy_model::nodes::{AksPool, AksSetup};
use seaworthy_model::{Fact, Pool, Severity, Surge, counted};

use super::{in_order, rejected};
use crate::fault::{Fault, HOLDS, Verdict};
use crate::nodes::{off, on, when};

const LONGEST_NAME: usize = 12;
const PODS_ON_A_NODE: RangeInclusive<u64> = 10..=250;
const FEWEST_PODS: u64 = 30;

pub(super) fn verdicts(pool: &Pool, settings: &AksPool, setup: &AksSetup) -> Vec<Verdict> {
    let name = format!("pool {}", pool.subject.name);
    let mut verdicts = vec![malformed_name(&name, settings), pods(&name, pool, settings)];
    verdicts.extend(upgrades(&name, pool, settings));
    let has_limits = settings.minimum.is_some() || settings.maximum.is_some();
    match settings.scales.get() {
        Ok(true) => verdicts.extend(scaling(&name, settings, setup)),
        Ok(false) => verdicts.extend(
            [&settings.minimum, &settings.maximum].into_iter().flatten().map(|limit| {
                when([limit.get().map(|nodes| *nodes > 0)], || {
                    rejected(
                        format!("{name} has autoscaling limits, and autoscaling is off"),
                        &limit.origin,
                        "this limit",
                    )
                    .citing(&settings.scales.origin, "autoscaling is off")
                    .help("turn autoscaling on, or remove both limits")
                })
            }),
        ),
        Err(gap) => verdicts.extend(has_limits.then_some(Err(gap))),
    }
    verdicts
}

/// A random part is not judged. The length for Windows is another rule's.
fn malformed_name(pool: &str, settings: &AksPool) -> Verdict {
    let name = &settings.name;
    let is_long =
        name.known.chars().count() > LONGEST_NAME && settings.windows.known() != Some(&true);
    let has_others =
        name.known.chars().any(|own| !own.is_ascii_lowercase() && !own.is_ascii_digit());
    let starts_badly =
        name.whole.known().is_some_and(|own| own.starts_with(|first: char| first.is_ascii_digit()));
    when([Ok(is_long || has_others || starts_badly)], || {
        rejected(format!("{pool} has a name that AKS refuses"), &name.whole.origin, "this name")
            .symptom("the pool is refused")
            .help("use a lower-case letter and then at most 11 lower-case letters or digits")
    })
}

fn pods(name: &str, pool: &Pool, settings: &AksPool) -> Verdict {
    let Some(max_pods) = pool.max_pods.as_ref().filter(|own| own.origin.default_of != Some("AKS"))
    else {
        return HOLDS;
    };
    let pods = *max_pods.get()?;
    let what = format!("{} on a node", counted(pods, "pod"));
    if !PODS_ON_A_NODE.contains(&pods) {
        let fault = rejected(
            format!("{name} asks for {what}, and AKS allows 10 to 250"),
            &max_pods.origin,
            what,
        );
        return Ok(Some(
            fault.help(format!(
                "use {}",
                pods.clamp(*PODS_ON_A_NODE.start(), *PODS_ON_A_NODE.end())
            )),
        ));
    }
    if pods >= FEWEST_PODS {
        return HOLDS;
    }
    let nodes = *pool.start.get()?;
    Ok((1..FEWEST_PODS).contains(&(nodes * pods)).then(|| {
        let message = format!("{name} has room for {} pods, and AKS asks for 30", nodes * pods);
        // Whether a user pool that can grow is counted at its starting size is not documented.
        let can_grow =
            settings.system.known() != Some(&true) && pool.maximum.known() != Some(&nodes);
        let severity = if can_grow { Severity::Warning } else { Severity::Error };
        Fault { severity, ..rejected(message, &max_pods.origin, what) }
            .citing(&pool.start.origin, counted(nodes, "node"))
            .help(format!(
                "allow {} pods on a node, or start with {} nodes",
                FEWEST_PODS.div_ceil(nodes),
                FEWEST_PODS.div_ceil(pods)
            ))
    }))
}

fn upgrades(name: &str, pool: &Pool, settings: &AksPool) -> [Verdict; 4] {
    let spot = &settings.spot;
    let [surge, unavailable] = [&settings.surge, &settings.unavailable].map(|setting| {
        when([on(spot), setting.is_given()], || {
            rejected(
                format!("{name} is on Spot and sets {}", setting.name),
                setting.origin(),
                setting.name,
            )
            .citing(&spot.origin, "Spot")
            .help("remove it: Spot pools are upgraded without extra nodes")
        })
    });
    let no_surge = pool.surge.get().map(|own| matches!(own, Surge::Nodes(0) | Surge::Percent(0)));
    [
        when([on(spot), on(&settings.system)], || {
            rejected(format!("{name} is a system pool on Spot"), &spot.origin, "Spot")
                .citing(&settings.system.origin, "a system pool")
                .help("make it a User pool")
        }),
        surge,
        unavailable,
        when(
            [off(spot), settings.surge.is_given(), no_surge, off(&settings.unavailable.given)],
            || {
                rejected(
                    format!("{name} allows neither extra nor unavailable nodes in an upgrade"),
                    &pool.surge.origin,
                    "no surge",
                )
                .help(format!("allow a surge, or set {} in its place", settings.unavailable.name))
            },
        ),
    ]
}

fn scaling(name: &str, settings: &AksPool, setup: &AksSetup) -> Vec<Verdict> {
    let missing = |limit: &str| {
        let fault = rejected(
            format!("{name} has autoscaling and no {limit}"),
            &settings.scales.origin,
            "autoscaling is on",
        );
        Ok(Some(fault.help(format!("set its {limit}"))))
    };
    // For other pools than the default one, the provider sends a minimum of 0.
    let needs_minimum = settings.is_default || !setup.through_azurerm;
    let (minimum, maximum) = match (&settings.minimum, &settings.maximum) {
        (_, None) => return vec![missing("maximum")],
        (None, _) => return Vec::from_iter(needs_minimum.then(|| missing("minimum"))),
        (Some(minimum), Some(maximum)) => (minimum, maximum),
    };
    let mut verdicts = vec![in_order(name, ("minimum", minimum), ("maximum", maximum))];
    let is_checked = |count: &&Fact<u64>| settings.is_default && count.known() != Some(&0);
    if let Some(count) = settings.count.as_ref().filter(is_checked) {
        verdicts.push(in_order(name, ("minimum", minimum), ("node count", count)));
        verdicts.push(in_order(name, ("node count", count), ("maximum", maximum)));
    }
    verdicts
}
