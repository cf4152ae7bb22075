use seaworthy_model::counted;
use seaworthy_model::rollout::{ChangeKind, ChangeOutcome};
use seaworthy_upgrade::history::Event;
use seaworthy_upgrade::{Environment, instant, length};
use serde_json::json;

use super::{identity, unknown};
use crate::layout::{paragraphs, table};
use crate::{JSON_VERSION, pretty};

pub fn text(environments: &[Environment], events: &[Event<'_>]) -> String {
    let titles = ["WHEN", "ENVIRONMENT", "POOL", "WHAT", "IMAGE", ""].map(String::from);
    let rows: Vec<_> = [titles].into_iter().chain(events.iter().map(row)).collect();
    let listing = if events.is_empty() { Vec::new() } else { table("", &rows) };
    let mut tail: Vec<_> = notes(environments).iter().map(|own| format!("note: {own}")).collect();
    if events.iter().any(is_inferred) {
        tail.push(
            "note: ~ marks an image that the record does not name, and that the pool had next"
                .into(),
        );
    }
    tail.push(summary(environments, events));
    paragraphs([listing, tail])
}

pub fn json(environments: &[Environment], events: &[Event<'_>]) -> String {
    let events = events.iter().map(|event| {
        let change = event.change.as_ref();
        let went_first = event.went_first.as_ref();
        json!({
            "at": event.at.to_string(),
            "finished": change.and_then(|own| Some(own.finished?.to_string())),
            "environment": event.environment.name,
            "pool": event.pool,
            "kind": kind(event),
            "outcome": change.map(|own| match own.outcome {
                ChangeOutcome::Running => "unfinished",
                ChangeOutcome::Succeeded => "succeeded",
                ChangeOutcome::Failed(_) => "failed",
            }),
            "reimages": event.reimages,
            "image": event.image.as_ref().map(ToString::to_string),
            "image_inferred": is_inferred(event),
            "went_first": went_first.map(|own| json!({ "proved": own.is_proved, "reason": own.reason })),
        })
    });
    pretty(&json!({
        "version": JSON_VERSION,
        "environments": environments.iter().map(identity).collect::<Vec<_>>(),
        "events": events.collect::<Vec<_>>(),
        "notes": notes(environments),
    }))
}

fn row(event: &Event<'_>) -> [String; 6] {
    let mut what = vec![kind(event).to_owned()];
    if let Some(change) = &event.change {
        let took = change.finished.map(|end| end.duration_since(change.started));
        what.extend(
            (event.reimages > usize::from(change.kind == ChangeKind::Reimage))
                .then(|| counted(event.reimages, "reimage action")),
        );
        what.extend(match &change.outcome {
            ChangeOutcome::Running => Some("unfinished".into()),
            ChangeOutcome::Succeeded => took.filter(|took| took.as_mins() > 0).map(length),
            ChangeOutcome::Failed(why) if why.is_empty() => Some("failed".into()),
            ChangeOutcome::Failed(why) => Some(format!("failed ({why})")),
        });
    }
    let image = event.image.as_ref().map_or("", |image| image.number());
    let mark = event.went_first.as_ref().map(|first| {
        let verb = if first.is_proved { "WENT FIRST" } else { "may have gone first" };
        format!("<- {verb}: {}", first.reason)
    });
    [
        instant(event.at),
        event.environment.name.clone(),
        event.pool.clone().unwrap_or_else(|| "(cluster)".into()),
        what.join(", "),
        format!("{}{image}", if is_inferred(event) { "~" } else { "" }),
        mark.unwrap_or_default(),
    ]
}

fn kind(event: &Event<'_>) -> &'static str {
    match event.kind() {
        Some(ChangeKind::Upgrade) => "upgrade",
        Some(ChangeKind::Reimage) => "reimage",
        Some(ChangeKind::Update) => "update",
        None => "seen",
    }
}

fn is_inferred(event: &Event<'_>) -> bool {
    event.change.is_some() && event.image_seen.is_some()
}

fn notes(environments: &[Environment]) -> Vec<String> {
    let gaps = environments.iter().filter_map(|own| {
        let gap = own.latest.changes.more.as_ref().or(own.latest.pools.more.as_ref())?;
        Some(unknown(&format!("the whole history of {}", own.name), gap))
    });
    gaps.collect()
}

fn summary(environments: &[Environment], events: &[Event<'_>]) -> String {
    let all = counted(events.len(), "event");
    let [_, .., production] = environments else { return all };
    let marks = events.iter().filter_map(|event| event.went_first.as_ref());
    let (proved, possible): (Vec<_>, Vec<_>) = marks.partition(|mark| mark.is_proved);
    let (name, proved, possible) = (&production.name, proved.len(), possible.len());
    format!("{all}; {name} went first in {proved}, and may have in {possible}")
}
