//! The identities of an AKS cluster.

use seaworthy_model::access::{
    AksIdentities, Attached, Hidden, Identities, IdentityKind, Scope, Term,
};
use seaworthy_model::{Fact, Gap, Need};
use seaworthy_terraform::Cause;

use super::{Holder, object_id, principals};
use crate::access::{self, Unseen, each};
use crate::azure::{ResourceId, azapi};
use crate::field::Field;
use crate::reader::Reader;
use crate::resource::Resource;

struct Fields<'a> {
    kind: Field<'a>,
    /// The id of the user-assigned identity.
    identity: Field<'a>,
    /// The object id of the system-assigned one.
    principal: Field<'a>,
    client_id: Field<'a>,
    /// The id of a kubelet identity of the user's.
    own_kubelet: Field<'a>,
    kubelet: Field<'a>,
    dns_zone: Field<'a>,
    node_group: Field<'a>,
    outbound: Field<'a>,
}

pub(super) fn read(reader: &mut Reader<'_>, unseen: &Unseen) {
    for resource in reader.managed("azurerm_kubernetes_cluster") {
        add(reader, unseen, resource, &azurerm(resource));
    }
    for (resource, properties) in azapi::of_type(reader, azapi::CLUSTERS) {
        add(reader, unseen, resource, &arm(resource, &properties));
    }
}

fn azurerm<'a>(resource: &Resource<'a>) -> Fields<'a> {
    let identity = resource.block("identity");
    let kubelet = first(&resource.attribute("kubelet_identity"));
    Fields {
        kind: identity.get("type"),
        identity: first(&identity.get("identity_ids"))
            .or(identity.get("user_assigned_identity_id")),
        principal: identity.attribute("principal_id"),
        client_id: resource.block("service_principal").get("client_id"),
        own_kubelet: resource.block("kubelet_identity").get("user_assigned_identity_id"),
        kubelet: kubelet.attribute("object_id"),
        dns_zone: resource.get("private_dns_zone_id"),
        node_group: resource.get("node_resource_group"),
        outbound: resource.block("network_profile").get("outbound_type"),
    }
}

fn arm<'a>(resource: &Resource<'a>, properties: &Field<'a>) -> Fields<'a> {
    let block = resource.block("identity");
    let in_body = resource.get("body").decoded().get_any_case("identity");
    let keyed = in_body.get_any_case("userAssignedIdentities");
    let key = keyed.value().and_then(|own| {
        let first = own.as_map().and_then(|map| map.entries().first());
        first.map(|entry| own.replaced_by(entry.key.clone()))
    });
    let kubelet = azapi::at(properties, "identityProfile.kubeletidentity");
    Fields {
        kind: block.get("type").or(in_body.get_any_case("type")),
        identity: first(&block.get("identity_ids")).or(keyed.with(key)),
        principal: block.attribute("principal_id"),
        client_id: azapi::at(properties, "servicePrincipalProfile.clientId"),
        own_kubelet: kubelet.get_any_case("resourceId"),
        kubelet: kubelet.get_any_case("objectId"),
        dns_zone: azapi::at(properties, "apiServerAccessProfile.privateDNSZone"),
        node_group: azapi::at(properties, "nodeResourceGroup"),
        outbound: azapi::at(properties, "networkProfile.outboundType"),
    }
}

fn first<'a>(list: &Field<'a>) -> Field<'a> {
    each(list).into_iter().next().unwrap_or_else(|| list.with(None))
}

