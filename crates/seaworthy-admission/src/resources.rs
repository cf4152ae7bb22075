//! Which requests an admission policy, a binding or a webhook applies to.

use seaworthy_model::Gap;
use seaworthy_model::answer::all;
use seaworthy_model::kubernetes::{Tree, selects};

use crate::matching::selects_namespace;
use crate::{Read, Request, Scope};

/// A `MatchResources`. Without rules it takes every resource, as a binding's does.
pub(crate) fn match_resources(criteria: &Tree, request: &Request<'_>) -> Result<bool, Gap> {
    let has_rules = !criteria.items_at(&["resourceRules"])?.is_empty();
    if has_rules && !any_rule_holds(criteria, "resourceRules", request)? {
        return Ok(false);
    }
    let is_excluded = any_rule_holds(criteria, "excludeResourceRules", request);
    all([is_excluded.map(|excluded| !excluded), selectors_hold(criteria, request)])
}

pub(crate) fn selectors_hold(criteria: &Tree, request: &Request<'_>) -> Result<bool, Gap> {
    let space = criteria.get("namespaceSelector").map(|own| selects_namespace(own, request));
    let labels = criteria.get("objectSelector").map(|own| selects(own, request.labels()));
    all(space.into_iter().chain(labels))
}

pub(crate) fn any_rule_holds(
    criteria: &Tree,
    key: &str,
    request: &Request<'_>,
) -> Result<bool, Gap> {
    let is_exact = criteria.text_at(&["matchPolicy"])? == Some("Exact");
    let rules = criteria.items_at(&[key])?.iter();
    all(rules.map(|rule| rule_holds(rule, is_exact, request).map(|holds| !holds))).map(|none| !none)
}

fn rule_holds(rule: &Tree, is_exact: bool, request: &Request<'_>) -> Result<bool, Gap> {
    let has = |key, wanted: &str| {
        let listed = rule.texts_at(&[key])?;
        Ok::<_, Gap>(listed.iter().any(|own| matches!(*own, "*" | "*/*") || *own == wanted))
    };
    let names = rule.texts_at(&["resourceNames"])?;
    let holds = has("apiGroups", request.group)?
        && has("operations", "CREATE")?
        && has("resources", &request.resource())?
        && Scope::read(rule)?.holds(request)
        && (names.is_empty() || names.contains(&request.name()?));
    if !holds || has("apiVersions", request.version)? {
        return Ok(holds);
    }
    // These groups are served in one version only, so there is nothing to convert to.
    if is_exact || matches!(request.group, "" | "apps" | "batch" | "policy" | "networking.k8s.io") {
        return Ok(false);
    }
    Err(Gap::needing(
        format!("a policy sees a {} in another version of its API", request.kind),
        "a server-side dry run on the cluster",
    ))
}

/// The resource of a kind whose definition is not at hand.
pub(crate) fn plural(kind: &str) -> String {
    let name = kind.to_lowercase();
    match name.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if name == "endpoints" => name,
        _ if name.ends_with(['s', 'x']) || name.ends_with("ch") || name.ends_with("sh") => {
            name + "es"
        }
        _ => name + "s",
    }
}
