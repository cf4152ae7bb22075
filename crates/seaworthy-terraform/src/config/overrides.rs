//! Merges the blocks of override files into the blocks that they name.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use seaworthy_source::{Problem, paths};

use crate::syntax::{Block, Body, Name};

pub(super) fn is_override_file(path: &std::path::Path) -> bool {
    let name = paths::file_name(path).trim_end_matches(".json");
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    stem == "override" || stem.ends_with("_override")
}

pub(super) fn apply(
    blocks: Vec<Arc<Block>>,
    changes: &[Arc<Block>],
    problems: &mut Vec<Problem>,
) -> Vec<Arc<Block>> {
    if changes.is_empty() {
        return blocks;
    }
    // Each block, followed by its changes.
    let mut layered: Vec<_> = blocks.iter().map(|block| vec![block]).collect();
    let positions = blocks.iter().enumerate().rev();
    let mut first: FxHashMap<_, _> = positions.map(|(at, block)| (identity(block), at)).collect();
    for change in changes {
        match (&*change.kind, first.get(&identity(change))) {
            ("locals" | "terraform", _) | ("provider", None) => {
                first.insert(identity(change), layered.len());
                layered.push(vec![change]);
            }
            (_, Some(&at)) => layered[at].push(change),
            (_, None) => {
                problems.push(Problem::at(change.header, "there is no such block to override"));
            }
        }
    }
    let mut merged: Vec<_> = layered.iter().map(|layers| merge(layers)).collect();
    drop_replaced_locals(&mut merged, blocks.len());
    merged
}

fn identity(block: &Block) -> (&Name, &[Name], Option<&str>) {
    let alias = block.body.literal("alias").filter(|_| &*block.kind == "provider");
    (&block.kind, &block.labels, alias)
}

/// An attribute replaces its namesake, and a nested block replaces all those of its kind.
fn merge(layers: &[&Arc<Block>]) -> Arc<Block> {
    if let [unchanged] = layers {
        return Arc::clone(unchanged);
    }
    let bodies = || layers.iter().map(|layer| &layer.body).enumerate();
    let last: FxHashMap<_, _> =
        bodies().flat_map(|(at, body)| body.names().map(move |name| (name, at))).collect();
    let mut merged = Body::default();
    for (at, body) in bodies() {
        let stays = |name| last.get(name) == Some(&at);
        merged.attributes.extend(body.attributes.iter().filter(|own| stays(&own.name)).cloned());
        merged.blocks.extend(body.blocks.iter().filter(|own| stays(own.yields())).cloned());
    }
    with_body(layers[0], merged)
}

/// A local of an override file replaces its namesake in whichever block that stands.
fn drop_replaced_locals(blocks: &mut [Arc<Block>], first_change: usize) {
    let mut replaced = FxHashSet::default();
    let all_locals = blocks.iter_mut().enumerate().filter(|(_, block)| &*block.kind == "locals");
    for (at, block) in all_locals.rev() {
        let kept = block.body.attributes.iter().filter(|local| !replaced.contains(&local.name));
        *block = with_body(block, Body { attributes: kept.cloned().collect(), ..Body::default() });
        if at >= first_change {
            replaced.extend(block.body.names().cloned());
        }
    }
}

fn with_body(block: &Block, body: Body) -> Arc<Block> {
    let (kind, labels) = (Arc::clone(&block.kind), block.labels.clone());
    Arc::new(Block { kind, labels, header: block.header, body })
}
