//! `seaworthy upgrade calendar`.

use std::ops::Range;

use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use seaworthy_model::Report;
use seaworthy_model::upgrades::Purpose;
use seaworthy_source::Sources;
use seaworthy_upgrade::calendar::{Agenda, GOVERNED, Pace, Track};
use serde_json::{Value, json};

use crate::layout::{self, wrapped};
use crate::location::Location;
use crate::text::{self, Detail};

use crate::{JSON_VERSION, pretty, printable};

/// Wide enough for an opening that ends on the next day.
const COLUMN: usize = 52;
const ABREAST: usize = 3;

pub struct Calendar<'a> {
    pub now: Timestamp,
    pub zone: &'a TimeZone,
    pub agendas: &'a [Agenda<'a>],
}

pub fn json(sources: &Sources, report: &Report, calendar: &Calendar<'_>) -> String {
    let clusters = calendar.agendas.iter().map(|Agenda { cluster, deployment, tracks }| {
        let upgrades: Vec<_> =
            tracks.iter().map(|own| track_json(sources, calendar, own)).collect();
        json!({
            "name": cluster.subject.name,
            "cloud": cluster.service(),
            "root": deployment.root,
            "environment": deployment.environment,
            "upgrades": upgrades,
        })
    });
    pretty(&json!({
        "version": JSON_VERSION,
        "now": calendar.rfc3339(calendar.now),
        "timezone": calendar.zone_name(),
        "clusters": clusters.collect::<Vec<_>>(),
        "problems": crate::problems::of(sources, report),
    }))
}

fn track_json(sources: &Sources, calendar: &Calendar<'_>, track: &Track<'_>) -> Value {
    let openings = track.openings.iter().map(|own| {
        json!({
            "start": calendar.rfc3339(own.start),
            "end": calendar.rfc3339(own.end),
            "certain": !track.is_tentative,
        })
    });
    let window = track.window.map(|window| {
        json!({
            "name": window.name,
            "schedule": schedule(track),
            "location": Location::of(sources, window.timing.origin.written),
        })
    });
    json!({
        "governs": json_name(track.purpose),
        "channel": track.channel.map(|own| own.name),
        "channel_is_default": track.channel.is_some_and(|own| own.is_default),
        "when": match track.pace {
            Ok(Pace::Never) => "never",
            Ok(Pace::AnyTime) => "any-time",
            Ok(Pace::InWindow) => "in-window",
            Ok(Pace::AtApply) => "at-apply",
            Err(_) => "unknown",
        },
        "unknown": track.pace.as_ref().err().map(|gap| json!({"reason": gap.reason, "needs": gap.need.to_string()})),
        "window": window,
        "next": openings.collect::<Vec<_>>(),
        "notes": track.notes,
    })
}

pub fn text(sources: &Sources, report: &Report, calendar: &Calendar<'_>) -> String {
    let now = calendar.local(calendar.now);
    let title = if calendar.agendas.is_empty() {
        "No AKS or EKS cluster was found.".into()
    } else {
        format!(
            "Upgrades from {}, with times in {}",
            now.strftime("%F %A %H:%M"),
            calendar.zone_name()
        )
    };
    let mut paragraphs = vec![vec![title]];
    let has_many_roots = calendar
        .agendas
        .iter()
        .any(|own| own.deployment.root != calendar.agendas[0].deployment.root);
    for agendas in calendar.agendas.chunks(ABREAST) {
        paragraphs.push(abreast(agendas.iter().map(|own| heading(own, has_many_roots))));
        for (row, purpose) in GOVERNED.into_iter().enumerate() {
            let cells = agendas.iter().map(|own| cell(calendar, &own.tracks[row]));
            paragraphs.push([vec![caption(purpose).to_owned()], abreast(cells)].concat());
        }
    }
    paragraphs.push(text::problems(sources, report, Detail::Brief));
    layout::paragraphs(paragraphs)
}

fn json_name(purpose: Purpose) -> &'static str {
    match purpose {
        Purpose::NodeOs => "node-images",
        Purpose::Cluster => "kubernetes-versions",
        Purpose::Releases | Purpose::Nothing => "platform-releases",
    }
}

