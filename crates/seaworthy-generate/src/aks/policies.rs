//! Assignments of Azure Policy's built-in definitions.

use std::collections::BTreeMap;
use std::mem::discriminant;

use seaworthy_admission::azure::{Description, describe};
use seaworthy_model::{is_guid, listed};
use serde_json::{Value, json};

use crate::Refusal;
use crate::cloud::Cluster;
use crate::spec::aks::{Policy, Settings};
use crate::spec::{Complaint, Cursor, Environment};
use crate::text::{Variables, hcl};

/// Short names for the spec. Any other definition goes by its GUID or its display name.
const NAMES: [(&str, &str); 24] = [
    ("no-privilege-escalation", "1c6e92c9-99f0-4e55-9cf2-0c234dc48f99"),
    ("no-privileged-containers", "95edb821-ddaf-4404-9732-666045e056b4"),
    ("no-host-namespaces", "47a1ee2f-2a2a-4576-bf2a-e0e36709c2b8"),
    ("no-sys-admin", "d2e7ea85-6b44-4317-a0be-1b951587f626"),
    ("no-latest-tag", "021f8078-41a0-40e6-81b6-c6597da9f3ee"),
    ("no-default-namespace", "9f061a12-e40d-4183-a00e-171812443373"),
    ("no-automounted-token", "423dd1ba-798e-40e4-9c4d-b6902674b423"),
    ("no-naked-pods", "65280eef-c8b4-425e-9aec-af55e55bf581"),
    ("allowed-capabilities", "c26596ff-4d70-4e6a-9a30-c2506bd2f80c"),
    ("allowed-host-paths", "098fc59e-46c7-4d99-9b16-64990e543d75"),
    ("allowed-host-ports", "82985f06-dc18-4a48-bc1c-b9f4f0098cfe"),
    ("allowed-images", "febd0533-8e55-448f-b837-bd0e06f16469"),
    ("allowed-seccomp-profiles", "975ce327-682c-4f2e-aa46-b9598289b86c"),
    ("allowed-service-ports", "233a2a17-77ca-4fb1-9b6b-69223d272a44"),
    ("allowed-users", "f06ddb64-5fa3-4b77-b166-acb36f7f6042"),
    ("allowed-volume-types", "16697877-1118-4fb1-9b65-9898ec2509ec"),
    ("read-only-root-filesystem", "df49d893-a74c-421d-bc95-c663042e5b80"),
    ("required-labels", "46592696-4c7b-4bf3-9e45-6c2763bdc0a6"),
    ("required-probes", "b1a9997f-2883-4f12-bdff-2280f99b5915"),
    ("resource-limits", "e345eecc-fa47-480f-9e88-67dcc122b164"),
    ("https-only", "1a5b4dca-0b6f-4cf5-907c-56316bc1bf3d"),
    ("internal-load-balancers", "3fc4dc25-5baf-40d8-9b05-7fe74c1bc64e"),
    ("pod-security-baseline", "a8640138-9b0a-4a28-b8cb-1666c838647d"),
    ("pod-security-restricted", "42b8ef37-b724-4e24-bbc8-7a7708edfe00"),
];

/// The parameters that have keys of their own in the spec.
const OWN_KEYS: [(&str, &str); 4] = [
    ("effect", "effect"),
    ("excludedNamespaces", "except.namespaces"),
    ("excludedContainers", "except.containers"),
    ("excludedImages", "except.images"),
];

const LONGEST_NAME: usize = 64;

pub(super) fn write(
    environment: &Environment<Settings>,
    out: &mut Variables,
) -> Result<(), Refusal> {
    let (policies, list) = (&environment.settings.policies, environment.at("policies"));
    let mut all = Variables::default();
    for (index, policy) in policies.iter().enumerate() {
        let at = list.item(index);
        if policies[..index].iter().any(|other| other.name == policy.name) {
            let help = "give this one another `name`, and name its `definition`";
            return at.at("name").refuse(format!("{} is assigned twice", policy.name), help);
        }
        let (mut own, except) = (Variables::default(), &policy.except);
        own.set("effect", format!("{:?}", policy.effect), at.at("effect"));
        own.set_if_any("excluded_namespaces", &except.namespaces, at.at("except.namespaces"));
        own.set_if_any("excluded_containers", &except.containers, at.at("except.containers"));
        own.set_if_any("excluded_images", &except.images, at.at("except.images"));
        all.nest(&policy.name.0, own, at);
    }
    out.paragraph();
    out.set_if_any(
        "policy_add_on",
        environment.settings.policy_add_on,
        environment.at("policy_add_on"),
    );
    out.nest("policies", all, list);
    Ok(())
}

