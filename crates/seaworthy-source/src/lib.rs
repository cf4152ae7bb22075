//! Files, the places in them, and JSON and YAML documents that remember their places.
//!
//! This crate is internal to seaworthy and offers no stable interface.

mod cache;
mod decode;
pub mod document;
mod downloads;
mod file;
mod file_system;
pub mod paths;
mod problem;
mod secret;
mod sources;
mod span;
mod stray;
mod suggest;

pub use cache::{Cache, locked};
pub use decode::{Encoding, encode_like, legible};
pub use file::{Position, SourceFile};
pub use file_system::{Entry, FileSystem};
pub use problem::{Place, Problem};
pub use secret::{
    MASK, is_secret_option, lines_of_secrets, masked, masked_whole, names_a_secret, opens_a_secret,
    secrets_in,
};
pub use sources::{ReadError, Sources};
pub use span::{FileId, Span};
pub use suggest::{closest, did_you_mean, is_one_slip_from};
