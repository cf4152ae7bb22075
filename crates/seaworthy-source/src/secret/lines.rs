//! What is written like a secret within one line.

use std::ops::Range;

use super::names_a_secret;

pub const MASK: &str = "[redacted]";
const BEFORE_AN_OPTION: [char; 5] = [' ', '"', '\'', '[', ','];

/// In no order, and they may overlap.
pub fn secrets_in(line: &str) -> impl Iterator<Item = Range<usize>> {
    assigned_secrets(line)
        .chain(secret_options(line))
        .chain(encoded_user_data(line))
        .chain(credentials_in_urls(line))
        .chain(marked_sensitive(line))
}

/// A text with each line cut off at its first secret; nothing when it has none.
pub fn masked(text: &str) -> Option<String> {
    let lines = text.split('\n').map(|line| {
        let secrets = secrets_in(line).filter(|own| !own.is_empty());
        secrets.map(|own| own.start).min().map_or(line.into(), |at| [&line[..at], MASK].concat())
    });
    Some(lines.collect::<Vec<String>>().join("\n")).filter(|own| own != text)
}

/// What follows `password =` or `"secret":`: a quoted string, or else the rest of the line.
fn assigned_secrets(line: &str) -> impl Iterator<Item = Range<usize>> {
    line.match_indices(['=', ':']).filter_map(|(at, _)| {
        let key = line[..at].trim_end().trim_end_matches(['"', '\'']);
        let name = key
            .rsplit(|character: char| !character.is_alphanumeric() && !"_-".contains(character))
            .next()?;
        let is_part_of_an_arn = key.strip_suffix(name)?.ends_with(':') && key.contains("arn:");
        let value =
            (names_a_secret(name) && !is_part_of_an_arn).then(|| line[at + 1..].trim_start())?;
        let ends_at_once = |word: &&str| {
            value.strip_prefix(*word).is_some_and(|rest| rest.starts_with([',', '}']))
        };
        if ["null", "true", "false", "[]"].iter().any(ends_at_once) {
            return None;
        }
        let start = line.len() - value.len();
        let simple = |inside: &&str| !inside.contains(['\\', '{']);
        let quoted = value
            .strip_prefix('"')
            .and_then(|rest| rest.split_once('"'))
            .map(|(inside, _)| inside)
            .filter(simple);
        Some(start..quoted.map_or(line.len(), |inside| start + inside.len() + 2))
    })
}

/// The rest of the line after an option such as `--token`, or one that takes registry logins.
fn secret_options(line: &str) -> Option<Range<usize>> {
    let mut dashes =
        line.match_indices('-').filter(|(at, _)| line[..*at].ends_with(BEFORE_AN_OPTION));
    dashes.find_map(|(at, _)| {
        let (option, value) = line[at..].split_once([' ', ','])?;
        let option = option.trim_end_matches(['"', '\'']);
        let is_secret = !option.contains(['=', ':'])
            && (names_a_secret(option) || option == "--docker-config-json");
        is_secret.then(|| line.len() - value.len()..line.len())
    })
}

/// One line of Base64, as in a plan, is the whole script with all its secrets.
fn encoded_user_data(line: &str) -> impl Iterator<Item = Range<usize>> {
    line.match_indices("user_data").filter_map(|(at, key)| {
        let rest = line[at + key.len()..].trim_start_matches("_base64").trim_start_matches('"');
        let value = rest.trim_start().strip_prefix(['=', ':'])?.trim_start().strip_prefix('"')?;
        let length =
            value.find(|own: char| !own.is_ascii_alphanumeric() && !"+/=".contains(own))?;
        let start = line.len() - value.len();
        value[length..].starts_with(['"', '\\']).then_some(start..start + value.find('"')?)
    })
}

fn marked_sensitive(line: &str) -> Option<Range<usize>> {
    let calls = line.match_indices("sensitive(\"").filter(|(at, _)| !line[..*at].ends_with("non"));
    calls.map(|(at, call)| at + call.len() - 1..line.len()).next()
}

fn credentials_in_urls(line: &str) -> impl Iterator<Item = Range<usize>> {
    line.match_indices("://").filter_map(|(at, _)| {
        let authority = line[at + 3..].split(['/', '"', ' ']).next()?;
        Some(at + 3..at + 3 + authority.rfind('@')?)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_told_by_what_stands_before_it() {
        for line in [
            "password: hunter2",
            "run --token hunter2",
            r#"args: ["--password", "hunter2"]"#,
            "postgres://me:hunter2@db/shop",
        ] {
            assert!(masked(line).is_some_and(|own| !own.contains("hunter2")), "{line}");
        }
        assert_eq!(masked("arn:aws:secretsmanager:eu-west-1:1:secret:shop"), None);
    }
}
