//! What an ordered list of rules does to the packets of a leg.

use super::end::Leg;
use super::sieve::{self, Numbers, Packets, Sieve};
use crate::Gap;
use crate::traffic::{Carried, Direction, Entry, Ports};

pub(super) enum Ruling<'a> {
    /// Every packet is allowed: by this rule among others, or by default.
    Allowed(Option<&'a Entry>),
    /// Every packet is dropped, in the same sense.
    Dropped(Option<&'a Entry>),
    /// Some are and some are not, or the gap decides.
    Mixed(Option<Gap>),
}

/// Each entry comes with the reason why it may not be in the list.
pub(super) fn rule<'a>(
    mut entries: Vec<(&'a Entry, Option<&'a Gap>)>,
    direction: Direction,
    leg: &Leg<'_>,
    allows_the_rest: bool,
) -> Ruling<'a> {
    // One of unknown rank may come first, and takes nothing from those that may come before it.
    entries.sort_by_key(|(entry, _)| entry.rank.as_ref().ok());
    let mut left = Sieve::new([
        leg.from.addresses.clone(),
        leg.to.addresses.clone(),
        sieve::ports([&leg.source_ports]),
        sieve::ports([&leg.ports]),
    ]);
    let (mut allowed, mut dropped, mut gap) = (Side::default(), Side::default(), None);
    for (entry, absence) in entries {
        if left.is_empty() {
            break;
        }
        let Some(Reach { sure, possible, doubt }) = reach(entry, direction, leg) else { continue };
        if !left.holds_any(&possible) {
            continue;
        }
        let unsettled = [entry.direction.as_ref().err(), entry.protocol.as_ref().err()];
        let unsettled = unsettled.into_iter().flatten().next();
        let unsettled = absence.or(unsettled).or(entry.rank.as_ref().err());
        let decides = unsettled.is_none() && left.holds_any(&sure);
        if entry.allows != Ok(false) {
            allowed.take(entry, decides);
        }
        if entry.allows != Ok(true) {
            dropped.take(entry, decides);
        }
        gap = gap.or_else(|| unsettled.or(entry.allows.as_ref().err()).cloned().or(doubt));
        if decides {
            left.remove(&sure);
        }
    }
    if !left.is_empty() {
        let side = if allows_the_rest { &mut allowed } else { &mut dropped };
        side.is_possible = true;
    }
    match (allowed.is_possible, dropped.is_possible) {
        (true, false) => Ruling::Allowed(allowed.by),
        (false, true) => Ruling::Dropped(dropped.by),
        _ => Ruling::Mixed(gap.or_else(|| leg.from.vagueness.clone().or(leg.to.vagueness.clone()))),
    }
}

/// Whether a rule is about the leg's two ends, whatever its protocol and ports.
pub(super) fn joins_the_ends(entry: &Entry, direction: Direction, leg: &Leg<'_>) -> bool {
    let ends = [(leg.from, &entry.sources), (leg.to, &entry.destinations)];
    entry.direction == Ok(direction)
        && ends.iter().all(|(end, peers)| end.addresses.is_subset(&end.named_by(peers).0))
}

#[derive(Default)]
struct Side<'a> {
    is_possible: bool,
    by: Option<&'a Entry>,
}

impl<'a> Side<'a> {
    fn take(&mut self, entry: &'a Entry, surely: bool) {
        self.is_possible = true;
        self.by = self.by.or(surely.then_some(entry));
    }
}

/// The packets that a rule matches.
struct Reach {
    sure: Packets,
    possible: Packets,
    /// Why the two differ.
    doubt: Option<Gap>,
}

fn reach(entry: &Entry, direction: Direction, leg: &Leg<'_>) -> Option<Reach> {
    let carries = |own: &Carried| [Carried::Any, Carried::Only(leg.protocol)].contains(own);
    let has_a_port = |own: &Ports| own.start() <= leg.ports.end() && leg.ports.start() <= own.end();
    if entry.direction.as_ref().is_ok_and(|own| *own != direction)
        || entry.protocol.as_ref().is_ok_and(|own| !carries(own))
        || entry.ports.all().is_ok_and(|all| !all.iter().any(has_a_port))
    {
        return None;
    }
    let axes: [(Numbers, Option<Gap>); 4] = [
        leg.from.named_by(&entry.sources),
        leg.to.named_by(&entry.destinations),
        (sieve::ports(&entry.source_ports.known), entry.source_ports.more.clone()),
        (sieve::ports(&entry.ports.known), entry.ports.more.clone()),
    ];
    Some(Reach {
        possible: axes
            .each_ref()
            .map(|(sure, doubt)| if doubt.is_some() { sieve::everything() } else { sure.clone() }),
        doubt: axes.iter().find_map(|(_, doubt)| doubt.clone()),
        sure: axes.map(|(sure, _)| sure),
    })
}
