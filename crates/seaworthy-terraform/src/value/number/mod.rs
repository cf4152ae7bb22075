//! Terraform's numbers: binary floats, each with a precision of its own.
//!
//! A literal has 512 bits, a count 64 and the result of `pow` 53. An operation rounds to the
//! greater precision of its operands, so `1 / 3` has more digits than `length(a) / length(b)`.

mod binary;
mod decimal;

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

pub(crate) use decimal::Notation;
use num_bigint::BigInt;
use num_traits::ToPrimitive;

use self::binary::Binary;

const WRITTEN_BITS: u32 = 512;
/// Some ten thousand digits on either side of the point.
const MAX_MAGNITUDE_BITS: u64 = 1 << 15;

/// A finite number. Whole ones that fit 64 bits do not allocate.
#[derive(Clone, Debug)]
pub struct Number {
    value: Magnitude,
    precision: u32,
}

#[derive(Clone, Debug)]
enum Magnitude {
    Small(i64),
    /// Equal to zero, but printed with its sign.
    NegativeZero,
    Large(Arc<Binary>),
}

impl Number {
    pub fn parse(digits: &str) -> Option<Self> {
        let number = match digits.parse() {
            Ok(small) => Self::small(small, WRITTEN_BITS),
            Err(_) => Self::new(decimal::parse(digits)?, WRITTEN_BITS)?,
        };
        Some(number.signed_if_zero(digits.starts_with('-')))
    }

    /// The number, when it is whole and fits.
    pub fn to_i64(&self) -> Option<i64> {
        match self.value {
            Magnitude::Small(small) => Some(small),
            Magnitude::NegativeZero => Some(0),
            Magnitude::Large(_) => None,
        }
    }

    pub fn is_zero(&self) -> bool {
        self.to_i64() == Some(0)
    }

    /// The bytes of text that are as much work as this number, which is mostly in printing it.
    /// That grows with the square of its length.
    pub(crate) fn weight(&self) -> usize {
        let Magnitude::Large(binary) = &self.value else { return 0 };
        let bits = binary.significant_bits() + binary.magnitude_bits().unsigned_abs();
        usize::try_from(4 * bits + bits * bits / 1024).unwrap_or(usize::MAX)
    }

    /// The number, when it is whole.
    pub(crate) fn to_integer(&self) -> Option<BigInt> {
        let binary = self.binary();
        binary.is_whole().then(|| binary.truncated())
    }

    pub(crate) fn from_integer(integer: BigInt) -> Option<Self> {
        let precision = u32::try_from(integer.bits()).ok()?.max(i64::BITS);
        Self::new(Binary::new(integer, 0), precision)
    }

    pub(crate) fn to_f64(&self) -> Option<f64> {
        self.binary().to_f64()
    }

    pub(crate) fn from_f64(float: f64) -> Option<Self> {
        let number = Self::new(Binary::from_f64(float)?, f64::MANTISSA_DIGITS)?;
        Some(number.signed_if_zero(float.is_sign_negative()))
    }

    pub(crate) fn has_minus_sign(&self) -> bool {
        match &self.value {
            Magnitude::Small(small) => *small < 0,
            Magnitude::NegativeZero => true,
            Magnitude::Large(binary) => binary.is_negative(),
        }
    }

    pub(crate) fn negated(&self) -> Self {
        let precision = self.precision;
        let negated = match self.to_i64().and_then(i64::checked_neg) {
            Some(small) => Self::small(small, precision),
            None => Self::exactly(self.binary().negated(), precision),
        };
        negated.signed_if_zero(!self.has_minus_sign())
    }

    pub(crate) fn floor(&self) -> Self {
        Self::exactly(self.binary().floor(), self.precision)
    }

    pub(crate) fn ceiling(&self) -> Self {
        Self::exactly(self.binary().negated().floor().negated(), self.precision)
    }

    pub(crate) fn checked_add(&self, other: &Self) -> Option<Self> {
        let sum = self.exact_result(other, i64::checked_add).or_else(|| {
            Self::new(self.binary().plus(&other.binary()), self.precision.max(other.precision))
        })?;
        Some(sum.signed_if_zero(self.has_minus_sign() && other.has_minus_sign()))
    }

    pub(crate) fn checked_sub(&self, other: &Self) -> Option<Self> {
        self.checked_add(&other.negated())
    }

