//! What `terraform show -json` prints of a plan or a state.

mod address;
mod beside;
mod changes;
mod configuration;
mod file;
mod ids;
mod links;
mod values;

use std::rc::Rc;
use std::sync::Arc;

pub(crate) use beside::Companions;
pub(crate) use file::{is_promising, parse, refusal};
use rustc_hash::FxHashMap;
use seaworthy_model::{Gap, Need};
use seaworthy_source::{SourceFile, Span};
use seaworthy_terraform::{Mode, Value};

use crate::field::Field;
use crate::reader::Reader;
use crate::resource::Resource;
use crate::site::{Notes, Site};
use crate::unit::{Context, Outcome, Unit};
use crate::{crowds, terraform};

/// A state is read as a plan in which everything is known.
pub(crate) struct Plan {
    file: Arc<SourceFile>,
    is_state: bool,
    resources: Vec<Planned>,
    by_address: FxHashMap<String, usize>,
    /// Those that were given another value than their default.
    variables: Vec<(String, Value)>,
    outputs: Vec<(String, Value)>,
    changes: Vec<changes::PlannedChange>,
    /// Why it may lack resources of its root.
    incomplete: Option<Gap>,
}

/// One instance of a resource or data source.
pub(crate) struct Planned {
    address: String,
    mode: Mode,
    kind: String,
    /// An object.
    values: Value,
    span: Span,
}

impl Plan {
    pub(crate) fn find(&self, address: &str) -> Option<&Planned> {
        self.resources.get(*self.by_address.get(address)?)
    }

    /// What the plan has under `name` in a resource, or in a block such as `TYPE.NAME.block[0]`.
    /// Blocks may be in another order than in the source, so only one that is alone is found.
    pub(crate) fn argument(&self, owner: &str, name: &str) -> Option<Value> {
        if let Some(resource) = self.find(owner) {
            return resource.get(name);
        }
        let (parent, block) = owner.strip_suffix("[0]")?.rsplit_once('.')?;
        let blocks = self.argument(parent, block)?;
        let [only] = blocks.as_list()?.items() else { return None };
        Some(blocks.member(only).member(only.as_map()?.get(name)?))
    }

    /// What lies in any instance of a module call.
    pub(crate) fn within<'p>(&'p self, call: &'p str) -> impl Iterator<Item = &'p Planned> {
        self.resources.iter().filter(move |resource| {
            resource.address.strip_prefix(call).is_some_and(|rest| rest.starts_with(['.', '[']))
        })
    }
}

impl Planned {
    pub(crate) fn get(&self, name: &str) -> Option<Value> {
        Some(self.values.member(self.values.as_map()?.get(name)?))
    }

    /// Findings point at `place` when they cannot point into the plan.
    pub(crate) fn resource<'a>(&self, site: Site<'a>, place: Span) -> Resource<'a> {
        let body = values::without_empty_lists(&self.values).at(self.span);
        Resource {
            kind: self.kind.clone(),
            mode: self.mode,
            address: self.address.clone(),
            body: Field::new(site, Rc::default(), body, place),
            uncertainty: None,
        }
    }

    pub(crate) fn is_read(&self) -> bool {
        terraform::is_read(&self.kind)
    }

    pub(crate) fn evaluated(&self) -> terraform::EvaluatedResource {
        terraform::dump::planned(&self.address, &self.kind, &self.values)
    }

    fn set(&mut self, name: &str, value: Value) {
        self.values = values::with_member(&self.values, name, value);
    }
}

/// Reads a plan whose source is not at hand.
pub(crate) fn read(context: &Context<'_>, unit: &Unit, plan: &Plan) -> Outcome {
    let notes = Notes { has_plan: true, ..Notes::default() };
    let site = Site::of_document(context.loader.sources(), &unit.deployment.root, &notes);
    let wanted = plan.resources.iter().filter(|planned| planned.is_read());
    let mut resources = wanted.map(|planned| planned.resource(site, planned.span)).collect();
    let mut problems = crowds::remove(&mut resources);
    let directory = unit.directory(context);
    let mut reader = Reader::new(site, unit.id, &directory, &resources);
    terraform::read_resources(&mut reader);
    plan.add_changes(&mut reader);
    let details = context.wants_details.then(|| terraform::EvaluatedRoot {
        deployment: unit.id,
        resources: plan.resources.iter().map(Planned::evaluated).collect(),
        outputs: (plan.outputs.iter())
            .map(|(name, value)| (name.clone(), terraform::dump::to_json(value)))
            .collect(),
    });
    let mut deployment = unit.deployment.clone();
    let cut_short = problems.first().map(|problem| Gap::new(&problem.message, Need::Repair));
    deployment.incomplete = plan.incomplete.clone().or(cut_short);
    problems.extend(notes.problems.take());
    Outcome {
        deployment,
        fragment: reader.fragment,
        inquiry: directory.take_inquiry(),
        problems,
        details,
        ..Outcome::default()
    }
}
