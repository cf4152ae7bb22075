//! Merges the blocks of override files into the blocks that they name.

use std::sync::Arc;

use seaworthy_source::{Problem, paths};

use crate::syntax::{Block, Body};

pub(super) fn is_override_file(path: &std::path::Path) -> bool {
    let name = paths::file_name(path).trim_end_matches(".json");
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    stem == "override" || stem.ends_with("_override")
}

pub(super) fn apply(blocks: &mut Vec<Arc<Block>>, change: Arc<Block>) -> Result<(), Problem> {
    if &*change.kind == "locals" {
        for block in blocks.iter_mut().filter(|block| &*block.kind == "locals") {
            let locals = &mut Arc::make_mut(block).body.attributes;
            locals.retain(|local| change.body.attribute(&local.name).is_none());
        }
    }
    let base = blocks.iter_mut().find(|base| {
        (&base.kind, &base.labels) == (&change.kind, &change.labels)
            && (&*base.kind != "provider"
                || base.body.literal("alias") == change.body.literal("alias"))
    });
    match (&*change.kind, base) {
        ("locals" | "terraform", _) | ("provider", None) => blocks.push(change),
        (_, Some(base)) => merge(&mut Arc::make_mut(base).body, &change.body),
        (_, None) => return Err(Problem::at(change.header, "there is no such block to override")),
    }
    Ok(())
}

/// An attribute replaces its namesake, and a nested block replaces all those of its kind.
fn merge(base: &mut Body, change: &Body) {
    let replaced = |name: &str| {
        change.attribute(name).is_some() || change.blocks.iter().any(|new| &**new.yields() == name)
    };
    base.attributes.retain(|attribute| !replaced(&attribute.name));
    base.blocks.retain(|block| !replaced(block.yields()));
    base.attributes.extend(change.attributes.iter().cloned());
    base.blocks.extend(change.blocks.iter().cloned());
}
