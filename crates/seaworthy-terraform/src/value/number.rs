use std::fmt;
use std::str::FromStr;

use bigdecimal::{BigDecimal, ToPrimitive, Zero};

/// Beyond this many digits on either side of the point, arithmetic would exhaust memory.
const MAX_EXPONENT: u64 = 10_000;

/// An exact decimal.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Number(BigDecimal);

impl Number {
    pub fn parse(digits: &str) -> Option<Self> {
        Self::bounded(BigDecimal::from_str(digits).ok().filter(|_| !digits.contains('_'))?)
    }

    /// The number, when it is whole and fits.
    pub fn to_i64(&self) -> Option<i64> {
        self.0.to_i64().filter(|_| self.0.is_integer())
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_zero()
    }

    pub(crate) fn negated(&self) -> Self {
        Self(-&self.0)
    }

    pub(crate) fn checked_add(&self, other: &Self) -> Option<Self> {
        Self::bounded(&self.0 + &other.0)
    }

    pub(crate) fn checked_sub(&self, other: &Self) -> Option<Self> {
        Self::bounded(&self.0 - &other.0)
    }

    pub(crate) fn checked_mul(&self, other: &Self) -> Option<Self> {
        Self::bounded(&self.0 * &other.0)
    }

    pub(crate) fn checked_div(&self, other: &Self) -> Option<Self> {
        if other.is_zero() { None } else { Self::bounded(&self.0 / &other.0) }
    }

    pub(crate) fn checked_rem(&self, other: &Self) -> Option<Self> {
        if other.is_zero() { Some(self.clone()) } else { Self::bounded(&self.0 % &other.0) }
    }

    fn bounded(number: BigDecimal) -> Option<Self> {
        let size = number.digits().max(number.fractional_digit_count().unsigned_abs());
        (size <= MAX_EXPONENT).then_some(Self(number))
    }
}

impl From<i64> for Number {
    fn from(number: i64) -> Self {
        Self(number.into())
    }
}

impl From<usize> for Number {
    fn from(number: usize) -> Self {
        Self((number as u64).into())
    }
}

impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0.normalized().to_plain_string())
    }
}
