//! The lines of source that a finding shows.

use std::collections::BTreeSet;

use annotate_snippets::{Annotation, AnnotationKind, Snippet};
use indexmap::IndexMap;
use seaworthy_model::Label;
use seaworthy_source::{SourceFile, Sources};

use super::redact::Redacted;
use crate::printable;

/// The renderer cuts a line down to what lies between its labels, so on a longer one, such as a
/// whole plan, each label gets a snippet of its own.
const LONG_LINE: usize = 400;

type Marked<'a> = (&'a Label, AnnotationKind);

/// One snippet for each file, that of the primary label first.
pub(super) fn snippets(
    sources: &Sources,
    primary: &Label,
    related: &[Label],
) -> Vec<Snippet<'static, Annotation<'static>>> {
    let related = related.iter().map(|label| (label, AnnotationKind::Context));
    let mut by_file: IndexMap<_, Vec<Marked<'_>>> = IndexMap::new();
    for marked in [(primary, AnnotationKind::Primary)].into_iter().chain(related) {
        let (span, file) = (marked.0.span, sources.file(marked.0.span.file()));
        let is_long = file.line(file.position(span.range().start).line).len() > LONG_LINE;
        by_file.entry((span.file(), is_long.then_some(span))).or_default().push(marked);
    }
    let snippets = by_file.into_iter().map(|((id, _), labels)| {
        let file = sources.file(id);
        snippet(&file, &labels).path(printable(&sources.display(file.path())))
    });
    snippets.collect()
}

/// The renderer gets only the lines with a label, redacted: any other might hold a secret.
/// A label that runs over several lines is cut to its first.
fn snippet(file: &SourceFile, labels: &[Marked<'_>]) -> Snippet<'static, Annotation<'static>> {
    let line_of = |label: &Label| file.position(label.span.range().start).line;
    let marked: BTreeSet<_> = labels.iter().map(|(label, _)| line_of(label)).collect();
    let (first, last) = (marked.first().copied().unwrap_or(1), marked.last().copied().unwrap_or(1));
    let (mut text, mut annotations) = (String::new(), Vec::new());
    for number in first..=last {
        let between = marked.contains(&(number - 1)) && marked.contains(&(number + 1));
        if marked.contains(&number) {
            let line = Redacted::of(file, file.line(number));
            for (label, kind) in labels.iter().filter(|(label, _)| line_of(label) == number) {
                let [start, end] = [label.span.range().start, label.span.range().end]
                    .map(|offset| text.len() + line.place_of(offset));
                annotations.push(kind.span(start..end).label(printable(&label.text)));
            }
            text.push_str(&line.text);
        } else if between {
            text.push_str("...");
        }
        text.push('\n');
    }
    Snippet::source(text).line_start(first).annotations(annotations)
}
