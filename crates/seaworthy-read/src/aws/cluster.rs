use std::sync::Arc;

use seaworthy_model::access::Identities;
use seaworthy_model::kubernetes::Manifests;
use seaworthy_model::range::{EKS_SERVICES, PRIVATE};
use seaworthy_model::{
    Cluster, Eks, Estate, Fact, Gap, Listing, Need, Origin, Platform, PodNetwork, Range,
};

use super::{pod_network, traffic};
use crate::field::Field;
use crate::reader::Reader;
use crate::{nodes, upgrades};

const EKS: &str = "EKS";

pub(super) fn read(reader: &mut Reader<'_>) {
    for resource in reader.managed("aws_eks_cluster") {
        let settings = resource.block("kubernetes_network_config");
        let (family, services) = (settings.get("ip_family"), settings.get("service_ipv4_cidr"));
        let (service_range, pod_network) =
            ranges_by_family(&family, &services, || pod_network::read(reader, resource));
        let subnets = reader.aws_subnets(&resource.block("vpc_config").get("subnet_ids"));
        let name = resource.get("name");
        let cluster = Cluster {
            subject: reader.subject(resource, &name),
            version: resource.get("version").if_set().map(|version| version.string()),
            platform: Platform::Eks(Eks { subnets, pod_network }),
            setup: nodes::eks::cluster(reader, resource),
            upgrades: upgrades::eks::cluster(&resource.body),
            pools: Listing::default(),
            connectivity: traffic::connectivity(reader, resource),
            service_range,
            pod_range: None,
            dns_address: None,
            manifests: Arc::new(Manifests {
                pod_subnets: pod_network::subnets(reader, resource),
                ..Manifests::default()
            }),
            identities: Identities::Unstated,
        };
        let key = name.text().map(|name| name.spelling().to_owned()).unwrap_or_default();
        reader.fragment.clusters.push((key, cluster));
    }
}

/// The service range and the pods' network, both of which IPv6 takes over.
pub(crate) fn ranges_by_family(
    family: &Field<'_>,
    services: &Field<'_>,
    pod_network: impl FnOnce() -> Fact<PodNetwork>,
) -> (Option<Fact<Range>>, Fact<PodNetwork>) {
    match family.keyword_or("ipv4") {
        Ok(own) if own == "ipv6" => (None, Fact::new(PodNetwork::Ipv6, family.origin())),
        Ok(_) if services.is_set() => (services.range(), pod_network()),
        Ok(_) => (Some(pending_service_range(services.origin())), pod_network()),
        Err(gap) => {
            (Some(Fact::unknown(gap.clone(), family.origin())), Fact::unknown(gap, family.origin()))
        }
    }
}

/// The service range that EKS will choose, which waits for the VPC to be known.
fn pending_service_range(origin: Origin) -> Fact<Range> {
    let gap = Gap::new("EKS chooses the service range by the VPC's block", Need::Plan);
    Fact::unknown(gap, Origin { default_of: Some(EKS), ..origin })
}

pub(crate) fn complete_service_range(estate: &Estate, cluster: &mut Cluster) {
    if cluster.service_range.as_ref().is_none_or(|range| range.origin.default_of != Some(EKS)) {
        return;
    }
    let chosen = estate.network_of(cluster).and_then(|network| {
        let blocks = estate[network].ranges.values()?;
        Ok(EKS_SERVICES[usize::from(!blocks.iter().any(|block| PRIVATE[0].contains(*block)))])
    });
    cluster.service_range = cluster.service_range.take().map(|range| {
        Fact { value: chosen, ..range }.assuming(
            "EKS takes 172.20.0.0/16 for a VPC in 10.0.0.0/8, and otherwise 10.100.0.0/16",
        )
    });
}
