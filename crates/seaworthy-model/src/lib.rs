//! What seaworthy knows of clusters and their networks, whichever format it was read from, and
//! the arithmetic that rules and planning share.
//!
//! This crate is internal to seaworthy and offers no stable interface.

pub mod access;
pub mod addresses;
pub mod answer;
pub mod azure_policy;
mod cluster;
pub mod ec2;
mod estate;
mod fact;
mod finding;
mod gap;
mod guid;
pub mod intent;
pub mod kubernetes;
pub mod live;
mod network;
pub mod nodes;
mod pool;
pub mod range;
pub mod remedy;
mod report;
pub mod rollout;
pub mod stage;
mod table;
pub mod traffic;
pub mod upgrades;
mod words;

pub use cluster::{
    Aks, AksMode, ApiModel, Cloud, Cluster, Eks, OutboundPorts, Platform, PodNetwork, VpcCni,
};
pub use estate::{Deployment, DeploymentId, Estate, Id, Lost, Peers, Subject, is_sample};
pub use fact::{Fact, Listing, Origin};
pub use finding::{Cause, Finding, Label, Severity, Stance, Standing, Undecided, Verdicts};
pub use gap::{Gap, Need};
pub use guid::is_guid;
pub use network::{Connected, Network, Peering, Provenance, Subnet, Zone};
pub use pool::{Allocation, Pool, Surge};
pub use range::Range;
pub use report::{AbsentModule, Report};
pub use words::{counted, listed, shell_word};
