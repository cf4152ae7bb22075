//! Base64 and the escapes of URLs.

use std::io::Read;

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use flate2::read::MultiGzDecoder;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::{Answer, Call, Function, Stop};
use crate::eval::MAX_VALUE_BYTES;
use crate::value::Format;
use crate::{Refinement, Text};

/// A space is left for `+` to replace.
const ESCAPED_IN_URLS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~').remove(b' ');

/// Like Go's, it does not mind what the unused bits of the last character are.
pub(super) const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
);

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("base64decode", 1..=1, base64decode),
    Function::new("base64encode", 1..=1, base64encode),
    Function::new("base64gunzip", 1..=1, base64gunzip),
    Function::new("urldecode", 1..=1, urldecode),
    Function::new("urlencode", 1..=1, urlencode),
];

fn base64encode(call: &Call<'_>) -> Answer {
    let plain = call.located_text(0)?;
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

fn base64gunzip(call: &Call<'_>) -> Answer {
    let encoded = call.text(0)?;
    if let Some(plain) = encoded.decoded(Format::GzipBase64) {
        return Ok(plain.clone());
    }
    let (packed, mut plain) = (decoded(encoded.known()?)?, Vec::new());
    let unpacked = MultiGzDecoder::new(packed.as_slice())
        .take(MAX_VALUE_BYTES as u64 + 1)
        .read_to_end(&mut plain);
    call.room_for(1, unpacked.map_err(|_| Stop::invalid("the bytes are not gzip"))?)?;
    utf8(plain)
}

fn urlencode(call: &Call<'_>) -> Answer {
    let escape =
        |known: &str| utf8_percent_encode(known, ESCAPED_IN_URLS).to_string().replace(' ', "+");
    Ok(call.text(0)?.rewritten(escape, |hole| hole.respelled(call.name)).into())
}

fn urldecode(call: &Call<'_>) -> Answer {
    let text = call.string(0)?.replace('+', " ");
    let is_escape = |after: &str| after.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    if !text.split('%').skip(1).all(is_escape) {
        return Err(Stop::invalid("a `%` must be followed by two hexadecimal digits"));
    }
    utf8(percent_decode_str(&text).collect())
}

pub(super) fn decoded(base64: &str) -> Answer<Vec<u8>> {
    let bytes = BASE64.decode(base64.replace(['\r', '\n'], ""));
    bytes.map_err(|_| Stop::invalid("the string is not valid Base64"))
}

fn utf8(bytes: Vec<u8>) -> Answer {
    Ok(String::from_utf8(bytes).map_err(|_| Stop::invalid("the result is not valid UTF-8"))?.into())
}