    /// A product keeps as many bits as it needs, up to those of a literal.
    pub(crate) fn checked_mul(&self, other: &Self) -> Option<Self> {
        let product = self.exact_result(other, i64::checked_mul).or_else(|| {
            let product = self.binary().times(&other.binary()).rounded(WRITTEN_BITS);
            let needed = u32::try_from(product.significant_bits()).ok()?;
            Self::new(product, needed.max(self.precision).max(other.precision))
        })?;
        Some(product.signed_if_zero(self.has_minus_sign() != other.has_minus_sign()))
    }

    pub(crate) fn checked_div(&self, other: &Self) -> Option<Self> {
        let precision = self.precision.max(other.precision);
        let quotient = Self::new(self.binary().over(&other.binary(), precision)?, precision)?;
        Some(quotient.signed_if_zero(self.has_minus_sign() != other.has_minus_sign()))
    }

    pub(crate) fn checked_rem(&self, other: &Self) -> Option<Self> {
        if other.is_zero() {
            return Some(self.clone());
        }
        let precision = self.precision;
        let times = Binary::new(self.checked_div(other)?.binary().truncated(), 0);
        let taken = times.rounded(precision).times(&other.binary()).rounded(precision);
        let remainder = Self::new(self.binary().plus(&taken.negated()), precision)?;
        Some(
            remainder
                .signed_if_zero(self.is_zero() && self.has_minus_sign() && !other.has_minus_sign()),
        )
    }

    /// Terraform's `==`, which takes two fractions for equal when they are printed alike.
    pub(crate) fn prints_like(&self, other: &Self) -> bool {
        match (self.binary().is_whole(), other.binary().is_whole()) {
            (false, false) if self.precision != other.precision => {
                self.to_string() == other.to_string()
            }
            _ => self == other,
        }
    }

    /// Without a number of `places`, as few digits as tell it from its neighbours.
    pub(crate) fn written(&self, notation: Notation, places: Option<usize>) -> String {
        let sign = if self.has_minus_sign() { "-" } else { "" };
        format!("{sign}{}", decimal::write(&self.binary(), self.precision, notation, places))
    }

    fn small(small: i64, precision: u32) -> Self {
        Self { value: Magnitude::Small(small), precision }
    }

    fn new(binary: Binary, precision: u32) -> Option<Self> {
        let binary = binary.rounded(precision);
        (binary.magnitude_bits().unsigned_abs() <= MAX_MAGNITUDE_BITS)
            .then(|| Self::exactly(binary, precision))
    }

    fn exactly(binary: Binary, precision: u32) -> Self {
        match binary.is_whole().then(|| binary.truncated().to_i64()).flatten() {
            Some(small) => Self::small(small, precision),
            None => Self { value: Magnitude::Large(Arc::new(binary)), precision },
        }
    }

    /// The result for two small numbers, when it needs no rounding.
    fn exact_result(&self, other: &Self, operation: fn(i64, i64) -> Option<i64>) -> Option<Self> {
        let result = operation(self.to_i64()?, other.to_i64()?)?;
        let precision = self.precision.max(other.precision);
        fits(result, precision).then(|| Self::small(result, precision))
    }

    fn signed_if_zero(self, negative: bool) -> Self {
        if negative && self.is_zero() {
            Self { value: Magnitude::NegativeZero, ..self }
        } else {
            self
        }
    }

    fn binary(&self) -> Cow<'_, Binary> {
        match &self.value {
            Magnitude::Large(binary) => Cow::Borrowed(binary),
            _ => Cow::Owned(Binary::new(self.to_i64().unwrap_or_default().into(), 0)),
        }
    }
}

fn fits(small: i64, precision: u32) -> bool {
    u64::BITS - small.unsigned_abs().leading_zeros() <= precision
}

impl From<i64> for Number {
    fn from(number: i64) -> Self {
        Self::small(number, i64::BITS)
    }
}

impl From<usize> for Number {
    fn from(number: usize) -> Self {
        i64::try_from(number).unwrap_or(i64::MAX).into()
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self.to_i64(), other.to_i64()) {
            (Some(first), Some(second)) => first.cmp(&second),
            _ => self.binary().compare(&other.binary()),
        }
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Number {}

impl Hash for Number {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self.to_i64() {
            Some(small) => small.hash(state),
            None => self.binary().hash(state),
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.value {
            Magnitude::Small(small) if fits(small, self.precision) => small.fmt(out),
            _ => out.pad(&self.written(Notation::Plain, None)),
        }
    }
}
