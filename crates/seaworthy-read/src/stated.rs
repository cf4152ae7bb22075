//! What `seaworthy.toml` states about networks that no file declares.

use std::collections::BTreeMap;

use seaworthy_model::{
    Cloud, Connected, Fact, Gap, Id, Listing, Need, Network, Origin, Provenance, Range, Subject,
    Subnet, Zone, range,
};
use seaworthy_source::{Problem, Span};
use seaworthy_terraform::{Cause, Refinement, Text, Unknown, Value};
use toml::Spanned;

use crate::aws::LENDS_TO_PODS;
use crate::azure::ResourceId;
use crate::catalog::{Export, Kind};
use crate::config::{Config, ExistingNetwork, ExistingSubnet};
use crate::reader::Fragment;

const NETWORKS: &str = "providers/Microsoft.Network/virtualNetworks";

/// One stated thing, under every name that Terraform might use for it.
struct Identity {
    name: String,
    /// Its AWS id, or a hole that stands for it.
    aws_id: Text,
    azure_id: Option<ResourceId>,
}

struct Stating<'a> {
    config: &'a Config,
    fragment: Fragment,
}

pub(crate) fn read(config: &Config, problems: &mut Vec<Problem>) -> Fragment {
    let mut stating = Stating { config, fragment: Fragment::default() };
    let existing = &config.settings.existing;
    let networks = existing
        .networks
        .iter()
        .map(|network| stating.network(network.get_ref(), config.span(network)?).err())
        .collect::<Vec<_>>();
    let subnets = existing
        .subnets
        .iter()
        .map(|subnet| stating.subnet(subnet.get_ref(), config.span(subnet)?).err())
        .collect::<Vec<_>>();
    problems.extend(networks.into_iter().chain(subnets).flatten().map(Problem::fatal));
    for (name, ranges) in &config.settings.connected {
        match stating.ranges(ranges) {
            Ok(ranges) => {
                stating.fragment.estate.connected.push(Connected { name: name.clone(), ranges });
            }
            Err(problem) => problems.push(problem.fatal()),
        }
    }
    stating.fragment
}

impl Identity {
    fn of_network(id: Option<&str>, name: Option<&str>, group: Option<&str>) -> Option<Self> {
        let by_name = || {
            let group = ResourceId::subscription("".into())
                .child("resourceGroups", &group.unwrap_or("*").into());
            Some(group.child(NETWORKS, &name?.into()))
        };
        Self::new(id, name, by_name(), "network")
    }

    fn new(
        id: Option<&str>,
        name: Option<&str>,
        by_name: Option<ResourceId>,
        scope: &str,
    ) -> Option<Self> {
        let azure_id = id.map_or(by_name, |id| ResourceId::parse(&id.into()));
        let unnamed = || {
            Text::hole(
                Unknown::new((scope, name), Cause::DataSource { address: "its id".into() }, None)
                    .refined(Refinement::Allocated),
            )
        };
        let shown = azure_id.as_ref().map(|id| id.name().to_string());
        Some(Self {
            name: shown.or(name.or(id).map(str::to_owned))?,
            aws_id: id.map_or_else(unnamed, Text::from),
            azure_id,
        })
    }

    fn id<T>(&self) -> Id<T> {
        Id::of(self.aws_id.spelling())
    }

    fn subject(&self, what: &str, span: Span) -> Subject {
        let (name, origin) = (self.name.clone(), Origin::at(span));
        Subject {
            deployment: None,
            address: format!("{what} {name}"),
            name,
            origin,
            uncertainty: None,
        }
    }
}

