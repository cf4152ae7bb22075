//! AWS, from the resources of the `aws` provider.

mod access;
mod cluster;
mod existing;
mod groups;
pub(crate) mod launch_template;
mod network;
mod pod_network;
mod tags;
pub(crate) mod traffic;

pub(crate) use access::{ACCESS_TYPES, GRANT_TYPES, read as read_access};
pub(crate) use cluster::{complete_service_range, ranges_by_family};
pub(crate) use groups::surge;
pub(crate) use network::LENDS_TO_PODS;
pub(crate) use pod_network::settings as cni_settings;

use crate::reader::Reader;

pub(crate) const CLUSTER_TYPES: &[&str] =
    &["aws_eks_cluster", "aws_eks_node_group", "aws_autoscaling_group"];

pub(crate) const NETWORK_TYPES: &[&str] =
    &["aws_vpc", "aws_vpc_ipv4_cidr_block_association", "aws_subnet", "aws_vpc_peering_connection"];

/// What matters only beside a cluster.
pub(crate) const OTHER_TYPES: &[&str] = &[
    "aws_ec2_tag",
    "aws_eks_addon",
    "aws_launch_template",
    "aws_launch_configuration",
    "helm_release",
    "kubernetes_env",
    "null_resource",
    "terraform_data",
];

pub(crate) fn read(reader: &mut Reader<'_>) {
    existing::read(reader);
    network::read(reader);
    traffic::read(reader);
    cluster::read(reader);
    groups::read(reader);
    reader.fragment.pod_networks = pod_network::for_other_roots(reader);
}
