//! Where the YAML parser of Kubernetes' tools reads something else than ours.

use granit_parser::Event;

use super::yaml_events;

/// Whether a text has what only YAML 1.1 gives a meaning: a further kind of line break, which ends
/// a comment, or a tag such as `!!binary`, which changes a string.
pub fn depends_on_dialect(text: &str) -> bool {
    let mut events = yaml_events(text).map_while(Result::ok);
    text.contains(['\u{85}', '\u{2028}', '\u{2029}'])
        || events.any(
            |(event, _)| matches!(event, Event::Scalar(.., Some(tag)) if !is_plain(tag.suffix())),
        )
}

fn is_plain(tag: &str) -> bool {
    matches!(tag, "bool" | "float" | "int" | "null" | "str")
}
