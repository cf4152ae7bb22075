//! A managed node group or an Auto Scaling group, with its launch template.

use seaworthy_model::nodes::{
    EksGroup, Family, GroupSettings, Image, Metadata, PoolSetup, Setting, TemplateSettings,
    UserData,
};
use seaworthy_model::{Fact, Gap, Need, is_guid};
use seaworthy_terraform::Text;

use super::eks::{EKS, Surroundings};
use super::{any_of, count, image, is_read_back, keyword, module_inputs, setting, setting_of};
use crate::aws::launch_template::Template;
use crate::field::Field;
use crate::resource::Resource;
use crate::user_data::{self, Target};

const IMAGE: &str = "image_id";

impl Surroundings<'_> {
    pub(crate) fn managed(&self, group: &Resource<'_>, template: &Template<'_>) -> PoolSetup {
        let cluster = group.get("cluster_name").text().unwrap_or_else(|| "".into());
        let image = self.managed_image(group, template);
        let written =
            if is_read_back(&group.body) { group.body.with(None) } else { group.body.clone() };
        let mut access = setting_of(&group.body, "remote_access");
        if let Some(key) = group.block("remote_access").get("ec2_ssh_key").if_set() {
            access.given.origin = setting(access.name, &key).given.origin;
        }
        let mut disk = setting_of(&written, "disk_size");
        // The provider does not send a zero.
        if count(written.get("disk_size")).is_some_and(|size| size.known() == Some(&0)) {
            disk.given.value = Ok(false);
        }
        let is_custom = group.get("ami_type").keyword_or("").as_deref() == Ok("custom");
        let versions =
            ["ami_type", "release_version", "version"].into_iter().skip(usize::from(is_custom));
        let settings = GroupSettings {
            has_template: setting_of(&group.body, "launch_template").given,
            template: template.clone().map(|template| template.map(template_settings)),
            barred_by_template: vec![(disk, "block_device_mappings"), (access, "key_name")],
            barred_by_image: versions.map(|name| setting_of(&written, name)).collect(),
            instance_types: setting_of(&written, "instance_types"),
            references: ["id", "name"]
                .map(|name| setting_of(&written.block("launch_template"), name)),
            version: group.get("version").if_set().map(|version| version.string()),
        };
        PoolSetup::Eks(Box::new(EksGroup {
            managed: Some(settings),
            minimum: minimum(group, &group.block("scaling_config"), "scaling_config"),
            ..self.group(group, template, cluster, image)
        }))
    }

    pub(crate) fn self_managed(
        &self,
        group: &Resource<'_>,
        template: &Template<'_>,
        cluster: &Text,
    ) -> PoolSetup {
        let overrides =
            group.block("mixed_instances_policy").block("launch_template").get("override");
        let has_others = overrides
            .items()
            .known
            .iter()
            .any(|own| own.block("launch_template_specification").is_set());
        let mut image = match template {
            Ok(Some(template)) => {
                image::own(setting_of(&template.body, IMAGE), &template.get(IMAGE), &self.images)
            }
            Ok(None) => image::unknown(
                IMAGE,
                &Gap::new("the group has no launch template", Need::Plan),
                &group.body.origin(),
            ),
            Err(gap) => image::unknown(IMAGE, gap, &group.body.origin()),
        };
        if has_others {
            let gap = Gap::needing(
                "instance types have templates of their own",
                "one group for each template",
            );
            image.architecture = Some(Fact::unknown(gap, overrides.origin()));
        }
        if matches!(template, Ok(Some(_))) {
            image.own.given.value = Ok(true);
        }
        PoolSetup::Eks(Box::new(self.group(group, template, cluster.clone(), image)))
    }

    fn group(
        &self,
        group: &Resource<'_>,
        template: &Template<'_>,
        cluster: Text,
        image: Image,
    ) -> EksGroup {
        let origin = group.body.origin();
        let plugin = self.installers.for_group(group, &cluster);
        let target = Target { name: cluster, clusters: &self.clusters };
        let (user_data, metadata) = match template {
            Ok(Some(template)) => {
                (user_data(template, &target), metadata(&template.block("metadata_options")))
            }
            Ok(None) => {
                (Fact::new(UserData::default(), origin), default_metadata(&group.body, &image))
            }
            Err(gap) => {
                (Fact::unknown(gap.clone(), origin.clone()), Fact::unknown(gap.clone(), origin))
            }
        };
        EksGroup {
            managed: None,
            minimum: minimum(group, &group.body, "desired_capacity"),
            image,
            user_data: Some(user_data),
            metadata,
            plugin,
            module_inputs: module_inputs::read(group, template),
        }
    }

    fn managed_image(&self, group: &Resource<'_>, template: &Template<'_>) -> Image {
        let kind = group.get("ami_type");
        let none = setting(IMAGE, &group.body.with(None));
        match template {
            Ok(None) => image::of_type(none, &kind),
            Ok(Some(template)) => {
                let own = setting_of(&template.body, IMAGE);
                match own.is_given() {
                    Ok(false) => image::of_type(own, &kind),
                    Ok(true) => image::own(own, &template.get(IMAGE), &self.images),
                    Err(gap) => image::unknown(IMAGE, &gap, own.origin()),
                }
            }
            // With an image in the template as well, the group would be refused in any case.
            Err(_) if !matches!(kind.keyword_or("custom").as_deref(), Ok("custom") | Err(_)) => {
                image::of_type(none, &kind)
            }
            Err(gap) => image::unknown(IMAGE, gap, &group.body.origin()),
        }
    }
}

