//! What a spec says of the network around a cluster.

use std::collections::{BTreeMap, BTreeSet};

use seaworthy_model::range::{AKS_RESERVED, overlap};
use seaworthy_model::{Cloud, Range, listed};
use seaworthy_source::Span;

use crate::Refusal;
use crate::spec::Cursor;
use crate::spec::values::Cidr;

/// The key of a new network's own range in the lock file.
pub(crate) const NETWORK: &str = "network";

pub(crate) struct Site {
    /// What tells an existing network from any other.
    pub(crate) existing: Option<String>,
    /// Empty when they are to be planned.
    pub(crate) ranges: Vec<Range>,
    pub(crate) span: Span,
    pub(crate) in_use: Vec<Neighbour>,
    pub(crate) connected: Vec<Neighbour>,
    pub(crate) peers: Vec<Neighbour>,
    /// The ranges that the spec gives to parts of the cluster.
    pub(crate) given: Vec<Range>,
}

/// A range that is somebody else's.
#[derive(Clone)]
pub(crate) struct Neighbour {
    pub(crate) name: String,
    pub(crate) range: Range,
    pub(crate) span: Span,
}

impl Neighbour {
    pub(crate) fn each(name: &str, ranges: &[Cidr], at: Cursor<'_>) -> Vec<Self> {
        let ranges = ranges.iter().enumerate();
        let neighbour = |(index, own): (_, &Cidr)| Self {
            name: name.into(),
            range: own.0,
            span: at.item(index).span,
        };
        ranges.map(neighbour).collect()
    }

    fn clash_with(&self, network: Range, stated: &[Range]) -> Refusal {
        let message =
            format!("{} ({}) overlaps the cluster's network ({network})", self.name, self.range);
        let mut refusal = Refusal::new(
            self.span,
            message,
            "give the cluster a network that nothing connected uses",
        );
        let rest = without(self.range, stated);
        if self.range.contains(&network) && !rest.is_empty() {
            let rest = rest.iter().map(Range::to_string).collect::<Vec<_>>().join(", ");
            refusal.help.push(format!("if that range only sums up others, write [{rest}]"));
        }
        refusal
    }
}

impl Site {
    /// A new network, until more is said of it.
    pub(crate) fn new(
        range: Option<Cidr>,
        connected: &BTreeMap<String, Vec<Cidr>>,
        network: Cursor<'_>,
    ) -> Self {
        let connected = connected.iter().flat_map(|(name, ranges)| {
            Neighbour::each(name, ranges, network.at("connected").member(name))
        });
        Self {
            existing: None,
            ranges: Cidr::ranges(range.as_slice()),
            span: network.at("range").span,
            in_use: Vec::new(),
            connected: connected.collect(),
            peers: Vec::new(),
            given: Vec::new(),
        }
    }

    pub(crate) fn existing(
        self,
        identity: String,
        [ranges, in_use]: [&[Cidr]; 2],
        existing: Cursor<'_>,
    ) -> Result<Self, Refusal> {
        if !self.ranges.is_empty() {
            let message = "`range` is for a new network, and `existing` names one";
            let help = "remove one of them; in an environment, `null` takes a key away";
            return Err(Refusal::new(self.span, message, help));
        }
        if ranges.is_empty() {
            return existing
                .at("range")
                .refuse("the network has no range", "give its address space");
        }
        Ok(Self {
            existing: Some(identity),
            ranges: Cidr::ranges(ranges),
            span: existing.at("range").span,
            in_use: Neighbour::each("a subnet that is in use", in_use, existing.at("in_use")),
            ..self
        })
    }

    /// `stated` are the networks of all environments, which a summary route may cover too.
    pub(crate) fn validate(&self, cloud: Cloud, stated: &[Range]) -> Result<(), Refusal> {
        let refuse = |span, message: String, help: &str| Err(Refusal::new(span, message, help));
        for (index, own) in self.ranges.iter().enumerate() {
            let reserved = AKS_RESERVED.iter().find(|reserved| overlap(reserved, own));
            if let Some(reserved) = reserved.filter(|_| cloud == Cloud::Azure) {
                let message = format!("AKS refuses a network that overlaps {reserved}");
                return refuse(self.span, message, "use another range");
            }
            if cloud == Cloud::Aws && !(16..=28).contains(&own.prefix_len()) {
                return refuse(
                    self.span,
                    format!("{own} cannot be a VPC's block"),
                    "use a /16 to a /28",
                );
            }
            if let Some(other) = self.ranges[..index].iter().find(|other| overlap(other, own)) {
                return refuse(
                    self.span,
                    format!("{own} overlaps {other}"),
                    "name each range once",
                );
            }
            let mut others = self.connected.iter().chain(&self.peers);
            if let Some(other) = others.find(|other| overlap(&other.range, own)) {
                return Err(other.clash_with(*own, stated));
            }
        }
        match self.in_use.iter().find(|used| !self.holds(used.range)) {
            Some(used) => refuse(
                used.span,
                format!("{} is outside the network ({})", used.range, listed(&self.ranges)),
                "list the network's own subnets here, and other networks under `connected`",
            ),
            None => Ok(()),
        }
    }

    /// Environments in one network must give it the same ranges.
    pub(crate) fn agree(sites: &[Self]) -> Result<(), Refusal> {
        let ranges = |site: &Self| site.ranges.iter().copied().collect::<BTreeSet<_>>();
        for (index, site) in sites.iter().enumerate().filter(|(_, own)| own.existing.is_some()) {
            let mut same = sites[..index].iter().filter(|other| other.existing == site.existing);
            if let Some(other) = same.find(|other| ranges(other) != ranges(site)) {
                let message =
                    format!("another environment gives this network {}", listed(&other.ranges));
                let help = "give its whole address space in both, or name another network here";
                return Err(Refusal::new(site.span, message, help));
            }
        }
        Ok(())
    }

    pub(crate) fn holds(&self, range: Range) -> bool {
        self.ranges.iter().any(|own| own.contains(&range))
    }
}

/// The largest blocks of `whole` that touch nothing taken.
pub(super) fn without(whole: Range, taken: &[Range]) -> Vec<Range> {
    if !taken.iter().any(|own| overlap(own, &whole)) {
        return vec![whole];
    }
    if taken.iter().any(|own| own.contains(&whole)) {
        return Vec::new();
    }
    let halves = whole.subnets(whole.prefix_len() + 1).into_iter().flatten();
    halves.flat_map(|half| without(half, taken)).collect()
}
