#![no_main]

use seaworthy_harness::PARSERS;

libfuzzer_sys::fuzz_target!(
    init: PARSERS.sow(env!("CARGO_MANIFEST_DIR").as_ref()).expect("the seeds are written"),
    |input: &[u8]| {
        (PARSERS.run)(input);
    }
);
