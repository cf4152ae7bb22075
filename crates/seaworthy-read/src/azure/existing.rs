//! Networks and subnets that exist already, as the data sources of a plan or state have found them.

use seaworthy_model::{Cloud, Id, Network, Provenance, Subnet};

use super::network::{parent_of, ranges_or_pool};
use crate::field::Field;
use crate::reader::Reader;

pub(super) fn read(reader: &mut Reader<'_>) {
    for (found, id) in reader.looked_up("azurerm_virtual_network") {
        let Some(own) = declare_privately(reader, &id) else { continue };
        let network = Network {
            subject: reader.subject(found, &found.get("name")),
            cloud: Some(Cloud::Azure),
            provenance: Provenance::Stated,
            ranges: ranges_or_pool(&found.get("address_space")),
        };
        reader.fragment.estate.networks.insert(own, network);
    }
    for (found, id) in reader.looked_up("azurerm_subnet") {
        let Some(own) = declare_privately(reader, &id) else { continue };
        let subnet = Subnet::plain(
            reader.subject(found, &found.get("name")),
            Provenance::Stated,
            reader.azure_network(&parent_of(&id)).value,
            ranges_or_pool(&found.get("address_prefixes").or(found.get("address_prefix"))),
        );
        reader.fragment.estate.subnets.insert(own, subnet);
    }
}

/// Nothing when some root declares it, which says more. Other roots are not told of it, or they
/// would have two to choose from.
fn declare_privately<T>(reader: &mut Reader<'_>, id: &Field<'_>) -> Option<Id<T>> {
    reader.find(id).is_none().then(|| {
        let own = reader.declare(id, &[]);
        reader.fragment.exports.pop();
        own
    })
}
