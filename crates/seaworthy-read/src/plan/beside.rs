//! Gives each plan to the root and environment that it was made from, if they are at hand.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use seaworthy_source::Problem;
use seaworthy_terraform::{
    Evaluator, Instance, Loader, Mode, Module, NoProviders, RootSettings, Value,
};

use super::address::{split_index, steps, without_index};
use super::{Plan, Planned};
use crate::discover::Survey;
use crate::documents::Document;
use crate::unit::{Input, Unit};

/// The arguments that say which thing in the cloud a resource is.
const IDENTIFYING: [&str; 7] = [
    "name",
    "resource_group_name",
    "virtual_network_name",
    "cidr_block",
    "availability_zone",
    "region",
    "id",
];

/// The plans of roots that are among the paths, until each has found its deployment.
pub(crate) struct Companions {
    waiting: Vec<Arc<Plan>>,
    pub(crate) problems: Vec<Problem>,
}

/// How well a plan suits a deployment; the greater the better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    agreement: isize,
    checked: bool,
}

impl Companions {
    /// Takes them out of the survey's documents, so that they are no clusters of their own.
    pub(crate) fn take_from(survey: &mut Survey) -> Self {
        let mut waiting: Vec<Arc<Plan>> = Vec::new();
        survey.documents.retain(|(file, document)| match document {
            Document::Plan(plan) if survey.roots.iter().any(|root| plan.is_of(&root.module)) => {
                if !waiting.iter().any(|other| other.file.id() == file.id()) {
                    waiting.push(Arc::clone(plan));
                }
                false
            }
            _ => true,
        });
        waiting.sort_by_key(|plan| plan.is_state);
        Self { waiting, problems: Vec::new() }
    }

    pub(crate) fn join(&mut self, loader: &Arc<Loader>, units: &mut [Unit]) {
        for plan in std::mem::take(&mut self.waiting) {
            let has_a_home = units.iter().any(|unit| plan.lies_in(unit));
            let candidates = units.iter_mut().filter(|unit| !has_a_home || plan.lies_in(unit));
            let fits = candidates.filter_map(|unit| Some((plan.fit(loader, unit)?, unit)));
            let mut fits: Vec<_> = fits.collect();
            fits.sort_by_key(|(fit, _)| Reverse(fit.clone().ok()));
            let why = match &mut fits[..] {
                [] => {
                    self.waiting.push(plan);
                    continue;
                }
                [(Err(why), _), ..] => why.clone(),
                [(best, _), (second, _), ..] if best == second => {
                    "it fits several environments; choose one with --env".into()
                }
                [(_, unit), ..] if unit.plan.is_some() => {
                    "its environment has another plan or state".into()
                }
                [(_, unit), ..] => {
                    plan.give_to(loader, unit);
                    continue;
                }
            };
            self.problems.push(Problem::with_path(plan.file.path(), format!("is not used: {why}")));
        }
    }
}

impl Plan {
    /// Whether a root declares most of its resources and module calls.
    fn is_of(&self, root: &Module) -> bool {
        let managed = self.resources.iter().filter(|resource| resource.mode == Mode::Managed);
        let declarations: BTreeSet<_> = managed
            .map(|resource| match steps(&resource.address)[..] {
                ["module", call, ..] => format!("module.{}", without_index(call)),
                _ => split_index(&resource.address).0.into(),
            })
            .collect();
        2 * declarations.iter().filter(|own| root.declares(own)).count() > declarations.len()
    }

    fn lies_in(&self, unit: &Unit) -> bool {
        matches!(&unit.input, Input::Terraform(root, _)
            if self.file.path().starts_with(root.folder()) && self.is_of(root))
    }

    /// Nothing for a deployment of another root.
    fn fit(&self, loader: &Arc<Loader>, unit: &Unit) -> Option<Result<Fit, String>> {
        let Input::Terraform(root, settings) = &unit.input else { return None };
        self.is_of(root).then(|| {
            Ok(Fit {
                agreement: self.agreement(loader, root, settings)?,
                checked: unit.deployment.checked,
            })
        })
    }

    fn agreement(
        &self,
        loader: &Arc<Loader>,
        root: &Arc<Module>,
        settings: &RootSettings,
    ) -> Result<isize, String> {
        let mut agreement = 0;
        let source = Evaluator::new(
            Arc::clone(loader),
            Arc::clone(root),
            settings.clone(),
            Rc::new(NoProviders),
        );
        for (name, value) in &self.variables {
            match source.is_assigned(name, value) {
                Some(false) => return Err(format!("it was made with another value of var.{name}")),
                Some(true) => agreement += 1,
                None => {}
            }
        }
        let instances = source.instances(|mode, _| mode == Mode::Managed);
        let verdicts = instances.iter().filter_map(|own| self.find(own.address())?.is(own));
        agreement += verdicts.map(|same| if same { 1 } else { -1 }).sum::<isize>();
        if agreement < 0 {
            return Err("its resources have other names than those in the source".into());
        }
        Ok(agreement)
    }

    fn give_to(self: &Arc<Self>, loader: &Loader, unit: &mut Unit) {
        // Nobody edits a plan, so findings point past it at the source.
        loader.sources().mark_downloaded(self.file.path());
        if let Input::Terraform(root, settings) = &mut unit.input {
            for (name, value) in &self.variables {
                if root.declares_variable(name) && !settings.assignments.has(name) {
                    settings.assignments.add_value(name, value.clone());
                }
            }
        }
        unit.deployment.variable_files.push(loader.sources().display(self.file.path()));
        unit.plan = Some(Arc::clone(self));
    }
}

impl Planned {
    /// Whether the source still means the same thing; nothing when no argument tells.
    pub(crate) fn is(&self, source: &Instance<'_>) -> Option<bool> {
        let known = |value: Option<Value>| value?.as_str().map(str::to_lowercase);
        let pairs = IDENTIFYING.iter().filter_map(|name| {
            let planned = known(self.get(name))?;
            Some(known(source.argument(name))? == planned)
        });
        pairs.reduce(|all, same| all && same)
    }
}
