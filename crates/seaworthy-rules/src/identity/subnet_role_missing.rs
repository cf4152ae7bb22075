use seaworthy_model::access::{Scope, Term, task};
use seaworthy_model::kubernetes::Service;
use seaworthy_model::{Fact, Origin, Provenance, Severity};

use super::azure::{Actor, Aks, Demand, OwnSubnet};
use super::unless_uncertain;
use crate::Rule;
use crate::analysis::Analysis;
use crate::fault::{Fault, HOLDS, Verdict};
use crate::judge::Judge;

pub(super) const RULE: Rule = Rule {
    name: "subnet-role-missing",
    summary: "the cluster identity cannot read and join a subnet that it needs",
    happens: "The cluster is created. An internal load balancer's external address then stays \
        `<pending>`, and the Service's events show a 403.",
    why: "The cluster's identity creates load balancers, and has rights only in the node resource \
        group. `az aks create` assigns a role on a subnet of your own; Terraform and templates do \
        not.",
    page: "The identity of an AKS cluster needs `subnets/read` and `subnets/join/action` on each \
        node subnet of your own, and on the subnet that an internal load balancer's annotation \
        names. Terraform assigns no role for that, and the cluster is created without one. An \
        error when a Service declares an internal load balancer, and otherwise a warning. The \
        subnet of API server VNet integration only ever gets a warning.",
    fix: "Assign Network Contributor to the cluster identity, on the subnet or its network. Name \
        the identity by its principal or object id, not its client id. A new assignment can take \
        an hour to work.",
    sources: &[
        "https://learn.microsoft.com/azure/aks/internal-lb",
        "https://learn.microsoft.com/azure/aks/concepts-identity",
    ],
    symptoms: &[
        "SyncLoadBalancerFailed",
        "AuthorizationFailed",
        "LinkedAuthorizationFailed",
        "AuthorizationFailed…Microsoft.Network/virtualNetworks/subnets",
        "LoadBalancer…<pending>",
        "EXTERNAL-IP…<pending>",
    ],
    check,
};

const INTERNAL_SUBNET: &str = "service.beta.kubernetes.io/azure-load-balancer-internal-subnet";

fn check(analysis: &Analysis<'_>, judge: &mut Judge<'_>) {
    for aks in Aks::all(analysis) {
        let subnets = aks.node_subnets();
        let Some((first, _)) = subnets.first() else {
            if let Some(gap) = analysis.unlisted_pools(aks.cluster) {
                judge.decide(&aks.cluster.subject, [Err(gap)]);
            }
            continue;
        };
        let balancers: Vec<_> =
            aks.cluster.manifests.load_balancers().filter(|own| is_internal(own)).collect();
        let certain = balancers.iter().copied().find(|own| own.meta.subject.uncertainty.is_none());
        let named = balancers.iter().filter_map(|service| {
            let verdict =
                named_subnet(&aks, first, service, service.meta.annotations.get(INTERNAL_SUBNET)?);
            Some(unless_uncertain(verdict, service.meta.subject.uncertainty.as_ref()))
        });
        let nodes = subnets.iter().map(|(subnet, pool)| {
            // A load balancer lies in the first pool's subnet, and has all nodes behind it.
            let hit = balancers.iter().map(|service| &service.meta.subject).chain([&pool.subject]);
            let verdict = join(&aks, subnet.scope, subnet.origin, certain)
                .map(|fault| fault.map(|fault| fault.affecting(hit)));
            unless_uncertain(verdict, pool.subject.uncertainty.as_ref())
        });
        let api = aks.cluster.aks().and_then(|own| aks.own_subnet(own.api_subnet.as_ref()?));
        let api = api.map(|subnet| {
            let symptom = "the API server may not be placed in its subnet";
            Ok(join(&aks, subnet.scope, subnet.origin, None)?.map(|fault| fault.symptom(symptom)))
        });
        let unseen = aks.cluster.pools.all().map(|_| None);
        judge.decide(&aks.cluster.subject, nodes.chain(named).chain(api).chain([unseen]));
    }
}

pub(super) fn is_internal(service: &Service) -> bool {
    let marked = service.meta.annotations.get(Service::AZURE_INTERNAL).and_then(Fact::known);
    marked.is_some_and(|own| own == "true") && service.load_balancer_class.is_none()
}

/// The annotation names a subnet of the nodes' network.
fn named_subnet(
    aks: &Aks<'_>,
    nodes: &OwnSubnet<'_>,
    service: &Service,
    name: &Fact<String>,
) -> Verdict {
    let (estate, wanted) = (aks.analysis.estate, name.get()?);
    let network = estate[nodes.id].network.clone()?;
    let mut declared = aks.analysis.subnets_of(network).iter().map(|own| &own.subject);
    let may_be_declared =
        declared.any(|own| own.name.eq_ignore_ascii_case(wanted) || own.name == own.address);
    // No role helps with a subnet that does not exist, which is for another rule to say.
    let may_exist = may_be_declared || estate[network].provenance != Provenance::Created;
    let Some(parent) = nodes.scope.parent().filter(|_| may_exist) else {
        return nodes.scope.obscurity().map_or(HOLDS, Err);
    };
    let subnet = parent.child("subnets", Term::from(wanted.as_str()));
    let fault = join(aks, &subnet, &name.origin, Some(service))?;
    Ok(fault.map(|fault| fault.resting_on(nodes.origin).affecting([&service.meta.subject])))
}

fn join(aks: &Aks<'_>, target: &Scope, origin: &Origin, balancer: Option<&Service>) -> Verdict {
    let task = &task::JOIN_SUBNET;
    let demand = Demand { actor: Actor::ControlPlane, task, verb: "use", target, origin };
    Ok(aks.refusal(&demand)?.map(|fault| match balancer.map(|service| &service.meta.subject) {
        Some(service) => fault
            .citing(&service.origin, "an internal load balancer")
            .note(format!("{} asks for an internal load balancer", service.address))
            .symptom(
                "the Service's address stays <pending>, with AuthorizationFailed in its events",
            ),
        None => Fault { severity: Severity::Warning, ..fault }.symptom(
            "the cluster is created; its first internal load balancer stays <pending> with \
            AuthorizationFailed",
        ),
    }))
}
