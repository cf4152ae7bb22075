use seaworthy_model::intent::Key;
use seaworthy_model::{Cluster, Fact, Range, Severity};

use super::intents::use_range;
use super::neighbours::{Neighbour, Neighbours, Relation};
use crate::Rule;
use crate::analysis::Analysis;
use crate::fault::{Fault, Verdict};
use crate::judge::Judge;

pub(super) const RULE: Rule = Rule {
    name: "pod-range-overlap",
    summary: "the pod range overlaps addresses that are in use",
    happens: "The cluster is refused, or calls from pods to some machines time out.",
    why: "Nodes route the pod range to one another, so a machine with an address in it is taken \
        for a pod.",
    page: "For kubenet and Overlay. An error against a subnet of the cluster's network. A warning \
        against a peered or connected network, whose machines in the shared range pods could not \
        reach. The unused space of the cluster's own network is allowed.",
    fix: "Choose a private pod range that no subnet, peered network or connected network uses. \
        Several Overlay clusters may share one.",
    sources: &[
        "https://learn.microsoft.com/azure/aks/concepts-network-azure-cni-overlay",
        "https://learn.microsoft.com/azure/aks/configure-kubenet",
    ],
    symptoms: &["PodCidrOverlapExistingSubnetsCidr", "NetworkProfileCIDROverlapVNET"],
    check,
};

fn check(analysis: &Analysis<'_>, judge: &mut Judge<'_>) {
    for cluster in analysis.estate.checked_clusters().filter(|own| own.cloud().is_some()) {
        let Some(pods) = &cluster.pod_range else { continue };
        let verdicts = match pods.get() {
            Ok(range) => compare(&Neighbours::of(analysis, cluster), cluster, pods, *range),
            Err(gap) => vec![Err(gap)],
        };
        judge.decide(&cluster.subject, verdicts);
    }
}

fn compare(
    neighbours: &Neighbours<'_>,
    cluster: &Cluster,
    pods: &Fact<Range>,
    range: Range,
) -> Vec<Verdict> {
    let faults = neighbours.overlapping(range).filter_map(|neighbour| {
 let Neighbour { relation, range: other, origin, .. } = neighbour;
 let name = neighbour.name();
        let (severity, symptom) = match relation {
            Relation::Subnet if cluster.aks().is_some() => (Severity::Error, "creation fails with PodCidrOverlapExistingSubnetsCidr"),
            Relation::Subnet => (Severity::Error, "pods get the addresses of machines, and the routes to them capture those machines' traffic"),
            Relation::Remote => (Severity::Warning, "pods cannot reach the machines there that the range hides"),
            Relation::OwnNetwork => return None,
        };
        let free = neighbours.free_like(range, cluster.service_range.as_ref());
        let example = free.map(|free| format!(", such as {free}")).unwrap_or_default();
        let message = format!("the pod range {range} overlaps {name} ({other})");
        let fault = Fault::new(severity, message, &pods.origin, format!("the pod range {range}"));
        let fault = fault.fixed_by(free.and_then(|free| use_range(pods, Some(Key::PodRange), free)));
        Some(fault.citing(origin, name).symptom(symptom).help(format!("use a free range{example}")))
    });
    let doubt = neighbours.doubt(range, &[Relation::Subnet, Relation::Remote]);
    faults.map(|fault| Ok(Some(fault))).chain(doubt.map(Err)).collect()
}
