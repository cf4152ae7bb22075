//! The words for a call, and for its failure.

use seaworthy_model::Gap;
use seaworthy_snapshot::{Call, Cause, Failure};

pub(super) fn gap_of(call: Call, of: &str, failure: &Failure) -> Gap {
    let name = of.rsplit('/').next().unwrap_or(of);
    let what = match call {
        Call::KubernetesObjects => format!("the cluster's {of}"),
        _ if name.is_empty() || call == Call::KubernetesEvents => noun(call).into(),
        _ => format!("{} ({name})", noun(call)),
    };
    let Failure { cause, message, permission } = failure;
    let reason = match cause {
        Cause::Refused => format!("reading {what} was refused"),
        _ => format!("reading {what} did not succeed ({cause}: {message})"),
    };
    let need = match cause {
        _ if call == Call::AzureServicePrincipal => format!(
            "the object id, which `az ad sp show --id {} --query id` prints: take a snapshot with \
             the permission {permission}",
            seaworthy_model::shell_word(of)
        ),
        Cause::Refused => format!("a snapshot that is taken with the permission {permission}"),
        _ => format!("a new snapshot, taken with the permission {permission}"),
    };
    Gap::needing(reason, need)
}

pub(super) fn noun(call: Call) -> &'static str {
    match call {
        Call::AksCluster | Call::EksCluster => "the cluster",
        Call::AksPools | Call::EksNodegroups => "the node pools",
        Call::AksMaintenance => "the maintenance windows",
        Call::AzureNetworks | Call::Ec2Vpc => "the network",
        Call::AzureSecurityGroup | Call::Ec2SecurityGroups => "the security groups",
        Call::AzureRouteTable | Call::Ec2RouteTables => "the routes",
        Call::AzureNatGateway | Call::Ec2NatGateways => "the NAT gateways",
        Call::AzureRegistries => "the container registries",
        Call::AzureRoleAssignments => "the role assignments",
        Call::AzureHeldRoles => "the roles that are held through groups",
        Call::AzureRoleDefinition | Call::IamRole => "the role",
        Call::AzureServicePrincipal => "the service principal",
        Call::AzurePolicyAssignments => "the policy assignments",
        Call::AzurePolicyExemptions => "the policy exemptions",
        Call::EksAddons => "the add-ons",
        Call::EksPodIdentities => "the pod identity associations",
        Call::EksFargateProfiles => "the Fargate profiles",
        Call::Ec2LaunchTemplate => "the launch template",
        Call::Ec2VpcAttributes | Call::Ec2DhcpOptions => "the DNS settings of the VPC",
        Call::Ec2Subnets => "the subnets",
        Call::Ec2NetworkAcls => "the network ACLs",
        Call::Ec2VpcEndpoints => "the VPC endpoints",
        Call::Ec2Peerings => "the peerings",
        Call::IamAttachedPolicies | Call::IamInlinePolicies => "the policies of the role",
        Call::IamPolicy => "the policy",
        Call::KubernetesVersion => "the Kubernetes version",
        Call::KubernetesObjects => "the Kubernetes objects",
        Call::KubernetesEvents => "the events",
        Call::KubernetesNodes => "the nodes",
        Call::KubernetesPods => "the pods",
        Call::AksUpgradeProfile | Call::AksPoolUpgradeProfile | Call::EksRecommendedRelease => {
            "the upgrades on offer"
        }
        Call::AksPoolSnapshots => "the node pool snapshots",
        Call::AksSafeguards => "Deployment Safeguards",
        Call::AzurePolicyDefinition => "the policy definition",
        Call::AzureSubnetUsage => "the free addresses of the network",
        Call::AzurePublicAddresses => "the public addresses",
        Call::AzureActivityLog | Call::EksUpdates => "the history",
        Call::Ec2Image => "the machine image",
        Call::Ec2LaunchTemplateVersions => "the versions of the launch template",
        Call::Ec2InternetGateways => "the internet gateways",
        Call::IamOidcProviders => "the OIDC providers",
    }
}
