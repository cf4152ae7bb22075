use std::cmp::Ordering;

use num_bigint::BigInt;
use num_traits::float::FloatCore;
use num_traits::{Signed, ToPrimitive, Zero};

/// Exactly `mantissa * 2^exponent`, with a mantissa that is odd or zero.
#[derive(Clone, Debug, Hash)]
pub(super) struct Binary {
    mantissa: BigInt,
    exponent: i64,
}

impl Binary {
    pub(super) fn new(mantissa: BigInt, exponent: i64) -> Self {
        match mantissa.trailing_zeros() {
            Some(zeros) => {
                Self { mantissa: mantissa >> zeros, exponent: exponent + zeros.cast_signed() }
            }
            None => Self { mantissa, exponent: 0 },
        }
    }

    pub(super) fn from_f64(float: f64) -> Option<Self> {
        let (mantissa, exponent, sign) = float.is_finite().then(|| float.integer_decode())?;
        Some(Self::new(BigInt::from(mantissa) * sign, exponent.into()))
    }

    /// The nearest float, unless that is infinite or has lost bits to underflow.
    pub(super) fn to_f64(&self) -> Option<f64> {
        let near = self.clone().rounded(f64::MANTISSA_DIGITS);
        let float = near.mantissa.to_f64()? * 2_f64.powi(near.exponent.try_into().ok()?);
        (float.is_normal() || self.mantissa.is_zero()).then_some(float)
    }

    pub(super) fn parts(&self) -> (&BigInt, i64) {
        (&self.mantissa, self.exponent)
    }

    pub(super) fn is_whole(&self) -> bool {
        self.exponent >= 0
    }

    pub(super) fn is_negative(&self) -> bool {
        self.mantissa.is_negative()
    }

    pub(super) fn significant_bits(&self) -> u64 {
        self.mantissa.bits()
    }

    /// The place of the highest bit.
    pub(super) fn magnitude_bits(&self) -> i64 {
        self.significant_bits().cast_signed() + self.exponent
    }

    pub(super) fn negated(&self) -> Self {
        Self { mantissa: -&self.mantissa, exponent: self.exponent }
    }

    pub(super) fn floor(&self) -> Self {
        Self::new(shifted(&self.mantissa, self.exponent), 0)
    }

    pub(super) fn truncated(&self) -> BigInt {
        shifted(&self.mantissa.abs(), self.exponent) * self.mantissa.signum()
    }

    pub(super) fn plus(&self, other: &Self) -> Self {
        let exponent = self.exponent.min(other.exponent);
        Self::new(self.in_units_of(exponent) + other.in_units_of(exponent), exponent)
    }

    pub(super) fn times(&self, other: &Self) -> Self {
        Self::new(&self.mantissa * &other.mantissa, self.exponent + other.exponent)
    }

    /// A quotient that rounds to `precision` bits as the exact one would.
    pub(super) fn over(&self, other: &Self, precision: u32) -> Option<Self> {
        let extra = u64::from(precision) + 2 + other.significant_bits();
        let dividend = &self.mantissa << extra;
        let quotient = dividend.checked_div(&other.mantissa)?;
        // One more bit records a remainder, so that a near tie is not taken for a tie.
        let remainder = (dividend % &other.mantissa).signum() * other.mantissa.signum();
        let exponent = self.exponent - other.exponent - extra.cast_signed() - 1;
        Some(Self::new(quotient * 2 + remainder, exponent))
    }

    /// To the nearest, and on a tie to the even one.
    pub(super) fn rounded(self, precision: u32) -> Self {
        let excess = self.significant_bits().saturating_sub(precision.into());
        if excess == 0 {
            return self;
        }
        let magnitude = self.mantissa.abs();
        // The lowest bit is set, so only a single excess bit can be a tie.
        let up = magnitude.bit(excess - 1) && (excess > 1 || magnitude.bit(excess));
        let kept = (magnitude >> excess) + u8::from(up);
        Self::new(kept * self.mantissa.signum(), self.exponent + excess.cast_signed())
    }

    pub(super) fn compare(&self, other: &Self) -> Ordering {
        let exponent = self.exponent.min(other.exponent);
        self.in_units_of(exponent).cmp(&other.in_units_of(exponent))
    }

    /// How many times `2^exponent` it is, rounded down.
    pub(super) fn in_units_of(&self, exponent: i64) -> BigInt {
        shifted(&self.mantissa, self.exponent - exponent)
    }
}

fn shifted(integer: &BigInt, left: i64) -> BigInt {
    if left < 0 { integer >> left.unsigned_abs() } else { integer << left.unsigned_abs() }
}
