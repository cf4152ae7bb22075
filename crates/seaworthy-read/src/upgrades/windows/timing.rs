//! When a window opens. Every value is read before any is used, so that all refusals are found.

use std::ops::Range;

use jiff::Timestamp;
use jiff::civil::{Date, Time, Weekday};
use jiff::tz::Offset;
use seaworthy_model::upgrades::{Purpose, Recurring, Schedule, Slots, Timing, WeekOfMonth, Window};
use seaworthy_model::{Fact, Gap};

use crate::field::Field;
use crate::upgrades::scrutiny::{Judge, Named, Scrutiny, between};

const WEEKDAYS: [(&str, Weekday); 7] = [
    ("Monday", Weekday::Monday),
    ("Tuesday", Weekday::Tuesday),
    ("Wednesday", Weekday::Wednesday),
    ("Thursday", Weekday::Thursday),
    ("Friday", Weekday::Friday),
    ("Saturday", Weekday::Saturday),
    ("Sunday", Weekday::Sunday),
];

const A_TIMESTAMP: &str = "a time such as 2027-01-04T00:00:00Z";
const A_DATE: &str = "a date such as 2027-01-04";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Daily,
    Weekly,
    AbsoluteMonthly,
    RelativeMonthly,
}

pub(super) struct SlotFields<'a> {
    pub(super) days: Named<'a>,
    /// The key of a day's hours.
    pub(super) hours: &'static str,
    pub(super) blackouts: Named<'a>,
}

pub(super) struct RecurringFields<'a> {
    pub(super) kind: Result<Kind, Gap>,
    pub(super) interval: Named<'a>,
    pub(super) weekday: Named<'a>,
    pub(super) week: Named<'a>,
    pub(super) day: Named<'a>,
    pub(super) start: Named<'a>,
    pub(super) hours: Named<'a>,
    pub(super) offset: Named<'a>,
    pub(super) first_day: Named<'a>,
    pub(super) blackouts: Field<'a>,
    /// `azurerm` takes a whole timestamp for a date, and sends its first part.
    pub(super) has_timestamps: bool,
}

impl Kind {
    /// Each with its name, and the API's key for its interval.
    pub(super) const ALL: [(Self, &str, &str); 4] = [
        (Self::Daily, "Daily", "intervalDays"),
        (Self::Weekly, "Weekly", "intervalWeeks"),
        (Self::AbsoluteMonthly, "AbsoluteMonthly", "intervalMonths"),
        (Self::RelativeMonthly, "RelativeMonthly", "intervalMonths"),
    ];

    fn longest_interval(self) -> u8 {
        match self {
            Self::Daily => 7,
            Self::Weekly => 4,
            Self::AbsoluteMonthly | Self::RelativeMonthly => 6,
        }
    }
}

pub(super) fn slots(
    window: &Field<'_>,
    fields: &SlotFields<'_>,
    scrutiny: &mut Scrutiny<'_>,
) -> Fact<Timing> {
    let is_empty = |list: &Field<'_>| list.items().is_surely_empty();
    let (an_hour, hour) = between(0..=23);
    let days = each(&fields.days.1, |entry| {
        let day = scrutiny.word(&Named::of(entry, "day"), &WEEKDAYS);
        let list = entry.get_any_case(fields.hours);
        if scrutiny.judge == Judge::Provider && is_empty(&list) {
            let remedy = "list each hour of the window, in UTC";
            return Err(scrutiny.refuse_at_once(list.origin(), "hours is empty", remedy));
        }
        let name = "an hour";
        let hours =
            each(&list, |own| scrutiny.validated(&Named(name, own.clone()), &an_hour, &hour));
        let (day, hours) = (day?, hours?);
        Ok(hours.into_iter().map(move |hour| Slots::slot(day, hour)))
    });
    let mut blackouts = spans(&fields.blackouts.1, A_TIMESTAMP, timestamp, scrutiny);
    if scrutiny.judge == Judge::Provider
        && is_empty(&fields.days.1)
        && is_empty(&fields.blackouts.1)
    {
        let fault = format!("it has neither {} nor {}", fields.days.0, fields.blackouts.0);
        let remedy = "leave the whole block out where there is no window";
        blackouts = Err(scrutiny.refuse_at_once(window.origin(), &fault, remedy));
    }
    let value = days.and_then(|days| {
        Ok(Timing::Slots(Slots {
            hours: days.into_iter().flatten().collect(),
            blackouts: blackouts?,
        }))
    });
    // The hours are what is most often wrong.
    let first = fields.days.1.items().known.first().map(|entry| entry.get_any_case(fields.hours));
    Fact { value, origin: first.as_ref().unwrap_or(window).origin() }
}

