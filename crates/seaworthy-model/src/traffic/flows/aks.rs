use super::fleet::Fleet;
use super::{DNS, Flow, Purpose, Survey};
use crate::kubernetes::Protocol::{Tcp, Udp};
use crate::traffic::engine::{End, NAME_SERVERS};
use crate::traffic::{AksConnectivity, HTTPS, Outbound};
use crate::{Fact, Id, Listing, Subnet};

const API_SERVER: &str = "the API server";
const REGISTRIES: &str = "Microsoft's registries and APIs";

/// What an API server in a subnet of the user's listens on.
const INTEGRATED_PORTS: [u16; 2] = [HTTPS, 4443];
const HEALTH_PROBE: u16 = 9988;

impl<'a> Survey<'a> {
    pub(super) fn of_aks(&self, settings: &AksConnectivity) -> Vec<Flow<'a>> {
        let mut flows = match self.cluster.aks().and_then(|aks| aks.api_subnet.as_ref()) {
            Some(subnet) => self.to_integrated_server(&self.api_server_in(subnet)),
            None => self.for_fleets(Purpose::Api, |fleet| [self.to_api_server(settings, fleet)]),
        };
        if settings.outbound.known() != Some(&Outbound::Isolated) {
            flows.extend(self.for_fleets(Purpose::Egress, |fleet| {
                let ways = fleet.travellers(None).map(|own| self.paths.outward(own, REGISTRIES));
                let flow =
                    Flow::new(Purpose::Egress, [&fleet.name, REGISTRIES], (Tcp, HTTPS), ways);
                let other_way = settings.proxy.as_ref().or(settings.cache.as_ref());
                [flow.unless(other_way.or(settings.outbound.gap()))]
            }));
        }
        flows.extend(self.fleets.iter().filter_map(|fleet| {
            let ways = fleet.nodes.iter().filter_map(|own| self.paths.to_name_servers(own, DNS));
            let ways: Vec<_> = ways.collect();
            let ends = [fleet.name.as_str(), NAME_SERVERS];
            (!ways.is_empty()).then(|| {
                Flow::new(Purpose::NameServer, ends, (Udp, DNS), ways).unless(fleet.uncertainty)
            })
        }));
        flows
    }

    fn api_server_in(&self, subnet: &Fact<Id<Subnet>>) -> End {
        End::in_subnet(self.estate, API_SERVER, subnet.value.clone(), Listing::default())
    }

    fn to_integrated_server(&self, server: &End) -> Vec<Flow<'a>> {
        let flow = |name: &str, from: &[End], port| {
            let ways = from.iter().map(|from| self.paths.between(from, server, Tcp, port));
            Flow::new(Purpose::Api, [name, API_SERVER], (Tcp, port), ways)
        };
        let mut flows = self.for_fleets(Purpose::Api, |fleet| {
            INTEGRATED_PORTS.map(|port| flow(&fleet.name, &fleet.nodes, port))
        });
        let probes = [End::health_probes()];
        flows.push(flow(&probes[0].name, &probes, HEALTH_PROBE));
        flows
    }

    fn to_api_server(&self, settings: &AksConnectivity, fleet: &Fleet<'_>) -> Flow<'a> {
        let flow =
            |ways: Vec<_>| Flow::new(Purpose::Api, [&fleet.name, API_SERVER], (Tcp, HTTPS), ways);
        match &settings.is_private {
            Err(gap) => flow(vec![gap.clone().into()]),
            // The private endpoint is in the subnet of the first pool.
            Ok(true) => {
                let server = self.cluster.subnets().next().map(|subnet| self.api_server_in(subnet));
                let ways = fleet
                    .nodes
                    .iter()
                    .filter_map(|node| Some(self.paths.towards(node, server.as_ref()?, HTTPS)));
                flow(ways.collect())
            }
            // AKS puts the addresses that it manages on the list by itself.
            Ok(false) => {
                let is_own = settings.outbound.known() == Some(&Outbound::OwnNat);
                let travellers = fleet.travellers(settings.allow_list.as_ref().filter(|_| is_own));
                flow(travellers.map(|own| self.paths.outward(own, API_SERVER)).collect())
                    .unless(settings.proxy.as_ref())
            }
        }
    }
}
