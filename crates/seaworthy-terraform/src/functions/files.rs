//! Paths, files and templates. Every read goes through [`Sources`](seaworthy_source::Sources).

use std::path::PathBuf;
use std::sync::Arc;

use seaworthy_source::{ReadError, SourceFile, Sources, paths};

use super::{Answer, Call, Function, Marking, Order, Stop};
use crate::eval::Error;
use crate::{Cause, Refinement, TextBuilder};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("basename", 1..=1, basename),
    Function::new("file", 1..=1, file),
    Function::new("fileexists", 1..=1, fileexists),
    Function::new("templatefile", 2..=2, templatefile)
        .marking(Marking::Shallow)
        .order(Order::Arguments),
];

fn basename(call: &Call<'_>) -> Answer {
    let path = call.text(0)?;
    let Some(last) = path.split_path().into_iter().rfind(|part| !part.spelling().is_empty()) else {
        return Ok(if path.spelling().is_empty() { "." } else { "/" }.into());
    };
    let hiding_slashes = last.holes().find(|hole| !hole.is(Refinement::PathSegment)).cloned();
    Ok(hiding_slashes.map_or(last, |hole| call.hole(&hole, Refinement::NotEmpty)).into())
}

fn file(call: &Call<'_>) -> Answer {
    let file = load(call)?;
    let mut text = TextBuilder::default();
    text.push_str(file.text(), Some(file.span(0..file.text().len())));
    Ok(text.finish().into())
}

fn fileexists(call: &Call<'_>) -> Answer {
    read(call, |sources, path| match sources.resolve(&path) {
        Ok(real) if real.is_file() => Ok(true.into()),
        Ok(_) => Err(ReadError::NotAFile),
        Err(ReadError::Missing) => Ok(false.into()),
        Err(error) => Err(error),
    })
}

fn templatefile(call: &Call<'_>) -> Answer {
    let template = call.evaluator.loader().template(&*load(call)?);
    let template = template
        .map_err(|bad| Stop::Error(Error::new(bad.span().unwrap_or(call.span), bad.message)))?;
    let given = call.argument(1);
    let variables = call.map_of(given)?;
    super::maps::all_entries(&variables)?;
    call.evaluator.render_with(&template, &variables, call.context).map_err(Stop::Error)
}

fn load(call: &Call<'_>) -> Answer<Arc<SourceFile>> {
    read(call, |sources, path| sources.load(&path))
}

/// Applies `reader` to the path in the first argument. What we may not read is unknown.
pub(super) fn read<T>(
    call: &Call<'_>,
    reader: impl FnOnce(&Sources, PathBuf) -> Result<T, ReadError>,
) -> Answer<T> {
    let written = call.string(0)?;
    let outcome = if written.starts_with('~') {
        Err(ReadError::Outside)
    } else {
        reader(
            call.evaluator.loader().sources(),
            paths::normalize(&call.evaluator.root_folder().join(&written)),
        )
    };
    outcome.map_err(|error| match error {
        ReadError::Missing | ReadError::NotAFile | ReadError::NotUtf8 { .. } => {
            Stop::invalid(format!("{written} cannot be read: {error}"))
        }
        _ => {
            let secret = call.argument(0).marks.has(crate::Marks::SENSITIVE);
            let path = if secret { "a file with a sensitive name".into() } else { written };
            Stop::Unknown(call.unknown(Cause::UnreadableFile { path }))
        }
    })
}
