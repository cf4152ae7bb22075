//! The maintenance windows of an AKS cluster.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::{Range, RangeInclusive};

use jiff::Timestamp;
use jiff::civil::{Date, Time, Weekday};
use jiff::tz::Offset;

use crate::{Fact, Gap};

const HOURS_OF_A_WEEK: u8 = 168;

#[derive(Clone, Debug)]
pub struct Window {
    /// As the input's format calls it.
    pub name: String,
    pub purpose: Purpose,
    /// Why it may not exist at all.
    pub uncertainty: Option<Gap>,
    /// Its origin is the window's own place.
    pub timing: Fact<Timing>,
}

/// What a window governs, which its name decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    NodeOs,
    Cluster,
    /// AKS's own releases of the control plane and the add-ons.
    Releases,
    /// AKS acts on no window of that name.
    Nothing,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Timing {
    Slots(Slots),
    Recurring(Recurring),
}

/// The legacy form: a set of one-hour slots in each week, in UTC.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slots {
    /// Counted from Monday at 00:00. With none, every hour is allowed.
    pub hours: BTreeSet<u8>,
    pub blackouts: Vec<Range<Timestamp>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recurring {
    pub schedule: Schedule,
    /// In days, weeks or months, as the schedule is.
    pub interval: u8,
    pub start: Time,
    pub hours: u8,
    /// It is fixed, and holds for the start, the first day and the blackouts.
    pub offset: Offset,
    /// Nothing when it counts from the day on which it is created.
    pub first_day: Option<Date>,
    pub blackouts: Vec<RangeInclusive<Date>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Schedule {
    Daily,
    Weekly(Weekday),
    AbsoluteMonthly(i8),
    RelativeMonthly(WeekOfMonth, Weekday),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WeekOfMonth {
    First = 1,
    Second = 2,
    Third = 3,
    Fourth = 4,
    Last = -1,
}

impl WeekOfMonth {
    pub const NAMED: [(&str, Self); 5] = [
        ("First", Self::First),
        ("Second", Self::Second),
        ("Third", Self::Third),
        ("Fourth", Self::Fourth),
        ("Last", Self::Last),
    ];
}

impl Window {
    /// AKS needs this many hours in a row.
    pub const LEAST_HOURS: u8 = 4;
}

impl Purpose {
    /// The name of each maintenance configuration that AKS acts on.
    pub const NAMES: [(&str, Self); 3] = [
        ("aksManagedNodeOSUpgradeSchedule", Self::NodeOs),
        ("aksManagedAutoUpgradeSchedule", Self::Cluster),
        ("default", Self::Releases),
    ];
}

impl Slots {
    pub fn slot(day: Weekday, hour: u8) -> u8 {
        day.to_monday_zero_offset().unsigned_abs() * 24 + hour
    }

    /// Bar its blackouts.
    pub fn is_always_open(&self) -> bool {
        self.hours.is_empty() || self.hours.len() == usize::from(HOURS_OF_A_WEEK)
    }

    /// The unbroken stretches, each as its first slot and its length. One may run on into the
    /// next day, or the next week.
    pub fn runs(&self) -> Vec<(u8, u8)> {
        let has = |slot: u16| {
            u8::try_from(slot % u16::from(HOURS_OF_A_WEEK))
                .is_ok_and(|own| self.hours.contains(&own))
        };
        let firsts = self.hours.iter().filter(|slot| !has(u16::from(**slot) + 167));
        let runs: Vec<_> = firsts
            .map(|&first| {
                let end = (1..HOURS_OF_A_WEEK).find(|n| !has(u16::from(first) + u16::from(*n)));
                (first, end.unwrap_or(HOURS_OF_A_WEEK))
            })
            .collect();
        if runs.is_empty() { vec![(0, HOURS_OF_A_WEEK)] } else { runs }
    }
}

impl fmt::Display for Timing {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Slots(slots) => slots.fmt(out),
            Self::Recurring(recurring) => recurring.fmt(out),
        }
    }
}

impl fmt::Display for Slots {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let day = |slot: u16| Weekday::Monday.wrapping_add(i64::from(slot / 24));
        if self.is_always_open() {
            return out.write_str("at any hour");
        }
        let stretches = self.runs().into_iter().map(|(first, hours)| {
            let (first, end) = (u16::from(first), u16::from(first) + u16::from(hours));
            let until = if (end - 1) / 24 == first / 24 {
                format!("{:02}:00", (end - 1) % 24 + 1)
            } else {
                format!("{:?} {:02}:00", day(end), end % 24)
            };
            format!("{:?} {:02}:00 to {until}", day(first), first % 24)
        });
        write!(out, "{} UTC", crate::listed(stretches))
    }
}

impl fmt::Display for Recurring {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let every = |unit: &str| match self.interval {
            1 => format!("every {unit}"),
            interval => format!("every {interval} {unit}s"),
        };
        match self.schedule {
            Schedule::Daily => out.write_str(&every("day")),
            Schedule::Weekly(day) if self.interval == 1 => write!(out, "every {day:?}"),
            Schedule::Weekly(day) => write!(out, "{} on {day:?}", every("week")),
            Schedule::AbsoluteMonthly(day) => write!(out, "{} on day {day}", every("month")),
            Schedule::RelativeMonthly(week, day) => {
                let week = format!("{week:?}").to_lowercase();
                write!(out, "{} on the {week} {day:?}", every("month"))
            }
        }?;
        write!(out, " at {} UTC", self.start.strftime("%H:%M"))?;
        if self.offset != Offset::UTC {
            let (sign, minutes) = (self.offset.is_negative(), self.offset.seconds().abs() / 60);
            write!(out, "{}{:02}:{:02}", if sign { '-' } else { '+' }, minutes / 60, minutes % 60)?;
        }
        write!(out, " for {} hours", self.hours)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(hours: impl IntoIterator<Item = u8>) -> String {
        Slots { hours: hours.into_iter().collect(), blackouts: Vec::new() }.to_string()
    }

    #[test]
    fn slots_are_a_set_and_not_a_range() {
        assert_eq!(shown([1, 5]), "Monday 01:00 to 02:00 and Monday 05:00 to 06:00 UTC");
        assert_eq!(shown([0, 23]), "Monday 00:00 to 01:00 and Monday 23:00 to 24:00 UTC");
    }

    #[test]
    fn a_stretch_runs_on_into_the_next_week() {
        assert_eq!(shown([166, 167, 0, 1]), "Sunday 22:00 to Monday 02:00 UTC");
        assert_eq!([shown([]), shown(0..168)], ["at any hour"; 2]);
    }
}
