//! A maintenance window in words, such as `Friday 10:00-17:00`.

use std::str::FromStr;

use jiff::civil::Weekday;
use seaworthy_model::upgrades::{self, Schedule, WeekOfMonth};
use seaworthy_source::closest;

use super::Complaint;
use super::values::written_as;

const FILLERS: [&str; 13] = [
    "and", "at", "between", "each", "every", "from", "of", "on", "the", "to", "until", "week",
    "weekly",
];
const FORM: &str = "write it as `Friday 10:00-17:00`, `daily 22-04` or `first Sunday 1am-7am`";
const DAY: u32 = 24 * 60;
const SHORTEST: u32 = upgrades::Window::LEAST_HOURS as u32 * 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Window {
    pub(crate) schedule: Schedule,
    pub(crate) interval: u8,
    /// In minutes after local midnight.
    pub(crate) start: u32,
    pub(crate) hours: u32,
}
written_as!(Window, {
    "type": "string",
    "examples": ["Friday 10:00-17:00", "daily 22:00-04:00", "first Sunday 1am-7am"],
});

/// What the words say, before they are checked against each other.
#[derive(Default)]
struct Said {
    daily: bool,
    monthly: bool,
    interval: Option<u8>,
    /// Of a week in the month, or without a day of the week, of a day.
    ordinal: Option<i8>,
    days: Vec<Weekday>,
    last_day: Option<Weekday>,
    times: Vec<Time>,
    hours: Option<u32>,
}

#[derive(Clone, Copy)]
struct Time {
    minutes: u32,
    /// From 1 to 12 with no zero before it and no unit, so it could be in either half of the day.
    is_bare: bool,
    is_pm: bool,
}

impl FromStr for Window {
    type Err = Complaint;

    fn from_str(text: &str) -> Result<Self, Complaint> {
        let said = Said::of(&text.to_lowercase())?;
        let schedule = said.schedule(text.contains([',', '&']) || text.contains(" and "))?;
        let (start, minutes) = said.extent()?;
        if minutes % 60 != 0 {
            let end = clock(start + minutes.next_multiple_of(60));
            return Err(Complaint::new(
                "AKS counts a window in whole hours",
                format!("end it at {end}"),
            ));
        }
        if !(SHORTEST..=DAY).contains(&minutes) {
            let message = format!("a window of AKS lasts 4 to 24 hours, not {}", minutes / 60);
            return Err(Complaint::new(message, format!("end it at {}", clock(start + SHORTEST))));
        }
        Ok(Self { schedule, interval: said.interval.unwrap_or(1), start, hours: minutes / 60 })
    }
}

impl Said {
    fn of(text: &str) -> Result<Self, Complaint> {
        let mut said = Self::default();
        let words = words(text);
        let mut words = words.iter().map(String::as_str).peekable();
        let mut is_length = false;
        while let Some(word) = words.next() {
            match word {
                "for" => is_length = true,
                "daily" | "day" | "everyday" | "night" | "nightly" if said.days.is_empty() => {
                    said.daily = true;
                }
                "other" | "alternate" | "fortnightly" | "biweekly" => said.interval = Some(2),
                "month" | "monthly" => said.monthly = true,
                "noon" => said.times.push(Time::parse("12", Some("pm"))?),
                "midnight" => said.times.push(Time::parse("12", Some("am"))?),
                "weekday" | "weekdays" | "weekend" | "weekends" => return Err(several_days()),
                _ if word == "night" || FILLERS.contains(&word) => {}
                _ if word.starts_with(|first: char| first.is_ascii_digit()) => {
                    let units = ["am", "pm", "h", "hrs", "hours", "weeks", "st", "nd", "rd", "th"];
                    said.add_number(word, words.next_if(|next| units.contains(next)), is_length)?;
                }
                _ => match WeekOfMonth::NAMED
                    .into_iter()
                    .find(|(name, _)| word.eq_ignore_ascii_case(name))
                {
                    Some((_, week)) => said.ordinal = Some(week as i8),
                    None if said.times.len() == 1 && !said.days.is_empty() => {
                        said.last_day = Some(day(word)?);
                    }
                    None => said.days.push(day(word)?),
                },
            }
        }
        Ok(said)
    }

