//! Managed and self-managed node groups.

use seaworthy_model::{Fact, Gap, Listing, Pool, Surge};

use super::EKSCTL;
use super::traffic::Stack;
use super::vpc::Vpc;
use crate::field::Field;
use crate::reader::{Reader, printable};
use crate::{aws, nodes};

const MANAGED: &str = "managedNodeGroups";
const SELF_MANAGED: &str = "nodeGroups";
const USUAL_NODES: u64 = 2;
const USUAL_INSTANCE_TYPE: &str = "m5.large";

pub(super) fn read(
    reader: &mut Reader<'_>,
    config: &Field<'_>,
    vpc: &Vpc,
    stack: &Stack,
) -> Listing<Pool> {
    let mut pools = Listing::default();
    for list in [MANAGED, SELF_MANAGED] {
        pools.extend(
            config.get(list).items().map(|group| pool(reader, config, list, &group, vpc, stack)),
        );
    }
    pools
}

fn pool(
    reader: &mut Reader<'_>,
    config: &Field<'_>,
    list: &str,
    group: &Field<'_>,
    vpc: &Vpc,
    stack: &Stack,
) -> Pool {
    let name = group.get("name");
    let address = printable(&name).map_or_else(|| list.into(), |name| format!("{list}.{name}"));
    let subject = reader.subject_at(address, group, &name);
    let start = group.get("desiredCapacity").or(group.get("minSize")).count_or(USUAL_NODES, EKSCTL);
    let (maximum, is_managed) = (group.get("maxSize"), list == MANAGED);
    let maximum = if maximum.is_set() {
        maximum.count()
    } else {
        start.clone().map(|nodes| nodes.max(u64::from(is_managed)))
    };
    Pool {
        setup: nodes::eksctl::group(config, group, is_managed),
        upgrades: crate::upgrades::eks::eksctl_group(group),
        marks: nodes::marks::eksctl(group, is_managed),
        surge: if is_managed {
            aws::surge(&group.get("updateConfig"), ["maxUnavailable", "maxUnavailablePercentage"])
        } else {
            Fact::new(Surge::NONE, subject.origin.clone())
        },
        subnets: vpc.subnets_of(reader, group),
        role: super::roles::of_group(reader, group, &subject, is_managed),
        max_pods: (group.get("maxPodsPerNode").if_set().map(|pods| pods.count()))
            .filter(|pods| pods.known() != Some(&0)),
        interfaces: stack.interfaces(reader, group, &subject, is_managed),
        instance_types: instance_types(group),
        ..Pool::plain(subject, start, maximum)
    }
}

fn instance_types(group: &Field<'_>) -> Listing<Fact<String>> {
    let listed =
        group.get("instanceTypes").or(group.get("instancesDistribution").get("instanceTypes"));
    let single = group.get("instanceType");
    let chosen_by = |key: &str| {
        let has_entries =
            group.get(key).value()?.as_map().is_none_or(|map| !map.entries().is_empty());
        let reason = format!("the group's {key} decides its instance types");
        has_entries.then(|| Listing::unknown(Gap::needing(reason, "a list of instance types")))
    };
    if !listed.items().is_surely_empty() {
        listed.items().map(|name| name.string())
    } else if single.keyword_or("mixed").as_deref() != Ok("mixed") {
        vec![single.string()].into()
    } else {
        chosen_by("instanceSelector")
            .or_else(|| chosen_by("launchTemplate"))
            .or_else(|| chosen_by("outpostARN"))
            .unwrap_or_else(|| vec![group.default(USUAL_INSTANCE_TYPE.into(), EKSCTL)].into())
    }
}
