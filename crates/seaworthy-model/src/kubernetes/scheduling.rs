//! Whether the scheduler may put a pod on a pool's nodes, going by labels and taints alone.

use super::Tree;
use crate::answer::{any, each, first_obstacle, unless};
use crate::nodes::Taint;
use crate::{Cloud, Fact, Gap, Pool};

const REQUIRED_AFFINITY: [&str; 4] = [
    "affinity",
    "nodeAffinity",
    "requiredDuringSchedulingIgnoredDuringExecution",
    "nodeSelectorTerms",
];

/// A demand of the pod that a pool's nodes do not meet.
#[derive(Clone, Debug)]
pub struct Unmet<'a> {
    pub key: &'a str,
    /// Such as `disk=ssd` or `zone In (a, b)`.
    pub demand: String,
    /// The values that the label has there.
    pub found: Vec<String>,
    pub place: &'a Tree,
}

/// Nothing when the pod's selector and required affinity are met.
pub fn unmet<'a>(
    pod: &'a Tree,
    cloud: Option<Cloud>,
    pool: &Pool,
) -> Result<Option<Unmet<'a>>, Gap> {
    let selector = pod.get("nodeSelector").map_or(Ok(&[][..]), Tree::members);
    let entries = each(selector, |(key, place)| {
        let Some(wanted) = spelled(place)? else { return Ok(None) };
        let found = pool.label(cloud, key)?;
        let is_met = found.iter().any(|own| equals(key, own, &wanted));
        Ok((!is_met).then(|| Unmet { key, demand: format!("{key}={wanted}"), found, place }))
    });
    first_obstacle(entries.chain([affinity(pod, cloud, pool)]))
}

/// Nothing when the pod tolerates every taint of the pool.
pub fn untolerated<'p>(pod: &Tree, pool: &'p Pool) -> Result<Option<&'p Fact<Taint>>, Gap> {
    let tolerations = || pod.get("tolerations").map_or(Ok(&[][..]), Tree::items);
    if any(each(tolerations(), |own| tolerates(own, None))) == Ok(true) {
        return Ok(None);
    }
    let taints = &pool.marks.taints;
    let known = taints.known.iter().map(|fact| {
        let taint = fact.get()?;
        let stated = each(tolerations(), |own| tolerates(own, Some(taint)));
        let is_let_in = !taint.repels() || any(stated.chain([uses_resource(pod, &taint.key)]))?;
        Ok((!is_let_in).then_some(fact))
    });
    first_obstacle(known.chain([taints.all().map(|_| None)]))
}

/// Any one of the terms is enough.
fn affinity<'a>(
    pod: &'a Tree,
    cloud: Option<Cloud>,
    pool: &Pool,
) -> Result<Option<Unmet<'a>>, Gap> {
    let Some(terms) = pod.at(&REQUIRED_AFFINITY) else { return Ok(None) };
    let verdicts = terms.items()?.iter().map(|term| {
        let list = |key| term.get(key).map_or(Ok(&[][..]), Tree::items);
        let by_name = each(list("matchFields"), |_| {
            Err(Gap::needing("the pod asks for a node by its name", "a look at the running nodes"))
        });
        let by_label = each(list("matchExpressions"), |own| expression(own, cloud, pool));
        first_obstacle(by_label.chain(by_name))
    });
    let best = verdicts.min_by_key(|verdict| match verdict {
        Ok(None) => 0,
        Err(_) => 1,
        Ok(Some(_)) => 2,
    });
    best.unwrap_or(Ok(None))
}

fn expression<'a>(
    place: &'a Tree,
    cloud: Option<Cloud>,
    pool: &Pool,
) -> Result<Option<Unmet<'a>>, Gap> {
    let (key, operator) = (text(place, "key")?, text(place, "operator")?);
    let values = place.get("values").map_or(Ok(&[][..]), Tree::items)?;
    let values = values.iter().filter_map(|own| spelled(own).transpose());
    let values = values.collect::<Result<Vec<_>, _>>()?;
    let found = pool.label(cloud, key)?;
    let is_listed = |own: &String| values.iter().any(|wanted| equals(key, own, wanted));
    let compared =
        |own: &String| Some(own.parse::<i64>().ok()?.cmp(&values.first()?.parse().ok()?));
    let is_met = match operator {
        "In" => found.iter().any(is_listed),
        "NotIn" => found.is_empty() || !found.iter().all(is_listed),
        "Exists" => !found.is_empty(),
        "DoesNotExist" => found.is_empty(),
        "Gt" => found.iter().filter_map(compared).any(std::cmp::Ordering::is_gt),
        "Lt" => found.iter().filter_map(compared).any(std::cmp::Ordering::is_lt),
        _ => return Err(Gap::malformed("a node affinity has an operator that is not known")),
    };
    let listed =
        if values.is_empty() { String::new() } else { format!(" ({})", values.join(", ")) };
    Ok((!is_met).then(|| Unmet { key, demand: format!("{key} {operator}{listed}"), found, place }))
}

/// Without a taint: whether it tolerates every one.
fn tolerates(toleration: &Tree, taint: Option<&Taint>) -> Result<bool, Gap> {
    let (key, effect) = (text(toleration, "key")?, text(toleration, "effect")?);
    let operator = text(toleration, "operator")?;
    let Some(taint) = taint else {
        return Ok(key.is_empty() && effect.is_empty() && operator == "Exists");
    };
    let applies = (key.is_empty() || key == taint.key)
        && (effect.is_empty() || effect == format!("{:?}", taint.effect));
    let value = || toleration.get("value").map_or(Ok(None), spelled);
    Ok(applies
        && match operator {
            "" | "Equal" => value()?.unwrap_or_default() == taint.value,
            _ => true,
        })
}

/// AKS and EKS give a pod that asks for a resource, such as a GPU, a toleration of that name.
fn uses_resource(pod: &Tree, name: &str) -> Result<bool, Gap> {
    if !name.contains('/') {
        return Ok(false);
    }
    let lists = ["containers", "initContainers"].into_iter().filter_map(|key| pod.get(key));
    any(lists.flat_map(|list| {
        each(list.items(), |container| {
            let asks = |side| match container.at(&["resources", side, name]) {
                Some(amount) => unless(amount.gap()),
                None => Ok(false),
            };
            any(["limits", "requests"].map(asks))
        })
    }))
}

/// Azure does not keep the case in which a size was written.
fn equals(key: &str, found: &str, wanted: &str) -> bool {
    found == wanted || (key.ends_with("/instance-type") && found.eq_ignore_ascii_case(wanted))
}

fn text<'a>(owner: &'a Tree, key: &str) -> Result<&'a str, Gap> {
    Ok(owner.get(key).map_or(Ok(None), Tree::text)?.unwrap_or_default())
}

fn spelled(value: &Tree) -> Result<Option<String>, Gap> {
    Ok(value.spelling()?.map(Into::into))
}
