//! Reads one Terraform root in one environment.

pub(crate) mod dump;
mod missing;
mod provider_versions;
pub(crate) mod providers;
pub(crate) mod refused;
mod supplement;
mod unseen;

use std::rc::Rc;
use std::sync::Arc;

pub use dump::{EvaluatedResource, EvaluatedRoot};
pub(crate) use missing::{Purpose, absence, purpose};
use seaworthy_model::{Gap, Need};
use seaworthy_source::{Problem, paths};
use seaworthy_terraform::{
    Evaluator, Loader, Marks, Mode, Module, RootSettings, Value, is_configuration_file,
};

use self::providers::Offline;
use crate::catalog::{Outputs, State};
use crate::field::STAND_IN_ZONES;
use crate::reader::Reader;
use crate::resource::Resource;
use crate::site::{Notes, Site};
use crate::unit::{Context, Outcome, Unit};
use crate::{access, aws, azure, crowds, manifests};

const ZONES: &str = "aws_availability_zones";

pub(crate) fn is_cluster_type(kind: &str) -> bool {
    // An Auto Scaling group alone is no sign of a cluster.
    kind == azure::AZAPI
        || azure::CLUSTER_TYPES.contains(&kind)
        || (aws::CLUSTER_TYPES.contains(&kind) && kind.starts_with("aws_eks"))
}

pub(crate) fn is_network_type(kind: &str) -> bool {
    kind == azure::AZAPI
        || azure::NETWORK_TYPES.contains(&kind)
        || aws::NETWORK_TYPES.contains(&kind)
        || azure::TRAFFIC_TYPES.contains(&kind)
        || aws::traffic::TRAFFIC_TYPES.contains(&kind)
}

pub(crate) fn is_read(kind: &str) -> bool {
    is_cluster_type(kind)
        || is_network_type(kind)
        || access::is_read(kind)
        || azure::policy::is_read(kind)
        || aws::CLUSTER_TYPES.contains(&kind)
        || aws::OTHER_TYPES.contains(&kind)
        || crate::nodes::TYPES.contains(&kind)
        || manifests::is_read(kind)
}

pub(crate) fn read_resources(reader: &mut Reader<'_>) {
    azure::read(reader);
    aws::read(reader);
    access::read(reader);
    manifests::read(reader);
}

pub(crate) fn read(
    context: &Context<'_>,
    unit: &Unit,
    module: &Arc<Module>,
    settings: &RootSettings,
) -> Outcome {
    let directory = unit.directory(context);
    let notes = Notes { has_plan: unit.plan.is_some(), ..Notes::default() };
    let providers = Rc::new(Offline { directory, notes, plan: unit.plan.clone() });
    let allowance = context.allowances.of(unit.id);
    let evaluator = Evaluator::new(
        Arc::clone(context.loader),
        Arc::clone(module),
        RootSettings { allowance, ..settings.clone() },
        providers.clone(),
    );
    let site = Site {
        sources: context.loader.sources(),
        evaluator: Some(&evaluator),
        root: &unit.deployment.root,
        notes: &providers.notes,
    };

    let instances = evaluator.instances(|mode, kind| match mode {
        Mode::Managed => is_read(kind),
        Mode::Data | Mode::Ephemeral => {
            azure::ROLE_LOOKUPS.contains(&kind) || azure::policy::LOOKUPS.contains(&kind)
        }
    });
    let mut resources: Vec<_> =
        instances.iter().map(|instance| Resource::of(site, instance)).collect();
    resources
        .extend(unit.plan.iter().flat_map(|plan| supplement::resources(plan, &evaluator, site)));
    for problem in crowds::remove(&mut resources) {
        evaluator.cut_short(problem);
    }
    let mut reader = Reader::new(site, unit.id, &providers.directory, &resources);
    read_resources(&mut reader);
    if let Some(plan) = &unit.plan {
        plan.add_changes(&mut reader);
    }
    unseen::allow_for(&mut reader, &evaluator);
    let fragment = reader.fragment;

    let mut details =
        (context.wants_details && unit.deployment.checked).then(|| dump::root(&evaluator, unit.id));
    evaluator.report_undeclared_variables();
    let mut problems = evaluator.problems();
    problems.extend(providers.notes.problems.take());
    problems.extend(input_problems(module, settings));
    let mut missing_modules = evaluator.missing_modules();
    if let Some(plan) = &unit.plan {
        supplement::replace_modules(plan, &mut missing_modules, details.as_mut());
    }

    let mut deployment = unit.deployment.clone();
    let unread = evaluator.incompleteness().map(|cause| Gap::new(cause.to_string(), Need::Repair));
    let absent = missing_modules.iter().find(|missing| purpose(missing) == Purpose::Network);
    deployment.incomplete = unread.or_else(|| absent.map(absence));
    deployment.providers = provider_versions::majors(context.loader, module, &resources);
    let zones = evaluator.instances(|mode, kind| mode == Mode::Data && kind == ZONES);
    if zones.iter().any(|zones| zones.attribute("names").marks.has(Marks::ASSUMED)) {
        deployment.assumptions.push(STAND_IN_ZONES);
    }
    let state = context.wants_states.then(|| State {
        owner: unit.owner(),
        folder: module.folder().to_owned(),
        backend: module.backend(),
        backend_files: backend_files(context.loader, module),
        workspace: settings.workspace.clone(),
        outputs: Outputs::new(evaluator.expanded(&Value::object(evaluator.outputs()))),
    });
    if evaluator.has_overrun() {
        context.allowances.note_overrun(unit.id);
    }
    Outcome {
        allowance: Some(allowance),
        deployment,
        fragment,
        state: state.map(Arc::new),
        problems,
        missing_modules,
        details,
        inquiry: providers.directory.take_inquiry(),
    }
}

fn backend_files(loader: &Loader, root: &Module) -> Vec<String> {
    let files = loader.list(root.folder());
    let named = files
        .iter()
        .filter(|path| paths::file_name(path).contains("backend") && !is_configuration_file(path));
    named.filter_map(|path| Some(loader.sources().load(path).ok()?.text().to_owned())).collect()
}

/// What is wrong with the root's files themselves.
fn input_problems(module: &Module, settings: &RootSettings) -> Vec<Problem> {
    let assignments = &settings.assignments;
    let unreadable = assignments.files().iter().filter_map(|file| file.problem().cloned());
    // One that is also used has been reported where it is used.
    let stray = assignments
        .set_in_files()
        .filter(|(name, _)| !module.declares_variable(name) && !module.uses_variable(name));
    let stray = stray
        .filter(|_| module.problems().is_empty())
        .map(|(name, span)| Problem::at(span, format!("var.{name} is set but not declared")));
    module.problems().iter().cloned().chain(unreadable).chain(stray).collect()
}
