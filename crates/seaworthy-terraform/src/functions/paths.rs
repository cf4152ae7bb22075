//! Arithmetic on paths, with forward slashes on every system.

use super::{Answer, Call, Function};
use crate::{Refinement, Text, TextBuilder};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("abspath", 1..=1, abspath),
    Function::new("basename", 1..=1, basename),
    Function::new("dirname", 1..=1, dirname),
    Function::new("pathexpand", 1..=1, pathexpand),
];

fn abspath(call: &Call<'_>) -> Answer {
    let path = call.evaluator.root_folder().join(call.string(0)?);
    Ok(seaworthy_source::paths::normalize(&path)
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
        .into())
}

fn basename(call: &Call<'_>) -> Answer {
    let path = call.text(0)?;
    let Some(last) = path.split_path().into_iter().rfind(|part| !part.spelling().is_empty()) else {
        return Ok(if path.spelling().is_empty() { "." } else { "/" }.into());
    };
    let hiding_slashes = last.holes().find(|hole| !hole.is(Refinement::PathSegment)).cloned();
    Ok(hiding_slashes.map_or(last, |hole| call.hole(&hole, Refinement::NotEmpty)).into())
}

fn dirname(call: &Call<'_>) -> Answer {
    let path = call.text(0)?;
    if let Some(hole) = path.holes().find(|hole| !hole.is(Refinement::PathSegment)) {
        return Ok(call.hole(hole, Refinement::NotEmpty).into());
    }
    let rooted = path.spelling().starts_with('/');
    let (mut parts, mut kept) = (path.split_path(), Vec::<Text>::new());
    parts.pop();
    for part in parts {
        match part.spelling() {
            "" | "." => {}
            ".." if kept.pop_if(|above| above.spelling() != "..").is_some() || rooted => {}
            _ => kept.push(part),
        }
    }
    if kept.is_empty() {
        return Ok(if rooted { "/" } else { "." }.into());
    }
    let mut folder = TextBuilder::default();
    for (position, part) in kept.iter().enumerate() {
        folder.push_str(if rooted || position > 0 { "/" } else { "" }, None);
        folder.push(part, None);
    }
    Ok(folder.finish().into())
}

/// Whose home it is depends on who runs Terraform.
fn pathexpand(call: &Call<'_>) -> Answer {
    let path = call.string(0)?;
    if path.starts_with('~') { Err(call.unsupported()) } else { Ok(path.into()) }
}
