use rayon::prelude::*;
use seaworthy_loopback::{Azure, Reply, Request};

use super::aks::{NEWER, PROVED, Shops, block_drain};
use super::{PAIR, PROMOTE, YESTERDAY, assert_says, upon};

fn is_post(request: &Request) -> bool {
    request.method == "POST"
}

fn is_put(request: &Request) -> bool {
    request.method == "PUT"
}

/// The look at a pool that comes between the gate and the upgrade.
fn is_look_at_system(request: &Request) -> bool {
    request.path.ends_with("shop-prod/agentPools/system")
}

#[track_caller]
fn assert_proved(shops: &Shops, pools: &[&str]) {
    let expected: Vec<_> = pools.iter().map(|pool| format!("{pool} {PROVED}")).collect();
    assert_eq!(shops.upgrades.started(), expected);
}

#[test]
fn nothing_is_changed_without_consent_and_nothing_twice() {
    let shops = Shops::new();
    let mut unasked = shops.user.command(&format!("upgrade promote {PAIR}"));
    let plan = crate::project::Run::of(unasked.write_stdin("yes\n"));
    assert_eq!((plan.status, shops.count("POST") + shops.count("PUT")), (8, 0));
    assert_says(&plan.stdout, "run: az aks nodepool upgrade");

    let run = shops.user.expect(&format!("{PROMOTE} --format json"), 0);
    assert_says(&run.stderr, "user: InProgress, 50%");
    insta::assert_snapshot!("json_upgrade_promote", crate::compatibility::shape(&run.json()));
    assert_eq!(run.json()["actions"][1]["message"], format!("to {PROVED}"));
    shops.user.expect(PROMOTE, 0);
    assert_proved(&shops, &["system", "user"]);
    assert_eq!(shops.count("PUT"), 0);
}

#[test]
fn an_image_that_appears_after_the_gate_is_not_taken() {
    for before in [is_look_at_system, |own: &Request| own.path.contains("/operations/")] {
        let shops = Shops::new();
        let release = shops.offerer(NEWER);
        upon(&shops.azure.manager, 0, before, move |_| {
            release();
            None
        });
        assert_says(&shops.user.expect(PROMOTE, 0).stderr, "the gate's answer has changed");
        assert_proved(&shops, &["system", "user"]);
        assert_eq!(shops.count("PUT"), 1);
    }
}

#[test]
fn one_that_appears_with_the_request_is_caught_afterwards_and_exact_keeps_it_out() {
    let overtaken = || {
        let shops = Shops::new();
        let release = shops.offerer(NEWER);
        upon(&shops.azure.manager, 0, is_post, move |_| {
            release();
            None
        });
        shops
    };
    let shops = overtaken();
    assert_says(&shops.user.expect(PROMOTE, 7).stdout, &format!("runs {NEWER}, and not {PROVED}"));
    assert_eq!(shops.upgrades.started(), [format!("system {NEWER}")]);

    let shops = overtaken();
    shops.user.expect(&format!("{PROMOTE} --exact"), 0);
    assert_proved(&shops, &["system", "user"]);
}

#[test]
fn a_snapshot_that_caught_another_image_is_not_used() {
    let shops = Shops::new();
    shops.offerer(NEWER)();
    let (upgrades, pool) = (shops.upgrades.clone(), shops.staging.pool("system"));
    upon(&shops.azure.manager, 0, is_put, move |_| {
        upgrades.set_image(&pool, NEWER, YESTERDAY);
        None
    });
    shops.user.expect(PROMOTE, 1);
    assert_proved(&shops, &[]);
}

#[test]
fn an_image_is_kept_while_it_soaks_and_promoted_after_staging_has_left_it() {
    let shops = Shops::new();
    let pool = shops.staging.pool("system");
    shops.upgrades.set_image(&pool, PROVED, YESTERDAY);
    assert_says(&shops.user.expect(PROMOTE, 1).stdout, "kept");
    assert_proved(&shops, &[]);

    let moved = "2026-12-31T00:00:00Z";
    shops.offerer(NEWER)();
    shops.upgrades.set_image(&pool, NEWER, moved);
    shops.azure.edit(&format!("{pool}/upgradeProfiles/default"), |profile| {
        let used = serde_json::json!([{ "nodeImageVersion": PROVED, "timestamp": moved }]);
        profile["properties"]["recentlyUsedVersions"] = used;
    });
    shops.user.command(PROMOTE).env("SEAWORTHY_NOW", "2027-01-01T00:00:00Z").assert().success();
    assert_proved(&shops, &["system", "user"]);
}

#[test]
fn the_gate_is_asked_again_before_each_pool() {
    let shops = Shops::new();
    let kubernetes = shops.in_prod.clone();
    upon(&shops.azure.manager, 0, is_post, move |_| {
        block_drain(&kubernetes);
        None
    });
    assert_says(&shops.user.expect(PROMOTE, 1).stdout, "shop/cart allows no eviction");
    assert_proved(&shops, &["system"]);
}

