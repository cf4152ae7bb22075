//! The node roles that eksctl creates from a list of the user's, which replaces its own.

use seaworthy_model::access::{
    CniRole, EksRoles, Grant, Identities, NodeRole, Policy, Principal, Term, task,
};
use seaworthy_model::{Fact, Gap, Subject};

use super::EKSCTL;
use crate::access::{each, iam};
use crate::field::Field;
use crate::reader::Reader;

/// What gives an add-on a role of its own.
const ADDON_KEYS: [&str; 5] = [
    "attachPolicy",
    "attachPolicyARNs",
    "podIdentityAssociations",
    "serviceAccountRoleARN",
    "useDefaultPodIdentityAssociations",
];

pub(super) fn of_cluster(config: &Field<'_>) -> Identities {
    let iam = config.get("iam");
    let is = |field: Field<'_>, name| field.keyword_or("").ok().is_none_or(|own| own == name);
    let by_addon = each(&config.get("addons")).iter().any(|addon| {
        is(addon.get("name"), "vpc-cni") && ADDON_KEYS.iter().any(|key| addon.get(key).is_set())
    });
    let by_association = each(&iam.get("podIdentityAssociations"))
        .iter()
        .any(|own| is(own.get("serviceAccountName"), "aws-node"));
    let switches =
        [iam.get("withOIDC"), config.get("addonsConfig").get("autoApplyPodIdentityAssociations")];
    let has_own = switches.iter().any(|own| own.flag_or(false) != Ok(false));
    let cni = if has_own || by_addon || by_association { CniRole::Own } else { CniRole::OfTheNode };
    let ipv6 = super::is_ipv6(config) == Ok(true);
    Identities::Eks(Box::new(EksRoles { uses: Vec::new(), cni, ipv6 }))
}

/// Nothing where eksctl chooses the policies, and so chooses right.
pub(super) fn of_group(
    reader: &mut Reader<'_>,
    group: &Field<'_>,
    subject: &Subject,
    is_managed: bool,
) -> Option<NodeRole> {
    let (settings, family) = (group.get("iam"), group.get("amiFamily"));
    let windows = family.keyword_or("").map(|own| own.starts_with("windows"));
    let windows = Fact { value: windows, origin: family.origin() };
    if let Some(role) =
        settings.get("instanceRoleARN").or(settings.get("instanceProfileARN")).if_set()
    {
        return Some(NodeRole { role: reader.term(&role), windows });
    }
    let listed = settings.get("attachPolicyARNs");
    let mut policies: Vec<_> =
        each(&listed).iter().map(|arn| iam::managed_policy(arn, &subject.address)).collect();
    if policies.is_empty() {
        return None;
    }
    let extras = settings.get("withAddonPolicies");
    let has = |extra| extras.get(extra).flag_or(false) != Ok(false);
    if !is_managed || has("imageBuilder") {
        let pull = Policy::managed_by_aws(task::PULL_FROM_ECR.role);
        policies.extend(pull.map(|policy| listed.default(policy, EKSCTL)));
    }
    policies
        .extend(settings.get("attachPolicy").if_set().map(|own| iam::policy("attachPolicy", &own)));
    let id = format!("{}:{}", reader.deployment.0, subject.address);
    let role = Fact::new(Term::from(id.as_str()), listed.origin());
    let subject = Subject { origin: listed.origin(), ..subject.clone() };
    let access = &mut reader.fragment.estate.access;
    access.grants.extend(policies.into_iter().map(|policy| Grant {
        subject: subject.clone(),
        principal: role.clone(),
        scope: None,
        policy,
    }));
    let mesh = || Gap::needing("the App Mesh policy of eksctl is not followed", "its document");
    access.principals.push(Principal {
        subject,
        id: id.as_str().into(),
        more: (has("appMesh") || has("appMeshPreview")).then(mesh),
        trust: None,
        cni_switch: None,
        boundary: None,
    });
    Some(NodeRole { role, windows })
}
