//! Which requests a Gatekeeper constraint applies to, and the selectors that all policies share.

use seaworthy_model::Gap;
use seaworthy_model::answer::all;
use seaworthy_model::kubernetes::{Tree, selects};

use crate::Request;
use crate::edit::{Edit, Literal, Read, empty_map};

pub(crate) const NAME_LABEL: &str = "kubernetes.io/metadata.name";

/// Every part must hold, and an empty one does.
#[derive(Clone, Debug, Default)]
pub struct Match {
    pub kinds: Vec<Kinds>,
    pub scope: Scope,
    pub namespaces: Vec<String>,
    pub excluded_namespaces: Vec<String>,
    pub label_selector: Option<Tree>,
    pub namespace_selector: Option<Tree>,
    pub name: Option<String>,
    pub source: Source,
}

/// An empty list, or `*`, stands for any.
#[derive(Clone, Debug, Default)]
pub struct Kinds {
    pub groups: Vec<String>,
    pub kinds: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scope {
    #[default]
    Any,
    Cluster,
    Namespaced,
}

/// Whether it applies to real objects, or to the trial pods that expansion generates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Source {
    #[default]
    All,
    Original,
    Generated,
}

impl Match {
    pub fn read(written: &Tree) -> Result<Self, Gap> {
        let kinds = written.items_at(&["kinds"])?.iter().map(|own| {
            Ok(Kinds { groups: strings(own, "apiGroups")?, kinds: strings(own, "kinds")? })
        });
        Ok(Self {
            kinds: kinds.collect::<Result<_, Gap>>()?,
            scope: Scope::read(written)?,
            namespaces: strings(written, "namespaces")?,
            excluded_namespaces: strings(written, "excludedNamespaces")?,
            label_selector: written.get("labelSelector").cloned(),
            namespace_selector: written.get("namespaceSelector").cloned(),
            name: written.text_at(&["name"])?.filter(|own| !own.is_empty()).map(str::to_owned),
            source: match written.text_at(&["source"])? {
                Some("Original") => Source::Original,
                Some("Generated") => Source::Generated,
                _ => Source::All,
            },
        })
    }

    pub fn holds(&self, request: &Request<'_>) -> Result<bool, Gap> {
        if self.source == Source::Generated { Ok(false) } else { self.selects(request) }
    }

    /// For the trial pod that Gatekeeper makes of a workload.
    pub(crate) fn holds_for_expansion(&self, request: &Request<'_>) -> Result<bool, Gap> {
        if self.source == Source::Original { Ok(false) } else { self.selects(request) }
    }

    fn selects(&self, request: &Request<'_>) -> Result<bool, Gap> {
        let has = |list: &[String], wanted: &str| {
            list.is_empty() || list.iter().any(|own| own == "*" || own == wanted)
        };
        let is_of = |own: &Kinds| has(&own.groups, request.group) && has(&own.kinds, request.kind);
        if !(self.kinds.is_empty() || self.kinds.iter().any(is_of)) || !self.scope.holds(request) {
            return Ok(false);
        }
        let labels = self.label_selector.as_ref().map(|own| selects(own, request.labels()));
        let space = self.namespace_selector.as_ref().map(|own| selects_namespace(own, request));
        let name = self.name.as_ref().map(|pattern| is_named(pattern, request));
        all([Some(self.has_namespace(request)), labels, space, name].into_iter().flatten())
    }

    fn has_namespace(&self, request: &Request<'_>) -> Result<bool, Gap> {
        if self.namespaces.is_empty() && self.excluded_namespaces.is_empty() {
            return Ok(true);
        }
        let Some(name) = namespace_name(request)? else { return Ok(true) };
        let is_in = |patterns: &[String]| patterns.iter().any(|own| wildcard(own, name));
        Ok((self.namespaces.is_empty() || is_in(&self.namespaces))
            && !is_in(&self.excluded_namespaces))
    }
}

impl Scope {
    pub(crate) fn read(holder: &Tree) -> Result<Self, Gap> {
        Ok(match holder.text_at(&["scope"])? {
            Some("Cluster") => Self::Cluster,
            Some("Namespaced") => Self::Namespaced,
            _ => Self::Any,
        })
    }

    pub(crate) fn holds(self, request: &Request<'_>) -> bool {
        self == Self::Any || (self == Self::Namespaced) == request.namespace.is_some()
    }
}

/// A Namespace counts as being in itself.
pub(crate) fn namespace_name<'r>(request: &'r Request<'_>) -> Result<Option<&'r str>, Gap> {
    if request.is("", "Namespace") {
        return request.name().map(Some);
    }
    request.namespace.as_ref().map(|own| own.name.clone()).transpose()
}

fn is_named(pattern: &str, request: &Request<'_>) -> Result<bool, Gap> {
    let prefix = request.body.text_at(&["metadata", "generateName"])?;
    let by_prefix = pattern.ends_with('*') && prefix.is_some_and(|own| wildcard(pattern, own));
    Ok(by_prefix || wildcard(pattern, request.name()?))
}

/// A `*` counts at either end of the pattern.
pub(crate) fn wildcard(pattern: &str, text: &str) -> bool {
    let (open_start, rest) = pattern.strip_prefix('*').map_or((false, pattern), |own| (true, own));
    match (open_start, rest.strip_suffix('*')) {
        (true, Some(middle)) => text.contains(middle),
        (true, None) => text.ends_with(rest),
        (false, Some(start)) => text.starts_with(start),
        (false, None) => text == rest,
    }
}

/// What is in no namespace passes, and a Namespace is tested by its own labels.
pub(crate) fn selects_namespace(selector: &Tree, request: &Request<'_>) -> Result<bool, Gap> {
    if request.is("", "Namespace") {
        return selects(selector, request.labels());
    }
    let Some(namespace) = &request.namespace else { return Ok(true) };
    let gap = match namespace.body() {
        Ok(body) => return selects(selector, body.at(&["metadata", "labels"])),
        Err(gap) => gap,
    };
    // Of a namespace that is not declared, every label is unknown but the one with its name.
    let mut labels = empty_map().at(selector.span);
    for (key, _) in selector.members_at(&["matchLabels"])? {
        labels.put(key, gap.clone());
    }
    for expression in selector.items_at(&["matchExpressions"])? {
        labels.put(expression.text_at(&["key"])?.unwrap_or_default(), gap.clone());
    }
    labels.put(NAME_LABEL, namespace.name.clone());
    selects(selector, Some(&labels))
}

pub(crate) fn strings(holder: &Tree, key: &str) -> Result<Vec<String>, Gap> {
    Ok(holder.texts_at(&[key])?.into_iter().map(str::to_owned).collect())
}
