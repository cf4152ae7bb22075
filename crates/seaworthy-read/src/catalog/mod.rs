//! What deployments can find of one another.
//!
//! No evaluation ever waits for another. Each works against the catalog of the round before and
//! records what it asked; when a later catalog answers differently, it is evaluated again.

mod search;
mod states;

use std::cell::RefCell;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use seaworthy_model::{DeploymentId, Estate};
use seaworthy_terraform::{Entry, Text, Unknown, Value};

pub(crate) use self::search::Condition;
use self::search::Exports;
use self::states::States;
pub(crate) use self::states::{Outputs, State, Wanted};

/// The attribute of an export that may not exist.
pub(crate) const UNCERTAIN: &str = "uncertain";

/// Something that a deployment declares, or that `seaworthy.toml` says exists.
#[derive(Clone, Debug)]
pub(crate) struct Export {
    pub(crate) kind: Kind,
    /// The name by which it is indexed: an Azure id without its subscription, or else nothing.
    pub(crate) key: String,
    /// What the model's id for it is made from.
    pub(crate) identity: String,
    /// An object without handles.
    pub(crate) attributes: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Azure,
    Vpc,
    AwsSubnet,
}

/// Whose an export is.
#[derive(Clone, Debug)]
pub(crate) struct Owner {
    /// Nothing for `seaworthy.toml`.
    pub(crate) deployment: Option<DeploymentId>,
    pub(crate) environment: String,
}

#[derive(Debug, Default)]
pub(crate) struct Catalog {
    exports: FxHashMap<(Kind, String), Exports>,
    states: States,
}

/// A question whose answer depends only on the catalog and on who asks.
type Question = Box<dyn Fn(&Catalog, &Owner) -> u64 + Send + Sync>;

/// One deployment's view of the catalog.
pub(crate) struct Directory {
    catalog: Arc<Catalog>,
    asker: Owner,
    asked: RefCell<Inquiry>,
}

/// The questions of one evaluation, each with a digest of the answer that it got.
#[derive(Default)]
pub(crate) struct Inquiry {
    questions: Vec<(Question, u64)>,
    pub(crate) reads_state: bool,
}

impl Hash for Export {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.identity, &self.attributes).hash(state);
    }
}

impl Export {
    /// Whether its Azure subscription may be this one, in any letter case.
    pub(crate) fn may_be_in(&self, subscription: &Text) -> bool {
        let own = self.get("subscription").and_then(|own| own.to_text());
        own.is_none_or(|own| {
            !matches!(own.equals(subscription), Ok(false))
                || own.spelling().eq_ignore_ascii_case(subscription.spelling())
        })
    }

    /// Stands for any number of subnets in a VPC, of which nothing else is known.
    pub(crate) fn possible_subnet(vpc: Value, because: &Unknown) -> Self {
        let attributes = Value::object([("vpc_id", vpc), (UNCERTAIN, because.clone().into())]);
        Self { kind: Kind::AwsSubnet, key: String::new(), identity: String::new(), attributes }
    }

    pub(crate) fn get(&self, name: &str) -> Option<Value> {
        self.attributes.as_map()?.get(name).cloned()
    }
}

impl Catalog {
    pub(crate) fn add(&mut self, owner: &Owner, export: Export) {
        let alike = self.exports.entry((export.kind, export.key.clone())).or_default();
        alike.all.push((owner.clone(), export));
    }

    pub(crate) fn add_state(&mut self, state: Arc<State>) {
        self.states.add(state);
    }

    fn under(&self, kind: Kind, key: &str) -> &[(Owner, Export)] {
        self.exports.get(&(kind, key.to_owned())).map_or(&[], |alike| &alike.all)
    }
}

impl Owner {
    pub(crate) fn of(estate: &Estate, deployment: Option<DeploymentId>) -> Self {
        let environment = deployment.map(|id| estate[id].environment.clone()).unwrap_or_default();
        Self { deployment, environment }
    }