    fn add_number(
        &mut self,
        digits: &str,
        unit: Option<&str>,
        is_length: bool,
    ) -> Result<(), Complaint> {
        let wrong =
            || Complaint::new(format!("the {digits} in this window is not understood"), FORM);
        if is_length {
            self.hours = Some(digits.parse::<u8>().map_err(|_| wrong())?.into());
        } else if unit == Some("weeks") {
            let weeks = digits.parse().ok().filter(|weeks| (1..=4).contains(weeks));
            self.interval = Some(weeks.ok_or_else(|| {
                Complaint::new("a window of AKS recurs every 1 to 4 weeks", "use one of those")
            })?);
        } else if matches!(unit, Some("st" | "nd" | "rd" | "th")) {
            self.ordinal = Some(digits.parse().map_err(|_| wrong())?);
        } else {
            self.times.push(Time::parse(digits, unit)?);
        }
        Ok(())
    }

    /// Two days are the ends of a range unless they are listed.
    fn schedule(&self, is_list: bool) -> Result<Schedule, Complaint> {
        let no_day = || Complaint::new("the window names no day that every month has", FORM);
        match (self.days.as_slice(), self.ordinal) {
            (_, None) if self.monthly => {
                Err(Complaint::new("the window does not say when in the month", FORM))
            }
            ([], None) if self.daily => Ok(Schedule::Daily),
            ([], None) => Err(Complaint::new("the window names no day", FORM)),
            ([], Some(day @ 1..=28)) => Ok(Schedule::AbsoluteMonthly(day)),
            ([], Some(_)) => Err(no_day()),
            (&[day], None) => Ok(Schedule::Weekly(day)),
            (&[day], Some(ordinal)) => {
                let week = WeekOfMonth::NAMED.into_iter().find(|(_, week)| *week as i8 == ordinal);
                Ok(Schedule::RelativeMonthly(week.ok_or_else(no_day)?.1, day))
            }
            (&[first, last], None) if last.next() == first && !is_list => Ok(Schedule::Daily),
            _ => Err(several_days()),
        }
    }

    /// The start and the length, in minutes.
    fn extent(&self) -> Result<(u32, u32), Complaint> {
        let (start, end) = match (self.times.as_slice(), self.hours) {
            ([start], Some(hours)) => return Ok((start.minutes % DAY, hours * 60)),
            ([start, end], None) => (*start, *end),
            _ => return Err(Complaint::new("the window needs a start and an end", FORM)),
        };
        let could_be_pm = end.is_bare && (end.minutes..=DAY / 2).contains(&start.minutes);
        if could_be_pm && self.last_day.is_none() {
            let message = "the hours of the window could be in either half of the day";
            return Err(Complaint::new(message, "write them as 09:00-17:00, or as 9am-5pm"));
        }
        let shares_pm = start.is_bare && end.is_pm && start.minutes + DAY / 2 < end.minutes;
        let start = (start.minutes + if shares_pm { DAY / 2 } else { 0 }) % DAY;
        let days = match self.last_day.zip(self.days.first()) {
            Some((last, first)) => last.since(*first).unsigned_abs().into(),
            None => u32::from(end.minutes <= start),
        };
        Ok((start, (days * DAY + end.minutes).saturating_sub(start)))
    }
}

impl Time {
    fn parse(digits: &str, unit: Option<&str>) -> Result<Self, Complaint> {
        let without_mark = || if digits.len() == 4 { digits.split_at(2) } else { (digits, "00") };
        let (hour, minute) = digits.split_once([':', '.']).unwrap_or_else(without_mark);
        let minutes = match (hour.parse::<u32>(), minute.parse::<u32>(), unit) {
            (Ok(hour @ 1..=12), Ok(minute @ ..60), Some(half @ ("am" | "pm"))) => {
                (hour % 12 + if half == "pm" { 12 } else { 0 }) * 60 + minute
            }
            (Ok(hour @ ..24), Ok(minute @ ..60), None | Some("h")) => hour * 60 + minute,
            (Ok(24), Ok(0), None | Some("h")) => DAY,
            _ => return Err(Complaint::new(format!("{digits} is not a time of day"), FORM)),
        };
        let is_bare = unit.is_none() && !hour.starts_with('0') && minutes <= DAY / 2;
        Ok(Self { minutes, is_bare, is_pm: unit == Some("pm") })
    }
}

/// Runs of letters, and of digits with the marks between hours and minutes.
fn words(text: &str) -> Vec<String> {
    let text = text.replace("a.m.", "am").replace("p.m.", "pm").replace("..", " ");
    let letters: Vec<_> = text.chars().collect();
    let numeric = |letter: &char| letter.is_ascii_digit() || matches!(letter, ':' | '.');
    let runs = letters
        .chunk_by(|a, b| (numeric(a) && numeric(b)) || (a.is_alphabetic() && b.is_alphabetic()));
    let runs = runs.map(|run| String::from_iter(run).trim_matches([':', '.']).to_owned());
    runs.filter(|run| run.starts_with(char::is_alphanumeric)).collect()
}

