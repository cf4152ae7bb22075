//! What the lock file keeps of each node group.

use std::collections::BTreeMap;

use crate::Refusal;
use crate::lock::Fixed;
use crate::spec::Cursor;
use crate::spec::eks::{Pool, Settings};

/// For each pool, the settings whose change replaces its nodes.
pub(super) fn fixed(
    settings: &Settings,
    subnets: &str,
    top: Cursor<'_>,
) -> Result<BTreeMap<String, Vec<Fixed>>, Refusal> {
    let or_none = |value: Option<String>| value.unwrap_or_else(|| "none given".into());
    let tags: Vec<_> = settings.tags.iter().map(|(key, value)| format!("{key}={value}")).collect();
    let pools = settings.pools.iter().map(|(name, pool)| {
        let at = top.at("pools").member(name);
        let image = pool.eks_image(at)?.map_or("your own".into(), |image| image.ami_type);
        let fixed = vec![
            Fixed::new("size", pool.size.join(" "), at.at("size")),
            Fixed::new("image", image, at.at("image")),
            Fixed::new("spot", pool.spot.to_string(), at.at("spot")),
            Fixed::new("subnet_set", subnets, top.at("network.existing.subnets")),
            // These are in the launch template, a new version of which replaces the nodes.
            Fixed::new(
                "disk",
                or_none(pool.disk_gib.map(|size| format!("{size} GiB"))),
                at.at("disk_gib"),
            ),
            Fixed::new("key_pair", or_none(pool.ssh_key.clone()), at.at("ssh_key")),
            Fixed::new(
                "hop_limit",
                or_none(pool.metadata_hop_limit.map(|own| own.to_string())),
                at.at("metadata_hop_limit"),
            ),
            Fixed::new("security_group_set", or_none(security_groups(pool)), at),
            Fixed::new(
                "tag_set",
                or_none((!tags.is_empty()).then(|| tags.join(", "))),
                top.at("tags"),
            ),
        ];
        Ok((name.clone(), fixed))
    });
    pools.collect()
}

fn security_groups(pool: &Pool) -> Option<String> {
    let mut groups: Vec<_> = pool.security_groups.iter().map(String::as_str).collect();
    groups.sort_unstable();
    groups.extend((!pool.allow.is_empty()).then_some("its own"));
    (!groups.is_empty()).then(|| groups.join(", "))
}
