//! An environment's cluster, network and pools, as variables.

use std::collections::BTreeMap;

use seaworthy_model::Surge;
use serde_json::json;

use super::pools::{SUBNET, is_system};
use super::subnets::{self, LOAD_BALANCERS, NODES, POD_RANGE, PODS};
use crate::addresses::{NETWORK, SERVICE_RANGE};
use crate::cloud::Cluster;
use crate::spec::aks::{Mode, Settings, Tier};
use crate::spec::values::Cidr;
use crate::text::Variables;

/// AKS puts this label and taint on Spot nodes, and Terraform would try to take them off.
const SPOT: &str = "kubernetes.azure.com/scalesetpriority";

pub(super) fn write(cluster: &Cluster<'_, Settings>, out: &mut Variables) {
    let (environment, settings) = (cluster.environment, &cluster.environment.settings);
    out.set_if_any("subscription_id", &settings.subscription, environment.at("subscription"));
    out.set("location", settings.location(), environment.at("region"));
    out.set("kubernetes_version", &settings.kubernetes.text, environment.at("kubernetes"));
    let tier = if settings.tier == Tier::Free { "Free" } else { "Standard" };
    out.set("sku_tier", tier, environment.at("tier"));
    out.paragraph();
    out.set_if_any("tags", &settings.tags, environment.at("tags"));
    out.paragraph();
    network(cluster, out);
    out.paragraph();
    out.set_if_any("private_api", settings.api.private, environment.at("api.private"));
    let authorized = settings.api.public_from.as_deref().map(Cidr::texts);
    out.set_if_any("api_authorized_ranges", authorized, environment.at("api.public_from"));
    out.paragraph();

    let at = environment.at("pools");
    out.set("system_pool", at.keys().find(|name| is_system(&cluster.locked, name)), at);
    out.paragraph();
    let mut pools = Variables::default();
    for name in at.keys() {
        pools.nest(name, pool(cluster, name), at.member(name));
    }
    out.nest("pools", pools, at);
}

fn network(cluster: &Cluster<'_, Settings>, out: &mut Variables) {
    let (network, at) = (&cluster.environment.settings.network, cluster.environment.at("network"));
    let existing = network.existing.as_ref();
    let existing =
        existing.map(|own| json!({ "resource_group": own.resource_group, "name": own.name }));
    out.set_if_any("existing_network", existing, at.at("existing"));
    out.paragraph();

    out.comment("A range that moves replaces the cluster.");
    out.set_if_any("network_range", cluster.range(NETWORK), at.at("range"));
    out.set("service_range", cluster.range(SERVICE_RANGE), at.at("ranges.services"));
    out.set_if_any("pod_range", cluster.range(POD_RANGE), at.at("ranges.pods"));
    for (variable, stem) in [("node_subnets", NODES), ("pod_subnets", PODS)] {
        let subnets = cluster.locked.ranges.iter().filter(|(key, _)| key.starts_with(stem));
        let subnets: BTreeMap<_, _> =
            subnets.map(|(key, range)| (key, range.to_string())).collect();
        out.paragraph();
        out.set_if_any(variable, subnets, at.at("ranges").member(stem));
    }
    out.paragraph();
    let name = cluster.locked.load_balancer_subnet.as_ref();
    let subnet = name.map(|name| json!({ "name": name, "range": cluster.range(LOAD_BALANCERS) }));
    out.set_if_any("load_balancer_subnet", subnet, at.at("internal_load_balancers"));
    out.paragraph();

    let mut peerings = Variables::default();
    for (name, peering) in &network.peerings {
        let (mut own, at) = (Variables::default(), at.at("peerings").member(&name.0));
        own.set_if_any("id", &peering.id, at.at("id"));
        own.set_if_any("resource_group", &peering.resource_group, at.at("resource_group"));
        own.set_if_any("name", &peering.name, at.at("name"));
        own.set_if_any("use_gateway", peering.use_gateway, at.at("use_gateway"));
        peerings.nest(&name.0, own, at);
    }
    out.nest("peerings", peerings, at.at("peerings"));
}

fn pool(cluster: &Cluster<'_, Settings>, name: &str) -> Variables {
    let (settings, at) =
        (&cluster.environment.settings, cluster.environment.at("pools").member(name));
    let (pool, mode) = (&settings.pools[name], settings.network.mode);
    let mut out = Variables::default();
    out.set("vm_size", &pool.size, at.at("size"));
    out.set("os_type", pool.os_type(), at.at("os"));
    out.set_if_any("os_sku", pool.os_sku(settings.kubernetes.minor), at.at("os"));
    out.set("min_count", pool.min, at.at("min"));
    out.set("max_count", pool.max, at.at("max"));
    out.set("max_pods", pool.pods(mode), at.at("max_pods"));
    let surge = match pool.surge() {
        Surge::Percent(percent) => Some(format!("{percent}%")),
        Surge::Nodes(nodes @ 1..) => Some(nodes.to_string()),
        _ => None,
    };
    out.set_if_any("max_surge", surge, at.at("surge"));
    out.set_if_any("os_disk_size_gb", pool.disk_gib, at.at("disk_gib"));
    out.set_if_any(
        "zones",
        pool.zones.iter().map(u8::to_string).collect::<Vec<_>>(),
        at.at("zones"),
    );
    out.set_if_any("spot", pool.spot, at.at("spot"));
    let subnet = &cluster.locked.pools[name][SUBNET];
    if subnet != NODES {
        out.set("node_subnet", subnet, at);
        out.set_if_any(
            "pod_subnet",
            (mode == Mode::PodSubnet).then(|| subnets::pod_subnet_of(subnet)),
            at,
        );
    }
    let taints = pool.taints.iter().map(|own| format!("{}={}:{}", own.key, own.value, own.effect));
    let taints = taints.chain(pool.spot.then(|| format!("{SPOT}=spot:NoSchedule")));
    out.set_if_any("taints", taints.collect::<Vec<_>>(), at.at("taints"));
    let mut labels = pool.labels.clone();
    labels.extend(pool.spot.then(|| (SPOT.to_owned(), "spot".to_owned())));
    out.set_if_any("labels", labels, at.at("labels"));
    out
}
