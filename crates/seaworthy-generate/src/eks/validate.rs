//! What EKS refuses, said in the spec's own words.

use seaworthy_model::listed;
use seaworthy_model::range::overlap;
use seaworthy_model::traffic::Tag;

use super::is_id;
use crate::spec::eks::{ExistingVpc, Family, Mode, NodeImage, Pool, Settings};
use crate::spec::{Cursor, Environment};
use crate::{Refusal, validate};

const MOST_IN_A_POOL: u16 = 5000;

pub(super) fn environment(
    environment: &Environment<Settings>,
    all: &[Environment<Settings>],
) -> Result<(), Refusal> {
    let (settings, top) = (&environment.settings, environment.cursor());
    let region = &settings.region.0;
    if region.split('-').count() < 3 || !region.ends_with(|last: char| last.is_ascii_digit()) {
        let message = format!("{region} is not a region of AWS");
        return top.at("region").refuse(message, "write one such as `ap-northeast-1`");
    }
    if settings.account.as_ref().is_some_and(|id| id.len() != 12 || id.parse::<u64>().is_err()) {
        return top.at("account").refuse("this is not an account's id", "write its twelve digits");
    }
    if settings.kubernetes.has_patch {
        let help = format!("write \"1.{}\"", settings.kubernetes.minor);
        return top.at("kubernetes").refuse("EKS chooses the patch by itself", help);
    }
    for key in settings.tags.keys() {
        let at = top.at("tags").member(key);
        if key.starts_with(Tag::CLUSTER_PREFIX) {
            let message =
                "only one of a node's security groups may have this tag, and EKS's own does";
            return at.refuse(message, "remove it");
        }
    }
    let is_plain =
        |text: &str| text.chars().all(|own| own.is_alphanumeric() || " _.:/=+-@".contains(own));
    let is_taken = |key: &str, value: &str| {
        key.chars().count() <= 128 && !key.starts_with("aws:") && is_plain(key) && is_plain(value)
    };
    let help =
        "IAM takes only letters, digits, spaces and _.:/=+-@, and no name that starts with aws:";
    validate::tags(&settings.tags, is_taken, help, top.at("tags"))?;
    validate::one_mode(environment, all, |own| own.network.mode)?;
    validate::api(settings.api.private, settings.api.public_from.as_deref(), top.at("api"))?;
    let is_promoted = settings.upgrades.node_image.map(|own| own == NodeImage::Promoted);
    validate::promotion(is_promoted, settings.upgrades.from.as_deref(), top.at("upgrades"))?;
    network(settings, top.at("network"))?;
    for (name, own) in &settings.pools {
        let at = top.at("pools").member(name);
        pool(name, own, at)?;
        image(settings, own, at)?;
        if !own.allow.is_empty() && environment.cluster.split('-').next() == Some("sg") {
            let message =
                format!("the security group of {name} would start with sg-, as only ids may");
            return top.at("name").refuse(message, "use another name");
        }
    }
    let runs_dns =
        |pool: &Pool| pool.min > 0 && pool.taints.iter().all(|own| own.key == "CriticalAddonsOnly");
    if !settings.pools.values().any(runs_dns) {
        let help = "give one pool a `min` of 1 or more, and no taint but CriticalAddonsOnly";
        return top.at("pools").refuse("no node is sure to run CoreDNS", help);
    }
    Ok(())
}

fn network(settings: &Settings, at: Cursor<'_>) -> Result<(), Refusal> {
    let network = &settings.network;
    if let Some(vpc) = &network.existing {
        existing(vpc, at.at("existing"))?;
        if network.nat_gateways.is_some() {
            return at
                .at("nat_gateways")
                .refuse("an existing VPC keeps its own way out", "remove `nat_gateways`");
        }
        if !vpc.subnets.is_empty() && !network.zones.is_empty() {
            return at
                .at("zones")
                .refuse("the existing subnets have their zones", "remove `zones`");
        }
    }
    let subnets = network.existing.iter().flat_map(|vpc| &vpc.subnets).enumerate();
    let of_subnets =
        subnets.map(|(index, own)| (&own.zone.0, at.at("existing.subnets").item(index).at("zone")));
    let listed_zones =
        network.zones.iter().enumerate().map(|(index, own)| (own, at.at("zones").item(index)));
    for (zone, at) in of_subnets.chain(listed_zones) {
        let full = settings.zone(zone);
        let letter = full.strip_prefix(&settings.region.0).unwrap_or_default();
        if letter.len() != 1 || !letter.starts_with(|own: char| own.is_ascii_lowercase()) {
            let help = format!("write one such as `{}a`", settings.region);
            return at.refuse(format!("{zone:?} is not a zone of {}", settings.region), help);
        }
    }
    if settings.zones().len() < 2 {
        let at = if network.zones.is_empty() { at.at("existing.subnets") } else { at.at("zones") };
        return at.refuse("EKS needs subnets in two zones", "add another zone");
    }
    Ok(())
}

