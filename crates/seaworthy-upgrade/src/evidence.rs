//! Which images a pool has run, and for how long at least.
//!
//! No service says when a pool got its image. So each thing that places an image on the pool at
//! some time is a sighting, and sightings of one image with nothing against it between them are
//! a run.

use jiff::{SignedDuration, Timestamp};
use seaworthy_model::Cloud;
use seaworthy_model::nodes::{ImageVersion, minor_version};
use seaworthy_model::rollout::{Observation, ObservedPool};

use crate::{Environment, Health};

/// A stretch of time for which a pool is known to have had one image.
#[derive(Clone, Debug)]
pub struct Run {
    pub image: ImageVersion,
    /// On EKS, where an image is for one minor version of Kubernetes.
    pub minor: Option<u32>,
    pub since: Timestamp,
    pub until: Timestamp,
    /// What shows that it had begun by `since`.
    pub evidence: Evidence,
    /// Why it counts for nothing.
    pub setback: Option<Setback>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evidence {
    NodeAge,
    RecentlyUsed,
    PoolSnapshot,
    Snapshot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setback {
    Unhealthy(Timestamp),
    RolledBack,
    /// The update that was to bring it, which began then.
    Failed(Timestamp),
}

struct Sighting<'a> {
    at: Timestamp,
    image: &'a ImageVersion,
    minor: Option<u32>,
    kind: Kind,
    /// Just before this the pool may have had no node, or not have been there at all.
    unbroken_since: Timestamp,
    /// Times at which the image was there already. The last is `at`.
    starts: Vec<(Timestamp, Evidence)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Healthy,
    /// The image was there, in whatever health.
    Present,
    Idle,
    Unhealthy,
}

impl Run {
    pub fn length(&self) -> SignedDuration {
        self.until.duration_since(self.since)
    }

    /// One sighting alone says nothing of how long.
    pub(crate) fn is_measured(&self) -> bool {
        self.since < self.until
    }
}

impl Evidence {
    pub fn name(self) -> &'static str {
        match self {
            Self::NodeAge => "node-age",
            Self::RecentlyUsed => "recently-used",
            Self::PoolSnapshot => "pool-snapshot",
            Self::Snapshot => "earlier-snapshot",
        }
    }

    pub fn phrase(self) -> &'static str {
        match self {
            Self::NodeAge => "the age of its nodes",
            Self::RecentlyUsed => "its recently used versions",
            Self::PoolSnapshot => "a node pool snapshot",
            Self::Snapshot => "an earlier snapshot",
        }
    }
}

/// The runs of a pool, oldest first.
pub fn runs(environment: &Environment, pool: &str) -> Vec<Run> {
    let seen = environment.observations().filter_map(|own| Some((own, own.pool(pool)?)));
    let mut sightings: Vec<_> = seen.flat_map(|(cluster, pool)| sightings(cluster, pool)).collect();
    sightings.sort_by_key(|sighting| sighting.at);
    let mut timeline = Timeline { runs: Vec::new(), floor: Timestamp::MIN, is_open: false };
    let lacks_it = |own: &&Observation| own.pools.more.is_none() && own.pool(pool).is_none();
    let absences: Vec<_> =
        environment.observations().filter(lacks_it).map(|own| own.taken).collect();
    for sighting in &sightings {
        let breaks = absences.iter().filter(|at| **at <= sighting.at);
        timeline.interrupt(breaks.fold(sighting.unbroken_since, |last, at| last.max(*at)));
        timeline.add(sighting);
    }
    timeline.runs
}

struct Timeline {
    runs: Vec<Run>,
    /// Evidence from before this is contradicted by a sighting, and is passed over.
    floor: Timestamp,
    /// The last run may go on.
    is_open: bool,
}

impl Timeline {
    /// No run reaches back across a time at which the pool may have had no node.
    fn interrupt(&mut self, at: Timestamp) {
        self.floor = self.floor.max(at);
        self.is_open &= self.runs.last().is_some_and(|run| run.until >= at);
    }

    fn add(&mut self, sighting: &Sighting<'_>) {
        let is_same = |run: &Run| run.image == *sighting.image && run.minor == sighting.minor;
        match self.runs.last() {
            Some(last) if !is_same(last) => {
                (self.floor, self.is_open) = (self.floor.max(last.until), false);
                self.set_back(Setback::RolledBack, |image| image > sighting.image);
                // Images of the user's own have no order, but a return to one is a step back too.
                if let Some(before) = self.runs.iter().rposition(is_same) {
                    let left = self.runs[before + 1..].iter_mut();
                    for run in left.filter(|run| run.image.partial_cmp(sighting.image).is_none()) {
                        run.setback = Some(Setback::RolledBack);
                    }
                }
            }
            // Only a healthy pool ends a spell of bad health, and nobody saw since when it has been.
            Some(Run { setback: Some(_), .. }) => match sighting.kind {
                Kind::Healthy => self.floor = sighting.at,
                Kind::Present | Kind::Idle => return,
                Kind::Unhealthy => {}
            },
            _ => {}
        }
        if sighting.kind != Kind::Idle {
            self.extend(sighting);
        }
        if sighting.kind == Kind::Unhealthy {
            self.set_back(Setback::Unhealthy(sighting.at), |image| image == sighting.image);
        }
        self.is_open = matches!(sighting.kind, Kind::Healthy | Kind::Present);
        if !self.is_open {
            self.floor = sighting.at;
        }
    }

