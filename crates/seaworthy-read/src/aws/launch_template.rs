//! Finds the launch template or configuration of a node group or an Auto Scaling group.

use seaworthy_model::{Gap, Need};

use crate::field::Field;
use crate::reader::Reader;
use crate::resource::Resource;

/// A group's launch template, if it has one.
pub(crate) type Template<'t> = Result<Option<&'t Resource<'t>>, Gap>;

/// Nothing when the group has none.
pub(super) fn of<'a>(reader: &Reader<'a>, group: &Resource<'_>) -> Template<'a> {
    let plain = group.block("launch_template");
    let mixed = group
        .block("mixed_instances_policy")
        .block("launch_template")
        .block("launch_template_specification");
    let spellings = [
        plain.get("name"),
        mixed.get("launch_template_id"),
        mixed.get("launch_template_name"),
        group.get("launch_configuration"),
    ];
    let Some(wanted) = spellings.into_iter().fold(plain.get("id"), Field::or).if_set() else {
        return Ok(None);
    };
    let mut templates =
        reader.managed("aws_launch_template").chain(reader.managed("aws_launch_configuration"));
    let found = templates.find(|template| {
        ["id", "name"].iter().any(|key| template.attribute(key).text() == wanted.text())
    });
    let elsewhere = || Gap::new("a launch template is not declared in these files", Need::Plan);
    let template = found.ok_or_else(|| wanted.gap().unwrap_or_else(elsewhere))?;
    // A plan or state shows only the latest version of a template.
    let number = |field: Field<'_>| field.if_set()?.count().value.ok();
    let used = number(plain.get("version").or(mixed.get("version")));
    if used.zip(number(template.get("latest_version"))).is_some_and(|(used, last)| used < last) {
        let reason = format!("{} runs an earlier version of {}", group.address, template.address);
        return Err(Gap::needing(reason, "the group on the template's latest version"));
    }
    Ok(Some(template))
}

/// A launch configuration has an argument of its own for what is encoded.
pub(crate) fn user_data<'a>(template: &Resource<'a>) -> Field<'a> {
    template.get("user_data").or(template.get("user_data_base64"))
}
