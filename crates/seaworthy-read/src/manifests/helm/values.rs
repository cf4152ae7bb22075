//! The values of a release, with markers for what is unknown or must not leave this program.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use seaworthy_model::kubernetes::Content as Scalar;
use seaworthy_source::document::{Content, Node, parse_yaml};
use seaworthy_source::{Problem, SourceFile, names_a_secret};
use serde_json::{Map, Value as Json};

use crate::manifests::converter::{number, old_boolean};
use crate::manifests::holes::Holes;

/// A shorter string is in too many others to tell of a secret.
const MIN_SECRET: usize = 4;

#[derive(Clone, Debug, Default)]
pub(in crate::manifests) struct Values {
    pub(super) document: Map<String, Json>,
    /// Flags such as `--set`, each with its argument.
    pub(in crate::manifests) settings: Vec<(&'static str, String)>,
    pub(in crate::manifests) holes: Holes,
    /// The strings of sensitive documents, also in Base64. Helm gets those on standard input.
    pub(super) secrets: Vec<String>,
}

impl Values {
    /// Lays a values file over those before it.
    pub(in crate::manifests) fn add_file(
        &mut self,
        file: &SourceFile,
        is_sensitive: bool,
    ) -> Result<(), Problem> {
        for document in parse_yaml(file)? {
            match json(&document) {
                Json::Object(members) => self.add(members, is_sensitive),
                Json::Null => {}
                _ => return Err(Problem::at(document.span, "a chart's values must be a map")),
            }
        }
        Ok(())
    }

    pub(in crate::manifests) fn add(&mut self, members: Map<String, Json>, is_sensitive: bool) {
        if is_sensitive {
            let strings = strings(&members).into_iter().map(|(_, text)| text);
            let telling = strings.filter(|text| text.len() >= MIN_SECRET);
            self.secrets.extend(telling.flat_map(|own| [own.into(), BASE64_STANDARD.encode(own)]));
        }
        merge(&mut self.document, members);
    }

    /// The last word of each name whose whole value is this marker.
    pub(super) fn names_of(&self, marker: &str) -> Vec<&str> {
        let named = self.texts().filter(|(_, text)| *text == marker);
        named.filter_map(|(name, _)| name.rsplit('.').next()).collect()
    }

    /// Whether a message of Helm may quote a sensitive value, or a part of one with a secret's name.
    pub(super) fn may_leak_through(&self, message: &str) -> bool {
        let named = self.texts().filter(|(name, _)| names_a_secret(name));
        let mut parts = named.flat_map(|(_, text)| text.split(|own: char| !own.is_alphanumeric()));
        !self.secrets.is_empty()
            || parts.any(|part| part.len() >= MIN_SECRET && message.contains(part))
    }

    /// Every string that is set, with its name.
    fn texts(&self) -> impl Iterator<Item = (&str, &str)> {
        let set = self.settings.iter().filter_map(|(_, own)| own.split_once('='));
        strings(&self.document).into_iter().chain(set)
    }

    /// Whether a key is unknown, in which case any value may be set.
    pub(in crate::manifests) fn unknown_key(&self) -> Option<&str> {
        fn search<'j>(holes: &Holes, members: &'j Map<String, Json>) -> Option<&'j str> {
            members.iter().find_map(|(key, value)| {
                let is_unknown = holes.all().iter().any(|own| own.marker == *key);
                is_unknown.then_some(&**key).or_else(|| search(holes, value.as_object()?))
            })
        }
        search(&self.holes, &self.document)
    }
}

pub(super) fn json(node: &Node) -> Json {
    match &node.content {
        Content::Null => Json::Null,
        Content::Bool(flag) => (*flag).into(),
        Content::Number(digits) => match number(digits) {
            Scalar::Integer(whole) => whole.into(),
            _ => digits.parse::<f64>().map_or(Json::Null, Json::from),
        },
        Content::String(text) => old_boolean(node).map_or_else(|| text.as_str().into(), Json::from),
        Content::Array(items) => items.iter().map(json).collect(),
        Content::Object(members) => {
            members.iter().map(|member| (member.key.clone(), json(&member.value))).collect()
        }
    }
}

pub(super) fn merge(base: &mut Map<String, Json>, other: Map<String, Json>) {
    for (key, value) in other {
        match (base.get_mut(&key), value) {
            (Some(Json::Object(own)), Json::Object(inner)) => merge(own, inner),
            (_, value) => drop(base.insert(key, value)),
        }
    }
}

/// Every string, with the nearest key above it.
fn strings(members: &Map<String, Json>) -> Vec<(&str, &str)> {
    let mut pending: Vec<_> = members.iter().collect();
    let mut found = Vec::new();
    while let Some((key, value)) = pending.pop() {
        match value {
            Json::String(text) => found.push((key.as_str(), text.as_str())),
            Json::Array(items) => pending.extend(items.iter().map(|item| (key, item))),
            Json::Object(inner) => pending.extend(inner),
            _ => {}
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use seaworthy_source::Sources;

    use super::*;

    #[test]
    fn maps_merge_and_all_else_is_replaced() {
        let mut values = Values::default();
        for text in ["a: {b: 1, c: [1, 2], d: 1}\ne: yes", "# nothing", "a: {c: [3], d: null}"] {
            values.add_file(&Sources::new("/").add_text("", text), false).unwrap();
        }
        let expected = serde_json::json!({"a": {"b": 1, "c": [3], "d": null}, "e": true});
        assert_eq!(Json::Object(values.document), expected);
    }

    #[test]
    fn a_message_that_quotes_part_of_a_password_leaks() {
        let mut values = Values::default();
        let file = Sources::new("/").add_text("", "db: {host: orders, password: '*hunter2'}");
        values.add_file(&file, false).unwrap();
        assert!(values.may_leak_through("unknown anchor 'hunter2' referenced"));
        assert!(!values.may_leak_through("orders is no address"));
    }
}
