//! Reads and writes binary floats in decimal, digit for digit as Go's `math/big` does.

use num_bigint::BigInt;
use num_traits::{Pow, Signed, Zero};

use super::WRITTEN_BITS;
use super::binary::Binary;

const MAX_DIGITS: usize = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Notation {
    /// `1234.5`
    Plain,
    /// `1.2345e+03`
    Scientific,
    /// Scientific for the very large and the very small. Its places count every digit.
    General,
}

pub(super) fn parse(text: &str) -> Option<Binary> {
    let (digits, scale) = text.split_once(['e', 'E', 'p', 'P']).unwrap_or((text, "0"));
    let scale = i64::from(scale.parse::<i16>().ok()?);
    let (scale, doublings) = if text.contains(['p', 'P']) { (0, scale) } else { (scale, 0) };
    let unsigned = digits.strip_prefix(['+', '-']).unwrap_or(digits);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let joined = [whole, fraction].concat();
    if joined.len() > MAX_DIGITS || !joined.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let sign = if digits.starts_with('-') { -1 } else { 1 };
    let mantissa = Binary::new(joined.parse::<BigInt>().ok()? * sign, doublings);
    let scale = scale - i64::try_from(fraction.len()).ok()?;
    let power = Binary::new(BigInt::from(10).pow(scale.unsigned_abs()), 0);
    if scale < 0 { mantissa.over(&power, WRITTEN_BITS) } else { Some(mantissa.times(&power)) }
}

/// The number without its sign.
pub(super) fn write(
    number: &Binary,
    bits: u32,
    notation: Notation,
    places: Option<usize>,
) -> String {
    let (mantissa, exponent) = number.parts();
    let mut decimal = Decimal::exactly(mantissa, exponent);
    match (places.map(signed), notation) {
        (None, _) => decimal.shorten(number, bits),
        (Some(places), Notation::Plain) => decimal.round(decimal.point + places),
        (Some(places), Notation::Scientific) => decimal.round(places + 1),
        (Some(places), Notation::General) => decimal.round(places.max(1)),
    }
    let (length, places) = (signed(decimal.digits.len()), places.map(signed));
    match notation {
        Notation::Plain => decimal.plain(places.unwrap_or(length - decimal.point)),
        Notation::Scientific => decimal.scientific(places.unwrap_or(length - 1)),
        Notation::General if length == 0 => "0".into(),
        Notation::General if (-3..=places.unwrap_or(6).max(1)).contains(&decimal.point) => {
            decimal.plain(length - decimal.point)
        }
        Notation::General => decimal.scientific(length - 1),
    }
}

/// `0.digits * 10^point`, without trailing zeros.
struct Decimal {
    digits: Vec<u8>,
    point: i64,
}

impl Decimal {
    fn exactly(mantissa: &BigInt, exponent: i64) -> Self {
        let base = BigInt::from(if exponent < 0 { 5 } else { 2 });
        let (_, mut digits) = (mantissa * base.pow(exponent.unsigned_abs())).to_radix_be(10);
        let point = if mantissa.is_zero() { 0 } else { signed(digits.len()) + exponent.min(0) };
        while digits.pop_if(|digit| *digit == 0).is_some() {}
        Self { digits, point }
    }

    fn digit(&self, at: i64) -> u8 {
        usize::try_from(at).ok().and_then(|at| self.digits.get(at)).copied().unwrap_or(0)
    }

    /// Keeps the fewest digits that still lie nearer to `number` than to its neighbours.
    fn shorten(&mut self, number: &Binary, bits: u32) {
        let half_step = number.magnitude_bits() - i64::from(bits) - 1;
        let middle = number.in_units_of(half_step).abs();
        let [below, above] = [-1, 1].map(|side| Self::exactly(&(&middle + side), half_step));
        let ties_come_here = !middle.bit(1);
        for kept in 1..=signed(self.digits.len()) {
            let [low, own, high] = [&below, &*self, &above].map(|each| each.digit(kept - 1));
            let down = low != own || (ties_come_here && kept == signed(below.digits.len()));
            let up = own != high
                && (ties_come_here || own + 1 < high || kept < signed(above.digits.len()));
            match (down, up) {
                (true, true) => return self.round(kept),
                (false, false) => {}
                (_, up) => return self.cut(kept, up),
            }
        }
    }

    /// To the nearest, and on a tie to the even one.
    fn round(&mut self, kept: i64) {
        let tie = self.digit(kept) == 5 && kept + 1 == signed(self.digits.len());
        self.cut(kept, if tie { self.digit(kept - 1) % 2 == 1 } else { self.digit(kept) >= 5 });
    }

    fn cut(&mut self, kept: i64, up: bool) {
        let Some(kept) = usize::try_from(kept).ok().filter(|kept| *kept < self.digits.len()) else {
            return;
        };
        self.digits.truncate(kept);
        while self.digits.pop_if(|digit| *digit == if up { 9 } else { 0 }).is_some() {}
        match self.digits.last_mut() {
            Some(last) => *last += u8::from(up),
            None if up => *self = Self { digits: vec![1], point: self.point + 1 },
            None => self.point = 0,
        }
    }

    fn plain(&self, places: i64) -> String {
        self.spell(self.point - self.point.max(1), self.point, places)
    }

    fn scientific(&self, places: i64) -> String {
        let exponent = if self.digits.is_empty() { 0 } else { self.point - 1 };
        format!("{}e{exponent:+03}", self.spell(0, 1, places))
    }

    fn spell(&self, first: i64, point: i64, places: i64) -> String {
        let digit = |at| char::from(b'0' + self.digit(at));
        let fraction = (point..point + places).map(digit);
        (first..point).map(digit).chain((places > 0).then_some('.')).chain(fraction).collect()
    }
}

fn signed(count: usize) -> i64 {
    i64::try_from(count).unwrap_or(i64::MAX)
}
