use encoding_rs::Encoding;

use crate::ReadError;

/// Text as UTF-8, or as UTF-16 when a byte order mark says so, which Windows PowerShell writes.
pub(crate) fn decode(bytes: Vec<u8>) -> Result<String, ReadError> {
    let text = match Encoding::for_bom(&bytes) {
        Some((encoding, mark)) if encoding == encoding_rs::UTF_8 => utf8(bytes[mark..].to_vec())?,
        Some((encoding, mark)) => encoding
            .decode_without_bom_handling_and_without_replacement(&bytes[mark..])
            .ok_or(ReadError::Binary)?
            .into_owned(),
        None if bytes.contains(&0) => return Err(ReadError::Binary),
        None => utf8(bytes)?,
    };
    Ok(text)
}

/// A comment from an editor that does not write UTF-8 costs the file nothing, as in Terraform.
fn utf8(bytes: Vec<u8>) -> Result<String, ReadError> {
    String::from_utf8(bytes).or_else(|error| {
        let text = String::from_utf8_lossy(error.as_bytes()).into_owned();
        let outside_a_comment = |line: &str| {
            let before = line.split_once(char::REPLACEMENT_CHARACTER).map(|(before, _)| before);
            let commented = |before: &str| {
                (before.contains('#') || before.contains("//"))
                    && before.matches('"').count().is_multiple_of(2)
            };
            before.is_some_and(|before| !commented(before))
        };
        let line = text.lines().position(outside_a_comment);
        line.map_or(Ok(text), |index| Err(ReadError::NotUtf8 { line: index + 1 }))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn byte_order_marks_choose_the_encoding_and_vanish() {
        assert_eq!(decode(b"\xef\xbb\xbfa".to_vec()).unwrap(), "a");
        assert_eq!(decode(b"\xff\xfea\0".to_vec()).unwrap(), "a");
        assert_eq!(decode(b"\xfe\xff\0a".to_vec()).unwrap(), "a");
    }

    #[test]
    fn other_bytes_are_refused_with_their_line() {
        assert_eq!(decode(b"a\nb\xe9".to_vec()), Err(ReadError::NotUtf8 { line: 2 }));
        assert_eq!(decode(b"a # \xe9".to_vec()).unwrap(), "a # \u{fffd}");
        assert_eq!(decode(b"\0GITCRYPT\0".to_vec()), Err(ReadError::Binary));
    }
}
