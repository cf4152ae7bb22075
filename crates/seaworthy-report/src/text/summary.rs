//! What was checked, and what came of it.

use indexmap::{IndexMap, IndexSet};
use seaworthy_model::{Deployment, Report, Severity, counted, listed};

use super::{Detail, undecided};

const MAX_ROOTS: usize = 8;

/// Beyond this, a root's environments are named on one line instead of one each.
const MAX_ENVIRONMENT_LINES: usize = 4;

pub(super) fn lines(report: &Report, detail: Detail) -> Vec<String> {
    let estate = &report.estate;
    if let Some(unbound) = &estate.unbound {
        let objects = counted(unbound.manifests.objects.known.len(), "object");
        let heading =
            format!("Checked {objects} against the policies among them; no cluster was found.");
        return [heading].into_iter().chain(tally(report)).collect();
    }
    let hosts = estate.checked_clusters().filter_map(|cluster| cluster.subject.deployment);
    let (host_roots, environments): (IndexSet<_>, IndexSet<_>) =
        hosts.map(|id| (&estate[id].root, &estate[id].environment)).unzip();
    let examined = report.examined().into_iter().map(|id| &estate[id]);
    let examined: Vec<_> =
        examined.filter(|own| host_roots.is_empty() || host_roots.contains(&own.root)).collect();
    let clusters = estate.checked_clusters().count();
    let heading = if clusters > 0 {
        let environments = counted(environments.len(), "environment");
        format!("Checked {} in {environments}:", counted(clusters, "cluster"))
    } else if examined.is_empty() {
        return vec!["Nothing to check: no AKS or EKS cluster was found.".into()];
    } else {
        "Nothing to check: no cluster was found, but a module that is not installed may hold one in:"
            .into()
    };
    let mut by_root: IndexMap<_, Vec<_>> = IndexMap::new();
    for deployment in &examined {
        by_root.entry(&deployment.root).or_default().push(*deployment);
    }
    let roots =
        by_root.into_iter().flat_map(|(root, deployments)| root_lines(root, &deployments, detail));
    let assumptions: IndexSet<_> =
        examined.iter().flat_map(|deployment| &deployment.assumptions).collect();

    let mut lines = vec![heading];
    lines.extend(detail.abridge(&roots.collect::<Vec<_>>(), MAX_ROOTS, "  "));
    lines.extend(assumptions.iter().map(|assumption| format!("Assumed: {assumption}.")));
    if clusters > 0 {
        lines.extend(tally(report));
    }
    lines
}

fn root_lines(root: &str, deployments: &[&Deployment], detail: Detail) -> Vec<String> {
    let mut deployments = deployments.to_vec();
    deployments.sort_by_key(|deployment| deployment.stage);
    let place = if root == "." { String::new() } else { format!("{root}: ") };
    let inputs = |deployment: &Deployment| {
        let workspace = deployment.workspace.iter().map(|name| format!("workspace {name}"));
        deployment.variable_files.iter().cloned().chain(workspace).collect::<Vec<_>>()
    };
    let same_files =
        deployments.windows(2).all(|pair| pair[0].variable_files == pair[1].variable_files);
    if detail == Detail::Brief
        && deployments.len() > if same_files { 1 } else { MAX_ENVIRONMENT_LINES }
    {
        let names: Vec<_> =
            deployments.iter().map(|deployment| deployment.environment.as_str()).collect();
        let files = deployments.iter().flat_map(|own| {
            own.variable_files.iter().map(|file| {
                if same_files { file.clone() } else { generalised(file, &own.environment) }
            })
        });
        let workspaces =
            deployments.iter().any(|own| own.workspace.is_some()).then(|| "workspaces".to_owned());
        let inputs: IndexSet<_> = workspaces.into_iter().chain(files).collect();
        return vec![format!(
            "  {place}{}{}",
            names.join(", "),
            parenthesised(&Vec::from_iter(inputs))
        )];
    }
    deployments
        .iter()
        .map(|own| format!("  {place}{}{}", own.environment, parenthesised(&inputs(own))))
        .collect()
}

/// A file's path with `*` for the environment's name.
fn generalised(file: &str, environment: &str) -> String {
    file.rsplit_once(environment)
        .map_or_else(|| file.to_owned(), |(before, after)| format!("{before}*{after}"))
}

fn parenthesised(items: &[String]) -> String {
    if items.is_empty() { String::new() } else { format!(" ({})", items.join(", ")) }
}

/// The whole result in one line, which has no text from the input.
pub(crate) fn verdict(report: &Report) -> String {
    if report.has_fatal_problem() {
        return format!("An input cannot be read. {}", counts(report));
    }
    let verdicts = &report.verdicts;
    let checks = verdicts.findings.len() + verdicts.undecided.len() + verdicts.held.len();
    if checks + report.ignored.len() == 0 { "Nothing to check.".into() } else { counts(report) }
}

fn counts(report: &Report) -> String {
    let verdicts = &report.verdicts;
    let held: usize = verdicts.held.iter().map(|(_, deployments)| deployments.len()).sum();
    let severities = [Severity::Error, Severity::Warning, Severity::Note]
        .map(|severity| (report.count(severity), severity));
    let findings: Vec<_> = severities
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, severity)| counted(*count, &severity.to_string()))
        .collect();
    let parts = [
        Some(if findings.is_empty() { "No findings".into() } else { listed(&findings) }),
        Some(format!("{} {}", counted(held, "check"), if held == 1 { "holds" } else { "hold" })),
        Some(format!("{} undecided", undecided::checks(&verdicts.undecided))),
        (!report.ignored.is_empty()).then(|| format!("{} ignored", report.ignored.len())),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("; ") + "."
}

fn tally(report: &Report) -> Vec<String> {
    let rules: IndexSet<_> = report.verdicts.held.iter().map(|(rule, _)| rule).collect();
    let caveat = match rules.len() {
        0 => "Nothing could be decided.".into(),
        count => format!(
            "That covers {}. It is no promise that the apply succeeds.",
            counted(count, "rule")
        ),
    };
    [counts(report)]
        .into_iter()
        .chain(report.verdicts.findings.is_empty().then_some(caveat))
        .collect()
}
