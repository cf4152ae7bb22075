//! What is attached to a subnet: by its own settings, by an association, or by a patch.

use seaworthy_model::traffic::Link;

use super::{link, settings_of};
use crate::azure::AZAPI_UPDATE;
use crate::azure::attachments::{self, Attaching};
use crate::reader::Reader;

pub(super) fn read(reader: &mut Reader<'_>) {
    for own in attachments::all(reader) {
        attach(reader, own);
    }
    for patch in reader.managed(AZAPI_UPDATE) {
        let kind = patch.get("type").keyword_or("");
        if kind.is_ok_and(|kind| kind.starts_with("microsoft.network/virtualnetworks/subnets@")) {
            let settings = settings_of(&patch.get("body").decoded());
            attach(reader, Attaching::apart(patch, patch.attribute("id"), &settings));
        }
    }
}

fn attach(reader: &mut Reader<'_>, attaching: Attaching<'_>) {
    let Attaching { uncertainty, subnet, filter, table, gateway, .. } = attaching;
    let (deployment, subnet): (_, Link<()>) = (reader.deployment, link(reader, &subnet));
    if let Some(filter) = filter.map(|id| link(reader, &id)) {
        reader.fabric().subnet_filters.add(deployment, &subnet, filter, uncertainty.cloned());
    }
    if let Some(table) = table.map(|id| link(reader, &id)) {
        reader.fabric().subnet_tables.add(deployment, &subnet, table, uncertainty.cloned());
    }
    if let Some(gateway) = gateway.map(|id| link(reader, &id)) {
        reader.fabric().subnet_gateways.add(deployment, &subnet, gateway, uncertainty.cloned());
    }
}
