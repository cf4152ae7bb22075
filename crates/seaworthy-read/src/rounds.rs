//! Reads the deployments, in as many rounds as their references to one another take.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use seaworthy_model::{Deployment, DeploymentId};
use seaworthy_terraform::Loader;

use crate::Request;
use crate::allowances::Allowances;
use crate::catalog::{Catalog, Owner};
use crate::discover::{DEFAULT, Planner, Root, Survey, Traits};
use crate::plan::Companions;
use crate::reader::Fragment;
use crate::snapshot::{self, Capture, Declared};
use crate::unit::{Context, Input, Outcome, Unit};

/// The longest chain of look-ups that is followed. What lies beyond stays unknown.
const MAX_ROUNDS: usize = 8;

pub(crate) fn run(
    loader: &Arc<Loader>,
    request: &Request,
    survey: &mut Survey,
    stated: &Fragment,
) -> (Vec<Outcome>, Vec<(DeploymentId, Arc<Capture>)>) {
    let mut companions = Companions::take_from(survey);
    let documents = std::mem::take(&mut survey.documents);
    let captures = std::mem::take(&mut survey.finds).join(&mut survey.problems);
    let planner = Planner::new(loader, request, survey);
    let (first, others): (Vec<_>, Vec<_>) = survey.roots.iter().cloned().partition(|root| {
        request.wants_details || root.may_hold_a_cluster() || root.traits.has(Traits::GRANTS)
    });
    let mut units = Vec::new();
    add_roots(&mut units, &planner, &first);
    companions.join(loader, &mut units);
    for (file, document) in documents {
        let root = loader.sources().display(file.path());
        let deployment = Deployment {
            pipeline: root.clone(),
            root,
            environment: DEFAULT.into(),
            checked: true,
            ..Deployment::default()
        };
        units.push(Unit {
            id: DeploymentId(units.len()),
            deployment,
            input: Input::Document(document),
            plan: None,
        });
    }
    let only_running = units.is_empty() && others.is_empty();
    let captures =
        add_captures(&mut units, captures, loader, request, &survey.config.settings.stages);
    let mut context = Context {
        declared: Declared::default(),
        loader,
        catalog: Arc::new(catalog(stated, &[], &[])),
        allowances: Allowances::new(),
        wants_details: request.wants_details,
        wants_states: survey.roots.iter().any(|root| root.traits.has(Traits::READS_STATE)),
    };
    let mut outcomes = read_all(&units, &context);

    // Other roots are evaluated only when they may answer these, or add to them.
    let asking = || outcomes.iter().filter(|outcome| !outcome.inquiry.is_empty());
    let has_questions = asking().next().is_some();
    let has_clusters = outcomes.iter().any(|outcome| !outcome.fragment.clusters.is_empty());
    if !only_running && (has_questions || has_clusters) {
        context.wants_states |= asking().any(|outcome| outcome.inquiry.reads_state);
        let may_answer = |root: &Root| {
            root.traits.has(Traits::NETWORK)
                || root.traits.has(Traits::GRANTS)
                || root.may_hold_a_cluster()
                || (context.wants_states && root.module.has_outputs())
        };
        let siblings: Vec<_> = others
            .into_iter()
            .chain(survey.outside_roots(loader))
            .filter(|root| {
                root.traits.has(Traits::ADDS_TO_OTHERS) || (has_questions && may_answer(root))
            })
            .collect();
        add_roots(&mut units, &planner, &siblings);
        companions.join(loader, &mut units[outcomes.len()..]);
        outcomes.extend(read_all(&units[outcomes.len()..], &context));
        settle(&units, &mut outcomes, &mut context, stated);
        if !captures.is_empty() {
            leave_out_what_is_declared(&units, &mut outcomes, &mut context, stated);
        }
    }
    survey.problems.extend(companions.problems);
    (outcomes, captures)
}

/// One may take a hundred times as long as the next, so each is a job of its own.
fn read_all(units: &[Unit], context: &Context<'_>) -> Vec<Outcome> {
    let mut all: Vec<_> = units.par_iter().with_max_len(1).map(|unit| unit.read(context)).collect();
    keep_to_allowances(units, &mut all, context);
    all
}

