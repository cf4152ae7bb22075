//! The data sources that find a VPC or subnets by id, tag or filter.

use seaworthy_model::Need;
use seaworthy_terraform::{Cause, Instance, Marks, Text, Type, Unknown, Value};

use super::{Offline, aws, blocks, known_arguments, setting};
use crate::catalog::{Condition, Kind};

const ARGUMENTS: [&str; 5] =
    ["id", "vpc_id", "cidr_block", "availability_zone", "availability_zone_id"];

/// Why a look-up cannot be made: an unknown in it, or else a filter that we do not follow.
type Unsearchable = Option<Unknown>;

pub(super) fn attribute(providers: &Offline, resource: &Instance<'_>, name: &str) -> Option<Value> {
    if name != "ids" && name != "tags" && !ARGUMENTS.contains(&name) {
        return None;
    }
    let kind = if resource.kind() == "aws_vpc" { Kind::Vpc } else { Kind::AwsSubnet };
    let unknown_because = |unknown: &Unknown| Value::from(unknown.derive(resource.computed(name)));
    let conditions = match conditions(resource, kind) {
        Ok(conditions) => conditions,
        Err(unknown) => return unknown.as_ref().map(unknown_because),
    };
    let Some(found) = providers.directory.search(kind, conditions.clone()) else {
        let mut keys = known_arguments(resource, &[("id", "id")]);
        keys.extend(name_tag(resource, &conditions).map(|name| ("name", name)));
        providers.note_need(
            resource,
            if kind == Kind::Vpc { Need::Network(keys) } else { Need::Subnet(keys) },
        );
        let holes = conditions.iter().flat_map(|condition| &condition.any_of).flat_map(Text::holes);
        let mut settable =
            holes.filter(|hole| !matches!(hole.reason().cause, Cause::Computed { .. }));
        return settable.next().map(unknown_because);
    };
    match (name, found.as_slice()) {
        ("ids", _) => {
            let ids = found.iter().filter_map(|export| export.get("id")).collect();
            // AWS returns them in no order.
            let ids = if resource.kind() == "aws_subnet_ids" {
                Value::set(Type::String, ids)
            } else {
                Value::list(Type::String, ids)
            };
            Some(ids.marked(if found.len() > 1 { Marks::UNORDERED } else { Marks::NONE }))
        }
        (_, [only]) => only.get(name),
        _ => None,
    }
}

fn conditions(resource: &Instance<'_>, kind: Kind) -> Result<Vec<Condition>, Unsearchable> {
    let condition = |attribute: String, values: &Value| {
        let values = values.as_list().map_or(std::slice::from_ref(values), |list| list.items());
        Ok::<_, Unsearchable>(Condition {
            attribute,
            any_of: values.iter().map(Value::to_text).collect::<Option<_>>().ok_or(None)?,
        })
    };
    let mut conditions = Vec::new();
    for name in ARGUMENTS {
        conditions.extend(
            resource.argument(name).map(|value| condition(name.into(), &value)).transpose()?,
        );
    }
    if let Some(tags) = resource.argument("tags") {
        let map = tags
            .as_map()
            .filter(|map| map.rest().is_none())
            .ok_or_else(|| tags.first_unknown().cloned())?;
        for entry in map.entries() {
            conditions.push(condition(
                format!("tags.{}", entry.key.known().map_err(Unknown::clone)?),
                &entry.value,
            )?);
        }
    }
    for filter in blocks(resource, &resource.value(), "filter")? {
        let [name, values] = ["name", "values"].map(|key| setting(resource, &filter, key));
        let name = name.and_then(|name| name.to_text()).ok_or(None)?;
        let attribute = match (name.known().map_err(Unknown::clone)?, kind) {
            ("state", _) => continue,
            ("vpc-id", Kind::Vpc) | ("subnet-id", _) => "id".into(),
            ("cidr" | "cidr-block", _) => "cidr_block".into(),
            (name @ ("vpc-id" | "availability-zone" | "availability-zone-id"), _) => {
                name.replace('-', "_")
            }
            (name, _) => format!("tags.{}", name.strip_prefix("tag:").ok_or(None)?),
        };
        conditions.push(condition(attribute, &values.ok_or(None)?)?);
    }
    // Without a condition, or with `default`, it finds what no file declares.
    if conditions.is_empty()
        || resource.argument("default").and_then(|default| default.to_text()) == Some("true".into())
    {
        return Err(None);
    }
    let region = aws::region(resource);
    conditions.extend(region.is_known().then(|| condition("region".into(), &region)).transpose()?);
    Ok(conditions)
}

fn name_tag(resource: &Instance<'_>, conditions: &[Condition]) -> Option<String> {
    let secret =
        resource.evaluator().expanded(&resource.value()).deep_marks().has(Marks::SENSITIVE);
    let named =
        conditions.iter().find(|condition| condition.attribute == "tags.Name" && !secret)?;
    named.any_of.first()?.as_str().map(str::to_owned)
}
