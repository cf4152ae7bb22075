use seaworthy_model::range::{self, overlap};
use seaworthy_model::{Cloud, Cluster, Fact, Provenance, Range, Severity};

use super::intents::use_service_range;
use super::neighbours::{Neighbour, Neighbours, Relation};
use crate::Rule;
use crate::analysis::Analysis;
use crate::fault::{Fault, Verdict};
use crate::judge::Judge;

pub(super) const RULE: Rule = Rule {
    name: "service-range-overlap",
    summary: "the service range overlaps addresses that are in use",
    happens: "The cluster is refused, or pods cannot reach the machines whose addresses are in the \
        service range.",
    why: "Every node keeps traffic for the service range inside the cluster, so nothing else with \
        such an address can be reached. AKS's default, 10.0.0.0/16, is also the most common range \
        for a network.",
    page: "An error against a subnet of the cluster's network, a block of its VPC, or the pod \
        range. A warning against the unused space of its VNet, and against a peered or connected \
        network, whose machines in the shared range the cluster could not reach.",
    fix: "Choose a service range that no reachable network uses, and move the DNS address with it. \
        The range of an existing cluster cannot be changed.",
    sources: &[
        "https://learn.microsoft.com/azure/aks/concepts-network-ip-address-planning",
        "https://docs.aws.amazon.com/eks/latest/userguide/network-reqs.html",
    ],
    symptoms: &[
        "ServiceCidrOverlapExistingSubnetsCidr",
        "PodCidrOverlapServiceCidr",
        "NetworkProfileCIDROverlapVNET",
    ],
    check,
};

fn check(analysis: &Analysis<'_>, judge: &mut Judge<'_>) {
    for cluster in analysis.estate.checked_clusters() {
        let Some(services) = &cluster.service_range else { continue };
        let verdicts = match services.get() {
            Ok(range) => compare(analysis, cluster, services, *range),
            Err(gap) => vec![Err(gap)],
        };
        judge.decide(&cluster.subject, verdicts);
    }
}

fn compare(
    analysis: &Analysis<'_>,
    cluster: &Cluster,
    services: &Fact<Range>,
    range: Range,
) -> Vec<Verdict> {
    let neighbours = Neighbours::of(analysis, cluster);
    let fault = |severity, name: &str, other: &Range, origin| {
        let message = format!("the service range {range} overlaps {name} ({other})");
        let free = neighbours.free_like(range, cluster.pod_range.as_ref());
        Fault::new(severity, message, &services.origin, format!("the service range {range}"))
            .citing(origin, name)
            .help(remedy(cluster, free))
            .fixed_by(free.and_then(|free| use_service_range(cluster, free)))
    };
    let in_a_subnet = neighbours.overlapping(range).any(|own| own.relation == Relation::Subnet);
    let engine_made = cluster.api_model().is_some()
        && analysis
            .network_of(cluster)
            .is_ok_and(|(_, network)| network.provenance == Provenance::Managed);
    let mut verdicts = Vec::new();
    for neighbour @ Neighbour { relation, range: other, origin, .. } in
        neighbours.overlapping(range)
    {
        let (severity, symptom) = match (relation, cluster.cloud()) {
            (Relation::Remote, _) => (
                Severity::Warning,
                "pods and nodes cannot reach the machines there that the range hides",
            ),
            (Relation::OwnNetwork, Some(Cloud::Aws)) => {
                (Severity::Error, "creation fails with InvalidParameterException")
            }
            (Relation::Subnet, Some(Cloud::Azure)) if cluster.aks().is_some() => (
                Severity::Error,
                "creation, and every upgrade, fails with ServiceCidrOverlapExistingSubnetsCidr",
            ),
            (Relation::Subnet, Some(Cloud::Azure)) => (
                Severity::Error,
                "traffic for machines in that subnet is taken for traffic to Services",
            ),
            (Relation::OwnNetwork, Some(Cloud::Azure)) if !in_a_subnet && !engine_made => (
                Severity::Warning,
                "it works until a subnet is added there; from then on upgrades are refused",
            ),
            _ => continue,
        };
        verdicts.push(Ok(Some(fault(severity, &neighbour.name(), other, origin).symptom(symptom))));
    }
    verdicts.extend(cluster.pod_range.iter().map(|pods| {
        let clash = Some(pods.get()?).filter(|pods| overlap(pods, &range));
        Ok(clash.map(|other| {
            fault(Severity::Error, "the pod range", other, &pods.origin)
                .symptom("creation fails with PodCidrOverlapServiceCidr")
        }))
    }));
    let near =
        if cluster.cloud() == Some(Cloud::Aws) { Relation::OwnNetwork } else { Relation::Subnet };
    verdicts.extend(neighbours.doubt(range, &[near, Relation::Remote]).map(Err));
    verdicts
}

fn remedy(cluster: &Cluster, free: Option<Range>) -> String {
    let Some(free) = free else { return "use a range that nothing else uses".into() };
    match range::host(&free, 10).filter(|_| cluster.dns_address.is_some()) {
        Some(dns) => format!("use a free range, such as {free} with the DNS address {dns}"),
        None => format!("use a free range, such as {free}"),
    }
}
