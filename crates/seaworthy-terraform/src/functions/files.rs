//! Functions that read files. Every read goes through [`Sources`], which confines it.

use std::path::Path;
use std::sync::Arc;

use base64::Engine;
use globset::GlobBuilder;
use seaworthy_source::{Encoding, ReadError, SourceFile, Sources, paths};

use super::encodings::BASE64;
use super::{Answer, Call, Function, Stop};
use crate::eval::Error;
use crate::value::BYTES_PER_STEP;
use crate::{Cause, Marks, Text, TextBuilder, Type, Value};

/// What asking the system about one path takes. It also ends a walk through links in a circle.
const STEPS_PER_PATH: usize = 200;
/// For each byte of a pattern, which becomes a regular expression.
const STEPS_PER_GLOB_BYTE: usize = 50;

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("file", 1..=1, |call| Ok(contents(&*load(call)?).into())),
    Function::new("filebase64", 1..=1, filebase64),
    Function::new("fileexists", 1..=1, fileexists),
    Function::new("fileset", 2..=2, fileset),
];

pub(super) fn load(call: &Call<'_>) -> Answer<Arc<SourceFile>> {
    let file = read(call, Sources::load)?;
    if file.encoding() == Encoding::Utf16 {
        return Err(Stop::invalid("the file is saved as UTF-16, which Terraform refuses"));
    }
    Ok(file)
}

pub(super) fn bytes(call: &Call<'_>) -> Answer<Vec<u8>> {
    let bytes = read(call, Sources::bytes)?;
    call.spend(bytes.len() / BYTES_PER_STEP).map(|()| bytes)
}

fn contents(file: &SourceFile) -> Text {
    let mut text = TextBuilder::default();
    text.push_str(file.text(), Some(file.span(0..file.text().len())));
    text.finish()
}

fn filebase64(call: &Call<'_>) -> Answer {
    let bytes = bytes(call)?;
    let encoded = Text::from(BASE64.encode(&bytes));
    Ok(match load(call).ok().filter(|file| file.text().as_bytes() == bytes) {
        Some(file) => encoded.encoding_in_base64(contents(&file)),
        None => encoded,
    }
    .into())
}

fn fileexists(call: &Call<'_>) -> Answer {
    read(call, |sources, path| match sources.resolve(path) {
        Ok(real) if sources.file_system().is_file(&real) => Ok(true.into()),
        Ok(_) => Err(ReadError::NotAFile),
        Err(ReadError::Missing) => Ok(false.into()),
        Err(error) => Err(error),
    })
}

fn fileset(call: &Call<'_>) -> Answer {
    let pattern = call.string(1)?;
    call.spend(pattern.len().saturating_mul(STEPS_PER_GLOB_BYTE))?;
    let parts: Vec<_> = pattern.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    let fixed = parts.iter().take_while(|part| !part.contains(['*', '?', '[', '{', '\\'])).count();
    let (fixed, varying) = parts.split_at(fixed);
    let glob =
        GlobBuilder::new(&varying.join("/")).literal_separator(true).empty_alternates(true).build();
    let glob = glob.map_err(|_| Stop::invalid("the pattern is not valid"))?.compile_matcher();
    let depth = if pattern.contains("**") { usize::MAX } else { varying.len() };
    let names = read(call, |sources, folder| {
        let start = paths::normalize(&folder.join(fixed.join("/")));
        let (mut pending, mut names) = (vec![(start.clone(), 0)], Vec::new());
        while let Some((path, level)) = pending.pop()
            && call.spend(STEPS_PER_PATH).is_ok()
        {
            let matches = || glob.is_match(path.strip_prefix(&start).unwrap_or(&path));
            match sources.resolve(&path) {
                Ok(real) if sources.file_system().is_file(&real) && matches() => {
                    names.push(paths::relative(&path, folder).into());
                }
                Ok(real) if sources.file_system().is_folder(&real) && level < depth => {
                    pending
                        .extend(sources.list(&path)?.into_iter().map(|below| (below, level + 1)));
                }
                Ok(_) | Err(ReadError::Missing) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(names)
    })?;
    Ok(Value::set(Type::String, names))
}

/// Applies `reader` to the path in the first argument. What we may not read is unknown.
fn read<T>(
    call: &Call<'_>,
    reader: impl FnOnce(&Sources, &Path) -> Result<T, ReadError>,
) -> Answer<T> {
    let written = call.string(0)?;
    call.spend(STEPS_PER_PATH)?;
    let outcome = if written.starts_with('~') {
        Err(ReadError::Outside)
    } else {
        let path = paths::normalize(&call.evaluator.root_folder().join(&written));
        reader(call.evaluator.loader().sources(), &path)
    };
    outcome.map_err(|error| match error {
        ReadError::Missing | ReadError::NotAFile | ReadError::Wide | ReadError::NotUtf8 { .. } => {
            Stop::invalid(format!("{written} cannot be read: {error}"))
        }
        ReadError::TooLarge { .. } => {
            Stop::Error(Error::uncatchable(call.span, format!("this file cannot be read: {error}")))
        }
        _ => {
            let secret = call.argument(0).marks.has(Marks::SENSITIVE);
            let path = if secret { "a file with a sensitive name".into() } else { written };
            Stop::Unknown(call.unknown(Cause::UnreadableFile { path }))
        }
    })
}
