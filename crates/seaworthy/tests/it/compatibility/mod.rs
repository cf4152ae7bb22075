//! What `docs/compatibility.md` promises. A snapshot here may gain lines; one that loses or changes
//! a line breaks somebody's script, unless only the wording or a verdict has changed.

mod interface;
mod stored;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

/// Each path in a JSON document, with the types that stand there.
pub(crate) fn shape(document: &Value) -> String {
    /// Their keys are the user's.
    const FREE: [&str; 3] = [".values", ".outputs", ".providers"];
    let mut types = BTreeMap::<String, BTreeSet<_>>::new();
    let mut pending = vec![(String::new(), document)];
    while let Some((path, value)) = pending.pop() {
        let name = match value {
            Value::Null => "null",
            Value::Bool(_) => "boolean",
            Value::Number(_) => "number",
            Value::String(_) => "string",
            Value::Array(items) => {
                pending.extend(items.iter().map(|item| (format!("{path}[]"), item)));
                "array"
            }
            Value::Object(members) => {
                let fixed = members.iter().filter(|_| !FREE.iter().any(|own| path.ends_with(own)));
                pending.extend(fixed.map(|(key, member)| (format!("{path}.{key}"), member)));
                "object"
            }
        };
        types.entry(path).or_default().insert(name);
    }
    let lines = types
        .into_iter()
        .skip(1)
        .map(|(path, own)| format!("{path}: {}", Vec::from_iter(own).join(" or ")));
    lines.collect::<Vec<_>>().join("\n")
}
