//! What the known parts of two texts tell of their being the same.

use super::{Piece, Segment, Text};
use crate::{Refinement, Unknown};

impl Text {
    /// The characters before the first hole.
    pub fn known_prefix(&self) -> &str {
        let hole = self.segments().find(Segment::is_hole);
        &self.spelling[..hole.map_or(self.spelling.len(), |hole| hole.range.start)]
    }

    /// The characters after the last hole.
    pub fn known_suffix(&self) -> &str {
        let hole = self.segments().filter(Segment::is_hole).last();
        &self.spelling[hole.map_or(0, |hole| hole.range.end)..]
    }

    /// Whether two texts are the same string, or the hole that decides it.
    pub fn equals<'a>(&'a self, other: &'a Self) -> Result<bool, &'a Unknown> {
        if self == other {
            return Ok(true);
        }
        let Some(hole) = self.first_hole().or_else(|| other.first_hole()) else {
            return Ok(false);
        };
        let (a, b) = (self.known_prefix(), other.known_prefix());
        let (y, z) = (self.known_suffix(), other.known_suffix());
        let ends_agree =
            (a.starts_with(b) || b.starts_with(a)) && (y.ends_with(z) || z.ends_with(y));
        let allocated = |text: &Self| text.as_hole().is_some_and(|id| id.is(Refinement::Allocated));
        let differ = !ends_agree
            || !self.may_spell(other)
            || !other.may_spell(self)
            || (allocated(self) && allocated(other));
        if differ { Ok(false) } else { Err(hole) }
    }

    /// False when `other` is known and no filling of this text's holes gives it.
    fn may_spell(&self, other: &Self) -> bool {
        let Some(other) = other.as_str() else { return true };
        let mut rest = other.chars();
        self.segments().all(|segment| match segment.piece {
            Piece::Hole(hole) => !hole.is(Refinement::NotEmpty) || rest.next().is_some(),
            Piece::Known(known) => {
                let after = rest.as_str().split_once(known);
                after.map(|(_, after)| rest = after.chars()).is_some()
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Cause, TextBuilder};

    fn around(before: &str, name: &str, after: &str) -> Text {
        let unknown = Unknown::new(name, Cause::Workspace, None).refined(Refinement::NotEmpty);
        let mut builder = TextBuilder::default();
        builder.push_str(before, None);
        builder.push_hole(unknown, None);
        builder.push_str(after, None);
        builder.finish()
    }

    #[test]
    fn the_same_hole_makes_the_same_name() {
        assert_eq!(around("rg-", "a", "").equals(&around("rg-", "a", "")).ok(), Some(true));
        assert_eq!(around("rg-", "a", "").equals(&around("rg-", "b", "")).ok(), None);
    }

    #[test]
    fn known_parts_can_prove_a_difference() {
        assert_eq!(around("rg-", "a", "").equals(&around("vnet-", "a", "")).ok(), Some(false));
        assert_eq!(around("", "a", "").equals(&"".into()).ok(), Some(false));
        assert_eq!(around("rg-", "a", "-x").equals(&"rg-1-x".into()).ok(), None);
        assert_eq!(around("rg-", "a", "-x").equals(&"rg-x".into()).ok(), Some(false));
    }

    #[test]
    fn a_path_splits_around_its_holes() {
        let parts = around("/groups/rg-", "a", "/end").split_path();
        assert_eq!(parts, ["".into(), "groups".into(), around("rg-", "a", ""), "end".into()]);
    }
}
