//! Finds the values of a chart that set given fields. One rendering shows where the likely values
//! land, and another that they change those fields and nothing else.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use seaworthy_model::kubernetes::{Content, Object, Tree};
use seaworthy_model::remedy::{ChartValues, FieldEdit, Operation};
use serde_json::{Map, Value as Json};

use super::chart::Chart;
use super::template::{Document, Run};
use super::{Loaded, MAX_SINGLE_TRIES, Runs, values};
use crate::manifests::tree;

/// A shorter key, such as `type`, is the name of too many values that are about other things.
const SHORTEST_TELLING_KEY: usize = 9;

pub(super) struct Search {
    pub(super) chart: Arc<Loaded>,
    pub(super) run: Run,
    pub(super) runs: Arc<Runs>,
}

/// A field of an object or a value of a chart, and what it is to be. Null takes it away.
struct Setting {
    path: Vec<String>,
    value: Tree,
}

/// A value whose name is like that of a field, or of the map that holds the field.
struct Candidate {
    path: Vec<String>,
    is_map: bool,
    marker: String,
}

/// Every scalar, by the number of its document and its JSON pointer.
type Leaves = BTreeMap<String, Json>;

impl fmt::Debug for Search {
    /// The values may be secret.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Search").finish_non_exhaustive()
    }
}

impl ChartValues for Search {
    fn making(&self, wanted: &[(&Object, Vec<FieldEdit>)]) -> Option<(Tree, Vec<usize>)> {
        let chart = self.chart.0.as_ref().ok()?;
        let fields: Vec<Vec<_>> =
            wanted.iter().map(|(_, edits)| edits.iter().flat_map(fields).collect()).collect();
        let candidates = candidates(chart, &fields.iter().flatten().collect::<Vec<_>>());
        if candidates.is_empty() {
            return None;
        }
        let before = self.render(chart, [])?;
        let probed = self.render(chart, candidates.iter().map(Candidate::probe)).or_else(|| {
            let probes = candidates.iter().take(MAX_SINGLE_TRIES).map(Candidate::probe);
            self.render(chart, probes.filter(|own| self.render(chart, [own.clone()]).is_some()))
        })?;
        let (mut expected, mut settings, mut served) = (leaves(&before), Vec::new(), Vec::new());
        for (at, ((object, edits), fields)) in wanted.iter().zip(&fields).enumerate() {
            let Some((number, marked)) = position(&before, object).zip(position(&probed, object))
            else {
                continue;
            };
            let each = fields.iter().map(|own| setting(own, &probed[marked], &candidates));
            if let Some(found) = each.collect::<Option<Vec<_>>>() {
                settings.extend(found);
                served.push(at);
                edits.iter().try_for_each(|edit| apply(&mut expected, number, edit))?;
            }
        }
        let empty = tree::map(Vec::new(), settings.first()?.value.span);
        let values = settings.iter().fold(empty, |all, own| with(&all, &own.path, &own.value));
        let strays = differences(&expected, &leaves(&self.render(chart, [json(&values)?])?));
        if !strays.is_empty() {
            // Generated passwords and certificates differ from one rendering to the next.
            let again = documents(&self.run.output(chart).ok()?);
            strays.is_subset(&differences(&leaves(&before), &leaves(&again))).then_some(())?;
        }
        Some((values, served))
    }
}

impl Search {
    fn render(&self, chart: &Chart, further: impl IntoIterator<Item = Json>) -> Option<Vec<Json>> {
        let mut all: Map<_, _> = serde_json::from_str(&self.run.values).ok()?;
        for own in further {
            let Json::Object(members) = own else { return None };
            values::merge(&mut all, members);
        }
        let run = Run { values: Json::from(all).to_string(), ..self.run.clone() };
        self.runs.output(&run, chart).as_deref().ok().map(documents)
    }
}

impl Candidate {
    fn probe(&self) -> Json {
        let holding = |inner, key: &String| Json::from_iter([(key.clone(), inner)]);
        let marked = if self.is_map {
            holding(true.into(), &self.marker)
        } else {
            self.marker.clone().into()
        };
        self.path.iter().rev().fold(marked, holding)
    }
}

/// A map that an edit adds stands for each of its members.
fn fields(edit: &FieldEdit) -> Vec<Setting> {
    let steps = edit.pointer.split('/').skip(1);
    let path = steps.map(|own| own.replace("~1", "/").replace("~0", "~")).collect();
    let value = match &edit.operation {
        Operation::Add(value) | Operation::Replace(value) => value.clone(),
        Operation::Remove => Tree::new(Content::Null, edit.at),
    };
    let (mut pending, mut found) = (vec![Setting { path, value }], Vec::new());
    while let Some(own) = pending.pop() {
        let Content::Map(members) = &own.value.content else {
            found.push(own);
            continue;
        };
        pending.extend(members.iter().rev().map(|(key, value)| Setting {
            path: [&own.path[..], &[key.to_string()]].concat(),
            value: value.clone(),
        }));
    }
    found
}

