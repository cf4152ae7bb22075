//! Takes in one Kubernetes object after another.

use rustc_hash::FxHashSet;
use seaworthy_model::kubernetes::{Content, Delivery, Manifests, Object, Tree, apis};
use seaworthy_model::{Fact, Gap, Need, Origin, Subject};
use seaworthy_source::{Problem, Span};

use super::converter::Converter;
use super::meaning::Meaning;
use super::slips;
use super::tree::{self, text_at, with_member};

const SECRET_FIELDS: [&str; 2] = ["data", "stringData"];
/// `kubectl apply` keeps a copy of the whole object in it.
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
/// What is written like an object, and is only input to a tool.
const TOOL_GROUPS: [&str; 5] =
    ["config.kubernetes.io", "eksctl.io", "kind.x-k8s.io", "kustomize.config.k8s.io", "skaffold"];

/// The objects of one file, chart or kustomization.
#[derive(Clone, Default)]
pub(super) struct Part {
    pub(super) manifests: Manifests,
    pub(super) problems: Vec<Problem>,
}

/// How objects get to the cluster.
#[derive(Clone)]
pub(super) struct Arrival {
    pub(super) delivery: Delivery,
    /// For the objects that name none.
    pub(super) namespace: Option<Fact<String>>,
    /// Why they may not be applied at all, or not like this.
    pub(super) uncertainty: Option<Gap>,
    pub(super) assumption: Option<&'static str>,
    pub(super) waits: bool,
}

#[derive(Default)]
pub(super) struct Intake {
    pub(super) converter: Converter,
    pub(super) part: Part,
}

impl From<Delivery> for Arrival {
    fn from(delivery: Delivery) -> Self {
        Self { delivery, namespace: None, uncertainty: None, assumption: None, waits: false }
    }
}

impl Part {
    pub(super) fn unread(address: impl Into<String>, gap: Gap) -> Self {
        Self { manifests: Manifests::unread(address, gap), problems: Vec::new() }
    }

    pub(super) fn extend(&mut self, other: Self) {
        self.manifests.extend(other.manifests);
        self.problems.extend(other.problems);
    }
}

impl Intake {
    /// An object, or a list of them. Anything else is passed over.
    pub(super) fn take(&mut self, mut body: Tree, arrival: &Arrival) {
        // A provider gives each value the type that its field has.
        let is_as_written = !matches!(arrival.delivery, Delivery::Terraform(_) | Delivery::Live);
        self.part.problems.extend(is_as_written.then(|| slips::of_header(&body)).flatten());
        let (kind, api) = (text_at(&body, &["kind"]), text_at(&body, &["apiVersion"]));
        let Some((kind, api)) = kind.zip(api) else { return };
        if let Some((item_kind, items)) = kind.strip_suffix("List").zip(body.get("items")) {
            // The API server leaves the type out of a list's items.
            for item in items.items().unwrap_or_default() {
                let typed = [("apiVersion", api), ("kind", item_kind)].into_iter();
                let missing = typed.filter(|(key, _)| item.get(key).is_none());
                let item = missing.fold(item.clone(), |item, (key, value)| {
                    with_member(&item, key, tree::text(value, item.span))
                });
                self.take(item, arrival);
            }
            return;
        }
        let is_for_a_tool = TOOL_GROUPS.contains(&apis::group_of(api));
        if kind.is_empty() || is_for_a_tool || body.get("metadata").is_none() {
            return;
        }
        let (kind, api_version) = (kind.to_owned(), api.to_owned());
        let quoted = slips::unquote(&mut body, apis::group_of(&api_version));
        self.part.problems.extend(quoted.into_iter().filter(|_| is_as_written));
        let object = self.object(body, kind, api_version, arrival);
        if is_as_written
            && let Some(slip) = slips::of_containers(&object.body, object.group(), &object.kind)
        {
            let address = object.subject.address;
            let gap = Gap::new(format!("{address} is malformed"), Need::Repair);
            return self.part.extend(Part { problems: vec![slip], ..Part::unread(address, gap) });
        }
        if !object.is_test_hook() {
            let (spellings, problems) = (&self.converter.spellings, &mut self.part.problems);
            Meaning { object: &object, spellings, problems }.add_to(&mut self.part.manifests);
        }
        self.part.manifests.objects.known.push(object);
    }

    fn object(&self, body: Tree, kind: String, api_version: String, arrival: &Arrival) -> Object {
        let group = apis::group_of(&api_version);
        let body = if (group, &*kind) == ("", "Secret") { without_secrets(&body) } else { body };
        let origin_of = |part: &Tree| Origin {
            assumption: arrival.assumption,
            ..arrival.delivery.origin_of(part)
        };
        let named = body.at(&["metadata", "name"]).or(body.at(&["metadata", "generateName"]));
        let name = named.and_then(|name| self.shown(name)).unwrap_or_else(|| "?".into());
        let origin = origin_of(named.unwrap_or(&body));
        let written = body.at(&["metadata", "namespace"]).and_then(|own| {
            let value = own.spelling().transpose()?.map(String::from);
            (value.as_deref() != Ok("")).then(|| Fact { value, origin: origin_of(own) })
        });
        let by_default = || {
            Fact::new("default".into(), Origin { default_of: Some("kubectl"), ..origin.clone() })
        };
        let namespace = (!apis::is_cluster_scoped(group, &kind))
            .then(|| written.or_else(|| arrival.namespace.clone()).unwrap_or_else(by_default));
        let address = match &namespace {
            Some(own) => {
                let shown = own.known().filter(|_| !own.origin.sensitive);
                format!("{kind} {}/{name}", shown.map_or("?", String::as_str))
            }
            None => format!("{kind} {name}"),
        };
        let uncertainty = arrival.uncertainty.clone();
        Object {
            subject: Subject { deployment: None, address, name, origin, uncertainty },
            api_version,
            kind,
            namespace,
            body,
            delivery: arrival.delivery.clone(),
            waits: arrival.waits,
        }
    }

