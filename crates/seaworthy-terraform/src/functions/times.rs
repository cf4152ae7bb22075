//! Timestamps in the form of RFC 3339.

use std::cmp::Ordering;

use jiff::SignedDuration;
use jiff::civil::DateTime;

use super::{Answer, Call, Function, Stop};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("formatdate", 2..=2, formatdate),
    Function::new("timeadd", 2..=2, timeadd),
    Function::new("timecmp", 2..=2, timecmp),
];

pub(super) struct Moment {
    local: DateTime,
    minutes_east: i16,
}

impl Moment {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let (local, minutes_east) = if let Some(local) = text.strip_suffix('Z') {
            (local, 0)
        } else {
            let (local, offset) = text.split_at_checked(text.len().checked_sub("+00:00".len())?)?;
            let (hours, minutes) = offset
                .strip_prefix(['+', '-'])
                .filter(|rest| has_shape(rest, "00:00"))?
                .split_once(':')?;
            let (hours, minutes) = (hours.parse::<i16>().ok()?, minutes.parse::<i16>().ok()?);
            let sign = if offset.starts_with('-') { -1 } else { 1 };
            (hours < 24 && minutes < 60).then_some((local, sign * (hours * 60 + minutes)))?
        };
        let seconds = local.split('.').next()?;
        let valid = has_shape(seconds, "0000-00-00T00:00:00") && !seconds.ends_with("60");
        let to_nanoseconds = local.get(..seconds.len() + 10).unwrap_or(local);
        Some(Self { local: to_nanoseconds.parse().ok().filter(|_| valid)?, minutes_east })
    }

    fn argument(call: &Call<'_>, position: usize) -> Answer<Self> {
        Self::parse(&call.string(position)?)
            .ok_or_else(|| Stop::invalid("a timestamp in the form of RFC 3339 is required"))
    }

    pub(super) fn to_rfc_3339(&self) -> String {
        format!("{}{}", self.local.strftime("%Y-%m-%dT%H:%M:%S"), self.offset_or("Z", ":"))
    }

    fn offset(&self, separator: &str) -> String {
        let (sign, minutes) =
            (if self.minutes_east < 0 { '-' } else { '+' }, self.minutes_east.abs());
        format!("{sign}{:02}{separator}{:02}", minutes / 60, minutes % 60)
    }

    fn offset_or(&self, utc: &str, separator: &str) -> String {
        if self.minutes_east == 0 { utc.into() } else { self.offset(separator) }
    }

    fn field(&self, specifier: &str) -> Option<String> {
        let conversion = match specifier {
            "YYYY" => "%Y",
            "YY" => return Some(format!("{:02}", self.local.year() % 100)),
            "MMMM" => "%B",
            "MMM" => "%b",
            "MM" => "%m",
            "M" => "%-m",
            "DD" => "%d",
            "D" => "%-d",
            "EEEE" => "%A",
            "EEE" => "%a",
            "hh" => "%H",
            "h" => "%-H",
            "HH" => "%I",
            "H" => "%-I",
            "AA" => "%p",
            "aa" => "%P",
            "mm" => "%M",
            "m" => "%-M",
            "ss" => "%S",
            "s" => "%-S",
            "ZZZZZ" => return Some(self.offset(":")),
            "ZZZZ" => return Some(self.offset("")),
            "ZZZ" => return Some(self.offset_or("UTC", "")),
            "Z" => return Some(self.offset_or("Z", ":")),
            _ => return None,
        };
        Some(self.local.strftime(conversion).to_string())
    }
}

/// A zero in `shape` stands for any digit.
pub(super) fn has_shape(text: &str, shape: &str) -> bool {
    text.bytes().map(|byte| if byte.is_ascii_digit() { b'0' } else { byte }).eq(shape.bytes())
}

fn formatdate(call: &Call<'_>) -> Answer {
    let (format, moment) = (call.string(0)?, Moment::argument(call, 1)?);
    let (mut characters, mut out, mut quoted) = (format.chars().peekable(), String::new(), false);
    while let Some(character) = characters.next() {
        if character == '\'' && characters.next_if_eq(&'\'').is_none() {
            quoted = !quoted;
        } else if quoted || !character.is_ascii_alphabetic() {
            out.push(character);
        } else {
            let repeats = std::iter::from_fn(|| characters.next_if_eq(&character));
            let specifier: String = repeats.chain([character]).collect();
            let field = moment.field(&specifier);
            out += &field
                .ok_or_else(|| Stop::invalid(format!("`{specifier}` is no part of a date")))?;
        }
    }
    if quoted { Err(Stop::invalid("a quotation is not closed")) } else { Ok(out.into()) }
}

fn timeadd(call: &Call<'_>) -> Answer {
    let moment = Moment::argument(call, 0)?;
    let duration = duration(&call.string(1)?)
        .ok_or_else(|| Stop::invalid("a duration such as `1h30m` is required"))?;
    let local = moment.local.checked_add(duration).ok().filter(|local| local.year() >= 0);
    Ok(Moment { local: local.ok_or_else(|| call.unsupported())?, ..moment }.to_rfc_3339().into())
}

/// Go's spelling, in which units may come in any order and each may have a fraction.
fn duration(text: &str) -> Option<SignedDuration> {
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    let is_numeric = |each: char| each.is_ascii_digit() || each == '.';
    let mut nanoseconds = (rest == "0").then_some(0_i128);
    while !rest.is_empty() && (rest != "0" || nanoseconds != Some(0)) {
        let (amount, after) = rest.split_at(rest.find(|each| !is_numeric(each))?);
        let (unit, after) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        let unit: i128 = match unit {
            "ns" => 1,
            "us" | "µs" | "μs" => 1_000,
            "ms" => 1_000_000,
            "s" => 1_000_000_000,
            "m" => 60_000_000_000,
            "h" => 3_600_000_000_000,
            _ => return None,
        };
        let (whole, fraction) = amount.split_once('.').unwrap_or((amount, ""));
        let fraction = fraction.get(..15).unwrap_or(fraction);
        let scaled = [whole, fraction].concat().parse::<i128>().ok()?.checked_mul(unit)?;
        let part = scaled / 10_i128.pow(fraction.len().try_into().ok()?);
        (nanoseconds, rest) = (Some(nanoseconds.unwrap_or(0).checked_add(part)?), after);
    }
    let signed = if text.starts_with('-') { -nanoseconds? } else { nanoseconds? };
    Some(SignedDuration::from_nanos(signed.try_into().ok()?))
}

fn timecmp(call: &Call<'_>) -> Answer {
    let (first, second) = (Moment::argument(call, 0)?, Moment::argument(call, 1)?);
    let zones_apart = SignedDuration::from_mins((first.minutes_east - second.minutes_east).into());
    Ok(match first.local.duration_since(second.local).cmp(&zones_apart) {
        Ordering::Less => -1_i64,
        Ordering::Equal => 0,
        Ordering::Greater => 1,
    }
    .into())
}
