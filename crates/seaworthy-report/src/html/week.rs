//! The upgrade windows of every cluster on one week.

use std::ops::Range;

use jiff::{Timestamp, ToSpan};
use seaworthy_model::DeploymentId;
use seaworthy_model::upgrades::Purpose;
use seaworthy_upgrade::calendar::{Pace, Track};
use serde_json::{Value, json};

use super::percent;
use crate::calendar::{Calendar, caption, summary};

const DAYS: i64 = 7;

/// More openings than this are counted, and not listed.
const MAX_LISTED: usize = 2;

pub(super) fn of(
    calendar: &Calendar<'_>,
    classes: &dyn Fn(&[DeploymentId]) -> Vec<String>,
) -> Value {
    let first = calendar.local(calendar.now);
    let day = |offset: i64| first.saturating_add(offset.days());
    let week = calendar.now..day(DAYS).timestamp();
    let clusters = calendar.agendas.iter().map(|agenda| {
        let tracks = agenda
            .tracks
            .iter()
            .filter(|own| own.purpose != Purpose::Releases || own.window.is_some());
        json!({
            "classes": classes(agenda.cluster.subject.deployment.as_slice()),
            "name": agenda.cluster.subject.name,
            "environment": agenda.deployment.environment,
            "tracks": tracks.map(|own| track(calendar, &week, own)).collect::<Value>(),
        })
    });
    json!({
        "zone": calendar.zone_name(),
        "days": (0..DAYS).map(|offset| day(offset).strftime("%a %-d").to_string()).collect::<Value>(),
        "clusters": clusters.collect::<Value>(),
    })
}

fn track(calendar: &Calendar<'_>, week: &Range<Timestamp>, track: &Track<'_>) -> Value {
    let governs = track.pace == Ok(Pace::InWindow);
    let openings: Vec<_> =
        track.openings.iter().filter(|own| governs && own.start < week.end).collect();
    let since_start = |time: Timestamp| {
        (time.clamp(week.start, week.end).as_second() - week.start.as_second()).unsigned_abs()
    };
    let bars = openings.iter().map(|own| {
        let [start, end, whole] = [own.start, own.end, week.end].map(since_start);
        json!({ "left": percent(start, whole), "width": percent(end - start, whole) })
    });
    let times = match (openings.as_slice(), track.openings.first().filter(|_| governs)) {
        ([], Some(next)) => vec![format!("next on {}", calendar.stretch(next))],
        (few, _) if few.len() <= MAX_LISTED => {
            few.iter().map(|own| calendar.stretch(own)).collect()
        }
        (many, _) => vec![format!("{} times this week", many.len())],
    };
    let doubt = track.is_tentative.then(|| "only some of these openings count".to_owned());
    json!({
        "name": caption(track.purpose),
        "is_always": track.pace == Ok(Pace::AnyTime),
        "bars": bars.collect::<Value>(),
        "words": std::iter::once(summary(track)).chain(times).chain(doubt).collect::<Value>(),
    })
}
