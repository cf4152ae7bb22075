//! Finds VPCs and subnets by their attributes, as AWS's filters do.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use seaworthy_source::Cache;
use seaworthy_terraform::{Refinement, Text, Value};

use super::{Export, Owner, UNCERTAIN};

/// One attribute that must have one of some values. `tags.NAME` is a tag.
#[derive(Clone, Debug)]
pub(crate) struct Condition {
    pub(crate) attribute: String,
    pub(crate) any_of: Vec<Text>,
}

/// The exports of one kind and key.
#[derive(Debug, Default)]
pub(super) struct Exports {
    pub(super) all: Vec<(Owner, Export)>,
    /// By attribute. Without them, a thousand roots would each look at a thousand roots' subnets.
    indexes: Cache<String, Arc<Index>>,
}

/// The places of the exports that may have an attribute, by its value and by its sort of value.
#[derive(Debug, Default)]
struct Index {
    by_value: FxHashMap<Text, Vec<usize>>,
    by_sort: FxHashMap<Sort, Vec<usize>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Sort {
    /// It certainly differs from another of this sort that is spelled otherwise, as does the next.
    Literal,
    AllocatedId,
    Other,
}

impl Exports {
    /// Everything that meets the conditions; nothing when there is none, or no telling.
    pub(super) fn search(&self, asker: &Owner, conditions: &[Condition]) -> Option<Vec<Export>> {
        let verdict = |export: &Export| {
            let verdicts: Vec<_> = conditions
                .iter()
                .map(|condition| condition.is_met_by(export))
                .chain(export.get(UNCERTAIN).map(|_| None))
                .collect();
            if verdicts.contains(&Some(false)) {
                Some(false)
            } else {
                verdicts.iter().all(Option::is_some).then_some(true)
            }
        };
        let possible: Vec<_> = (self.candidates(conditions).into_iter())
            .map(|(owner, export)| (owner, export, verdict(export)))
            .filter(|(.., verdict)| *verdict != Some(false))
            .collect();
        // Within one VPC, whatever any root adds is found together.
        let of_vpc = || conditions.iter().filter(|condition| condition.attribute == "vpc_id");
        let theirs: Vec<_> = if of_vpc().any(|own| own.any_of.iter().all(|id| !id.is_known())) {
            let is_in_it = |export| of_vpc().any(|own| own.is_met_by(export) == Some(true));
            let adds_to_it = |owner: &Owner| {
                let mut near = of_vpc().flat_map(|own| self.candidates(std::slice::from_ref(own)));
                near.any(|(other, export)| other.deployment == owner.deployment && is_in_it(export))
            };
            let added = possible.iter();
            added.filter(|(owner, export, _)| is_in_it(export) || adds_to_it(owner)).collect()
        } else {
            let certain = possible.iter().filter(|(.., verdict)| verdict.is_some());
            let chosen = asker.choose(certain.map(|(owner, ..)| *owner))?.deployment;
            possible.iter().filter(|(owner, ..)| owner.deployment == chosen).collect()
        };
        let found = theirs.iter().map(|(_, export, verdict)| verdict.map(|_| (*export).clone()));
        found.collect::<Option<Vec<_>>>().filter(|found| !found.is_empty())
    }

    /// Those that the narrowest of the conditions leaves, in their order.
    fn candidates(&self, conditions: &[Condition]) -> Vec<&(Owner, Export)> {
        let indexes: Vec<_> = (conditions.iter().filter(|own| own.can_be_looked_up()))
            .map(|own| (own, self.indexes.get(&own.attribute, || self.index(&own.attribute))))
            .collect();
        let lists = indexes.iter().map(|(condition, index)| {
            condition.any_of.iter().flat_map(|wanted| index.places(wanted)).collect::<Vec<_>>()
        });
        let narrowest = lists.min_by_key(|lists| lists.iter().map(|own| own.len()).sum::<usize>());
        let Some(narrowest) = narrowest else { return self.all.iter().collect() };
        let mut places = narrowest.concat();
        places.sort_unstable();
        places.dedup();
        places.into_iter().map(|at| &self.all[at]).collect()
    }