    fn extend(&mut self, sighting: &Sighting<'_>) {
        let floor = self.floor.max(sighting.image.earliest_release().unwrap_or(Timestamp::MIN));
        let credible = sighting.starts.iter().filter(|(at, _)| (floor..=sighting.at).contains(at));
        let earliest = credible.min_by_key(|(at, _)| *at);
        let (since, evidence) = earliest.copied().unwrap_or((sighting.at, Evidence::Snapshot));
        match self.runs.last_mut().filter(|_| self.is_open) {
            Some(run) => {
                run.until = sighting.at;
                if since < run.since {
                    (run.since, run.evidence) = (since, evidence);
                }
            }
            None => self.runs.push(Run {
                image: sighting.image.clone(),
                minor: sighting.minor,
                since,
                until: sighting.at,
                evidence,
                setback: None,
            }),
        }
    }

    fn set_back(&mut self, setback: Setback, concerns: impl Fn(&ImageVersion) -> bool) {
        for run in self.runs.iter_mut().filter(|run| concerns(&run.image)) {
            run.setback = Some(setback);
        }
    }
}

fn sightings<'a>(cluster: &'a Observation, pool: &'a ObservedPool) -> Vec<Sighting<'a>> {
    let minor = |version: &str| minor_version(version).filter(|_| cluster.cloud == Cloud::Aws);
    let created_by = |at| pool.created.filter(|own| *own <= at).unwrap_or(Timestamp::MIN);
    let present = |at, image, minor, evidence| Sighting {
        at,
        image,
        minor,
        kind: Kind::Present,
        unbroken_since: if pool.may_empty { at } else { created_by(at) },
        starts: vec![(at, evidence)],
    };
    let past = pool.past.iter().map(|past| {
        present(past.last_used, &past.image, minor(&past.kubernetes), Evidence::RecentlyUsed)
    });
    let kept = cluster.pool_snapshots.known.iter().filter(|_| !pool.may_empty);
    let kept = kept.filter(|snapshot| snapshot.source.eq_ignore_ascii_case(&pool.id));
    let kept = kept.filter_map(|snapshot| {
        Some(present(snapshot.created?, snapshot.image.as_ref()?, None, Evidence::PoolSnapshot))
    });
    let mut all: Vec<_> = past.chain(kept).filter(|own| own.at < cluster.taken).collect();
    let kind = match Health::of(cluster, pool) {
        Health::Running => Kind::Healthy,
        Health::Unseen(_) => Kind::Present,
        Health::Idle(_) => Kind::Idle,
        Health::Unhealthy(_) => Kind::Unhealthy,
        Health::Changing(_) => return all,
    };
    if let Ok(image) = &pool.image {
        let (minor, starts) = (minor(&pool.kubernetes), starts(cluster, pool));
        let at = cluster.taken;
        let oldest_node = pool.nodes.iter().flatten().map(|node| node.created).min();
        let unbroken_since =
            if pool.may_empty { oldest_node.map_or(at, |own| own.min(at)) } else { created_by(at) };
        all.push(Sighting { at, image, minor, kind, unbroken_since, starts });
    }
    all
}

fn starts(cluster: &Observation, pool: &ObservedPool) -> Vec<(Timestamp, Evidence)> {
    // A node may keep its object through a reimage, but it does not stay ready.
    let nodes = pool.nodes.iter().flatten().filter(|node| node.is_current == Some(true));
    let nodes = nodes.filter_map(|node| Some(node.ready_since?.max(node.created)));
    // On EKS that time is when the next update began, and no node had the new image yet.
    let replaced = pool.past.iter().map(|past| past.last_used).max();
    let replaced = replaced.filter(|_| cluster.cloud == Cloud::Azure).map(|at| {
        let upgrade = cluster.last_upgrade(&pool.name);
        upgrade.map_or(at, |upgrade| at.max(upgrade.finished.unwrap_or(upgrade.started)))
    });
    (nodes.map(|at| (at, Evidence::NodeAge)))
        .chain(replaced.map(|at| (at, Evidence::RecentlyUsed)))
        .chain([(cluster.taken, Evidence::Snapshot)])
        .collect()
}
