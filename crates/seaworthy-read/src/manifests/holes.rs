//! Carries unknown values through text that another parser or program reads, as markers.

use seaworthy_model::Gap;
use seaworthy_terraform::{Piece, Refinement, Text, Unknown};

use crate::site::Site;

/// Letters only, so that a marker is a valid name, label and YAML scalar.
const OPENING: &str = "zqhole";
const CLOSING: &str = "qz";
/// Any marker, as a regular expression.
pub(super) const MARKER_PATTERN: &str = "zqhole[0-9]+qz";

#[derive(Clone, Debug, Default)]
pub(super) struct Holes(Vec<Hole>);

#[derive(Clone, Debug)]
pub(super) struct Hole {
    pub(super) marker: String,
    pub(super) gap: Gap,
    pub(super) is_sensitive: bool,
    /// It may be empty, false or null, and so turn off what a template guards with it.
    pub(super) may_be_off: bool,
    identity: Option<u64>,
}

impl Holes {
    pub(super) fn all(&self) -> &[Hole] {
        &self.0
    }

    /// The text with a marker for each of its holes.
    pub(super) fn spell(&mut self, site: Site<'_>, text: &Text, is_sensitive: bool) -> String {
        let parts = text.segments().map(|segment| match segment.piece {
            Piece::Known(known) => known.to_owned(),
            Piece::Hole(unknown) => self.mark(site, unknown, is_sensitive),
        });
        parts.collect()
    }

    pub(super) fn mark(&mut self, site: Site<'_>, unknown: &Unknown, is_sensitive: bool) -> String {
        let identity = Some(unknown.identity());
        if let Some(same) = self.0.iter().find(|own| own.identity == identity) {
            return same.marker.clone();
        }
        self.add(site.gap(unknown), is_sensitive, !unknown.is(Refinement::NotEmpty), identity)
    }

    /// A marker in place of a secret, which then goes nowhere.
    pub(super) fn withhold(&mut self, may_be_off: bool) -> String {
        let gap = Gap::needing(
            "a sensitive value is not given to the chart",
            "a copy in which the value is not marked sensitive",
        );
        self.add(gap, true, may_be_off, None)
    }

    /// The hole that keeps a text from being known, even if a template has cut its marker short.
    pub(super) fn within(&self, text: &str) -> Option<&Hole> {
        let text = (!self.0.is_empty()).then(|| text.to_ascii_lowercase())?;
        let mut present = self.0.iter().filter(|own| text.contains(&own.marker));
        let sensitive = present.clone().find(|own| own.is_sensitive);
        sensitive.or_else(|| present.next()).or(self.0.first().filter(|_| text.contains(OPENING)))
    }

    /// The text as it may be shown.
    pub(super) fn masked(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, own| text.replace(&own.marker, "?"))
    }

    fn add(
        &mut self,
        gap: Gap,
        is_sensitive: bool,
        may_be_off: bool,
        identity: Option<u64>,
    ) -> String {
        let marker = format!("{OPENING}{}{CLOSING}", self.0.len());
        self.0.push(Hole { marker: marker.clone(), gap, is_sensitive, may_be_off, identity });
        marker
    }
}
