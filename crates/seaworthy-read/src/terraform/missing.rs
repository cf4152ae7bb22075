//! What a module that is not on disk is probably for. This decides only how loudly it is missed.

use seaworthy_model::{Gap, Need};
use seaworthy_terraform::{MissingModule, Package};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    Cluster,
    Network,
    Other,
}

const CLUSTER_WORDS: &[&str] = &["aks", "cluster", "eks", "k8s", "kubernetes", "managedcluster"];
const NETWORK_WORDS: &[&str] =
    &["cidr", "network", "networking", "subnet", "subnets", "virtualnetwork", "vnet", "vpc"];

/// Words that make a module an accessory of a cluster or a network.
const ACCESSORY_WORDS: &[&str] = &[
    "addon",
    "addons",
    "auth",
    "autoscaler",
    "csi",
    "dns",
    "endpoints",
    "firewall",
    "iam",
    "identity",
    "irsa",
    "karpenter",
    "log",
    "logs",
    "role",
    "teams",
];

pub(crate) fn purpose(module: &MissingModule) -> Purpose {
    let name = match &module.package {
        Package::Registry(address) => address.rsplit('/').nth(1),
        Package::Git { path, .. } | Package::Other(path) => path.rsplit('/').next(),
    };
    let names =
        [name.unwrap_or_default(), &module.subfolder, &module.call_name].join(" ").to_lowercase();
    let has = |words: &[&str]| {
        names.split(|letter: char| !letter.is_alphanumeric()).any(|word| words.contains(&word))
    };
    let sized_like_a_cluster = module
        .arguments
        .iter()
        .any(|name| name.contains("node_pool") || name.contains("node_groups"));
    match (has(ACCESSORY_WORDS), has(CLUSTER_WORDS), has(NETWORK_WORDS)) {
        _ if sized_like_a_cluster => Purpose::Cluster,
        (false, _, true) => Purpose::Network,
        (false, true, _) => Purpose::Cluster,
        _ => Purpose::Other,
    }
}

pub(crate) fn absence(module: &MissingModule) -> Gap {
    Gap::new(format!("module {} is not installed", module.label()), Need::Modules)
}
