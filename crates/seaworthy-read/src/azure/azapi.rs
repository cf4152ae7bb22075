//! How the Resource Manager API spells a cluster, which is what an `azapi_resource` holds.

use seaworthy_model::Aks;
use seaworthy_model::nodes::ClusterSetup;

use super::AZAPI;
use super::aks::{self, ClusterFields, OutboundFields, PoolFields};
use crate::field::Field;
use crate::nodes::aks::Body;
use crate::reader::Reader;
use crate::resource::Resource;
use crate::{nodes, upgrades};

pub(crate) const CLUSTERS: &str = Aks::RESOURCE_TYPE;
const POOLS: &str = "Microsoft.ContainerService/managedClusters/agentPools";
const WINDOWS: &str = "Microsoft.ContainerService/managedClusters/maintenanceConfigurations";

pub(super) fn read(reader: &mut Reader<'_>) {
    for (resource, properties) in of_type(reader, CLUSTERS) {
        aks::add_cluster(reader, resource, cluster(reader, resource, &properties));
    }
    for (resource, properties) in of_type(reader, WINDOWS) {
        aks::add_window(reader, resource, &properties);
    }
    for (resource, properties) in of_type(reader, POOLS) {
        aks::add_pool(
            reader,
            resource,
            &resource.get("parent_id"),
            &pool(&properties, &resource.get("name"), false),
        );
    }
}

/// The resources of one type in any API version, each with its `properties`.
pub(super) fn of_type<'a>(reader: &Reader<'a>, wanted: &str) -> Vec<(&'a Resource<'a>, Field<'a>)> {
    let typed = reader.managed(AZAPI).filter(|resource| {
        let kind = resource.get("type").text();
        kind.is_some_and(|kind| {
            kind.known_prefix()
                .split_once('@')
                .is_some_and(|(own, _)| own.eq_ignore_ascii_case(wanted))
        })
    });
    typed
        .map(|resource| (resource, resource.get("body").decoded().get_any_case("properties")))
        .collect()
}

pub(crate) fn at<'a>(start: &Field<'a>, path: &str) -> Field<'a> {
    path.split('.').fold(start.clone(), |field, name| field.get_any_case(name))
}

fn cluster<'a>(
    reader: &Reader<'_>,
    resource: &Resource<'a>,
    properties: &Field<'a>,
) -> ClusterFields<'a> {
    let network = at(properties, "networkProfile");
    let balancer = at(&network, "loadBalancerProfile");
    let mut setup = nodes::aks::cluster(Body::Api(properties));
    let tier = at(&resource.get("body").decoded(), "sku.name").keyword_or("base");
    if let (ClusterSetup::Aks(setup), false) =
        (&mut setup, matches!(tier.as_deref(), Ok("base" | "basic")))
    {
        setup.other_nodes =
            Some(tier.err().unwrap_or_else(|| nodes::marks::made_by("AKS Automatic")));
    }
    ClusterFields {
        setup,
        upgrades: upgrades::aks::of_api(resource, properties),
        version: at(properties, "kubernetesVersion"),
        plugin: at(&network, "networkPlugin"),
        plugin_mode: at(&network, "networkPluginMode"),
        pod_ranges: at(&network, "podCidr").or(at(&network, "podCidrs")),
        service_ranges: at(&network, "serviceCidr").or(at(&network, "serviceCidrs")),
        dns_address: at(&network, "dnsServiceIP"),
        api_subnet: at(properties, "apiServerAccessProfile.subnetId"),
        provisioned_subnets: ["nodeSubnetID", "systemNodeSubnetID"]
            .map(|name| at(&at(properties, "hostedSystemProfile"), name))
            .into(),
        outbound: OutboundFields {
            kind: at(&network, "outboundType"),
            ports: at(&balancer, "allocatedOutboundPorts"),
            managed_count: at(&balancer, "managedOutboundIPs.count"),
            addresses: at(&balancer, "outboundIPs.publicIPs"),
            prefix_ids: at(&balancer, "outboundIPPrefixes.publicIPPrefixes")
                .items()
                .map(|prefix| at(&prefix, "id")),
        },
        pools: at(properties, "agentPoolProfiles").items().map(|profile| {
            let address = format!("{}.agentPoolProfiles", resource.address);
            (
                reader.subject_at(address, &profile, &at(&profile, "name")),
                pool(&profile, &at(&profile, "name"), true),
            )
        }),
    }
}

fn pool<'a>(profile: &Field<'a>, name: &Field<'_>, is_inline: bool) -> PoolFields<'a> {
    let setup = nodes::aks::pool(Body::Api(profile), name, is_inline);
    PoolFields {
        count: at(profile, "count"),
        default_count: 1,
        marks: nodes::marks::aks(Body::Api(profile), name, &setup),
        setup,
        upgrades: upgrades::aks::pool(Body::Api(profile)),
        scales: at(profile, "enableAutoScaling"),
        minimum: at(profile, "minCount"),
        maximum: at(profile, "maxCount"),
        max_pods: at(profile, "maxPods"),
        size: at(profile, "vmSize"),
        priority: at(profile, "scaleSetPriority"),
        max_surge: at(profile, "upgradeSettings.maxSurge"),
        max_unavailable: at(profile, "upgradeSettings.maxUnavailable"),
        subnet: at(profile, "vnetSubnetID"),
        pod_subnet: at(profile, "podSubnetID"),
        interfaces: super::traffic::interfaces(profile),
        allocation: at(profile, "podIPAllocationMode"),
    }
}
