//! Role assignments, and the roles that they name.

use rustc_hash::FxHashMap;
use seaworthy_model::access::{Grant, Plane, Policy, Statement};
use seaworthy_model::{Fact, Gap, Listing};
use seaworthy_terraform::Mode;

use super::ROLE_LOOKUPS;
use crate::access::{at_argument, strings};
use crate::azure::{AZAPI, azapi};
use crate::field::Field;
use crate::reader::Reader;
use crate::resource::Resource;

const ID_ATTRIBUTES: [&str; 3] = ["id", "role_definition_id", "role_definition_resource_id"];

/// The roles that a deployment defines or looks up, by each name and id that it has for them.
struct Roles(FxHashMap<String, Fact<Policy>>);

pub(super) fn read(reader: &mut Reader<'_>) {
    let roles = Roles::of(reader);
    let kinds = ["azurerm_role_assignment", "azurerm_pim_active_role_assignment"];
    let plain = kinds.into_iter().flat_map(|kind| reader.managed(kind)).map(|own| {
        let role = own.get("role_definition_name").or(own.get("role_definition_id"));
        (own, [own.get("scope"), own.get("principal_id"), role, own.get("condition")])
    });
    let typed = azapi::of_type(reader, "Microsoft.Authorization/roleAssignments").into_iter();
    let typed = typed.chain(of_unknown_type(reader)).map(|(own, properties)| {
        let [principal, role, condition] = ["principalId", "roleDefinitionId", "condition"]
            .map(|key| properties.get_any_case(key));
        (own, [own.get("parent_id"), principal, role, condition])
    });
    let grants = plain.chain(typed).map(|(own, [scope, principal, role, condition])| Grant {
        subject: reader.subject(own, &own.get("name")),
        principal: at_argument(reader.term(&principal), &principal),
        scope: Some(at_argument(reader.scope(&scope), &scope)),
        policy: roles.find(&role, own).map(|role| under(&condition, role, own)),
    });
    let grants: Vec<_> = grants.collect();
    reader.fragment.estate.access.grants.extend(grants);
}

/// What has the properties of an assignment is one, even when its type cannot be told.
fn of_unknown_type<'a>(reader: &Reader<'a>) -> impl Iterator<Item = (&'a Resource<'a>, Field<'a>)> {
    let untyped = reader.managed(AZAPI).filter(|own| {
        own.get("type").text().is_some_and(|kind| !kind.known_prefix().contains('@'))
    });
    untyped
        .map(|own| (own, own.get("body").decoded().get_any_case("properties")))
        .filter(|(_, properties)| properties.get_any_case("roleDefinitionId").is_set())
}

/// Of the actions that clusters need, conditions can limit only those on data.
fn under(condition: &Field<'_>, mut role: Policy, assignment: &Resource<'_>) -> Policy {
    let on_data = role.statements.known.iter_mut().filter(|own| own.plane == Plane::Data);
    for statement in on_data.filter(|_| condition.is_set()) {
        let reason = format!("{} has a condition", assignment.address);
        statement.limit = Some(Gap::needing(reason, "an assignment without one"));
    }
    role
}

impl Roles {
    fn of(reader: &Reader<'_>) -> Self {
        let mut roles = Self(FxHashMap::default());
        for definition in reader.managed("azurerm_role_definition") {
            let permissions = definition.get("permissions");
            let keys = ["actions", "not_actions", "data_actions", "not_data_actions"];
            roles.add(definition, &definition.get("name"), &custom(definition, &permissions, keys));
        }
        for (definition, properties) in
            azapi::of_type(reader, "Microsoft.Authorization/roleDefinitions")
        {
            let permissions = properties.get_any_case("permissions");
            let keys = ["actions", "notActions", "dataActions", "notDataActions"];
            let role = custom(definition, &permissions, keys);
            roles.add(definition, &properties.get_any_case("roleName"), &role);
        }
        let lookups = reader.resources.iter().filter(|own| own.mode == Mode::Data);
        for lookup in lookups.filter(|own| ROLE_LOOKUPS.contains(&own.kind.as_str())) {
            let name = lookup.get("name").or(lookup.get("role_definition_id"));
            roles.add(lookup, &lookup.attribute("name"), &roles.find(&name, lookup));
        }
        roles
    }

    fn add(&mut self, resource: &Resource<'_>, name: &Field<'_>, role: &Fact<Policy>) {
        let ids = ID_ATTRIBUTES.map(|attribute| resource.attribute(attribute));
        for key in ids.iter().chain([name]).filter_map(key) {
            self.0.entry(key).or_insert_with(|| role.clone());
        }
    }

    fn find(&self, reference: &Field<'_>, user: &Resource<'_>) -> Fact<Policy> {
        let key = key(reference).unwrap_or_default();
        if let Some(role) = Policy::built_into_azure(&key) {
            return Fact::new(role, reference.origin());
        }
        self.0.get(&key).cloned().unwrap_or_else(|| {
            let reason = format!("{} names a role that this version does not know", user.address);
            let unknown = || Gap::needing(reason, "the role as an azurerm_role_definition");
            Fact::unknown(reference.gap().unwrap_or_else(unknown), reference.origin())
        })
    }
}

/// A name, or the GUID that an id ends in.
fn key(reference: &Field<'_>) -> Option<String> {
    let spelling = reference.text()?.spelling().to_lowercase();
    Some(spelling.rsplit("/roledefinitions/").next()?.split('|').next()?.to_owned())
}

/// `keys` spell the actions and their exceptions, and then the same for data.
fn custom(definition: &Resource<'_>, permissions: &Field<'_>, keys: [&str; 4]) -> Fact<Policy> {
    let Listing { known, more } = permissions.items();
    let statements = known.iter().flat_map(|block| {
        let [actions, except, on_data, except_on_data] =
            keys.map(|key| strings(&block.get_any_case(key)));
        [(Plane::Control, actions, except), (Plane::Data, on_data, except_on_data)].map(
            |(plane, actions, except)| Statement { plane, actions, except, ..Statement::default() },
        )
    });
    let statements = Listing { known: statements.collect(), more };
    Fact::new(Policy { name: definition.address.clone(), statements }, permissions.origin())
}
