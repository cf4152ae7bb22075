//! Finds the lines of a template, or of any YAML, that a rendered object came from.
//!
//! A template is not YAML, but its keys and their indentation usually are. What cannot be found
//! gets the place of what holds it.

use std::ops::Range;
use std::sync::Arc;

use seaworthy_model::kubernetes::{Content, Tree};
use seaworthy_source::{SourceFile, Span};

use super::tree::text_at;

pub(super) struct Outline<'a> {
    lines: Vec<Line<'a>>,
    start: Span,
    /// Where a value is said to be when the text has another, as it does under a patch.
    overruled_at: Option<Span>,
}

/// A key, or the dash of a list's item. `- name: a` is one of each.
struct Line<'a> {
    document: usize,
    indent: usize,
    key: Option<&'a str>,
    value: &'a str,
    key_span: Span,
    value_span: Span,
}

impl<'a> Outline<'a> {
    pub(super) fn of(file: &'a SourceFile, part: Range<usize>) -> Self {
        let (mut lines, mut document, mut offset) = (Vec::new(), 0, part.start);
        for whole in file.text().get(part.clone()).unwrap_or_default().split_inclusive('\n') {
            let (text, line_start) = (whole.trim_end(), offset);
            offset += whole.len();
            document += usize::from(text.starts_with("---"));
            let span = |tail: &str, length| {
                let start = line_start + text.len() - tail.len();
                file.span(start..start + length)
            };
            let mut add = |from: &str, key: Option<&'a str>, value: &'a str| {
                let indent = text.len() - from.len();
                let key_span = span(from, key.map_or(from.len(), str::len));
                let value_span = if value.is_empty() { key_span } else { span(value, value.len()) };
                lines.push(Line { document, indent, key, value, key_span, value_span });
            };
            let mut rest = text.trim_start();
            while let Some(item) = rest.strip_prefix("- ").map(str::trim_start) {
                add(rest, None, item);
                rest = item;
            }
            let pair = rest.split_once(": ").or_else(|| Some((rest.strip_suffix(':')?, "")));
            if let Some((key, value)) = pair.filter(|(key, _)| !key.contains([' ', '#', '{'])) {
                add(rest, Some(key), value.trim_start());
            }
        }
        Self { lines, start: file.span(part.start..part.start), overruled_at: None }
    }

    pub(super) fn overruled_at(self, span: Span) -> Self {
        Self { overruled_at: Some(span), ..self }
    }

    /// Gives every part of an object its place.
    pub(super) fn place(&self, object: &mut Tree) {
        let (kind, name) = (text_at(object, &["kind"]), text_at(object, &["metadata", "name"]));
        let documents = self.lines.chunk_by(|a, b| a.document == b.document);
        let best = documents.rev().max_by_key(|lines| {
            let value = |key| lines.iter().find(|own| own.key == Some(key)).map(Line::literal);
            let own_name = value("name").filter(|own| name.is_some_and(|all| all.contains(own)));
            (value("kind") == kind, own_name.map(str::len))
        });
        let lines = best.unwrap_or_default();
        let header = lines.iter().find(|own| own.key == Some("kind")).or(lines.first());
        self.place_within(object, header.map_or(self.start, |own| own.key_span), lines);
    }

    fn place_within(&self, tree: &mut Tree, header: Span, below: &[Line<'_>]) {
        tree.span = header;
        match &mut tree.content {
            Content::Map(members) => {
                let indent = below.iter().find(|own| own.key.is_some()).map(|own| own.indent);
                for (key, member) in Arc::make_mut(members) {
                    let is_it = |own: &Line<'_>| {
                        Some(own.indent) <= indent && own.key.map(unquoted) == Some(key)
                    };
                    // The branches of a condition may each have the key.
                    let found = (0..below.len()).rev().filter(|at| is_it(&below[*at]));
                    let found = found.max_by_key(|at| below[*at].has(member));
                    self.place_at(member, header, below, found);
                }
            }
            Content::List(items) => {
                let indent = below.iter().find(|own| own.key.is_none()).map(|own| own.indent);
                let dashes: Vec<_> = (0..below.len())
                    .filter(|at| below[*at].key.is_none() && Some(below[*at].indent) == indent)
                    .collect();
                let count = items.len();
                for (index, item) in Arc::make_mut(items).iter_mut().enumerate() {
                    let found = dash_of(item, below, &dashes)
                        .or(dashes.get(index).copied().filter(|_| dashes.len() == count));
                    self.place_at(item, header, below, found);
                }
            }
            _ => {}
        }
    }

