//! Sets of packets, from which rules take what they match.

use std::sync::LazyLock;

use range_collections::RangeSet;

use crate::Range;
use crate::range::{self, PRIVATE, SHARED};
use crate::traffic::Ports;

/// Addresses or ports. A set of up to two ranges takes no allocation.
pub(in crate::traffic) type Numbers = RangeSet<[u32; 4]>;

/// Every combination of these sources, destinations, source ports and destination ports.
pub(super) type Packets = [Numbers; 4];

/// Beyond this, nothing more is taken out. That can only leave a verdict undecided.
const MAX_PIECES: usize = 256;

pub(super) static INTERNET: LazyLock<Numbers> = LazyLock::new(|| {
    let special =
        [([0, 0, 0, 0], 8), ([127, 0, 0, 0], 8), ([169, 254, 0, 0], 16), ([224, 0, 0, 0], 3)];
    let special = special.map(|(start, prefix)| range::of(start, prefix));
    !addresses(PRIVATE.iter().chain([&SHARED]).chain(&special))
});

pub(super) fn addresses<'a>(ranges: impl IntoIterator<Item = &'a Range>) -> Numbers {
    let ranges = ranges.into_iter();
    union(ranges.map(|range| (range.network().to_bits(), range.broadcast().to_bits())))
}

pub(super) fn ports<'a>(ranges: impl IntoIterator<Item = &'a Ports>) -> Numbers {
    let ranges = ranges.into_iter().filter(|ports| !ports.is_empty());
    union(ranges.map(|ports| (u32::from(*ports.start()), u32::from(*ports.end()))))
}

pub(super) fn everything() -> Numbers {
    Numbers::all()
}

/// Of ranges given by their first and last numbers.
fn union(ranges: impl Iterator<Item = (u32, u32)>) -> Numbers {
    let sets = ranges.map(|(first, last)| match last.checked_add(1) {
        Some(end) => Numbers::from(first..end),
        None => Numbers::from(first..),
    });
    sets.reduce(|all, more| all | more).unwrap_or_default()
}

/// The packets that no rule has decided yet.
pub(super) struct Sieve {
    pieces: Vec<Packets>,
}

impl Sieve {
    pub(super) fn new(packets: Packets) -> Self {
        Self { pieces: vec![packets] }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.pieces.is_empty()
    }

    pub(super) fn holds_any(&self, pattern: &Packets) -> bool {
        self.pieces.iter().any(|piece| meet(piece, pattern))
    }

    pub(super) fn remove(&mut self, pattern: &Packets) {
        if self.pieces.len() > MAX_PIECES {
            return;
        }
        self.pieces.retain(|piece| !piece.iter().zip(pattern).all(|(own, all)| own.is_subset(all)));
        for mut piece in std::mem::take(&mut self.pieces) {
            if !meet(&piece, pattern) {
                self.pieces.push(piece);
                continue;
            }
            for (axis, matched) in pattern.iter().enumerate() {
                let outside = &piece[axis] - matched;
                if !outside.is_empty() {
                    let mut rest = piece.clone();
                    rest[axis] = outside;
                    self.pieces.push(rest);
                    piece[axis] = &piece[axis] & matched;
                }
            }
        }
    }
}

fn meet(first: &Packets, second: &Packets) -> bool {
    first.iter().zip(second).all(|(first, second)| !first.is_disjoint(second))
}
