use seaworthy_snapshot::{Call, Draft, OpenError, Outcome, Record, Snapshot, is_snapshot};
use serde_json::{Value, json};

const VERSION_1: &str = include_str!("../../stored/snapshot/1/eks.json");

#[test]
fn a_call_has_failed_or_was_not_made_or_has_items_with_their_places() {
    let snapshot = Snapshot::open(VERSION_1).unwrap();
    assert!(matches!(snapshot.all(Call::Ec2Image), Outcome::Failed(_)));
    assert!(matches!(snapshot.all(Call::AksCluster), Outcome::NotAsked));
    assert!(snapshot.all(Call::KubernetesNodes).found().unwrap().is_empty());
    for item in snapshot.all(Call::Ec2Subnets).found().unwrap() {
        assert_eq!(&VERSION_1[item.place()], item.text);
    }
}

#[test]
fn a_newer_version_is_refused_though_it_has_the_same_shape() {
    let newer = VERSION_1.replacen("\"version\": 1", "\"version\": 99", 1);
    assert!(matches!(Snapshot::open(&newer), Err(OpenError::Newer(99))));
}

#[test]
fn a_call_of_a_later_release_is_passed_over() {
    let later = VERSION_1.replace("\"ec2.subnets\", ", "\"ec2.later\", \"more\": 1, ");
    assert!(matches!(Snapshot::open(&later).unwrap().all(Call::Ec2Subnets), Outcome::NotAsked));
}

#[test]
fn damage_is_never_read_as_an_absence() {
    let without_items = VERSION_1.replacen("\"items\": []", "\"itemz\": []", 1);
    let cuts = (50..VERSION_1.len() - 2).step_by(499).map(|end| &VERSION_1[..end]);
    for damaged in cuts.chain([without_items.as_str()]) {
        let error = Snapshot::open(damaged).unwrap_err();
        assert!(
            matches!(error, OpenError::Damaged { offset, .. } if offset <= damaged.len()),
            "{error}"
        );
    }
    assert!(matches!(Snapshot::open(r#"{"version": 1}"#), Err(OpenError::NotASnapshot)));
}

#[test]
fn any_text_survives_being_written() {
    let (text, header) = ("a\n\"\\ \u{1b}東京", Snapshot::open(VERSION_1).unwrap().header);
    let calls = [Call::KubernetesObjects, Call::KubernetesPods];
    let records = calls.map(|call| Record::found(call, text, [json!({ text: [text] })])).into();
    let written = Draft { header: header.clone(), records }.to_string();
    assert!(is_snapshot(written.as_bytes()));
    let read = Snapshot::open(&written).unwrap();
    assert_eq!(read.header, header);
    for call in calls {
        let item: Value = read.outcome(call, text).found().unwrap()[0].parse().unwrap();
        assert_eq!(item, json!({ text: [text] }));
    }
}
