//! AKS keeps a window at a fixed offset from UTC, so the spec's time zone has to become one.

use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};
use seaworthy_source::closest;

use crate::spec::Cursor;
use crate::spec::window::clock;
use crate::{Options, Refusal};

/// A time zone's offsets from UTC over the coming year, in minutes.
#[derive(Clone, Copy)]
pub(super) struct Offsets {
    pub(super) standard: i32,
    pub(super) summer: i32,
}

/// The lowest offset is the standard one, so the result does not depend on the season.
pub(super) fn offsets(
    zone: &str,
    options: &Options<'_>,
    at: Cursor<'_>,
) -> Result<Offsets, Refusal> {
    if let Some(fixed) = fixed_offset(zone) {
        return Ok(Offsets { standard: fixed, summer: fixed });
    }
    let found = options.time_zones.get(&zone.trim().replace(' ', "_")).map_err(|_| {
        let names: Vec<_> = options.time_zones.available().map(|name| name.to_string()).collect();
        let city =
            |name: &&str| name.rsplit('/').next().is_some_and(|own| own.eq_ignore_ascii_case(zone));
        let names = || names.iter().map(String::as_str);
        // One letter turns an abbreviation into that of another continent.
        let near = || closest(zone, names().filter(|name| name.contains('/')));
        let help = names().find(city).or_else(near).map_or_else(
            || "write a name such as `Asia/Tokyo`, or an offset such as `+09:00`".into(),
            |near| format!("did you mean `{near}`?"),
        );
        at.refusal(format!("this machine knows no time zone {zone:?}"), help)
    })?;
    let weeks = (0..53)
        .filter_map(|week| options.now.checked_add(SignedDuration::from_hours(week * 7 * 24)).ok());
    let minutes = |moment: Timestamp| Offset::seconds(found.to_offset(moment)) / 60;
    let all: Vec<_> = weeks.map(minutes).collect();
    let (standard, summer) = (all.iter().min(), all.iter().max());
    Ok(Offsets { standard: standard.copied().unwrap_or(0), summer: summer.copied().unwrap_or(0) })
}

/// `UTC`, `+09:00`, `UTC+9`, `-0330`.
fn fixed_offset(text: &str) -> Option<i32> {
    let text = text.replace(' ', "").to_uppercase();
    let rest = ["UTC", "GMT", "Z"].iter().find_map(|name| text.strip_prefix(name));
    if rest == Some("") {
        return Some(0);
    }
    let (sign, digits) = rest.unwrap_or(&text).split_at_checked(1)?;
    let compact =
        || digits.split_at_checked(2).filter(|_| digits.len() == 4).unwrap_or((digits, "0"));
    let (hours, minutes) = digits.split_once(':').unwrap_or_else(compact);
    let (hours, minutes) = (hours.parse::<u8>().ok()?, minutes.parse::<u8>().ok()?);
    let total =
        (hours <= 14 && minutes < 60).then(|| i32::from(hours) * 60 + i32::from(minutes))?;
    match sign {
        "+" => Some(total),
        "-" => Some(-total),
        _ => None,
    }
}

pub(super) fn offset_text(minutes: i32) -> String {
    format!("{}{}", if minutes < 0 { '-' } else { '+' }, clock(minutes.unsigned_abs()))
}
