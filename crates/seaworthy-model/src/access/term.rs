use std::fmt;

use crate::Gap;
use crate::answer::Answer;

/// A name or an id, parts of which may be unknown. Both clouds ignore the letter case of these.
#[derive(Clone, Debug)]
pub struct Term {
    /// Two terms with one spelling are the same, known or not.
    spelling: String,
    /// For people.
    shown: String,
    hidden: Option<Box<Hidden>>,
}

/// What is certain of a term that is not wholly known.
#[derive(Clone, Debug)]
pub struct Hidden {
    pub gap: Gap,
    pub prefix: String,
    pub suffix: String,
    /// The cloud allocates it, so it differs from every other that is allocated.
    pub allocated: bool,
}

impl Term {
    pub fn new(spelling: &str, hidden: Option<Hidden>) -> Self {
        let lowered = |own: Hidden| Hidden {
            prefix: own.prefix.to_lowercase(),
            suffix: own.suffix.to_lowercase(),
            ..own
        };
        let shown = (hidden.as_ref())
            .map_or_else(|| spelling.into(), |own| format!("{}?{}", own.prefix, own.suffix));
        Self { spelling: spelling.to_lowercase(), shown, hidden: hidden.map(lowered).map(Box::new) }
    }

    /// A term of which nothing is known.
    pub fn unknown(gap: Gap) -> Self {
        let spelling = format!("\0{}", gap.reason);
        let hidden = Hidden { gap, prefix: String::new(), suffix: String::new(), allocated: false };
        Self::new(&spelling, Some(hidden))
    }

    pub fn spelling(&self) -> &str {
        &self.spelling
    }

    pub fn gap(&self) -> Option<&Gap> {
        self.hidden.as_ref().map(|hidden| &hidden.gap)
    }

    pub fn is_allocated(&self) -> bool {
        self.hidden.as_ref().is_some_and(|hidden| hidden.allocated)
    }

    pub fn equals(&self, other: &Self) -> Answer {
        if self.spelling == other.spelling {
            return Ok(true);
        }
        let ((a, y), (b, z)) = (self.ends(), other.ends());
        let ends_agree =
            (a.starts_with(b) || b.starts_with(a)) && (y.ends_with(z) || z.ends_with(y));
        let vague = [self, other].into_iter().filter(|term| !term.is_allocated());
        let gap = match vague.clone().count() {
            0 => None,
            _ => vague.chain([self, other]).find_map(Self::gap),
        };
        gap.filter(|_| ends_agree).cloned().map_or(Ok(false), Err)
    }

    fn ends(&self) -> (&str, &str) {
        match &self.hidden {
            Some(hidden) => (&hidden.prefix, &hidden.suffix),
            None => (&self.spelling, &self.spelling),
        }
    }
}

impl From<&str> for Term {
    fn from(known: &str) -> Self {
        Self::new(known, None)
    }
}

impl fmt::Display for Term {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.shown)
    }
}
