//! A tree on one line.

use super::{Content, Tree};

/// How a language writes strings, keys and maps.
#[derive(Clone, Copy)]
pub struct Notation {
    pub text: fn(&str) -> String,
    pub key: fn(&str) -> String,
    pub separator: &'static str,
    pub braces: [&'static str; 2],
}

impl Notation {
    pub const JSON: Self =
        Self { text: json_text, key: json_text, separator: ": ", braces: ["{", "}"] };
    pub const YAML: Self = Self { text: yaml_text, key: yaml_text, ..Self::JSON };

    /// What is unknown or sensitive becomes a word in brackets.
    pub fn spell(&self, tree: &Tree) -> String {
        match &tree.content {
            Content::List(items) => {
                let items: Vec<_> = items.iter().map(|own| self.spell(own)).collect();
                format!("[{}]", items.join(", "))
            }
            Content::Map(members) if members.is_empty() => "{}".into(),
            Content::Map(members) => {
                let members: Vec<_> =
                    members.iter().map(|(key, own)| self.member(key, own)).collect();
                format!("{}{}{}", self.braces[0], members.join(", "), self.braces[1])
            }
            Content::Unknown(_) => (self.text)("(unknown)"),
            _ if tree.sensitive => (self.text)("(sensitive)"),
            Content::Null => "null".into(),
            Content::Bool(flag) => flag.to_string(),
            Content::Integer(number) => number.to_string(),
            Content::Float(number) => number.to_string(),
            Content::Text(own) => (self.text)(own),
        }
    }

    pub fn member(&self, key: &str, value: &Tree) -> String {
        (self.key)(key) + self.separator + &self.spell(value)
    }
}

pub fn json_text(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// Bare where no reader of YAML could take it for anything else. Kubernetes reads YAML 1.1.
pub fn yaml_text(text: &str) -> String {
    const WORDS: [&str; 9] = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"];
    let is_bare = text.starts_with(|own: char| own.is_ascii_alphabetic() || own == '/')
        && text.chars().all(|own| own.is_ascii_alphanumeric() || "-_./".contains(own))
        && !WORDS.iter().any(|word| word.eq_ignore_ascii_case(text));
    if is_bare { text.into() } else { json_text(text) }
}
