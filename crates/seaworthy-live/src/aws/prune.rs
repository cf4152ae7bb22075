//! Takes out of AWS's replies what no check reads, and withholds what may be a secret.

use jiff::Timestamp;
use seaworthy_snapshot::Call;
use seaworthy_snapshot::withheld::marker;
use seaworthy_source::SourceFile;
use seaworthy_source::document::{Content, Node, parse_yaml};
use serde_json::{Map, Value};

use crate::json::{self, Json};
use crate::redact;

const UNREAD: [&str; 9] = [
    "CreatedBy",
    "Description",
    "RoleLastUsed",
    "TagSpecifications",
    "VersionDescription",
    "certificateAuthority",
    "clientRequestToken",
    "connectorConfig",
    "tags",
];

/// How the keys of the tags start that Kubernetes and its controllers go by.
const MEANINGFUL_TAGS: [&str; 3] = ["kubernetes.io/", "aws:eks:", "karpenter.sh/"];

pub(super) fn item(call: Call, mut item: Value) -> Value {
    match call {
        Call::Ec2Image => {
            return item.only(&["ImageId", "Name", "OwnerId", "Architecture", "CreationDate"]);
        }
        Call::Ec2VpcEndpoints => {
            item.discard("/PolicyDocument");
        }
        Call::EksAddons => {
            let is_cni = item["addonName"] == "vpc-cni";
            item.substitute("/configurationValues", |values| {
                let settings = values.as_str().filter(|_| is_cni).and_then(cni_settings);
                settings.unwrap_or_else(|| marker("an add-on's configuration"))
            });
        }
        Call::EksUpdates => {
            for parameter in item.get_mut("params").into_iter().flat_map(json::items_mut) {
                if parameter["type"] == "ConfigurationValues" {
                    parameter.substitute("/value", |_| marker("an add-on's configuration"));
                }
            }
        }
        _ => {}
    }
    json::discard_everywhere(&mut item, &UNREAD);
    json::each_member(&mut item, &mut |key, member| match key {
        "Tags" => json::items_mut(member).for_each(tag),
        "createdAt" | "modifiedAt" => time(member),
        _ if key.eq_ignore_ascii_case("sts:ExternalId") => *member = marker("an external id"),
        _ => {}
    });
    item
}

fn tag(tag: &mut Value) {
    let key = tag.text("/Key").unwrap_or_default();
    if key != "Name" && !MEANINGFUL_TAGS.iter().any(|start| key.starts_with(start)) {
        tag.substitute("/Value", |_| marker("a tag's value"));
    }
}

/// Version 1 of `aws` prints seconds where version 2 prints a date.
fn time(time: &mut Value) {
    let seconds = time.as_f64().and_then(|own| jiff::SignedDuration::try_from_secs_f64(own).ok());
    if let Some(parsed) = seconds.and_then(|own| Timestamp::from_duration(own).ok()) {
        *time = format!("{parsed:.3}").into();
    }
}

/// The add-on's configuration, in JSON or YAML, as JSON with only what decides pods' addresses.
fn cni_settings(text: &str) -> Option<Value> {
    let file = SourceFile::detached(text);
    let documents = parse_yaml(&file).ok()?;
    let mut kept = Map::new();
    let Some(root) = documents.first() else { return Some("{}".into()) };
    if let Some(env) = root.get("env") {
        let settings = env.members().iter().filter_map(|member| {
            let value = redact::environment_value(&member.key, &scalar(&member.value)?.into());
            value.is_string().then(|| (member.key.clone(), value))
        });
        kept.insert("env".into(), settings.collect());
    }
    if let Some(subnets) = root.get("eniConfig").and_then(|own| own.get("subnets")) {
        let by_zone: Value = (subnets.members().iter())
            .map(|zone| {
                (
                    zone.key.clone(),
                    serde_json::json!({ "id": zone.value.get("id").and_then(scalar) }),
                )
            })
            .collect();
        kept.insert("eniConfig".into(), serde_json::json!({ "subnets": by_zone }));
    }
    Some(Value::Object(kept).to_string().into())
}

fn scalar(node: &Node) -> Option<String> {
    match &node.content {
        Content::String(text) | Content::Number(text) => Some(text.clone()),
        Content::Bool(flag) => Some(flag.to_string()),
        _ => None,
    }
}
