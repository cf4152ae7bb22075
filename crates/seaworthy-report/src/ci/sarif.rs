//! SARIF 2.1.0. Findings are results; problems and undecided checks are notifications.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use seaworthy_model::{Finding, Label, Report, Severity};
use seaworthy_source::Sources;
use serde_json::{Value, json};

use super::{RulePage, description, fingerprints, why_undecided};
use crate::location::Location;
use crate::{pretty, printable, problems};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

const IN_A_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn render(sources: &Sources, report: &Report, pages: &[RulePage]) -> String {
    let rules = pages.iter().map(|page| {
        json!({
            "id": page.name,
            "shortDescription": { "text": page.summary },
            "fullDescription": { "text": page.summary },
            "help": { "text": page.markdown, "markdown": page.markdown },
        })
    });
    let findings = report.verdicts.findings.iter().zip(fingerprints(report));
    let results =
        findings.map(|(finding, fingerprint)| result(sources, report, finding, &fingerprint));
    pretty(&json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "seaworthy",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules.collect::<Value>(),
            } },
            "columnKind": "unicodeCodePoints",
            "invocations": [{
                "executionSuccessful": !report.has_fatal_problem(),
                "toolExecutionNotifications": notifications(sources, report),
            }],
            "results": results.collect::<Value>(),
        }],
    }))
}

fn result(sources: &Sources, report: &Report, finding: &Finding, fingerprint: &str) -> Value {
    let related = finding.related.iter().zip(1..).map(|(label, id)| {
        let mut related = location(sources, label);
        related["id"] = json!(id);
        related
    });
    let mut primary = location(sources, &finding.location);
    primary["logicalLocations"] = json!([{ "fullyQualifiedName": finding.subject }]);
    json!({
        "ruleId": finding.rule,
        "level": match finding.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "note",
        },
        "message": message(&description(report, finding)),
        "locations": [primary],
        "relatedLocations": related.collect::<Value>(),
        "partialFingerprints": { "seaworthy/v1": fingerprint },
        "properties": { "environments": report.environments(&finding.deployments) },
    })
}

fn notifications(sources: &Sources, report: &Report) -> Value {
    let problems = problems::of(sources, report).into_iter().map(|problem| {
        json!({
            "level": if problem.fatal { "error" } else { "warning" },
            "message": message(&printable(&problem.message)),
            "locations": [{ "physicalLocation": physical(&problem.location) }],
        })
    });
    let undecided = report.verdicts.undecided.iter().map(|undecided| {
        let subject = printable(&undecided.subject);
        json!({
            "level": "note",
            "associatedRule": { "id": undecided.rule },
            "message": message(&format!("{subject} is undecided: {}", why_undecided(undecided))),
            "properties": { "environments": report.environments(&undecided.deployments) },
        })
    });
    problems.chain(undecided).collect()
}

fn location(sources: &Sources, label: &Label) -> Value {
    let mut place = physical(&Location::of(sources, label.span));
    let end = sources.file(label.span.file()).position(label.span.range().end);
    place["region"]["endLine"] = end.line.into();
    place["region"]["endColumn"] = end.column.into();
    let mut location = json!({ "physicalLocation": place });
    if !label.text.is_empty() {
        location["message"] = message(&printable(&label.text));
    }
    location
}

fn physical(place: &Location) -> Value {
    let uri = utf8_percent_encode(&place.file, IN_A_PATH).to_string();
    json!({
        "artifactLocation": { "uri": uri, "uriBaseId": "%SRCROOT%" },
        "region": { "startLine": place.line, "startColumn": place.column },
    })
}

/// Even in plain text, SARIF reads `{0}` as a placeholder and `[text](target)` as a link.
fn message(text: &str) -> Value {
    let mut text = text.replace('{', "{{").replace('}', "}}");
    if text.contains("](") {
        text = text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    }
    json!({ "text": text })
}
