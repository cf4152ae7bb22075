//! The evaluator, held to Terraform's recorded answers and to what it promises beyond them.

mod recorded;
mod support;
