//! Clusters that are running: snapshots, and the saved output of `az`, `aws` and `kubectl`.
//!
//! The cloud's replies are respelled as the resources of a Terraform state, and go through the
//! same readers. A call that failed becomes values that are unknown, for want of its permission.

mod aws;
mod azure;
mod beside;
mod calls;
mod capture;
mod census;
mod declared;
mod finds;
mod hosts;
mod images;
mod kubernetes;
mod saved;
mod settle;
mod shape;
mod strays;
mod symptoms;
mod translation;

use std::sync::Arc;

use seaworthy_model::{Deployment, stage};
use seaworthy_snapshot::Cloud;
use seaworthy_source::Sources;

pub(crate) use self::beside::Running;
pub(crate) use self::capture::Capture;
pub(crate) use self::declared::Declared;
pub(crate) use self::finds::{Finds, is_promising};
pub(crate) use self::shape::withheld;
use self::translation::Translation;
use crate::discover::DEFAULT;
use crate::reader::Reader;
use crate::site::{Notes, Site};
use crate::terraform;
use crate::unit::{Context, Outcome, Unit};

/// Running clusters that are given together are stages of one another.
const PIPELINE: &str = "running clusters";

/// With `wanted`, only that environment is checked, and a cluster that names none is in it.
pub(crate) fn deployment(
    sources: &Sources,
    capture: &Capture,
    wanted: Option<&str>,
    stages: &[String],
) -> Deployment {
    let environment = capture.environment().or(wanted).unwrap_or(DEFAULT);
    Deployment {
        root: sources.display(capture.file.path()),
        environment: environment.into(),
        pipeline: PIPELINE.into(),
        stage: stage::position(environment, stages),
        checked: wanted.is_none_or(|wanted| wanted == environment),
        live: Some(Arc::default()),
        ..Deployment::default()
    }
}

/// Reads what the cloud said. The Kubernetes objects follow in [`Running`].
pub(crate) fn read(context: &Context<'_>, unit: &Unit, capture: &Capture) -> Outcome {
    let notes = Notes::default();
    let site = Site::of_document(context.loader.sources(), &unit.deployment.root, &notes);
    let mut translation = Translation::new(site, capture, &context.declared);
    match capture.cloud {
        Some(Cloud::Aks) => azure::translate(&mut translation),
        Some(Cloud::Eks) => aws::translate(&mut translation),
        None => {}
    }
    let directory = unit.directory(context);
    let mut reader = Reader::new(site, unit.id, &directory, &translation.resources);
    terraform::read_resources(&mut reader);
    let mut deployment = unit.deployment.clone();
    match capture.cloud {
        Some(Cloud::Aks) => azure::complete(&mut reader, &translation),
        Some(Cloud::Eks) => aws::complete(&mut reader, &translation, &mut deployment),
        None => {}
    }
    let fragment = reader.fragment;
    Outcome { deployment, fragment, problems: notes.problems.take(), ..Outcome::default() }
}
