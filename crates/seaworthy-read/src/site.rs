//! What every field of one deployment shares.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use seaworthy_model::{Gap, Need};
use seaworthy_source::{Problem, Sources, Span};
use seaworthy_terraform::{Cause, Evaluator, Unknown};

#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub(crate) sources: &'a Sources,
    /// Nothing for a document.
    pub(crate) evaluator: Option<&'a Evaluator>,
    pub(crate) root: &'a str,
    pub(crate) notes: &'a Notes,
}

/// What is learnt on the way.
#[derive(Default)]
pub(crate) struct Notes {
    pub(crate) problems: RefCell<Vec<Problem>>,
    /// For a data source that found nothing, what the user could state in its place.
    pub(crate) needs: RefCell<FxHashMap<String, Need>>,
    pub(crate) has_plan: bool,
}

impl<'a> Site<'a> {
    pub(crate) fn of_document(sources: &'a Sources, root: &'a str, notes: &'a Notes) -> Self {
        Self { sources, evaluator: None, root, notes }
    }

    pub(crate) fn gap(&self, unknown: &Unknown) -> Gap {
        let cause = &unknown.reason().cause;
        let need = match cause {
            Cause::Variable { name } => {
                Need::Variables { root: self.root.into(), names: vec![name.clone()] }
            }
            Cause::Workspace => Need::Workspace { root: self.root.into() },
            Cause::MissingModule { .. } => Need::Modules,
            Cause::UnreadableFile { path } => Need::Other(format!("a readable {path}")),
            Cause::Placeholder => Need::Other("the file with its placeholders filled in".into()),
            Cause::Uncaptured { need, .. } => Need::Other(need.clone()),
            Cause::Broken => Need::Repair,
            Cause::DataSource { address } => self
                .notes
                .needs
                .borrow()
                .get(address)
                .cloned()
                .unwrap_or_else(|| self.need_of_terraform()),
            _ => self.need_of_terraform(),
        };
        Gap::new(cause.to_string(), need)
    }

    /// What would tell a value that only Terraform can, given what has been passed already.
    fn need_of_terraform(&self) -> Need {
        match self.evaluator {
            _ if !self.notes.has_plan => Need::Plan,
            None => Need::Other("the source beside the plan, or a state".into()),
            Some(evaluator) if !evaluator.missing_modules().is_empty() => Need::Modules,
            Some(_) => Need::Other("a state from after the apply".into()),
        }
    }

    /// The gap of the first hole, which asks at once for all the variables among them.
    pub(crate) fn gap_of_all<'u>(&self, holes: impl Iterator<Item = &'u Unknown>) -> Option<Gap> {
        holes.map(|hole| self.gap(hole)).reduce(|mut first, other| {
            if let (Need::Variables { names, .. }, Need::Variables { names: more, .. }) =
                (&mut first.need, other.need)
            {
                names.extend(more);
                names.sort();
                names.dedup();
            }
            first
        })
    }

    pub(crate) fn malformed(&self, span: Span, why: String) -> Gap {
        self.notes.problems.borrow_mut().push(Problem::at(span, &why));
        Gap::malformed(why)
    }
}