    /// The one owner that a reference means: the asker itself, else the only one, else the only
    /// one in an environment of the same name. A declaration outranks what is merely stated.
    pub(crate) fn choose<'o>(
        &self,
        candidates: impl Iterator<Item = &'o Self>,
    ) -> Option<&'o Self> {
        let mut candidates: Vec<_> = candidates.collect();
        candidates.sort_by_key(|owner| owner.deployment);
        candidates.dedup_by_key(|owner| owner.deployment);
        let preferences: [&dyn Fn(&Self) -> bool; 4] = [
            &|owner| owner.deployment == self.deployment,
            &|owner| owner.deployment.is_some(),
            &|owner| owner.deployment.is_some() && owner.environment == self.environment,
            &|owner| owner.deployment.is_none(),
        ];
        preferences.iter().find_map(|preferred| {
            let mut chosen = candidates.iter().filter(|owner| preferred(owner));
            chosen.next().filter(|_| chosen.next().is_none()).copied()
        })
    }
}

impl Directory {
    pub(crate) fn new(catalog: Arc<Catalog>, asker: Owner) -> Self {
        Self { catalog, asker, asked: RefCell::default() }
    }

    /// The Azure resource whose id has this key, in a subscription that may be the one given.
    pub(crate) fn azure(&self, key: &str, subscription: &Text) -> Option<Export> {
        let (key, subscription) = (key.to_owned(), subscription.clone());
        self.ask(move |catalog, asker| {
            let stated = catalog.under(Kind::Azure, &crate::azure::without_group(&key));
            let candidates = || {
                catalog
                    .under(Kind::Azure, &key)
                    .iter()
                    .chain(stated)
                    .filter(|(_, export)| export.may_be_in(&subscription))
            };
            let chosen = asker.choose(candidates().map(|(owner, _)| owner))?.deployment;
            candidates()
                .find(|(owner, _)| owner.deployment == chosen)
                .map(|(_, export)| export.clone())
        })
    }

    pub(crate) fn search(&self, kind: Kind, conditions: Vec<Condition>) -> Option<Vec<Export>> {
        self.ask(move |catalog, asker| {
            catalog.exports.get(&(kind, String::new()))?.search(asker, &conditions)
        })
    }

    /// The outputs of a remote state, which the root in this folder reads.
    pub(crate) fn outputs(&self, wanted: Wanted, root: PathBuf) -> Option<Vec<Entry>> {
        self.asked.borrow_mut().reads_state = true;
        let found = self.ask_with(
            |found: &Option<(_, u64)>| digest(&found.as_ref().map(|(_, digest)| digest)),
            move |catalog, asker| catalog.states.outputs(&wanted, asker, &root),
        );
        found.map(|(entries, _)| entries)
    }

    pub(crate) fn take_inquiry(&self) -> Inquiry {
        self.asked.take()
    }

    fn ask<T: Hash + 'static>(
        &self,
        question: impl Fn(&Catalog, &Owner) -> T + Send + Sync + 'static,
    ) -> T {
        self.ask_with(digest, question)
    }

    fn ask_with<T: 'static>(
        &self,
        digest: fn(&T) -> u64,
        question: impl Fn(&Catalog, &Owner) -> T + Send + Sync + 'static,
    ) -> T {
        let answer = question(&self.catalog, &self.asker);
        let again: Question = Box::new(move |catalog, asker| digest(&question(catalog, asker)));
        self.asked.borrow_mut().questions.push((again, digest(&answer)));
        answer
    }
}

impl Inquiry {
    pub(crate) fn is_empty(&self) -> bool {
        self.questions.is_empty()
    }

    pub(crate) fn is_outdated(&self, catalog: &Catalog, asker: &Owner) -> bool {
        self.questions.iter().any(|(question, answer)| question(catalog, asker) != *answer)
    }
}

fn digest(answer: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    answer.hash(&mut hasher);
    hasher.finish()
}
