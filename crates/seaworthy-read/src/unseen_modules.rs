//! What is passed to the modules that are not on disk, and so may be added to by them.

use seaworthy_model::Gap;
use seaworthy_terraform::{Evaluator, Kind, Value};

use crate::reader::Reader;

/// Words in the name of an argument that takes a principal.
const PRINCIPAL_WORDS: [&str; 4] = ["identity", "object_id", "principal", "role"];

/// Stands among a module's inputs for a principal that is not known.
pub(crate) const ANYONE: &str = "\0anyone";

/// Stands among them before the name of an argument whose value may name anything.
const OPEN: &str = "\0open ";

pub(crate) struct UnseenModules {
    /// The absence of each, with the spelling of all that is passed to it.
    modules: Vec<(Gap, Vec<String>)>,
}

impl UnseenModules {
    pub(crate) fn of(reader: &Reader<'_>) -> Self {
        let modules = reader.site.evaluator.into_iter().flat_map(|evaluator| {
            evaluator.passed_to_unseen_modules().into_iter().map(|(absent, inputs)| {
                let mut spellings = Vec::new();
                gather(evaluator, &inputs, &mut spellings);
                (reader.site.gap(&absent), spellings)
            })
        });
        Self { modules: modules.collect() }
    }

    /// Each string or key that is passed to a module, with the absence of that module.
    pub(crate) fn passed(&self) -> impl Iterator<Item = (&String, &Gap)> {
        self.modules.iter().flat_map(|(gap, passed)| passed.iter().map(move |own| (own, gap)))
    }

    /// The absence of a module that is passed such a string or key.
    pub(crate) fn given(&self, wanted: impl Fn(&str) -> bool) -> Option<Gap> {
        let mut modules = self.modules.iter();
        let found = modules.find(|(_, passed)| passed.iter().any(|own| wanted(own)));
        found.map(|(gap, _)| gap.clone())
    }

    /// The absence of a module with an argument that has one of these words in its name, and whose
    /// value may name any thing of that kind.
    pub(crate) fn open_to(&self, words: &[&str]) -> Option<Gap> {
        self.given(|passed| {
            passed.strip_prefix(OPEN).is_some_and(|key| words.iter().any(|word| key.contains(word)))
        })
    }
}

fn gather(evaluator: &Evaluator, value: &Value, into: &mut Vec<String>) {
    match &value.kind {
        Kind::List(list) => list.items().iter().for_each(|item| gather(evaluator, item, into)),
        Kind::Map(map) => {
            for entry in map.entries() {
                let key = entry.key.spelling();
                let is_unnamed = matches!(entry.value.kind, Kind::Unknown(_))
                    && PRINCIPAL_WORDS.iter().any(|word| key.contains(word));
                into.push(if is_unnamed { ANYONE } else { key }.into());
                if matches!(&entry.value.kind, Kind::Unknown(hole) if hole.is_unread_input()) {
                    into.push(format!("{OPEN}{key}"));
                }
                gather(evaluator, &entry.value, into);
            }
        }
        Kind::Handle(_) => {
            let ids = ["id", "principal_id"].map(|name| evaluator.member(value, name));
            into.extend(ids.iter().flatten().filter_map(spelling));
            gather(evaluator, &evaluator.expanded(value), into);
        }
        _ => into.extend(spelling(value)),
    }
}

fn spelling(value: &Value) -> Option<String> {
    Some(value.to_text()?.spelling().to_owned()).filter(|own| !own.is_empty())
}
