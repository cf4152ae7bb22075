//! Follows an Azure id to what it names: in this deployment, in another, or only in the cloud.

use seaworthy_model::{Cloud, Fact, Gap, Id, Listing, Need, Network, Provenance, Subject, Subnet};
use seaworthy_terraform::{Text, Value};

use super::ResourceId;
use crate::catalog::{Export, Kind};
use crate::field::Field;
use crate::reader::Reader;

impl Reader<'_> {
    /// Makes a resource of this deployment known by its id, here and to other deployments.
    pub(super) fn declare<T>(
        &mut self,
        id: &Field<'_>,
        attributes: &[(&str, &Field<'_>)],
    ) -> Id<T> {
        let text = id.text().unwrap_or_else(|| "".into());
        let parsed = ResourceId::parse(&text);
        let key = parsed.as_ref().map_or_else(|| text.spelling().into(), ResourceId::key);
        let subscription =
            parsed.map(|id| ("subscription", Value::from(id.subscription_id().clone())));
        let attributes =
            attributes.iter().filter_map(|(name, field)| Some((*name, field.value()?.clone())));
        let export = Export {
            kind: Kind::Azure,
            identity: format!("{}:{key}", self.deployment.0),
            key: key.clone(),
            attributes: Value::object(attributes.chain(subscription)),
        };
        let id = Id::of(&export.identity);
        self.fragment.exports.push(export.clone());
        self.declared.insert(key, export);
        id
    }

    pub(crate) fn find(&self, id: &Field<'_>) -> Option<Export> {
        let text = id.text()?;
        let Some(id) = ResourceId::parse(&text) else {
            return self.declared.get(text.spelling()).cloned();
        };
        let key = id.key();
        let own =
            self.declared.get(&key).filter(|own| own.may_be_in(id.subscription_id())).cloned();
        own.or_else(|| self.directory.azure(&key, id.subscription_id()))
    }

    pub(crate) fn azure_subnet(&mut self, field: &Field<'_>) -> Fact<Id<Subnet>> {
        let id = Id::of(self.identity(field));
        if let Ok(scope) = self.scope(field).value {
            self.fragment.estate.access.subnets.insert(id, scope);
        }
        if !self.fragment.estate.subnets.contains_key(&id) {
            let parsed = field.text().as_ref().and_then(ResourceId::parse);
            let parent = parsed.as_ref().and_then(ResourceId::parent);
            let names = parsed.iter().flat_map(|own| {
                [
                    ("name", Some(own.name())),
                    ("network", parent.as_ref().map(ResourceId::name)),
                    ("resource_group", own.group()),
                ]
            });
            let (subject, gap) = self.stranger("subnet", field, names.collect(), Need::Subnet);
            let network = match parent.clone() {
                Some(parent) => {
                    self.azure_network(
                        &field.with(field.value().map(|own| own.replaced_by(parent.to_value()))),
                    )
                    .value
                }
                None => Err(gap.clone()),
            };
            self.fragment
                .estate
                .subnets
                .insert(id, Subnet { network, zone: None, ..Subnet::mentioned(subject, gap) });
        }
        Fact::new(id, field.origin())
    }

    pub(super) fn azure_network(&mut self, field: &Field<'_>) -> Fact<Id<Network>> {
        let id = Id::of(self.identity(field));
        if !self.fragment.estate.networks.contains_key(&id) {
            let parsed = field.text().as_ref().and_then(ResourceId::parse);
            let names = parsed
                .iter()
                .flat_map(|own| [("name", Some(own.name())), ("resource_group", own.group())]);
            let (subject, gap) = self.stranger("network", field, names.collect(), Need::Network);
            let network = Network {
                subject,
                cloud: Some(Cloud::Azure),
                provenance: Provenance::Mentioned,
                ranges: Listing::unknown(gap),
            };
            self.fragment.estate.networks.insert(id, network);
        }
        Fact::new(id, field.origin())
    }

    pub(super) fn identity(&self, field: &Field<'_>) -> String {
        let unmatched =
            || field.text().map(|text| text.spelling().to_lowercase()).unwrap_or_default();
        self.find(field).map_or_else(unmatched, |export| export.identity)
    }

    /// Describes something that is only referred to, by the names in its id.
    fn stranger(
        &self,
        what: &str,
        field: &Field<'_>,
        names: Vec<(&'static str, Option<&Text>)>,
        need: fn(Vec<(&'static str, String)>) -> Need,
    ) -> (Subject, Gap) {
        let origin = field.origin();
        let known = names.into_iter().filter(|_| !origin.sensitive);
        let keys: Vec<_> =
            known.filter_map(|(key, name)| Some((key, name?.as_str()?.to_owned()))).collect();
        let name = keys.iter().find(|(key, _)| *key == "name").map(|(_, name)| name.clone());
        let gap = match (field.text().as_ref().and_then(ResourceId::parse), field.string().value) {
            (Some(id), _) => self.site.gap_of_all(id.holes()),
            (None, Err(gap)) => Some(gap),
            (None, Ok(_)) => Some(Gap::needing(
                format!("the id of a {what} is not an Azure resource id"),
                "a real id",
            )),
        };
        let address =
            name.as_ref().map_or_else(|| format!("a {what}"), |name| format!("{what} {name}"));
        let gap = gap.unwrap_or_else(|| {
            Gap::new(format!("{address} is not declared in these files"), need(keys))
        });
        let name = name.unwrap_or_else(|| "of unknown name".into());
        (Subject { deployment: None, address, name, origin, uncertainty: None }, gap)
    }
}
