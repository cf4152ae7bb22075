use rustc_hash::FxHashMap;

use super::{Grant, Membership, Plane, Principal, Scope, Task, Term};
use crate::answer::{Answer, all, any, not, unless};
use crate::{Estate, Gap, Need, Subject, is_sample};

/// The grants of an estate, by principal.
#[derive(Debug)]
pub struct Ledger<'a> {
    estate: &'a Estate,
    created: FxHashMap<&'a str, Vec<&'a Principal>>,
    grants: FxHashMap<&'a str, Vec<&'a Grant>>,
    /// The grants whose principal the input does not visibly create.
    loose: Vec<&'a Grant>,
}

/// What one principal has been granted.
#[derive(Clone, Debug)]
pub struct Rights<'a> {
    /// Nothing for one that exists already.
    pub principal: Option<&'a Principal>,
    pub grants: Vec<&'a Grant>,
    /// Why it may have grants that are not in the input.
    pub more: Option<Gap>,
    possible: Vec<Possible<'a>>,
    /// For a principal of a running cluster, where its grants were looked for.
    listings: Vec<&'a (Scope, Option<Gap>)>,
    /// Nothing declares it, so nothing is known of any other scope.
    is_live: bool,
}

/// A grant that may or may not be to the principal.
#[derive(Clone, Debug)]
struct Possible<'a> {
    grant: &'a Grant,
    why: Gap,
    distance: Distance,
}

/// Where a grant is declared. The further off, the less doubt of it is tolerated, or else any root of
/// a large repository could hide a missing role in every other.
#[derive(Clone, Copy, Debug)]
enum Distance {
    Near,
    AnotherRoot,
    Sample,
}

impl Possible<'_> {
    fn allows(&self, plane: Plane, action: &str, on: Option<&Scope>) -> Answer {
        let has_the_action =
            || self.grant.policy.known().is_some_and(|own| own.allows(plane, action) == Ok(true));
        let lacks_an_input = |gap: &Gap| gap.need != Need::Plan && has_the_action();
        match (self.grant.allows(plane, action, on), self.distance) {
            (Ok(true), _) => Err(self.why.clone()),
            (Err(gap), Distance::Near) => Err(gap),
            (Err(gap), Distance::AnotherRoot) if lacks_an_input(&gap) => Err(gap),
            _ => Ok(false),
        }
    }
}

impl<'a> Ledger<'a> {
    pub fn of(estate: &'a Estate) -> Self {
        let (created, grants) = (FxHashMap::default(), FxHashMap::default());
        let mut ledger = Self { estate, created, grants, loose: Vec::new() };
        for principal in &estate.access.principals {
            ledger.created.entry(principal.id.spelling()).or_default().push(principal);
        }
        for grant in &estate.access.grants {
            let holder = grant.principal.known();
            if let Some(holder) = holder {
                ledger.grants.entry(holder.spelling()).or_default().push(grant);
            }
            if holder.is_none_or(|holder| ledger.created_beside(holder, &grant.subject).is_none()) {
                ledger.loose.push(grant);
            }
        }
        ledger
    }

