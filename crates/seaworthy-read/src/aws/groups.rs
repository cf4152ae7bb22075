//! Managed node groups, and Auto Scaling groups that are tagged for a cluster.

use std::cell::OnceCell;

use seaworthy_model::traffic::Tag;
use seaworthy_model::{Fact, Gap, Listing, Pool, Surge};
use seaworthy_terraform::{Text, Value};

use super::launch_template::Template;
use super::{launch_template, traffic};
use crate::field::Field;
use crate::nodes::eks::Surroundings;
use crate::nodes::marks;
use crate::reader::{Reader, StrayPool};
use crate::resource::Resource;
use crate::upgrades::eks::Lookups;

pub(super) fn read(reader: &mut Reader<'_>) {
    let (surroundings, lookups) = (OnceCell::new(), OnceCell::new());
    for group in reader.managed("aws_eks_node_group") {
        let surroundings = surroundings.get_or_init(|| Surroundings::of(reader));
        let scaling = group.block("scaling_config");
        let name = group.get("node_group_name").or(group.get("node_group_name_prefix"));
        let template = launch_template::of(reader, group);
        let pool = Pool {
            setup: surroundings.managed(group, &template),
            upgrades: lookups.get_or_init(|| Lookups::of(reader)).group(group, &template),
            marks: marks::managed_group(group, &template),
            surge: managed_surge(&group.block("update_config")),
            instance_types: managed_types(group, &template),
            ..pool(
                reader,
                group,
                &name,
                [scaling.get("desired_size"), scaling.get("max_size")],
                "subnet_ids",
            )
        };
        let cluster = group.get("cluster_name");
        let cluster_key = cluster.text().map(|name| name.spelling().to_owned()).unwrap_or_default();
        reader.fragment.pools.push(StrayPool { cluster_key, doubt: cluster.gap(), pool });
    }
    for group in reader.managed("aws_autoscaling_group") {
        let untold = || {
            Some(Text::hole(
                tags(group).value()?.first_unknown().filter(|_| has_unknown_key(group))?.clone(),
            ))
        };
        let Some(cluster) = tagged_cluster(group).or_else(untold) else { continue };
        let sizes =
            [group.get("desired_capacity").or(group.get("min_size")), group.get("max_size")];
        let name = group.get("name").or(group.get("name_prefix"));
        let surroundings = surroundings.get_or_init(|| Surroundings::of(reader));
        let template = launch_template::of(reader, group);
        let pool = Pool {
            setup: surroundings.self_managed(group, &template, &cluster),
            upgrades: lookups.get_or_init(|| Lookups::of(reader)).group(group, &template),
            marks: marks::self_managed_group(&template),
            instance_types: own_types(group, &template),
            ..pool(reader, group, &name, sizes, "vpc_zone_identifier")
        };
        let doubt = cluster.first_hole().map(|hole| reader.site.gap(hole));
        reader.fragment.pools.push(StrayPool {
            cluster_key: cluster.spelling().into(),
            doubt,
            pool,
        });
    }
}

fn pool(
    reader: &mut Reader<'_>,
    group: &Resource<'_>,
    name: &Field<'_>,
    [start, maximum]: [Field<'_>; 2],
    subnets: &str,
) -> Pool {
    let mut subject = reader.subject(group, name);
    subject.name.truncate(subject.name.trim_end_matches('-').len());
    Pool {
        subnets: reader.aws_subnets(&group.get(subnets)),
        interfaces: traffic::interfaces(reader, group),
        ..Pool::plain(subject, start.count(), maximum.count())
    }
}

fn managed_surge(update: &Field<'_>) -> Fact<Surge> {
    let strategy = update.get("update_strategy");
    match strategy.keyword_or("default").as_deref() {
        Err(gap) => Fact::unknown(gap.clone(), strategy.origin()),
        Ok("minimal") => Fact::new(Surge::NONE, strategy.origin()),
        Ok(_) => surge(update, ["max_unavailable", "max_unavailable_percentage"]),
    }
}

/// EKS takes no count below 1, so 0 is how a state spells one that is not set.
pub(crate) fn surge(update: &Field<'_>, [count, percent]: [&str; 2]) -> Fact<Surge> {
    let written = |name| update.get(name).if_set().map(|own| own.count());
    match (written(count).filter(|own| own.known() != Some(&0)), written(percent)) {
        (Some(count), _) => {
            count.map(|unavailable| Surge::Zonal { unavailable, unavailable_percent: 0 })
        }
        (None, Some(percent)) => {
            percent.map(|unavailable_percent| Surge::Zonal { unavailable: 0, unavailable_percent })
        }
        (None, None) => update.default(Surge::EKS_DEFAULT, "EKS"),
    }
}

fn managed_types(group: &Resource<'_>, template: &Template<'_>) -> Listing<Fact<String>> {
    let listed = group.get("instance_types").items();
    if !listed.is_surely_empty() {
        return listed.map(|name| name.string());
    }
    match template_type(template) {
        Ok(named) => {
            vec![named.unwrap_or_else(|| group.body.default("t3.medium".into(), "EKS"))].into()
        }
        Err(gap) => Listing::unknown(gap),
    }
}

fn own_types(group: &Resource<'_>, template: &Template<'_>) -> Listing<Fact<String>> {
    let mixed = group.block("mixed_instances_policy").block("launch_template");
    let overrides =
        mixed.get("override").items().filter_map(|each| each.get("instance_type").if_set());
    if !overrides.is_surely_empty() {
        return overrides.map(|name| name.string());
    }
    template_type(template).map_or_else(Listing::unknown, |named| Vec::from_iter(named).into())
}

fn template_type(template: &Template<'_>) -> Result<Option<Fact<String>>, Gap> {
    let template = template.clone()?;
    Ok(template.and_then(|own| own.get("instance_type").if_set()).map(|named| named.string()))
}

fn tags<'a>(group: &Resource<'a>) -> Field<'a> {
    group.get("tag").or(group.get("tags"))
}

fn has_unknown_key(group: &Resource<'_>) -> bool {
    let tags = tags(group).items();
    let may_be_it =
        |key: Text| !key.is_known() && Tag::CLUSTER_PREFIX.starts_with(key.known_prefix());
    tags.more.is_some() || tags.known.iter().any(|tag| tag.get("key").text().is_some_and(may_be_it))
}

fn tagged_cluster(group: &Resource<'_>) -> Option<Text> {
    tags(group).items().known.iter().find_map(|tag| {
        let key = tag.get("key").value().and_then(Value::to_text)?;
        key.known_prefix()
            .starts_with(Tag::CLUSTER_PREFIX)
            .then(|| key.slice(Tag::CLUSTER_PREFIX.len()..key.spelling().len()))
    })
}
