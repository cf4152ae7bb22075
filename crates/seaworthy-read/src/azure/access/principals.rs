//! The user-assigned identities and service principals that a deployment creates, and its groups.

use seaworthy_model::Subject;
use seaworthy_model::access::{Membership, Principal, Term};

use crate::access::Unseen;
use crate::field::Field;
use crate::reader::Reader;

pub(super) fn read(reader: &mut Reader<'_>, unseen: &Unseen) {
    for (kind, object_id, alias) in [
        ("azurerm_user_assigned_identity", "principal_id", "id"),
        ("azuread_service_principal", "object_id", "client_id"),
    ] {
        for resource in reader.managed(kind) {
            let id = reader.term(&resource.attribute(object_id)).value;
            if let (Ok(id), Ok(false)) = (id, resource.get("use_existing").flag_or(false)) {
                let subject = reader.subject(resource, &resource.get("name"));
                add(reader, unseen, subject, id, &resource.attribute(alias));
            }
        }
    }
    for (kind, group, members) in [
        ("azuread_group", "object_id", "members"),
        ("azuread_group_member", "group_object_id", "member_object_id"),
    ] {
        for resource in reader.managed(kind) {
            let Ok(group) = reader.term(&resource.attribute(group)).value else { continue };
            for member in resource.get(members).items().known {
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
    let principal = Principal { subject, id, more, trust: None, boundary: None };
    reader.fragment.estate.access.principals.push(principal);
}
