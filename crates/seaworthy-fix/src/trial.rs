//! Makes each fix in memory, checks again, and keeps it only if it has done what it should.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use seaworthy_model::intent::Offer;
use seaworthy_model::{DeploymentId, Finding, Report, Severity};
use seaworthy_source::Sources;

use crate::Planner;
use crate::apply::apply;
use crate::edit::Edit;

/// One finding may stand for several faults, and one edit may call for another, as a new service
/// range does for the DNS address.
const MAX_STEPS: usize = 16;

/// The new text of each file that is changed.
pub type Texts = BTreeMap<PathBuf, String>;

pub struct Checked {
    pub sources: Arc<Sources>,
    pub report: Report,
    /// The problems of the input itself. An ignore that a fix leaves unused is not among them.
    pub troubles: Vec<String>,
}

pub struct Fixer<'a> {
    /// Checks the input with these texts in place of its files.
    pub check: &'a dyn Fn(&Texts) -> Result<Checked, String>,
    pub allows_unsafe: bool,
}

pub struct Outcome {
    /// What is left, with these texts.
    pub checked: Checked,
    pub texts: Texts,
    pub made: Vec<(Tried, Offer)>,
    /// Each with the reason.
    pub dropped: Vec<(Tried, String)>,
}

/// A finding, in terms that outlast a check.
#[derive(Clone, PartialEq, Eq)]
pub struct Tried {
    pub rule: &'static str,
    pub subject: String,
    pub deployments: Vec<DeploymentId>,
}

struct Trial {
    checked: Checked,
    texts: Texts,
    offer: Offer,
}

/// The worst finding of each rule about each subject.
type Faults<'a> = FxHashMap<(&'static str, &'a str, DeploymentId), Severity>;

impl Fixer<'_> {
    pub fn run(&self, checked: Checked) -> Outcome {
        let mut outcome =
            Outcome { checked, texts: Texts::new(), made: Vec::new(), dropped: Vec::new() };
        // One fix may clear the way for another, so it ends with a pass that makes none.
        loop {
            let made = outcome.made.len();
            self.pass(&mut outcome);
            if outcome.made.len() == made {
                break;
            }
        }
        let Checked { sources, report, .. } = &mut outcome.checked;
        crate::offer(sources, report);
        for finding in &mut report.verdicts.findings {
            if outcome.dropped.iter().any(|(tried, _)| tried.is(finding)) {
                finding.fix = None;
            }
        }
        outcome
    }

    fn pass(&self, outcome: &mut Outcome) {
        outcome.dropped.clear();
        let findings = outcome.checked.report.verdicts.findings.iter();
        let wanted = findings.filter(|finding| {
            let allowed =
                finding.intent.as_ref().is_some_and(|own| self.allows_unsafe || own.risk.is_none());
            allowed && finding.severity > Severity::Note
        });
        let targets: Vec<_> = wanted.map(Tried::of).collect();
        for target in targets {
            match self.attempt(&outcome.checked, &outcome.texts, &target) {
                Ok(Some(trial)) if self.allows_unsafe || trial.offer.risks.is_empty() => {
                    (outcome.checked, outcome.texts) = (trial.checked, trial.texts);
                    outcome.made.push((target, trial.offer));
                }
                Ok(_) => {}
                Err(why) => outcome.dropped.push((target, why)),
            }
        }
    }

    /// Nothing when the finding is gone already, or its intent cannot be written down.
    fn attempt(
        &self,
        before: &Checked,
        texts: &Texts,
        target: &Tried,
    ) -> Result<Option<Trial>, String> {
        let known = faults(&before.report);
        let (mut latest, mut texts) = (None, texts.clone());
        let (mut titles, mut risks) = (Vec::new(), BTreeSet::new());
        for _ in 0..MAX_STEPS {
            let now: &Checked = latest.as_ref().unwrap_or(before);
            // What a fix would bring about counts even where it is ignored.
            let shown = now.report.verdicts.findings.iter();
            let mut open =
                shown.chain(&now.report.ignored).filter(|own| own.severity > Severity::Note);
            let Some(finding) = open.find(|own| target.is(own) || is_new(own, &known)) else {
                let Some(checked) = latest else { return Ok(None) };
                leaves_no_doubt(before, &checked, target)?;
                let offer = Offer { title: titles.join("; "), risks: risks.into_iter().collect() };
                return Ok(Some(Trial { checked, texts, offer }));
            };
            let intent = finding.intent.as_ref().filter(|own| !titles.contains(&own.title));
            let planner = Planner::new(&now.sources, &now.report);
            let plan = intent.and_then(|intent| planner.plan(intent, &target.deployments));
            let Some((intent, (edits, own_risks))) = intent.zip(plan) else {
                return match latest {
                    None => Ok(None),
                    Some(_) if target.is(finding) => Err("the finding would stay".into()),
                    Some(_) => {
                        Err(format!("it would lead to {} of {}", finding.rule, finding.subject))
                    }
                };
            };
            risks.extend(own_risks);
            titles.push(intent.title.clone());
            make(&now.sources, &edits, &mut texts).ok_or("its edits overlap")?;
            latest = Some((self.check)(&texts)?);
        }
        Err(format!("it would take more than {MAX_STEPS} steps"))
    }
}

