//! `ValidatingAdmissionPolicy`, with its bindings and their parameters.

use std::cell::OnceCell;
use std::sync::{Arc, OnceLock};

use seaworthy_model::Gap;
use seaworthy_model::answer::{all, unless};
use seaworthy_model::kubernetes::{Object, Tree, selects};

use crate::defaults::{defaulted, is_typed};
use crate::envelope::envelope;
use crate::expression::{Inputs, Rules};
use crate::resources::match_resources;
use crate::{Action, Policy, PolicyKind, Read, Request, Review};

const GROUP: &str = "admissionregistration.k8s.io";

#[derive(Default)]
pub(crate) struct AdmissionPolicies<'a>(Vec<Binding<'a>>);

struct Binding<'a> {
    policy: Arc<Policy>,
    object: &'a Object,
    spec: &'a Tree,
    bound: Result<&'a Object, Gap>,
    rules: OnceLock<Result<Rules, Gap>>,
    /// The objects of the kind that the policy takes as its parameters, by their place.
    candidates: OnceLock<Vec<(usize, Tree)>>,
}

impl<'a> AdmissionPolicies<'a> {
    pub(crate) fn new(objects: &[(usize, &'a Object)]) -> Self {
        let bindings =
            objects.iter().filter(|(_, own)| own.is(GROUP, "ValidatingAdmissionPolicyBinding"));
        Self(bindings.filter_map(|(index, own)| Binding::new(*index, own, objects)).collect())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn review(&self, request: &Request<'_>, into: &mut Review) {
        // So that a policy can always be repaired, none applies to policies.
        if request.group == GROUP && request.kind.contains("AdmissionPolicy") {
            return;
        }
        let tree = OnceCell::new();
        for binding in &self.0 {
            let applies = binding.applies(request);
            if applies == Ok(false) {
                continue;
            }
            let action = binding.action();
            let answers = binding.judge(request, tree.get_or_init(|| envelope(request)));
            let answers = answers.unwrap_or_else(|gap| vec![Err(gap)]).into_iter();
            let worded = answers.map(|answer| Ok(binding.word(action.clone()?, &answer?)));
            into.record(request, &binding.policy, (&applies, &action), worded);
        }
    }
}

impl<'a> Binding<'a> {
    fn new(index: usize, object: &'a Object, others: &[(usize, &'a Object)]) -> Option<Self> {
        let spec = object.body.get("spec")?;
        let name = spec.text_at(&["policyName"]).map(Option::unwrap_or_default);
        let bound = name.clone().and_then(|name| {
            let is_it = |own: &&Object| own.is(GROUP, "ValidatingAdmissionPolicy") && own.subject.name == name;
            others.iter().map(|(_, own)| *own).rfind(is_it).ok_or_else(|| {
                Gap::needing(
                    format!("ValidatingAdmissionPolicy {name} is in no manifest"),
                    "the policies: also pass the output of `kubectl get validatingadmissionpolicies -o yaml`",
                )
            })
        });
        let name = name.unwrap_or(&object.subject.name).to_owned();
        let policy = Policy::of(PolicyKind::AdmissionPolicy, name, index, object);
        Some(Self {
            policy,
            object,
            spec,
            bound,
            rules: OnceLock::new(),
            candidates: OnceLock::new(),
        })
    }

    fn applies(&self, request: &Request<'_>) -> Result<bool, Gap> {
        let of_policy = self.bound.as_ref().map_err(Gap::clone).and_then(|bound| {
            let criteria = bound.body.at(&["spec", "matchConstraints"]);
            let holds = criteria.map_or(Ok(false), |own| match_resources(own, request));
            all([holds, unless(bound.subject.uncertainty.as_ref())])
        });
        if of_policy == Ok(false) {
            return of_policy;
        }
        let own =
            self.spec.get("matchResources").map_or(Ok(true), |own| match_resources(own, request));
        all([of_policy, own, unless(self.object.subject.uncertainty.as_ref())])
    }

    fn action(&self) -> Result<Action, Gap> {
        let actions = self.spec.texts_at(&["validationActions"])?;
        let known = [("Deny", Action::Deny), ("Warn", Action::Warn), ("Audit", Action::Audit)];
        known.into_iter().find(|(name, _)| actions.contains(name)).map(|own| own.1).ok_or_else(
            || Gap::malformed(format!("{} has no validationActions", self.object.subject.address)),
        )
    }

    fn judge(
        &self,
        request: &Request<'_>,
        envelope: &Tree,
    ) -> Result<Vec<Result<String, Gap>>, Gap> {
        let Some(spec) = self.bound.clone()?.body.get("spec") else { return Ok(Vec::new()) };
        let rules =
            self.rules.get_or_init(|| Rules::read(spec, &[])).as_ref().map_err(Gap::clone)?;
        let is_exact = request.has_known_defaults();
        let Some((kind, reference)) = spec.get("paramKind").zip(self.spec.get("paramRef")) else {
            return Ok(rules.judge(&Inputs { envelope, parameters: None, is_exact }));
        };
        let answers =
            self.parameters(kind, reference, request)?.into_iter().flat_map(|(object, body)| {
                let is_exact = is_exact && is_typed(object.group());
                rules.judge(&Inputs { envelope, parameters: Some(body), is_exact })
            });
        Ok(answers.collect())
    }

    /// That none is found proves nothing, since the cluster may have them.
    fn parameters<'r>(
        &'r self,
        kind: &Tree,
        reference: &Tree,
        request: &'r Request<'_>,
    ) -> Result<Vec<(&'r Object, &'r Tree)>, Gap> {
        let objects = &request.cluster.objects().known;
        let (api, kind) =
            (kind.text_at(&["apiVersion"])?, kind.text_at(&["kind"])?.unwrap_or_default());
        let candidates = self.candidates.get_or_init(|| {
            let is_of_kind =
                |own: &Object| own.kind == kind && Some(own.api_version.as_str()) == api;
            let all = objects.iter().enumerate().filter(|(_, own)| is_of_kind(own));
            all.map(|(index, own)| (index, defaulted(own))).collect()
        });
        let mut found = Vec::new();
        for (index, body) in candidates {
            let object = &objects[*index];
            if is_referred_to(object, reference, request)? {
                object.subject.uncertainty.clone().map_or(Ok(()), Err)?;
                found.push((object, body));
            }
        }
        Some(found).filter(|found| !found.is_empty()).ok_or_else(|| {
            Gap::needing(
                format!(
                    "the {kind} that {} takes its parameters from is in no manifest",
                    self.object.subject.address
                ),
                "the manifest that has it",
            )
        })
    }