fn add(reader: &mut Reader<'_>, unseen: &Unseen, resource: &Resource<'_>, fields: &Fields<'_>) {
    let (id, kind) = (resource.attribute("id"), kind(fields));
    let node_group = node_group(reader, &id, &fields.node_group);
    // A state also lists the kubelet identity that AKS has made.
    let is_of_aks = |own: &Fact<Scope>| {
        node_group
            .known()
            .zip(own.known())
            .is_some_and(|(group, own)| group.covers(own) == Ok(true))
    };
    let own_kubelet = (fields.own_kubelet.is_set().then(|| reader.scope(&fields.own_kubelet)))
        .filter(|own| !is_of_aks(own));
    let control_plane = match kind.get() {
        Ok(IdentityKind::SystemAssigned) => given(reader, &fields.principal, Holder::Resource, &id),
        Ok(IdentityKind::UserAssigned) => held(reader, Holder::Resource, &fields.identity),
        Ok(IdentityKind::ServicePrincipal) => held(reader, Holder::Application, &fields.client_id),
        Err(gap) => Fact::unknown(gap, kind.origin.clone()),
    };
    let kubelet = match kind.known() {
        Some(IdentityKind::ServicePrincipal) | None => control_plane.clone(),
        Some(_) if own_kubelet.is_some() => held(reader, Holder::Resource, &fields.own_kubelet),
        Some(_) => given(reader, &fields.kubelet, Holder::Kubelet, &id),
    };
    let has_managed_identity =
        kind.known().is_some_and(|own| *own != IdentityKind::ServicePrincipal);
    for (is_made_with_it, principal) in [
        (kind.known() == Some(&IdentityKind::SystemAssigned), &control_plane),
        (has_managed_identity && own_kubelet.is_none(), &kubelet),
    ] {
        if let Some(principal) = principal.known().filter(|_| is_made_with_it) {
            let subject = reader.subject(resource, &resource.get("name"));
            principals::add(reader, unseen, subject, principal.clone(), &id);
        }
    }
    let is_custom = !matches!(fields.dns_zone.keyword_or("none").as_deref(), Ok("none" | "system"));
    let outbound_needs = fields.outbound.keyword_or("").map(|own| match own.as_str() {
        "userassignednatgateway" => Some(Attached::NatGateway),
        "userdefinedrouting" => Some(Attached::RouteTable),
        _ => None,
    });
    let identities = AksIdentities {
        kind,
        control_plane,
        kubelet,
        own_kubelet,
        private_dns_zone: is_custom.then(|| reader.scope(&fields.dns_zone)),
        zone_is_linked: is_linked(reader, &fields.dns_zone),
        node_group,
        outbound_needs: Fact { value: outbound_needs, origin: fields.outbound.origin() },
        created_after: reader.created_before(resource),
    };
    if let Some(cluster) = reader.cluster_of(resource) {
        cluster.identities = Identities::Aks(Box::new(identities));
    }
}

fn kind(fields: &Fields<'_>) -> Fact<IdentityKind> {
    let kind = fields.kind.keyword_or("none").and_then(|kind| match kind.as_str() {
        "systemassigned" => Ok(IdentityKind::SystemAssigned),
        "userassigned" => Ok(IdentityKind::UserAssigned),
        "none" if fields.client_id.is_set() => Ok(IdentityKind::ServicePrincipal),
        _ => Err(Gap::needing("the cluster names no single identity", "an identity block")),
    });
    Fact { value: kind, origin: fields.kind.clone().or(fields.client_id.clone()).origin() }
}

/// The object id that an attribute gives, and failing that the one that follows from `id`.
fn given(reader: &Reader<'_>, attribute: &Field<'_>, holder: Holder, id: &Field<'_>) -> Fact<Term> {
    if attribute.is_set() { reader.term(attribute) } else { held(reader, holder, id) }
}

/// The object id of what `id` names. A state has the real one.
fn held(reader: &Reader<'_>, holder: Holder, id: &Field<'_>) -> Fact<Term> {
    access::text(id).map(|text| {
        let declared =
            principals::declared(reader).into_iter().find(|own| own.key.text() == id.text());
        let stated = declared.and_then(|own| own.object_id.text());
        let is_distinct = ResourceId::parse(&text).is_some_and(|id| id.holes().next().is_none());
        let cause = text.holes().last().map(|hole| hole.reason().cause.clone());
        let cause = cause.unwrap_or(Cause::Computed { address: "the identity".into() });
        reader.term_of(&stated.unwrap_or_else(|| object_id(holder, &text, is_distinct, cause)))
    })
}

fn is_linked(reader: &Reader<'_>, zone: &Field<'_>) -> bool {
    let Ok(zone) = reader.scope(zone).value else { return false };
    reader.managed("azurerm_private_dns_zone_virtual_network_link").any(|link| {
        let linked = reader.term(&link.get("private_dns_zone_name")).value.ok();
        linked.as_ref().zip(zone.name()).is_none_or(|(a, b)| a.equals(b) != Ok(false))
    })
}

fn node_group(reader: &Reader<'_>, cluster: &Field<'_>, name: &Field<'_>) -> Fact<Scope> {
    let chosen = || {
        let gap = Gap::new("AKS chooses the name of the node resource group", Need::Plan);
        let hidden = Hidden { gap, prefix: "MC_".into(), suffix: String::new(), allocated: false };
        Term::new("MC_\0", Some(hidden))
    };
    let name = reader.term(name).value.ok().filter(|_| name.is_set()).unwrap_or_else(chosen);
    reader.scope(cluster).map(|cluster| cluster.group_beside(name))
}
