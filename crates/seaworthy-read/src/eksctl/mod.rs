//! The `ClusterConfig` of eksctl.

mod file;
mod groups;
mod roles;
mod traffic;
mod vpc;

use std::sync::Arc;

pub(crate) use file::{configs, is_promising};
use seaworthy_model::{Cluster, Eks, Fact, Gap, Listing, Platform, PodNetwork, VpcCni};

use self::traffic::Stack;
use self::vpc::Vpc;
use crate::field::Field;
use crate::reader::{Reader, printable};
use crate::{aws, nodes, upgrades};

const EKSCTL: &str = "eksctl";

pub(crate) fn read(reader: &mut Reader<'_>, config: &Field<'_>) {
    let metadata = config.get("metadata");
    let name = metadata.get("name");
    let address = printable(&name)
        .map_or_else(|| "ClusterConfig".into(), |name| format!("ClusterConfig {name}"));
    let subject = reader.subject_at(address, config, &name);
    let vpc = Vpc::read(reader, config, &subject);
    let stack = Stack::read(reader, config, &subject);

    let settings = config.get("kubernetesNetworkConfig");
    let (family, services) = (settings.get("ipFamily"), settings.get("serviceIPv4CIDR"));
    let (service_range, pod_network) =
        aws::ranges_by_family(&family, &services, || pod_network(config));
    let cluster = Cluster {
        version: version(&metadata.get("version")),
        platform: Platform::Eks(Eks { subnets: vpc.control_plane(reader, config), pod_network }),
        setup: nodes::eksctl::cluster(reader, config),
        upgrades: upgrades::eks::eksctl_cluster(config),
        pools: groups::read(reader, config, &vpc, &stack),
        connectivity: stack.into_connectivity(),
        service_range,
        pod_range: None,
        dns_address: None,
        manifests: Arc::default(),
        identities: roles::of_cluster(config),
        subject,
    };
    reader.fragment.clusters.push((printable(&name).unwrap_or_default().into(), cluster));
}

/// Nothing for the words that leave the choice to eksctl.
fn version(written: &Field<'_>) -> Option<Fact<String>> {
    let chosen = matches!(written.keyword_or("auto").as_deref(), Ok("auto" | "default" | "latest"));
    // EKS began with 1.10, so a shorter one is a number that has lost its zero.
    let whole = |text: &str| match text.strip_prefix("1.") {
        Some(minor) if minor.len() == 1 => Err(format!("this reads as {text}; put it in quotes")),
        _ => Ok(text.to_owned()),
    };
    (!chosen).then(|| written.parsed(whole))
}

fn is_ipv6(config: &Field<'_>) -> Result<bool, Gap> {
    Ok(config.get("kubernetesNetworkConfig").get("ipFamily").keyword_or("ipv4")? == "ipv6")
}

fn is_auto_mode(config: &Field<'_>) -> Result<bool, Gap> {
    config.get("autoModeConfig").get("enabled").flag_or(false)
}

fn is_on_an_outpost(config: &Field<'_>) -> bool {
    config.get("outpost").get("controlPlaneOutpostARN").is_set()
}

fn pod_network(config: &Field<'_>) -> Fact<PodNetwork> {
    let usual = PodNetwork::VpcCni(VpcCni::default());
    let Listing { known: addons, more } = config.get("addons").items();
    let named = |addon: &&Field<'_>| addon.get("name").keyword_or("").as_deref() == Ok("vpc-cni");
    if let Some(addon) = addons.iter().find(named) {
        let values = addon.get("configurationValues");
        let value = values
            .clone()
            .if_set()
            .map_or(Ok(usual), |set| aws::cni_settings(&set.decoded().get("env")));
        return Fact { value, origin: values.origin() };
    }
    config.default((), EKSCTL).and_then(|()| {
        more.or_else(|| addons.iter().find_map(|addon| addon.get("name").gap()))
            .map_or(Ok(()), Err)?;
        let disabled = config.get("addonsConfig").get("disableDefaultAddons").flag_or(false)?;
        if disabled || is_auto_mode(config)? {
            let reason = "the cluster is created without the VPC CNI";
            return Err(Gap::needing(reason, "vpc-cni among its addons"));
        }
        Ok(usual)
    })
}