impl Tried {
    fn of(finding: &Finding) -> Self {
        Self {
            rule: finding.rule,
            subject: finding.subject.clone(),
            deployments: finding.deployments.clone(),
        }
    }

    fn is(&self, finding: &Finding) -> bool {
        self.is_about(finding.rule, &finding.subject, &finding.deployments)
    }

    fn is_about(&self, rule: &str, subject: &str, deployments: &[DeploymentId]) -> bool {
        self.rule == rule
            && self.subject == subject
            && deployments.iter().any(|id| self.deployments.contains(id))
    }
}

fn make(sources: &Sources, edits: &[Edit], texts: &mut Texts) -> Option<()> {
    let mut by_file: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for edit in edits {
        by_file.entry(edit.span.file()).or_default().push(edit);
    }
    for (id, edits) in by_file {
        let file = sources.file(id);
        // Links give one file several names, and it must have one text.
        let real = sources.resolve(file.path());
        let known = texts.keys().find(|own| sources.resolve(own) == real);
        let path = known.map_or(file.path(), PathBuf::as_path).to_owned();
        texts.insert(path, apply(file.text(), edits)?);
    }
    Some(())
}

fn faults(report: &Report) -> Faults<'_> {
    let mut faults = Faults::default();
    for own in report.verdicts.findings.iter().chain(&report.ignored) {
        for id in &own.deployments {
            let worst = faults.entry((own.rule, &own.subject, *id)).or_insert(own.severity);
            *worst = own.severity.max(*worst);
        }
    }
    faults
}

fn is_new(finding: &Finding, known: &Faults<'_>) -> bool {
    let before = |id: &DeploymentId| known.get(&(finding.rule, finding.subject.as_str(), *id));
    finding.deployments.iter().any(|id| before(id).is_none_or(|worst| *worst < finding.severity))
}

/// A finding also vanishes when an edit breaks a file, or makes its check undecided. A doubt that
/// was there before, such as the routes of a network that exists, is not of the edit's making.
fn leaves_no_doubt(before: &Checked, after: &Checked, target: &Tried) -> Result<(), String> {
    if let Some(problem) = after.troubles.iter().find(|own| !before.troubles.contains(own)) {
        return Err(format!("it would lead to a problem: {problem}"));
    }
    let known = &before.report.verdicts.undecided;
    let mut undecided = after.report.verdicts.undecided.iter().filter(|own| {
        target.is_about(own.rule, &own.subject, &own.deployments)
            && known.iter().all(|old| old.gap != own.gap)
    });
    undecided
        .next()
        .map_or(Ok(()), |open| Err(format!("the check would be undecided: {}", open.gap.reason)))
}
