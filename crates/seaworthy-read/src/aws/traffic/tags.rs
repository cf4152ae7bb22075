//! The tags by which Kubernetes finds subnets and security groups.

use seaworthy_model::traffic::{Link, Tag};
use seaworthy_model::{Fact, Gap};
use seaworthy_terraform::{Map, Text, Value};

use super::link;
use crate::aws::tags::declared;
use crate::field::Field;
use crate::reader::Reader;
use crate::resource::Resource;

pub(super) fn read(reader: &mut Reader<'_>) {
    for subnet in reader.managed("aws_subnet") {
        add(reader, &link::<()>(&subnet.attribute("id")), subnet);
    }
    let deployment = reader.deployment;
    for own in reader.managed("aws_ec2_tag") {
        let Some(tag) = own.get("key").text().and_then(|key| tag(reader, &key, &own.get("value")))
        else {
            continue;
        };
        let owner = link::<()>(&own.get("resource_id"));
        reader.fabric().tags.add(deployment, &owner, tag, own.uncertainty.clone());
    }
}

pub(super) fn add<T>(reader: &mut Reader<'_>, owner: &Link<T>, resource: &Resource<'_>) {
    let (deployment, all) = (reader.deployment, declared(resource));
    let Some(value) = all.value() else { return };
    let map = value.as_map();
    for entry in map.map(Map::entries).unwrap_or_default() {
        if let Some(tag) = tag(reader, &entry.key, &all.with(Some(value.member(&entry.value)))) {
            reader.fabric().tags.add(deployment, owner, tag, None);
        }
    }
    if let Some(unknown) = map.map_or(Some(value), Map::rest).and_then(Value::first_unknown) {
        let gap = reader.site.gap(unknown);
        let tag = Tag {
            key: String::new(),
            doubt: None,
            value: Fact::unknown(gap.clone(), all.origin()),
        };
        reader.fabric().tags.add(deployment, owner, tag, Some(gap));
    }
}

/// The key of a cluster's tag, and why it is not wholly known.
pub(crate) fn cluster_tag(name: &Field<'_>) -> (String, Option<Gap>) {
    let text = name.text();
    (format!("{}{}", Tag::CLUSTER_PREFIX, text.as_ref().map_or("", Text::spelling)), name.gap())
}

fn tag(reader: &Reader<'_>, key: &Text, value: &Field<'_>) -> Option<Tag> {
    let (start, doubt) = (key.known_prefix(), key.first_hole().map(|hole| reader.site.gap(hole)));
    let matters =
        start.starts_with(Tag::PREFIX) || (doubt.is_some() && Tag::PREFIX.starts_with(start));
    matters.then(|| Tag { key: key.spelling().into(), doubt, value: value.string() })
}
