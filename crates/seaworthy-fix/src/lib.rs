//! Turns what a finding intends into edits of text, and keeps those that a new check bears out.
//!
//! This crate is internal to seaworthy and offers no stable interface.

mod apply;
mod edit;
mod outline;
mod reach;
mod spell;
mod trial;

use seaworthy_model::intent::{Intent, Offer, Risk};
use seaworthy_model::{DeploymentId, Report};
use seaworthy_source::Sources;
pub use trial::{Checked, Fixer, Outcome, Texts, Tried};

use crate::edit::Edit;
use crate::reach::Reach;
use crate::spell::Speller;

/// Notes on each finding the fix that would be tried, if its intent can be written down.
pub fn offer(sources: &Sources, report: &mut Report) {
    // Nothing is fixed while an input cannot be read.
    if report.has_fatal_problem() {
        return;
    }
    let planner = Planner::new(sources, report);
    let offers = report.verdicts.findings.iter().map(|finding| {
        let intent = finding.intent.as_ref()?;
        let (_, risks) = planner.plan(intent, &finding.deployments)?;
        Some(Offer { title: intent.title.clone(), risks })
    });
    let offers: Vec<_> = offers.collect();
    for (finding, offer) in report.verdicts.findings.iter_mut().zip(offers) {
        finding.fix = offer;
    }
}

struct Planner<'a> {
    speller: Speller<'a>,
    reach: Reach<'a>,
}

impl<'a> Planner<'a> {
    fn new(sources: &'a Sources, report: &'a Report) -> Self {
        Self { speller: Speller::new(sources, &report.estate), reach: Reach::new(sources, report) }
    }

    /// The edits of an intent that is `meant` for some deployments, and all that they put at risk.
    fn plan(&self, intent: &Intent, meant: &[DeploymentId]) -> Option<(Vec<Edit>, Vec<Risk>)> {
        let edits = self.speller.edits(intent)?;
        // A range is meant to be shared, and a new one is unsafe anyway.
        let is_shared = intent.risk.is_none()
            && edits.iter().any(|edit| self.speller.has_several_uses(edit.span, meant));
        let spills = edits.iter().any(|edit| self.reach.goes_beyond(edit, meant));
        let risks = [
            intent.risk,
            is_shared.then_some(Risk::ChangesOtherSettings),
            spills.then_some(Risk::ChangesOtherEnvironments),
        ];
        Some((edits, risks.into_iter().flatten().collect()))
    }
}