pub(super) fn recurring(
    window: &Field<'_>,
    fields: &RecurringFields<'_>,
    scrutiny: &mut Scrutiny<'_>,
) -> Fact<Timing> {
    let schedule = schedule(fields, scrutiny);
    let start = scrutiny.value(&fields.start, "a time such as 02:00", clock_time);
    let (a_length, length) = between(Window::LEAST_HOURS..=24);
    let hours = match fields.hours.1.value() {
        None if !fields.has_timestamps => Ok(24),
        _ => scrutiny.validated(&fields.hours, &a_length, length),
    };
    let offset = if fields.offset.1.is_set() {
        scrutiny.value(&fields.offset, "an offset such as +09:00", offset)
    } else {
        Ok(Offset::UTC)
    };
    let (a_day, day): (_, fn(&str) -> _) =
        if fields.has_timestamps { (A_TIMESTAMP, day_of_timestamp) } else { (A_DATE, plain_date) };
    // A start date is often computed from the time of the apply, and the rest is known without it.
    let is_computed = fields.first_day.1.gap().is_some();
    let first_day = (fields.first_day.1.is_set() && !is_computed).then(|| match scrutiny.purpose {
        Some(Purpose::NodeOs) => scrutiny.validated(&fields.first_day, a_day, day),
        _ => scrutiny.value(&fields.first_day, a_day, day),
    });
    let blackouts = spans(&fields.blackouts, a_day, day, scrutiny);
    let value = schedule.and_then(|(schedule, interval)| {
        Ok(Timing::Recurring(Recurring {
            schedule,
            interval,
            start: start?,
            hours: hours?,
            offset: offset?,
            first_day: first_day.transpose()?,
            blackouts: blackouts?.into_iter().map(|span| span.start..=span.end).collect(),
        }))
    });
    let mut timing = Fact { value, origin: window.origin() };
    let parts = [&fields.weekday, &fields.day, &fields.start, &fields.hours, &fields.offset];
    timing.origin.sensitive |= parts.iter().any(|own| own.1.origin().sensitive);
    if is_computed {
        timing.assuming("its start date, which is not known, has passed")
    } else {
        timing
    }
}

fn schedule(
    fields: &RecurringFields<'_>,
    scrutiny: &mut Scrutiny<'_>,
) -> Result<(Schedule, u8), Gap> {
    let kind = fields.kind.clone()?;
    // The provider checks what is there, whether or not the schedule uses it.
    let minds_all = scrutiny.judge == Judge::Provider;
    let is_read = |own: &Named<'_>, is_used| is_used || (minds_all && own.1.value().is_some());
    let is_relative = kind == Kind::RelativeMonthly;
    let weekday = is_read(&fields.weekday, is_relative || kind == Kind::Weekly)
        .then(|| scrutiny.word(&fields.weekday, &WEEKDAYS));
    let week = is_read(&fields.week, is_relative)
        .then(|| scrutiny.word(&fields.week, &WeekOfMonth::NAMED));
    let (an_interval, interval) = between(1..=kind.longest_interval());
    let interval = scrutiny.value(&fields.interval, &an_interval, interval);
    let schedule = match (kind, week, weekday) {
        (Kind::Weekly, _, Some(day)) => Schedule::Weekly(day?),
        (Kind::RelativeMonthly, Some(week), Some(day)) => Schedule::RelativeMonthly(week?, day?),
        (Kind::AbsoluteMonthly, ..) => {
            let (a_day, day) = between(1..=31);
            Schedule::AbsoluteMonthly(scrutiny.value(&fields.day, &a_day, day)?.cast_signed())
        }
        _ => Schedule::Daily,
    };
    Ok((schedule, interval?))
}

fn spans<T>(
    list: &Field<'_>,
    wanted: &str,
    parse: fn(&str) -> Option<T>,
    scrutiny: &mut Scrutiny<'_>,
) -> Result<Vec<Range<T>>, Gap> {
    each(list, |span| {
        let [start, end] =
            ["start", "end"].map(|name| scrutiny.validated(&Named::of(span, name), wanted, parse));
        Ok(start?..end?)
    })
}

fn each<T>(
    list: &Field<'_>,
    read: impl FnMut(&Field<'_>) -> Result<T, Gap>,
) -> Result<Vec<T>, Gap> {
    let items = list.items();
    let all: Vec<_> = items.known.iter().map(read).collect();
    items.more.map_or_else(|| all.into_iter().collect(), Err)
}

fn has_shape(text: &str, shape: &str) -> bool {
    let fits =
        |(own, wanted): (u8, u8)| if wanted == b'0' { own.is_ascii_digit() } else { own == wanted };
    text.len() == shape.len() && text.bytes().zip(shape.bytes()).all(fits)
}

fn clock_time(text: &str) -> Option<Time> {
    has_shape(text, "00:00").then(|| text.parse().ok())?
}

fn offset(text: &str) -> Option<Offset> {
    let (sign, time) = text.split_at_checked(1)?;
    let time = clock_time(time)?;
    let size =
        Offset::from_seconds(i32::from(time.hour()) * 3600 + i32::from(time.minute()) * 60).ok()?;
    match sign {
        "+" => Some(size),
        "-" => Some(-size),
        _ => None,
    }
}

fn timestamp(text: &str) -> Option<Timestamp> {
    has_shape(text.get(..19)?, "0000-00-00T00:00:00").then(|| text.parse().ok())?
}

fn day_of_timestamp(text: &str) -> Option<Date> {
    timestamp(text).and(plain_date(text))
}

fn plain_date(text: &str) -> Option<Date> {
    text.get(..10).filter(|date| has_shape(date, "0000-00-00"))?.parse().ok()
}
