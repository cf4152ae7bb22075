/// Five groups of hexadecimal digits, as Azure and AWS write them.
pub fn is_guid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && text.chars().all(|own| own == '-' || own.is_ascii_hexdigit())
}