fn candidates(chart: &Chart, fields: &[&Setting]) -> Vec<Candidate> {
    let (mut holders, mut ends) = (BTreeSet::new(), BTreeSet::new());
    for field in fields {
        let starts_anew = |key: &String| key == "spec" || key.parse::<usize>().is_ok();
        let own = field.path.rsplit(starts_anew).next().unwrap_or_default();
        let Some((end, way)) = own.split_last() else { continue };
        holders.extend(way.first().map(|key| key.to_lowercase()));
        ends.insert(end.to_lowercase());
    }
    let all = chart.values().into_iter().enumerate().filter_map(|(number, (path, default))| {
        let mut names = path.iter().rev().map(|own| own.to_lowercase());
        let (name, parent) = (names.next()?, names.next().unwrap_or_default());
        let is_holder = |name: &str| holders.iter().any(|own| name.contains(own));
        let is_end =
            name.len() >= SHORTEST_TELLING_KEY && ends.iter().any(|own| own.ends_with(&name));
        let is_map = match default {
            Json::Object(_) if is_holder(&name) || is_holder(&parent) => true,
            Json::Null if is_holder(&name) => true,
            _ if is_end && !default.is_object() && !default.is_array() => false,
            _ => return None,
        };
        Some(Candidate { path, is_map, marker: format!("zqprobe{number}qz") })
    });
    all.collect()
}

/// The value that lands nearest to the field.
fn setting(field: &Setting, probed: &Json, candidates: &[Candidate]) -> Option<Setting> {
    let (mut holder, mut nearest) = (Some(probed), None);
    for (depth, key) in field.path.iter().enumerate() {
        let Some(own) = holder else { break };
        let landed = candidates.iter().rfind(|candidate| own.get(&candidate.marker).is_some());
        nearest = landed.map(|own| [&own.path[..], &field.path[depth..]].concat()).or(nearest);
        holder = own.get(key).or_else(|| own.get(key.parse::<usize>().ok()?));
    }
    let landed = candidates.iter().find(|own| holder.is_some_and(|text| *text == own.marker));
    // A switch leaves no marker, as in `{{ if .Values.hostNetwork }}`.
    let mut namesakes = candidates.iter().filter(|own| own.path.last() == field.path.last());
    let namesake = namesakes.next().filter(|_| namesakes.next().is_none());
    let path = |candidate: Option<&Candidate>| candidate.map(|own| own.path.clone());
    Some(Setting { path: path(landed).or(nearest).or(path(namesake))?, value: field.value.clone() })
}

fn documents(output: &[Document]) -> Vec<Json> {
    output.iter().map(|own| values::json(&own.node)).collect()
}

fn position(documents: &[Json], object: &Object) -> Option<usize> {
    documents.iter().position(|own| {
        own["kind"] == object.kind && own["metadata"]["name"] == object.subject.name
    })
}

fn leaves(documents: &[Json]) -> Leaves {
    let mut all = Leaves::new();
    for (number, document) in documents.iter().enumerate() {
        add_leaves(&mut all, number.to_string(), document);
    }
    all
}

fn add_leaves(all: &mut Leaves, pointer: String, value: &Json) {
    match value {
        Json::Null => {}
        Json::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                add_leaves(all, format!("{pointer}/{index}"), item);
            }
        }
        Json::Object(members) => {
            for (key, member) in members {
                let key = key.replace('~', "~0").replace('/', "~1");
                add_leaves(all, format!("{pointer}/{key}"), member);
            }
        }
        scalar => drop(all.insert(pointer, scalar.clone())),
    }
}

fn apply(leaves: &mut Leaves, document: usize, edit: &FieldEdit) -> Option<()> {
    let pointer = format!("{document}{}", edit.pointer);
    let inside = format!("{pointer}/");
    leaves.retain(|own, _| *own != pointer && !own.starts_with(&inside));
    if let Operation::Add(value) | Operation::Replace(value) = &edit.operation {
        add_leaves(leaves, pointer, &json(value)?);
    }
    Some(())
}

fn differences(first: &Leaves, second: &Leaves) -> BTreeSet<String> {
    let pointers = first.keys().chain(second.keys());
    pointers.filter(|own| first.get(*own) != second.get(*own)).cloned().collect()
}

fn with(holder: &Tree, path: &[String], value: &Tree) -> Tree {
    let Some((key, rest)) = path.split_first() else { return value.clone() };
    let empty = tree::map(Vec::new(), value.span);
    tree::with_member(holder, key, with(holder.get(key).unwrap_or(&empty), rest, value))
}

/// Nothing when a part of it is unknown or secret.
fn json(tree: &Tree) -> Option<Json> {
    match &tree.content {
        _ if tree.sensitive => None,
        Content::Unknown(_) => None,
        Content::Null => Some(Json::Null),
        Content::Bool(flag) => Some((*flag).into()),
        Content::Integer(number) => Some((*number).into()),
        Content::Float(number) => Some((*number).into()),
        Content::Text(text) => Some(text.to_string().into()),
        Content::List(items) => items.iter().map(json).collect(),
        Content::Map(members) => {
            members.iter().map(|(key, own)| Some((key.to_string(), json(own)?))).collect()
        }
    }
}
