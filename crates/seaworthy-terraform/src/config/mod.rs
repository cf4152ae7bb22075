//! Modules and variable files as they are on disk, before anything is evaluated.

mod assignments;
mod installed;
mod loader;
mod module;
mod overrides;
mod source;
mod variable_file;
mod version;

pub(crate) use assignments::Assigned;
pub use assignments::Assignments;
pub(crate) use installed::Installed;
pub use loader::{Loader, Loss, is_configuration_file};
pub use module::{Backend, Mode, Module};
pub(crate) use module::{Declaration, Table, Variable};
pub use source::{ModuleSource, Package};
pub use variable_file::{VariableFile, is_variable_file, loads_automatically};
pub use version::VersionConstraint;
