//! The user's own definitions and initiatives, and what a reference to a definition means.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use seaworthy_model::azure_policy::{CustomDefinition, CustomSet, Definition, Member};
use seaworthy_model::kubernetes::Tree;
use seaworthy_model::{DeploymentId, Estate, Fact, Gap, Listing, Origin, Subject};
use seaworthy_terraform::Mode;

use super::{key, major, object, parameters};
use crate::azure::azapi::{self, at};
use crate::field::Field;
use crate::manifests::tree;
use crate::reader::Reader;
use crate::resource::Resource;

pub(super) const TYPES: [&str; 3] = [
    "azurerm_policy_definition",
    "azurerm_policy_set_definition",
    "azurerm_management_group_policy_set_definition",
];

const BUILT_IN: &str = "/providers/microsoft.authorization/";
const KUBERNETES_MODE: &str = "microsoft.kubernetes.data";

/// The id of a definition or an initiative, which another root may declare.
pub(super) struct Reference {
    /// What the id ends in; for a look-up, the name or display name that is looked for.
    key: Option<String>,
    may_be_built_in: bool,
    gap: Option<Gap>,
    origin: Origin,
}

pub(super) struct DeclaredDefinition {
    subject: Subject,
    keys: Vec<String>,
    content: Content,
}

enum Content {
    Single(Definition),
    Set { defaults: Tree, members: Listing<DeclaredMember> },
}

struct DeclaredMember {
    reference: Option<String>,
    definition: Reference,
    version: Option<Fact<u32>>,
    parameters: Tree,
}

pub(super) fn read(reader: &mut Reader<'_>) {
    for own in reader.managed(TYPES[0]) {
        let fields = ["mode", "policy_rule", "parameters"].map(|name| own.get(name));
        add(reader, own, &own.get("display_name"), Content::Single(single(reader, own, fields)));
    }
    for (own, properties) in azapi::of_type(reader, "Microsoft.Authorization/policyDefinitions") {
        let fields = ["mode", "policyRule", "parameters"].map(|name| at(&properties, name));
        add(
            reader,
            own,
            &at(&properties, "displayName"),
            Content::Single(single(reader, own, fields)),
        );
    }
    for own in TYPES[1..].iter().flat_map(|kind| reader.managed(kind)).collect::<Vec<_>>() {
        let members =
            own.get("policy_definition_reference").or(own.get("policy_definitions").decoded());
        add(reader, own, &own.get("display_name"), set(reader, &own.get("parameters"), &members));
    }
    for (own, properties) in azapi::of_type(reader, "Microsoft.Authorization/policySetDefinitions")
    {
        let [defined, members] =
            ["parameters", "policyDefinitions"].map(|name| at(&properties, name));
        add(reader, own, &at(&properties, "displayName"), set(reader, &defined, &members));
    }
}

fn add(reader: &mut Reader<'_>, resource: &Resource<'_>, title: &Field<'_>, content: Content) {
    let ids = [resource.attribute("id"), resource.get("name")];
    let definition = DeclaredDefinition {
        subject: reader.subject(resource, &resource.get("name")),
        keys: ids.iter().filter_map(key).chain(spelling(title)).collect(),
        content,
    };
    reader.fragment.policies.definitions.push(definition);
}

fn spelling(name: &Field<'_>) -> Option<String> {
    Some(name.text()?.spelling().to_lowercase())
}

