//! Base64, URL escapes and digests.

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};

use super::{Answer, Call, Function, Stop};
use crate::{Refinement, Text};

/// Like Go's, it does not mind what the unused bits of the last character are.
pub(super) const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
);

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("base64decode", 1..=1, base64decode),
    Function::new("base64encode", 1..=1, base64encode),
];

fn base64encode(call: &Call<'_>) -> Answer {
    let plain = super::call::located(&call.text(0)?, call.argument(0));
    let encoded = match plain.known() {
        Ok(known) => Text::from(BASE64.encode(known)),
        Err(hole) if matches!(plain.is_empty(), Ok(false)) => call.hole(hole, Refinement::NotEmpty),
        Err(hole) => call.hole(hole, Refinement::NotNull),
    };
    Ok(encoded.encoding_in_base64(plain).into())
}

fn base64decode(call: &Call<'_>) -> Answer {
    let encoded = call.text(0)?;
    match encoded.base64_of() {
        Some(plain) => Ok(plain.clone().into()),
        None => utf8(decoded(encoded.known()?)?),
    }
}

fn decoded(base64: &str) -> Answer<Vec<u8>> {
    let bytes = BASE64.decode(base64.replace(['\r', '\n'], ""));
    bytes.map_err(|_| Stop::invalid("the string is not valid Base64"))
}

fn utf8(bytes: Vec<u8>) -> Answer {
    Ok(String::from_utf8(bytes).map_err(|_| Stop::invalid("the result is not valid UTF-8"))?.into())
}