    /// The rights of the principal that `user` means by `id`.
    pub fn rights(&self, id: &Term, user: &Subject) -> Rights<'a> {
        let principal = self.principal(id, user);
        let homes = [Some(user), principal.map(|own| &own.subject)];
        let homes = || homes.iter().flatten();
        let is_near = |other: &Subject| homes().any(|home| home.deployment == other.deployment);
        // A root that creates a principal of the same name means its own.
        let is_seen = |other: &Subject| {
            is_near(other)
                || (self.run_together(user, other) && self.created_beside(id, other).is_none())
        };
        // An object id names one principal everywhere, so what a snapshot shows of it is so.
        let is_in_force =
            |grant: &Grant| grant.scope.is_some() && self.estate.is_live(&grant.subject);
        let memberships = self.estate.access.memberships.iter().filter(|own| is_seen(&own.subject));
        let (groups, in_a_group) = self.groups(id, memberships);
        let holders = groups.into_iter().chain([id]);
        let grants = holders.filter_map(|holder| self.grants.get(holder.spelling())).flatten();
        let is_apart = |other: &Subject| {
            let roots = [user, other].map(|own| Some(&self.estate[own.deployment?].root));
            roots[0] != roots[1]
        };
        let possible = self.loose.iter().filter_map(|&grant| {
            let same = grant.principal.get().and_then(|holder| {
                // Nobody can have written down an id that the same apply is yet to allocate.
                let is_new =
                    principal.is_some_and(|own| own.subject.deployment == grant.subject.deployment);
                if is_new && id.is_allocated() && holder.gap().is_none() {
                    Ok(false)
                } else {
                    holder.equals(id)
                }
            });
            let why = match (same, is_seen(&grant.subject)) {
                (Err(gap), true) => gap,
                (Ok(true) | Err(_), false) if is_apart(&grant.subject) => Gap::needing(
                    format!("{} is in an environment of another name", grant.subject.address),
                    "the same names for the environments of all roots",
                ),
                _ => return None,
            };
            let distance = match grant.subject.deployment {
                _ if is_near(&grant.subject) => Distance::Near,
                Some(id) if is_sample(&self.estate[id].root) => Distance::Sample,
                _ => Distance::AnotherRoot,
            };
            Some(Possible { grant, why, distance })
        });
        let unread = homes().filter_map(|home| self.estate[home.deployment?].incomplete.clone());
        Rights {
            principal,
            grants: grants
                .copied()
                .filter(|grant| is_seen(&grant.subject) || is_in_force(grant))
                .collect(),
            more: (principal.map_or_else(|| Some(created_elsewhere(id)), |own| own.more.clone()))
                .or(in_a_group)
                .or_else(|| unread.into_iter().find(|gap| gap.need != Need::Modules))
                .or_else(|| self.estate[user.deployment?].lost.grants.clone()),
            possible: possible.collect(),
            listings: self.listings(id),
            is_live: principal.is_some_and(|own| self.estate.is_live(&own.subject)),
        }
    }

    fn listings(&self, id: &Term) -> Vec<&'a (Scope, Option<Gap>)> {
        let namesakes = self.created.get(id.spelling()).into_iter().flatten();
        let listings =
            namesakes.filter_map(|own| self.estate.access.listings.get(&own.subject.deployment?));
        listings.flatten().collect()
    }

    /// Whether two things are of one deployment, or of roots that are applied side by side.
    pub fn run_together(&self, one: &Subject, other: &Subject) -> bool {
        let Some((one, other)) = one.deployment.zip(other.deployment) else { return true };
        let (a, b) = (&self.estate[one], &self.estate[other]);
        let serves_all = [a, b].iter().any(|own| own.environment == "default");
        one == other || (a.root != b.root && (a.environment == b.environment || serves_all))
    }

    /// The groups that a principal is certainly in, and why a group may give it more.
    fn groups(
        &self,
        id: &Term,
        memberships: impl Iterator<Item = &'a Membership>,
    ) -> (Vec<&'a Term>, Option<Gap>) {
        let (mut groups, mut doubt) = (Vec::new(), None);
        for Membership { subject, member, group } in memberships {
            match all([member.equals(id), unless(subject.uncertainty.as_ref())]) {
                Ok(true) => {
                    groups.push(group);
                    let reason = format!("{} puts the identity in a group", subject.address);
                    doubt = Some(Gap::needing(reason, "the group's role assignments"));
                }
                Err(gap) if self.grants.contains_key(group.spelling()) => doubt = Some(gap),
                _ => {}
            }
        }
        (groups, doubt)
    }

    fn principal(&self, id: &Term, user: &Subject) -> Option<&'a Principal> {
        self.created_beside(id, user).or_else(|| {
            let namesakes = self.created.get(id.spelling())?.iter().copied();
            let visible = namesakes.filter(|own| self.run_together(user, &own.subject));
            let (live, declared): (Vec<_>, Vec<_>) =
                visible.partition(|own| self.estate.is_live(&own.subject));
            match declared[..] {
                [] => live.first().copied(),
                [only] => Some(only),
                _ => None,
            }
        })
    }

    fn created_beside(&self, id: &Term, other: &Subject) -> Option<&'a Principal> {
        let mut namesakes = self.created.get(id.spelling())?.iter().copied();
        namesakes.find(|own| own.subject.deployment == other.deployment)
    }
}

