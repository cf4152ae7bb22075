use serde_json::{Value, json};

use crate::layout::{paragraphs, table};
use crate::pretty;

/// What `upgrade promote` did about one pool, or about one node pool snapshot.
#[derive(Clone, Debug)]
pub struct Action {
    pub subject: String,
    pub result: Effect,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Kept,
    NotKept,
    Promoted,
    /// The gate had changed its mind by the pool's turn.
    Held,
    Failed,
    NotStarted,
}

impl Effect {
    pub fn name(self) -> &'static str {
        match self {
            Self::Kept => "kept",
            Self::NotKept => "not-kept",
            Self::Promoted => "promoted",
            Self::Held => "held",
            Self::Failed => "failed",
            Self::NotStarted => "not-started",
        }
    }
}

/// What follows the plan.
pub fn text(actions: &[Action]) -> String {
    let rows = actions
        .iter()
        .map(|own| [own.result.name().into(), own.subject.clone(), own.message.clone()]);
    paragraphs([table("", &rows.collect::<Vec<_>>())])
}

/// `document` is the gate's at the start.
pub fn json(mut document: Value, confirmed: bool, actions: &[Action]) -> String {
    let actions = actions.iter().map(|action| {
        json!({ "subject": action.subject, "result": action.result.name(), "message": action.message })
    });
    document["confirmed"] = confirmed.into();
    document["actions"] = actions.collect();
    pretty(&document)
}
