//! Several files in one input. A line `-- NAME --` starts each.

use std::collections::BTreeMap;

pub(crate) type Files = BTreeMap<String, Vec<u8>>;

/// What comes before the first name, and the files.
pub(crate) fn unpack(input: &[u8]) -> (Vec<u8>, Files) {
    let (mut head, mut files) = (Vec::new(), Files::new());
    let mut current = &mut head;
    for line in input.split_inclusive(|byte| *byte == b'\n') {
        match name_in(line) {
            Some(name) => current = files.entry(name.into()).or_default(),
            None => current.extend(line),
        }
    }
    (head, files)
}

pub(crate) fn pack(files: &Files) -> Vec<u8> {
    let parts = files.iter().map(|(name, text)| [b"-- ", name.as_bytes(), b" --\n", text, b"\n"]);
    parts.flat_map(|parts| parts.concat()).collect()
}

fn name_in(line: &[u8]) -> Option<&str> {
    let name = str::from_utf8(line.strip_prefix(b"-- ")?.strip_suffix(b" --\n")?).ok()?;
    name.split('/').all(|part| !["", ".", ".."].contains(&part)).then_some(name)
}
