//! Slips of the pen for which Kubernetes refuses an object of its own kinds. Each is a problem, so
//! that the object is neither passed over in silence nor judged as if a setting were not there.

use std::sync::Arc;

use seaworthy_model::kubernetes::{Content, Tree, apis, pod_template_path};
use seaworthy_source::document::Node;
use seaworthy_source::{Problem, is_one_slip_from};

use super::tree::text_at;

const HEADER: [&str; 3] = ["apiVersion", "kind", "metadata"];
const REFUSED: &str = "Kubernetes refuses this object";

/// The groups that [`unquoted`] knows the fields of.
const GROUPS: [&str; 5] = ["", "apps", "autoscaling", "batch", "policy"];

/// Why a document that is plainly meant for Kubernetes is no object.
pub(super) fn of_header(body: &Tree) -> Option<Problem> {
    let members = body.members().ok()?;
    let in_any_case = |key| Some(&members.iter().find(|own| own.0.eq_ignore_ascii_case(key))?.1);
    let [api, kind] = ["apiVersion", "kind"].map(|key| text_at(in_any_case(key)?, &[]));
    let lacking = HEADER.into_iter().find(|key| body.get(key).is_none());
    let is_sound =
        lacking.is_none() && api.zip(kind).is_some_and(|own| apis::is_stable(own.0, own.1));
    if is_sound || HEADER.into_iter().filter(|key| in_any_case(key).is_none()).count() > 1 {
        return None;
    }
    let fits = |written: Option<&str>, own: &str| {
        written.is_none_or(|text| text.eq_ignore_ascii_case(own))
    };
    let meant = apis::served(u32::MAX).find(|own| fits(api, own.0) && fits(kind, own.1));
    let meant = meant.or_else(|| misspelt(api?, kind?))?;
    let at = in_any_case("kind").or(in_any_case("apiVersion"));
    let at = at.filter(|own| own.gap().is_none())?.span;
    let why = match lacking {
        Some(key) => format!("it has no `{key}`"),
        None if api.zip(kind).is_none_or(|written| written == meant) => return None,
        None => format!("its type is spelled {} {}", meant.0, meant.1),
    };
    Some(Problem::at(at, format!("{REFUSED}: {why}")))
}

/// A version that is not in our tables may be a new one, so only groups and kinds are compared.
fn misspelt(api: &str, kind: &str) -> Option<(&'static str, &'static str)> {
    let has_its_version = |own: &str| own.rsplit('/').next() == api.rsplit('/').next();
    apis::served(u32::MAX).find(|own| {
        (own.0 == api && is_one_slip_from(kind, own.1))
            || (own.1 == kind && has_its_version(own.0) && is_one_slip_from(api, own.0))
    })
}

/// Why a workload's containers are misplaced. One that has none may be a patch.
pub(super) fn of_containers(body: &Tree, group: &str, kind: &str) -> Option<Problem> {
    let path = [pod_template_path(group, kind)?, &["spec", "containers"]].concat();
    let (at, why) = match (body.at(&path), body.at(&["metadata", "spec"])) {
        (Some(own), _) if matches!(own.content, Content::Map(_)) => {
            (own, "its `containers` are not a list")
        }
        (None, Some(spec)) => (spec, "its `spec` stands within its `metadata`"),
        _ => return None,
    };
    Some(Problem::at(at.span, format!("{REFUSED}: {why}")))
}

/// Without a `---` between two objects, the keys of the second replace those of the first.
pub(super) fn of_separator(document: &Node) -> Option<Problem> {
    let second = |key| document.members().iter().filter(|own| own.key == key).nth(1);
    let (again, _) = second("apiVersion").zip(second("kind"))?;
    let why = "`apiVersion` is repeated, so the object above is lost; is a `---` missing?";
    Some(Problem::at(again.key_span, why))
}

/// Reads the numbers and switches that stand in quotes as what they mean.
pub(super) fn unquote(body: &mut Tree, group: &str) -> Vec<Problem> {
    let mut problems = Vec::new();
    if GROUPS.contains(&group) {
        unquote_within(body, &mut problems);
    }
    problems
}

fn unquote_within(tree: &mut Tree, problems: &mut Vec<Problem>) {
    match &mut tree.content {
        Content::List(items) => {
            for item in Arc::make_mut(items) {
                unquote_within(item, problems);
            }
        }
        Content::Map(members) => {
            for (key, member) in Arc::make_mut(members) {
                if let Content::Text(text) = &member.content {
                    let Some(meant) = unquoted(key, text) else { continue };
                    member.content = meant;
                    let why = format!("Kubernetes refuses this `{key}`, because it is in quotes");
                    problems.push(Problem::at(member.span, why));
                } else if !has_free_keys(key) {
                    unquote_within(member, problems);
                }
            }
        }
        _ => {}
    }
}

/// Where a field also takes a string, that must be a port's name or a percentage.
fn unquoted(key: &str, text: &str) -> Option<Content> {
    match key {
        "completions" | "containerPort" | "fsGroup" | "hostPort" | "maxReplicas" | "maxSurge"
        | "maxUnavailable" | "minAvailable" | "minReplicas" | "nodePort" | "parallelism"
        | "port" | "replicas" | "runAsGroup" | "runAsUser" | "targetPort" => {
            text.parse().ok().map(Content::Integer)
        }
        "allowPrivilegeEscalation"
        | "automountServiceAccountToken"
        | "hostIPC"
        | "hostNetwork"
        | "hostPID"
        | "privileged"
        | "readOnly"
        | "readOnlyRootFilesystem"
        | "runAsNonRoot"
        | "suspend" => text.parse().ok().map(Content::Bool),
        _ => None,
    }
}

fn has_free_keys(key: &str) -> bool {
    matches!(
        key,
        "binaryData"
            | "data"
            | "matchLabels"
            | "metadata"
            | "nodeSelector"
            | "options"
            | "selector"
            | "stringData"
            | "volumeAttributes"
    )
}
