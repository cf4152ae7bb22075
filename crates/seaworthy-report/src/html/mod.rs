//! `check --format html`: one file that loads nothing and runs no script.

mod addresses;
mod finding;
mod policies;
mod week;

use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use seaworthy_model::{Cluster, DeploymentId, Report, Severity, counted, listed};
use seaworthy_source::Sources;
use serde_json::{Value, json};

use crate::calendar::Calendar;
use crate::{inspect, printable, problems, text};

/// The windows are shown for a week from the calendar's `now`, which is a midnight.
pub fn render(
    sources: &Sources,
    report: &Report,
    calendar: &Calendar<'_>,
) -> Result<String, minijinja::Error> {
    let environments = report.environments(&report.examined());
    let classes = |deployments: &[DeploymentId]| -> Vec<_> {
        let names = report.environments(deployments);
        let indices =
            names.iter().filter_map(|name| environments.iter().position(|own| own == name));
        indices.map(|index| format!("in-{index}")).collect()
    };
    let verdicts = &report.verdicts;
    let findings = verdicts
        .findings
        .iter()
        .map(|own| finding::of(sources, report, own, &classes(&own.deployments)));
    let undecided = verdicts.undecided.iter().map(|own| {
        json!({
            "classes": classes(&own.deployments),
            "environments": listed(report.environments(&own.deployments)),
            "rule": own.rule,
            "subject": own.subject,
            "reason": own.gap.reason,
            "needs": own.gap.need.to_string(),
        })
    });
    let maps = addresses::Maps::of(&report.estate);
    let clusters = report.estate.checked_clusters().map(|cluster: &Cluster| {
        json!({
            "classes": classes(cluster.subject.deployment.as_slice()),
            "name": cluster.subject.name,
            "about": about(report, cluster),
            "tally": tally(report, cluster),
            "spaces": maps.spaces(cluster),
            "uses": maps.uses(cluster),
            "flows": inspect::flows::of(&report.estate, cluster),
            "admission": policies::table(report, cluster),
        })
    });
    let severities = [Severity::Error, Severity::Warning, Severity::Note]
        .map(|own| json!({ "name": own.to_string(), "count": report.count(own) }));
    let page = json!({
        "answer": answer(report),
        "verdict": text::verdict(report),
        "version": env!("CARGO_PKG_VERSION"),
        "environments": environments,
        "severities": severities,
        "findings": findings.collect::<Value>(),
        "undecided": undecided.collect::<Value>(),
        "problems": problems::of(sources, report),
        "clusters": clusters.collect::<Value>(),
        "week": week::of(calendar, &classes),
    });
    let mut templates = Environment::new();
    templates.set_undefined_behavior(UndefinedBehavior::Strict);
    // The names end in `.html`, which is what turns escaping on.
    templates.add_template("page.html", include_str!("page.html"))?;
    templates.add_template("cluster.html", include_str!("cluster.html"))?;
    templates.add_template("week.html", include_str!("week.html"))?;
    templates.add_template("page.css", include_str!("page.css"))?;
    Ok(templates.get_template("page.html")?.render(Serde(&visible(page)))? + "\n")
}

fn answer(report: &Report) -> Value {
    let (kind, words) = if report.has_fatal_problem() {
        ("error", "An input cannot be read")
    } else if report.count(Severity::Error) > 0 {
        ("error", "It will not work")
    } else if report.count(Severity::Warning) > 0 {
        ("warning", "No errors, but there are warnings")
    } else if report.verdicts.held.is_empty() {
        ("note", "Nothing could be decided")
    } else {
        ("open", "No fault was found")
    };
    json!({ "kind": kind, "words": words })
}

fn about(report: &Report, cluster: &Cluster) -> String {
    let deployment = cluster.subject.deployment.map(|id| &report.estate[id]);
    let place = deployment.into_iter().flat_map(|own| [own.environment.clone(), own.root.clone()]);
    let place = place.filter(|name| !["default", "."].contains(&name.as_str()));
    [cluster.service().to_uppercase()].into_iter().chain(place).collect::<Vec<_>>().join(" · ")
}

/// The findings of each severity, and the undecided checks, of a cluster's deployment.
fn tally(report: &Report, cluster: &Cluster) -> Value {
    let is_its =
        |own: &[DeploymentId]| cluster.subject.deployment.is_some_and(|id| own.contains(&id));
    let findings = || report.verdicts.findings.iter().filter(|own| is_its(&own.deployments));
    let found = [Severity::Error, Severity::Warning].map(|severity| {
        let count = findings().filter(|own| own.severity == severity).count();
        (severity.to_string(), count, counted(count, &severity.to_string()))
    });
    let open = report.verdicts.undecided.iter().filter(|own| is_its(&own.deployments)).count();
    let all = found.into_iter().chain([("undecided".into(), open, format!("{open} undecided"))]);
    all.filter(|(_, count, _)| *count > 0)
        .map(|(kind, _, words)| json!({ "kind": kind, "words": words }))
        .collect()
}

/// Every string with its control characters written out, and every number as a string, since a
/// template only prints them.
fn visible(value: Value) -> Value {
    match value {
        Value::String(text) => printable(&text).into(),
        Value::Number(number) => number.to_string().into(),
        Value::Array(items) => items.into_iter().map(visible).collect(),
        Value::Object(members) => {
            members.into_iter().map(|(key, own)| (key, visible(own))).collect()
        }
        other => other,
    }
}

/// For a style: how much of `whole` a part is.
fn percent(part: u64, whole: u64) -> String {
    let hundredths = u128::from(part.min(whole)) * 10_000 / u128::from(whole.max(1));
    format!("{}.{:02}%", hundredths / 100, hundredths % 100)
}
