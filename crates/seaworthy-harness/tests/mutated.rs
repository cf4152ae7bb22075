//! The fuzzer's targets on a few mutations of their seeds, the same ones in each run.

use std::panic::catch_unwind;

use fastrand::Rng;
use seaworthy_harness::{EVALUATOR, PARSERS, SNAPSHOT, SPEC, Target, USER_DATA};

const EXTREMES: [&str; 12] = [
    "",
    "0",
    "-1",
    "255",
    "4294967296",
    "18446744073709551616",
    "1e999",
    "null",
    "[]",
    "{}",
    "é",
    "\u{0}",
];

/// Words are changed rather than bytes, since more of such input gets past the parser.
fn mutated(seed: &[u8], random: &mut Rng) -> Vec<u8> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let mut words: Vec<_> = seed.chunk_by(|one, next| is_word(one) && is_word(next)).collect();
    for _ in 0..random.usize(1..=2).min(words.len()) {
        let [at, other] = [(); 2].map(|()| random.usize(..words.len()));
        let number = words[at..].iter().position(|own| own.first().is_some_and(u8::is_ascii_digit));
        match random.u8(..4) {
            0 => words.swap(at, other),
            1 => words[at] = words[other],
            _ => words[at + number.unwrap_or(0)] = EXTREMES[other % EXTREMES.len()].as_bytes(),
        }
    }
    words.concat()
}

fn survives(target: &Target, runs: usize) {
    // Otherwise the first test to read lends its own thread to the pool, and takes it away again.
    let _ = rayon::ThreadPoolBuilder::new().build_global();
    let (seeds, mut random) = ((target.seeds)(), Rng::with_seed(1));
    let mut deep = 0;
    for _ in 0..runs {
        let input = mutated(&seeds[random.usize(..seeds.len())], &mut random);
        let outcome = catch_unwind(|| (target.run)(&input));
        deep += usize::from(outcome.unwrap_or_else(|_| panic!("on {}", input.escape_ascii())));
    }
    assert!(deep > runs / 20, "only {deep} of {runs} inputs got to the end");
}

#[test]
fn the_evaluator_survives() {
    survives(&EVALUATOR, 300);
}

#[test]
fn the_parsers_of_windows_and_versions_survive() {
    survives(&PARSERS, 300);
}

#[test]
fn the_snapshot_reader_survives() {
    survives(&SNAPSHOT, 100);
}

#[test]
fn the_spec_survives() {
    survives(&SPEC, 100);
}

#[test]
fn the_reader_of_user_data_survives() {
    survives(&USER_DATA, 200);
}
