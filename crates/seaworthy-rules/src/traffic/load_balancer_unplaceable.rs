use rustc_hash::FxHashSet;
use seaworthy_model::kubernetes::Service;
use seaworthy_model::traffic::{Connectivity, EksConnectivity, Paths};
use seaworthy_model::{
    Cluster, Fact, Gap, Need, Network, Provenance, Severity, Subnet, counted, listed,
};

use super::blocked::case_on;
use super::subnet_discovery::{self, Balancer, Scheme};
use crate::Rule;
use crate::analysis::Analysis;
use crate::fault::{Fault, HOLDS, Verdict};
use crate::judge::Judge;

pub(super) const RULE: Rule = Rule {
    name: "load-balancer-unplaceable",
    summary: "there is no subnet for a declared load balancer",
    happens: "The Service's external address stays `<pending>`, or the Ingress gets no address.",
    why: "A load balancer needs subnets, and its controller looks for them by tag or by name only \
        when the object is created.",
    page: "On EKS, the controller takes the subnets with the role tag of the load balancer's scheme, \
        or where none has it, those whose routes suit the scheme. It leaves out subnets that are \
        tagged only for other clusters. An error when that leaves none, or fewer than two zones for \
        an Ingress of the class `alb`. A warning for a Service that states no scheme, since one \
        controller makes it public and the other internal.\n\n\
        On AKS, a warning when an internal Service names a subnet that the cluster's network, \
        created in the same files or by AKS, does not have.",
    fix: "On EKS, tag subnets in two zones with `kubernetes.io/role/elb` or \
        `kubernetes.io/role/internal-elb`, or name them in an annotation. On AKS, name a subnet of \
        the cluster's network.",
    sources: &[
        "https://docs.aws.amazon.com/eks/latest/userguide/network-load-balancing.html",
        "https://docs.aws.amazon.com/eks/latest/userguide/alb-ingress.html",
        "https://learn.microsoft.com/azure/aks/internal-lb",
    ],
    symptoms: &[
        "unable to resolve at least one subnet",
        "could not find any suitable subnets",
        "failed to get subnet",
        "LoadBalancer…<pending>",
        "EXTERNAL-IP…<pending>",
    ],
    check,
};

const SUBNET: &str = "service.beta.kubernetes.io/azure-load-balancer-internal-subnet";

fn check(analysis: &Analysis<'_>, judge: &mut Judge<'_>) {
    for cluster in analysis.estate.checked_clusters() {
        if let Connectivity::Eks(eks) = &cluster.connectivity {
            for balancer in subnet_discovery::balancers(cluster) {
                judge.decide(
                    case_on(cluster, &balancer.meta.subject),
                    [on_aws(analysis, cluster, eks, &balancer)],
                );
            }
        } else {
            for service in cluster.manifests.load_balancers() {
                judge.decide(
                    case_on(cluster, &service.meta.subject),
                    [on_azure(analysis, cluster, service)],
                );
            }
        }
    }
}

fn on_azure(analysis: &Analysis<'_>, cluster: &Cluster, service: &Service) -> Verdict {
    let annotations = &service.meta.annotations;
    let Some((internal, named)) =
        annotations.get(Service::AZURE_INTERNAL).zip(annotations.get(SUBNET))
    else {
        return HOLDS;
    };
    let name = named.get()?.trim();
    if !internal.get()?.eq_ignore_ascii_case("true") || name.is_empty() {
        return HOLDS;
    }
    let (id, network) = analysis.network_of(cluster)?;
    let subnets = analysis.subnets_of(id);
    if subnets.iter().any(|subnet| subnet.subject.name.eq_ignore_ascii_case(name)) {
        return HOLDS;
    }
    has_no_other_subnets(analysis, cluster, network)?;
    if let Some(unnamed) =
        subnets.iter().map(|own| &own.subject).find(|own| own.name == own.address)
    {
        let unknown =
            || Gap::new(format!("the name of {} is not known", unnamed.address), Need::Plan);
        return Err(unnamed.uncertainty.clone().unwrap_or_else(unknown));
    }
    let message = format!(
        "{} asks for subnet {name}, which network {} does not have",
        service.meta.subject.address, network.subject.name
    );
    let fault = Fault::new(Severity::Warning, message, &named.origin, "this subnet")
        .citing(&network.subject.origin, "the cluster's network")
        .note(format!("it has {}", listed(subnets.iter().map(|subnet| &subnet.subject.name))))
        .symptom("the Service's address stays <pending>")
        .help("name one of the network's subnets, or add that one to it");
    Ok(Some(fault))
}

