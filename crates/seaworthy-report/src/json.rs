//! `check --format json`. Every field here is a promise: add freely, and change nothing.

use seaworthy_model::{self as model, Report};
use seaworthy_source::Sources;
use serde::Serialize;

use crate::location::Location;
use crate::problems::{self, Problem};
use crate::remedy::{self, Remedy};
use crate::{JSON_VERSION, pretty};

#[derive(Serialize)]
pub(crate) struct Document<'a> {
    version: u32,
    clusters: Vec<Cluster<'a>>,
    environments: Vec<Environment<'a>>,
    findings: Vec<Finding<'a>>,
    undecided: Vec<Undecided<'a>>,
    problems: Vec<Problem>,
    held: Vec<Held<'a>>,
    ignored: usize,
}

#[derive(Serialize)]
pub(crate) struct Cluster<'a> {
    name: &'a str,
    cloud: &'static str,
    root: &'a str,
    environment: &'a str,
    address: &'a str,
}

#[derive(Serialize)]
struct Environment<'a> {
    root: &'a str,
    name: &'a str,
    variable_files: &'a [String],
    workspace: Option<&'a str>,
    assumptions: &'a [&'static str],
}

#[derive(Serialize)]
pub(crate) struct Finding<'a> {
    rule: &'static str,
    severity: String,
    environments: Vec<&'a str>,
    subject: &'a str,
    message: &'a str,
    notes: &'a [String],
    symptom: &'a str,
    help: &'a str,
    command: Option<&'a str>,
    remedies: Vec<Remedy<'a>>,
    location: Location,
    related: Vec<Related<'a>>,
    fix: Option<Fix<'a>>,
}

#[derive(Serialize)]
struct Fix<'a> {
    title: &'a str,
    safe: bool,
    why_unsafe: Option<String>,
}

#[derive(Serialize)]
struct Related<'a> {
    #[serde(flatten)]
    location: Location,
    label: &'a str,
}

#[derive(Serialize)]
struct Undecided<'a> {
    rule: &'static str,
    root: &'a str,
    environments: Vec<&'a str>,
    subject: &'a str,
    reason: &'a str,
    needs: String,
}

/// How many checks of a rule hold in a root, each environment counted.
#[derive(Serialize)]
struct Held<'a> {
    rule: &'static str,
    root: &'a str,
    checks: usize,
}

pub fn render(sources: &Sources, report: &Report) -> String {
    pretty(&document(sources, report))
}

pub(crate) fn document<'a>(sources: &Sources, report: &'a Report) -> Document<'a> {
    let root_of = |deployments: &[model::DeploymentId]| {
        deployments.first().map_or("", |id| report.estate[*id].root.as_str())
    };
    let environments =
        report.examined().into_iter().map(|id| &report.estate[id]).map(|deployment| Environment {
            root: &deployment.root,
            name: &deployment.environment,
            variable_files: &deployment.variable_files,
            workspace: deployment.workspace.as_deref(),
            assumptions: &deployment.assumptions,
        });
    let undecided = report.verdicts.undecided.iter().map(|undecided| Undecided {
        rule: undecided.rule,
        root: root_of(&undecided.deployments),
        environments: report.environments(&undecided.deployments),
        subject: &undecided.subject,
        reason: &undecided.gap.reason,
        needs: undecided.gap.need.to_string(),
    });
    let mut held = indexmap::IndexMap::<_, usize>::new();
    for (rule, deployments) in &report.verdicts.held {
        *held.entry((*rule, root_of(deployments))).or_default() += deployments.len();
    }
    Document {
        version: JSON_VERSION,
        clusters: report.estate.checked_clusters().map(|each| cluster(report, each)).collect(),
        environments: environments.collect(),
        findings: report
            .verdicts
            .findings
            .iter()
            .map(|each| finding(sources, report, each))
            .collect(),
        undecided: undecided.collect(),
        problems: problems::of(sources, report),
        held: held.into_iter().map(|((rule, root), checks)| Held { rule, root, checks }).collect(),
        ignored: report.ignored.len(),
    }
}

pub(crate) fn cluster<'a>(report: &'a Report, cluster: &'a model::Cluster) -> Cluster<'a> {
    let deployment = cluster.subject.deployment.map(|id| &report.estate[id]);
    Cluster {
        name: &cluster.subject.name,
        cloud: cluster.service(),
        root: deployment.map_or("", |own| &own.root),
        environment: deployment.map_or("", |own| &own.environment),
        address: &cluster.subject.address,
    }
}

pub(crate) fn finding<'a>(
    sources: &Sources,
    report: &'a Report,
    finding: &'a model::Finding,
) -> Finding<'a> {
    let related = finding
        .related
        .iter()
        .map(|label| Related { location: Location::of(sources, label.span), label: &label.text });
    Finding {
        rule: finding.rule,
        severity: finding.severity.to_string(),
        environments: report.environments(&finding.deployments),
        subject: &finding.subject,
        message: &finding.message,
        notes: &finding.notes,
        symptom: &finding.symptom,
        help: &finding.help,
        command: finding.command.as_deref(),
        remedies: remedy::of(finding),
        location: Location::of(sources, finding.location.span),
        related: related.collect(),
        fix: finding.fix.as_ref().map(|offer| Fix {
            title: &offer.title,
            safe: offer.risks.is_empty(),
            why_unsafe: offer.why_unsafe(),
        }),
    }
}
