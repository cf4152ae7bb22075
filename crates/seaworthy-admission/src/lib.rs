//! The pod that an API server would see, and the policy engines that judge it.
//!
//! This crate is internal to seaworthy and offers no stable interface.

mod admission_policy;
pub mod azure;
mod cluster;
mod defaults;
mod edit;
mod envelope;
mod expression;
mod gatekeeper;
mod matching;
mod mutation;
mod overrun;
mod path;
pub mod pod_security;
mod quantity;
mod rego;
pub mod remedy;
mod request;
mod resources;
mod review;
pub mod sample;
mod stack;

pub use cluster::{Admission, Engine};
pub use edit::{Edit, Literal, Read};
pub use gatekeeper::gatekeeper_message;
pub use matching::{Kinds, Match, Scope, Source};
pub use overrun::without_overruns;
pub use path::{FieldPath, Step};
pub use quantity::Quantity;
pub use rego::on_runaway_policy;
pub use request::{Container, Namespace, Request};
pub use review::{Action, Cause, Cure, Doubt, Policy, PolicyKind, Refused, Review, Violation};
pub use seaworthy_model::kubernetes::selects;