fn on_aws(
    analysis: &Analysis<'_>,
    cluster: &Cluster,
    eks: &EksConnectivity,
    balancer: &Balancer<'_>,
) -> Verdict {
    let (subject, needed) = (&balancer.meta.subject, 1 + usize::from(balancer.is_application));
    let symptom = "the load balancer is never created: \"unable to resolve at least one subnet\"";
    if let Some(named) = balancer.annotation("subnets") {
        if named.get()?.split(',').count() >= needed {
            return HOLDS;
        }
        let message =
            format!("{} names one subnet, and needs subnets in two zones", subject.address);
        let fault = Fault::error(message, &named.origin, "one subnet");
        return Ok(Some(fault.symptom(symptom).help("name a subnet in a second zone")));
    }
    let (id, network) = analysis.network_of(cluster)?;
    if network.provenance == Provenance::Managed {
        return HOLDS;
    }
    let (stated, paths) = (balancer.scheme()?, Paths::of(analysis.estate, cluster));
    let scheme = stated.unwrap_or(Scheme::Public);
    let all = analysis.estate.subnets.iter().filter(|(_, subnet)| subnet.network == Ok(id));
    let all: Vec<_> = all.map(|(id, subnet)| (*id, subnet)).collect();
    let found = subnet_discovery::discover(&paths, eks, &all, scheme);
    if found.known.len() >= needed && (needed == 1 || zones(&found.known)? >= needed) {
        return HOLDS;
    }
    found.all()?;
    has_no_other_subnets(analysis, cluster, network)?;
    let kind = if scheme == Scheme::Public { "public" } else { "internal" };
    let message = match found.known.len() {
        0 => format!("no subnet can take the {kind} load balancer of {}", subject.address),
        _ => format!(
            "the subnets for the {kind} load balancer of {} are in one zone",
            subject.address
        ),
    };
    let severity = if stated.is_some() { Severity::Error } else { Severity::Warning };
    let fault = Fault::new(severity, message, &subject.origin, "needs a load balancer")
        .citing(&network.subject.origin, "the cluster's VPC")
        .note(format!("subnets count if they have the tag {}, or where none has, if their routes suit", scheme.role_tag()))
        .note("those that are tagged only for other clusters do not")
        .symptom(symptom)
        .help(format!(
            "give {kind} subnets in {} the tag {} = 1, and the cluster's own tag if they have another's",
            counted(needed, "zone"),
            scheme.role_tag()
        ));
    Ok(Some(
        found
            .known
            .iter()
            .fold(fault, |fault, own| fault.citing(&own.subject.origin, "a usable subnet")),
    ))
}

fn zones(subnets: &[&Subnet]) -> Result<usize, Gap> {
    let zones = subnets.iter().filter_map(|subnet| subnet.zone.as_ref()).map(Fact::get);
    Ok(zones.collect::<Result<FxHashSet<_>, _>>()?.len())
}

fn has_no_other_subnets(
    analysis: &Analysis<'_>,
    cluster: &Cluster,
    network: &Network,
) -> Result<(), Gap> {
    if matches!(network.provenance, Provenance::Stated | Provenance::Mentioned) {
        let reason =
            format!("{} exists already, and may have more subnets", network.subject.address);
        analysis.why_uncaptured(cluster, network.ranges.gap())?;
        return Err(Gap::needing(
            reason,
            "the root that declares it, or a snapshot of the cluster",
        ));
    }
    let estate = analysis.estate;
    let beside =
        estate.subnets.values().filter(|own| own.subject.deployment == network.subject.deployment);
    for subnet in beside.filter(|own| own.provenance == Provenance::Created) {
        // Only an id that is not known can be this network's as well.
        let other = &estate[subnet.network.clone()?];
        let is_unknown = |gap: &&Gap| !matches!(gap.need, Need::Network(_));
        let doubt = other.ranges.gap().filter(|_| other.provenance == Provenance::Mentioned);
        doubt.filter(is_unknown).cloned().map_or(Ok(()), Err)?;
    }
    let unread = analysis
        .incompleteness(&network.subject)
        .or_else(|| analysis.incompleteness(&cluster.subject));
    unread.map_or(Ok(()), Err)
}
