//! The flows that a cluster needs, each with its verdict.

mod aks;
mod eks;
mod fleet;
mod workloads;

use self::fleet::Fleet;
use super::{Connectivity, Outcome, Paths, Trace};
use crate::kubernetes::{Protocol, Service, Webhook};
use crate::{AksMode, Cluster, Estate, Gap, Origin, Platform, PodNetwork, Pool};

const DNS: u16 = 53;

/// Flows between pools are followed to this many kinds of pool, which keeps the work linear.
const MAX_DESTINATIONS: usize = 24;

#[derive(Clone, Debug)]
pub struct Flow<'a> {
    pub purpose: Purpose<'a>,
    pub from: String,
    pub to: String,
    /// The pools that need it.
    pub pools: Vec<&'a Pool>,
    /// Nothing when the flow's ends or its port are not known.
    pub port: Option<(Protocol, u16)>,
    /// Where a manifest gives the port.
    pub port_origin: Option<Origin>,
    /// The worst of its ways, since each end may be in several subnets.
    pub trace: Trace,
    /// False when pods or the control plane may happen to keep off the way that is blocked.
    pub is_inevitable: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Purpose<'a> {
    Api,
    Kubelet,
    Dns,
    NameServer,
    Egress,
    Webhook(&'a Webhook),
    Service(&'a Service),
}

/// None for a cluster without nodes of its own, as on Fargate or in Auto Mode.
pub fn required_flows<'a>(estate: &'a Estate, cluster: &'a Cluster) -> Vec<Flow<'a>> {
    let survey = Survey {
        estate,
        cluster,
        paths: Paths::of(estate, cluster),
        fleets: fleet::of(estate, cluster),
    };
    if survey.fleets.is_empty() && cluster.pools.more.is_none() {
        return Vec::new();
    }
    let mut flows = match &cluster.connectivity {
        Connectivity::Generated => return Vec::new(),
        Connectivity::Eks(settings) => survey.of_eks(settings),
        Connectivity::Aks(settings) => survey.of_aks(settings),
    };
    for protocol in [Protocol::Udp, Protocol::Tcp] {
        flows.extend(survey.among_pods(Purpose::Dns, protocol, DNS));
    }
    flows.extend(survey.of_services());
    let assumption = cluster.subject.deployment.and_then(|id| estate.fabric.assumptions.get(&id));
    for flow in &mut flows {
        if let Outcome::Blocked(obstacle) = &mut flow.trace.outcome {
            obstacle.origin.assumption = obstacle.origin.assumption.or(assumption.copied());
        }
    }
    flows
}

struct Survey<'a> {
    estate: &'a Estate,
    cluster: &'a Cluster,
    paths: Paths<'a>,
    fleets: Vec<Fleet<'a>>,
}

impl<'a> Survey<'a> {
    /// The flows of each fleet, and an undecided one for the pools that are not known.
    fn for_fleets<Flows: IntoIterator<Item = Flow<'a>>>(
        &self,
        purpose: Purpose<'a>,
        flows_of: impl Fn(&Fleet<'a>) -> Flows,
    ) -> Vec<Flow<'a>> {
        let known = self.fleets.iter().flat_map(|fleet| {
            let flows = flows_of(fleet).into_iter();
            flows.map(|flow| Flow { pools: fleet.pools.clone(), ..flow.unless(fleet.uncertainty) })
        });
        known
            .chain(self.cluster.pools.more.clone().map(|gap| Flow::unknown(purpose, gap)))
            .collect()
    }

    /// From pods anywhere to pods on each kind of pool.
    fn among_pods(&self, purpose: Purpose<'a>, protocol: Protocol, port: u16) -> Vec<Flow<'a>> {
        let (doubt, hosts) = (self.pod_doubt(), self.fleets.len());
        let mut flows = self.for_fleets(purpose, |from| {
            let destinations = self.fleets.iter().take(MAX_DESTINATIONS);
            let destinations =
                destinations.filter(|to| !(std::ptr::eq(*to, from) && to.is_one_node));
            let flows = destinations.map(|to| {
                let pairs =
                    from.clients().flat_map(|from| to.pods().iter().map(move |to| (from, to)));
                let ways = pairs.map(|(from, to)| self.paths.between(from, to, protocol, port));
                let flow = Flow::new(purpose, [&from.name, &to.name], (protocol, port), ways);
                Flow { is_inevitable: hosts == 1 || !to.is_reserved, ..flow }
                    .unless(to.uncertainty.or(doubt.as_ref()))
            });
            flows.collect::<Vec<_>>()
        });
        if hosts > MAX_DESTINATIONS {
            let reason = format!("flows are followed to only {MAX_DESTINATIONS} kinds of pool");
            flows.push(Flow::unknown(
                purpose,
                Gap::needing(reason, "pools that share their groups and subnets"),
            ));
        }
        flows
    }

    /// Why pods may have other addresses or groups than their fleet says.
    fn pod_doubt(&self) -> Option<Gap> {
        let elsewhere = |reason| Some(Gap::needing(reason, "a test on the running cluster"));
        match &self.cluster.platform {
            Platform::Eks(eks) => match eks.pod_network.get() {
                Ok(PodNetwork::VpcCni(_)) => None,
                Ok(PodNetwork::Custom(_) | PodNetwork::Ipv6) => {
                    elsewhere("pods use IPv6 or custom networking")
                }
                Err(gap) => Some(gap),
            },
            Platform::Aks(aks) => match aks.mode.get() {
                Ok(AksMode::Unmanaged) => elsewhere("another plugin carries the pods' traffic"),
                mode => mode.err(),
            },
            Platform::ApiModel(_) | Platform::Kubernetes { .. } => None,
        }
    }
}

impl<'a> Flow<'a> {
    fn new(
        purpose: Purpose<'a>,
        [from, to]: [&str; 2],
        port: (Protocol, u16),
        ways: impl IntoIterator<Item = Trace>,
    ) -> Self {
        let worst = ways.into_iter().min_by_key(|way| (!way.is_blocked(), way.is_open()));
        let nowhere =
            || Gap::needing(format!("{from} or {to} has no subnet"), "its subnets").into();
        Self {
            purpose,
            from: from.into(),
            to: to.into(),
            pools: Vec::new(),
            port: Some(port),
            port_origin: None,
            trace: worst.unwrap_or_else(nowhere),
            is_inevitable: true,
        }
    }

    fn unknown(purpose: Purpose<'a>, gap: Gap) -> Self {
        Self { port: None, ..Self::new(purpose, ["?", "?"], (Protocol::Tcp, 0), [gap.into()]) }
    }

    fn unless(self, doubt: Option<&Gap>) -> Self {
        Self { trace: self.trace.unless(doubt), ..self }
    }
}