/// For the template: what each assignment has in every environment, by its name as an HCL key.
pub(super) fn definitions(
    clusters: &[Cluster<'_, Settings>],
) -> Result<BTreeMap<String, Value>, Refusal> {
    let mut definitions = BTreeMap::new();
    for Cluster { environment, .. } in clusters {
        for (index, policy) in environment.settings.policies.iter().enumerate() {
            let at = environment.at("policies").item(index);
            let definition = checked(policy, at)?;
            let kind =
                if definition.is_initiative { "policySetDefinitions" } else { "policyDefinitions" };
            let own = json!({
                "title": definition.title,
                "id": format!("/providers/Microsoft.Authorization/{kind}/{}", definition.guid),
                "system_namespaces": hcl::literal(&definition.parameters["excludedNamespaces"]),
                "parameters": hcl::literal(&json!(policy.parameters)),
            });
            if *definitions.entry(hcl::key(&policy.name.0)).or_insert_with(|| own.clone()) != own {
                return at.refuse(
                    format!(
                        "{} has another definition or other parameters in another environment",
                        policy.name
                    ),
                    "give this one another `name`, and name its `definition`",
                );
            }
        }
    }
    Ok(definitions)
}

/// A port for the sample Service that the assigned policies admit.
pub(super) fn open_port(clusters: &[Cluster<'_, Settings>]) -> u16 {
    let policies = clusters.iter().flat_map(|own| &own.environment.settings.policies);
    let mut lists = policies.filter_map(|policy| policy.parameters.get("allowedServicePortsList"));
    let first = lists.next().map(|list| list[0].to_string()).unwrap_or_default();
    first.split(['"', '-']).find_map(|digits| digits.parse().ok()).unwrap_or(80)
}

fn checked(policy: &Policy, at: Cursor<'_>) -> Result<Description, Refusal> {
    if policy.name.0.len() > LONGEST_NAME {
        return at
            .at("name")
            .refuse("the name is too long", format!("use up to {LONGEST_NAME} characters"));
    }
    let definition = definition(policy, at)?;
    let names: Vec<_> = definition.parameters.keys().map(String::as_str).collect();
    let except = &policy.except;
    let exclusions = [&except.namespaces, &except.containers, &except.images];
    for ((parameter, key), listed) in OWN_KEYS[1..].iter().zip(exclusions) {
        if !listed.is_empty() && !names.contains(parameter) {
            let message = format!("\"{}\" has no parameter {parameter}", definition.title);
            return at.at(key).refuse(
                message,
                "except the namespace, or assign a single definition that has one",
            );
        }
    }
    for (name, value) in &policy.parameters {
        let at = at.at("parameters").member(name);
        if let Some((_, key)) = OWN_KEYS.iter().find(|(parameter, _)| parameter == name) {
            return at.refuse(format!("{name} has a key of its own"), format!("use `{key}`"));
        }
        if !names.contains(&name.as_str()) {
            return Err(Complaint::unknown("parameter", name, &names).at(at.span));
        }
        if value.is_null() {
            return at.refuse(format!("{name} has no value"), "give it one, or remove it");
        }
        if let Some((kind, example)) = expected(name, &definition.parameters[name], value) {
            return at.refuse(format!("Azure takes {name} as {kind}"), format!("write {example}"));
        }
    }
    let required = definition.parameters.iter().filter(|(_, default)| default.is_null());
    let missing: Vec<_> = required
        .map(|(name, _)| name)
        .filter(|name| !policy.parameters.contains_key(*name))
        .collect();
    if !missing.is_empty() {
        let help = format!("add {} under `parameters`", listed(missing));
        return at
            .refuse(format!("\"{}\" lacks a parameter that it needs", definition.title), help);
    }
    Ok(definition)
}

/// The kind that a parameter has and the value has not. The default tells it, or else the name.
fn expected(name: &str, default: &Value, value: &Value) -> Option<(&'static str, String)> {
    let is_required = default.is_null();
    if default.is_array() || (is_required && name.ends_with("List")) {
        (!value.is_array()).then(|| ("a list", format!("it in brackets: `[{value}]`")))
    } else if default.is_string()
        || (is_required && (name.ends_with("Limit") || name.ends_with("Regex")))
    {
        (!value.is_string()).then(|| ("text", "one value, in quotes".into()))
    } else {
        (!is_required && discriminant(default) != discriminant(value))
            .then(|| ("another kind of value", format!("one like its default, `{default}`")))
    }
}

fn definition(policy: &Policy, at: Cursor<'_>) -> Result<Description, Refusal> {
    let (name, at) = match &policy.definition {
        Some(definition) => (definition.as_str(), at.at("definition")),
        None => (policy.name.0.as_str(), at.at("name")),
    };
    let guid = NAMES.iter().find(|(short, _)| *short == name).map(|(_, guid)| *guid);
    let last = name.rsplit('/').next().filter(|last| is_guid(last));
    let is_usual = |own: &Description| {
        OWN_KEYS[..2].iter().all(|(name, _)| own.parameters.contains_key(*name))
    };
    describe(guid.or(last).unwrap_or(name)).filter(is_usual).ok_or_else(|| match last {
        Some(_) => at.refusal(
            "this version cannot assign that definition",
            "write `policy_add_on: true`, and assign it in a Terraform file of your own",
        ),
        None => Complaint::unknown("policy", name, &NAMES.map(|(short, _)| short)).at(at.span),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_short_name_is_of_a_known_definition() {
        for (name, guid) in NAMES {
            assert!(describe(guid).is_some(), "{name}");
        }
    }
}
