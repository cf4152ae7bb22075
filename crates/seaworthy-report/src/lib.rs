//! The output formats. Each has its own types, so that nothing internal becomes a promise.
//!
//! Text always carries colour codes; the stream that it is written to drops them when it must.
//!
//! This crate is internal to seaworthy and offers no stable interface.

pub mod addresses;
pub mod calendar;
pub mod ci;
pub mod diff;
pub mod doctor;
pub mod explain;
pub mod generate;
pub mod html;
pub mod inspect;
pub mod json;
mod layout;
mod location;
mod printable;
mod problems;
pub mod promotion;
mod remedy;
pub mod text;

pub use printable::printable;

/// The version of every JSON document that this crate writes.
const JSON_VERSION: u32 = 1;

fn pretty(document: &impl serde::Serialize) -> String {
    // Serialising fails only for a map whose keys are not strings, and there is none.
    printable::json(serde_json::to_string_pretty(document).unwrap_or_default()) + "\n"
}
