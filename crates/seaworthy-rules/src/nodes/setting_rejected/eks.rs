//! What EKS refuses in a cluster or a node group.

use seaworthy_model::answer::unless;
use seaworthy_model::ec2::InstanceType;
use seaworthy_model::nodes::{AutoMode, EksGroup, EksSetup};
use seaworthy_model::range::PRIVATE;
use seaworthy_model::{Fact, Pool};

use super::{in_order, rejected};
use crate::fault::Verdict;
use crate::nodes::{off, on, when};

const MOST_INSTANCE_TYPES: usize = 20;

pub(super) fn cluster(setup: &EksSetup) -> Vec<Verdict> {
    let (public, mode) = (&setup.public_endpoint, &setup.accepts_access_entries);
    let closed = when([off(public), off(&setup.private_endpoint)], || {
        rejected(
            "both endpoints of the cluster are off",
            &public.origin,
            "the public endpoint is off",
        )
        .citing(&setup.private_endpoint.origin, "the private endpoint is off")
        .help("turn the private endpoint on")
    });
    let ranges = setup.public_ranges.known.iter().map(|range| {
        let is_private = range.get().map(|own| PRIVATE.iter().any(|block| block.contains(own)));
        when([on(public), is_private], || {
            let shown = range.known().map(ToString::to_string).unwrap_or_default();
            rejected(format!("the public endpoint's allow list has the private range {shown}"), &range.origin, "this range")
                .help("list the public addresses that the traffic comes from, or use the private endpoint")
        })
    });
    let unlisted = setup.public_ranges.more.clone().filter(|_| public.known() != Some(&false));
    let entries = setup.access_entries.iter().map(|entry| {
        when([off(mode), unless(entry.uncertainty.as_ref())], || {
            rejected(
                "the cluster has access entries, and its authentication mode is CONFIG_MAP",
                &mode.origin,
                "the authentication mode",
            )
            .citing(&entry.origin, "an access entry")
            .help("set the authentication mode to API_AND_CONFIG_MAP")
        })
    });
    [closed]
        .into_iter()
        .chain(ranges)
        .chain(unlisted.map(Err))
        .chain(entries)
        .chain(auto_mode(setup))
        .collect()
}

fn auto_mode(setup: &EksSetup) -> Vec<Verdict> {
    let AutoMode { compute, block_storage, load_balancing } = &setup.auto_mode;
    let together = |(first, first_name): (&Fact<bool>, &str),
                    (second, second_name): (&Fact<bool>, &str)| {
        when([on(first), off(second)], || {
            rejected(
                format!("Auto Mode's {first_name} is on, and its {second_name} is off"),
                &first.origin,
                format!("{first_name} is on"),
            )
            .citing(&second.origin, format!("{second_name} is off"))
            .help("turn compute, block storage and load balancing on or off together")
        })
    };
    let others = [(block_storage, "block storage"), (load_balancing, "load balancing")];
    let parts = others.into_iter().flat_map(|other| {
        [together((compute, "compute"), other), together(other, (compute, "compute"))]
    });
    let conditions = [
        when([on(compute), on(&setup.default_addons)], || {
            rejected(
                "Auto Mode is on, and so are the default add-ons",
                &compute.origin,
                "Auto Mode",
            )
            .citing(&setup.default_addons.origin, "the default add-ons")
            .help("set bootstrap_self_managed_addons = false")
        }),
        when([on(compute), off(&setup.accepts_access_entries)], || {
            rejected(
                "Auto Mode is on, and the authentication mode is CONFIG_MAP",
                &compute.origin,
                "Auto Mode",
            )
            .citing(&setup.accepts_access_entries.origin, "the authentication mode")
            .help("set the authentication mode to API or API_AND_CONFIG_MAP")
        }),
    ];
    parts.chain(conditions).collect()
}

pub(super) fn group(pool: &Pool, group: &EksGroup, setup: &EksSetup) -> Vec<Verdict> {
    let name = format!("group {}", pool.subject.name);
    let (desired, maximum) = (("desired size", &pool.start), ("maximum", &pool.maximum));
    let mut verdicts = Vec::from_iter(
        group.minimum.as_ref().map(|own| in_order(&name, ("minimum", own), desired)),
    );
    // eksctl lowers its default size to the maximum.
    if pool.start.origin.default_of != Some("eksctl") {
        verdicts.push(in_order(&name, desired, maximum));
    }
    if let Some(surplus) =
        pool.instance_types.known.get(MOST_INSTANCE_TYPES).filter(|_| group.managed.is_some())
    {
        let fault = rejected(
            format!("{name} has more than 20 instance types"),
            &surplus.origin,
            "the 21st",
        );
        verdicts.push(Ok(Some(fault.help("split the group"))));
    }
    for (kind, origin) in pool.instance_types.facts() {
        let lacks_nitro = InstanceType::named(kind).is_some_and(|own| !own.nitro);
        verdicts.push(when([on(&setup.ipv6), Ok(lacks_nitro)], || {
            rejected(
                format!("{name} has {kind}, and an IPv6 cluster needs Nitro instances"),
                origin,
                "this type",
            )
            .citing(&setup.ipv6.origin, "IPv6")
            .help("use a current type, such as t3 or m6i")
        }));
    }
    verdicts
}
