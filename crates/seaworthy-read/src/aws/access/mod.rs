//! IAM roles, their policies, and what a cluster uses them for.

mod roles;
mod uses;

use crate::access::Unseen;
use crate::reader::Reader;

pub(crate) const GRANT_TYPES: &[&str] = &[
    "aws_iam_policy_attachment",
    "aws_iam_role",
    "aws_iam_role_policy",
    "aws_iam_role_policy_attachment",
    "aws_iam_role_policy_attachments_exclusive",
    "awscc_iam_role_policy",
];

pub(crate) const ACCESS_TYPES: &[&str] = &[
    "aws_eks_fargate_profile",
    "aws_eks_pod_identity_association",
    "aws_iam_instance_profile",
    "aws_iam_policy",
    "kubernetes_annotations",
];

pub(crate) fn read(reader: &mut Reader<'_>, unseen: &Unseen) {
    let iam = roles::Iam::of(reader, unseen);
    let clusters = reader.managed("aws_eks_cluster");
    let clusters: Vec<_> = clusters.map(|own| (own, uses::of_cluster(&iam, own))).collect();
    let (access, mut groups) = (iam.access(), uses::of_groups(&iam));
    reader.fragment.estate.access.absorb(access);
    for (resource, identities) in clusters {
        if let Some(cluster) = reader.cluster_of(resource) {
            cluster.identities = identities;
        }
    }
    for stray in &mut reader.fragment.pools {
        stray.pool.role = groups.remove(&stray.pool.subject.address);
    }
}
