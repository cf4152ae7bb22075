//! Kubernetes' amounts, such as `500m` and `2Gi`.

use std::cmp::Ordering;
use std::fmt;

use seaworthy_model::Gap;
use seaworthy_model::kubernetes::{Content, Tree};

const ONE: i128 = 1_000_000_000;
const BINARY: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
/// From a billionth upwards, by thousands.
const DECIMAL: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];

/// Amounts compare by value, and are displayed as the API server rewrites them.
#[derive(Clone, Copy, Debug)]
pub struct Quantity {
    billionths: i128,
    notation: Notation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Notation {
    Binary,
    Decimal,
    Exponent,
}

impl Quantity {
    pub fn parse(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let length = unsigned.find(|own: char| !own.is_ascii_digit() && own != '.');
        let (number, suffix) = unsigned.split_at(length.unwrap_or(unsigned.len()));
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let digits: u128 = [whole, fraction].concat().parse().ok()?;
        let rank = |suffixes: &[&str]| {
            suffixes.iter().position(|own| *own == suffix).and_then(|at| i32::try_from(at).ok())
        };
        let (notation, twos, tens) = if let Some(rank) = rank(&DECIMAL) {
            (Notation::Decimal, 0, 3 * rank)
        } else if let Some(rank) = rank(&BINARY) {
            (Notation::Binary, 10 * rank, 9)
        } else {
            (
                Notation::Exponent,
                0,
                9 + i32::from(suffix.strip_prefix(['e', 'E'])?.parse::<i16>().ok()?),
            )
        };
        let tens = tens - i32::try_from(fraction.len()).ok()?;
        let scaled = digits.checked_mul(1 << twos)?;
        let power = 10_u128.checked_pow(tens.unsigned_abs())?;
        let size = if tens < 0 { scaled.div_ceil(power) } else { scaled.checked_mul(power)? };
        let size = i128::try_from(size).ok()?;
        Some(Self { billionths: if text.starts_with('-') { -size } else { size }, notation })
    }

    /// Nothing when it is no amount.
    pub fn of(tree: &Tree) -> Result<Option<Self>, Gap> {
        Ok(match &tree.content {
            Content::Integer(number) => Some(Self::from(*number)),
            Content::Float(number) => Self::parse(&number.to_string()),
            _ => tree.text()?.and_then(|text| Self::parse(text.trim())),
        })
    }

    /// In thousandths, rounded away from zero.
    fn millis(self) -> i128 {
        let step = ONE / 1000;
        self.billionths / step + (self.billionths % step).signum()
    }

    /// Nothing when it has a fraction or is too large.
    pub fn whole(self) -> Option<i64> {
        i64::try_from(self.billionths / ONE).ok().filter(|_| self.billionths % ONE == 0)
    }

    #[expect(clippy::cast_precision_loss, reason = "an approximation is what is asked for")]
    pub(crate) fn approximately(self) -> f64 {
        self.billionths as f64 / 1e9
    }

    /// As a list of resources keeps it: in whole thousandths.
    pub(crate) fn rounded(self) -> Self {
        Self { billionths: self.millis().saturating_mul(ONE / 1000), ..self }
    }

    pub fn plus(self, other: Self) -> Self {
        let notation = if self.billionths == 0 { other.notation } else { self.notation };
        Self { billionths: self.billionths.saturating_add(other.billionths), notation }
    }

    pub(crate) fn minus(self, other: Self) -> Self {
        self.plus(Self { billionths: other.billionths.saturating_neg(), ..other })
    }
}

impl From<i64> for Quantity {
    fn from(number: i64) -> Self {
        Self { billionths: i128::from(number) * ONE, notation: Notation::Decimal }
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reduced = |mut number: i128, base: i128, ranks: usize| {
            let mut rank = 0;
            while number % base == 0 && rank + 1 < ranks {
                (number, rank) = (number / base, rank + 1);
            }
            (number, rank)
        };
        let size = self.billionths;
        if size == 0 {
            return out.write_str("0");
        }
        if self.notation == Notation::Binary && size % ONE == 0 && (size / ONE).abs() >= 1024 {
            let (number, rank) = reduced(size / ONE, 1024, BINARY.len());
            return write!(out, "{number}{}", BINARY[rank]);
        }
        let (number, rank) = reduced(size, 1000, DECIMAL.len());
        if self.notation == Notation::Exponent && rank != 3 {
            write!(out, "{number}e{}", 3 * rank.cast_signed() - 9)
        } else {
            write!(out, "{number}{}", DECIMAL[rank])
        }
    }
}

impl Eq for Quantity {}

impl PartialEq for Quantity {
    fn eq(&self, other: &Self) -> bool {
        self.billionths == other.billionths
    }
}

impl Ord for Quantity {
    fn cmp(&self, other: &Self) -> Ordering {
        self.billionths.cmp(&other.billionths)
    }
}

impl PartialOrd for Quantity {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_are_rewritten_as_the_server_does() {
        let pairs = [
            ("0.5", "500m"),
            ("1024Mi", "1Gi"),
            ("1.5Gi", "1536Mi"),
            ("2000m", "2"),
            ("1000", "1k"),
            ("0.1Ki", "102400m"),
            ("12e6", "12e6"),
            ("-0.0", "0"),
        ];
        for (written, kept) in pairs {
            assert_eq!(Quantity::parse(written).unwrap().to_string(), kept);
        }
    }

    #[test]
    fn other_text_is_no_amount() {
        for text in ["", "Gi", "1 Gi", "1gb", "1.2.3", "1e999", "--1"] {
            assert_eq!(Quantity::parse(text), None, "{text}");
        }
    }
}