    fn word(&self, action: Action, message: &str) -> String {
        let (policy, binding) = (&self.policy.name, &self.object.subject.name);
        let subject = format!("ValidatingAdmissionPolicy '{policy}' with binding '{binding}'");
        match action {
            Action::Deny => format!("{subject} denied request: {message}"),
            Action::Warn | Action::Audit => format!("Validation failed for {subject}: {message}"),
        }
    }
}

fn is_referred_to(object: &Object, reference: &Tree, request: &Request<'_>) -> Result<bool, Gap> {
    let is_named = match (reference.text_at(&["name"])?, reference.get("selector")) {
        (Some(name), _) => object.body.text_at(&["metadata", "name"])? == Some(name),
        (None, Some(selector)) => selects(selector, object.body.at(&["metadata", "labels"]))?,
        (None, None) => false,
    };
    // A custom kind may be in no namespace, so one that the manifest does not give says nothing.
    let is_placed =
        is_typed(object.group()) || object.body.at(&["metadata", "namespace"]).is_some();
    let Some(own) = object.namespace.as_ref().filter(|_| is_named && is_placed) else {
        return Ok(is_named);
    };
    let wanted = match (reference.text_at(&["namespace"])?, &request.namespace) {
        (Some(name), _) => name,
        (None, Some(namespace)) => namespace.name.clone()?,
        (None, None) => return Ok(false),
    };
    Ok(own.get()? == wanted)
}