pub(crate) fn caption(purpose: Purpose) -> &'static str {
    match purpose {
        Purpose::NodeOs => "Node images",
        Purpose::Cluster => "Kubernetes versions",
        Purpose::Releases | Purpose::Nothing => {
            "The service's own releases: control plane and add-ons"
        }
    }
}

fn heading(Agenda { cluster, deployment, .. }: &Agenda<'_>, has_many_roots: bool) -> Vec<String> {
    let name = format!("{}: {}", deployment.environment, cluster.subject.name);
    let root = has_many_roots.then(|| format!("in {}", deployment.root));
    [name].into_iter().chain(root).chain(["-".repeat(COLUMN)]).collect()
}

/// Its channel, and when that acts.
pub(crate) fn summary(track: &Track<'_>) -> String {
    let channel = track.channel.map_or_else(String::new, |own| {
        format!("channel {}{}: ", own.name, if own.is_default { " (the default)" } else { "" })
    });
    let pace = match (&track.pace, track.window) {
        (Ok(Pace::Never), Some(_)) => "off, so its window governs nothing".into(),
        (Ok(Pace::Never), None) => "only when asked".into(),
        (Ok(Pace::AnyTime), _) => "at any time".into(),
        (Ok(Pace::InWindow), _) => "in its window".into(),
        (Ok(Pace::AtApply), _) => "at any apply".into(),
        (Err(gap), _) => format!("not known: {}; it needs {}", gap.reason, gap.need),
    };
    format!("{channel}{pace}")
}

fn cell(calendar: &Calendar<'_>, track: &Track<'_>) -> Vec<String> {
    let prose = |text: &String| wrapped(text, COLUMN);
    let summary = [summary(track)].into_iter().chain(schedule(track));
    let mut lines: Vec<_> = summary.flat_map(|own| prose(&own)).collect();
    let mark = if track.is_tentative { '?' } else { ' ' };
    lines.extend(track.openings.iter().map(|own| format!("{mark} {}", calendar.stretch(own))));
    if track.openings.first().is_some_and(|own| own.start <= calendar.now) && !track.is_tentative {
        lines.push("it is open now".into());
    } else if track.openings.is_empty() && track.pace == Ok(Pace::InWindow) {
        lines.push("it never opens again".into());
    }
    lines.extend(track.notes.iter().flat_map(prose));
    lines
}

fn schedule(track: &Track<'_>) -> Option<String> {
    let timing = &track.window?.timing;
    timing.known().filter(|_| !timing.origin.sensitive).map(ToString::to_string)
}

fn abreast(cells: impl Iterator<Item = Vec<String>>) -> Vec<String> {
    let cells: Vec<_> = cells.collect();
    let line = |row: usize| {
        let parts = cells.iter().map(|cell| printable(cell.get(row).map_or("", String::as_str)));
        parts.fold(String::new(), |line, part| line + &format!("  {part:COLUMN$}"))
    };
    (0..cells.iter().map(Vec::len).max().unwrap_or_default()).map(line).collect()
}

impl Calendar<'_> {
    pub(crate) fn local(&self, time: Timestamp) -> ZonedDateTime {
        time.to_zoned_datetime(self.zone.clone())
    }

    pub(crate) fn zone_name(&self) -> String {
        let offset = || self.local(self.now).strftime("UTC%:z").to_string();
        self.zone.iana_name().map_or_else(offset, str::to_owned)
    }

    fn rfc3339(&self, time: Timestamp) -> String {
        format!("{:.0}", time.display_with_offset(self.zone.to_offset(time)))
    }

    /// The end repeats only what is not as at the start.
    pub(crate) fn stretch(&self, stretch: &Range<Timestamp>) -> String {
        let [start, end] = [stretch.start, stretch.end].map(|own| self.local(own));
        let from = if start.offset() == end.offset() { "%F %A %H:%M" } else { "%F %A %H:%M %Z" };
        let until = if start.date() == end.date() { "%H:%M %Z" } else { "%A %H:%M %Z" };
        format!("{} to {}", start.strftime(from), end.strftime(until))
    }
}
