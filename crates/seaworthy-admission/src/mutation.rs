//! Mutations that are not modelled: Kyverno's, the API server's own policies, and webhooks.

use seaworthy_model::Gap;
use seaworthy_model::kubernetes::{Content, Object, Tree};

use crate::Request;
use crate::edit::{Edit, Read};
use crate::resources::{any_rule_holds, match_resources, selectors_hold};

#[derive(Default)]
pub(crate) struct Mutations<'a> {
    policies: Vec<&'a Object>,
    kyverno: Vec<&'a Object>,
    webhooks: Vec<&'a Object>,
}

pub(crate) fn unmodelled(mutator: &Object) -> Gap {
    Gap::needing(
        format!("{} may change what a policy reads", mutator.subject.address),
        "a server-side dry run on the cluster",
    )
}

impl<'a> Mutations<'a> {
    pub(crate) fn new(objects: &[(usize, &'a Object)]) -> Self {
        let mut found = Self::default();
        for (_, object) in objects {
            match (object.group(), object.kind.as_str()) {
                ("admissionregistration.k8s.io", "MutatingAdmissionPolicy")
                | ("policies.kyverno.io", "MutatingPolicy") => found.policies.push(object),
                ("admissionregistration.k8s.io", "MutatingWebhookConfiguration") => {
                    found.webhooks.push(object);
                }
                ("kyverno.io", "ClusterPolicy" | "Policy") => found.kyverno.push(object),
                _ => {}
            }
        }
        found
    }

    /// Makes unknown what they may change.
    pub(crate) fn obscure(&self, request: &mut Request<'_>) {
        for policy in &self.policies {
            let criteria = policy.body.at(&["spec", "matchConstraints"]);
            if criteria.is_some_and(|own| match_resources(own, request) != Ok(false)) {
                obscure_all(&mut request.body, &unmodelled(policy));
            }
        }
        for policy in &self.kyverno {
            let spaces = policy.namespace.as_ref().zip(request.namespace.as_ref());
            let names = spaces.and_then(|(own, theirs)| own.known().zip(theirs.name.as_ref().ok()));
            if policy.kind == "Policy" && names.is_some_and(|(own, theirs)| own != theirs) {
                continue;
            }
            for rule in policy.body.items_at(&["spec", "rules"]).unwrap_or_default() {
                let Some(mutation) = rule.get("mutate").filter(|_| may_match(rule, request.kind))
                else {
                    continue;
                };
                match mutation.get("patchStrategicMerge") {
                    Some(patch) => obscure_patched(&mut request.body, patch, &unmodelled(policy)),
                    None => obscure_all(&mut request.body, &unmodelled(policy)),
                }
            }
        }
    }

    /// Injectors are common, and add containers where they could hardly cure a denial.
    pub(crate) fn notes(&self, request: &Request<'_>) -> impl Iterator<Item = String> {
        let is_called = |hook: &Tree| {
            hook.text_at(&["name"]) != Ok(Some("mutation.gatekeeper.sh"))
                && any_rule_holds(hook, "rules", request) == Ok(true)
                && selectors_hold(hook, request) == Ok(true)
        };
        let called = self.webhooks.iter().filter(move |own| {
            own.body.items_at(&["webhooks"]).is_ok_and(|hooks| hooks.iter().any(is_called))
        });
        called.map(|own| {
            format!("{} may change it first, which is not modelled", own.subject.address)
        })
    }
}

/// By kind alone.
fn may_match(rule: &Tree, kind: &str) -> bool {
    let Some(criteria) = rule.get("match") else { return true };
    let listed = ["any", "all"].map(|key| criteria.items_at(&[key]).unwrap_or_default());
    [criteria].into_iter().chain(listed.into_iter().flatten()).any(|own| {
        let is_it =
            |written: &&str| written.contains('*') || written.rsplit('/').next() == Some(kind);
        own.texts_at(&["resources", "kinds"]).map_or(true, |kinds| kinds.iter().any(is_it))
    })
}

pub(crate) fn obscure_all(body: &mut Tree, gap: &Gap) {
    body.put("spec", gap.clone());
    for key in ["labels", "annotations"] {
        body.entry("metadata").put(key, gap.clone());
    }
}

fn obscure_patched(tree: &mut Tree, patch: &Tree, gap: &Gap) {
    let Content::Map(members) = &patch.content else {
        tree.content = Content::Unknown(gap.clone().into());
        return;
    };
    // `(key)` is a condition, and `+(key)` adds what is absent.
    for (key, patch) in members.iter().filter(|(key, _)| !key.starts_with(['(', '<'])) {
        let name = key.strip_prefix("+(").and_then(|own| own.strip_suffix(')')).unwrap_or(key);
        if matches!(tree.content, Content::Map(_)) && (name == &**key || tree.get(name).is_none()) {
            obscure_patched(tree.entry(name), patch, gap);
        }
    }
}
