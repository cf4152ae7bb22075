//! A variable file, each line of which knows the line of the spec that it comes from.

use seaworthy_source::Span;
use seaworthy_terraform::spelling::aligned;
use serde::Serialize;
use serde_json::{Value, json};

use super::{File, hcl};
use crate::spec::Cursor;

const HEADER: &str =
    "# Written by `seaworthy generate` from the spec, and yours to keep. See README.md.";

#[derive(Default)]
pub(crate) struct Variables {
    lines: Vec<(String, Option<Span>)>,
}

impl Variables {
    pub(crate) fn set(&mut self, name: &str, value: impl Serialize, from: Cursor<'_>) {
        let text = hcl::assignment(name, &json!(value));
        self.lines.extend(text.lines().map(|line| (line.to_owned(), Some(from.span))));
    }

    /// Leaves out what is null, false or empty, which the variable's default says as well.
    pub(crate) fn set_if_any(&mut self, name: &str, value: impl Serialize, from: Cursor<'_>) {
        let value = json!(value);
        if ![Value::Null, json!(false), json!([]), json!({})].contains(&value) {
            self.set(name, value, from);
        }
    }

    pub(crate) fn nest(&mut self, name: &str, members: Self, from: Cursor<'_>) {
        if members.lines.is_empty() {
            return;
        }
        let indent = |line: String| if line.is_empty() { line } else { format!("  {line}") };
        self.lines.push((format!("{} = {{", hcl::key(name)), Some(from.span)));
        self.lines.extend(members.trimmed().map(|(line, span)| (indent(line), span)));
        self.lines.push(("}".into(), None));
    }

    /// The text must not come from the user.
    pub(crate) fn comment(&mut self, text: &str) {
        self.lines.push((format!("# {text}"), None));
    }

    pub(crate) fn paragraph(&mut self) {
        if self.lines.last().is_some_and(|(line, _)| !line.is_empty()) {
            self.lines.push((String::new(), None));
        }
    }

    pub(crate) fn into_file(self, path: String) -> File {
        let header = [(HEADER.to_owned(), None), (String::new(), None)];
        let (lines, origins): (Vec<_>, _) = header.into_iter().chain(self.trimmed()).unzip();
        File { path, text: aligned(&(lines.join("\n") + "\n")), origins }
    }

    fn trimmed(mut self) -> impl Iterator<Item = (String, Option<Span>)> {
        self.lines.pop_if(|(line, _)| line.is_empty());
        self.lines.into_iter()
    }
}
