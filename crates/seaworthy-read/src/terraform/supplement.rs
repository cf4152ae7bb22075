//! The resources that a plan or state has, and that the source beside it cannot give.

use seaworthy_terraform::{Evaluator, MissingModule, Mode};

use super::{EvaluatedRoot, is_network_type};
use crate::plan::{Plan, Planned};
use crate::resource::Resource;
use crate::site::Site;

/// The networks that data sources have found, and all that lies in modules that are missing.
pub(super) fn resources<'a>(
    plan: &Plan,
    evaluator: &Evaluator,
    site: Site<'a>,
) -> Vec<Resource<'a>> {
    let lookups = evaluator.instances(|mode, kind| mode == Mode::Data && is_network_type(kind));
    let found = lookups.iter().filter_map(|lookup| {
        let planned = plan.find(lookup.address()).filter(|own| own.is(lookup) != Some(false))?;
        let mut places = [lookup.header()].into_iter().chain(lookup.callers());
        Some(planned.resource(site, places.find(|place| site.sources.is_editable(*place))?))
    });
    let mut resources: Vec<_> = found.collect();
    for module in evaluator.missing_modules() {
        let within = plan.within(&module.address).filter(|planned| planned.is_read());
        resources.extend(within.map(|planned| planned.resource(site, module.span)));
    }
    resources
}

/// A module whose resources the plan has is no longer missed.
pub(super) fn replace_modules(
    plan: &Plan,
    missing: &mut Vec<MissingModule>,
    details: Option<&mut EvaluatedRoot>,
) {
    if let Some(root) = details {
        let within = missing.iter().flat_map(|module| plan.within(&module.address));
        root.resources.extend(within.map(Planned::evaluated));
    }
    missing.retain(|module| plan.within(&module.address).next().is_none());
}
