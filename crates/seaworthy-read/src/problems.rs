//! Chooses the problems worth telling. A repository holds much that has nothing to do with a
//! cluster, and trouble there would bury the rest.

use rustc_hash::FxHashSet;
use seaworthy_model::{Cluster, DeploymentId, Estate};
use seaworthy_source::{Place, Problem, ReadError, Sources};
use seaworthy_terraform::Loader;

use crate::discover::{Survey, Traits};
use crate::terraform::{Purpose, purpose};
use crate::unit::Outcome;
use crate::{Missing, Request};

/// Text by which a file that cannot be parsed is still known to declare a cluster.
const CLUSTER_DECLARATIONS: [&str; 4] = [
    "\"azurerm_kubernetes_cluster\"",
    "\"aws_eks_cluster\"",
    "managedClusters@",
    "terraform-aws-modules/eks/aws\"",
];

pub(crate) fn of_configuration(sources: &Sources, survey: &Survey) -> Vec<Problem> {
    let config = &survey.config;
    let mut problems = Vec::new();
    for (path, root) in &config.settings.roots {
        let folder = config.resolve(path.get_ref());
        let is_no_folder = match sources.resolve(&folder) {
            Ok(real) => !sources.file_system().is_folder(&real),
            Err(error) => error != ReadError::Outside,
        };
        if is_no_folder {
            problems.extend(
                config.span(path).map(|span| Problem::at(span, "there is no such folder").fatal()),
            );
        }
        let listed = root
            .environments
            .values()
            .flat_map(|environment| environment.var_files.iter().flatten());
        let absent = listed.filter(|file| {
            let [beside, within] = [config.resolve(file.get_ref()), folder.join(file.get_ref())]
                .map(|path| sources.resolve(&path).err());
            beside
                .zip(within)
                .is_some_and(|errors| errors != (ReadError::Outside, ReadError::Outside))
        });
        problems.extend(absent.filter_map(|file| {
            Some(Problem::at(config.span(file)?, "there is no such file").fatal())
        }));
    }
    problems
}

/// Beside something that is checked, a named file that is passed over must not end in success.
pub(crate) fn of_unrecognised_files(survey: &Survey, estate: &Estate) -> Vec<Problem> {
    let is_alone = estate.checked_clusters().next().is_none() && estate.unbound.is_none();
    let all = survey.unrecognised.iter().cloned();
    all.map(|problem| if is_alone { problem } else { problem.fatal() }).collect()
}

/// A `--var` that no root knows is most likely misspelt.
pub(crate) fn of_flags(survey: &Survey, request: &Request) -> Vec<Problem> {
    let known = |name: &str| {
        survey
            .roots
            .iter()
            .any(|root| root.module.declares_variable(name) || root.module.uses_variable(name))
    };
    let stray = request.variables.iter().filter(|(name, _)| !known(name));
    stray
        .map(|(name, _)| {
            Problem::with_path(format!("<--var {name}>"), "sets a variable that no root declares")
        })
        .collect()
}

/// Those of the deployments that hold a checked cluster, or a network that one is in. Only a
/// cluster's own root can make a problem fatal.
pub(crate) fn of_deployments(
    estate: &Estate,
    outcomes: &[Outcome],
    all_checked: bool,
) -> Vec<Problem> {
    let (hosts, suppliers) = (hosts(estate), suppliers(estate));
    let no_lead = has_no_lead(&hosts, outcomes);
    let mut problems = Vec::new();
    let mut told = FxHashSet::default();
    for (index, outcome) in outcomes.iter().enumerate() {
        let id = DeploymentId(index);
        let checked = outcome.deployment.checked;
        let is_host = hosts.contains(&id)
            || (checked
                && outcome
                    .missing_modules
                    .iter()
                    .any(|module| purpose(module) == Purpose::Cluster));
        if is_host || suppliers.contains(&id) || (checked && (all_checked || no_lead)) {
            // The same stray variable stands in each environment's file.
            let fresh = outcome.problems.iter().filter(|problem| {
                !problem.message.ends_with("not declared")
                    || told.insert((&outcome.deployment.root, &problem.message))
            });
            problems.extend(
                fresh.map(|problem| Problem { fatal: problem.fatal && is_host, ..problem.clone() }),
            );
        }
    }
    problems
}

