//! The Terraform language, evaluated on demand and without a provider.
//!
//! A [`Loader`] parses each folder once. An [`Evaluator`] gives the values of one root under one
//! set of [`Assignments`]. What only a cloud could tell is an [`Unknown`] that keeps its identity.
//!
//! This crate is internal to seaworthy and offers no stable interface.

mod config;
mod eval;
mod functions;
pub mod spelling;
mod syntax;
mod value;

pub use config::{
    Assignments, Backend, Loader, Loss, Mode, Module, ModuleSource, Package, VariableFile,
    VersionConstraint, is_configuration_file, is_variable_file, loads_automatically,
};
pub use eval::{
    Allowance, Argument, Evaluator, Instance, MissingModule, Nested, NoProviders, Predecessors,
    Providers, RootSettings,
};
pub use functions::function_names;
pub use syntax::parse_for_editing;
pub use value::{
    AttributeType, Cause, Entry, Handle, Kind, List, ListShape, Map, MapShape, Marks, Number,
    Origin, Piece, Reason, Refinement, Segment, Text, TextBuilder, Type, Unknown, Value,
};
