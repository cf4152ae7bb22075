//! `seaworthy upgrade calendar`, on Friday 2026-12-25 at 00:00 UTC.

use serde_json::{Value, json};

use crate::project::{Project, Run};

const SLOTS: &str = r#"  maintenance_window {
    allowed {
      day   = "Friday"
      hours = [1, 2, 3, 4, 5, 6, 7]
    }
  }

  windows_profile {"#;

fn calendar(project: &Project, flags: &[&str]) -> Run {
    project.run(&[&["upgrade", "calendar"], flags].concat())
}

/// The first cluster's node images.
fn images(project: &Project, zone: &str) -> Value {
    let report = calendar(project, &["--format", "json", "--timezone", zone]).json();
    report["clusters"][0]["upgrades"][0].clone()
}

#[test]
fn environments_stand_side_by_side() {
    let project = Project::from_base("aks");
    project.replace("cluster.tf", "  windows_profile {", SLOTS);
    let run = calendar(&project, &["--timezone", "Asia/Tokyo", "--count", "2"]);
    assert_eq!(run.status, 0);
    insta::assert_snapshot!(run.stdout);
}

#[test]
fn the_legacy_channel_moves_no_version_and_its_window_is_not_known() {
    let project = Project::from_base("aks");
    project.replace("cluster.tf", "  windows_profile {", SLOTS);
    let legacy = "automatic_upgrade_channel = \"node-image\"";
    project.replace("cluster.tf", "node_os_upgrade_channel = var.image_channel", legacy);
    let report = calendar(&project, &["--format", "json"]).json();
    let when = [0, 1, 2].map(|track| report["clusters"][1]["upgrades"][track]["when"].clone());
    assert_eq!(when, ["unknown", "never", "in-window"]);
}

#[test]
fn a_fixed_offset_moves_with_daylight_saving_and_skips_its_blackout() {
    let project = Project::from_base("azapi");
    let expected = json!([
        {"start": "2027-01-10T01:00:00-05:00", "end": "2027-01-10T05:00:00-05:00", "certain": true},
        {"start": "2027-03-14T01:00:00-05:00", "end": "2027-03-14T06:00:00-04:00", "certain": true},
        {"start": "2027-04-11T02:00:00-04:00", "end": "2027-04-11T06:00:00-04:00", "certain": true},
    ]);
    assert_eq!(images(&project, "America/New_York")["next"], expected);
    assert_eq!(images(&project, "-08:00")["next"][0]["start"], "2027-01-09T22:00:00-08:00");
    let text = calendar(&project, &["--timezone", "America/New_York"]).stdout;
    assert!(text.contains("2027-03-14 Sunday 01:00 EST to 06:00 EDT"), "{text}");
}

#[test]
fn the_local_zone_is_the_default() {
    let project = Project::from_base("aks");
    let run = Run::of(project.command(&["upgrade", "calendar"]).env("TZ", "Europe/Berlin"));
    assert!(run.stdout.contains("Friday 02:00 to 09:00 CET"), "{}", run.stdout);
}

#[test]
fn an_interval_is_certain_only_with_a_start_date() {
    let project = Project::from_base("aks");
    project.replace("cluster.tf", "interval    = 1", "interval = 2");
    assert_eq!(images(&project, "UTC")["next"][0]["certain"], false);
    project.replace(
        "cluster.tf",
        "interval = 2",
        "interval = 2\nstart_date = \"2026-12-14T00:00:00Z\"",
    );
    let next = &images(&project, "UTC")["next"][0];
    assert_eq!(
        (&next["start"], &next["certain"]),
        (&json!("2027-01-01T01:00:00+00:00"), &json!(true))
    );
}

#[test]
fn what_is_unknown_or_secret_is_not_taken_for_no_window() {
    for variable in ["", "default = \"03:17\"\nsensitive = true"] {
        let project = Project::from_base("aks");
        project.replace("cluster.tf", "maintenance_window_node_os.value.start", "var.start");
        project.write("start.tf", format!("variable \"start\" {{\n{variable}\n}}"));
        let track = images(&project, "UTC");
        assert_eq!((&track["when"], &track["next"]), (&json!("unknown"), &json!([])));
        assert_eq!(
            crate::compatibility::shape(&track["unknown"]),
            ".needs: string\n.reason: string"
        );
        assert!(!track.to_string().contains("03:17"));
    }
}

#[test]
fn eks_has_look_ups_in_place_of_windows() {
    let report = calendar(&Project::from_base("groups"), &["--format", "json"]).json();
    let when = [0, 1].map(|stage| report["clusters"][stage]["upgrades"][0]["when"].clone());
    assert_eq!(when, ["at-apply", "never"]);
}

#[test]
fn bad_input_is_named() {
    let project = Project::from_base("aks");
    let zone = calendar(&project, &["--timezone", "Asia/Tokio"]);
    assert!(
        zone.status == 2 && zone.stderr.contains("did you mean `Asia/Tokyo`?"),
        "{}",
        zone.stderr
    );
    for command in [&["upgrade", "calendar"][..], &["check"]] {
        let clock = Run::of(project.command(command).env("SEAWORTHY_NOW", "2026-12-25"));
        assert!(clock.status == 2 && clock.stderr.contains("SEAWORTHY_NOW is `2026-12-25`"));
    }
    assert_eq!(project.run(&["check", "--kubernetes", "latest"]).status, 2);
    assert_eq!(calendar(&Project::empty(), &[]).status, 3);
}

#[test]
fn a_snapshot_gives_its_windows_or_says_that_it_lacks_them() {
    let project = Project::from_base("aks-snapshot");
    let call = project
        .read("snapshot.json")
        .lines()
        .find(|line| line.contains("maintenanceConf"))
        .unwrap()
        .to_owned();
    let window = r#"[{"id": "default", "name": "default", "properties": {"timeInWeek": [{"day": "Friday", "hourSlots": [1, 2, 3, 4, 5, 6, 7]}]}}]"#;
    project.replace("snapshot.json", &call, &call.replace("[]", window));
    let text = calendar(&project, &["--timezone", "Asia/Tokyo"]).stdout;
    assert!(text.contains("Friday 10:00 to 17:00"), "{text}");
    let saved = calendar(&Project::from_base("aks-saved"), &["--format", "json"]).json();
    assert_eq!(saved["clusters"][0]["upgrades"][2]["when"], "unknown");
}
