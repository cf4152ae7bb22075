use super::fleet::Fleet;
use super::{Flow, Purpose, Survey};
use crate::kubernetes::Protocol::Tcp;
use crate::traffic::engine::End;
use crate::traffic::{EksConnectivity, HTTPS, Trace};
use crate::{Gap, listed};

const KUBELET: u16 = 10250;
const CONTROL_PLANE: &str = "the control plane";
const PUBLIC_ENDPOINT: &str = "the public API endpoint";

/// What a node calls before it can run a pod: each by the name of its VPC endpoint.
const SERVICES: [(&str, &str); 4] = [
    ("ec2", "the EC2 API"),
    ("ecr.api", "the ECR API"),
    ("ecr.dkr", "the ECR registry"),
    ("s3", "S3"),
];

/// The control plane has an interface in this many of its subnets at least.
const SUBNETS_IN_USE: usize = 2;

impl<'a> Survey<'a> {
    pub(super) fn of_eks(&self, settings: &EksConnectivity) -> Vec<Flow<'a>> {
        let Some(eks) = self.cluster.eks() else { return Vec::new() };
        let mut groups = settings.further_groups.clone();
        groups.known.insert(0, settings.primary_group.clone());
        let plane = End::in_each(self.estate, CONTROL_PLANE, &eks.subnets, &groups);
        let mut flows = self.for_fleets(Purpose::Api, |fleet| {
            let ways = |node: &End, plane: &End| self.paths.between(node, plane, Tcp, HTTPS);
            let inner = with_control_plane(
                Purpose::Api,
                [&fleet.name, CONTROL_PLANE],
                HTTPS,
                fleet,
                &plane,
                ways,
            );
            [inner].into_iter().chain(self.to_public_endpoint(settings, fleet))
        });
        flows.extend(self.calling_nodes(Purpose::Kubelet, &plane, KUBELET));
        flows.extend(self.for_fleets(Purpose::Egress, |fleet| self.to_services(fleet)));
        flows.extend(self.of_webhooks(&plane));
        // Only the rules and routes of IPv4 are read.
        let ipv6 = Gap::needing("the cluster uses IPv6", "a test on the running cluster");
        let ipv6 = self.cluster.service_range.is_none().then_some(&ipv6);
        flows.into_iter().map(|flow| flow.unless(ipv6)).collect()
    }

    pub(super) fn calling_nodes(
        &self,
        purpose: Purpose<'a>,
        plane: &[End],
        port: u16,
    ) -> Vec<Flow<'a>> {
        self.for_fleets(purpose, |fleet| {
            let ways = |node: &End, plane: &End| self.paths.between(plane, node, Tcp, port);
            [with_control_plane(purpose, [CONTROL_PLANE, &fleet.name], port, fleet, plane, ways)]
        })
    }

    /// Kubelets go this way only when there is no private endpoint.
    fn to_public_endpoint(
        &self,
        settings: &EksConnectivity,
        fleet: &Fleet<'_>,
    ) -> Option<Flow<'a>> {
        if settings.private_endpoint.known() == Some(&true)
            || settings.public_endpoint.known() == Some(&false)
        {
            return None;
        }
        let travellers = fleet.travellers(settings.allow_list.as_ref());
        let ways = travellers.map(|traveller| self.paths.outward(traveller, PUBLIC_ENDPOINT));
        let flow = Flow::new(Purpose::Api, [&fleet.name, PUBLIC_ENDPOINT], (Tcp, HTTPS), ways);
        Some(flow.unless(settings.private_endpoint.gap().or(fleet.interfaces.proxy.as_ref())))
    }

    /// The services without an endpoint all go the same way, and make one flow.
    fn to_services(&self, fleet: &Fleet<'_>) -> Vec<Flow<'a>> {
        let network = self.estate.network_of(self.cluster).ok();
        let (private, public): (Vec<_>, Vec<_>) = SERVICES.into_iter().partition(|(service, _)| {
            network.is_some_and(|network| !self.paths.endpoints_for(network, service).is_empty())
        });
        let together = public
            .first()
            .map(|(service, _)| (*service, listed(public.iter().map(|(_, title)| title))));
        let apart = private.into_iter().map(|(service, title)| (service, title.to_owned()));
        let flows = together.into_iter().chain(apart).map(|(service, title)| {
            let ways =
                fleet.travellers(None).map(|own| self.paths.to_service(own, service, &title));
            Flow::new(Purpose::Egress, [&fleet.name, &title], (Tcp, HTTPS), ways)
                .unless(fleet.interfaces.proxy.as_ref())
        });
        flows.collect()
    }
}

/// EKS chooses among the cluster's subnets, so a way to one of them may never be taken.
fn with_control_plane<'a>(
    purpose: Purpose<'a>,
    names: [&str; 2],
    port: u16,
    fleet: &Fleet<'_>,
    plane: &[End],
    way: impl Fn(&End, &End) -> Trace,
) -> Flow<'a> {
    let by_node: Vec<Vec<_>> = fleet
        .nodes
        .iter()
        .map(|node| plane.iter().map(|plane| way(node, plane)).collect())
        .collect();
    let is_inevitable = by_node
        .iter()
        .any(|ways| ways.iter().filter(|way| !way.is_blocked()).count() < SUBNETS_IN_USE);
    Flow { is_inevitable, ..Flow::new(purpose, names, (Tcp, port), by_node.into_iter().flatten()) }
}
