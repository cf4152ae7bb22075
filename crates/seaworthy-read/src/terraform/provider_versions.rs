//! A provider's major version: from the lock file, else the constraint, else the spellings used.

use seaworthy_terraform::{Loader, Module, VersionConstraint};

use crate::resource::Resource;

/// Each provider with the majors that it has had.
const PROVIDERS: [(&str, u64); 3] = [("aws", 6), ("azapi", 2), ("azurerm", 5)];

/// Settings of a cluster or pool, each with the last major of `azurerm` that has it.
const RETIRED_SPELLINGS: [(&str, u64); 8] = [
    ("agent_pool_profile", 1),
    ("addon_profile", 2),
    ("availability_zones", 2),
    ("role_based_access_control", 2),
    ("automatic_channel_upgrade", 3),
    ("enable_auto_scaling", 3),
    ("enable_node_public_ip", 3),
    ("node_os_channel_upgrade", 3),
];

pub(super) fn majors(
    loader: &Loader,
    root: &Module,
    resources: &[Resource<'_>],
) -> Vec<(&'static str, u64)> {
    let lock = loader.sources().load(&root.folder().join(".terraform.lock.hcl")).ok();
    let used = PROVIDERS.into_iter().filter_map(|(provider, newest)| {
        let own: Vec<_> = resources
            .iter()
            .filter(|resource| resource.kind.split('_').next() == Some(provider))
            .collect();
        let major = || {
            let constraint =
                VersionConstraint::parse(&root.provider_constraints(provider).join(","))
                    .unwrap_or_default();
            let allowed: Vec<_> =
                (1..=newest).filter(|major| constraint.allows_major(*major)).collect();
            let last =
                if provider == "azurerm" { last_spelled(&own).unwrap_or(newest) } else { newest };
            allowed
                .iter()
                .rfind(|major| **major <= last)
                .or(allowed.first())
                .copied()
                .unwrap_or(newest)
        };
        let locked = lock.as_ref().and_then(|lock| locked(lock.text(), provider));
        (!own.is_empty()).then(|| (provider, locked.unwrap_or_else(major)))
    });
    used.collect()
}

/// Terraform writes the lock file itself, always in the same layout.
fn locked(lock: &str, provider: &str) -> Option<u64> {
    let (_, block) = lock.split_once(&format!("/{provider}\" {{"))?;
    let line = block.lines().find(|line| line.trim_start().starts_with("version"))?;
    line.split(['"', '.']).nth(1)?.parse().ok()
}

fn last_spelled(resources: &[&Resource<'_>]) -> Option<u64> {
    let clusters =
        resources.iter().filter(|resource| resource.kind.starts_with("azurerm_kubernetes_cluster"));
    let bodies: Vec<_> = clusters
        .flat_map(|resource| [resource.body.clone(), resource.block("default_node_pool")])
        .collect();
    let written = |name: &str| {
        bodies.iter().any(|body| body.items().more.is_none() && body.get(name).is_set())
    };
    RETIRED_SPELLINGS.into_iter().filter(|(name, _)| written(name)).map(|(_, last)| last).min()
}