    fn index(&self, attribute: &str) -> Arc<Index> {
        let mut index = Index::default();
        for (at, (_, export)) in self.all.iter().enumerate() {
            let sort = match value_of(export, attribute) {
                Ok(text) => {
                    index.by_value.entry(text.clone()).or_default().push(at);
                    Sort::of(&text)
                }
                Err(Some(false)) => continue,
                Err(_) => Sort::Other,
            };
            index.by_sort.entry(sort).or_default().push(at);
        }
        Arc::new(index)
    }
}

impl Index {
    fn places<'a>(&'a self, wanted: &Text) -> impl Iterator<Item = &'a [usize]> + use<'a> {
        let sort = Sort::of(wanted);
        let others = self.by_sort.iter().filter(move |(own, _)| **own != sort);
        others.map(|(_, places)| places).chain(self.by_value.get(wanted)).map(Vec::as_slice)
    }
}

impl Sort {
    fn of(text: &Text) -> Self {
        match text.as_hole() {
            Some(id) if id.is(Refinement::Allocated) => Self::AllocatedId,
            _ if text.is_known() => Self::Literal,
            _ => Self::Other,
        }
    }
}

impl Condition {
    fn can_be_looked_up(&self) -> bool {
        self.any_of.iter().all(|own| Sort::of(own) != Sort::Other && pattern(own).is_none())
    }

    /// Nothing when an unknown decides it.
    fn is_met_by(&self, export: &Export) -> Option<bool> {
        let own = match value_of(export, &self.attribute) {
            Ok(own) => own,
            Err(verdict) => return verdict,
        };
        let verdicts: Vec<_> = self.any_of.iter().map(|wanted| matches(&own, wanted)).collect();
        if verdicts.contains(&Some(true)) {
            Some(true)
        } else {
            verdicts.iter().all(Option::is_some).then_some(false)
        }
    }
}

/// The attribute, or else whether the export meets any condition on it.
fn value_of(export: &Export, attribute: &str) -> Result<Text, Option<bool>> {
    let value = match attribute.strip_prefix("tags.") {
        Some(tag) => {
            let tags = export.get("tags").ok_or(None)?;
            let (tags, tag) = (tags.as_map().ok_or(None)?, Text::from(tag));
            let absent = tags.rest().is_none().then_some(false);
            tags.find(&tag).map_err(|_| None)?.ok_or(absent)?.clone()
        }
        // The region usually comes from the surroundings, and is then taken to be the same.
        None if attribute == "region" => {
            export.get("region").filter(Value::is_known).ok_or(Some(true))?
        }
        None => export.get(attribute).ok_or(None)?,
    };
    value.to_text().ok_or(None)
}

/// AWS filters allow `*` and `?`.
fn pattern(wanted: &Text) -> Option<&str> {
    wanted.as_str().filter(|pattern| pattern.contains(['*', '?']))
}

fn matches(own: &Text, wanted: &Text) -> Option<bool> {
    match pattern(wanted) {
        Some("*") => Some(true),
        Some(pattern) => Some(wildmatch::WildMatch::new(pattern).matches(own.as_str()?)),
        None => own.equals(wanted).ok(),
    }
}

#[cfg(test)]
mod tests {
    use seaworthy_terraform::{Cause, Unknown};

    use super::*;
    use crate::catalog::Kind;

    #[test]
    fn the_index_leaves_out_only_what_cannot_meet_a_condition() {
        let unknown = |name| Unknown::new(name, Cause::Workspace, None);
        let id = |name| Text::hole(unknown(name).refined(Refinement::Allocated));
        let texts =
            ["a".into(), "b".into(), "a*".into(), id("c"), id("d"), Text::hole(unknown("e"))];
        let tags = texts.iter().map(|own| Value::object([("team", own.clone().into())]));
        let all = tags.chain([Value::object::<&str>([]), unknown("f").into()]).map(|tags| {
            let (key, identity) = Default::default();
            let attributes = Value::object([("tags", tags)]);
            let owner = Owner { deployment: None, environment: String::new() };
            (owner, Export { kind: Kind::AwsSubnet, key, identity, attributes })
        });
        let exports = Exports { all: all.collect(), ..Exports::default() };
        for wanted in &texts {
            let condition =
                Condition { attribute: "tags.team".into(), any_of: vec![wanted.clone()] };
            let left = exports.candidates(std::slice::from_ref(&condition));
            for own in &exports.all {
                let is_left = left.iter().any(|other| std::ptr::eq(*other, own));
                assert!(is_left || condition.is_met_by(&own.1) == Some(false), "{wanted} {own:?}");
            }
            assert_eq!(left.len() < exports.all.len(), condition.can_be_looked_up(), "{wanted}");
        }
    }
}
