#![no_main]

use seaworthy_harness::EVALUATOR;

libfuzzer_sys::fuzz_target!(
    init: EVALUATOR.sow(env!("CARGO_MANIFEST_DIR").as_ref()).expect("the seeds are written"),
    |input: &[u8]| {
        (EVALUATOR.run)(input);
    }
);