fn created_elsewhere(id: &Term) -> Gap {
    let variable = id.gap().filter(|gap| gap.need != Need::Plan).cloned();
    variable.unwrap_or_else(|| {
        Gap::needing(
            "the role or identity is not created in these files, so it may have other grants",
            "the root that creates it, or a snapshot of the cluster",
        )
    })
}

impl Rights<'_> {
    /// The actions of a task that it is proved to lack. None means that it has them all.
    pub fn lacks(&self, task: &Task, on: Option<&Scope>) -> Result<Vec<&'static str>, Gap> {
        let answers = task.actions.iter().map(|action| (*action, self.may(task.plane, action, on)));
        let (actions, answers): (Vec<_>, Vec<_>) = answers.unzip();
        let refused = actions.iter().zip(&answers).filter(|(_, answer)| **answer == Ok(false));
        let refused = refused.map(|(action, _)| *action).collect();
        all(answers).map(|_| refused)
    }

    /// The same principal with only some of the grants that are certainly its own.
    pub fn only(&self, keep: impl Fn(&Grant) -> bool) -> Self {
        let mut rights = self.clone();
        rights.grants.retain(|grant| keep(grant));
        rights
    }

    /// The grant whose policy forbids an action, whatever others allow.
    pub fn denial(&self, plane: Plane, action: &str) -> Option<&Grant> {
        self.grants.iter().copied().find(|grant| {
            grant.subject.uncertainty.is_none()
                && grant.policy.known().is_some_and(|own| own.denies(plane, action) == Ok(true))
        })
    }

    /// No, unless there may be grants on the target that were not looked for.
    fn unlisted(&self, target: Option<&Scope>) -> Answer {
        let Some(target) = target else { return Ok(false) };
        let below = self.listings.iter().filter(|(scope, _)| target.covers(scope) == Ok(true));
        match below.map(|(_, failure)| failure).min_by_key(|failure| failure.is_some()) {
            Some(failure) => not(unless(failure.as_ref())),
            None if !self.is_live => Ok(false),
            None => Err(Gap::needing(
                format!("the role assignments on {target} were not captured"),
                "a snapshot of a cluster that uses it: run `seaworthy snapshot`",
            )),
        }
    }

    /// A denial that cannot be read is not presumed, any more than those of an organisation.
    fn may(&self, plane: Plane, action: &str, on: Option<&Scope>) -> Answer {
        let own = self.grants.iter().map(|grant| grant.allows(plane, action, on));
        let possible = self.possible.iter().map(|grant| grant.allows(plane, action, on));
        let allowed =
            any(own.chain([not(unless(self.more.as_ref())), self.unlisted(on)]).chain(possible));
        let boundary = self.principal.and_then(|own| own.boundary.as_ref());
        let within = boundary.map_or(Ok(true), |boundary| boundary.get()?.admits(plane, action));
        all([allowed, within, Ok(self.denial(plane, action).is_none())])
    }
}

impl Grant {
    pub fn reaches(&self, target: &Scope) -> Answer {
        self.scope.as_ref().map_or(Ok(true), |scope| scope.get()?.covers(target))
    }

    /// Whether its policy has all the actions of a task, wherever it applies.
    pub fn serves(&self, task: &Task) -> Answer {
        let policy = self.policy.get()?;
        all(task.actions.iter().map(|action| policy.allows(task.plane, action)))
    }

    pub fn allows(&self, plane: Plane, action: &str, on: Option<&Scope>) -> Answer {
        all([
            unless(self.subject.uncertainty.as_ref()),
            on.map_or(Ok(true), |target| self.reaches(target)),
            self.policy.get().and_then(|policy| policy.allows(plane, action)),
        ])
    }
}
