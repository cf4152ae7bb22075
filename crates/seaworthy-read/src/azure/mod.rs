//! Azure, from `azurerm` and `azapi` resources.

mod access;
mod aks;
mod attachments;
mod azapi;
mod azurerm;
mod existing;
mod id;
mod links;
mod network;
pub(crate) mod policy;
mod traffic;

pub(crate) use access::{
    ACCESS_TYPES, GRANT_TYPES, Holder, ROLE_LOOKUPS, TEMPLATE_TYPES, object_id, read as read_access,
};
pub(crate) use aks::complete_pools;
pub(crate) use azapi::{CLUSTERS, at};
pub(crate) use id::{ResourceId, without_group};
pub(crate) use traffic::TRAFFIC_TYPES;

use crate::reader::Reader;

pub(crate) const CLUSTER_TYPES: &[&str] =
    &["azurerm_kubernetes_cluster", "azurerm_kubernetes_cluster_node_pool"];

pub(crate) const NETWORK_TYPES: &[&str] = &[
    "azurerm_virtual_network",
    "azurerm_subnet",
    "azurerm_virtual_network_peering",
    "azurerm_public_ip_prefix",
    AZAPI_UPDATE,
];

/// Its `type` argument says what it is, so it may be a cluster or a network.
pub(crate) const AZAPI: &str = "azapi_resource";

pub(crate) const AZAPI_UPDATE: &str = "azapi_update_resource";

pub(crate) fn read(reader: &mut Reader<'_>) {
    existing::read(reader);
    traffic::read_attachable(reader);
    network::read(reader);
    traffic::read_associations(reader);
    azurerm::read(reader);
    azapi::read(reader);
    policy::read(reader);
}
