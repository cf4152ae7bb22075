//! The objects and releases that Terraform installs, each for the cluster of its provider.

mod release;
mod target;
mod typed;

use rustc_hash::FxHashMap;
use seaworthy_model::kubernetes::{Delivery, Tree};
use seaworthy_model::{DeploymentId, Gap};
use seaworthy_source::SourceFile;
use seaworthy_source::document::parse_yaml;
use seaworthy_terraform::{Marks, Mode, Text};
pub(crate) use target::Declared;
pub(super) use target::Destination;

use self::target::Clues;
use super::converter::Unknowns;
use super::helm::Install;
use super::holes::Holes;
use super::objects::{Arrival, Intake, Part};
use super::outline::{Outline, place_all_at};
use super::tree::{self, text_at, with_member};
use crate::field::Field;
use crate::reader::Reader;
use crate::resource::Resource;

const RELEASE: &str = "helm_release";

/// The resources that hold a whole object, each with the argument that has it.
const WHOLE: [(&str, &str); 2] =
    [("kubernetes_manifest", "manifest"), ("kubectl_manifest", "yaml_body")];

/// What one deployment installs through providers that point at one cluster.
pub(crate) struct Consignment {
    pub(super) deployment: DeploymentId,
    clues: Clues,
    pub(super) part: Part,
    pub(super) installs: Vec<Install>,
}

pub(crate) fn is_read(kind: &str) -> bool {
    kind == RELEASE || WHOLE.iter().any(|(own, _)| *own == kind) || typed::type_of(kind).is_some()
}

pub(crate) fn read(reader: &mut Reader<'_>) {
    let resources = reader.resources.iter();
    let resources: Vec<_> =
        resources.filter(|own| own.mode == Mode::Managed && is_read(&own.kind)).collect();
    if resources.is_empty() {
        return;
    }
    let clues: FxHashMap<_, _> = target::clues_by_address(reader, &resources[0].body);
    let mut consignments: Vec<Consignment> = Vec::new();
    for resource in resources {
        let clues = clues.get(&resource.address).cloned().unwrap_or_default();
        let at = consignments.iter().position(|own| own.clues == clues).unwrap_or_else(|| {
            let (part, installs) = (Part::default(), Vec::new());
            consignments.push(Consignment { deployment: reader.deployment, clues, part, installs });
            consignments.len() - 1
        });
        if resource.kind == RELEASE {
            consignments[at].installs.push(release::read(resource));
        } else {
            consignments[at].part.extend(objects(reader, resource));
        }
    }
    reader.fragment.consignments = consignments;
}

fn objects(reader: &mut Reader<'_>, resource: &Resource<'_>) -> Part {
    let mut intake = Intake::default();
    let whole = WHOLE.iter().find(|(kind, _)| *kind == resource.kind);
    let whole = whole.map(|(_, argument)| resource.get(argument));
    let body = match &whole {
        Some(written) => whole_object(&mut intake, resource, written),
        None => typed::object(&mut intake.converter, resource)
            .ok_or_else(|| Gap::needing("the resource's type is not known", "a newer seaworthy")),
    };
    let typed = body.and_then(|body| {
        let mut unknown = ["kind", "apiVersion"].iter().filter_map(|key| body.get(key)?.gap());
        unknown.next().cloned().map_or(Ok(()), Err).map(|()| body.clone())
    });
    let body = match typed {
        Ok(body) => body,
        Err(gap) => return Part::unread(&resource.address, gap),
    };
    if let Some(written) = whole.filter(|_| text_at(&body, &["kind"]) == Some("ENIConfig")) {
        let subnets = reader.aws_subnets(&written.decoded().get("spec").get("subnet"));
        intake.part.manifests.pod_subnets.extend(subnets.known);
    }
    let arrival = Arrival {
        uncertainty: resource.uncertainty.clone(),
        namespace: Some(resource.body.default("default".into(), "the provider")),
        waits: waits(resource, text_at(&body, &["kind"]).unwrap_or_default()),
        ..Delivery::Terraform(resource.address.clone()).into()
    };
    intake.take(body, &arrival);
    intake.part
}

fn waits(resource: &Resource<'_>, kind: &str) -> bool {
    let flag = |name| resource.get(name).flag_or(true) == Ok(true);
    match (resource.kind.as_str(), kind) {
        ("kubernetes_manifest", _) => resource.block("wait").is_set(),
        ("kubectl_manifest", "Deployment") => flag("wait_for_rollout"),
        ("kubectl_manifest", _) => false,
        (_, "Deployment" | "StatefulSet" | "DaemonSet") => flag("wait_for_rollout"),
        (_, "Job") => flag("wait_for_completion"),
        _ => kind == "Pod",
    }
}

fn whole_object(
    intake: &mut Intake,
    resource: &Resource<'_>,
    written: &Field<'_>,
) -> Result<Tree, Gap> {
    let text = written.value().and_then(|value| value.as_text());
    let body = match text.filter(|text| text.document_of().is_none()) {
        Some(text) => parsed(intake, written, text)?,
        None => intake.converter.field(&written.decoded()),
    };
    Ok(match (resource.get("override_namespace").if_set(), body.get("metadata")) {
        (Some(namespace), Some(metadata)) => {
            let namespace = intake.converter.field(&namespace);
            with_member(&body, "metadata", with_member(metadata, "namespace", namespace))
        }
        _ => body,
    })
}

/// The provider applies only the first document of a text.
fn parsed(intake: &mut Intake, written: &Field<'_>, text: &Text) -> Result<Tree, Gap> {
    let (site, origin, mut holes) = (written.site(), written.origin(), Holes::default());
    let marked = SourceFile::detached(holes.spell(site, text, false));
    let documents = parse_yaml(&marked).map_err(|problem| {
        written.gap().unwrap_or_else(|| site.malformed(origin.written, problem.message))
    })?;
    let mut body = match documents.first() {
        Some(first) => intake.converter.node(first, Unknowns::Marked(&holes, &[])),
        None => tree::map(Vec::new(), origin.written),
    };
    let spans = text.segments().filter_map(|segment| segment.span);
    let mut spans = spans.filter(|span| site.sources.is_editable(*span));
    match spans.next() {
        Some(first) => {
            let last = spans.filter(|own| own.file() == first.file()).last().unwrap_or(first);
            let file = site.sources.file(first.file());
            let start = file.line(file.position(first.range().start).line).start;
            Outline::of(&file, start..first.to(last).range().end).place(&mut body);
        }
        None => place_all_at(&mut body, origin.written),
    }
    let is_sensitive = written.value().is_some_and(|own| own.marks.has(Marks::SENSITIVE));
    Ok(if is_sensitive { tree::all_sensitive(&body) } else { body })
}
