//! The engine against a reference that follows one packet at a time.

mod reference;
mod world;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use self::world::{Hidden, World};
use crate::traffic::Outcome;

proptest! {
    #![proptest_config(ProptestConfig { cases: 1024, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_verdict_is_true_of_every_packet(world in World::any()) {
        let fates = reference::fates(&world);
        match world.trace(Hidden::NOTHING).outcome {
            Outcome::Open => prop_assert!(fates.iter().all(Option::is_none)),
            Outcome::Blocked(_) => prop_assert!(fates.iter().all(Option::is_some)),
            // Each way out is tried for the whole Internet, also when it serves only a part.
            Outcome::Undecided(_) if world.splits_the_internet() => {}
            Outcome::Undecided(_) => {
                prop_assert!(fates.iter().any(|fate| Some(fate) != fates.first()), "all packets share one fate");
            }
        }
    }

    #[test]
    fn hiding_an_input_never_blocks_a_flow(world in World::any(), hidden in Hidden::any()) {
        let (veiled, plain) = (world.trace(hidden), world.trace(Hidden::NOTHING));
        prop_assert!(plain.is_blocked() || !veiled.is_blocked(), "{:?}, but {:?}", veiled.hops, plain);
    }
}

#[test]
fn the_generated_networks_reach_all_three_verdicts() {
    let mut runner = TestRunner::deterministic();
    let mut counts = [0; 3];
    for _ in 0..1500 {
        let world = World::any().new_tree(&mut runner).unwrap().current();
        counts[match world.trace(Hidden::NOTHING).outcome {
            Outcome::Open => 0,
            Outcome::Blocked(_) => 1,
            Outcome::Undecided(_) => 2,
        }] += 1;
    }
    assert!(counts.iter().all(|count| *count >= 20), "{counts:?}");
}
