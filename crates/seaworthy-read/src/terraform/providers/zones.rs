//! Stand-ins for `aws_availability_zones`. Left unknown, the list would take with it every
//! subnet that is made by looping over it.

use seaworthy_terraform::{Instance, List, Marks, Type, Value};

/// The regions whose zones are not simply `a` to `c`.
const LETTERS: &[(&str, &str)] = &[
    ("ap-northeast-1", "acd"),
    ("ap-northeast-2", "abcd"),
    ("ca-central-1", "abd"),
    ("us-east-1", "abcdef"),
    ("us-west-2", "abcd"),
];

/// Shaped like a region, because modules tell names from ids by that shape.
const UNKNOWN_REGION: &str = "xx-assumed-1";

pub(super) fn attribute(resource: &Instance<'_>, region: &Value, name: &str) -> Option<Value> {
    let region =
        region.as_str().filter(|_| !region.marks.has(Marks::SENSITIVE)).unwrap_or(UNKNOWN_REGION);
    let letters =
        LETTERS.iter().find(|(known, _)| *known == region).map_or("abc", |(_, letters)| letters);
    let excluded = resource.argument("exclude_names");
    let excluded = excluded.as_ref().and_then(Value::as_list).map(List::items).unwrap_or_default();
    let zones = letters.chars().map(|letter| format!("{region}{letter}")).enumerate();
    let zones = zones.filter(|(_, zone)| !excluded.iter().any(|name| name.as_str() == Some(zone)));
    let texts: Vec<_> = match name {
        "names" => zones.map(|(_, zone)| zone).collect(),
        "zone_ids" => zones.map(|(index, _)| format!("assumed1-az{}", index + 1)).collect(),
        _ => return None,
    };
    let items = texts.into_iter().map(|text| Value::from(text).marked(Marks::ASSUMED));
    Some(Value::list(Type::String, items.collect()).marked(Marks::ASSUMED))
}
