//! Can a flow get there and back? What filters and routes packets, and the engine that follows
//! them through it.

mod connectivity;
mod engine;
mod fabric;
mod filter;
mod flows;
mod parts;
mod routing;
mod trace;

pub use connectivity::{
    AksConnectivity, AllowList, Connectivity, EksConnectivity, Interfaces, Outbound,
};
pub use engine::Paths;
pub use fabric::{Fabric, Tag, Vpc};
pub use filter::{ALL_PORTS, Carried, Direction, Entry, Filter, PRIMARY_GROUP_OF, Peer, Ports};
pub use flows::{Flow, Purpose, required_flows};
pub use parts::{Link, Parts};
pub use routing::{Endpoint, Entrance, Gateway, Nat, NextHop, PublicAddress, Route, RouteTable};
pub use trace::{Obstacle, Outcome, Remedy, Trace};

pub const HTTPS: u16 = 443;
