//! The user-assigned identities and service principals that a deployment creates, and its groups.

use seaworthy_model::Subject;
use seaworthy_model::access::{Membership, Principal, Term};

use crate::access::{Unseen, each};
use crate::azure::azapi;
use crate::field::Field;
use crate::reader::Reader;
use crate::resource::Resource;

pub(super) struct Declared<'a> {
    resource: &'a Resource<'a>,
    /// What a cluster names it by: a resource id or a client id.
    pub(super) key: Field<'a>,
    pub(super) object_id: Field<'a>,
}

pub(super) fn declared<'a>(reader: &Reader<'a>) -> Vec<Declared<'a>> {
    let of = |resource: &'a Resource<'a>, key, path: &[&str]| Declared {
        resource,
        key: resource.attribute(key),
        object_id: path.iter().fold(resource.body.clone(), |own, name| own.attribute(name)),
    };
    let identities = reader
        .managed("azurerm_user_assigned_identity")
        .map(|own| of(own, "id", &["principal_id"]));
    let applications =
        reader.managed("azuread_service_principal").map(|own| of(own, "client_id", &["object_id"]));
    let typed = azapi::of_type(reader, "Microsoft.ManagedIdentity/userAssignedIdentities");
    let typed =
        typed.iter().map(|(own, _)| of(own, "id", &["output", "properties", "principalId"]));
    identities.chain(applications).chain(typed).collect()
}

pub(super) fn read(reader: &mut Reader<'_>, unseen: &Unseen) {
    for Declared { resource, key, object_id } in declared(reader) {
        let id = reader.term(&object_id).value;
        if let (Ok(id), Ok(false)) = (id, resource.get("use_existing").flag_or(false)) {
            let subject = reader.subject(resource, &resource.get("name"));
            add(reader, unseen, subject, id, &key);
        }
    }
    for (kind, group, members) in [
        ("azuread_group", "object_id", "members"),
        ("azuread_group_member", "group_object_id", "member_object_id"),
    ] {
        for resource in reader.managed(kind) {
            let Ok(group) = reader.term(&resource.attribute(group)).value else { continue };
            for member in each(&resource.get(members)) {
                let Ok(member) = reader.term(&member).value else { continue };
                let subject = reader.subject(resource, &resource.get("display_name"));
                let membership = Membership { subject, member, group: group.clone() };
                reader.fragment.estate.access.memberships.push(membership);
            }
        }
    }
}

/// `alias` is something else by which a module could look the principal up.
pub(super) fn add(
    reader: &mut Reader<'_>,
    unseen: &Unseen,
    subject: Subject,
    id: Term,
    alias: &Field<'_>,
) {
    let alias = alias.text().unwrap_or_else(|| "".into());
    let more = unseen.may_grant_to(&[id.spelling(), alias.spelling()]);
    let principal = Principal { subject, id, more, trust: None, cni_switch: None, boundary: None };
    reader.fragment.estate.access.principals.push(principal);
}
