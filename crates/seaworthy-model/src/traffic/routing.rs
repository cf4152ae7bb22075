//! Route tables, and what routes lead to.

use std::net::Ipv4Addr;

use super::{Filter, Link};
use crate::{Fact, Gap, Id, Listing, Origin, Range, Subject, Subnet};

#[derive(Clone, Debug)]
pub struct RouteTable {
    pub subject: Subject,
}

#[derive(Clone, Debug)]
pub struct Route {
    pub destination: Result<Range, Gap>,
    pub next_hop: Fact<NextHop>,
}

#[derive(Clone, Debug)]
pub enum NextHop {
    Local,
    Internet,
    Gateway(Link<Gateway>),
    /// Something that forwards by rules of its own, such as `a transit gateway`.
    Appliance(&'static str),
    Nowhere,
}

#[derive(Clone, Debug)]
pub enum Gateway {
    Internet,
    Nat(Box<Nat>),
}

#[derive(Clone, Debug)]
pub struct Nat {
    pub subject: Subject,
    /// Nothing for one that needs no subnet: on Azure, or a regional one on AWS.
    pub subnet: Option<Fact<Id<Subnet>>>,
    pub is_public: Result<bool, Gap>,
}

/// The address that the Internet sees.
#[derive(Clone, Debug)]
pub enum PublicAddress {
    Known(Ipv4Addr),
    /// The input allocates it, so only a reference can name it. These are the ones that do.
    Allocated(Vec<Id<PublicAddress>>),
    Unknown(Gap),
}

/// A VPC endpoint.
#[derive(Clone, Debug)]
pub struct Endpoint {
    pub subject: Subject,
    /// What follows the region in its name, such as `ecr.api`.
    pub service: Result<String, Gap>,
    pub entrance: Result<Entrance, Gap>,
}

#[derive(Clone, Debug)]
pub enum Entrance {
    /// A route in these tables.
    Gateway(Listing<Link<RouteTable>>),
    /// Network interfaces, which the service's usual name resolves to.
    Interfaces { subnets: Listing<Fact<Id<Subnet>>>, groups: Listing<Link<Filter>> },
}

impl Route {
    /// Stands for routes of which nothing is known.
    pub fn unknown(origin: Origin, gap: Gap) -> Self {
        Self { destination: Err(gap.clone()), next_hop: Fact::unknown(gap, origin) }
    }
}
