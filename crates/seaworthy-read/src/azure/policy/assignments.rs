//! Assignments and exemptions, as `azurerm` and as Resource Manager spell them.

use seaworthy_model::azure_policy::{Members, Setting, Spelling};
use seaworthy_model::kubernetes::Tree;
use seaworthy_model::{Fact, Gap, Listing, Subject};
use seaworthy_terraform::Mode;

use super::definitions::Reference;
use super::reach::{Place, Selectors, resource_selectors};
use super::{key, major, parameters, strings};
use crate::azure::azapi::{self, at};
use crate::field::Field;
use crate::reader::Reader;
use crate::resource::Resource;

/// What stands in the name of a type for its scope, and the argument that has the scope.
pub(super) const SCOPES: [(&str, &str); 4] = [
    ("management_group", "management_group_id"),
    ("subscription", "subscription_id"),
    ("resource_group", "resource_group_id"),
    ("resource", "resource_id"),
];

/// The one type for all scopes, before azurerm 3.
pub(super) const LEGACY: &str = "azurerm_policy_assignment";

pub(super) struct DeclaredAssignment {
    pub(super) subject: Subject,
    pub(super) spelling: Spelling,
    /// What a reference to it ends in.
    pub(super) keys: Vec<String>,
    pub(super) place: Place,
    pub(super) not_scopes: Listing<Place>,
    /// It reaches what any one of these selects, or everything when there is none.
    pub(super) selectors: Result<Vec<Selectors>, Gap>,
    pub(super) definition: Reference,
    pub(super) version: Option<Fact<u32>>,
    pub(super) parameters: Tree,
    pub(super) enforced: Fact<bool>,
    pub(super) overrides: Listing<(Fact<Setting>, Result<Selectors, Gap>)>,
}

pub(super) struct DeclaredExemption {
    pub(super) subject: Subject,
    pub(super) place: Place,
    /// What the id of its assignment ends in.
    pub(super) assignment: Option<String>,
    /// Why that may be the id of any assignment.
    pub(super) doubt: Option<Gap>,
    pub(super) members: Result<Members, Gap>,
    pub(super) selectors: Result<Vec<Selectors>, Gap>,
    pub(super) expires: Option<Fact<jiff::Timestamp>>,
}

pub(super) fn read(reader: &mut Reader<'_>) {
    for own in reader.resources.iter().filter(|own| own.mode == Mode::Managed) {
        let kind = own.kind.strip_prefix("azurerm_").and_then(|own| own.rsplit_once("_policy_"));
        let scope = kind.and_then(|(scope, _)| SCOPES.iter().find(|(own, _)| *own == scope));
        match (scope, kind) {
            (Some((_, scope)), Some((_, "assignment"))) => of_azurerm(reader, own, scope),
            (Some((_, scope)), Some((_, "exemption"))) => {
                let names = [
                    "policy_assignment_id",
                    "policy_definition_reference_ids",
                    "expires_on",
                    "resource_selectors",
                ];
                add_exemption(reader, own, scope, names.map(|name| own.get(name)));
            }
            _ if own.kind == LEGACY => of_azurerm(reader, own, "scope"),
            _ => {}
        }
    }
    for (own, properties) in azapi::of_type(reader, "Microsoft.Authorization/policyAssignments") {
        of_api(reader, own, &properties);
    }
    for (own, properties) in azapi::of_type(reader, "Microsoft.Authorization/policyExemptions") {
        let names = [
            "policyAssignmentId",
            "policyDefinitionReferenceIds",
            "expiresOn",
            "resourceSelectors",
        ];
        add_exemption(reader, own, "parent_id", names.map(|name| at(&properties, name)));
    }
}

