//! The evaluator, held to Terraform's recorded answers and to what it promises beyond them.

mod failures;
mod origins;
mod recorded;
mod support;
mod unknowns;
