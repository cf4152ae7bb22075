use anyhow::Result;
use clap::Args;
use seaworthy_read::EvaluatedRoot;
use seaworthy_report::inspect::{self, Resource, Root};

use crate::inputs::Inputs;
use crate::output::{Format, Output};
use crate::status::Status;

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    inputs: Inputs,

    #[command(flatten)]
    output: Output,
}

pub(crate) fn run(arguments: &Arguments) -> Result<Status> {
    let (sources, mut reading) = arguments.inputs.read(true)?;
    let roots: Vec<_> = reading.roots.drain(..).map(shown).collect();
    let report = seaworthy_engine::unchecked(&sources, reading);
    arguments.output.write(&match arguments.output.format {
        Format::Text => inspect::text(&sources, &report, &roots),
        Format::Json => inspect::json(&sources, &report, &roots),
    })?;
    Ok(if report.has_fatal_problem() {
        Status::Unusable
    } else if roots.is_empty() && report.estate.checked_clusters().next().is_none() {
        Status::NothingToCheck
    } else {
        Status::Clean
    })
}

fn shown(root: EvaluatedRoot) -> Root {
    let resources = root.resources.into_iter().map(|resource| Resource {
        address: resource.address,
        kind: resource.kind,
        values: resource.values,
        uncertain: resource.uncertainty,
    });
    Root { deployment: root.deployment, resources: resources.collect(), outputs: root.outputs }
}
