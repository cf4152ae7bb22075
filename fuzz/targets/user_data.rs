#![no_main]

use seaworthy_harness::USER_DATA;

libfuzzer_sys::fuzz_target!(
    init: USER_DATA.sow(env!("CARGO_MANIFEST_DIR").as_ref()).expect("the seeds are written"),
    |input: &[u8]| {
        (USER_DATA.run)(input);
    }
);
