//! How an AKS cluster goes out, and how its API server is reached.

use seaworthy_model::traffic::{AksConnectivity, Connectivity, Interfaces, Outbound};
use seaworthy_model::{Fact, Gap};

use super::{setting, settings_of};
use crate::azure::azapi::at;
use crate::field::Field;
use crate::nodes::is_read_back;
use crate::resource::Resource;
use crate::traffic::{allow_list, may_have_items, proxied};

pub(in crate::azure) fn connectivity(
    cluster: &Resource<'_>,
    outbound_type: &Field<'_>,
) -> Connectivity {
    let api = settings_of(&cluster.get("body").decoded());
    let is_private = (cluster.get("private_cluster_enabled"))
        .or(cluster.get("private_link_enabled"))
        .or(at(&api, "apiServerAccessProfile.enablePrivateCluster"));
    let allowed = (cluster.block("api_server_access_profile").get("authorized_ip_ranges"))
        .or(cluster.get("api_server_authorized_ip_ranges"))
        .or(at(&api, "apiServerAccessProfile.authorizedIPRanges"));
    let profile = (cluster.block("network_profile").block("load_balancer_profile"))
        .or(at(&api, "networkProfile.loadBalancerProfile"));
    let proxy = cluster.block("http_proxy_config").or(at(&api, "httpProxyConfig"));
    let artifacts = (cluster.block("bootstrap_profile").get("artifact_source"))
        .or(at(&api, "bootstrapProfile.artifactSource"));
    let cached = || {
        Gap::needing("the nodes take their images from a cache", "a test on the running cluster")
    };
    Connectivity::Aks(Box::new(AksConnectivity {
        outbound: outbound(outbound_type),
        is_private: is_private.flag_or(false),
        allow_list: allow_list(&allowed),
        balancer_profile: profile
            .if_set()
            .filter(|_| !is_read_back(&cluster.body))
            .map(|own| Fact { value: own.items().all().map(drop), origin: own.origin() }),
        proxy: proxy.is_set().then(proxied),
        cache: artifacts.keyword_or("").map_or_else(Some, |own| (own == "cache").then(cached)),
    }))
}

/// `pool` is a block of `azurerm` or a profile of the API.
pub(in crate::azure) fn interfaces(pool: &Field<'_>) -> Interfaces {
    let public = pool.get("node_public_ip_enabled").or(setting(pool, "enable_node_public_ip"));
    Interfaces {
        public_address: public.if_set().map(|own| own.flag()),
        is_reserved: may_have_items(&setting(pool, "node_taints")),
        ..Interfaces::default()
    }
}

fn outbound(kind: &Field<'_>) -> Fact<Outbound> {
    if !kind.is_set() {
        return kind.default(Outbound::LoadBalancer, "AKS");
    }
    kind.string().and_then(|kind| match kind.to_ascii_lowercase().as_str() {
        "loadbalancer" => Ok(Outbound::LoadBalancer),
        "managednatgateway" | "managednatgatewayv2" => Ok(Outbound::ManagedNat),
        "userassignednatgateway" => Ok(Outbound::OwnNat),
        "userdefinedrouting" => Ok(Outbound::OwnRoutes),
        "none" | "block" => Ok(Outbound::Isolated),
        _ => Err(Gap::needing(
            "the outbound type is not one that this version knows",
            "a newer seaworthy",
        )),
    })
}
