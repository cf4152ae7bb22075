use wildmatch::WildMatch;

use crate::answer::{Answer, all, any, not, unless};
use crate::{Fact, Gap, Listing};

/// An Azure role definition or an IAM policy.
#[derive(Clone, Debug)]
pub struct Policy {
    pub name: String,
    pub statements: Listing<Statement>,
}

#[derive(Clone, Debug, Default)]
pub struct Statement {
    pub denies: bool,
    pub plane: Plane,
    /// Patterns, as are the exceptions.
    pub actions: Listing<String>,
    pub except: Listing<String>,
    /// Why it may not apply: it has a condition, or names particular resources.
    pub limit: Option<Gap>,
}

/// Azure keeps the actions on a resource's data apart, so that `*` does not include them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Plane {
    #[default]
    Control,
    Data,
}

/// One party that a statement of a trust policy names.
#[derive(Clone, Debug)]
pub struct Trusted {
    /// A service as `ec2.amazonaws.com` in any partition, `*`, or the kind of any other party.
    pub party: Fact<String>,
    pub statement: Statement,
    /// Patterns for the subject of a web identity, when a condition limits it.
    pub subjects: Option<Fact<Listing<String>>>,
}

impl Policy {
    pub fn allows(&self, plane: Plane, action: &str) -> Answer {
        self.has(false, plane, action)
    }

    pub fn denies(&self, plane: Plane, action: &str) -> Answer {
        self.has(true, plane, action)
    }

    /// Whether an action is within this policy as a permissions boundary.
    pub fn admits(&self, plane: Plane, action: &str) -> Answer {
        all([self.allows(plane, action), Ok(self.denies(plane, action) != Ok(true))])
    }

    fn has(&self, denies: bool, plane: Plane, action: &str) -> Answer {
        let statements = self.statements.known.iter();
        let relevant = statements.filter(|own| own.denies == denies && own.plane == plane);
        let unseen = self.statements.all().map(|_| false);
        any(relevant.map(|statement| statement.applies_to(action)).chain([unseen]))
    }
}

impl Statement {
    pub(super) fn allowing<'a>(plane: Plane, actions: impl Iterator<Item = &'a str>) -> Self {
        let actions = actions.map(str::to_owned).collect::<Vec<_>>().into();
        Self { plane, actions, ..Self::default() }
    }

    pub fn applies_to(&self, action: &str) -> Answer {
        let excepted = matches_any(&self.except, action);
        all([matches_any(&self.actions, action), not(excepted), unless(self.limit.as_ref())])
    }
}

impl Trusted {
    /// The party of a statement for any OIDC or SAML provider.
    pub const FEDERATED: &str = "Federated";

    /// Whether it lets `party` do `action`, whoever the subject.
    pub fn admits(&self, party: &str, action: &str) -> Answer {
        let named = self.party.get().map(|own| own == "*" || own == party);
        all([Ok(!self.statement.denies), named, self.statement.applies_to(action)])
    }

    pub fn admits_subject(&self, subject: &str) -> Answer {
        self.subjects.as_ref().map_or(Ok(true), |patterns| matches_any(patterns.get()?, subject))
    }
}

/// In Azure's own roles `/*/` also stands for a single slash.
fn matches_any(patterns: &Listing<String>, text: &str) -> Answer {
    let matches = |pattern: &str| {
        if pattern.is_ascii() && !pattern.contains(['*', '?']) {
            return pattern.eq_ignore_ascii_case(text);
        }
        WildMatch::new_case_insensitive(pattern).matches(text)
    };
    let found = (patterns.known.iter())
        .any(|own| matches(own) || (own.contains("/*/") && matches(&own.replace("/*/", "/"))));
    any([Ok(found), patterns.all().map(|_| false)])
}
