//! How much of each subnet and pod range a cluster needs.

use seaworthy_model::addresses::{Budget, Moment, Space, Unit};
use seaworthy_model::{Cluster, Estate};
use serde_json::{Value, json};

use super::facts::unknown;

pub(crate) fn used_by<'b, 'a>(
    budgets: &'b [Budget<'a>],
    cluster: &Cluster,
) -> impl Iterator<Item = &'b Budget<'a>> {
    budgets.iter().filter(|budget| budget.clusters.iter().any(|own| std::ptr::eq(*own, cluster)))
}

/// Nothing when it is not known, or when its figures would tell of a sensitive value.
pub(crate) fn name_of_space(estate: &Estate, budget: &Budget<'_>) -> Option<String> {
    let (place, mut origins): (_, Vec<_>) = match &budget.space {
        Space::Subnets(ids) => (
            ids.iter().map(|id| estate[*id].subject.name.as_str()).collect::<Vec<_>>().join(", "),
            ids.iter()
                .flat_map(|id| estate[*id].ranges.facts())
                .map(|(_, origin)| origin)
                .collect(),
        ),
        Space::PodRange(range) => ("the pod range".into(), vec![&range.origin]),
        Space::UnknownSubnets(_) => return None,
    };
    let pools = budget.claimants.iter().map(|claimant| claimant.pool);
    origins.extend(
        pools
            .flat_map(|pool| [&pool.start, &pool.maximum].into_iter().chain(&pool.max_pods))
            .map(|count| &count.origin),
    );
    (!origins.iter().any(|origin| origin.sensitive)).then_some(place)
}

pub(crate) fn name_of_unit(unit: Unit) -> String {
    match unit {
        Unit::Addresses => "addresses".into(),
        Unit::Prefixes => "/28 blocks".into(),
        Unit::Blocks(prefix) => format!("/{prefix} blocks"),
    }
}

pub(super) fn address_use(estate: &Estate, budget: &Budget<'_>) -> Option<Value> {
    let need =
        |moment| budget.doubt_at(moment).map_or_else(|| json!(budget.load.need(moment)), unknown);
    Some(json!({
        "of": name_of_space(estate, budget)?,
        "unit": name_of_unit(budget.load.unit),
        "available": budget.supply.as_ref().map_or_else(unknown, |supply| json!(supply)),
        "at_start": need(Moment::Start),
        "in_an_upgrade": need(Moment::OneUpgrade),
        "at_maximum_with_surge": need(Moment::Peak),
    }))
}
