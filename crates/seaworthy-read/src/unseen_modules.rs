//! What is passed to the modules that are not on disk, and so may be added to by them.

use seaworthy_model::Gap;
use seaworthy_terraform::{Evaluator, Kind, Unknown, Value};

use crate::site::Site;

pub(crate) struct UnseenModules(Vec<UnseenModule>);

pub(crate) struct UnseenModule {
    pub(crate) absence: Unknown,
    pub(crate) gap: Gap,
    /// Its arguments at any depth, in which a resource that is passed whole is its id.
    pub(crate) arguments: Inputs,
    /// What such resources hold.
    within_resources: Inputs,
}

#[derive(Default)]
pub(crate) struct Inputs {
    pub(crate) keys: Vec<Key>,
    /// The spelling of each scalar.
    pub(crate) texts: Vec<String>,
}

pub(crate) struct Key {
    pub(crate) name: String,
    /// Its value is wholly unknown.
    pub(crate) is_unknown: bool,
    /// Its value is an input that nobody has given, and so may name anything.
    pub(crate) is_open: bool,
}

impl UnseenModules {
    /// Every call has been reached once the deployment's resources are listed.
    pub(crate) fn of(site: Site<'_>) -> Self {
        let Some(evaluator) = site.evaluator else { return Self(Vec::new()) };
        let modules = evaluator.passed_to_unseen_modules().map(|(absence, passed)| {
            let (gap, arguments, within_resources) =
                (site.gap(&absence), Inputs::default(), Inputs::default());
            let mut module = UnseenModule { absence, gap, arguments, within_resources };
            module.gather(evaluator, &passed, false);
            module
        });
        Self(modules.collect())
    }

    pub(crate) fn all(&self) -> &[UnseenModule] {
        &self.0
    }

    /// The absence of the first module that passes a test.
    pub(crate) fn such_that(&self, test: impl Fn(&UnseenModule) -> bool) -> Option<Gap> {
        self.0.iter().find(|own| test(own)).map(|own| own.gap.clone())
    }

    /// The absence of a module that is passed such a string or key.
    pub(crate) fn given(&self, wanted: impl Fn(&str) -> bool) -> Option<Gap> {
        self.such_that(|module| module.passed().any(&wanted))
    }

    /// The absence of a module with an argument that has one of these words in its name, and whose
    /// value may name any thing of that kind.
    pub(crate) fn open_to(&self, words: &[&str]) -> Option<Gap> {
        self.such_that(|module| module.keys().any(|key| key.is_open && key.has_word(words)))
    }
}

impl UnseenModule {
    pub(crate) fn keys(&self) -> impl Iterator<Item = &Key> {
        self.arguments.keys.iter().chain(&self.within_resources.keys)
    }

    /// Each string or key that it gets.
    pub(crate) fn passed(&self) -> impl Iterator<Item = &str> {
        let texts = self.arguments.texts.iter().chain(&self.within_resources.texts);
        self.keys().map(|key| &key.name).chain(texts).map(String::as_str)
    }

    fn gather(&mut self, evaluator: &Evaluator, value: &Value, is_within: bool) {
        let inputs = if is_within { &mut self.within_resources } else { &mut self.arguments };
        match &value.kind {
            Kind::List(list) => {
                list.items().iter().for_each(|item| self.gather(evaluator, item, is_within));
            }
            Kind::Map(map) => {
                inputs.keys.extend(map.entries().iter().map(|entry| {
                    let hole =
                        if let Kind::Unknown(hole) = &entry.value.kind { Some(hole) } else { None };
                    Key {
                        name: entry.key.spelling().into(),
                        is_unknown: hole.is_some(),
                        is_open: hole.is_some_and(Unknown::is_unread_input),
                    }
                }));
                map.entries().iter().for_each(|own| self.gather(evaluator, &own.value, is_within));
            }
            Kind::Handle(_) => {
                let attribute = |name| spelling(&evaluator.member(value, name)?);
                inputs.texts.extend(attribute("id"));
                self.within_resources.texts.extend(attribute("principal_id"));
                self.gather(evaluator, &evaluator.expanded(value), true);
            }
            _ => inputs.texts.extend(spelling(value)),
        }
    }
}

impl Key {
    pub(crate) fn has_word(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.name.contains(word))
    }
}

fn spelling(value: &Value) -> Option<String> {
    Some(value.to_text()?.spelling().to_owned()).filter(|own| !own.is_empty())
}
