//! The subnets of a cluster: checked where they exist, and planned where they do not.

use seaworthy_model::addresses::{Networking, PlannedPool, Sizing, Unit};
use seaworthy_model::{VpcCni, listed};

use super::pools;
use crate::addresses::{Planner, Sum, Want};
use crate::cloud::Plan;
use crate::spec::Environment;
use crate::spec::eks::{ExistingSubnet, Mode, Settings};
use crate::{Note, Refusal};

pub(super) const PRIVATE: &str = "private-";
pub(super) const PUBLIC: &str = "public-";

/// The least that a private subnet gets in a VPC that is the cluster's alone. It cannot grow later.
const IN_A_NEW_VPC: u8 = 19;

/// An Application Load Balancer takes no subnet smaller than a /27.
const PUBLIC_PREFIXES: [u8; 2] = [24, 27];

pub(super) fn plan(
    environment: &Environment<Settings>,
    planner: &Planner<'_>,
) -> Result<Plan, Refusal> {
    let (settings, at) = (&environment.settings, environment.at("network"));
    let (zones, existing) = (settings.zones(), settings.existing_subnets());
    let mut notes = Vec::new();
    let sum = sum(environment, zones.len(), &mut notes)?;
    let largest = settings.pools.iter().max_by_key(|(_, pool)| pool.max);
    let asks = environment.at("pools").member(largest.map_or("", |(name, _)| name)).at("max");

    let mut wants =
        vec![Want::services(settings.network.ranges.services, at.at("ranges.services"))];
    for zone in zones.iter().filter(|_| existing.is_empty()) {
        let mut private = Want::sized(&format!("{PRIVATE}{zone}"), sum.clone(), asks)?;
        if settings.network.existing.is_none() {
            private.ample = private.ample.min(IN_A_NEW_VPC);
            wants.push(Want::subnet(
                &format!("{PUBLIC}{zone}"),
                "public subnet",
                PUBLIC_PREFIXES,
                at,
            ));
        }
        wants.push(private);
    }
    let ranges = planner.assign(&wants)?;

    let planned =
        ranges.iter().filter(|(key, _)| key.starts_with(PRIVATE)).map(|(_, range)| *range);
    let subnets: Vec<_> = existing.iter().map(|own| own.range.0).chain(planned).collect();
    let supply = |unit: Unit| subnets.iter().map(|own| unit.supply(own.prefix_len())).sum::<u64>();
    let available = supply(sum.requirement.load.unit);
    if sum.need() > available {
        let message = format!("the subnets ({}) are too small for the pools", listed(&subnets));
        let mut refusal = sum.shortage(asks.span, message, Some(available));
        refusal.help.push("list more subnets, or larger ones".into());
        return Err(refusal);
    }
    notes.extend(sum.crowding(available, asks));
    if existing.is_empty() && settings.network.zones.is_empty() {
        let zones = listed(&zones);
        notes.push(at.note(format!(
            "the subnets are in {zones}; if your account lacks one, set `network.zones`"
        )));
    }
    let ids = existing.iter().map(|own| own.id.clone());
    let mut places: Vec<_> = ids.chain(zones.into_iter().filter(|_| existing.is_empty())).collect();
    places.sort();
    let pools = pools::fixed(settings, &places.join(" "), environment.cursor())?;
    Ok(Plan { ranges, pools, notes, load_balancer_subnet: None })
}

fn sum(
    environment: &Environment<Settings>,
    zones: usize,
    notes: &mut Vec<Note>,
) -> Result<Sum, Refusal> {
    let settings = &environment.settings;
    let mut pools = Vec::new();
    for (name, pool) in &settings.pools {
        let at = environment.at("pools").member(name);
        let machine = pool.machine(at)?;
        notes.extend(machine.assumption(at.at("size")));
        pools.push(PlannedPool {
            start: pool.min.into(),
            maximum: pool.max.into(),
            max_pods: None,
            surge: None,
            instance_type: Some((machine.name, machine.limits)),
        });
    }
    let instance_type = pools.iter().find_map(|pool| pool.instance_type.clone());
    let instance_type = instance_type.expect("a spec without a pool has been refused");
    let prefix_delegation = settings.network.mode == Mode::PrefixDelegation;
    let cni = VpcCni { prefix_delegation, ..VpcCni::default() };
    let networking = Networking::Eks { cni, instance_type, zones: zones as u64 };
    let alternative = if prefix_delegation {
        "use `mode: vpc-cni`, in which a node takes single addresses rather than blocks of 16"
    } else {
        "use smaller instance types, which hold fewer addresses in reserve"
    };
    Ok(Sum {
        requirement: Sizing { networking, pools }.requirements().remove(0),
        pools: settings.pools.keys().cloned().collect(),
        alternatives: vec![alternative.into()],
    })
}

impl Settings {
    pub(super) fn existing_subnets(&self) -> &[ExistingSubnet] {
        self.network.existing.as_ref().map_or(&[], |vpc| &vpc.subnets)
    }

    /// A letter alone is that zone of the region.
    pub(super) fn zone(&self, written: &str) -> String {
        if written.len() == 1 { format!("{}{written}", self.region) } else { written.into() }
    }

    /// Sorted, and each once.
    pub(super) fn zones(&self) -> Vec<String> {
        let of_subnets = self.existing_subnets().iter().map(|own| own.zone.0.as_str());
        let mut written: Vec<_> =
            of_subnets.chain(self.network.zones.iter().map(String::as_str)).collect();
        if written.is_empty() {
            // Tokyo's zone b is closed to all but the oldest accounts.
            written = vec!["a", if self.region.0 == "ap-northeast-1" { "c" } else { "b" }];
        }
        let mut zones: Vec<_> = written.into_iter().map(|zone| self.zone(zone)).collect();
        zones.sort();
        zones.dedup();
        zones
    }
}
