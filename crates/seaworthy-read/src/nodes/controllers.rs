//! The add-ons and charts that turn to instance metadata for what they are not told.

use seaworthy_model::Gap;
use seaworthy_model::nodes::{MetadataClient, MetadataUse};
use seaworthy_terraform::Text;

use super::eks::{belonging, missing_module};
use super::{mentions, setting_of};
use crate::field::Field;
use crate::reader::Reader;
use crate::resource::Resource;

const LOAD_BALANCER_CHART: &str = "aws-load-balancer-controller";
/// The chart's values of which any one spares it the metadata.
const LOAD_BALANCER_VALUES: [&str; 3] = ["vpcId", "vpcTags", "hostNetwork"];
const EBS_ADDON: &str = "aws-ebs-csi-driver";

pub(super) fn read(reader: &Reader<'_>, cluster: &Text) -> Vec<MetadataClient> {
    let client = |resource: &Resource<'_>, name: &str, purpose, depends| MetadataClient {
        subject: reader.subject(resource, &resource.get(name)),
        purpose,
        depends,
    };
    let is_only_cluster = reader.managed("aws_eks_cluster").count() == 1;
    let charts = (reader.managed("helm_release"))
        .filter(|release| {
            is_only_cluster && mentions(&release.get("chart"), &[LOAD_BALANCER_CHART])
        })
        .map(|release| client(release, "chart", MetadataUse::VpcId, lacks_vpc_id(release)));
    let addons = (belonging(reader, "aws_eks_addon", cluster).into_iter())
        .filter(|(addon, _)| mentions(&addon.get("addon_name"), &[EBS_ADDON]))
        .map(|(addon, doubt)| {
            let depends = doubt.map_or_else(|| lacks_role(reader, addon, cluster), Err);
            client(addon, "addon_name", MetadataUse::Credentials, depends)
        });
    charts.chain(addons).collect()
}

fn lacks_vpc_id(release: &Resource<'_>) -> Result<bool, Gap> {
    let mut names = release.get("values").items();
    for list in ["set", "set_list", "set_sensitive", "set_wo"] {
        names.extend(release.get(list).items().map(|item| item.get("name")));
    }
    if names.known.iter().any(|name| mentions(name, &LOAD_BALANCER_VALUES)) {
        return Ok(false);
    }
    let hidden = names.all()?.iter().find_map(|name| {
        let text = name.text()?;
        let begins_a_line = text.spelling().lines().any(|line| line.starts_with('\0'));
        name.gap().filter(|_| begins_a_line)
    });
    hidden.map_or(Ok(true), Err)
}

fn lacks_role(reader: &Reader<'_>, addon: &Resource<'_>, cluster: &Text) -> Result<bool, Gap> {
    let associations = belonging(reader, "aws_eks_pod_identity_association", cluster);
    let accounts: Vec<_> = associations.iter().map(|(own, _)| own.get("service_account")).collect();
    let values = addon.get("configuration_values");
    if accounts.iter().any(|account| mentions(account, &["ebs"]))
        || mentions(&values, &["role-arn", "hostNetwork"])
        || setting_of(&addon.body, "service_account_role_arn").is_given()?
        || setting_of(&addon.body, "pod_identity_association").is_given()?
    {
        return Ok(false);
    }
    let unknown = accounts.iter().chain([&values]).find_map(Field::gap);
    unknown.or_else(|| missing_module(reader, &["identity", "ebs"])).map_or(Ok(true), Err)
}
