//! Tells manifests from the other YAML in a repository, by text that may not parse.

use seaworthy_source::document::parse_yaml_part;
use seaworthy_source::{Problem, SourceFile};

const TYPE_KEYS: [&str; 2] = ["apiVersion", "kind"];
/// Those of Go, Jinja and Terraform.
const TEMPLATE_OPENINGS: [&str; 4] = ["{{", "{%", "%{", "${"];

/// A first sieve. An object that lacks one of its two type keys gets through it too.
pub(crate) fn looks_like_manifests(text: &str) -> bool {
    TYPE_KEYS.iter().all(|key| has_key(text, key))
        || (text.contains("\nmetadata:") && {
            let text = text.to_ascii_lowercase();
            TYPE_KEYS.iter().any(|key| has_key(&text, &key.to_ascii_lowercase()))
        })
}

fn has_key(text: &str, key: &str) -> bool {
    let mut rests = text.split(key).skip(1);
    rests.any(|rest| rest.trim_start_matches(['"', '\'', ' ']).starts_with(':'))
}

/// Whether a type key stands outermost, and not within a workflow's script or a chart's values.
pub(super) fn has_a_type_at_its_top(text: &str) -> bool {
    let is_content = |line: &&str| {
        !line.trim().is_empty() && !line.trim_start().starts_with('#') && !line.starts_with("---")
    };
    let lines = text.lines().filter(is_content);
    let indent = |line: &str| line.len() - line.trim_start().len();
    let least = lines.clone().map(indent).min();
    let mut outermost = lines.filter(|line| Some(indent(line)) == least).map(str::trim_start);
    outermost.any(|line| {
        let is_in_braces = line.starts_with(['{', '[']) && !opens_a_template(line);
        is_in_braces || TYPE_KEYS.iter().any(|key| line.starts_with(key))
    })
}

/// Whether a syntax error comes of an action that a template engine is yet to replace. One that is
/// in a string of a manifest, such as an alert's text, does no harm to its line.
pub(super) fn is_of_a_template(file: &SourceFile, error: &Problem) -> bool {
    let Some(line) = error.span().map(|span| file.position(span.range().start).line) else {
        return false;
    };
    [line, line - 1].map(|number| file.line(number)).into_iter().any(|line| {
        let text = file.text()[line.clone()].trim_start();
        opens_a_template(text)
            || (TEMPLATE_OPENINGS.iter().any(|opening| text.contains(opening))
                && parse_yaml_part(file, line).is_err())
    })
}

fn opens_a_template(line: &str) -> bool {
    TEMPLATE_OPENINGS.iter().any(|opening| line.starts_with(opening))
}