#[test]
fn the_first_failure_stops_the_run_and_is_not_repeated_unasked() {
    for may_read_operations in [true, false] {
        let shops = Shops::new();
        if !may_read_operations {
            shops.azure.manager.fail("/operations/", usize::MAX, Azure::refusal());
        }
        shops.upgrades.fail_next("UpgradeFailed", "Drain of a node timed out.\u{1b}[2J");
        let run = shops.user.expect(PROMOTE, 7);
        assert_says(&run.stdout, r"UpgradeFailed: Drain of a node timed out.\u{1b}[2J");
        assert_says(&run.stdout, "not-started  user");
        shops.user.expect(PROMOTE, 1);
        assert_proved(&shops, &["system"]);
        shops.user.expect(&format!("{PROMOTE} --retry"), 0);
        assert_proved(&shops, &["system", "system", "user"]);
    }
}

#[test]
fn throttling_is_waited_out_and_the_offer_read_again() {
    let shops = Shops::new();
    shops.azure.manager.fail("/operations/", 2, Azure::throttle(0));
    shops.azure.manager.fail("/snapshots/", 2, Azure::throttle(0));
    upon(&shops.azure.manager, 0, is_put, |_| Some(Azure::throttle(0)));
    let release = shops.offerer(NEWER);
    upon(&shops.azure.manager, 0, is_post, move |_| {
        release();
        Some(Azure::throttle(0))
    });
    shops.user.expect(PROMOTE, 0);
    assert_proved(&shops, &["system", "user"]);

    for refusal in [Azure::throttle(0), Azure::refusal()] {
        let shops = Shops::new();
        shops.azure.manager.fail("upgradeNodeImageVersion", usize::MAX, refusal);
        assert_says(&shops.user.expect(PROMOTE, 7).stdout, "it was not started");
    }
}

#[test]
fn a_write_without_an_answer_is_looked_for_and_not_sent_again() {
    for lost in [Reply::Cut, Azure::error(504, "GatewayTimeout", "No answer in time.")] {
        let shops = Shops::new();
        for write in [is_post, is_put] {
            let (upgrades, lost) = (shops.upgrades.clone(), lost.clone());
            upon(&shops.azure.manager, 0, write, move |own| {
                upgrades.answer(own).and(Some(lost.clone()))
            });
        }
        shops.user.expect(&format!("{PROMOTE} --exact"), 0);
        assert_proved(&shops, &["system", "user"]);
        assert_eq!((shops.count("PUT"), shops.count("POST")), (1, 2));

        let shops = Shops::new();
        shops.azure.manager.fail("upgradeNodeImageVersion", 1, lost);
        assert_says(&shops.user.expect(PROMOTE, 7).stdout, "it was not sent again");
        assert_eq!(shops.count("POST"), 1);
    }
}

#[test]
fn an_upgrade_that_someone_else_began_must_also_bring_a_proved_image() {
    let shops = Shops::new();
    shops.offerer(NEWER)();
    let headers = vec![("content-length".into(), "0".into()), ("host".into(), "localhost".into())];
    let path = format!("{}/upgradeNodeImageVersion", shops.prod.pool("user"));
    let body = serde_json::Value::Null;
    shops.upgrades.answer(&Request {
        method: "POST".into(),
        path,
        query: String::new(),
        headers,
        body,
    });
    assert_says(&shops.user.expect(PROMOTE, 7).stdout, "which staging is not known to have soaked");
    assert_eq!(shops.upgrades.started(), [format!("user {NEWER}")]);
}

#[test]
fn killed_at_any_step_it_goes_on_where_it_was() {
    // Each write, each look at its result, and one call of each reading of a cluster.
    fn is_step(request: &Request) -> bool {
        let ends = ["/agentPools", "/agentPools/system", "/agentPools/user"];
        request.method != "GET"
            || ends.iter().any(|end| request.path.ends_with(end))
            || ["/operations/", "/snapshots/"].iter().any(|part| request.path.contains(part))
    }
    let overtaken = || {
        let shops = Shops::new();
        shops.offerer(NEWER)();
        shops
    };
    let whole = overtaken();
    whole.user.expect(PROMOTE, 0);
    let mut steps = whole.azure.manager.requests();
    steps.retain(is_step);
    let lost =
        (0..steps.len()).filter(|step| steps[*step].method != "GET").map(|step| (step, true));
    let kills: Vec<_> = (0..steps.len()).map(|step| (step, false)).chain(lost).collect();
    assert_eq!(kills.len(), steps.len() + 3);
    kills.into_par_iter().for_each(|(step, is_lost)| {
        let shops = overtaken();
        assert!(shops.user.kill_at(&shops.azure.manager, is_step, step, is_lost), "step {step}");
        // What is left is that staging has not run the newest.
        let run = shops.user.run(PROMOTE);
        assert!(run.status < 2, "step {step}: {}{}", run.stdout, run.stderr);
        assert_proved(&shops, &["system", "user"]);
        let user = shops.azure.get(&shops.prod.pool("user")).unwrap();
        assert_eq!(user["properties"]["provisioningState"], "Succeeded", "step {step}");
        assert_eq!(
            shops.count("PUT") + shops.count("POST"),
            3 + usize::from(is_lost),
            "step {step}"
        );
    });
}
