//! An AKS cluster and what surrounds it, as `azapi` would hold them.

mod network;
mod roles;

use seaworthy_model::Listing;
use seaworthy_model::nodes::PoolSetup;
use seaworthy_snapshot::Call;

pub(super) use self::roles::aliases;
use super::translation::Translation;
use crate::azure::{AZAPI, CLUSTERS, at};
use crate::field::Field;
use crate::reader::Reader;
use crate::resource::Resource;

/// Each with the noun for its items.
const POLICIES: [(Call, &str); 4] = [
    (Call::AzurePolicyAssignments, "policy assignment"),
    (Call::AzurePolicyExemptions, "policy exemption"),
    (Call::AzurePolicyDefinition, "policy definition"),
    (Call::AksSafeguards, "safeguards"),
];

pub(super) fn translate(into: &mut Translation<'_>) {
    let cluster = into.only(Call::AksCluster);
    let id = id_of(into, &cluster);
    let name = known_or(&cluster.get("name"), &into.capture.name);
    let mut settings = properties(&cluster);
    if settings.value().is_some_and(|own| own.as_map().is_some()) {
        let known = pools(into);
        let more = into.all(Call::AksPools).more.filter(|_| known.is_empty());
        settings = settings.and([("agentPoolProfiles", settings.list(Listing { known, more }))]);
    }
    let identity = cluster.get("identity");
    let body = cluster.object([
        ("identity", identity.clone()),
        ("sku", cluster.get("sku")),
        ("properties", settings),
    ]);
    let resource = cluster.object([
        ("type", cluster.literal(format!("{CLUSTERS}@"))),
        ("id", id.clone()),
        ("name", name),
        ("location", cluster.get("location")),
        ("identity", identity.object([("principal_id", identity.get("principalId"))])),
        ("body", body),
    ]);
    into.add(AZAPI, into.capture.address(), &resource);
    for window in into.all(Call::AksMaintenance).known {
        let kind = format!("{CLUSTERS}/maintenanceConfigurations");
        add(into, &kind, "maintenance configuration", &window.and([("parent_id", id.clone())]));
    }
    for registry in into.all(Call::AzureRegistries).known {
        add(into, "Microsoft.ContainerRegistry/registries", "registry", &registry);
    }
    add_policies(into);
    network::translate(into, &cluster);
    roles::translate(into, &cluster);
}

/// Each is an extension of its scope, and its id says of which, and of what type it is.
fn add_policies(into: &mut Translation<'_>) {
    const PROVIDERS: &str = "/providers/";
    for (call, noun) in POLICIES {
        for item in into.all(call).known {
            let id = item.get("id");
            let Some(text) = id.as_str() else { continue };
            let Some(at) = text.to_ascii_lowercase().rfind(PROVIDERS) else { continue };
            let (scope, own) = (&text[..at], &text[at + PROVIDERS.len()..]);
            let kind = own.rsplit_once('/').map_or(own, |(kind, _)| kind);
            add(into, kind, noun, &item.and([("parent_id", id.literal(scope))]));
        }
    }
}

/// Adds what no resource can say.
pub(super) fn complete(reader: &mut Reader<'_>, from: &Translation<'_>) {
    for pool in reader.fragment.clusters.iter_mut().flat_map(|(_, own)| &mut own.pools.known) {
        pool.subject.address = pool_address(&pool.subject.name);
        // What holds only for the pool that a cluster is created with no longer matters.
        if let PoolSetup::Aks(setup) = &mut pool.setup {
            setup.is_default = false;
        }
    }
    for (_, cluster) in &mut reader.fragment.clusters {
        cluster.upgrades.windows.more = from.all(Call::AksMaintenance).more;
    }
    reader.fragment.estate.access.more_registries = from.all(Call::AzureRegistries).more;
    let failures = POLICIES.iter().flat_map(|(call, _)| from.capture.replies(*call));
    let mut failures = failures.filter_map(|reply| reply.items.as_ref().err().cloned());
    if let Some(gap) =
        from.capture.why_unlisted(Call::AzurePolicyAssignments).or_else(|| failures.next())
    {
        reader.fragment.policies.add_gap(reader.deployment, gap);
    }
    network::complete(reader, from);
    roles::complete(reader, from);
}

pub(super) fn pool_address(name: &str) -> String {
    format!("pool {name}")
}

/// The settings of each pool, with its name among them.
pub(super) fn pools<'a>(from: &Translation<'a>) -> Vec<Field<'a>> {
    let listed = from.all(Call::AksPools);
    if listed.more.is_some() || listed.known.is_empty() {
        return at(&properties(&from.only(Call::AksCluster)), "agentPoolProfiles").items().known;
    }
    let pools = listed.known.iter().map(|pool| {
        let settings = properties(pool).and([("name", pool.get("name"))]);
        pool.get("name").with(settings.value().cloned())
    });
    pools.collect()
}

/// `az` prints them beside the id, and Resource Manager under a key of their own.
pub(super) fn properties<'a>(item: &Field<'a>) -> Field<'a> {
    item.get("properties").or(item.clone())
}

fn id_of<'a>(from: &Translation<'a>, cluster: &Field<'a>) -> Field<'a> {
    from.capture.id.as_ref().map_or(cluster.get("id"), |id| known_or(&cluster.get("id"), id))
}

fn known_or<'a>(field: &Field<'a>, text: &str) -> Field<'a> {
    if field.as_str().is_some() { field.clone() } else { field.literal(text) }
}

fn add<'t, 'a>(
    into: &'t mut Translation<'a>,
    kind: &str,
    noun: &str,
    item: &Field<'a>,
) -> &'t mut Resource<'a> {
    let id = item.get("id");
    let resource = item.object([
        ("type", item.literal(format!("{kind}@"))),
        ("name", known_or(&item.get("name"), id.last_name())),
        ("id", id.clone()),
        ("parent_id", item.get("parent_id")),
        ("body", item.object([("properties", properties(item))])),
    ]);
    into.add(AZAPI, format!("{noun} {}", id.last_name()), &resource)
}
