use seaworthy_model::range::{self, overlap};
use seaworthy_model::{
    Aks, Cloud, Cluster, Fact, Network, Origin, Provenance, Range, Subject, Subnet, listed,
};

use crate::Rule;
use crate::analysis::Analysis;
use crate::fault::{Fault, HOLDS, Verdict};
use crate::judge::Judge;

pub(super) const RULE: Rule = Rule {
    name: "subnet-invalid",
    summary: "a subnet cannot be created, or cannot be used by the cluster",
    happens: "The plan passes, and the apply stops at the subnet or at the cluster that uses it.",
    why: "Only the cloud compares a subnet with its network and its neighbours. A delegated subnet \
        is reserved for the service that it is delegated to.",
    page: "An error for a subnet that lies outside its network or on top of another; for a \
        malformed range of a subnet or network, host bits included; for a pool's subnet that is \
        delegated to a service other than AKS; and for a cluster whose subnets are in different \
        networks.",
    fix: "Take a free range from inside the network, written with its first address. Give nodes a \
        subnet without a delegation, and keep all subnets of a cluster in one network.",
    sources: &[
        "https://learn.microsoft.com/azure/aks/concepts-network-ip-address-planning",
        "https://docs.aws.amazon.com/eks/latest/userguide/network-reqs.html",
    ],
    symptoms: &[
        "NetcfgSubnetRangeOutsideVnet",
        "NetcfgSubnetRangesOverlap",
        "InvalidCIDRNotation",
        "SubnetIsDelegated",
        "InvalidSubnet.Range",
        "InvalidSubnet.Conflict",
    ],
    check,
};

const AKS_DELEGATION: &str = Aks::RESOURCE_TYPE;

fn check(analysis: &Analysis<'_>, judge: &mut Judge<'_>) {
    let estate = analysis.estate;
    for (id, network) in &estate.networks {
        let faults: Vec<_> = network
            .ranges
            .known
            .iter()
            .filter_map(|range| malformed(&network.subject, range))
            .collect();
        if let Some(case) =
            analysis.case_in(&network.subject, &[*id]).filter(|_| !faults.is_empty())
        {
            judge.decide(case, faults.into_iter().map(|fault| Ok(Some(fault))));
        }
    }
    let declared = |subnet: &&Subnet| {
        subnet.provenance == Provenance::Created
            || (subnet.provenance == Provenance::Managed
                && subnet.ranges.known.iter().any(|range| range.origin.default_of.is_none()))
    };
    for subnet in estate.subnets.values().filter(declared) {
        let networks: Vec<_> = subnet.network.iter().copied().collect();
        if let Some(case) = analysis.case_in(&subnet.subject, &networks) {
            let ranges =
                subnet.ranges.known.iter().flat_map(|range| check_range(analysis, subnet, range));
            judge.decide(case, ranges.chain(subnet.ranges.more.clone().map(Err)));
        }
    }
    for cluster in estate.checked_clusters() {
        let mut verdicts = delegations(analysis, cluster);
        verdicts.extend(scattered(analysis, cluster).map(|fault| Ok(Some(fault))));
        if !verdicts.is_empty() {
            judge.decide(&cluster.subject, verdicts);
        }
    }
}

fn check_range(analysis: &Analysis<'_>, subnet: &Subnet, fact: &Fact<Range>) -> Vec<Verdict> {
    if let Some(fault) = malformed(&subnet.subject, fact) {
        return vec![Ok(Some(fault))];
    }
    let (range, id) = match (fact.get(), subnet.network.clone()) {
        (Ok(range), Ok(id)) => (range, id),
        (Err(gap), _) | (_, Err(gap)) => return vec![Err(gap)],
    };
    let place = Place {
        subnet,
        range,
        origin: &fact.origin,
        network: &analysis.estate[id],
        all: analysis.subnets_of(id),
    };
    vec![place.outside(analysis), Ok(place.on_top())]
}

fn malformed(subject: &Subject, fact: &Fact<Range>) -> Option<Fault> {
    let (cause, help) = match &fact.value {
        Err(gap) if gap.is_malformed() => {
            (gap.reason.clone(), "write an address and a prefix length, such as 10.1.0.0/24".into())
        }
        Ok(range) if range.trunc() != *range => {
            (format!("{range} has host bits set"), format!("write {}", range.trunc()))
        }
        _ => return None,
    };
    let fault = Fault::error(
        format!("the range of {} is malformed: {cause}", subject.name),
        &fact.origin,
        "this range",
    );
    Some(fault.symptom("the provider or the cloud refuses it").help(help))
}

/// One range of a subnet, among its network's other subnets.
struct Place<'a> {
    subnet: &'a Subnet,
    range: &'a Range,
    origin: &'a Origin,
    network: &'a Network,
    all: &'a [&'a Subnet],
}

