//! From an assignment to the constraints that the add-on would make of it.

use std::sync::Arc;

use seaworthy_model::azure_policy::{Assignment, AzurePolicy, CustomSet, Definition, Spelling};
use seaworthy_model::kubernetes::Tree;
use seaworthy_model::{Fact, Gap, listed};
use seaworthy_source::{closest, did_you_mean};

use super::catalog::initiatives::Initiative;
use super::catalog::{self, Entry};
use super::constraint::{Constraint, Judge, Source};
use super::draft::{Draft, Use};
use super::parameters::{Values, member, of_catalog, passed_on};
use super::{built_in, custom};
use crate::Edit;

/// Parameters that only the definitions for Kubernetes have.
const TELLING_WORDS: [&str; 3] = ["namespace", "kubernetes", "excludedimages"];

/// Words in the parameters of definitions about Azure resources.
const RESOURCE_WORDS: [&str; 8] = [
    "diagnostic",
    "location",
    "loganalytics",
    "resourcetype",
    "retention",
    "sku",
    "tagname",
    "workspace",
];

pub(super) struct Compiler<'c> {
    pub(super) policy: &'c AzurePolicy,
    pub(super) assignment: &'c Assignment,
    pub(super) source: Source,
    pub(super) constraints: &'c mut Vec<Arc<Constraint>>,
}

impl Compiler<'_> {
    pub(super) fn compile(&mut self) {
        let Assignment { definition, parameters, version, .. } = self.assignment;
        if let Some(gap) = self.misspelt_parameter() {
            let used =
                Use { reference: None, version: None, given: parameters.clone(), passed: None };
            let judge = match built_in_entry(definition) {
                Some(Entry::Mutator(_)) => Judge::UnknownMutation(gap),
                _ => Judge::Unknown(gap),
            };
            return self.add(Draft::unknown(judge, parameters), &used);
        }
        match (definition.known(), built_in_entry(definition)) {
            (Some(Definition::Set(set)), _) => self.custom_set(set),
            (_, Some(Entry::Initiative(initiative))) => self.initiative(initiative),
            _ => {
                let version = version.as_ref().map(|major| major.value.clone());
                let used =
                    Use { reference: None, version, given: parameters.clone(), passed: None };
                self.definition(definition, &used);
            }
        }
    }

    /// Azure refuses a parameter that it does not know, but it never sees a stated assignment.
    fn misspelt_parameter(&self) -> Option<Gap> {
        let Assignment { spelling: Spelling::Stated, definition, parameters, subject, .. } =
            self.assignment
        else {
            return None;
        };
        let declared: Vec<_> = match built_in_entry(definition)? {
            Entry::Definition(own) => {
                let each = own.editions.iter().map(|edition| built_in::declared_json(own, edition));
                each.flatten().map(|(name, _)| name).collect()
            }
            // Initiatives have parameters for other resources too, which the catalog lacks.
            _ => ["effect", "excludedNamespaces", "namespaces"].map(str::to_owned).into(),
        };
        parameters.members().ok()?.iter().find_map(|(name, _)| {
            let is_declared = declared.iter().any(|own| own.eq_ignore_ascii_case(name));
            let meant =
                closest(name, declared.iter().map(String::as_str)).filter(|_| !is_declared)?;
            let reason =
                format!("{} has no parameter {name}; did you mean `{meant}`?", subject.address);
            Some(Gap::needing(reason, "the parameter's name as the definition has it"))
        })
    }

    fn initiative(&mut self, initiative: &Initiative) {
        let given = &self.assignment.parameters;
        let defaults = of_catalog(initiative.defaults, given.span);
        let values = Values { given, defaults: &defaults, owner: initiative.title };
        for own in initiative.members {
            let passed = initiative.passed_to(own);
            let mut given = of_catalog(own.fixed, given.span);
            for (inner, outer) in &passed {
                if let Some(value) = values.get(outer) {
                    given.insert(inner, value.clone());
                }
            }
            let used = Use {
                reference: Some(own.reference),
                version: Some(Ok(own.major)),
                given,
                passed: Some(passed),
            };
            self.add(built_in::draft(self, own.definition, &used), &used);
        }
    }

    fn custom_set(&mut self, set: &CustomSet) {
        let values = Values {
            given: &self.assignment.parameters,
            defaults: &set.defaults,
            owner: &set.subject.address,
        };
        for own in &set.members.known {
            let written = own.parameters.members().unwrap_or_default().iter();
            let used = Use {
                reference: own.reference.as_deref(),
                version: own.version.as_ref().map(|major| major.value.clone()),
                given: values.evaluated(&own.parameters),
                passed: Some(
                    written
                        .filter_map(|(name, value)| Some((&**name, passed_on(value)?)))
                        .collect(),
                ),
            };
            self.definition(&own.definition, &used);
        }
        if let Some(gap) = &set.members.more {
            let used = Use {
                reference: None,
                version: None,
                given: values.given.clone(),
                passed: Some(Vec::new()),
            };
            self.add(opaque(gap.clone(), &used.given), &used);
        }
    }

    fn definition(&mut self, definition: &Fact<Definition>, used: &Use<'_>) {
        let draft = match (definition.get(), built_in_entry(definition)) {
            (_, Some(Entry::Definition(own))) => built_in::draft(self, own, used),
            (_, Some(Entry::Mutator(own))) => built_in::draft_of_mutator(own, used),
            (Ok(Definition::Custom(own)), _) => match custom::draft(own, used) {
                Some(draft) => draft,
                None => return,
            },
            (Ok(Definition::BuiltIn(name)), _) => match self.why_it_may_matter(name, &used.given) {
                Some(gap) => opaque(gap, &used.given),
                None => return,
            },
            (Ok(Definition::Set(_) | Definition::Unrelated), _) => return,
            (Err(gap), _) => opaque(gap, &used.given),
        };
        self.add(draft, used);
    }

    /// Of Azure's thousands of definitions, the catalog has those for Kubernetes.
    fn why_it_may_matter(&self, name: &str, given: &Tree) -> Option<Gap> {
        let subject = &self.assignment.subject.address;
        if self.assignment.spelling == Spelling::Stated {
            let names: Vec<_> =
                catalog::entries().flat_map(|(own, _)| own.map(str::to_lowercase)).collect();
            let hint = did_you_mean(name, names.iter().map(String::as_str));
            let reason = format!("{subject} names no built-in definition for Kubernetes{hint}");
            return Some(Gap::needing(
                reason,
                "its GUID or display name, or the root that declares it",
            ));
        }
        let is_for_kubernetes = has_parameter(given, is_telling);
        let has_any_effect = member(given, "effect").is_some_and(|own| own.gap().is_some());
        let what = if has_value(given, "mutate") || (is_for_kubernetes && has_any_effect) {
            "change"
        } else if is_for_kubernetes && has_value(given, "deny") {
            "deny"
        } else {
            return None;
        };
        let reason = format!(
            "{subject} may {what} pods with a built-in policy that this version does not know"
        );
        Some(Gap::needing(
            reason,
            "a snapshot with the cluster's constraints, or a newer seaworthy",
        ))
    }

    fn add(&mut self, draft: Draft, used: &Use<'_>) {
        let remark = self.stray_exclusions(used);
        let constraint = draft.finish(self, used).map(|own| Constraint { remark, ..own });
        self.constraints.extend(constraint.map(Arc::new));
    }

    /// People pass exclusions to initiatives that have none.
    fn stray_exclusions(&self, used: &Use<'_>) -> Option<String> {
        let passed = used.passed.as_ref()?;
        let given = &self.assignment.parameters;
        let stray: Vec<_> = ["excludedContainers", "excludedImages"]
            .into_iter()
            .filter(|name| given.gap().is_none() && member(given, name).is_some())
            .filter(|name| !passed.iter().any(|(_, outer)| outer.eq_ignore_ascii_case(name)))
            .collect();
        let member = used.reference.unwrap_or("this definition");
        (!stray.is_empty())
            .then(|| format!("the initiative does not pass {} on to {member}", listed(stray)))
    }
}

