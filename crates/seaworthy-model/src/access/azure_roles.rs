//! Azure's built-in roles, with those of their actions that clusters need.

use super::task::{ASSIGN_IDENTITY, PULL_FROM_ACR, READ_REPOSITORY};
use super::{Plane, Policy, Statement};

/// The name, the id and the actions.
const ROLES: &[(&str, &str, &[&str])] = &[
    ("AcrPull", "7f951dda-4ed3-4680-a7ca-43fe172d538d", PULL_FROM_ACR.actions),
    ("AcrPush", "8311e382-0749-4cb8-b61a-304f252e45ec", PULL_FROM_ACR.actions),
    ("Contributor", "b24988ac-6180-42a0-ab88-20f7382dd24c", &["*"]),
    ("Managed Identity Operator", "f1a07417-d97a-45cb-824c-7a7467783830", ASSIGN_IDENTITY.actions),
    ("Network Contributor", "4d97b98b-1d4f-4787-a291-c67834d212e7", &["Microsoft.Network/*"]),
    ("Owner", "8e3af657-a8ff-443c-a75c-2fe8c4bcb635", &["*"]),
    (
        "Private DNS Zone Contributor",
        "b12aa53e-6015-4669-85d0-8515ebb3ae7f",
        &["Microsoft.Network/privateDnsZones/*", "Microsoft.Network/virtualNetworks/join/action"],
    ),
    ("Reader", "acdd72a7-3385-48ef-bd42-f606fba81ae7", &["*/read"]),
    ("User Access Administrator", "18d7d88d-d35e-4fb5-a5c3-7773c20a72d9", &["*/read"]),
];

const REPOSITORY_ROLES: [&str; 3] = [
    "Container Registry Repository Contributor",
    "Container Registry Repository Reader",
    "Container Registry Repository Writer",
];

/// Roles that are often given to a cluster's identities, and have none of those actions.
const UNRELATED_ROLES: &[&str] = &[
    "AcrDelete",
    "Azure Kubernetes Service Cluster Admin Role",
    "Azure Kubernetes Service Cluster User Role",
    "Azure Kubernetes Service RBAC Admin",
    "Azure Kubernetes Service RBAC Cluster Admin",
    "Azure Kubernetes Service RBAC Reader",
    "Azure Kubernetes Service RBAC Writer",
    "DNS Zone Contributor",
    "Key Vault Administrator",
    "Key Vault Crypto Service Encryption User",
    "Key Vault Crypto User",
    "Key Vault Secrets Officer",
    "Key Vault Secrets User",
    "Managed Identity Contributor",
    "Monitoring Metrics Publisher",
    "Storage Blob Data Contributor",
    "Storage Blob Data Owner",
    "Storage Blob Data Reader",
];

impl Policy {
    /// By its name or its GUID. Nothing for any other role, which says nothing against it.
    pub fn built_into_azure(role: &str) -> Option<Self> {
        let is = |own: &str| own.eq_ignore_ascii_case(role);
        let named = |names: &[&'static str]| names.iter().copied().find(|name| is(name));
        let listed = ROLES.iter().find(|(name, id, _)| is(name) || is(id));
        let (name, plane, actions) = (listed.map(|(name, _, own)| (*name, Plane::Control, *own)))
            .or_else(|| Some((named(&REPOSITORY_ROLES)?, Plane::Data, READ_REPOSITORY.actions)))
            .or_else(|| Some((named(UNRELATED_ROLES)?, Plane::Control, &[])))?;
        let statements = vec![Statement::allowing(plane, actions.iter().copied())];
        Some(Self { name: name.into(), statements: statements.into() })
    }
}