/// Reads again those whose outcomes are stale, and tells how many they were.
fn read_again(
    units: &[Unit],
    outcomes: &mut [Outcome],
    context: &Context<'_>,
    is_stale: impl Fn(&Unit, &Outcome) -> bool + Sync,
) -> usize {
    let all = units.par_iter().zip(outcomes).with_max_len(1);
    let stale = all.filter(|(unit, outcome)| is_stale(unit, outcome));
    stale.map(|(unit, outcome)| *outcome = unit.read(context)).count()
}

fn keep_to_allowances(units: &[Unit], outcomes: &mut [Outcome], context: &Context<'_>) {
    read_again(units, outcomes, context, |unit, outcome| {
        outcome.allowance.is_some_and(|had| had != context.allowances.of(unit.id))
    });
}

fn add_captures(
    units: &mut Vec<Unit>,
    captures: Vec<Capture>,
    loader: &Loader,
    request: &Request,
    stages: &[String],
) -> Vec<(DeploymentId, Arc<Capture>)> {
    let added = captures.into_iter().map(Arc::new).map(|capture| {
        let id = DeploymentId(units.len());
        let deployment = snapshot::deployment(
            loader.sources(),
            &capture,
            request.environment.as_deref(),
            stages,
        );
        units.push(Unit {
            id,
            deployment,
            input: Input::Capture(Arc::clone(&capture)),
            plan: None,
        });
        (id, capture)
    });
    added.collect()
}

/// Reads the running clusters again, now that it is known what the files are about to change.
fn leave_out_what_is_declared(
    units: &[Unit],
    outcomes: &mut [Outcome],
    context: &mut Context<'_>,
    stated: &Fragment,
) {
    for outcome in outcomes.iter_mut().filter(|own| own.deployment.live.is_some()) {
        outcome.fragment = Fragment::default();
    }
    context.catalog = Arc::new(catalog(stated, units, outcomes));
    context.declared = Declared::by(outcomes.iter().map(|own| &own.fragment));
    read_again(units, outcomes, context, |unit, _| unit.deployment.live.is_some());
}

fn add_roots(units: &mut Vec<Unit>, planner: &Planner<'_>, roots: &[Root]) {
    let planned: Vec<_> = roots.par_iter().map(|root| planner.environments(root)).collect();
    for (root, environments) in roots.iter().zip(planned) {
        for (deployment, settings) in environments {
            let input = Input::Terraform(Arc::clone(&root.module), settings);
            units.push(Unit { id: DeploymentId(units.len()), deployment, input, plan: None });
        }
    }
}

/// Reads again whatever would now get another answer, until nothing would.
fn settle(units: &[Unit], outcomes: &mut [Outcome], context: &mut Context<'_>, stated: &Fragment) {
    for _ in 0..MAX_ROUNDS {
        let old = std::mem::take(&mut context.catalog);
        context.catalog =
            Arc::new(rayon::join(|| catalog(stated, units, outcomes), || drop(old)).0);
        let outdated = read_again(units, outcomes, context, |unit, outcome| {
            outcome.inquiry.is_outdated(&context.catalog, &unit.owner())
        });
        if outdated == 0 {
            return;
        }
        keep_to_allowances(units, outcomes, context);
    }
}

fn catalog(stated: &Fragment, units: &[Unit], outcomes: &[Outcome]) -> Catalog {
    let mut catalog = Catalog::default();
    let nobody = Owner { deployment: None, environment: String::new() };
    // What exists already answers a look-up only when nothing declares it.
    let (running, declaring): (Vec<_>, Vec<_>) =
        units.iter().zip(outcomes).partition(|(unit, _)| unit.deployment.live.is_some());
    let mut seen = FxHashSet::default();
    let existing = running.iter().flat_map(|(_, own)| &own.fragment.exports).chain(&stated.exports);
    for export in existing.filter(|own| seen.insert((own.kind, &own.identity))) {
        catalog.add(&nobody, export.clone());
    }
    for (unit, outcome) in declaring {
        let owner = unit.owner();
        outcome.fragment.exports.iter().for_each(|export| catalog.add(&owner, export.clone()));
        outcome.state.iter().for_each(|state| catalog.add_state(Arc::clone(state)));
    }
    catalog
}
