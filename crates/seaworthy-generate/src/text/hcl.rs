//! Values as HCL literals.

pub(crate) use seaworthy_terraform::spelling::key;
use seaworthy_terraform::spelling::quoted;
use serde_json::Value;

/// A longer list gets a line for each item.
const LONGEST_INLINE: usize = 72;

/// Any line after the first is indented as if the first were not.
pub(crate) fn literal(value: &Value) -> String {
    let indented = |text: String| format!("  {}\n", text.replace('\n', "\n  "));
    match value {
        Value::Array(items) if !items.is_empty() => {
            let line = inline(value);
            if line.len() <= LONGEST_INLINE && !items.iter().any(Value::is_object) {
                return line;
            }
            let items = items.iter().map(|item| indented(inline(item) + ","));
            format!("[\n{}]", items.collect::<String>())
        }
        Value::Object(members) if !members.is_empty() => {
            let members = members.iter().map(|(name, own)| indented(assignment(name, own)));
            format!("{{\n{}}}", members.collect::<String>())
        }
        _ => inline(value),
    }
}

pub(crate) fn assignment(name: &str, value: &Value) -> String {
    format!("{} = {}", key(name), literal(value))
}

fn inline(value: &Value) -> String {
    match value {
        Value::String(text) => quoted(text),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", "))
        }
        Value::Object(members) if !members.is_empty() => {
            let members =
                members.iter().map(|(name, own)| format!("{} = {}", key(name), inline(own)));
            format!("{{ {} }}", members.collect::<Vec<_>>().join(", "))
        }
        _ => value.to_string(),
    }
}
