//! What each outbound type of AKS demands of the network.

use seaworthy_model::traffic::{AksConnectivity, Connectivity, Gateway, NextHop, Outbound, Paths};
use seaworthy_model::{Cluster, Estate, Fact, Id, Origin, Pool, Provenance, Subnet};

use crate::fault::{Fault, HOLDS, Verdict};

struct Demand<'a> {
    estate: &'a Estate,
    paths: Paths<'a>,
    kind: Outbound,
    origin: &'a Origin,
}

pub(super) fn conditions(estate: &Estate, cluster: &Cluster) -> Vec<Verdict> {
    let Connectivity::Aks(aks) = &cluster.connectivity else { return Vec::new() };
    let kind = match aks.outbound.get() {
        Ok(kind) => *kind,
        Err(gap) => return vec![Err(gap)],
    };
    let demand =
        Demand { estate, paths: Paths::of(estate, cluster), kind, origin: &aks.outbound.origin };
    let of_pools = cluster.pools.known.iter().flat_map(|pool| {
        let pods = pool.pod_subnet.iter().filter(|_| kind == Outbound::OwnNat);
        let subnets = pool.subnets.known.iter().chain(pods).map(|link| demand.of_subnet(link));
        subnets.chain([demand.of_pool(pool)]).map(|verdict| {
            match (verdict, &pool.subject.uncertainty) {
                (Ok(Some(_)), Some(doubt)) => Err(doubt.clone()),
                (verdict, _) => verdict,
            }
        })
    });
    of_pools.chain([demand.of_cluster(aks)]).collect()
}

impl Demand<'_> {
    fn of_cluster(&self, aks: &AksConnectivity) -> Verdict {
        let Some(profile) =
            aks.balancer_profile.as_ref().filter(|_| self.kind == Outbound::OwnRoutes)
        else {
            return HOLDS;
        };
        profile.get()?;
        let fault = self.refusal(
            "takes no load balancer profile",
            "InvalidUserDefinedRoutingWithLoadBalancerProfile",
        );
        Ok(Some(
            fault.citing(&profile.origin, "the profile").help("remove the load balancer profile"),
        ))
    }

    fn of_pool(&self, pool: &Pool) -> Verdict {
        match &pool.interfaces.public_address {
            Some(given) if self.kind == Outbound::OwnRoutes && *given.get()? => {
                let lack = format!(
                    "allows no public addresses on the nodes of pool {}",
                    pool.subject.name
                );
                let fault = self.refusal(&lack, "UDRWithNodePublicIPNotAllowed");
                Ok(Some(
                    fault
                        .citing(&given.origin, "public addresses")
                        .help("turn the nodes' public addresses off"),
                ))
            }
            _ => HOLDS,
        }
    }

    fn of_subnet(&self, link: &Fact<Id<Subnet>>) -> Verdict {
        let id = *link.get()?;
        let subnet = &self.estate[id];
        let own_subnet = |code| {
            let fault = self.refusal("needs a subnet of your own", code);
            Ok(Some(fault.help("give the pools a subnet, or use the outbound type loadBalancer")))
        };
        match (self.kind, subnet.provenance == Provenance::Managed) {
            (Outbound::ManagedNat, false) => {
                // An id that is not known may turn out to be null.
                subnet.network.clone()?;
                let fault = self.refusal(
                    "works only in the network that AKS manages",
                    "ManagedNATGatewayWithCustomVNetNotAllowed",
                );
                let help = "attach a NAT gateway to the subnet, and use userAssignedNATGateway";
                Ok(Some(fault.citing(&link.origin, "a subnet of your own").help(help)))
            }
            (Outbound::OwnNat, true) => {
                own_subnet("UserAssignedNATGatewayWithManagedVNetNotAllowed")
            }
            (Outbound::OwnRoutes, true) => own_subnet("ExistingRouteTableNotAssociatedWithSubnet"),
            (Outbound::OwnNat, false) => self.of_gateway(id),
            (Outbound::OwnRoutes, false) => self.of_table(id),
            _ => HOLDS,
        }
    }

    fn of_gateway(&self, id: Id<Subnet>) -> Verdict {
        let Some(link) = self.paths.gateway_of(id)? else {
            return Ok(Some(self.unattached(
                id,
                "NAT gateway",
                "SubnetNotAssociatedWithNATGateway",
            )));
        };
        let Gateway::Nat(nat) = self.paths.gateway(link)? else { return HOLDS };
        let addresses = self.paths.public_addresses(link.id, &nat.subject);
        if !addresses.known.is_empty() {
            return HOLDS;
        }
        addresses.all()?;
        let lack = format!("needs a public address on NAT gateway {}", nat.subject.name);
        let fault = self.refusal(&lack, "NATGatewayNotAssociatedWithPublicIPOrIPPrefix");
        let help = format!("associate a public address or prefix with {}", nat.subject.address);
        Ok(Some(fault.citing(&nat.subject.origin, "has none").help(help)))
    }

    fn of_table(&self, id: Id<Subnet>) -> Verdict {
        let Some(link) = self.paths.table_of(id)? else {
            return Ok(Some(self.unattached(
                id,
                "route table",
                "ExistingRouteTableNotAssociatedWithSubnet",
            )));
        };
        let (table, routes) = self.paths.routes(link)?;
        let lack =
            format!("needs a default route to an appliance or a gateway in table {}", table.name);
        let default = routes
            .known
            .iter()
            .find(|route| route.destination.as_ref().is_ok_and(|own| own.prefix_len() == 0));
        let fault = match default {
            Some(route) if matches!(route.next_hop.get()?, NextHop::Appliance(_)) => return HOLDS,
            Some(route) => self
                .refusal(&lack, "RouteTableInvalidNextHop")
                .citing(&route.next_hop.origin, "leads elsewhere"),
            None => {
                routes.all()?.iter().try_for_each(|route| route.destination.clone().map(drop))?;
                self.refusal(&lack, "RouteTableMissingDefaultRouteError")
                    .citing(&table.origin, "has no route for 0.0.0.0/0")
            }
        };
        Ok(Some(fault.help(format!(
            "route 0.0.0.0/0 in {} to your firewall, as a VirtualAppliance",
            table.address
        ))))
    }

    fn unattached(&self, id: Id<Subnet>, what: &str, code: &str) -> Fault {
        let subnet = &self.estate[id].subject;
        self.refusal(&format!("needs a {what} on subnet {}", subnet.name), code)
            .citing(&subnet.origin, format!("has no {what}"))
            .help(format!(
                "associate a {what} with {}, and make the cluster depend on the association",
                subnet.address
            ))
    }

    fn refusal(&self, demand: &str, code: &str) -> Fault {
        Fault::error(
            format!("the outbound type {} {demand}", self.kind.name()),
            self.origin,
            "this outbound type",
        )
        .symptom(format!("creation fails with {code}"))
    }
}