/// `fr`, `fri`, `tues`, `weds`, `fridays`.
fn day(word: &str) -> Result<Weekday, Complaint> {
    let week = Weekday::Monday.cycle_forward().take(7);
    let days: Vec<_> = week.map(|day| (format!("{day:?}").to_lowercase(), day)).collect();
    let begun = |word: &str| {
        Some(days.iter().find(|(name, _)| word.len() > 1 && name.starts_with(word))?.1)
    };
    begun(word).or_else(|| begun(word.strip_suffix('s')?)).ok_or_else(|| {
        let near = closest(word, days.iter().map(|(name, _)| name.as_str())).and_then(begun);
        let other = format!("{FORM}; its time zone is `timezone`");
        let help = near.map_or(other, |day| format!("did you mean `{day:?}`?"));
        Complaint::new(format!("`{word}` is not a day"), help)
    })
}

fn several_days() -> Complaint {
    Complaint::new(
        "a window of AKS opens on one day of the week, or on all",
        "name one day, or write `daily`",
    )
}

pub(crate) fn clock(minutes: u32) -> String {
    format!("{:02}:{:02}", minutes / 60 % 24, minutes % 60)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> ((Schedule, u8), String, u32) {
        let window: Window = text.parse().unwrap_or_else(|why| panic!("{text}: {why}"));
        ((window.schedule, window.interval), clock(window.start), window.hours)
    }

    #[test]
    fn one_window_has_many_spellings() {
        let friday = (Schedule::Weekly(Weekday::Friday), 1);
        for text in [
            "Friday 10:00-17:00",
            "fri 10-17",
            "FRI. 10:00 – 17:00",
            "Fridays, 10am to 5 p.m.",
            "every Friday from 10.00 until 17.00",
            "Friday 1000-1700",
            "10:00~17:00 on Friday",
            "Friday 10-5pm",
            "Friday at 10:00 for 7 hours",
        ] {
            assert_eq!(read(text), (friday, "10:00".into(), 7), "{text}");
        }
    }

    #[test]
    fn a_window_may_cross_midnight_and_recur_in_other_ways() {
        let saturday = |interval| (Schedule::Weekly(Weekday::Saturday), interval);
        assert_eq!(read("Sat 22:30 - Sun 04:30"), (saturday(1), "22:30".into(), 6));
        assert_eq!(read("every other sat 1-5pm"), (saturday(2), "13:00".into(), 4));
        assert_eq!(read("every 3 weeks on Sat 1:00-5:00pm"), (saturday(3), "13:00".into(), 4));
        assert_eq!(read("Mon-Sun 22-04"), ((Schedule::Daily, 1), "22:00".into(), 6));
        assert_eq!(read("daily 00:00-24:00"), ((Schedule::Daily, 1), "00:00".into(), 24));
        let monthly = (Schedule::RelativeMonthly(WeekOfMonth::Second, Weekday::Tuesday), 1);
        assert_eq!(read("15th of each month 01-05").0, (Schedule::AbsoluteMonthly(15), 1));
        assert_eq!(read("2nd tues of the month midnight-6am"), (monthly, "00:00".into(), 6));
    }

    #[test]
    fn what_aks_cannot_do_or_is_ambiguous_is_refused() {
        for (text, why) in [
            ("Firday 10-17", "did you mean `Friday`?"),
            ("Mon-Fri 10-17", "one day of the week"),
            ("Sunday and Saturday 10-17", "one day of the week"),
            ("Friday 10:00-12:00", "end it at 14:00"),
            ("Friday 10:00-17:30", "end it at 18:00"),
            ("Friday 9-5", "either half"),
            ("Friday 9:00-5:00", "either half"),
            ("Friday 9am-5", "either half"),
            ("monthly on Sunday 01-05", "when in the month"),
            ("Friday 10:00 - Sunday 10:00", "not 48"),
            ("Friday 25:00-05:00", "not a time"),
            ("Friday 10-17 JST", "`timezone`"),
            ("10-17", "names no day"),
        ] {
            let complaint = text.parse::<Window>().unwrap_err().to_string();
            assert!(complaint.contains(why), "{text}: {complaint}");
        }
    }
}