    fn place_at(&self, tree: &mut Tree, parent: Span, lines: &[Line<'_>], at: Option<usize>) {
        let Some(at) = at else { return self.place_within(tree, parent, &[]) };
        let line = &lines[at];
        let span = match (&tree.content, self.overruled_at) {
            (Content::Map(_) | Content::List(_), _) if line.key.is_some() => line.key_span,
            (Content::Map(_) | Content::List(_) | Content::Null, _) | (_, None) => line.value_span,
            (_, Some(patch)) if !line.has(tree) => patch,
            _ => line.value_span,
        };
        self.place_within(tree, span, under(lines, at));
    }
}

impl Line<'_> {
    fn literal(&self) -> &str {
        unquoted(self.value.split(" #").next().unwrap_or_default().trim_end())
    }

    fn has(&self, value: &Tree) -> bool {
        value.spelling().is_ok_and(|own| own.is_some_and(|own| own == self.literal()))
    }
}

/// The item with the same text or name; else the only one that a template names.
fn dash_of(item: &Tree, lines: &[Line<'_>], dashes: &[usize]) -> Option<usize> {
    let name_of = |at: usize| {
        let inside = under(lines, at);
        inside.iter().find(|own| own.key == Some("name") && own.indent == inside[0].indent)
    };
    let is_same = |at: &&usize| match item.get("name") {
        Some(name) => name_of(**at).is_some_and(|own| own.has(name)),
        None => lines[**at].has(item),
    };
    let computed = || {
        let is_computed = |at: &&usize| name_of(**at).is_some_and(|own| own.value.contains("{{"));
        let mut all = dashes.iter().filter(is_computed);
        all.next().filter(|_| all.next().is_none())
    };
    dashes.iter().find(is_same).or_else(computed).copied()
}

/// A list's dashes may stand in the column of its key.
fn under<'l, 'a>(lines: &'l [Line<'a>], at: usize) -> &'l [Line<'a>] {
    let (line, rest) = (&lines[at], &lines[at + 1..]);
    let is_inside = |own: &&Line<'_>| {
        own.indent > line.indent
            || (own.indent == line.indent && own.key.is_none() && line.key.is_some())
    };
    &rest[..rest.iter().take_while(is_inside).count()]
}

fn unquoted(text: &str) -> &str {
    text.trim_matches(['"', '\''])
}

/// For an object whose text is not at hand.
pub(super) fn place_all_at(object: &mut Tree, span: Span) {
    Outline { lines: Vec::new(), start: span, overruled_at: None }.place(object);
}

#[cfg(test)]
mod tests {
    use seaworthy_source::Sources;
    use seaworthy_source::document::parse_yaml;

    use super::*;
    use crate::manifests::converter::{Converter, Unknowns};

    const TEMPLATE: &str = "kind: Service
spec: {}
---
kind: Pod
spec:
  containers:
  {{- if .Values.proxy }}
  - name: proxy
    image: envoy
  {{- end }}
  - name: {{ .Chart.Name }}
    image: {{ .Values.image }}
    resources:
      {{- toYaml .Values.resources | nindent 6 }}
";

    #[test]
    fn a_value_is_found_past_other_documents_and_absent_items() {
        let sources = Sources::new("/");
        let rendered = "{kind: Pod, spec: {containers: [{name: a, image: b, resources: {c: 1}}]}}";
        let node = &parse_yaml(&sources.add_text("a", rendered)).unwrap()[0];
        let mut pod = Converter::default().node(node, Unknowns::None);
        let template = sources.add_text("b", TEMPLATE);
        Outline::of(&template, 0..TEMPLATE.len()).place(&mut pod);
        let container = &pod.at(&["spec", "containers"]).unwrap().items().unwrap()[0];
        let written = |path| &TEMPLATE[container.at(path).unwrap().span.range()];
        assert_eq!(written(&["image"]), "{{ .Values.image }}");
        assert_eq!(written(&["resources", "c"]), "resources");
    }
}