/// A definition that cannot be told may be a mutation, unless its parameters show what it is about.
fn opaque(gap: Gap, given: &Tree) -> Draft {
    let is_about_resources = has_parameter(given, |name| has_word(name, &RESOURCE_WORDS))
        && !has_parameter(given, is_telling)
        && !has_value(given, "mutate");
    Draft::unknown(if is_about_resources { Judge::Unknown(gap) } else { Judge::Opaque(gap) }, given)
}

fn is_telling(name: &str) -> bool {
    has_word(name, &TELLING_WORDS) || catalog::entries().any(|([guid, _], _)| name.contains(guid))
}

fn has_word(name: &str, words: &[&str]) -> bool {
    words.iter().any(|word| name.contains(word))
}

fn has_parameter(given: &Tree, is_wanted: impl Fn(&str) -> bool) -> bool {
    given.members().unwrap_or_default().iter().any(|(name, _)| is_wanted(&name.to_lowercase()))
}

fn has_value(given: &Tree, wanted: &str) -> bool {
    let mut texts = given.members().unwrap_or_default().iter().map(|(_, value)| value.text());
    texts.any(|own| matches!(own, Ok(Some(text)) if text.eq_ignore_ascii_case(wanted)))
}

pub(super) fn built_in_entry(definition: &Fact<Definition>) -> Option<Entry> {
    if let Definition::BuiltIn(name) = definition.known()? { catalog::find(name) } else { None }
}
