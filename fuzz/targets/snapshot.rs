#![no_main]

use seaworthy_harness::SNAPSHOT;

libfuzzer_sys::fuzz_target!(
    init: SNAPSHOT.sow(env!("CARGO_MANIFEST_DIR").as_ref()).expect("the seeds are written"),
    |input: &[u8]| {
        (SNAPSHOT.run)(input);
    }
);
