//! Learns what an unknown value decides, by rendering with several stand-ins for it.

use std::sync::Arc;

use seaworthy_model::Gap;
use seaworthy_model::kubernetes::{Content, Tree};

use super::chart::Chart;
use super::template::{Document, Failure, Run};
use super::traps::{NUMBER, SIGNAL};
use super::values::Values;
use super::{MAX_SINGLE_TRIES, Runs};
use crate::manifests::converter::Unknowns;
use crate::manifests::holes::Hole;
use crate::manifests::objects::Intake;
use crate::manifests::tree::{self, text_at};

/// A rendered object.
pub(super) struct Draft {
    pub(super) source: String,
    pub(super) body: Tree,
    pub(super) uncertainty: Option<Gap>,
}

pub(super) struct Variants<'a> {
    pub(super) runs: &'a Runs,
    pub(super) chart: &'a Chart,
    pub(super) values: &'a Values,
    pub(super) intake: &'a mut Intake,
}

impl Variants<'_> {
    /// The objects, and why none of them may be relied on.
    pub(super) fn drafts(mut self, run: &Run) -> Result<(Vec<Draft>, Option<Gap>), Failure> {
        let mut drafts = self.rendered(run)?;
        let doubt = self.vary(&Run { has_traps: true, ..run.clone() }, &mut drafts).err();
        Ok((drafts, doubt))
    }

    /// Fails with the unknown whose other values the stand-ins do not cover.
    fn vary(&mut self, run: &Run, drafts: &mut Vec<Draft>) -> Result<(), Gap> {
        let Self { chart, values, .. } = *self;
        let all: Vec<_> = values.holes.all().iter().collect();
        let Some(first) = all.first() else { return Ok(()) };
        // It renders without traps, so here any failure is theirs.
        if let Err(failure) = &*self.runs.output(run, chart) {
            return Err(self.compared(failure).unwrap_or(&first.gap).clone());
        }
        let with = |holes: &[&Hole], by| {
            holes.iter().fold(run.clone(), |run, own| run.replacing(&own.marker, by))
        };
        self.try_with(&with(&all, NUMBER), first, drafts)?;
        for hole in &all {
            // Helm passes over a dependency's condition that is no boolean.
            if values.names_of(&hole.marker).iter().any(|name| chart.has_condition(name)) {
                self.try_with(&run.denying(&hole.marker), hole, drafts)?;
            }
        }
        let may_be_off = |own: &&Hole| own.may_be_off && !values.names_of(&own.marker).is_empty();
        let switches: Vec<_> = all.into_iter().filter(may_be_off).collect();
        for hole in switches.iter().take(MAX_SINGLE_TRIES) {
            self.try_with(&with(&[hole], ""), hole, drafts)?;
        }
        let [first, _, ..] = switches[..] else { return Ok(()) };
        let is_rendered = self.try_with(&with(&switches, ""), first, drafts)?;
        let untried = switches.get(MAX_SINGLE_TRIES).filter(|_| !is_rendered);
        untried.map_or(Ok(()), |hole| Err(hole.gap.clone()))
    }

    /// Whether the chart takes these values. If not, no release that can be installed has them.
    fn try_with(&mut self, run: &Run, hole: &Hole, drafts: &mut Vec<Draft>) -> Result<bool, Gap> {
        match self.rendered(run) {
            Ok(others) => reconcile(drafts, others, &hole.gap),
            Err(Failure::Refusal(said)) if !said.contains(SIGNAL) => return Ok(false),
            Err(failure) => return Err(self.compared(&failure).unwrap_or(&hole.gap).clone()),
        }
        Ok(true)
    }

    /// The unknown that a trap has found in a comparison.
    fn compared(&self, failure: &Failure) -> Option<&Gap> {
        let Failure::Refusal(said) = failure else { return None };
        Some(&self.values.holes.within(said.rsplit_once(SIGNAL)?.1)?.gap)
    }

    fn rendered(&mut self, run: &Run) -> Result<Vec<Draft>, Failure> {
        let output = self.runs.output(run, self.chart);
        let documents = output.as_ref().as_ref().map_err(Failure::clone)?;
        let unknowns = Unknowns::Marked(&self.values.holes, &self.values.secrets);
        let drafts = documents.iter().map(|Document { source, node }| Draft {
            source: source.clone(),
            body: self.intake.converter.node(node, unknowns),
            uncertainty: None,
        });
        Ok(drafts.collect())
    }
}

/// Keeps what both renderings agree on.
fn reconcile(drafts: &mut Vec<Draft>, mut others: Vec<Draft>, gap: &Gap) {
    let unknown = Arc::new(gap.clone());
    for draft in drafts.iter_mut() {
        let is_akin = |own: &Draft| {
            own.source == draft.source
                && text_at(&own.body, &["kind"]) == text_at(&draft.body, &["kind"])
        };
        let name = text_at(&draft.body, &["metadata", "name"]);
        let is_same = |own: &Draft| {
            is_akin(own) && name.is_none_or(|_| name == text_at(&own.body, &["metadata", "name"]))
        };
        match others.iter().position(is_same) {
            Some(at) => draft.body = common(&draft.body, &others.remove(at).body, &unknown),
            None => draft.uncertainty = Some(gap.clone()),
        }
    }
    drafts.extend(others.into_iter().map(|own| Draft { uncertainty: Some(gap.clone()), ..own }));
}

fn common(first: &Tree, second: &Tree, gap: &Arc<Gap>) -> Tree {
    let unknown = |like: &Tree| Tree { content: Content::Unknown(Arc::clone(gap)), ..like.clone() };
    match (&first.content, &second.content) {
        (Content::Unknown(_), _) => first.clone(),
        (Content::Map(own), Content::Map(others)) => {
            let find = |members: &'_ [(Arc<str>, Tree)], key: &str| {
                members.iter().position(|(own, _)| **own == *key)
            };
            let shared = own.iter().map(|(key, member)| {
                let value = match find(others, key) {
                    Some(at) => common(member, &others[at].1, gap),
                    None if matches!(member.content, Content::Unknown(_)) => member.clone(),
                    None => unknown(member),
                };
                (Arc::clone(key), value)
            });
            let further = others.iter().filter(|(key, _)| find(own, key).is_none());
            let further = further.map(|(key, member)| (Arc::clone(key), unknown(member)));
            tree::map(shared.chain(further).collect(), first.span)
        }
        (Content::List(own), Content::List(others)) if own.len() == others.len() => {
            let items = own.iter().zip(others.iter()).map(|(a, b)| common(a, b, gap));
            tree::list(items.collect(), first.span)
        }
        (Content::Map(_) | Content::List(_), _) | (_, Content::Map(_) | Content::List(_)) => {
            unknown(first)
        }
        _ if first.spelling() == second.spelling() => first.clone(),
        _ => unknown(first),
    }
}
