//! What is attached to what. Only something that the input creates is known to have nothing else.

use super::Paths;
use crate::traffic::{Filter, Gateway, Link, Parts, PublicAddress, Route, RouteTable, Tag, Vpc};
use crate::{Cloud, DeploymentId, Gap, Id, Listing, Need, Network, Provenance, Subject, Subnet};

impl<'a> Paths<'a> {
    /// Nothing for a subnet that keeps the routes which the cloud or a tool gives it.
    pub fn table_of(&self, subnet: Id<Subnet>) -> Result<Option<&'a Link<RouteTable>>, Gap> {
        if let Some(own) = self.attached(&self.fabric.subnet_tables, subnet, "route table")? {
            return Ok(Some(own));
        }
        self.fabric.entrusted.get(&subnet.untyped()).cloned().map_or(Ok(()), Err)?;
        let Some((network, vpc)) = self.vpc_of(subnet)? else { return Ok(None) };
        let scope = self.scope(Some(&self.estate[network].subject));
        Ok(Some(self.fabric.subnet_tables.only(network, scope)?.unwrap_or(&vpc.main_table)))
    }

    pub(super) fn filter_of(&self, subnet: Id<Subnet>) -> Result<Option<&'a Link<Filter>>, Gap> {
        let kind = if self.cloud == Cloud::Aws { "network ACL" } else { "network security group" };
        match self.attached(&self.fabric.subnet_filters, subnet, kind)? {
            None => Ok(self.vpc_of(subnet)?.map(|(_, vpc)| &vpc.default_acl)),
            own => Ok(own),
        }
    }

    /// The NAT gateway of an Azure subnet.
    pub fn gateway_of(&self, subnet: Id<Subnet>) -> Result<Option<&'a Link<Gateway>>, Gap> {
        let own = self.attached(&self.fabric.subnet_gateways, subnet, "NAT gateway")?;
        let entrusted = self.fabric.entrusted.get(&subnet.untyped());
        entrusted.filter(|_| own.is_none()).cloned().map_or(Ok(own), Err)
    }

    /// A table with its routes. Those that may not exist are only a reason for more.
    pub fn routes(
        &self,
        link: &Link<RouteTable>,
    ) -> Result<(&'a Subject, Listing<&'a Route>), Gap> {
        let table =
            self.fabric.tables.get(&link.id).ok_or_else(|| undeclared(link, "route table"))?;
        let routes = self.listing(&self.fabric.routes, link.id, &table.subject);
        Ok((&table.subject, routes))
    }

    pub fn gateway(&self, link: &Link<Gateway>) -> Result<&'a Gateway, Gap> {
        self.fabric.gateways.get(&link.id).ok_or_else(|| undeclared(link, "gateway"))
    }

    pub fn public_addresses(
        &self,
        nat: Id<Gateway>,
        subject: &Subject,
    ) -> Listing<&'a PublicAddress> {
        self.listing(&self.fabric.public_addresses, nat, subject)
    }

    /// The tags of a subnet or a security group that the input creates.
    pub fn tags<T>(&self, id: Id<T>, subject: &Subject) -> Listing<&'a Tag> {
        self.listing(&self.fabric.tags, id, subject)
    }

    pub fn filter(&self, link: &Link<Filter>, kind: &str) -> Result<&'a Filter, Gap> {
        self.fabric.filters.get(&link.id).ok_or_else(|| undeclared(link, kind))
    }

    /// Nothing where the cloud is not AWS, or a tool creates the VPC.
    pub fn vpc(&self, network: Id<Network>) -> Result<Option<&'a Vpc>, Gap> {
        let own = &self.estate[network];
        if self.cloud != Cloud::Aws || own.provenance == Provenance::Managed {
            return Ok(None);
        }
        let vpc = self.fabric.vpcs.get(&network);
        vpc.map(Some).ok_or_else(|| exists_already(&own.subject, own.ranges.gap(), "settings"))
    }

    /// Whether a VPC's machines ask name servers other than Amazon's.
    pub fn has_foreign_resolvers(&self, network: Id<Network>) -> bool {
        let scope = self.scope(Some(&self.estate[network].subject));
        !self.fabric.foreign_resolvers.of(network, scope).is_empty()
    }

    /// Why something that the input creates may have more parts than were seen.
    pub(crate) fn may_have_more<T>(&self, id: Id<T>, subject: &Subject) -> Option<Gap> {
        self.fabric.entrusted.get(&id.untyped()).cloned().or_else(|| self.incompleteness(subject))
    }

    /// The deployments whose strays may belong to `owner`.
    pub(super) fn scope(
        &self,
        owner: Option<&Subject>,
    ) -> impl Iterator<Item = DeploymentId> + use<> {
        let theirs = owner.and_then(|owner| owner.deployment);
        self.deployment.into_iter().chain(theirs.filter(|_| theirs != self.deployment))
    }

    fn incompleteness(&self, subject: &Subject) -> Option<Gap> {
        let unread = self.scope(Some(subject)).find_map(|id| self.estate[id].incomplete.clone());
        unread.or_else(|| self.estate[self.deployment?].lost.traffic.clone())
    }

    fn vpc_of(&self, subnet: Id<Subnet>) -> Result<Option<(Id<Network>, &'a Vpc)>, Gap> {
        if self.cloud != Cloud::Aws {
            return Ok(None);
        }
        let network = self.estate[subnet].network.clone()?;
        Ok(self.vpc(network)?.map(|vpc| (network, vpc)))
    }

    fn attached<T: Clone>(
        &self,
        parts: &'a Parts<T>,
        subnet: Id<Subnet>,
        kind: &str,
    ) -> Result<Option<&'a T>, Gap> {
        let own = &self.estate[subnet];
        let scope =
            self.scope(Some(&own.subject)).filter(|_| own.provenance != Provenance::Managed);
        match (parts.only(subnet, scope)?, own.provenance) {
            (None, Provenance::Created) => self.incompleteness(&own.subject).map_or(Ok(None), Err),
            (None, Provenance::Stated | Provenance::Mentioned) => {
                Err(exists_already(&own.subject, own.ranges.gap(), kind))
            }
            (found, _) => Ok(found),
        }
    }

    fn listing<T: Clone, Owner>(
        &self,
        parts: &'a Parts<T>,
        id: Id<Owner>,
        owner: &Subject,
    ) -> Listing<&'a T> {
        let mut listing = Listing { known: Vec::new(), more: self.may_have_more(id, owner) };
        for (part, doubt) in parts.of(id, self.scope(Some(owner))) {
            match doubt {
                Some(doubt) => listing.more = Some(doubt.clone()),
                None => listing.known.push(part),
            }
        }
        listing
    }
}

fn undeclared<T>(link: &Link<T>, kind: &str) -> Gap {
    link.doubt.clone().unwrap_or_else(|| {
        Gap::needing(
            format!("a {kind} is not declared in these files"),
            "the root that declares it, or a snapshot of the cluster",
        )
    })
}

/// Stating its ranges would not settle this, but what leaves its id unknown might.
fn exists_already(subject: &Subject, why_unknown: Option<&Gap>, what: &str) -> Gap {
    let settable =
        why_unknown.filter(|gap| !matches!(gap.need, Need::Subnet(_) | Need::Network(_)));
    settable.cloned().unwrap_or_else(|| {
        let reason = format!("the files do not show the {what} of {}", subject.address);
        Gap::needing(reason, "the root that declares it, or a snapshot of the cluster")
    })
}
