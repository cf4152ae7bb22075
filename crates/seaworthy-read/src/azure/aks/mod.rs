//! An AKS cluster with the defaults of the service, whichever provider spells its settings.

mod outbound;
mod pools;

use std::sync::Arc;

use seaworthy_model::access::Identities;
use seaworthy_model::nodes::{ClusterSetup, minor_version};
use seaworthy_model::range::{self, AZURE_PODS, AZURE_SERVICES};
use seaworthy_model::upgrades::ClusterUpgrades;
use seaworthy_model::{
    Aks, AksMode, Cloud, Cluster, Fact, Gap, Id, Listing, Network, Origin, Platform, Provenance,
    Range, Subject, Subnet,
};

pub(super) use self::outbound::OutboundFields;
use self::outbound::outbound_ports;
pub(crate) use self::pools::complete_pools;
use self::pools::pool;
pub(super) use self::pools::{PoolFields, add_pool};
use super::{ResourceId, traffic};
use crate::field::Field;
use crate::reader::Reader;
use crate::resource::Resource;
use crate::upgrades::windows::{self, StrayWindow};

const AKS: &str = "AKS";
const MANAGED_NETWORK: Range = range::of([10, 224, 0, 0], 12);
const MANAGED_SUBNET: Range = range::of([10, 224, 0, 0], 16);

/// The minor version of Kubernetes from which a cluster that names no plugin gets Overlay.
const OVERLAY_BY_DEFAULT: u32 = 30;

pub(super) struct ClusterFields<'a> {
    pub(super) setup: ClusterSetup,
    pub(super) upgrades: ClusterUpgrades,
    pub(super) version: Field<'a>,
    pub(super) plugin: Field<'a>,
    pub(super) plugin_mode: Field<'a>,
    /// One range, or a list with one for each IP family.
    pub(super) pod_ranges: Field<'a>,
    pub(super) service_ranges: Field<'a>,
    pub(super) dns_address: Field<'a>,
    pub(super) api_subnet: Field<'a>,
    /// The subnets of an Automatic cluster's own nodes.
    pub(super) provisioned_subnets: Vec<Field<'a>>,
    pub(super) outbound: OutboundFields<'a>,
    pub(super) pools: Listing<(Subject, PoolFields<'a>)>,
}

pub(super) fn add_cluster(
    reader: &mut Reader<'_>,
    resource: &Resource<'_>,
    fields: ClusterFields<'_>,
) {
    let subject = reader.subject(resource, &resource.get("name"));
    let mode = mode(&fields);
    let pod_range = pod_range(&fields.pod_ranges, &mode);
    let mut pools = fields.pools.map(|(subject, fields)| pool(reader, subject, &fields));
    let provisioned = fields.provisioned_subnets.iter().filter(|subnet| subnet.is_set());
    let mut provisioned_subnets: Vec<_> =
        provisioned.map(|subnet| reader.azure_subnet(subnet)).collect();
    if pools.is_surely_empty() && provisioned_subnets.is_empty() {
        provisioned_subnets.push(managed_subnet(reader, &subject));
    }
    if let Some(first) = pools.known.first_mut().filter(|first| first.subnets.known.is_empty()) {
        first.subnets = vec![managed_subnet(reader, &subject)].into();
    }
    let services = first_range(&fields.service_ranges);
    let dns_address = match (fields.dns_address.is_set(), fields.service_ranges.is_set()) {
        (true, _) => fields.dns_address.address(),
        (false, true) => None,
        (false, false) => {
            range::host(&AZURE_SERVICES, 10).map(|usual| fields.dns_address.default(usual, AKS))
        }
    };
    let aks = Aks {
        mode,
        provisioned_subnets,
        api_subnet: fields.api_subnet.if_set().map(|subnet| reader.azure_subnet(&subnet)),
        outbound_ports: outbound_ports(reader, &fields.outbound),
        policy: None,
    };
    let cluster = Cluster {
        subject,
        version: fields.version.if_set().map(|version| version.string()),
        platform: Platform::Aks(aks),
        setup: fields.setup,
        upgrades: fields.upgrades,
        connectivity: traffic::connectivity(resource, &fields.outbound.kind),
        pools,
        service_range: Some(
            services.unwrap_or_else(|| fields.service_ranges.default(AZURE_SERVICES, AKS)),
        ),
        pod_range,
        dns_address,
        manifests: Arc::default(),
        identities: Identities::Unstated,
    };
    reader.fragment.clusters.push((cluster_key(&resource.attribute("id")), cluster));
}