    fn shown(&self, name: &Tree) -> Option<String> {
        let known = name.spelling().ok().flatten().filter(|_| !name.sensitive).map(String::from);
        known.or_else(|| self.converter.spellings.of(name).map(String::from))
    }
}

/// The parts of a Secret that hold its values.
pub(super) fn secret_parts(body: &Tree) -> impl Iterator<Item = &Tree> {
    let fields = SECRET_FIELDS.into_iter().filter_map(|key| body.get(key));
    fields.flat_map(leaves).chain(body.at(&["metadata", "annotations", LAST_APPLIED]))
}

fn leaves(tree: &Tree) -> Vec<&Tree> {
    match &tree.content {
        Content::Map(members) => members.iter().flat_map(|(_, value)| leaves(value)).collect(),
        Content::List(items) => items.iter().flat_map(leaves).collect(),
        _ => vec![tree],
    }
}

/// All that a value holds too, since a Secret that the API would refuse still has secrets.
fn extent(value: &Tree) -> Span {
    let spans = leaves(value).into_iter().map(|leaf| leaf.span);
    spans.filter(|span| span.file() == value.span.file()).fold(value.span, Span::to)
}

/// Keys stay, since a policy may ask for them.
fn without_secrets(body: &Tree) -> Tree {
    let gap = Gap::needing("the values of a Secret are not read", "a check by hand");
    let content = Content::Unknown(gap.into());
    let hidden =
        |value: &Tree| Tree { content: content.clone(), span: extent(value), sensitive: true };
    let mut body = body.clone();
    for key in SECRET_FIELDS {
        let Some(values) = body.get(key) else { continue };
        let values = match &values.content {
            Content::Map(members) => {
                let members = members.iter().map(|(key, value)| (key.clone(), hidden(value)));
                tree::map(members.collect(), values.span)
            }
            _ => hidden(values),
        };
        body = with_member(&body, key, values);
    }
    if let Some(metadata) = body.get("metadata")
        && let Some(annotations) = metadata.get("annotations")
        && let Some(copy) = annotations.get(LAST_APPLIED)
    {
        let annotations = with_member(annotations, LAST_APPLIED, hidden(copy));
        body = with_member(&body, "metadata", with_member(metadata, "annotations", annotations));
    }
    body
}

/// Takes out of their namespaces the objects whose definitions say that they have none.
pub(super) fn apply_defined_scopes(objects: &mut [Object]) {
    let definitions = objects.iter().filter(|own| {
        own.is("apiextensions.k8s.io", "CustomResourceDefinition")
            && text_at(&own.body, &["spec", "scope"]) == Some("Cluster")
    });
    let named = |own: &Object, path: &[&str]| text_at(&own.body, path).map(str::to_owned);
    let kinds: FxHashSet<_> = definitions
        .filter_map(|own| {
            named(own, &["spec", "group"]).zip(named(own, &["spec", "names", "kind"]))
        })
        .collect();
    for object in objects.iter_mut().filter(|own| !kinds.is_empty() && own.namespace.is_some()) {
        if kinds.contains(&(object.group().to_owned(), object.kind.clone())) {
            object.namespace = None;
            object.subject.address = format!("{} {}", object.kind, object.subject.name);
        }
    }
}

#[cfg(test)]
mod tests {
    use seaworthy_source::Sources;
    use seaworthy_source::document::parse_yaml;

    use super::*;
    use crate::manifests::converter::Unknowns;

    fn objects(text: &str) -> Vec<Object> {
        let mut intake = Intake::default();
        for node in parse_yaml(&Sources::new("/").add_text("a", text)).unwrap() {
            let body = intake.converter.node(&node, Unknowns::None);
            intake.take(body, &Delivery::Manifest.into());
        }
        intake.part.manifests.objects.known
    }

    #[test]
    fn nothing_of_a_secret_is_kept_but_its_keys() {
        let secret = objects(&format!(
            "{{apiVersion: v1, kind: Secret, data: {{key: hunter2}}, stringData: hunter2, \
             metadata: {{name: a, annotations: {{{LAST_APPLIED}: hunter2}}}}}}"
        ));
        assert!(!format!("{secret:?}").contains("hunter2"));
        assert!(secret[0].body.at(&["data", "key"]).is_some_and(|value| value.sensitive));
    }

    #[test]
    fn a_kind_has_the_scope_of_the_table_or_of_its_definition() {
        let mut all = objects(
            "{apiVersion: v1, kind: List, items: [\
               {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: a, namespace: x}},\
               {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: b},\
                spec: {group: example.com, scope: Cluster, names: {kind: Fleet}}},\
               {apiVersion: example.com/v1, kind: Fleet, metadata: {name: c}},\
               {apiVersion: example.com/v1, kind: AllowList, metadata: {name: d}}]}",
        );
        apply_defined_scopes(&mut all);
        let addresses: Vec<_> = all.iter().map(|own| own.subject.address.as_str()).collect();
        assert_eq!(
            addresses,
            ["ClusterRole a", "CustomResourceDefinition b", "Fleet c", "AllowList default/d"]
        );
    }
}
