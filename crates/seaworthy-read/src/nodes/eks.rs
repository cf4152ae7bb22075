//! The settings of an EKS cluster, and what its groups need to know of their deployment.

use seaworthy_model::nodes::{AutoMode, ClusterSetup, EksSetup};
use seaworthy_model::{Gap, Subject};
use seaworthy_terraform::{Mode, Text};

use super::image::{self, Lookup};
use super::marks::made_by;
use super::plugin::Installers;
use super::{controllers, keyword, mentions};
use crate::field::Field;
use crate::reader::Reader;
use crate::resource::Resource;
use crate::terraform::absence;
use crate::user_data::KnownCluster;

pub(super) const EKS: &str = "EKS";
const CLUSTER: &str = "aws_eks_cluster";

/// What all groups of a deployment are read against.
pub(crate) struct Surroundings<'a> {
    pub(super) clusters: Vec<KnownCluster>,
    pub(super) images: Vec<Lookup>,
    pub(super) installers: Installers<'a>,
}

impl<'a> Surroundings<'a> {
    pub(crate) fn of(reader: &Reader<'a>) -> Self {
        let data = data_sources(reader, |kind| kind == CLUSTER || image::TYPES.contains(&kind));
        let looked_up = data.iter().filter(|source| source.kind == CLUSTER);
        Self {
            clusters: reader.managed(CLUSTER).chain(looked_up).filter_map(known_cluster).collect(),
            images: data.iter().filter_map(Lookup::of).collect(),
            installers: Installers::of(reader),
        }
    }
}

pub(crate) fn data_sources<'a>(reader: &Reader<'a>, wanted: fn(&str) -> bool) -> Vec<Resource<'a>> {
    let Some(evaluator) = reader.site.evaluator else {
        let listed = reader.resources.iter();
        return listed.filter(|own| own.mode == Mode::Data && wanted(&own.kind)).cloned().collect();
    };
    let instances = evaluator.instances(|mode, kind| mode == Mode::Data && wanted(kind));
    instances.iter().map(|instance| Resource::of(reader.site, instance)).collect()
}

fn known_cluster(cluster: &Resource<'_>) -> Option<KnownCluster> {
    let first = |name| {
        let first = cluster.attribute(name).items().known.into_iter().next();
        first.unwrap_or_else(|| cluster.body.with(None))
    };
    let authority = first("certificate_authority").attribute("data");
    let network = first("kubernetes_network_config");
    let ranges = ["service_ipv4_cidr", "service_ipv6_cidr"].map(|name| network.attribute(name));
    Some(KnownCluster {
        name: cluster.get("name").text()?,
        has_sensitive_name: cluster.get("name").origin().sensitive,
        credentials: [cluster.attribute("endpoint"), authority]
            .iter()
            .filter_map(Field::text)
            .collect(),
        service_ranges: ranges.iter().filter_map(Field::text).collect(),
    })
}

/// The resources of a type that name a cluster, each with the reason why it may not be its own.
pub(super) fn belonging<'a>(
    reader: &Reader<'a>,
    kind: &'a str,
    cluster: &Text,
) -> Vec<(&'a Resource<'a>, Option<Gap>)> {
    let named = reader.managed(kind).filter_map(|resource| {
        let doubt = match resource.get("cluster_name").text()?.equals(cluster) {
            Ok(true) => None,
            Ok(false) => return None,
            Err(hole) => Some(reader.site.gap(hole)),
        };
        Some((resource, resource.uncertainty.clone().or(doubt)))
    });
    named.collect()
}

/// Why a module that is not installed may add to a cluster what one of `words` names.
pub(super) fn missing_module(reader: &Reader<'_>, words: &[&str]) -> Option<Gap> {
    let missing = reader.site.evaluator?.missing_modules().into_iter().find(|module| {
        let names =
            [&module.label(), &module.subfolder, &module.call_name].map(|own| own.to_lowercase());
        names.iter().any(|name| words.iter().any(|word| name.contains(word)))
    });
    missing.as_ref().map(absence)
}

/// Karpenter is often installed by other means, but its role and tags are seldom elsewhere.
fn other_nodes(reader: &Reader<'_>, cluster: &Resource<'_>) -> Option<Gap> {
    const KARPENTER: &str = "karpenter";
    let tells_of_it = |own: &Resource<'_>| {
        own.address.contains(KARPENTER)
            || (own.kind == "helm_release" && mentions(&own.get("chart"), &[KARPENTER]))
            || (matches!(own.kind.as_str(), "aws_subnet" | "aws_security_group" | CLUSTER)
                && own.get("tags").members().iter().any(|(key, _)| key.contains(KARPENTER)))
    };
    if reader.resources.iter().any(tells_of_it) {
        Some(made_by("Karpenter"))
    } else if cluster.block("remote_network_config").is_set() {
        Some(made_by("a remote network"))
    } else {
        missing_module(reader, &[KARPENTER])
            .or_else(|| reader.unseen_modules.given(|own| own.contains(KARPENTER)))
            .or_else(|| reader.managed("helm_release").find_map(|own| own.get("chart").gap()))
    }
}

pub(crate) fn cluster(reader: &Reader<'_>, resource: &Resource<'_>) -> ClusterSetup {
    let name = resource.get("name").text().unwrap_or_else(|| "".into());
    let (vpc, network) =
        (resource.block("vpc_config"), resource.block("kubernetes_network_config"));
    let enabled = |block: Field<'_>| block.get("enabled").flag_or_default(false, EKS);
    let mode = resource.block("access_config").get("authentication_mode");
    let entries =
        belonging(reader, "aws_eks_access_entry", &name).into_iter().map(|(entry, doubt)| {
            Subject { uncertainty: doubt, ..reader.subject(entry, &entry.body.with(None)) }
        });
    let profiles = belonging(reader, "aws_eks_fargate_profile", &name);
    let doubt = profiles.iter().find_map(|(_, doubt)| doubt.clone());
    ClusterSetup::Eks(Box::new(EksSetup {
        public_endpoint: vpc.get("endpoint_public_access").flag_or_default(true, EKS),
        private_endpoint: vpc.get("endpoint_private_access").flag_or_default(false, EKS),
        public_ranges: vpc.get("public_access_cidrs").ranges(),
        ipv6: keyword(&network.get("ip_family")).map(|family| family == "ipv6"),
        default_addons: resource
            .get("bootstrap_self_managed_addons")
            .flag_or_default(true, "the provider"),
        has_plugin: Installers::of(reader).serve(&name),
        auto_mode: AutoMode {
            compute: enabled(resource.block("compute_config")),
            block_storage: enabled(resource.block("storage_config").block("block_storage")),
            load_balancing: enabled(network.block("elastic_load_balancing")),
        },
        accepts_access_entries: if mode.is_set() {
            keyword(&mode).map(|mode| mode != "config_map")
        } else {
            mode.default(false, EKS)
        },
        access_entries: entries.collect(),
        has_fargate: if profiles.iter().any(|(_, doubt)| doubt.is_none()) {
            Ok(true)
        } else {
            doubt.or_else(|| missing_module(reader, &["fargate", "node"])).map_or(Ok(false), Err)
        },
        other_nodes: other_nodes(reader, resource),
        metadata_clients: controllers::read(reader, &name),
    }))
}
