//! JSON and YAML files that describe a cluster. What a file is, is told from its content.

use std::path::Path;
use std::sync::Arc;

use seaworthy_source::document::{Node, parse_json, parse_json_fragment};
use seaworthy_source::{Problem, SourceFile, Sources};
use seaworthy_terraform::Value;

use crate::field::Field;
use crate::manifests::looks_like_manifests;
use crate::placeholders::without_placeholders;
use crate::plan::{self, Plan};
use crate::reader::Reader;
use crate::site::{Notes, Site};
use crate::unit::{Context, Outcome, Unit};
use crate::{api_model, eksctl};

pub(crate) enum Document {
    /// The `properties` of one.
    ApiModel(Node),
    Eksctl(Node),
    Plan(Arc<Plan>),
}

/// Text that every file of a kind we read has. Only a file with one of these is kept and parsed,
/// so that any other is neither slow nor a problem.
const SIGNS: [&str; 2] = ["\"masterProfile\"", "\"orchestratorProfile\""];

fn is_promising(text: &str) -> bool {
    SIGNS.iter().any(|sign| text.contains(sign))
        || eksctl::is_promising(text)
        || plan::is_promising(text)
        || crate::snapshot::is_promising(text)
}

pub(crate) fn load_if_promising(
    sources: &Sources,
    path: &Path,
) -> Option<Result<Arc<SourceFile>, Problem>> {
    let unreadable = |error| Problem::with_path(path, format!("cannot be read: {error}"));
    sources.load_if(path, is_promising).map_err(unreadable).transpose()
}

/// The clusters that a file describes.
pub(crate) fn recognise(file: &Arc<SourceFile>) -> Result<Vec<Document>, Problem> {
    let text = file.text();
    if looks_like_json(text) && plan::is_promising(text) {
        let plan = plan::parse(file).map_err(Problem::fatal)?;
        return Ok(Vec::from_iter(plan.map(|plan| Document::Plan(plan.into()))));
    }
    let is_arm_template = text.contains("\"contentVersion\"");
    if looks_like_json(text) && !is_arm_template && SIGNS.iter().any(|sign| text.contains(sign)) {
        let document = parse_json_fragment(file).map_err(Problem::fatal)?;
        return Ok(Vec::from_iter(
            api_model::properties(&document).cloned().map(Document::ApiModel),
        ));
    }
    if eksctl::is_promising(text) {
        return Ok(eksctl::configs(file)?.into_iter().map(Document::Eksctl).collect());
    }
    let is_json = file.path().extension().is_some_and(|own| own.eq_ignore_ascii_case("json"));
    // A file of manifests may hold several values, and has a reader of its own.
    let is_one_value = || plan::is_promising(text) || !looks_like_manifests(text);
    if is_json && !is_arm_template && is_promising(text) && is_one_value() {
        parse_json(file).map_err(|error| before_the_json(file).unwrap_or(error))?;
    }
    Ok(Vec::new())
}

/// A redirect may have caught a warning of the program, or what a wrapper around it says.
fn before_the_json(file: &SourceFile) -> Option<Problem> {
    let starts_json = |line: &str| line.starts_with('{') || line.trim_end() == "[";
    let lines = file.text().lines().position(starts_json).filter(|lines| *lines > 0)?;
    let why = format!("this is not part of the JSON, which starts on line {}", lines + 1);
    Some(Problem::at(file.span(0..0), why))
}

/// Why a file that the user named was not read.
pub(crate) fn refusal(file: &SourceFile) -> Problem {
    let malformed = looks_like_json(file.text()).then(|| parse_json_fragment(file).err()).flatten();
    let unknown = || {
        let why = if file.text().trim().is_empty() {
            "is empty"
        } else {
            "is not Terraform, a plan or state, Kubernetes manifests, a snapshot, saved output of \
             az, aws or kubectl, an eksctl ClusterConfig, nor a Kubernetes API model of acs-engine \
             or aks-engine"
        };
        Problem::with_path(file.path(), why)
    };
    malformed.map_or_else(unknown, Problem::fatal)
}

fn looks_like_json(text: &str) -> bool {
    let mut lines = text
        .lines()
        .map(str::trim_start)
        .filter(|line| !line.is_empty() && !line.starts_with("//"));
    lines.next().is_some_and(|first| first.starts_with(['{', '"']))
}

pub(crate) fn read(context: &Context<'_>, unit: &Unit, document: &Document) -> Outcome {
    let notes = Notes::default();
    let site = Site::of_document(context.loader.sources(), &unit.deployment.root, &notes);
    let directory = unit.directory(context);
    let mut reader = Reader::new(site, unit.id, &directory, &[]);
    let field = |node: &Node| Field::new(site, Vec::new().into(), Value::from(node), node.span);
    match document {
        Document::ApiModel(properties) => api_model::read(&mut reader, &field(properties)),
        Document::Plan(plan) => return plan::read(context, unit, plan),
        Document::Eksctl(config) => {
            eksctl::read(&mut reader, &field(config).with(Some(without_placeholders(config))));
        }
    }
    Outcome {
        deployment: unit.deployment.clone(),
        fragment: reader.fragment,
        inquiry: directory.take_inquiry(),
        problems: notes.problems.take(),
        ..Outcome::default()
    }
}