impl Stating<'_> {
    fn network(&mut self, stated: &ExistingNetwork, span: Span) -> Result<(), Problem> {
        let identity = Identity::of_network(
            stated.id.as_deref(),
            stated.name.as_deref(),
            stated.resource_group.as_deref(),
        );
        let identity = identity
            .ok_or_else(|| Problem::at(span, "an existing network needs an `id` or a `name`"))?;
        let network = Network {
            subject: identity.subject("network", span),
            cloud: None,
            provenance: Provenance::Stated,
            ranges: self.ranges(&stated.ranges)?,
        };
        let values: Vec<_> = stated.ranges.iter().map(|range| self.value(range)).collect();
        let attributes = values
            .first()
            .map(|first| ("cidr_block", first.clone()))
            .into_iter()
            .chain([("address_space", Value::tuple(values))]);
        self.export(
            &identity,
            Kind::Vpc,
            attributes.collect(),
            stated.name.as_deref(),
            &stated.tags,
        );
        self.fragment.estate.networks.insert(identity.id(), network);
        Ok(())
    }

    fn subnet(&mut self, stated: &ExistingSubnet, span: Span) -> Result<(), Problem> {
        let parent = self.parent(stated, span);
        let by_name = parent.as_ref().and_then(|parent| {
            Some(parent.azure_id.as_ref()?.child("subnets", &stated.name.as_deref()?.into()))
        });
        let identity = Identity::new(
            stated.id.as_deref(),
            stated.name.as_deref(),
            by_name,
            stated.network.as_deref().unwrap_or_default(),
        );
        let identity = identity.ok_or_else(|| {
            Problem::at(span, "an existing subnet needs an `id`, or a `name` and a `network`")
        })?;
        let unstated = |what: &str| {
            Gap::new(
                format!("the {what} of subnet {} is not stated", identity.name),
                Need::Other(format!("`{what}` for it in seaworthy.toml")),
            )
        };
        let zone = match &stated.zone {
            Some(zone) => Fact::new(
                Zone::parse(zone.get_ref()),
                Origin::at(self.config.span(zone).unwrap_or(span)),
            ),
            None => Fact::unknown(unstated("zone"), Origin::at(span)),
        };
        let network = parent.as_ref().map(Identity::id).ok_or_else(|| unstated("network"));
        let ranges = self.ranges(std::slice::from_ref(&stated.range))?;
        let subnet = Subnet {
            zone: Some(zone),
            lends_to_pods: Ok(stated.tags.contains_key(LENDS_TO_PODS)),
            ..Subnet::plain(identity.subject("subnet", span), Provenance::Stated, network, ranges)
        };
        let range = self.value(&stated.range);
        let mut attributes =
            vec![("address_prefixes", Value::tuple(vec![range.clone()])), ("cidr_block", range)];
        attributes.extend(parent.map(|parent| ("vpc_id", parent.aws_id.into())));
        attributes.extend(stated.zone.iter().map(|zone| ("availability_zone", self.value(zone))));
        self.export(&identity, Kind::AwsSubnet, attributes, stated.name.as_deref(), &stated.tags);
        self.fragment.estate.subnets.insert(identity.id(), subnet);
        Ok(())
    }

    /// The network of a subnet: one that is stated too, or else one of which nothing is known.
    fn parent(&mut self, subnet: &ExistingSubnet, span: Span) -> Option<Identity> {
        let in_id = subnet.id.as_deref().and_then(|id| ResourceId::parse(&id.into())?.parent());
        let named =
            in_id.as_ref().map(|id| id.name().to_string()).or_else(|| subnet.network.clone())?;
        let group = in_id
            .as_ref()
            .and_then(ResourceId::group)
            .map(ToString::to_string)
            .or_else(|| subnet.resource_group.clone());
        let stated = self.config.settings.existing.networks.iter().map(Spanned::get_ref).find_map(
            |network| {
                let identity = Identity::of_network(
                    network.id.as_deref(),
                    network.name.as_deref(),
                    network.resource_group.as_deref(),
                )?;
                (identity.name.eq_ignore_ascii_case(&named) || network.id.as_ref() == Some(&named))
                    .then_some(identity)
            },
        );
        if stated.is_some() {
            return stated;
        }
        let is_id = named.starts_with("vpc-")
            && named[4..].chars().all(|digit| digit.is_ascii_hexdigit())
            || named.starts_with('/');
        let (id, name) =
            if is_id { (Some(named.as_str()), None) } else { (None, Some(named.as_str())) };
        let identity = Identity::of_network(id, name, group.as_deref())?;
        if !self.fragment.estate.networks.contains_key(&identity.id::<Network>()) {
            let keys = vec![(if is_id { "id" } else { "name" }, named.clone())];
            let gap = Gap::new(
                format!("network {} is not declared in these files", identity.name),
                Need::Network(keys),
            );
            let cloud = (is_id && identity.azure_id.is_none()).then_some(Cloud::Aws);
            let network = Network {
                subject: identity.subject("network", span),
                cloud,
                provenance: Provenance::Mentioned,
                ranges: Listing::unknown(gap),
            };
            self.fragment.estate.networks.insert(identity.id(), network);
            self.export(&identity, Kind::Vpc, Vec::new(), name, &BTreeMap::new());
        }
        Some(identity)
    }

    /// Which cloud a name belongs to is not stated, so it is offered to both.
    fn export(
        &mut self,
        identity: &Identity,
        aws_kind: Kind,
        mut attributes: Vec<(&str, Value)>,
        name: Option<&str>,
        tags: &BTreeMap<String, String>,
    ) {
        let tags = tags.iter().map(|(key, value)| (key.as_str(), value.as_str()));
        let tags = name
            .map(|name| ("Name", name))
            .into_iter()
            .chain(tags)
            .map(|(key, value)| (key, value.into()));
        attributes.extend([("id", identity.aws_id.clone().into()), ("tags", Value::object(tags))]);
        let aws = Export {
            kind: aws_kind,
            key: String::new(),
            identity: identity.aws_id.spelling().into(),
            attributes: Value::object(attributes),
        };
        let azure = identity.azure_id.as_ref().map(|id| Export {
            kind: Kind::Azure,
            key: id.key(),
            ..aws.clone()
        });
        self.fragment.exports.extend(azure.into_iter().chain([aws]));
    }

    fn ranges(&self, written: &[Spanned<String>]) -> Result<Listing<Fact<Range>>, Problem> {
        let ranges = written.iter().filter_map(|text| {
            let span = self.config.span(text)?;
            let parsed = range::parse(text.get_ref()).map_err(|why| Problem::at(span, why));
            parsed.map(|range| Some(Fact::new(range?.trunc(), Origin::at(span)))).transpose()
        });
        Ok(ranges.collect::<Result<Vec<_>, _>>()?.into())
    }

    fn value(&self, written: &Spanned<String>) -> Value {
        let value = Value::from(written.get_ref().as_str());
        self.config.span(written).map_or_else(|| value.clone(), |span| value.clone().at(span))
    }
}
