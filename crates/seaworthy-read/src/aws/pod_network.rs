//! How pods of an EKS cluster get addresses: the VPC CNI's settings, or signs that they are set
//! somewhere that cannot be followed.

use seaworthy_model::{Fact, Gap, Id, PodNetwork, Subnet, VpcCni};
use seaworthy_terraform::Text;

use crate::field::Field;
use crate::nodes::mentions;
use crate::reader::{Reader, printable};
use crate::resource::Resource;

const OTHER_PLUGINS: [&str; 5] = ["cilium", "calico", "tigera", "weave", "flannel"];

pub(super) fn read(reader: &Reader<'_>, cluster: &Resource<'_>) -> Fact<PodNetwork> {
    let unfollowed = |reason: String| {
        Fact::unknown(
            Gap::needing(reason, "the CNI's settings in an aws_eks_addon"),
            cluster.body.origin(),
        )
    };
    let replaced = reader.managed("helm_release").find(|release| {
        mentions(&release.get("chart"), &OTHER_PLUGINS)
            || mentions(&release.get("chart"), &["aws-vpc-cni"])
    });
    let patched = || {
        reader
            .managed("kubernetes_env")
            .find(|patch| mentions(&patch.block("metadata").get("name"), &["aws-node"]))
    };
    let scripted = || {
        reader.managed("null_resource").chain(reader.managed("terraform_data")).find(|script| {
            // Provisioners are not evaluated, so their file's text is all there is to go by.
            let header = script.body.value().and_then(|own| own.origin.span());
            header.is_some_and(|span| {
                reader.site.sources.file(span.file()).text().contains("aws-node")
            })
        })
    };
    if let Some(resource) = replaced.or_else(patched).or_else(scripted) {
        return unfollowed(format!("{} may change how pods get addresses", resource.address));
    }
    match addon(reader, cluster) {
        Some(addon) => of_addon(addon),
        None => match cluster.get("bootstrap_self_managed_addons").flag_or(true) {
            Ok(false) => unfollowed("the cluster is created without the VPC CNI".into()),
            known => cluster
                .body
                .default((), "EKS")
                .and_then(|()| known.map(|_| PodNetwork::VpcCni(VpcCni::default()))),
        },
    }
}

/// From the environment of the `aws-node` container.
pub(crate) fn settings(env: &Field<'_>) -> Result<PodNetwork, Gap> {
    let custom = env.get("AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG").flag_or(false)?;
    let network = if custom { PodNetwork::Custom } else { PodNetwork::VpcCni };
    let target = |name| env.get(name).if_set().map(|set| set.count().value).transpose();
    Ok(network(VpcCni {
        prefix_delegation: env.get("ENABLE_PREFIX_DELEGATION").flag_or(false)?,
        warm_interfaces: target("WARM_ENI_TARGET")?,
        warm_addresses: target("WARM_IP_TARGET")?,
        minimum_addresses: target("MINIMUM_IP_TARGET")?,
        warm_prefixes: target("WARM_PREFIX_TARGET")?,
        ignores_tagged_subnets: !env.get("ENABLE_SUBNET_DISCOVERY").flag_or(true)?,
    }))
}

/// The pod subnets of the `ENIConfig` objects that the add-on makes by itself.
pub(super) fn subnets(reader: &mut Reader<'_>, cluster: &Resource<'_>) -> Vec<Fact<Id<Subnet>>> {
    let Some(addon) = addon(reader, cluster) else { return Vec::new() };
    let by_zone = addon.get("configuration_values").decoded().get("eniConfig").get("subnets");
    by_zone
        .members()
        .iter()
        .flat_map(|(_, config)| reader.aws_subnets(&config.get("id")).known)
        .collect()
}

fn addon<'a>(reader: &Reader<'a>, cluster: &Resource<'_>) -> Option<&'a Resource<'a>> {
    let may_equal = |field: Field<'_>, wanted: Option<Text>| {
        field
            .text()
            .zip(wanted)
            .is_some_and(|(own, wanted)| !matches!(own.equals(&wanted), Ok(false)))
    };
    reader.managed("aws_eks_addon").find(|addon| {
        may_equal(addon.get("addon_name"), Some("vpc-cni".into()))
            && may_equal(addon.get("cluster_name"), cluster.get("name").text())
    })
}

fn of_addon(addon: &Resource<'_>) -> Fact<PodNetwork> {
    let values = addon.get("configuration_values");
    let settings =
        values.clone().if_set().map_or(Ok(PodNetwork::VpcCni(VpcCni::default())), |set| {
            settings(&set.decoded().get("env"))
        });
    Fact { value: addon.uncertainty.clone().map_or(settings, Err), origin: values.origin() }
}

/// The settings of add-ons in a root without a cluster, each with the name of the one it is for.
pub(super) fn for_other_roots(reader: &Reader<'_>) -> Vec<(String, Fact<PodNetwork>)> {
    let addons = reader
        .managed("aws_eks_addon")
        .filter(|addon| printable(&addon.get("addon_name")) == Some("vpc-cni"));
    let named = addons.filter_map(|addon| {
        Some((addon.get("cluster_name").text()?.spelling().to_owned(), of_addon(addon)))
    });
    if reader.fragment.clusters.is_empty() { named.collect() } else { Vec::new() }
}
