//! Everything that a root evaluates to, as JSON, for `seaworthy inspect`.

use seaworthy_model::DeploymentId;
use seaworthy_source::{is_secret_option, masked, names_a_secret};
use seaworthy_terraform::{Evaluator, Kind, Marks, Mode, Unknown, Value};
use serde_json::{Map, Value as Json, json};

#[derive(Clone, Debug)]
pub struct EvaluatedRoot {
    pub deployment: DeploymentId,
    pub resources: Vec<EvaluatedResource>,
    pub outputs: Map<String, Json>,
}

#[derive(Clone, Debug)]
pub struct EvaluatedResource {
    pub address: String,
    pub kind: String,
    /// What its configuration sets.
    pub values: Json,
    /// Why it may not exist, or may be more than one.
    pub uncertainty: Option<String>,
}

const SENSITIVE: &str = "the value is sensitive";

/// Attributes that providers mark sensitive, and whose names do not say so.
const SECRET_ATTRIBUTES: [(&str, &str); 6] = [
    ("azurerm_key_vault_secret", "value"),
    ("aws_ssm_parameter", "value"),
    ("kubernetes_secret", "data"),
    ("kubernetes_secret_v1", "data"),
    ("kubectl_manifest", "yaml_body"),
    ("azapi_resource", "sensitive_body"),
];

pub(super) fn root(evaluator: &Evaluator, deployment: DeploymentId) -> EvaluatedRoot {
    let resources =
        evaluator.instances(|mode, _| mode != Mode::Ephemeral).into_iter().map(|instance| {
            let mut values =
                without_secrets(instance.kind(), configured(evaluator, &instance.value()));
            if let Some(values) = values.as_object_mut().filter(|values| {
                values.contains_key("tags")
                    && instance.kind().starts_with("aws_")
                    && instance.mode() == Mode::Managed
            }) {
                values.insert("tags_all".into(), to_json(&instance.attribute("tags_all")));
            }
            EvaluatedResource {
                address: instance.address().into(),
                kind: instance.kind().into(),
                values,
                uncertainty: instance
                    .uncertainty()
                    .map(|unknown| unknown.reason().cause.to_string()),
            }
        });
    let outputs = evaluator
        .outputs()
        .into_iter()
        .map(|(name, value)| (name.into(), to_json(&evaluator.expanded(&value))));
    EvaluatedRoot { deployment, resources: resources.collect(), outputs: outputs.collect() }
}

pub(crate) fn planned(address: &str, kind: &str, values: &Value) -> EvaluatedResource {
    let mut values = without_secrets(kind, to_json(values));
    // A state does not record whether a secret went into these.
    for name in ["user_data", "user_data_base64", "custom_data"] {
        if let Some(script) =
            values.get_mut(name).filter(|own| own.as_str().is_some_and(|text| !text.is_empty()))
        {
            *script = withheld();
        }
    }
    EvaluatedResource { address: address.into(), kind: kind.into(), values, uncertainty: None }
}

fn without_secrets(kind: &str, mut values: Json) -> Json {
    for (_, name) in SECRET_ATTRIBUTES.iter().filter(|(own, _)| *own == kind) {
        if let Some(secret) = values.get_mut(name) {
            *secret = withheld();
        }
    }
    if let Some(manifest) = values.get_mut("manifest").filter(|own| own["kind"] == "Secret") {
        *manifest = withheld();
    }
    values
}

/// A block as it is written, without the mark that says that a provider adds to it.
fn configured(evaluator: &Evaluator, block: &Value) -> Json {
    let Kind::Handle(handle) = &block.kind else { return to_json(block) };
    let members = evaluator.arguments_of(handle).into_iter().map(|(name, argument)| {
        let value = match argument.value.as_list().filter(|_| argument.is_block) {
            Some(blocks) => {
                blocks.items().iter().map(|block| configured(evaluator, block)).collect()
            }
            None => to_json(&evaluator.expanded(&argument.value)),
        };
        (name.clone(), guarded(&name, value))
    });
    object(members.collect())
}

pub(crate) fn to_json(value: &Value) -> Json {
    match &value.kind {
        _ if value.marks.has(Marks::SENSITIVE) => withheld(),
        Kind::Null(_) => Json::Null,
        Kind::Bool(truth) => (*truth).into(),
        Kind::Number(number) => {
            number.to_string().parse().map_or_else(|_| number.to_string().into(), Json::Number)
        }
        Kind::String(text) => match text.known() {
            _ if let Some(rest) = masked(&text.base64_of().unwrap_or(text).to_string()) => {
                json!({ "$unknown": SENSITIVE, "$partly": rest })
            }
            Ok(known) => known.into(),
            Err(hole) if let Some(plain) = text.base64_of() => {
                let cause = plain.first_hole().unwrap_or(hole).reason().cause.to_string();
                json!({ "$unknown": cause, "$base64_of": plain.to_string() })
            }
            Err(hole) if text.as_hole().is_some() => unknown(hole),
            Err(hole) => {
                json!({ "$unknown": hole.reason().cause.to_string(), "$partly": text.to_string() })
            }
        },
        Kind::List(list) => {
            let before = [None].into_iter().chain(list.items().iter().map(Value::as_str));
            let items = list.items().iter().zip(before).map(|(item, before)| {
                if before.is_some_and(is_secret_option) { withheld() } else { to_json(item) }
            });
            items.collect()
        }
        Kind::Map(map) => {
            let members = map.entries().iter().map(|entry| {
                let key = entry.key.to_string();
                let value = guarded(&key, to_json(&entry.value));
                (key, value)
            });
            let members = object(members.collect());
            let keys = map.entries().iter().find_map(|entry| entry.key.first_hole());
            match keys.or_else(|| map.rest()?.first_unknown()) {
                Some(open) => {
                    // `json!` would copy the members, once for each level above them.
                    let mut partial = unknown(open);
                    partial["$partly"] = members;
                    partial
                }
                None => members,
            }
        }
        Kind::Handle(handle) => unknown(&handle.whole),
        Kind::Unknown(why) => unknown(why),
    }
}

fn guarded(name: &str, value: Json) -> Json {
    let harmless =
        matches!(value, Json::Null | Json::Bool(_)) || value.as_array().is_some_and(Vec::is_empty);
    if names_a_secret(name) && !harmless { withheld() } else { value }
}

/// The `value` beside a secret's `name` is withheld, as in a container's `env` or a release's `set`.
fn object(mut members: Map<String, Json>) -> Json {
    let name = members.get("name").and_then(Json::as_str).map(str::to_owned);
    if let Some((name, value)) = name.zip(members.get_mut("value")) {
        *value = guarded(&name, value.take());
    }
    members.into()
}

fn unknown(unknown: &Unknown) -> Json {
    json!({ "$unknown": unknown.reason().cause.to_string() })
}

fn withheld() -> Json {
    json!({ "$unknown": SENSITIVE })
}