fn existing(vpc: &ExistingVpc, at: Cursor<'_>) -> Result<(), Refusal> {
    id(&vpc.id, "vpc", at.at("id"))?;
    match (&vpc.route_table, vpc.subnets.is_empty()) {
        (Some(table), true) => return id(table, "rtb", at.at("route_table")),
        (None, false) if vpc.in_use.is_empty() => {}
        _ => {
            let help =
                "give its `subnets`; or, to have subnets planned, `route_table` and `in_use`";
            return at.refuse("the spec does not say which subnets to use in this VPC", help);
        }
    }
    for (index, subnet) in vpc.subnets.iter().enumerate() {
        let (at, range) = (at.at("subnets").item(index), subnet.range.0);
        id(&subnet.id, "subnet", at.at("id"))?;
        if !vpc.range.iter().any(|own| own.0.contains(&range)) {
            let blocks = listed(vpc.range.iter().map(|own| own.0));
            return at.at("range").refuse(
                format!("{range} is outside the VPC ({blocks})"),
                "correct one of the two",
            );
        }
        let mut earlier = vpc.subnets[..index].iter();
        if let Some(other) =
            earlier.find(|own| own.id == subnet.id || overlap(&own.range.0, &range))
        {
            return at.refuse(
                format!("this subnet repeats or overlaps {}", other.id),
                "list each subnet once",
            );
        }
    }
    Ok(())
}

fn pool(name: &str, pool: &Pool, at: Cursor<'_>) -> Result<(), Refusal> {
    let is_name = name.len() <= 63
        && name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.chars().all(|own| own.is_ascii_alphanumeric() || "-_".contains(own));
    if !is_name {
        let message = format!("EKS does not take {name:?} as the name of a node group");
        return at.refuse(message, "use up to 63 letters, digits, hyphens and underscores");
    }
    validate::pool_size(pool.min, pool.max, MOST_IN_A_POOL, at)?;
    validate::labels(&pool.labels, "eks.amazonaws.com", at.at("labels"))?;
    if pool.disk_gib.is_some_and(|size| !(20..=16384).contains(&size)) {
        return at.at("disk_gib").refuse("the disk cannot have this size", "use 20 to 16384");
    }
    if pool.metadata_hop_limit.is_some_and(|hops| !(1..=64).contains(&hops)) {
        return at.at("metadata_hop_limit").refuse("EC2 takes a limit of 1 to 64", "use 1 or 2");
    }
    if pool.ssh_key.as_ref().is_some_and(String::is_empty) {
        return at.at("ssh_key").refuse("the key pair has no name", "name it, or remove `ssh_key`");
    }
    let mut groups = pool.security_groups.iter().enumerate();
    groups.try_for_each(|(index, group)| id(group, "sg", at.at("security_groups").item(index)))
}

fn image(settings: &Settings, pool: &Pool, at: Cursor<'_>) -> Result<(), Refusal> {
    let machine = pool.machine(at)?;
    if settings.network.mode == Mode::PrefixDelegation && !machine.limits.nitro {
        let message =
            format!("{} cannot take prefixes, since it does not run on Nitro", machine.name);
        return at.at("size").refuse(message, "use a newer type, or `mode: vpc-cni`");
    }
    if let Some(own) = &pool.image.id {
        id(own, "ami", at.at("image.id"))?;
        if pool.image.family.is_none() {
            let help = "add `family`: al2023, al2 or bottlerocket";
            return at
                .at("image")
                .refuse("how a node joins depends on what its image is built on", help);
        }
        if pool.image.nvidia || pool.release.is_some() {
            let at = at.at(if pool.image.nvidia { "image.nvidia" } else { "release" });
            return at.refuse("this is for EKS's images, and the pool has its own", "remove it");
        }
    }
    let (Some(release), at) = (&pool.release, at.at("release")) else { return Ok(()) };
    if settings.upgrades.node_image == Some(NodeImage::Automatic) {
        let message = "the release is pinned, and `node_image: automatic` takes the newest";
        return at.refuse(message, "remove one; in an environment, write `release: null`");
    }
    let minor = settings.kubernetes.minor;
    let (start, example) = match pool.family() {
        Family::Bottlerocket => (String::new(), "1.52.0-18d04e52".to_owned()),
        _ => (format!("1.{minor}."), format!("1.{minor}.0-20261210")),
    };
    let is_release = release.split_once('-').is_some_and(|(version, build)| {
        version.split('.').filter(|part| part.parse::<u32>().is_ok()).count() == 3
            && build.len() == 8
            && build.chars().all(|own| own.is_ascii_hexdigit())
    });
    if !is_release || !release.starts_with(&start) {
        let message =
            format!("{release:?} is not a release of this image for Kubernetes 1.{minor}");
        return at.refuse(message, format!("write one such as `{example}`"));
    }
    Ok(())
}

fn id(text: &str, kind: &str, at: Cursor<'_>) -> Result<(), Refusal> {
    if is_id(text, kind) {
        return Ok(());
    }
    at.refuse(
        format!("{text:?} is not such an id"),
        format!("write one like `{kind}-0123456789abcdef0`"),
    )
}
