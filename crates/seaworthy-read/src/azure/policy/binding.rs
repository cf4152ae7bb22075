//! Gives each cluster the assignments that reach it, from whichever root.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use seaworthy_model::access::Scope;
use seaworthy_model::answer::{Answer, all, any};
use seaworthy_model::azure_policy::{
    Assignment, AzurePolicy, Definition, Exemption, Override, Safeguards, Spelling,
};
use seaworthy_model::{DeploymentId, Estate, Gap, Listing, Platform, Subject};
use seaworthy_source::Problem;

use super::assignments::{DeclaredAssignment, DeclaredExemption};
use super::clusters::Target;
use super::definitions::Library;
use super::reach::{Place, Selectors};
use super::{Declared, hierarchy, stated};
use crate::Request;
use crate::config::Config;
use crate::discover::DEFAULT;

/// The built-in definition that switches the add-on on, by its GUID and by its display name.
const DEPLOYS_ADD_ON: [&str; 2] = [
    "a8eff44f-8c92-45c3-a3fb-9880802d67a7",
    "deploy azure policy add-on to azure kubernetes service clusters",
];

const SAME_SUBSCRIPTION: &str = "the assignment's root is applied to the cluster's subscription";

struct Binding<'a> {
    estate: &'a Estate,
    config: &'a Config,
    declared: &'a Declared,
    target: &'a Target,
    home: DeploymentId,
    /// The management groups that are known to hold the cluster.
    groups: Vec<String>,
    /// Each pipeline with each of its environments.
    stages: &'a FxHashSet<(&'a str, &'a str)>,
}

pub(crate) fn bind(
    estate: &mut Estate,
    declared: &Declared,
    config: &Config,
    request: &Request,
) -> Vec<Problem> {
    let mut problems = Vec::new();
    if request.has_all_environments() {
        problems.extend(stated::misspelt_environments(config, estate));
    }
    let versions = stated::versions(config, &mut problems);
    let stated = config.settings.azure_policy.management_groups.as_deref().unwrap_or_default();
    let stages = estate.deployments.iter().map(|own| (&*own.pipeline, &*own.environment)).collect();
    let clusters = estate.clusters.iter().enumerate().rev();
    let places: FxHashMap<_, _> =
        clusters.map(|(at, own)| ((own.subject.deployment, &own.subject.address), at)).collect();
    let policies = declared.targets.par_iter().filter_map(|target| {
        let home = target.subject.deployment?;
        let at = *places.get(&(Some(home), &target.subject.address))?;
        let groups = hierarchy::above(&declared.groups, target.scope.as_ref().ok(), stated);
        Some((
            at,
            Binding { estate, config, declared, target, home, groups, stages: &stages }.policy(),
        ))
    });
    for (at, policy) in policies.collect::<Vec<_>>() {
        if let Platform::Aks(aks) = &mut estate.clusters[at].platform {
            aks.policy =
                policy.map(|own| Arc::new(AzurePolicy { versions: versions.clone(), ..own }));
        }
    }
    problems
}

