//! The model of each cluster as JSON.

use seaworthy_model::access::Ledger;
use seaworthy_model::addresses::{self, Budget};
use seaworthy_model::{
    Cluster, Estate, Fact, Id, Platform, PodNetwork, Pool, Report, Subnet, Surge,
};
use serde_json::{Value, json};

use super::budgets::{address_use, used_by};
use super::facts::{fact, list, text, unknown};
use super::{flows, identities, nodes};

pub(super) fn clusters(report: &Report) -> Vec<Value> {
    let estate = &report.estate;
    let (ledger, budgets) = (Ledger::of(estate), addresses::budgets(estate));
    let clusters = estate.checked_clusters().map(|cluster| {
        let heading = json!(crate::json::cluster(report, cluster));
        let parts = [heading, details(estate, &ledger, &budgets, cluster)];
        let members = parts.iter().filter_map(Value::as_object).flatten();
        members.map(|(key, value)| (key.clone(), value.clone())).collect()
    });
    clusters.collect()
}

fn details(
    estate: &Estate,
    ledger: &Ledger<'_>,
    budgets: &[Budget<'_>],
    cluster: &Cluster,
) -> Value {
    let deployment = cluster.subject.deployment.map(|id| &estate[id]);
    let network = estate.network_of(cluster).map(|id| &estate[id]).map_or_else(
        |gap| unknown(&gap),
        |own| json!({ "name": own.subject.name, "ranges": list(&own.ranges, text) }),
    );
    let control_plane = cluster.eks().map(|eks| list(&eks.subnets, |link| subnet(estate, link)));
    let uses = used_by(budgets, cluster).filter_map(|budget| address_use(estate, budget));
    json!({
        "pipeline": deployment.map(|own| &own.pipeline),
        "stage": deployment.and_then(|own| own.stage),
        "kubernetes_version": cluster.version.as_ref().map(text),
        "network_mode": mode(cluster),
        "network": network,
        "service_range": cluster.service_range.as_ref().map(text),
        "pod_range": cluster.pod_range.as_ref().map(text),
        "dns_address": cluster.dns_address.as_ref().map(text),
        "control_plane_subnets": control_plane,
        "settings": nodes::cluster(&cluster.setup),
        "pools": list(&cluster.pools, |each| pool(estate, each)),
        "identities": identities::of(ledger, cluster),
        "flows": flows::of(estate, cluster),
        "address_use": uses.collect::<Value>(),
    })
}

fn mode(cluster: &Cluster) -> Value {
    match &cluster.platform {
        Platform::Aks(aks) => fact(&aks.mode, |mode| mode.name().into()),
        Platform::ApiModel(model) => fact(&model.mode, |mode| mode.name().into()),
        Platform::Kubernetes { .. } => Value::Null,
        Platform::Eks(eks) => fact(&eks.pod_network, |network| match network {
            PodNetwork::VpcCni(cni) if cni.prefix_delegation => {
                "VPC CNI with prefix delegation".into()
            }
            PodNetwork::VpcCni(_) => "VPC CNI".into(),
            PodNetwork::Custom(_) => "VPC CNI with custom networking".into(),
            PodNetwork::Ipv6 => "VPC CNI with IPv6".into(),
        }),
    }
}

fn pool(estate: &Estate, pool: &Pool) -> Value {
    let number = |count: &Fact<u64>| fact(count, |count| json!(count));
    json!({
        "name": pool.subject.name,
        "address": pool.subject.address,
        "uncertain": pool.subject.uncertainty.as_ref().map(|gap| &gap.reason),
        "nodes": number(&pool.start),
        "max_nodes": number(&pool.maximum),
        "surge": fact(&pool.surge, |surge| match surge {
            Surge::Nodes(nodes) => nodes.to_string().into(),
            Surge::Percent(percent) => format!("{percent}%").into(),
            Surge::Zonal { .. } => "two for each zone, or as many as may be unavailable".into(),
        }),
        "max_pods": pool.max_pods.as_ref().map(number),
        "instance_types": list(&pool.instance_types, text),
        "settings": nodes::pool(&pool.setup),
        "subnets": list(&pool.subnets, |link| subnet(estate, link)),
        "pod_subnet": pool.pod_subnet.as_ref().map(|link| subnet(estate, link)),
    })
}

/// Following a link reveals nothing of the id, sensitive or not.
fn subnet(estate: &Estate, link: &Fact<Id<Subnet>>) -> Value {
    link.get().map_or_else(
        |gap| unknown(&gap),
        |id| {
            let subnet = &estate[*id];
            json!({
                "name": subnet.subject.name,
                "address": subnet.subject.address,
                "ranges": list(&subnet.ranges, text),
                "zone": subnet.zone.as_ref().map(|zone| fact(zone, |zone| zone.as_str().into())),
            })
        },
    )
}
