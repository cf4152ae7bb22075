//! The node pools of AKS, in a cluster or as resources of their own.

use seaworthy_model::nodes::{NodeMarks, PoolSetup};
use seaworthy_model::traffic::Interfaces;
use seaworthy_model::upgrades::PoolUpgrades;
use seaworthy_model::{Allocation, Cluster, Fact, Listing, Origin, Platform, Pool, Subject, Surge};

use super::{AKS, parent};
use crate::field::Field;
use crate::reader::{Reader, StrayPool};
use crate::resource::Resource;

pub(in crate::azure) struct PoolFields<'a> {
    pub(in crate::azure) setup: PoolSetup,
    pub(in crate::azure) marks: NodeMarks,
    pub(in crate::azure) upgrades: PoolUpgrades,
    pub(in crate::azure) count: Field<'a>,
    /// The nodes that it gets when it neither scales nor says.
    pub(in crate::azure) default_count: u64,
    pub(in crate::azure) scales: Field<'a>,
    pub(in crate::azure) minimum: Field<'a>,
    pub(in crate::azure) maximum: Field<'a>,
    pub(in crate::azure) max_pods: Field<'a>,
    pub(in crate::azure) size: Field<'a>,
    pub(in crate::azure) priority: Field<'a>,
    pub(in crate::azure) max_surge: Field<'a>,
    pub(in crate::azure) max_unavailable: Field<'a>,
    pub(in crate::azure) subnet: Field<'a>,
    pub(in crate::azure) pod_subnet: Field<'a>,
    pub(in crate::azure) allocation: Field<'a>,
    pub(in crate::azure) interfaces: Interfaces,
}

pub(in crate::azure) fn add_pool(
    reader: &mut Reader<'_>,
    resource: &Resource<'_>,
    cluster: &Field<'_>,
    fields: &PoolFields<'_>,
) {
    let pool = pool(reader, reader.subject(resource, &resource.get("name")), fields);
    let (cluster_key, doubt) = parent(cluster);
    reader.fragment.pools.push(StrayPool { cluster_key, doubt, pool });
}

/// Fills in what pools leave to their cluster, once all of them have been gathered.
pub(crate) fn complete_pools(cluster: &mut Cluster) {
    let Platform::Aks(aks) = &cluster.platform else { return };
    let inherited = match (&cluster.pools.known[..], aks.provisioned_subnets.first()) {
        (_, Some(provisioned)) => vec![provisioned.clone()].into(),
        ([first, ..], _) if !first.subnets.known.is_empty() => first.subnets.clone(),
        _ => Listing { known: Vec::new(), more: cluster.pools.more.clone() },
    };
    for pool in &mut cluster.pools.known {
        if pool.subnets.known.is_empty() {
            pool.subnets = inherited.clone();
        }
        let usual = aks.mode.get().map(|mode| mode.default_max_pods(pool.pod_subnet.is_some()));
        // Microsoft's pages disagree on the default with a pod subnet.
        let assumption = (pool.allocation.known() == Some(&Allocation::StaticBlock))
            .then_some("a node has 110 pods unless max_pods is set");
        let origin = Origin { default_of: Some(AKS), assumption, ..pool.subject.origin.clone() };
        pool.max_pods.get_or_insert(Fact { value: usual, origin });
    }
}

pub(super) fn pool(reader: &mut Reader<'_>, subject: Subject, fields: &PoolFields<'_>) -> Pool {
    let fixed = fields.count.count_or(fields.default_count, "the provider");
    let (start, maximum) = match fields.scales.flag_or(false) {
        Ok(false) => (fixed.clone(), fixed),
        Ok(true) => {
            let written = fields.count.is_set() && fixed.known() != Some(&0);
            let start = if written {
                fixed
            } else {
                fields.minimum.count_or(fields.default_count, "the provider")
            };
            let maximum =
                if fields.maximum.is_set() { fields.maximum.count() } else { start.clone() };
            (start, maximum)
        }
        Err(gap) => {
            let unknown = Fact::unknown(gap, fields.scales.origin());
            (if fields.count.is_set() { fixed } else { unknown.clone() }, unknown)
        }
    };
    let allocation = fields.allocation.keyword_or("").map(|mode| {
        if mode == "staticblock" { Allocation::StaticBlock } else { Allocation::Dynamic }
    });
    let mut link = |field: &Field<'_>| field.is_set().then(|| reader.azure_subnet(field));
    Pool {
        subject,
        start,
        maximum,
        setup: fields.setup.clone(),
        marks: fields.marks.clone(),
        upgrades: fields.upgrades.clone(),
        surge: surge(fields),
        subnets: Vec::from_iter(link(&fields.subnet)).into(),
        pod_subnet: link(&fields.pod_subnet),
        role: None,
        allocation: Fact { value: allocation, origin: fields.allocation.origin() },
        max_pods: fields
            .max_pods
            .is_set()
            .then(|| fields.max_pods.count())
            .filter(|pods| pods.known() != Some(&0)),
        addresses_per_node: None,
        interfaces: fields.interfaces.clone(),
        instance_types: Vec::from_iter(fields.size.is_set().then(|| fields.size.string())).into(),
    }
}

fn surge(fields: &PoolFields<'_>) -> Fact<Surge> {
    let written = |field: &Field<'_>| {
        field.parsed(|text| {
            Surge::parse(text)
                .ok_or_else(|| format!("{text:?} is neither a number of nodes nor a percentage"))
        })
    };
    match fields.priority.keyword_or("regular").as_deref() {
        Err(gap) => Fact::unknown(gap.clone(), fields.priority.origin()),
        Ok("spot") => Fact::new(Surge::NONE, fields.priority.origin()),
        Ok(_) if fields.max_surge.is_set() => written(&fields.max_surge),
        Ok(_) if fields.max_unavailable.is_set() => {
            written(&fields.max_unavailable).map(|unavailable| {
                if unavailable.nodes(100, 1) == 0 { Surge::AKS_DEFAULT } else { Surge::NONE }
            })
        }
        Ok(_) => fields.max_surge.default(Surge::AKS_DEFAULT, AKS),
    }
}
