use std::ops::BitOr;
use std::sync::Arc;

use seaworthy_source::Span;

use super::Value;

/// More than a reader of a finding would follow.
const MAX_INPUTS: usize = 8;

/// The expression that made a value. References and module arguments pass it on unchanged.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    span: Option<Span>,
    inputs: Option<Arc<[Span]>>,
}

impl Origin {
    pub fn at(span: Span) -> Self {
        Self { span: Some(span), inputs: None }
    }

    /// The origin of what the expression at `span` computed from `operands`.
    pub fn derived<'a>(span: Span, operands: impl IntoIterator<Item = &'a Value>) -> Self {
        let mut inputs = Vec::new();
        for input in operands.into_iter().flat_map(|operand| operand.origin.spans()) {
            if inputs.len() < MAX_INPUTS && !span.contains(input) && !inputs.contains(&input) {
                inputs.push(input);
            }
        }
        Self { span: Some(span), inputs: (!inputs.is_empty()).then(|| inputs.into()) }
    }

    pub fn span(&self) -> Option<Span> {
        self.span
    }

    /// The expression itself, then those elsewhere that it was computed from.
    pub fn spans(&self) -> impl Iterator<Item = Span> + '_ {
        self.span.into_iter().chain(self.inputs.iter().flat_map(|inputs| inputs.iter().copied()))
    }
}

/// Properties that spread to whatever is computed from a value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Marks(u8);

impl Marks {
    pub const NONE: Self = Self(0);
    /// Must never be printed.
    pub const SENSITIVE: Self = Self(1);
    /// Rests on a stand-in for something that only the cloud knows.
    pub const ASSUMED: Self = Self(2);
    /// A list whose items are right, but whose order is not known.
    pub const UNORDERED: Self = Self(4);
    /// An [unordered](Self::UNORDERED) list that may prove shorter, because unknown items in it
    /// may turn out to be the same and be kept once.
    pub const COLLAPSIBLE: Self = Self(8);
    /// Rests on the likeliest reading of the references in a plan.
    pub const INFERRED: Self = Self(16);

    pub fn has(self, mark: Self) -> bool {
        self.0 & mark.0 != 0
    }

    pub fn without(self, mark: Self) -> Self {
        Self(self.0 & !mark.0)
    }

    /// The marks that pass to a value that has no order of its own to doubt.
    pub fn inherited(self) -> Self {
        self.without(Self::UNORDERED | Self::COLLAPSIBLE)
    }

    /// [`Marks::SENSITIVE`], if it is among them.
    pub fn secrecy(self) -> Self {
        Self(self.0 & Self::SENSITIVE.0)
    }

    /// The marks that tell how a list is arranged, and pass to a list made of its items.
    pub fn arrangement(self) -> Self {
        self.without(self.inherited())
    }
}

impl BitOr for Marks {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl FromIterator<Marks> for Marks {
    fn from_iter<I: IntoIterator<Item = Self>>(marks: I) -> Self {
        marks.into_iter().fold(Self::NONE, BitOr::bitor)
    }
}