pub(super) fn add_window(reader: &mut Reader<'_>, resource: &Resource<'_>, properties: &Field<'_>) {
    let (cluster_key, doubt) = parent(&resource.get("parent_id"));
    let (deployment, mut refusals) = (reader.deployment, Vec::new());
    let window = windows::of_api(resource, properties, &mut refusals);
    reader.fragment.windows.push(StrayWindow { cluster_key, doubt, deployment, window, refusals });
}

/// The key of the cluster that an id names, and why it may be any.
fn parent(id: &Field<'_>) -> (String, Option<Gap>) {
    let visible = id.text().as_ref().and_then(ResourceId::parse).is_some();
    (cluster_key(id), id.gap().filter(|_| !visible))
}

fn cluster_key(id: &Field<'_>) -> String {
    let text = id.text().unwrap_or_else(|| "".into());
    ResourceId::parse(&text).map_or_else(|| text.spelling().into(), |id| id.key())
}

fn mode(fields: &ClusterFields<'_>) -> Fact<AksMode> {
    let has_pod_subnet = fields.pools.known.iter().any(|(_, pool)| pool.pod_subnet.is_set());
    let overlay = || Ok(fields.plugin_mode.keyword_or("")? == "overlay");
    let value = fields.plugin.keyword_or("").and_then(|plugin| match plugin.as_str() {
        "kubenet" => Ok(AksMode::Kubenet),
        "none" => Ok(AksMode::Unmanaged),
        "azure" | "" if overlay()? => Ok(AksMode::Overlay),
        "azure" => Ok(AksMode::Flat),
        "" if has_pod_subnet => Ok(AksMode::Flat),
        "" => {
            let minor = minor_version(&fields.version.keyword_or("")?);
            Ok(if minor.is_some_and(|minor| minor < OVERLAY_BY_DEFAULT) {
                AksMode::Kubenet
            } else {
                AksMode::Overlay
            })
        }
        _ => Err(Gap::needing(
            "the network plugin is not one that this version knows",
            "a newer seaworthy",
        )),
    });
    let default_of = (!fields.plugin.is_set()).then_some(AKS);
    Fact { value, origin: Origin { default_of, ..fields.plugin.origin() } }
}

fn pod_range(field: &Field<'_>, mode: &Fact<AksMode>) -> Option<Fact<Range>> {
    match (mode.get(), first_range(field)) {
        (Ok(mode), _) if !mode.has_pod_range() => None,
        (Err(gap), _) => Some(Fact::unknown(gap, field.origin())),
        (_, Some(written)) => Some(written),
        (Ok(AksMode::Overlay), None) => Some(
            field
                .default(AZURE_PODS, AKS)
                .assuming("Overlay has the same default pod range as kubenet"),
        ),
        (_, None) => Some(field.default(AZURE_PODS, AKS)),
    }
}

fn first_range(field: &Field<'_>) -> Option<Fact<Range>> {
    let Listing { known, more } = field.clone().if_set()?.ranges();
    known.into_iter().next().or_else(|| Some(Fact::unknown(more?, field.origin())))
}

/// The network that AKS makes for a cluster that names no subnet.
fn managed_subnet(reader: &mut Reader<'_>, cluster: &Subject) -> Fact<Id<Subnet>> {
    let origin = Origin { default_of: Some(AKS), ..cluster.origin.clone() };
    let subject = |name: &str| Subject { name: name.into(), ..cluster.clone() };
    let (network, subnet) = (
        Id::of((cluster.deployment, &cluster.address)),
        Id::of((cluster.deployment, &cluster.address)),
    );
    let space = Fact::new(MANAGED_NETWORK, origin.clone())
        .assuming("the network that AKS manages is 10.224.0.0/12");
    let estate = &mut reader.fragment.estate;
    estate.networks.insert(
        network,
        Network {
            subject: subject("aks-vnet"),
            cloud: Some(Cloud::Azure),
            provenance: Provenance::Managed,
            ranges: vec![space].into(),
        },
    );
    let ranges = vec![Fact::new(MANAGED_SUBNET, origin.clone())].into();
    estate.subnets.insert(
        subnet,
        Subnet::plain(subject("aks-subnet"), Provenance::Managed, Ok(network), ranges),
    );
    Fact::new(subnet, origin)
}
