//! Slips of the pen for which Kubernetes refuses an object of its own kinds. Each is a problem, so
//! that the object is neither passed over in silence nor judged as if a setting were not there.

use std::sync::Arc;

use seaworthy_model::kubernetes::{Content, Tree, apis};
use seaworthy_source::Problem;

use super::tree::text_at;

/// The groups that [`unquoted`] knows the fields of.
const GROUPS: [&str; 5] = ["", "apps", "autoscaling", "batch", "policy"];

/// Why a document that is plainly meant for Kubernetes is no object.
pub(super) fn of_header(body: &Tree) -> Option<Problem> {
    let (api, kind) = (text_at(body, &["apiVersion"]), text_at(body, &["kind"]));
    let lacking =
        ["apiVersion", "kind", "metadata"].map(|key| body.get(key).is_none().then_some(key));
    let lacking: Vec<_> = lacking.into_iter().flatten().collect();
    if lacking.len() > 1 {
        return None;
    }
    let fits = |written: Option<&str>, own: &str| {
        written.is_none_or(|text| text.eq_ignore_ascii_case(own))
    };
    let meant = apis::served(u32::MAX).find(|own| fits(api, own.0) && fits(kind, own.1))?;
    let at = body.get("kind").or(body.get("apiVersion")).filter(|own| own.gap().is_none())?.span;
    let why = match lacking.first() {
        Some(key) => format!("it has no `{key}`"),
        None if api.zip(kind).is_none_or(|written| written == meant) => return None,
        None => format!("its type is spelled {} {}", meant.0, meant.1),
    };
    Some(Problem::at(at, format!("Kubernetes refuses this object: {why}")))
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
