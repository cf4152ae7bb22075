use rustc_hash::FxHashMap;
use seaworthy_model::access::{CniRole, EksRoles, Identities, NodeRole, Purpose, RoleUse};
use seaworthy_model::answer::{Answer, all, any, unless};
use seaworthy_model::{Fact, Gap};

use super::roles::Iam;
use crate::access::each;
use crate::aws::launch_template;
use crate::field::Field;
use crate::resource::Resource;

const CNI_ACCOUNT: &str = "aws-node";

pub(super) fn of_cluster(iam: &Iam<'_, '_>, cluster: &Resource<'_>) -> Identities {
    // The control plane of a local cluster runs on instances, and has other needs.
    if cluster.block("outpost_config").is_set() {
        return Identities::Unstated;
    }
    let mut uses = Vec::new();
    let mut add = |purpose, role: Field<'_>, applies: Answer| {
        if role.is_set() && applies != Ok(false) {
            uses.push(RoleUse { purpose, role: iam.role(&role), uncertainty: applies.err() });
        }
    };
    let compute = cluster.block("compute_config");
    let auto_mode = compute.get("enabled").flag_or(false);
    add(Purpose::Cluster, cluster.get("role_arn"), Ok(true));
    add(Purpose::AutoModeCluster, cluster.get("role_arn"), auto_mode.clone());
    add(Purpose::AutoModeNodes, compute.get("node_role_arn"), auto_mode);

    let name = iam.reader.term(&cluster.get("name"));
    let is = |field: Field<'_>, wanted: &str| iam.reader.term(&field).get()?.equals(&wanted.into());
    let belongs = |part: &Resource<'_>| {
        let own = iam.reader.term(&part.get("cluster_name"));
        let named = own.get().and_then(|own| own.equals(name.get()?));
        all([named, unless(part.uncertainty.as_ref())])
    };
    for profile in iam.reader.managed("aws_eks_fargate_profile") {
        add(Purpose::Fargate, profile.get("pod_execution_role_arn"), belongs(profile));
    }
    for addon in iam.reader.managed("aws_eks_addon") {
        let applies = all([belongs(addon), is(addon.get("addon_name"), "vpc-cni")]);
        add(Purpose::CniByServiceAccount, addon.get("service_account_role_arn"), applies.clone());
        for association in each(&addon.get("pod_identity_association")) {
            add(Purpose::CniByPodIdentity, association.get("role_arn"), applies.clone());
        }
    }
    for link in iam.reader.managed("aws_eks_pod_identity_association") {
        let applies = all([belongs(link), is(link.get("service_account"), CNI_ACCOUNT)]);
        add(Purpose::CniByPodIdentity, link.get("role_arn"), applies);
    }
    let family = cluster.block("kubernetes_network_config").get("ip_family").keyword_or("ipv4");
    let cni = family.clone().map_or_else(CniRole::Unclear, |_| cni(iam, &uses));
    Identities::Eks(Box::new(EksRoles { uses, cni, ipv6: family.as_deref() == Ok("ipv6") }))
}

fn cni(iam: &Iam<'_, '_>, uses: &[RoleUse]) -> CniRole {
    let own = uses.iter().filter(|own| own.purpose.is_cni());
    let has_own = any(own.map(|own| unless(own.uncertainty.as_ref())));
    let annotated = || {
        let patch = iam.reader.managed("kubernetes_annotations").find(|patch| {
            let name = patch.block("metadata").get("name").text();
            name.is_some_and(|name| name.spelling() == CNI_ACCOUNT)
        })?;
        let reason = format!("{} may give the VPC CNI a role", patch.address);
        Some(Gap::needing(reason, "that role in an aws_eks_addon"))
    };
    let signs = [CNI_ACCOUNT, "vpc-cni", "vpc_cni"];
    let delegated =
        || iam.reader.unseen_modules.given(|own| signs.iter().any(|sign| own.contains(sign)));
    match has_own {
        Ok(true) => CniRole::Own,
        Ok(false) => annotated().or_else(delegated).map_or(CniRole::OfTheNode, CniRole::Unclear),
        Err(gap) => CniRole::Unclear(gap),
    }
}

/// By the group's address.
pub(super) fn of_groups(iam: &Iam<'_, '_>) -> FxHashMap<String, NodeRole> {
    let managed = iam.reader.managed("aws_eks_node_group").map(|group| {
        let image = group.get("ami_type");
        let windows = image.keyword_or("").map(|own| own.starts_with("windows"));
        let windows = Fact { value: windows, origin: image.origin() };
        (group.address.clone(), NodeRole { role: iam.role(&group.get("node_role_arn")), windows })
    });
    let own = iam.reader.managed("aws_autoscaling_group");
    managed.chain(own.map(|group| (group.address.clone(), self_managed(iam, group)))).collect()
}

fn self_managed(iam: &Iam<'_, '_>, group: &Resource<'_>) -> NodeRole {
    let without = || Gap::needing("a group has no instance profile", "one in its launch template");
    let found = launch_template::of(iam.reader, group).and_then(|template| {
        let template = template.ok_or_else(without)?;
        let profile = template.block("iam_instance_profile");
        let profile = match template.kind.as_str() {
            "aws_launch_template" => profile.get("arn").or(profile.get("name")),
            _ => profile,
        };
        let user_data = launch_template::user_data(template);
        Ok((profile.if_set().ok_or_else(without)?, user_data))
    });
    match found {
        Ok((profile, user_data)) => NodeRole {
            role: iam.role_in_profile(&profile),
            windows: Fact::new(is_powershell(&user_data), user_data.origin()),
        },
        Err(gap) => NodeRole {
            role: Fact::unknown(gap.clone(), group.body.origin()),
            windows: Fact::unknown(gap, group.body.origin()),
        },
    }
}

fn is_powershell(user_data: &Field<'_>) -> bool {
    let text = user_data.text();
    text.is_some_and(|text| text.base64_of().unwrap_or(&text).spelling().contains("<powershell>"))
}
