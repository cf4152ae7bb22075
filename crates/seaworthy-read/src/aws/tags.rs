//! The tags of an EC2 resource: its own, the provider's, and those that `aws_ec2_tag` adds.

use seaworthy_terraform::{Entry, Map, MapShape, Value};

use crate::field::Field;
use crate::reader::Reader;
use crate::resource::Resource;

/// Its own and the provider's.
pub(super) fn declared<'a>(resource: &Resource<'a>) -> Field<'a> {
    resource.attribute("tags_all").or(resource.get("tags"))
}

pub(crate) fn of<'a>(reader: &Reader<'_>, resource: &Resource<'a>) -> Field<'a> {
    let own = declared(resource);
    let id = resource.attribute("id").text();
    let added = reader.managed("aws_ec2_tag").filter_map(|tag| {
        let (target, key) = (tag.get("resource_id").text()?, tag.get("key").text()?);
        let value = match target.equals(id.as_ref()?) {
            Ok(false) => return None,
            Ok(true) => tag.get("value").value().cloned().unwrap_or_else(|| "".into()),
            Err(unknown) => unknown.derive(&key).into(),
        };
        Some(Entry::new(key, value))
    });
    let added: Vec<_> = added.collect();
    if added.is_empty() {
        return own;
    }
    let (entries, rest) = match own.value().map(|tags| (tags.as_map(), tags)) {
        Some((Some(map), _)) => (map.entries(), map.rest()),
        Some((None, unknown)) => (&[][..], Some(unknown)),
        None => (&[][..], None),
    };
    own.with(Some(Value::from(Map::new(
        MapShape::Object,
        [entries, &added].concat(),
        rest.cloned(),
    ))))
}
