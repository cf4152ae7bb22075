//! Files that can be checked as they are saved, and that Terraform itself would not read.

use std::path::Path;

use rustc_hash::FxHashSet;
use seaworthy_model::Estate;
use seaworthy_source::document::parse_json;
use seaworthy_source::{Encoding, Problem, SourceFile, Sources};
use seaworthy_terraform::{is_configuration_file, is_variable_file};
use serde::de::IgnoredAny;

use crate::discover::Survey;

/// Of the Terraform files in the named paths, and of the variable files that were used.
pub(crate) fn files(sources: &Sources, survey: &Survey, estate: &Estate) -> Vec<Problem> {
    let matters = |path: &Path| {
        if is_variable_file(path) {
            let shown = sources.display(path);
            estate.deployments.iter().any(|own| own.checked && own.variable_files.contains(&shown))
        } else {
            is_configuration_file(path)
                && path.parent().is_some_and(|own| survey.inside.contains(own))
        }
    };
    let files = sources.files();
    let refused = files.iter().filter_map(|file| Some((file, refusal(file)?)));
    refused.filter(|(file, _)| matters(file.path())).map(|(_, problem)| problem).collect()
}

fn refusal(file: &SourceFile) -> Option<Problem> {
    let path = file.path();
    let is_json = path.extension().is_some_and(|extension| extension == "json")
        && (is_variable_file(path) || is_configuration_file(path));
    let saved_as = |how: &str, cure: &str| {
        Problem::with_path(path, format!("is saved {how}, which Terraform refuses; save it {cure}"))
    };
    match file.encoding() {
        Encoding::Utf16 => Some(saved_as("as UTF-16", "as UTF-8")),
        _ if !is_json => None,
        Encoding::Utf8WithMark => Some(saved_as("with a byte order mark", "without one")),
        Encoding::Utf8 => loose_json(file).or_else(|| repeated_variable(file)),
    }
}

/// Comments, trailing commas, or nothing at all. Any other fault is a syntax error of ours too.
fn loose_json(file: &SourceFile) -> Option<Problem> {
    let error = serde_json::from_str::<IgnoredAny>(file.text()).err()?;
    let why = match parse_json(file) {
        Ok(_) => "has a comment or a trailing comma",
        Err(_) if file.text().trim().is_empty() => "is empty",
        Err(_) => return None,
    };
    let line = file.span(file.line(error.line()));
    Some(Problem::at(line, format!("Terraform refuses JSON that {why}")))
}

fn repeated_variable(file: &SourceFile) -> Option<Problem> {
    let root = is_variable_file(file.path()).then(|| parse_json(file).ok())??;
    let mut seen = FxHashSet::default();
    let second = root.members().iter().find(|own| own.key != "//" && !seen.insert(&own.key))?;
    let why =
        format!("var.{} is set twice, which Terraform refuses; this value is used", second.key);
    Some(Problem::at(second.key_span, why))
}
