//! Turns the words of user data into facts, by comparing them with the cluster that is meant.

use std::ops::Range;

use seaworthy_model::nodes::{Dns, Naming, ServiceRange};
use seaworthy_model::{Fact, Gap, Need, range};
use seaworthy_terraform::Text;

use super::Reading;

/// The longest that an address or a cluster's name can be.
const MAX_QUOTED: usize = 100;

/// The cluster that a group is declared for.
pub(crate) struct Target<'a> {
    pub(crate) name: Text,
    /// All that the deployment creates or looks up.
    pub(crate) clusters: &'a [KnownCluster],
}

pub(crate) struct KnownCluster {
    pub(crate) name: Text,
    pub(crate) has_sensitive_name: bool,
    /// Its endpoint and its certificate.
    pub(crate) credentials: Vec<Text>,
    pub(crate) service_ranges: Vec<Text>,
}

/// A value in user data, which a script may compute in ways that are not followed.
#[derive(Clone)]
pub(super) struct Word {
    pub(super) text: Result<Text, Gap>,
    pub(super) place: Range<usize>,
}

/// Text is quoted only when it has the shape of what belongs there, and so is no stray secret.
fn quotable(text: &Text, suits: fn(char) -> bool) -> Option<String> {
    let known = text.as_str().filter(|own| own.len() <= MAX_QUOTED && own.chars().all(suits));
    known.map(str::to_owned)
}

impl Reading<'_> {
    /// The scalar of YAML or TOML that is at a place. An empty one says nothing.
    pub(super) fn scalar(&self, place: Range<usize>) -> Option<Word> {
        let place = self.passage.unquoted(place);
        (!place.is_empty()).then(|| Word { text: Ok(self.passage.slice(place.clone())), place })
    }

    pub(super) fn cluster_name(&self, word: Word) -> Fact<Naming> {
        self.fact(word, |name| self.naming(name))
    }

    /// An endpoint or a certificate.
    pub(super) fn credential(&self, word: Word) -> Fact<Naming> {
        self.fact(word, |text| {
            let mut clusters = self.target.clusters.iter();
            if let Some(owner) = clusters.find(|cluster| cluster.credentials.contains(text)) {
                return Ok(match self.naming(&owner.name)? {
                    Naming::Other(_) if owner.has_sensitive_name => Naming::Other(None),
                    naming => naming,
                });
            }
            self.known(text)?;
            let reason = "the user data spells out an endpoint or certificate that only EKS knows";
            Err(Gap::new(reason, Need::Plan))
        })
    }

    pub(super) fn service_range(&self, word: Word) -> Fact<ServiceRange> {
        self.fact(word, |text| {
            let mut own = self.target.clusters.iter().filter(|own| own.name == self.target.name);
            if own.any(|cluster| cluster.service_ranges.contains(text)) {
                return Ok(ServiceRange::Own);
            }
            Ok(match range::parse(self.known(text)?) {
                Ok(range) => range.map_or(ServiceRange::Ipv6, ServiceRange::Ipv4),
                Err(_) => ServiceRange::Malformed,
            })
        })
    }

    pub(super) fn dns(&self, word: Word) -> Fact<Dns> {
        self.fact(word, |text| {
            let first = self.known(text)?.split(',').next().unwrap_or_default();
            let quoted = || quotable(text, |own| own.is_ascii_digit() || "./:".contains(own));
            Ok(first.parse().map_or_else(|_| Dns::Malformed(quoted()), Dns::Address))
        })
    }

    fn naming(&self, name: &Text) -> Result<Naming, Gap> {
        let same = name.equals(&self.target.name).map_err(|hole| self.passage.gap(hole))?;
        let quoted = || quotable(name, |own| own.is_ascii_alphanumeric() || "-_".contains(own));
        Ok(if same { Naming::Own } else { Naming::Other(quoted()) })
    }

    fn known<'t>(&self, text: &'t Text) -> Result<&'t str, Gap> {
        text.known().map_err(|hole| self.passage.gap(hole))
    }

    fn fact<T>(&self, word: Word, read: impl FnOnce(&Text) -> Result<T, Gap>) -> Fact<T> {
        Fact {
            value: word.text.and_then(|text| read(&text)),
            origin: self.passage.origin(word.place),
        }
    }
}
