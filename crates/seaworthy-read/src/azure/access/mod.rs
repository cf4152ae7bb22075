//! Identities and role assignments, and the resources that a cluster needs roles on.

mod assignments;
mod cluster;
mod object_id;
mod principals;

pub(crate) use object_id::{Holder, object_id};
use seaworthy_model::Fact;
use seaworthy_model::access::{Attached, Attachment, Registry, Scope};
use seaworthy_terraform::{Cause, Text};

use super::attachments::{self, Attaching};
use super::azapi;
use crate::access::{self, Unseen};
use crate::field::Field;
use crate::reader::Reader;
use crate::resource::Resource;

pub(crate) const GRANT_TYPES: &[&str] = &[
    "azuread_group_member",
    "azurerm_pim_active_role_assignment",
    "azurerm_role_assignment",
    "azurerm_user_assigned_identity",
];

pub(crate) const ACCESS_TYPES: &[&str] = &[
    "azuread_group",
    "azuread_service_principal",
    "azurerm_container_registry",
    "azurerm_private_dns_zone_virtual_network_link",
    "azurerm_role_definition",
    "azurerm_subnet_nat_gateway_association",
    "azurerm_subnet_route_table_association",
];

/// Deployments of Resource Manager templates, which are not looked into.
pub(crate) const TEMPLATE_TYPES: [&str; 3] = [
    "azurerm_resource_group_template_deployment",
    "azurerm_subscription_template_deployment",
    "azurerm_template_deployment",
];

/// The data sources that are read as if they were resources.
pub(crate) const ROLE_LOOKUPS: [&str; 2] =
    ["azurerm_builtin_role_definition", "azurerm_role_definition"];

/// Words in the types whose attributes may be the id of something that a cluster needs.
const RELATED_WORDS: &[&str] = &[
    "deployment",
    "identity",
    "kubernetes_cluster",
    "management_group",
    "network",
    "private_dns",
    "public_ip",
    "registry",
    "resource",
    "role",
    "route",
    "subnet",
    "subscription",
];

pub(crate) fn read(reader: &mut Reader<'_>, unseen: &Unseen) {
    principals::read(reader, unseen);
    assignments::read(reader);
    add_attachments(reader);
    cluster::read(reader, unseen);
    for own in reader.managed("azurerm_container_registry") {
        add_registry(
            reader,
            own,
            &own.get("role_assignment_mode"),
            &own.get("anonymous_pull_enabled"),
        );
    }
    for (own, properties) in azapi::of_type(reader, "Microsoft.ContainerRegistry/registries") {
        let [mode, open] =
            ["roleAssignmentMode", "anonymousPullEnabled"].map(|key| properties.get_any_case(key));
        add_registry(reader, own, &mode, &open);
    }
}

fn add_attachments(reader: &mut Reader<'_>) {
    for Attaching { resource, subnet, table, gateway, .. } in attachments::all(reader) {
        for (kind, target) in [(Attached::RouteTable, table), (Attached::NatGateway, gateway)] {
            let Some(target) = target else { continue };
            let subject = reader.subject(resource, &resource.get("name"));
            let attachment = Attachment { subject, kind, target: reader.scope(&target) };
            if let Ok(subnet) = reader.azure_subnet(&subnet).value {
                let all = &mut reader.fragment.estate.access.attachments;
                all.entry(subnet).or_default().push(attachment);
            }
        }
    }
}

fn add_registry(
    reader: &mut Reader<'_>,
    registry: &Resource<'_>,
    mode: &Field<'_>,
    open: &Field<'_>,
) {
    let Ok(scope) = reader.scope(&registry.attribute("id")).value else { return };
    let by_repository = mode.keyword_or("").map(|own| own == "abacrepositorypermissions");
    let subject = reader.subject(registry, &registry.get("name"));
    reader.fragment.estate.access.registries.push(Registry {
        subject,
        scope,
        by_repository: Fact { value: by_repository, origin: mode.origin() },
        anonymous_pull: open.flag_or(false),
    });
}

impl Reader<'_> {
    pub(crate) fn scope(&self, id: &Field<'_>) -> Fact<Scope> {
        access::text(id).map(|text| {
            let parts = text.split_path();
            let parts = parts.iter().filter(|part| !part.spelling().is_empty());
            let path = || Scope::Path(parts.map(|part| self.term_of(part)).collect());
            unrelated(&text).map_or_else(path, Scope::Unrelated)
        })
    }
}

/// The resource whose id this is, when its type alone says that it is of no use to a cluster.
fn unrelated(id: &Text) -> Option<String> {
    let (Cause::Computed { address } | Cause::DataSource { address }) =
        &id.split_path().first()?.as_hole()?.reason().cause.clone()
    else {
        return None;
    };
    let kind = address.split('.').find(|part| part.starts_with("azurerm_"))?;
    let is_type = !address.contains(&format!("module.{kind}"));
    (is_type && !RELATED_WORDS.iter().any(|word| kind.contains(word))).then(|| address.clone())
}
