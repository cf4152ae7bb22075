//! Kubernetes objects, from manifests, charts, kustomizations and Terraform.

mod binding;
mod blanks;
mod converter;
mod files;
mod helm;
mod holes;
mod kustomize;
mod kustomize_guard;
mod meaning;
mod objects;
mod outline;
mod program;
mod recognise;
mod shelf;
mod slips;
mod supply;
mod terraform;
mod tree;

pub(crate) use binding::bind;
pub(crate) use converter::tree;
pub(crate) use files::live;
pub(crate) use helm::StatedChart;
pub use helm::{ChartRequest, RemoteChart, WantedChart};
pub use program::{complaint, find_program};
pub(crate) use recognise::looks_like_manifests;
pub(crate) use terraform::{Consignment, Declared, is_read, read};