impl Place<'_> {
    fn outside(&self, analysis: &Analysis<'_>) -> Verdict {
        let spaces: Vec<_> = self.network.ranges.facts().map(|(space, _)| space.trunc()).collect();
        if Range::aggregate(&spaces).iter().any(|space| space.contains(self.range)) {
            return HOLDS;
        }
        self.network.ranges.values()?;
        // A further block of a VPC is a resource of its own, which may be in what was not read.
        if self.network.cloud == Some(Cloud::Aws) {
            let subjects = [&self.network.subject, &self.subnet.subject];
            subjects
                .into_iter()
                .find_map(|subject| analysis.incompleteness(subject))
                .map_or(Ok(()), Err)?;
        }
        let (name, network) = (&self.subnet.subject.name, &self.network.subject.name);
        let message = format!(
            "subnet {name} ({}) is outside network {network} ({})",
            self.range,
            listed(&spaces)
        );
        let fault = self.fault(message, ["NetcfgSubnetRangeOutsideVnet", "InvalidSubnet.Range"]);
        Ok(Some(
            self.network
                .ranges
                .facts()
                .fold(fault, |fault, (_, origin)| fault.citing(origin, "the network's range")),
        ))
    }

    /// Of two subnets that overlap, the one that is declared later is at fault.
    fn on_top(&self) -> Option<Fault> {
        let certain = self.all.iter().filter(|other| other.subject.uncertainty.is_none());
        let mut later = false;
        for other in certain {
            later |= std::ptr::eq(*other, self.subnet);
            if (later && other.provenance == Provenance::Created) || self.may_be(other) {
                continue;
            }
            if let Some((range, origin)) =
                other.ranges.facts().find(|(range, _)| overlap(range, self.range))
            {
                let (name, other) = (&self.subnet.subject.name, &other.subject.name);
                let message =
                    format!("subnet {name} ({}) overlaps subnet {other} ({range})", self.range);
                let fault =
                    self.fault(message, ["NetcfgSubnetRangesOverlap", "InvalidSubnet.Conflict"]);
                return Some(fault.citing(origin, format!("subnet {other}")));
            }
        }
        None
    }

    /// Two deployments that declare a subnet of one name may mean the same subnet.
    fn may_be(&self, other: &Subnet) -> bool {
        let (own, other) = (&self.subnet.subject, &other.subject);
        std::ptr::eq(own, other) || (own.deployment != other.deployment && own.name == other.name)
    }

    fn fault(&self, message: String, [azure, aws]: [&str; 2]) -> Fault {
        let taken: Vec<_> = self
            .all
            .iter()
            .flat_map(|subnet| subnet.ranges.facts())
            .map(|(range, _)| *range)
            .collect();
        let spaces: Vec<_> = self.network.ranges.facts().map(|(space, _)| *space).collect();
        let free = range::first_free(&spaces, self.range.prefix_len(), &taken);
        let code = if self.network.cloud == Some(Cloud::Aws) { aws } else { azure };
        let fault =
            Fault::error(message, self.origin, format!("subnet {}", self.subnet.subject.name));
        let fault =
            self.network.ranges.facts().map(|(_, origin)| origin).fold(fault, Fault::resting_on);
        fault.symptom(format!("the subnet is refused with {code}")).help(match free {
            Some(free) => format!("use a free part of the network, such as {free}"),
            None => "add a range to the network, or make the subnet smaller".into(),
        })
    }
}

fn delegations(analysis: &Analysis<'_>, cluster: &Cluster) -> Vec<Verdict> {
    let subnets = cluster.subnets().filter_map(Fact::known).map(|id| &analysis.estate[*id]);
    let created = subnets.filter(|subnet| {
        subnet.provenance == Provenance::Created && cluster.cloud() == Some(Cloud::Azure)
    });
    let verdicts = created.map(|subnet| {
        let foreign = subnet
            .delegations
            .facts()
            .find(|(service, _)| !service.eq_ignore_ascii_case(AKS_DELEGATION));
        let Some((service, origin)) = foreign else {
            return subnet.delegations.gap().cloned().map_or(HOLDS, Err);
        };
        let message = format!("subnet {} is delegated to {service}", subnet.subject.name);
        let fault = Fault::error(message, origin, "the delegation")
            .symptom("creation fails with SubnetIsDelegated");
        Ok(Some(fault.help("give the cluster a subnet of its own, or remove the delegation")))
    });
    verdicts.collect()
}

fn scattered(analysis: &Analysis<'_>, cluster: &Cluster) -> Option<Fault> {
    let estate = analysis.estate;
    let mut placed = cluster.subnets().filter_map(|link| {
        let network = *estate[*link.known()?].network.as_ref().ok()?;
        (estate[network].provenance == Provenance::Created).then_some((network, link))
    });
    let (home, first) = placed.next()?;
    let (other, stray) = placed.find(|(network, _)| *network != home)?;
    let [home, other] = [home, other].map(|id| &estate[id].subject.name);
    let message = format!(
        "the subnets of cluster {} are in two networks, {home} and {other}",
        cluster.subject.name
    );
    let fault = Fault::error(message, &stray.origin, format!("a subnet of {other}"))
        .citing(&first.origin, format!("a subnet of {home}"));
    Some(
        fault
            .symptom("the cluster or the pool is refused")
            .help("keep all of a cluster's subnets in one network"),
    )
}
