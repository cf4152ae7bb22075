use crate::ReadError;

/// How a file was saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf8WithMark,
    /// As Windows PowerShell redirects.
    Utf16,
}

/// Bytes that are refused, and why.
pub(crate) struct Undecodable {
    pub(crate) error: ReadError,
    bytes: Vec<u8>,
}

impl Undecodable {
    /// Enough of the text to tell what the file was meant to be.
    pub(crate) fn legible(&self) -> String {
        legible(&self.bytes)
    }
}

/// The ASCII in bytes of any encoding, with whatever else can be made of them.
pub fn legible(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).replace('\0', "")
}

impl From<Undecodable> for ReadError {
    fn from(refused: Undecodable) -> Self {
        refused.error
    }
}

/// Text as UTF-8, or as UTF-16 when a byte order mark says so.
pub(crate) fn decode(mut bytes: Vec<u8>) -> Result<(String, Encoding), Undecodable> {
    let (marked, mark) = encoding_rs::Encoding::for_bom(&bytes).unwrap_or((encoding_rs::UTF_8, 0));
    if marked != encoding_rs::UTF_8 {
        let text = marked.decode_without_bom_handling_and_without_replacement(&bytes[mark..]);
        return match text.filter(|text| !text.contains('\0')) {
            Some(text) => Ok((text.into_owned(), Encoding::Utf16)),
            None => Err(Undecodable { error: ReadError::Wide, bytes }),
        };
    }
    if bytes.contains(&0) {
        let is_wide =
            |stretch: &[u8]| stretch.chunks(2).all(|pair| matches!(pair, [b' '..=b'~', 0]));
        let error = if bytes.windows(8).any(is_wide) { ReadError::Wide } else { ReadError::Binary };
        return Err(Undecodable { error, bytes });
    }
    bytes.drain(..mark);
    Ok((utf8(bytes)?, if mark == 0 { Encoding::Utf8 } else { Encoding::Utf8WithMark }))
}

/// The bytes for a text, in the encoding of the `original` that it is an edit of. Nothing when an
/// edited line had bytes that are not UTF-8, which would be lost.
pub fn encode_like(original: &[u8], text: &str) -> Option<Vec<u8>> {
    let (encoding, length) =
        encoding_rs::Encoding::for_bom(original).unwrap_or((encoding_rs::UTF_8, 0));
    let (mark, original) = original.split_at(length);
    let mut bytes = mark.to_vec();
    if encoding != encoding_rs::UTF_8 {
        let order =
            if encoding == encoding_rs::UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
        bytes.extend(text.encode_utf16().flat_map(order));
        return Some(bytes);
    }
    let mut unread = original.split(|byte| *byte == b'\n');
    for line in text.split_inclusive('\n') {
        let content = line.strip_suffix('\n').unwrap_or(line);
        if content.contains(char::REPLACEMENT_CHARACTER) {
            bytes.extend(unread.find(|own| String::from_utf8_lossy(own) == content)?);
            bytes.extend(&line.as_bytes()[content.len()..]);
        } else {
            bytes.extend(line.as_bytes());
        }
    }
    Some(bytes)
}

/// A comment from an editor that does not write UTF-8 costs the file nothing, as in Terraform.
fn utf8(bytes: Vec<u8>) -> Result<String, Undecodable> {
    String::from_utf8(bytes).or_else(|error| {
        let text = String::from_utf8_lossy(error.as_bytes()).into_owned();
        match first_damaged_outside_comments(&text) {
            Some(line) => {
                Err(Undecodable { error: ReadError::NotUtf8 { line }, bytes: error.into_bytes() })
            }
            None => Ok(text),
        }
    })
}

/// A line, counted from one.
fn first_damaged_outside_comments(text: &str) -> Option<usize> {
    let mut is_in_a_block = false;
    let index = text.lines().position(|line| {
        let is_unquoted = |at: &usize| line[..*at].matches('"').count().is_multiple_of(2);
        let start_of = |sign| line.match_indices(sign).map(|(at, _)| at).find(is_unquoted);
        let block = if is_in_a_block { Some(0) } else { start_of("/*") };
        is_in_a_block = block.is_some() && !line.contains("*/");
        let comment = [start_of("#"), start_of("//"), block].into_iter().flatten().min();
        line[..comment.unwrap_or(line.len())].contains(char::REPLACEMENT_CHARACTER)
    });
    index.map(|index| index + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decoded(bytes: &[u8]) -> Result<(String, Encoding), ReadError> {
        Ok(decode(bytes.to_vec())?)
    }

    #[test]
    fn byte_order_marks_choose_the_encoding_and_vanish() {
        assert_eq!(decoded(b"\xef\xbb\xbfa"), Ok(("a".into(), Encoding::Utf8WithMark)));
        assert_eq!(decoded(b"\xff\xfea\0"), Ok(("a".into(), Encoding::Utf16)));
        assert_eq!(decoded(b"\xfe\xff\0a"), Ok(("a".into(), Encoding::Utf16)));
    }

    #[test]
    fn an_edit_keeps_the_encoding_and_the_bytes_of_other_lines() {
        assert_eq!(encode_like(b"\xff\xfea\0", "b").unwrap(), b"\xff\xfeb\0");
        assert_eq!(encode_like(b"\xef\xbb\xbfa", "b").unwrap(), b"\xef\xbb\xbfb");
        assert_eq!(encode_like(b"# \xe9\na", "# \u{fffd}\nb").unwrap(), b"# \xe9\nb");
        assert_eq!(encode_like(b"a # \xe9", "b # \u{fffd}"), None);
    }

    #[test]
    fn other_bytes_are_refused_with_their_line() {
        assert_eq!(decoded(b"a\nb\xe9"), Err(ReadError::NotUtf8 { line: 2 }));
        assert_eq!(decoded(b"/* \xe9\n\xe9 */\n\"#\xe9\""), Err(ReadError::NotUtf8 { line: 3 }));
        assert_eq!(decoded(b"a # \xe9").unwrap().0, "a # \u{fffd}");
        assert_eq!(decoded(b"\0GITCRYPT\0"), Err(ReadError::Binary));
    }
}