fn single(
    reader: &Reader<'_>,
    resource: &Resource<'_>,
    [mode, rule, defined]: [Field<'_>; 3],
) -> Definition {
    let mode = mode.keyword_or("");
    let decoded = rule.decoded();
    let details = at(&decoded, "then.details");
    // Only the definitions for Kubernetes have one of these, so a rule may tell its mode.
    let may_be_for_kubernetes = || {
        let mut signs = ["templateInfo", "mutationInfo", "constraintTemplate"].into_iter();
        signs.any(|name| at(&details, name).is_set())
    };
    if !mode.as_ref().map_or_else(|_| may_be_for_kubernetes(), |own| own == KUBERNETES_MODE) {
        return Definition::Unrelated;
    }
    let whole = object(&rule);
    let part =
        |name| if whole.members().is_ok() { tree(&at(&decoded, name)) } else { whole.clone() };
    let mut subject = reader.subject(resource, &resource.get("name"));
    subject.uncertainty = subject.uncertainty.or(mode.err());
    Definition::Custom(Arc::new(CustomDefinition {
        subject,
        defaults: parameters(&defined, "defaultValue"),
        condition: part("if"),
        consequence: part("then"),
        template: template(resource, &at(&details, "templateInfo")),
    }))
}

fn template(definition: &Resource<'_>, info: &Field<'_>) -> Result<Tree, Gap> {
    if at(info, "sourceType").keyword_or("")? != "base64encoded" {
        let reason = format!("the template of {} is not embedded in it", definition.address);
        return Err(Gap::needing(
            reason,
            "the template as Base64Encoded, or the cluster's constraints",
        ));
    }
    let content = at(info, "content");
    let decoded = content.parsed(|encoded| {
        let bytes = BASE64_STANDARD.decode(encoded.split_whitespace().collect::<String>()).ok();
        let text = bytes.and_then(|bytes| String::from_utf8(bytes).ok());
        text.ok_or_else(|| "the template is not text in Base64".into())
    });
    Ok(tree(&content.with(Some(decoded.value?.as_str().into())).decoded()))
}

fn set(reader: &Reader<'_>, defined: &Field<'_>, members: &Field<'_>) -> Content {
    let members = members.items().map(|member| {
        let either = |own: &str, of_api: &str| member.get(own).or(at(&member, of_api));
        let reference = either("reference_id", "policyDefinitionReferenceId").if_set();
        DeclaredMember {
            reference: reference.and_then(|own| own.string().value.ok()),
            definition: Reference::of(
                reader,
                &either("policy_definition_id", "policyDefinitionId"),
            ),
            version: either("version", "definitionVersion").if_set().map(|own| major(&own)),
            parameters: parameters(&either("parameter_values", "parameters"), "value"),
        }
    });
    Content::Set { defaults: parameters(defined, "defaultValue"), members }
}

impl Reference {
    pub(super) fn of(reader: &Reader<'_>, id: &Field<'_>) -> Self {
        let own = key(id);
        let lookup = reader.resources.iter().find(|lookup| {
            lookup.mode == Mode::Data
                && lookup.kind.contains("_policy_")
                && id.gap().is_some()
                && ["id", "name"].iter().any(|name| key(&lookup.attribute(name)) == own)
        });
        let Some(lookup) = lookup else {
            let is_built_in = spelling(id).is_some_and(|own| own.starts_with(BUILT_IN));
            return Self {
                key: own,
                may_be_built_in: is_built_in,
                gap: id.gap(),
                origin: id.origin(),
            };
        };
        let sought = lookup.get("name").or(lookup.get("display_name"));
        Self {
            key: spelling(&sought),
            may_be_built_in: !lookup.get("management_group_name").is_set(),
            gap: sought.gap(),
            origin: id.origin(),
        }
    }

    /// `name` is a GUID, an id or a display name.
    pub(super) fn stated(name: &str, origin: Origin) -> Self {
        let name = name.to_lowercase();
        let is_id = name.starts_with('/');
        let key = name.rsplit('/').next().filter(|_| is_id).unwrap_or(&name);
        let may_be_built_in = !is_id || name.starts_with(BUILT_IN);
        Self { key: Some(key.into()), may_be_built_in, gap: None, origin }
    }
}

/// All definitions, as one deployment finds them.
pub(super) struct Library<'a> {
    pub(super) estate: &'a Estate,
    pub(super) definitions: &'a [DeclaredDefinition],
}

impl Library<'_> {
    pub(super) fn resolve(&self, reference: &Reference, user: &Subject) -> Fact<Definition> {
        self.find(reference, user, true)
    }

    fn find(&self, reference: &Reference, user: &Subject, may_be_a_set: bool) -> Fact<Definition> {
        let environment = |id: Option<DeploymentId>| id.map(|id| &self.estate[id].environment);
        let candidates = self.definitions.iter().filter(|own| {
            reference.key.as_ref().is_some_and(|key| own.keys.contains(key))
                && (may_be_a_set || matches!(own.content, Content::Single(_)))
        });
        let nearest = candidates.min_by_key(|own| {
            let (theirs, ours) = (own.subject.deployment, user.deployment);
            (theirs != ours, environment(theirs) != environment(ours))
        });
        let value = match (nearest, &reference.gap, &reference.key) {
            (Some(declared), ..) => Ok(self.definition(declared)),
            (None, Some(gap), _) => Err(gap.clone()),
            (None, None, Some(key)) if reference.may_be_built_in => {
                Ok(Definition::BuiltIn(key.clone()))
            }
            (None, None, _) => Err(Gap::needing(
                format!("{} names a definition that is not in these files", user.address),
                "the root that declares the definition",
            )),
        };
        Fact { value, origin: reference.origin.clone() }
    }

    fn definition(&self, declared: &DeclaredDefinition) -> Definition {
        let (defaults, members) = match &declared.content {
            Content::Single(definition) => return definition.clone(),
            Content::Set { defaults, members } => (defaults.clone(), members),
        };
        let known = members.known.iter().map(|member| Member {
            reference: member.reference.clone(),
            definition: self.find(&member.definition, &declared.subject, false),
            version: member.version.clone(),
            parameters: member.parameters.clone(),
        });
        let members = Listing { known: known.collect(), more: members.more.clone() };
        let subject = declared.subject.clone();
        Definition::Set(Arc::new(CustomSet { subject, defaults, members }))
    }
}
