//! JSON as an indented outline, with what is short kept on one line.

use serde_json::Value;

const MAX_INLINE: usize = 80;

/// An object under its kind and its `name`.
pub(super) fn titled(kind: &str, object: &Value) -> Vec<String> {
    let mut rest = object.clone();
    let name = rest.as_object_mut().and_then(|members| members.shift_remove("name"));
    let mut lines = Vec::new();
    write(
        &mut lines,
        0,
        &format!("{kind} {}", name.as_ref().and_then(inline).unwrap_or_default()),
        &rest,
    );
    lines
}

/// What is null is left out.
pub(super) fn write(lines: &mut Vec<String>, depth: usize, name: &str, value: &Value) {
    let indent = "  ".repeat(depth);
    match (inline(value), value) {
        (_, Value::Null) => {}
        (Some(short), _) => lines.push(format!("{indent}{name}: {short}")),
        (None, Value::Array(items)) => {
            for (index, item) in items.iter().enumerate() {
                write(lines, depth, &format!("{name}[{index}]"), item);
            }
        }
        (None, _) => {
            lines.push(format!("{indent}{name}"));
            for (key, member) in value.as_object().into_iter().flatten() {
                write(lines, depth + 1, key, member);
            }
        }
    }
}

fn inline(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Array(items) => {
            let items = items.iter().map(inline).collect::<Option<Vec<_>>>()?;
            Some(format!("[{}]", items.join(", ")))
                .filter(|line| line.len() <= MAX_INLINE || items.len() == 1)
        }
        Value::Object(members) => {
            match (members.get("$unknown").and_then(Value::as_str), members.get("$partly")) {
                (Some(reason), None) => Some(format!("? ({reason})")),
                (Some(reason), Some(Value::String(partly))) => Some(format!("{partly} ({reason})")),
                _ => members.is_empty().then(|| "{}".into()),
            }
        }
        other => Some(other.to_string()),
    }
}
