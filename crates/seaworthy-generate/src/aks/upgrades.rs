//! The two upgrade channels, each with the window that governs it.

use seaworthy_model::upgrades::Schedule;
use serde_json::{Value, json};

use super::time_zone::{offset_text, offsets};
use crate::cloud::extended;
use crate::spec::aks::{Channel, NodeImage, Settings};
use crate::spec::window::{Window, clock};
use crate::spec::{Cursor, Environment};
use crate::text::Variables;
use crate::{Note, Options, Refusal, validate};

pub(super) fn write(
    environment: &Environment<Settings>,
    options: &Options<'_>,
    out: &mut Variables,
) -> Result<Vec<Note>, Refusal> {
    let (settings, at) = (&environment.settings, environment.at("upgrades"));
    let upgrades = &settings.upgrades;
    let node_os = match upgrades.node_image {
        Some(NodeImage::Automatic) => "NodeImage",
        Some(NodeImage::SecurityPatch) => "SecurityPatch",
        Some(NodeImage::Promoted | NodeImage::Manual) | None => "None",
    };
    let cluster = match upgrades.kubernetes {
        Channel::Manual => "none",
        Channel::Patch => "patch",
        Channel::Stable => "stable",
        Channel::Rapid => "rapid",
    };
    validate(settings, node_os != "None", environment.cursor())?;
    let zone = settings.timezone.as_deref();
    let offsets =
        zone.map(|zone| offsets(zone, options, environment.at("timezone"))).transpose()?;

    out.paragraph();
    if upgrades.from.is_some() {
        out.comment("Images arrive only by promotion, so both channels are off.");
    }
    out.set("cluster_upgrade_channel", cluster, at.at("kubernetes"));
    out.set("node_os_upgrade_channel", node_os, at.at("node_image"));
    let shared = upgrades.window.map(|window| (window, at.at("window")));
    let own = upgrades.kubernetes_window.map(|window| (window, at.at("kubernetes_window")));
    let windows = [
        ("cluster_upgrade_window", own.or(shared).filter(|_| cluster != "none")),
        ("node_os_upgrade_window", shared.filter(|_| node_os != "None")),
    ];
    let mut notes = Vec::new();
    for (variable, window) in windows {
        let Some((window, at)) = window else { continue };
        let offsets = offsets.ok_or_else(|| {
            at.refusal(
                "the window has no time zone",
                "add `timezone: Europe/Berlin`, say, or `timezone: UTC`",
            )
        })?;
        out.paragraph();
        if offsets.summer != offsets.standard {
            let (offset, start) = (offset_text(offsets.standard), clock(window.start));
            let later = clock(window.start + offsets.summer.abs_diff(offsets.standard));
            out.comment(&format!(
                "AKS keeps this offset all year: in summer time the window opens at {later}."
            ));
            notes.push(at.note(format!(
                "AKS keeps a window at a fixed offset, here {offset}: it opens at {start} local time \
                in winter, and at {later} during daylight saving"
            )));
        }
        out.set(variable, schedule(window, offsets.standard), at);
    }
    Ok(notes)
}

fn validate(settings: &Settings, takes_images: bool, top: Cursor<'_>) -> Result<(), Refusal> {
    let (upgrades, at) = (&settings.upgrades, top.at("upgrades"));
    let is_promoted = upgrades.node_image.map(|own| own == NodeImage::Promoted);
    validate::promotion(is_promoted, upgrades.from.as_deref(), at)?;
    let takes_versions = upgrades.kubernetes != Channel::Manual;
    if takes_versions && upgrades.from.is_some() {
        let message =
            "every upgrade of Kubernetes brings the newest image, which promotion is to prevent";
        return at
            .at("kubernetes")
            .refuse(message, "write `kubernetes: manual` in this environment");
    }
    if takes_versions && settings.kubernetes.has_patch {
        let message =
            "the channel moves the cluster past this patch, and the next apply would fail";
        return top
            .at("kubernetes")
            .refuse(message, format!("write \"1.{}\"", settings.kubernetes.minor));
    }
    if upgrades.node_image == Some(NodeImage::SecurityPatch) && settings.has_windows() {
        return at
            .at("node_image")
            .refuse("Windows nodes get no security patches", "write `automatic`");
    }
    let governs = takes_images || (takes_versions && upgrades.kubernetes_window.is_none());
    let idle = [
        ("window", upgrades.window.is_some() && !governs, "node_image: automatic"),
        (
            "kubernetes_window",
            upgrades.kubernetes_window.is_some() && !takes_versions,
            "kubernetes: patch",
        ),
    ];
    match idle.into_iter().find(|(_, is_idle, _)| *is_idle) {
        Some((key, _, channel)) => at.member(key).refuse(
            "a window governs only automatic upgrades, and this one has none",
            format!("add `{channel}`; or remove it, in an environment with `{key}: null`"),
        ),
        None => Ok(()),
    }
}

fn schedule(window: Window, offset: i32) -> Value {
    let (frequency, days) = match window.schedule {
        Schedule::Daily => ("Daily", json!({})),
        Schedule::Weekly(day) => ("Weekly", json!({ "day_of_week": format!("{day:?}") })),
        Schedule::AbsoluteMonthly(day) => ("AbsoluteMonthly", json!({ "day_of_month": day })),
        Schedule::RelativeMonthly(week, day) => (
            "RelativeMonthly",
            json!({ "week_index": format!("{week:?}"), "day_of_week": format!("{day:?}") }),
        ),
    };
    let recurrence = extended(json!({ "frequency": frequency, "interval": window.interval }), days);
    let time = json!({ "start_time": clock(window.start), "duration": window.hours, "utc_offset": offset_text(offset) });
    extended(recurrence, time)
}
