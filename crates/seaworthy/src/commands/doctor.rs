use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, bail};
use clap::Args;
use seaworthy_model::{Cluster, Report, Severity, listed};
use seaworthy_read::Request;
use seaworthy_report::doctor::{self, Examination};
use seaworthy_report::text::Detail;
use seaworthy_source::{FileSystem, Sources};

use crate::live_cluster::{Extras, LiveCluster};
use crate::output::{self, Format, Output};
use crate::status::Status;
use crate::{clock, inputs};

pub(crate) const HELP: &str = "\
Examples:
  seaworthy doctor                       the cluster of your current kubeconfig context
  seaworthy doctor --context prod
  seaworthy doctor snapshot.json         a file from `seaworthy snapshot`, offline
  kubectl get nodes,pods,deployments,services,pdb,events -A -o json | seaworthy doctor -

It only reads, and changes nothing.

Exit status:
  0  no symptom, and no error
  1  a symptom, or an error that has none yet
  2  wrong usage, or the cluster or a file could not be read
  3  the files show no running cluster";

#[derive(Args)]
pub(crate) struct Arguments {
    /// A snapshot, saved output of az, aws and kubectl, or `-` for standard input [default: look
    /// at the running cluster]
    #[arg(value_name = "FILE")]
    #[arg(conflicts_with_all = ["kubeconfig", "context", "aks", "eks", "profile", "no_cloud", "no_kubernetes"])]
    files: Vec<PathBuf>,
    /// Show every symptom, and quote the cluster in full
    #[arg(long, short)]
    verbose: bool,
    #[command(flatten)]
    cluster: LiveCluster,
    #[command(flatten)]
    output: Output,
}

pub(crate) fn run(arguments: &Arguments) -> Result<Status> {
    let sources = inputs::sources(FileSystem::disk())?;
    let reading = seaworthy_read::read(&sources, &request(arguments, &sources)?);
    let report = seaworthy_engine::check(&sources, reading, &[]);
    let is_damaged = report.has_fatal_problem();
    let Some(cluster) = patient(&report)?.filter(|_| !is_damaged) else {
        for line in seaworthy_report::text::problems(&sources, &report, Detail::Full) {
            output::log(&line);
        }
        if is_damaged {
            return Ok(Status::Unusable);
        }
        output::log("Nothing to examine: these files show no running cluster.");
        return Ok(Status::NothingToCheck);
    };
    let diagnoses = seaworthy_rules::diagnose(&report, cluster);
    let is_ill = !diagnoses.is_empty() || report.count(Severity::Error) > 0;
    let examination = Examination { report: &report, cluster, diagnoses };
    let detail = if arguments.verbose { Detail::Full } else { Detail::Brief };
    arguments.output.write(&match arguments.output.format {
        Format::Text => doctor::text(&sources, &examination, detail),
        Format::Json => doctor::json(&sources, &examination),
    })?;
    Ok(if is_ill { Status::Findings } else { Status::Clean })
}

fn request(arguments: &Arguments, sources: &Arc<Sources>) -> Result<Request> {
    let (paths, mut standard_input) = inputs::paths(&arguments.files, sources)?;
    if arguments.files.is_empty() {
        let snapshot = arguments.cluster.capture(Extras::default())?;
        standard_input = Some(sources.add_text("<snapshot>", snapshot.to_string()));
    }
    Ok(Request { paths, standard_input, now: Some(clock::now()?), ..Request::default() })
}

fn patient(report: &Report) -> Result<Option<&Cluster>> {
    let clusters: Vec<_> = report.estate.checked_clusters().collect();
    if clusters.iter().any(|cluster| !report.estate.is_live(&cluster.subject)) {
        bail!(
            "these files describe a cluster that is to be, which has no symptoms; use `seaworthy \
             check` on them, or give doctor only a snapshot"
        );
    }
    if clusters.len() > 1 {
        let names = listed(clusters.iter().map(|cluster| &cluster.subject.name));
        bail!("these files show the clusters {names}; give doctor those of one");
    }
    Ok(clusters.first().copied())
}
