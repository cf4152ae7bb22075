//! Guesses at what is a secret, where nothing marks it as one.

mod lines;
mod names;

pub use lines::{MASK, masked, secrets_in};
pub use names::names_a_secret;
