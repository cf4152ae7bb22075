//! The findings that a project has accepted for now, so that only new ones are reported.
//!
//! A finding is known by its rule, root, environment and subject. No line or figure is part of
//! that, so it survives edits around it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use seaworthy_model::{Cause, Deployment, Finding, Report, Severity, counted};
use seaworthy_source::{Problem, Sources, paths};
use serde::{Deserialize, Serialize};

const FORMAT: &str = "seaworthy-baseline";
const VERSION: u32 = 1;

pub struct Baseline {
    path: PathBuf,
    accepted: BTreeMap<Key, Extent>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Key {
    /// Relative to the baseline's folder.
    root: String,
    environment: String,
    rule: String,
    subject: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Level {
    Note,
    Warning,
    Error,
}

/// How much of a finding is accepted.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Extent {
    severity: Level,
    /// One finding stands for all the faults of its rule and subject. Nothing accepts any number.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    faults: Option<usize>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    #[serde(flatten)]
    key: Key,
    #[serde(flatten)]
    extent: Extent,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    format: String,
    version: u32,
    findings: Vec<Entry>,
}

/// What every version of the file starts with.
#[derive(Deserialize)]
struct Header {
    format: Option<String>,
    version: Option<u32>,
}

impl Baseline {
    pub fn empty(sources: &Sources, path: &Path) -> Self {
        Self { path: sources.absolute(path), accepted: BTreeMap::new() }
    }

    /// The complaint continues the file's name.
    pub fn open(sources: &Sources, path: &Path) -> Result<Self, String> {
        sources.admit(path);
        let file = sources.load(path).map_err(|error| format!("cannot be read: {error}"))?;
        let damaged = |error| format!("is no baseline: {error}");
        let header: Header = serde_json::from_str(file.text()).map_err(damaged)?;
        if header.format.as_deref() != Some(FORMAT) {
            return Err(format!("is no baseline: its `format` is not {FORMAT:?}"));
        }
        if let Some(other) = header.version.filter(|version| *version != VERSION) {
            return Err(format!(
                "is a baseline of version {other}; this seaworthy reads {VERSION}"
            ));
        }
        let stored: Stored = serde_json::from_str(file.text()).map_err(damaged)?;
        let accepted = stored.findings.into_iter().map(|entry| (entry.key, entry.extent));
        Ok(Self { accepted: accepted.collect(), ..Self::empty(sources, path) })
    }

    /// Accepts the report's findings, and forgets those that it shows to be gone. What it has not
    /// checked or decided stays.
    pub fn update(&mut self, sources: &Sources, report: &Report) {
        let found = self.found_in(sources, report);
        for key in self.gone(sources, report, &found) {
            self.accepted.remove(&key);
        }
        self.accepted.extend(found);
    }

    /// A finding that has become more severe, or has gained a fault, is reported again.
    pub fn apply(&self, sources: &Sources, report: &mut Report) {
        let found = self.found_in(sources, report);
        let gone = self.gone(sources, report, &found).len();
        let deployments = report.estate.deployments.clone();
        report.set_aside(|finding, id| {
            let key = self.key(sources, &deployments[id.0], finding);
            self.accepted.get(&key).zip(found.get(&key)).is_some_and(|(accepted, now)| {
                accepted.severity >= finding.severity.into()
                    && (accepted.faults.is_none() || accepted.faults >= now.faults)
            })
        });
        if gone > 0 {
            let stale = counted(gone, "finding");
            let message =
                format!("lists {stale} that this run no longer has; run --update-baseline");
            report.problems.push(Problem::with_path(&self.path, message));
        }
    }

    pub fn to_json(&self) -> String {
        let entries = self.accepted.iter();
        let findings = entries.map(|(key, extent)| Entry { key: key.clone(), extent: *extent });
        let stored =
            Stored { format: FORMAT.into(), version: VERSION, findings: findings.collect() };
        // Serialising fails only for a map whose keys are not strings, and there is none.
        serde_json::to_string_pretty(&stored).unwrap_or_default() + "\n"
    }

    fn found_in(&self, sources: &Sources, report: &Report) -> BTreeMap<Key, Extent> {
        let mut found = BTreeMap::new();
        for finding in &report.verdicts.findings {
            for id in &finding.deployments {
                let key = self.key(sources, &report.estate[*id], finding);
                let extent =
                    found.entry(key).or_insert(Extent { severity: Level::Note, faults: Some(0) });
                extent.severity = extent.severity.max(finding.severity.into());
            }
        }
        for Cause { fault, .. } in &report.verdicts.causes {
            for id in &fault.deployments {
                let extent = found.get_mut(&self.key(sources, &report.estate[*id], fault));
                if let Some(Extent { faults: Some(count), .. }) = extent {
                    *count += 1;
                }
            }
        }
        found
    }

    fn gone(&self, sources: &Sources, report: &Report, found: &BTreeMap<Key, Extent>) -> Vec<Key> {
        let examined = report.examined().into_iter().map(|id| &report.estate[id]);
        let examined: Vec<_> =
            examined.map(|own| (self.root_of(sources, own), &own.environment)).collect();
        let is_gone = |key: &&Key| {
            let was_checked = (examined.iter())
                .any(|(root, environment)| *root == key.root && **environment == key.environment);
            let was_removed = || !sources.file_system().exists(&self.folder().join(&key.root));
            !found.contains_key(key)
                && if was_checked { report.has_decided(Some(&key.rule)) } else { was_removed() }
        };
        self.accepted.keys().filter(is_gone).cloned().collect()
    }

    fn key(&self, sources: &Sources, deployment: &Deployment, finding: &Finding) -> Key {
        Key {
            root: self.root_of(sources, deployment),
            environment: deployment.environment.clone(),
            rule: finding.rule.into(),
            subject: finding.subject.clone(),
        }
    }

    fn root_of(&self, sources: &Sources, deployment: &Deployment) -> String {
        paths::relative(&sources.absolute(Path::new(&deployment.root)), self.folder())
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }
}

impl From<Severity> for Level {
    fn from(severity: Severity) -> Self {
        match severity {
            Severity::Note => Self::Note,
            Severity::Warning => Self::Warning,
            Severity::Error => Self::Error,
        }
    }
}
