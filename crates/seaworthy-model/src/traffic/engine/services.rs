//! HTTPS from nodes to a service of AWS, which a VPC endpoint takes over where there is one.

use super::end::{End, Leg};
use super::{Paths, Traveller};
use crate::kubernetes::Protocol;
use crate::traffic::Direction::{In, Out};
use crate::traffic::{Endpoint, Entrance, HTTPS, Trace};
use crate::{Gap, Id, Listing, Network, Subnet};

impl<'a> Paths<'a> {
    /// The endpoints that may serve `service`, each with the reason why it may not.
    pub(in crate::traffic) fn endpoints_for(
        &self,
        network: Id<Network>,
        service: &str,
    ) -> Vec<(&'a Endpoint, Option<&'a Gap>)> {
        let scope = self.scope(Some(&self.estate[network].subject));
        let all = self.fabric.endpoints.of(network, scope).into_iter();
        all.filter(|(endpoint, _)| !endpoint.service.as_ref().is_ok_and(|own| own != service))
            .map(|(endpoint, doubt)| (endpoint, doubt.or(endpoint.service.as_ref().err())))
            .collect()
    }

    /// `service` is a name such as `ecr.api`, and `title` is what to call it.
    pub(in crate::traffic) fn to_service(
        &self,
        traveller: Traveller<'_>,
        service: &str,
        title: &str,
    ) -> Trace {
        let from = traveller.end;
        let subnet = from.subnet().cloned().transpose();
        let network = subnet
            .clone()
            .and_then(|own| own.map(|id| self.estate[id].network.clone()).transpose());
        let (Ok(Some(subnet)), Ok(Some(network))) = (subnet, network.clone()) else {
            return self.past_unseen_endpoints(traveller, title, network.err());
        };
        let (mut ways, mut doubts, mut is_captured) = (Vec::new(), Vec::new(), false);
        for (endpoint, doubt) in self.endpoints_for(network, service) {
            let Some(way) = self.through_endpoint(from, subnet, endpoint).transpose() else {
                continue;
            };
            ways.push(way.unwrap_or_else(Trace::from));
            is_captured |= doubt.is_none();
            doubts.extend(doubt);
        }
        if !is_captured {
            let unseen = self.vpc(network).err();
            let unseen =
                unseen.or_else(|| self.may_have_more(network, &self.estate[network].subject));
            ways.push(self.past_unseen_endpoints(traveller, title, unseen));
        }
        Trace::either(ways, || {
            let several = || {
                Gap::needing(
                    format!("several endpoints serve {title}"),
                    "a test on the running cluster",
                )
            };
            doubts.first().map_or_else(several, |doubt| (*doubt).clone())
        })
    }

    /// Nothing if the subnet does not use the endpoint.
    fn through_endpoint(
        &self,
        from: &End,
        subnet: Id<Subnet>,
        endpoint: &Endpoint,
    ) -> Result<Option<Trace>, Gap> {
        let name = format!("VPC endpoint {}", endpoint.subject.address);
        match endpoint.entrance.as_ref().map_err(Gap::clone)? {
            Entrance::Gateway(tables) => {
                let Some(own) = self.table_of(subnet)? else { return Ok(None) };
                if !tables.known.iter().any(|table| table.id == own.id) {
                    let doubt =
                        tables.known.iter().chain([own]).find_map(|table| table.doubt.clone());
                    return tables.more.clone().or(doubt).map_or(Ok(None), Err);
                }
                let service = End::internet(&name, None);
                let leg = Leg::new(from, &service, Protocol::Tcp, HTTPS);
                Ok(Some(self.sent(&leg).then(|| self.across(from, In, &leg.reply()))))
            }
            Entrance::Interfaces { subnets, groups } => {
                let mut groups = groups.clone();
                if groups.is_surely_empty() {
                    let vpc = self.vpc(self.estate[subnet].network.clone()?)?;
                    groups.known.extend(vpc.map(|vpc| vpc.default_group.clone()));
                }
                let ends = End::in_each(self.estate, &name, subnets, &groups);
                let ways = ends.iter().map(|to| self.between(from, to, Protocol::Tcp, HTTPS));
                let reason = format!("{name} cannot be reached in all of its subnets, or has none");
                let onward =
                    Trace::either(ways.collect(), || Gap::needing(reason, "a way to each"));
                let hop = format!("private DNS: the service's name leads to {name}");
                Ok(Some(Trace::passing(hop).then(|| onward)))
            }
        }
    }

    /// Where there may be an endpoint, only groups that let nothing out prove a failure.
    fn past_unseen_endpoints(
        &self,
        traveller: Traveller<'_>,
        title: &str,
        unseen: Option<Gap>,
    ) -> Trace {
        let public = self.outward(traveller, title);
        let Some(gap) = unseen.filter(|_| public.is_blocked()) else { return public };
        let anywhere =
            End::in_subnet(self.estate, title, Err(gap.clone()), Listing::unknown(gap.clone()));
        let sent =
            self.through_groups(Out, &Leg::new(traveller.end, &anywhere, Protocol::Tcp, HTTPS));
        if sent.is_blocked() { sent } else { gap.into() }
    }
}