impl Binding<'_> {
    fn policy(&self) -> Option<AzurePolicy> {
        let declared = self.declared.assignments.iter().filter_map(|own| self.assignment(own));
        let stated =
            self.config.settings.azure_policy.assignments.as_ref().filter(|_| !self.is_live());
        let inherited = stated.into_iter().flatten();
        let inherited = inherited.filter(|own| own.is_in(&self.estate[self.home].environment));
        let inherited = inherited.filter_map(|own| own.read(self.config, &self.library()));
        let known: Vec<_> = declared.chain(inherited).collect();

        let mut add_on = self.target.add_on.clone();
        if add_on.known() == Some(&false) {
            let installer = known.iter().filter(|_| !self.is_live()).find(|own| {
                matches!(own.definition.known(), Some(Definition::BuiltIn(name)) if DEPLOYS_ADD_ON.contains(&name.as_str()))
            })?;
            let reason = format!("{} may switch the policy add-on on", installer.subject.address);
            add_on.value = Err(Gap::needing(reason, "azure_policy_enabled = true, or a snapshot"));
        }
        let safeguards = self.safeguards();
        let is_unexplained =
            known.is_empty() && safeguards.is_none() && stated.is_none() && !self.is_live();
        let unexplained = || {
            Gap::needing(
                "the policy add-on is on, and no assignment in these files reaches the cluster",
                "the inherited assignments, under [[azure_policy.assignments]] in seaworthy.toml, or `assignments = []`",
            )
        };
        let unseen = self.declared.gaps.iter().find(|(own, _)| *own == self.home);
        let more = unseen.map(|(_, gap)| gap.clone()).or_else(|| is_unexplained.then(unexplained));
        Some(AzurePolicy {
            add_on,
            assignments: Listing { known, more },
            safeguards,
            versions: Vec::new(),
        })
    }

    fn assignment(&self, declared: &DeclaredAssignment) -> Option<Assignment> {
        let lies_in_it = Some(self.lies_in(&declared.place)).filter(|own| *own != Ok(false))?;
        let excluded = declared.not_scopes.known.iter().map(|place| self.lies_in(place));
        let excluded = any(excluded.chain(declared.not_scopes.more.clone().map(Err)));
        let reaches = [lies_in_it, excluded.map(|own| !own), self.is_selected(&declared.selectors)];
        let mut subject = self.reaching(&declared.subject, all(reaches))?;
        if subject.deployment != Some(self.home) && !self.is_named_by(&declared.place) {
            subject.origin.assumption = Some(SAME_SUBSCRIPTION);
        }
        let overrides = declared.overrides.known.iter().filter_map(|(setting, selectors)| {
            let members = selectors.as_ref().map_err(Gap::clone).and_then(|own| {
                Ok(own.select_cluster_in(&self.target.location)?.then(|| own.members()))
            });
            Some(Override { setting: setting.clone(), members: members.transpose()? })
        });
        let exemptions = self.declared.exemptions.iter();
        Some(Assignment {
            spelling: if self.is_live() { Spelling::Live } else { declared.spelling },
            scope: declared.place.scope.clone().ok().filter(|_| !declared.place.is_sensitive),
            definition: self.library().resolve(&declared.definition, &subject),
            version: declared.version.clone(),
            parameters: declared.parameters.clone(),
            enforced: declared.enforced.clone(),
            overrides: Listing {
                known: overrides.collect(),
                more: declared.overrides.more.clone(),
            },
            has_overrides_by_location: (declared.overrides.known.iter())
                .any(|(_, own)| own.as_ref().is_ok_and(Selectors::name_a_location)),
            exemptions: exemptions.filter_map(|own| self.exemption(own, &declared.keys)).collect(),
            subject,
        })
    }

    fn exemption(&self, declared: &DeclaredExemption, assignment: &[String]) -> Option<Exemption> {
        let names =
            |keys: &[String]| declared.assignment.as_ref().is_some_and(|own| keys.contains(own));
        let is_of_another = || self.declared.assignments.iter().any(|own| names(&own.keys));
        let is_its_own = match &declared.doubt {
            Some(gap) if !is_of_another() => Err(gap.clone()),
            _ => Ok(names(assignment)),
        };
        let lasts = declared.expires.as_ref().map_or(Ok(true), |expiry| {
            let unknown =
                || Gap::needing("an exemption expires, and the time is not known", "the time");
            Ok(*expiry.get()? > self.estate.now.ok_or_else(unknown)?)
        });
        let applies = [
            is_its_own,
            lasts,
            self.lies_in(&declared.place),
            self.is_selected(&declared.selectors),
        ];
        let subject = self.reaching(&declared.subject, all(applies))?;
        Some(Exemption { subject, members: declared.members.clone() })
    }

    fn safeguards(&self) -> Option<Safeguards> {
        let declared = self.declared.safeguards.iter().find_map(|own| {
            let covers = own.cluster.clone().and_then(|cluster| self.is_within(&cluster));
            let subject = self.reaching(&own.safeguards.subject, covers)?;
            Some(Safeguards { subject, ..own.safeguards.clone() })
        });
        let mut safeguards = declared.or_else(|| self.target.safeguards.clone())?;
        if self.is_live() {
            safeguards.spelling = Spelling::Live;
        }
        Some(safeguards)
    }

    /// The subject, with the reason why it may not reach the cluster; nothing when it does not.
    fn reaching(&self, subject: &Subject, reaches: Answer) -> Option<Subject> {
        let doubt = all([self.shares_an_environment(subject.deployment?), reaches]);
        let uncertainty = subject.uncertainty.clone().or(doubt.clone().err());
        (doubt != Ok(false)).then(|| Subject { uncertainty, ..subject.clone() })
    }

    /// Whether what another deployment declares is there when the cluster's is applied.
    fn shares_an_environment(&self, other: DeploymentId) -> Answer {
        let (ours, theirs) = (&self.estate[self.home], &self.estate[other]);
        if other == self.home {
            return Ok(true);
        }
        if ours.pipeline == theirs.pipeline || self.is_live() || theirs.live.is_some() {
            return Ok(false);
        }
        match theirs.environment.as_str() {
            own if own == ours.environment || own == DEFAULT => Ok(true),
            _ if self.stages.contains(&(&*theirs.pipeline, &*ours.environment)) => Ok(false),
            own => Err(Gap::needing(
                format!(
                    "the policies of {} in {own} may be meant for another cluster",
                    theirs.root
                ),
                "environments of the same name in both roots",
            )),
        }
    }

    fn lies_in(&self, place: &Place) -> Answer {
        if !place.is_management_group {
            return self.is_within(place.scope.as_ref().map_err(Gap::clone)?);
        }
        let is_above = place.key.as_ref().is_some_and(|key| self.groups.contains(key));
        if is_above || self.is_live() {
            return Ok(true);
        }
        let name = place.scope.as_ref().ok().and_then(Scope::name);
        let are_all_stated = self.config.settings.azure_policy.management_groups.is_some();
        if are_all_stated && name.is_some_and(|name| name.gap().is_none()) {
            return Ok(false);
        }
        Err(Gap::needing(
            "a policy is assigned to a management group, which may or may not hold the cluster",
            "the groups above the cluster, as azure_policy.management_groups in seaworthy.toml",
        ))
    }

    fn is_within(&self, scope: &Scope) -> Answer {
        scope.covers(self.target.scope.as_ref().map_err(Gap::clone)?)
    }

    /// Whether a scope is more than some subscription, which two roots need not mean alike.
    fn is_named_by(&self, place: &Place) -> bool {
        let is_known = |scope: &Result<Scope, Gap>| matches!(scope, Ok(Scope::Path(parts)) if parts.get(1).is_some_and(|own| own.gap().is_none()));
        let is_subscription =
            place.scope.as_ref().is_ok_and(|own| own.kind() == Some("subscriptions"));
        !is_subscription || (is_known(&place.scope) && is_known(&self.target.scope))
    }

    fn is_selected(&self, selectors: &Result<Vec<Selectors>, Gap>) -> Answer {
        let selectors = selectors.as_ref().map_err(Gap::clone)?;
        let each = selectors.iter().map(|own| own.select_cluster_in(&self.target.location));
        if selectors.is_empty() { Ok(true) } else { any(each) }
    }

    /// A snapshot lists exactly the assignments that reach its cluster.
    fn is_live(&self) -> bool {
        self.estate[self.home].live.is_some()
    }

    fn library(&self) -> Library<'_> {
        Library { estate: self.estate, definitions: &self.declared.definitions }
    }
}
