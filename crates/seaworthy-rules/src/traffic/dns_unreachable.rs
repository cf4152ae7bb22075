use seaworthy_model::traffic::Purpose;

use super::blocked;
use crate::Rule;
use crate::analysis::Analysis;
use crate::judge::Judge;

pub(super) const RULE: Rule = Rule {
    name: "dns-unreachable",
    summary: "pods cannot reach CoreDNS on other nodes",
    page: "An error when UDP or TCP 53 is dropped between the nodes of one pool, or from one pool \
        to another. With kubenet and Azure CNI Overlay, a network security group sees the pods' \
        own addresses, so those are followed. A warning when the pool that cannot be reached has \
        taints, and so may never run CoreDNS.",
    symptoms: &["53: i/o timeout", "Temporary failure in name resolution"],
    check,
};

const SYMPTOM: &str = "name look-ups time out, except in pods that share a node with CoreDNS";

fn check(analysis: &Analysis<'_>, judge: &mut Judge<'_>) {
    for (cluster, flows) in blocked::of_clusters(analysis, |own| matches!(own, Purpose::Dns)) {
        judge.decide(
            &cluster.subject,
            flows.into_iter().map(|flow| blocked::verdict(flow, SYMPTOM)),
        );
    }
}
