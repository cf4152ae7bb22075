//! Base64 of text in other encodings than UTF-8.

use base64::Engine;
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use super::encodings::{BASE64, decoded};
use super::{Answer, Call, Function, Stop};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("textdecodebase64", 2..=2, textdecodebase64),
    Function::new("textencodebase64", 2..=2, textencodebase64),
];

/// The web gives some names, such as ISO-8859-1, to another encoding than IANA does. Those are
/// aliases there, so only an encoding's own name is taken.
fn encoding(call: &Call<'_>) -> Answer<&'static Encoding> {
    let name = call.string(1)?;
    let found =
        Encoding::for_label(name.as_bytes()).filter(|own| own.name().eq_ignore_ascii_case(&name));
    found.ok_or_else(|| call.unsupported())
}

fn textencodebase64(call: &Call<'_>) -> Answer {
    let (text, encoding) = (call.string(0)?, encoding(call)?);
    let bytes: Vec<_> = if encoding == UTF_16LE {
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    } else if encoding == UTF_16BE {
        text.encode_utf16().flat_map(u16::to_be_bytes).collect()
    } else {
        let (bytes, _, lossy) = encoding.encode(&text);
        (!lossy)
            .then(|| bytes.into())
            .ok_or_else(|| Stop::invalid("the encoding lacks a character of the string"))?
    };
    Ok(BASE64.encode(bytes).into())
}

fn textdecodebase64(call: &Call<'_>) -> Answer {
    let (bytes, encoding) = (decoded(&call.string(0)?)?, encoding(call)?);
    let (text, _) = encoding.decode_without_bom_handling(&bytes);
    if text.contains(char::REPLACEMENT_CHARACTER) {
        return Err(Stop::invalid("the bytes are not valid in that encoding"));
    }
    Ok(text.as_ref().into())
}
