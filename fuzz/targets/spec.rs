#![no_main]

use seaworthy_harness::SPEC;

libfuzzer_sys::fuzz_target!(
    init: SPEC.sow(env!("CARGO_MANIFEST_DIR").as_ref()).expect("the seeds are written"),
    |input: &[u8]| {
        (SPEC.run)(input);
    }
);