/// When there is nothing to check, a cluster that is written and never made needs explaining.
pub(crate) fn of_clusters_left_out(
    sources: &Sources,
    survey: &Survey,
    estate: &Estate,
    outcomes: &[Outcome],
) -> Vec<Problem> {
    if estate.checked_clusters().next().is_some() {
        return Vec::new();
    }
    let sound = outcomes.iter().filter(|own| own.deployment.checked && own.problems.is_empty());
    let sound: FxHashSet<_> = sound.map(|own| &own.deployment.root).collect();
    let roots = survey.roots.iter().filter(|root| root.traits.has(Traits::CONTROL_PLANE));
    let why = "declares a cluster, but `count` or `for_each` leaves it out; \
               give the variables that turn it on with --var or --var-file";
    (roots.filter(|root| sound.contains(&sources.display(root.folder()))))
        .map(|root| Problem::with_path(root.folder(), why))
        .collect()
}

/// A file in the named paths that cannot be parsed is always told of, since it may hide a cluster.
pub(crate) fn of_other_folders(loader: &Loader, survey: &Survey, told: &[Problem]) -> Vec<Problem> {
    let fatal_already: FxHashSet<_> =
        told.iter().filter(|problem| problem.fatal).map(|problem| &problem.place).collect();
    let mut problems = Vec::new();
    for module in survey.inside.iter().map(|folder| loader.module(folder)) {
        for problem in module
            .problems()
            .iter()
            .filter(|problem| problem.fatal && !fatal_already.contains(&problem.place))
        {
            let hides_cluster = match &problem.place {
                Place::Span(span) => {
                    let file = loader.sources().file(span.file());
                    CLUSTER_DECLARATIONS.iter().any(|sign| file.text().contains(sign))
                }
                Place::Path(path) => loader.sources().bytes(path).is_ok_and(|bytes| {
                    CLUSTER_DECLARATIONS
                        .iter()
                        .any(|sign| String::from_utf8_lossy(&bytes).contains(sign))
                }),
            };
            problems.push(Problem { fatal: hides_cluster, ..problem.clone() });
        }
    }
    problems
}

/// A module is missed in a cluster's root, where it may hold a cluster or a network that is
/// looked for, and wherever it is when no cluster was found at all.
pub(crate) fn missing_modules(
    estate: &Estate,
    outcomes: &[Outcome],
    all_checked: bool,
) -> Vec<Missing> {
    let hosts = hosts(estate);
    let network_wanted = estate.checked_clusters().any(|cluster| {
        !estate.network_of(cluster).is_ok_and(|id| estate[id].ranges.gap().is_none())
    });
    let no_lead = has_no_lead(&hosts, outcomes);
    let mut missing: Vec<Missing> = Vec::new();
    for (index, outcome) in outcomes.iter().enumerate() {
        let (id, checked) = (DeploymentId(index), outcome.deployment.checked);
        for module in &outcome.missing_modules {
            let may_hold =
                checked && !hosts.contains(&id) && (no_lead || purpose(module) == Purpose::Cluster);
            let matters = may_hold
                || hosts.contains(&id)
                || (checked && all_checked)
                || (network_wanted && purpose(module) == Purpose::Network);
            if !matters && !checked {
                continue;
            }
            let same = missing.iter().position(|known| known.module.label() == module.label());
            let at = same.unwrap_or_else(|| {
                missing.push(Missing {
                    module: module.clone(),
                    matters,
                    may_hold_cluster_of: Vec::new(),
                });
                missing.len() - 1
            });
            if matters && !missing[at].matters {
                missing[at] =
                    Missing { module: module.clone(), matters, may_hold_cluster_of: Vec::new() };
            }
            if may_hold && !missing[at].may_hold_cluster_of.contains(&id) {
                missing[at].may_hold_cluster_of.push(id);
            }
        }
    }
    missing
}

/// No cluster was found, and no missing module looks like one.
fn has_no_lead(hosts: &FxHashSet<DeploymentId>, outcomes: &[Outcome]) -> bool {
    let mut missing = outcomes.iter().flat_map(|outcome| &outcome.missing_modules);
    hosts.is_empty() && missing.all(|module| purpose(module) != Purpose::Cluster)
}

fn hosts(estate: &Estate) -> FxHashSet<DeploymentId> {
    estate.checked_clusters().filter_map(|cluster| cluster.subject.deployment).collect()
}

fn suppliers(estate: &Estate) -> FxHashSet<DeploymentId> {
    let subnets =
        estate.checked_clusters().flat_map(Cluster::subnets).filter_map(|link| link.known());
    subnets.filter_map(|id| estate[*id].subject.deployment).collect()
}
