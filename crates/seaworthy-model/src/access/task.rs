//! What clusters do with their identities, and the least that each thing takes.
//!
//! After changing the actions of an AWS task, run `cargo xtask managed-policies`.

use super::Plane;

#[derive(Clone, Copy, Debug)]
pub struct Task {
    /// The least built-in role or managed policy that serves.
    pub role: &'static str,
    /// Those without which it certainly fails. A custom role may need more.
    pub actions: &'static [&'static str],
    pub plane: Plane,
}

const fn task(role: &'static str, actions: &'static [&'static str]) -> Task {
    Task { role, actions, plane: Plane::Control }
}

pub const JOIN_SUBNET: Task = task(
    "Network Contributor",
    &[
        "Microsoft.Network/virtualNetworks/subnets/read",
        "Microsoft.Network/virtualNetworks/subnets/join/action",
    ],
);

pub const WRITE_ROUTES: Task = task(
    "Network Contributor",
    &[
        "Microsoft.Network/routeTables/read",
        "Microsoft.Network/routeTables/write",
        "Microsoft.Network/routeTables/routes/read",
        "Microsoft.Network/routeTables/routes/write",
    ],
);

pub const USE_PUBLIC_ADDRESS: Task = task(
    "Network Contributor",
    &[
        "Microsoft.Network/publicIPAddresses/read",
        "Microsoft.Network/publicIPAddresses/join/action",
    ],
);

pub const WRITE_DNS_ZONE: Task = task(
    "Private DNS Zone Contributor",
    &["Microsoft.Network/privateDnsZones/read", "Microsoft.Network/privateDnsZones/write"],
);

pub const LINK_NETWORK: Task =
    task("Network Contributor", &["Microsoft.Network/virtualNetworks/join/action"]);

pub const ASSIGN_IDENTITY: Task = task(
    "Managed Identity Operator",
    &["Microsoft.ManagedIdentity/userAssignedIdentities/assign/action"],
);

pub const PULL_FROM_ACR: Task =
    task("AcrPull", &["Microsoft.ContainerRegistry/registries/pull/read"]);

pub const READ_REPOSITORY: Task = Task {
    role: "Container Registry Repository Reader",
    actions: &["Microsoft.ContainerRegistry/registries/repositories/content/read"],
    plane: Plane::Data,
};

pub const RUN_CONTROL_PLANE: Task = task(
    "AmazonEKSClusterPolicy",
    &[
        "ec2:DescribeDhcpOptions",
        "ec2:DescribeInstances",
        "ec2:DescribeNetworkInterfaces",
        "ec2:DescribeVpcs",
    ],
);

pub const ADDRESS_WINDOWS_PODS: Task =
    task("AmazonEKSVPCResourceController", &["ec2:AssignPrivateIpAddresses"]);

pub const JOIN_CLUSTER: Task =
    task("AmazonEKSWorkerNodePolicy", &["ec2:DescribeInstances", "eks:DescribeCluster"]);

const ECR_PULL: &[&str] =
    &["ecr:BatchGetImage", "ecr:GetAuthorizationToken", "ecr:GetDownloadUrlForLayer"];

pub const PULL_FROM_ECR: Task = task("AmazonEC2ContainerRegistryPullOnly", ECR_PULL);

pub const PULL_TO_FARGATE: Task = task("AmazonEKSFargatePodExecutionRolePolicy", ECR_PULL);

pub const ADDRESS_PODS: Task = task(
    "AmazonEKS_CNI_Policy",
    &[
        "ec2:AssignPrivateIpAddresses",
        "ec2:AttachNetworkInterface",
        "ec2:CreateNetworkInterface",
        "ec2:DescribeNetworkInterfaces",
    ],
);

/// AWS has no managed policy for it.
pub const ADDRESS_IPV6_PODS: Task = task(
    "a policy like the AmazonEKS_CNI_IPv6_Policy of the EKS guide",
    &["ec2:AssignIpv6Addresses", "ec2:DescribeNetworkInterfaces"],
);

pub const AUTO_COMPUTE: Task =
    task("AmazonEKSComputePolicy", &["ec2:CreateFleet", "ec2:RunInstances"]);

pub const AUTO_NETWORKING: Task = task(
    "AmazonEKSNetworkingPolicy",
    &["ec2:AssignPrivateIpAddresses", "ec2:CreateNetworkInterface"],
);

pub const AUTO_STORAGE: Task =
    task("AmazonEKSBlockStoragePolicy", &["ec2:CreateSnapshot", "ec2:CreateVolume"]);

pub const AUTO_BALANCING: Task = task(
    "AmazonEKSLoadBalancingPolicy",
    &["elasticloadbalancing:CreateLoadBalancer", "elasticloadbalancing:CreateRule"],
);

pub const SERVE_POD_IDENTITY: Task =
    task("AmazonEKSWorkerNodeMinimalPolicy", &["eks-auth:AssumeRoleForPodIdentity"]);

/// The tasks whose actions the table of managed policies is made for.
pub const ON_AWS: &[Task] = &[
    RUN_CONTROL_PLANE,
    ADDRESS_WINDOWS_PODS,
    JOIN_CLUSTER,
    PULL_FROM_ECR,
    PULL_TO_FARGATE,
    ADDRESS_PODS,
    ADDRESS_IPV6_PODS,
    AUTO_COMPUTE,
    AUTO_NETWORKING,
    AUTO_STORAGE,
    AUTO_BALANCING,
    SERVE_POD_IDENTITY,
];
