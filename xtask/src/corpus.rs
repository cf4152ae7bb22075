//! Checks a folder of repositories, and says what changed since the run before.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::workspace;

const TOP_REASONS: usize = 3;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// A folder with one repository in each of its subfolders
    folder: PathBuf,

    /// The module cache to check with
    #[arg(long, value_name = "DIR")]
    module_cache: Option<PathBuf>,

    /// Where the earlier run is read from, and this one is kept [default: target/corpus.json]
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,

    /// The program to run [default: `SEAWORTHY_PROGRAM`, or else a fresh debug build]
    #[arg(long, value_name = "FILE")]
    program: Option<PathBuf>,
}

#[derive(Default, Deserialize, Serialize)]
struct Summary {
    roots: usize,
    clusters: usize,
    /// Errors and warnings, one line each.
    findings: BTreeSet<String>,
    all: Share,
    addresses: Share,
    reasons: BTreeMap<String, usize>,
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq, Serialize)]
struct Share {
    decided: usize,
    undecided: usize,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let program = match &options.program {
        Some(named) => std::path::absolute(named)?,
        None => workspace::seaworthy()?,
    };
    let record = options.record.clone().unwrap_or_else(|| workspace::path("target/corpus.json"));
    let earlier: BTreeMap<String, Summary> = match fs::read(&record) {
        Ok(bytes) => serde_json::from_slice(&bytes)
            .with_context(|| format!("{} is not a record", record.display()))?,
        Err(_) => BTreeMap::new(),
    };
    let mut now = BTreeMap::new();
    for repository in workspace::list(&options.folder)?.into_iter().filter(|path| path.is_dir()) {
        let name = repository.strip_prefix(&options.folder)?.display().to_string();
        let report = check(&program, &repository, options).with_context(|| format!("in {name}"))?;
        let summary = Summary::of(&report);
        println!("{name}\n{}", summary.lines(earlier.get(&name)).join("\n"));
        now.insert(name, summary);
    }
    let total = |share: fn(&Summary) -> Share| {
        now.values().map(share).fold(Share::default(), Share::plus).percent()
    };
    println!(
        "\nin all, {} of the checks are decided, and {} of those on addresses",
        total(|own| own.all),
        total(|own| own.addresses)
    );
    Ok(fs::write(record, serde_json::to_vec_pretty(&now)?)?)
}

fn check(program: &Path, repository: &Path, options: &Options) -> Result<Value> {
    let mut command = Command::new(program);
    command.current_dir(repository).args(["check", "--format", "json"]);
    if let Some(cache) = &options.module_cache {
        command.arg("--module-cache").arg(std::path::absolute(cache)?);
    }
    let output = command.output()?;
    ensure!(
        matches!(output.status.code(), Some(0..=3)),
        "seaworthy crashed:\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(serde_json::from_slice(&output.stdout)?)
}

impl Summary {
    fn of(report: &Value) -> Self {
        let list = |key: &str| report[key].as_array().into_iter().flatten();
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let mut summary = Self {
            roots: list("clusters")
                .map(|cluster| text(&cluster["root"]))
                .collect::<BTreeSet<_>>()
                .len(),
            clusters: list("clusters").count(),
            ..Self::default()
        };
        let environments = |entry: &Value| entry["environments"].as_array().map_or(0, Vec::len);
        for held in list("held") {
            let checks = held["checks"].as_u64().and_then(|count| usize::try_from(count).ok());
            summary.count(held, Share { decided: checks.unwrap_or_default(), undecided: 0 });
        }
        for finding in list("findings") {
            summary.count(finding, Share { decided: environments(finding), undecided: 0 });
            let [severity, rule, message] =
                ["severity", "rule", "message"].map(|key| text(&finding[key]));
            let place = &finding["location"];
            let line =
                format!("{severity}[{rule}] {}:{}: {message}", text(&place["file"]), place["line"]);
            summary.findings.extend((severity != "note").then_some(line));
        }
        for entry in list("undecided") {
            summary.count(entry, Share { decided: 0, undecided: environments(entry) });
            *summary.reasons.entry(text(&entry["reason"])).or_default() += environments(entry);
        }
        summary
    }

    fn count(&mut self, entry: &Value, share: Share) {
        let mut address_rules = seaworthy_rules::TOPICS
            .iter()
            .filter(|topic| topic.title == "Addresses")
            .flat_map(|topic| topic.rules);
        self.all = self.all.plus(share);
        if address_rules.any(|rule| entry["rule"] == rule.name) {
            self.addresses = self.addresses.plus(share);
        }
    }

    fn lines(&self, earlier: Option<&Self>) -> Vec<String> {
        let mut reasons: Vec<_> = self.reasons.iter().collect();
        reasons.sort_by_key(|(_, count)| Reverse(**count));
        let mut lines = vec![format!("  {}", self.figures())];
        lines.extend(
            self.findings
                .iter()
                .filter(|line| line.starts_with("error"))
                .map(|line| format!("  {line}")),
        );
        lines.extend(
            reasons
                .iter()
                .take(TOP_REASONS)
                .map(|(reason, count)| format!("  {count} undecided: {reason}")),
        );
        if let Some(earlier) = earlier {
            lines.extend(
                (earlier.figures() != self.figures())
                    .then(|| format!("  before: {}", earlier.figures())),
            );
            lines.extend(
                self.findings.difference(&earlier.findings).map(|line| format!("  + {line}")),
            );
            lines.extend(
                earlier.findings.difference(&self.findings).map(|line| format!("  - {line}")),
            );
        }
        lines
    }

    fn figures(&self) -> String {
        let errors = self.findings.iter().filter(|line| line.starts_with("error")).count();
        format!(
            "roots {}, clusters {}, errors {errors}, warnings {}; decided {}, on addresses {}",
            self.roots,
            self.clusters,
            self.findings.len() - errors,
            self.all.percent(),
            self.addresses.percent(),
        )
    }
}

impl Share {
    fn plus(self, other: Self) -> Self {
        Self { decided: self.decided + other.decided, undecided: self.undecided + other.undecided }
    }

    fn percent(self) -> String {
        let checks = self.decided + self.undecided;
        (100 * self.decided).checked_div(checks).map_or_else(
            || "none".into(),
            |percent| format!("{percent}% ({}/{checks})", self.decided),
        )
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_run_shows_its_shares_and_what_changed() {
        let report = json!({
            "clusters": [{ "root": "a" }, { "root": "a" }],
            "held": [{ "rule": "subnet-too-small", "checks": 2 }],
            "undecided": [{ "rule": "other", "environments": ["dev"], "reason": "why" }],
            "findings": [{
                "rule": "zones-too-few", "severity": "error", "message": "one zone", "environments": ["dev"],
                "location": { "file": "a.tf", "line": 3 },
            }],
        });
        let lines = Summary::of(&report).lines(Some(&Summary::default()));
        assert_eq!(
            lines[0],
            "  roots 1, clusters 2, errors 1, warnings 0; decided 75% (3/4), on addresses 100% (3/3)"
        );
        assert_eq!(lines[2], "  1 undecided: why");
        assert_eq!(lines[4], "  + error[zones-too-few] a.tf:3: one zone");
    }
}
