use seaworthy_source::Span;

use crate::Gap;

/// A value or the reason why it is not known, with the place that it comes from.
#[derive(Clone, Debug)]
pub struct Fact<T> {
    pub value: Result<T, Gap>,
    pub origin: Origin,
}

#[derive(Clone, Debug)]
pub struct Origin {
    /// The line to edit. It is in the user's own files even when a downloaded module made the
    /// value.
    pub written: Span,
    /// Other places in the user's files that it was computed from.
    pub inputs: Vec<Span>,
    /// The module calls that it passes through, outermost first, and then the argument that
    /// receives it.
    pub route: Vec<Span>,
    /// For a rendered object, the release or kustomization, or else the template, with what it is.
    pub beside: Option<(Span, &'static str)>,
    /// Whose default it is, when the user wrote none.
    pub default_of: Option<&'static str>,
    /// What was taken for granted to arrive at it. Such a value proves no error.
    pub assumption: Option<&'static str>,
    pub sensitive: bool,
}

impl Origin {
    pub fn at(written: Span) -> Self {
        Self {
            written,
            inputs: Vec::new(),
            route: Vec::new(),
            beside: None,
            default_of: None,
            assumption: None,
            sensitive: false,
        }
    }
}

impl<T> Fact<T> {
    pub fn new(value: T, origin: Origin) -> Self {
        Self { value: Ok(value), origin }
    }

    pub fn unknown(gap: Gap, origin: Origin) -> Self {
        Self { value: Err(gap), origin }
    }

    /// With `?`, an unknown fact makes a check undecided.
    pub fn get(&self) -> Result<&T, Gap> {
        self.value.as_ref().map_err(Gap::clone)
    }

    pub fn known(&self) -> Option<&T> {
        self.value.as_ref().ok()
    }

    pub fn gap(&self) -> Option<&Gap> {
        self.value.as_ref().err()
    }

    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Fact<U> {
        self.and_then(|value| Ok(change(value)))
    }

    pub fn and_then<U>(self, change: impl FnOnce(T) -> Result<U, Gap>) -> Fact<U> {
        Fact { value: self.value.and_then(change), origin: self.origin }
    }

    pub fn assuming(mut self, assumption: &'static str) -> Self {
        self.origin.assumption = Some(assumption);
        self
    }
}

/// The members of a list that are known, and why there may be more.
///
/// What is unknown must never pass for absent, so a check for absence has to ask [`Self::all`].
#[derive(Clone, Debug)]
pub struct Listing<T> {
    pub known: Vec<T>,
    pub more: Option<Gap>,
}

impl<T> Listing<T> {
    pub fn unknown(gap: Gap) -> Self {
        Self { known: Vec::new(), more: Some(gap) }
    }

    pub fn all(&self) -> Result<&[T], Gap> {
        self.more.clone().map_or(Ok(&self.known), Err)
    }

    /// It has no member, and can have none.
    pub fn is_surely_empty(&self) -> bool {
        self.known.is_empty() && self.more.is_none()
    }

    pub fn map<U>(self, change: impl FnMut(T) -> U) -> Listing<U> {
        Listing { known: self.known.into_iter().map(change).collect(), more: self.more }
    }

    pub fn filter_map<U>(self, change: impl FnMut(T) -> Option<U>) -> Listing<U> {
        Listing { known: self.known.into_iter().filter_map(change).collect(), more: self.more }
    }

    pub fn extend(&mut self, other: Self) {
        self.known.extend(other.known);
        self.more = self.more.take().or(other.more);
    }
}

impl<T> Listing<Fact<T>> {
    /// The members whose values are known.
    pub fn facts(&self) -> impl Iterator<Item = (&T, &Origin)> {
        self.known.iter().filter_map(|fact| Some((fact.known()?, &fact.origin)))
    }

    /// Why [`Self::facts`] is not everything, if it is not.
    pub fn gap(&self) -> Option<&Gap> {
        self.more.as_ref().or_else(|| self.known.iter().find_map(Fact::gap))
    }

    pub fn values(&self) -> Result<Vec<&T>, Gap> {
        self.all()?.iter().map(Fact::get).collect()
    }
}

impl<T> Default for Listing<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T> From<Vec<T>> for Listing<T> {
    fn from(known: Vec<T>) -> Self {
        Self { known, more: None }
    }
}