fn user_data(template: &Resource<'_>, target: &Target<'_>) -> Fact<UserData> {
    let (plain, encoded) = (template.get("user_data"), template.get("user_data_base64"));
    if template.kind == "aws_launch_configuration" && !encoded.is_set() {
        user_data::read_plain(&plain, target)
    } else {
        user_data::read_encoded(&plain.or(encoded), target)
    }
}

fn template_settings(template: &Resource<'_>) -> TemplateSettings {
    let interfaces = template.get("network_interfaces");
    let on_interfaces = |name: &'static str, key: &'static str| {
        let listed = interfaces.items();
        let unknown = listed.more.is_some().then(|| setting(name, &interfaces));
        any_of(
            name,
            &interfaces,
            listed.known.iter().map(|own| setting_of(own, key)).chain(unknown),
        )
    };
    let profile = template.block("iam_instance_profile");
    let market = keyword(&template.block("instance_market_options").get("market_type"));
    let barred = [
        (
            on_interfaces("network_interfaces.subnet_id", "subnet_id"),
            "name the subnets in the group's subnet_ids",
        ),
        (
            any_of(
                "iam_instance_profile",
                &profile,
                ["name", "arn"].map(|key| setting_of(&profile, key)),
            ),
            "EKS makes the profile from the group's node_role_arn",
        ),
        (
            setting_of(&template.body, "instance_initiated_shutdown_behavior"),
            "EKS decides when instances stop",
        ),
        (setting_of(&template.body, "hibernation_options"), "EKS decides when instances stop"),
        (
            Setting { name: "instance_market_options", given: market.map(|kind| kind == "spot") },
            "set capacity_type = \"SPOT\" on the group",
        ),
    ];
    let is_copy =
        template.get("name").value().and_then(|name| name.as_str()).is_some_and(is_made_by_eks);
    TemplateSettings {
        origin: template.body.origin(),
        barred: barred.into_iter().filter(|_| !is_copy).collect(),
        instance_type: setting_of(&template.body, "instance_type"),
        security_groups: [
            setting_of(&template.body, "vpc_security_group_ids"),
            on_interfaces("network_interfaces.security_groups", "security_groups"),
        ],
    }
}

/// EKS runs a group from a copy of its template, named `eks-` and a UUID.
fn is_made_by_eks(name: &str) -> bool {
    name.strip_prefix("eks-").is_some_and(is_guid)
}

fn metadata(options: &Field<'_>) -> Fact<Metadata> {
    let limit = options.get("http_put_response_hop_limit");
    let value = options.get("http_tokens").keyword_or("").and_then(|tokens| {
        let hops = count(limit.clone()).map(|hops| hops.value).transpose()?;
        match (tokens.as_str(), hops) {
            ("optional", _) | (_, Some(2..)) => Ok(Metadata::Pods),
            ("required", Some(1)) => Ok(Metadata::HostOnly),
            _ => Err(Gap::needing(
                "the launch template leaves metadata_options to the image and the account",
                "http_tokens and http_put_response_hop_limit in the template",
            )),
        }
    });
    Fact { value, origin: limit.origin() }
}

fn default_metadata(group: &Field<'_>, image: &Image) -> Fact<Metadata> {
    let family = image.family.as_ref().map_or(Ok(Family::AmazonLinux2023), |own| own.value.clone());
    let access = family.map(|own| {
        if own == Family::AmazonLinux2023 { Metadata::HostOnly } else { Metadata::Pods }
    });
    (group.default((), EKS).and_then(|()| access))
        .assuming("without a launch template, Amazon Linux 2023 has a hop limit of 1")
}

/// People raise the minimum of a running group, whose desired size an autoscaler has long since
/// changed. That fails only when the group is created anew.
fn minimum(group: &Resource<'_>, sizes: &Field<'_>, desired: &str) -> Option<Fact<u64>> {
    let minimum = count(sizes.get("min_size"))?;
    let anew = "the group is yet to be created; once it exists, its desired size is ignored";
    Some(if group.body.ignores_changes(desired) { minimum.assuming(anew) } else { minimum })
}