fn of_azurerm(reader: &mut Reader<'_>, resource: &Resource<'_>, scope: &str) {
    let enforce = resource.get("enforce").or(resource.get("enforcement_mode"));
    let fields =
        ["policy_definition_id", "parameters", "not_scopes", "resource_selectors", "overrides"];
    let place = Place::of_resource(reader, resource, scope);
    let enforced = enforce.flag_or_default(true, "the provider");
    let assignment =
        assignment(reader, resource, place, enforced, fields.map(|name| resource.get(name)));
    reader.fragment.policies.assignments.push(assignment);
}

fn of_api(reader: &mut Reader<'_>, resource: &Resource<'_>, properties: &Field<'_>) {
    let mode = at(properties, "enforcementMode");
    let enforces = mode.keyword_or("default").and_then(|own| match own.as_str() {
        "default" => Ok(true),
        "donotenforce" => Ok(false),
        _ => Err(Gap::needing(
            format!("{} is enforced only where it is enrolled", resource.address),
            "the constraints that the cluster has",
        )),
    });
    let fields =
        ["policyDefinitionId", "parameters", "notScopes", "resourceSelectors", "overrides"];
    let version =
        at(properties, "effectiveDefinitionVersion").or(at(properties, "definitionVersion"));
    let assignment = DeclaredAssignment {
        spelling: Spelling::Azapi,
        version: version.if_set().map(|version| major(&version)),
        ..assignment(
            reader,
            resource,
            Place::of_resource(reader, resource, "parent_id"),
            Fact { value: enforces, origin: mode.origin() },
            fields.map(|name| at(properties, name)),
        )
    };
    reader.fragment.policies.assignments.push(assignment);
}

fn assignment(
    reader: &Reader<'_>,
    resource: &Resource<'_>,
    place: Place,
    enforced: Fact<bool>,
    [definition, given, not_scopes, selectors, overrides]: [Field<'_>; 5],
) -> DeclaredAssignment {
    DeclaredAssignment {
        subject: reader.subject(resource, &resource.get("name")),
        spelling: Spelling::Azurerm,
        keys: [resource.attribute("id"), resource.get("name")].iter().filter_map(key).collect(),
        place,
        not_scopes: not_scopes.items().map(|scope| Place::of(reader, &scope)),
        selectors: resource_selectors(&selectors),
        definition: Reference::of(reader, &definition),
        version: None,
        parameters: parameters(&given, "value"),
        enforced,
        overrides: overrides.items().map(|own| (setting(&own), Selectors::of(&own))),
    }
}

fn setting(of_override: &Field<'_>) -> Fact<Setting> {
    let value = at(of_override, "value");
    match at(of_override, "kind").keyword_or("policyeffect") {
        Ok(kind) if kind == "policyeffect" => value.string().map(Setting::Effect),
        Ok(_) => major(&value).map(Setting::Version),
        Err(gap) => Fact::unknown(gap, value.origin()),
    }
}

fn add_exemption(
    reader: &mut Reader<'_>,
    resource: &Resource<'_>,
    scope: &str,
    [assignment, members, expires, selectors]: [Field<'_>; 4],
) {
    let mut lookups = reader.resources.iter().filter(|own| own.mode == Mode::Data);
    let lookup =
        lookups.find(|own| own.kind == LEGACY && key(&own.attribute("id")) == key(&assignment));
    let named = lookup.map_or(assignment, |lookup| lookup.get("name"));
    let ends_in_a_hole = named
        .text()
        .is_some_and(|id| id.split_path().last().is_some_and(|last| last.first_hole().is_some()));
    let members =
        strings(&members).map(|ids| if ids.is_empty() { Members::All } else { Members::Only(ids) });
    let expires = expires.if_set().map(|own| {
        own.parsed(|text| text.parse().map_err(|_| format!("{text:?} is no time in RFC 3339")))
    });
    let exemption = DeclaredExemption {
        subject: reader.subject(resource, &resource.get("name")),
        place: Place::of_resource(reader, resource, scope),
        assignment: key(&named),
        doubt: named.gap().filter(|_| ends_in_a_hole),
        members,
        selectors: resource_selectors(&selectors),
        expires,
    };
    reader.fragment.policies.exemptions.push(exemption);
}
