//! What is written like a secret within one line.

use std::ops::Range;

use super::names_a_secret;

const MAX_OPTION_BYTES: usize = 64;
const BEFORE_AN_OPTION: [char; 5] = [' ', '"', '\'', '[', ','];

/// In no order, and they may overlap.
pub fn secrets_in(line: &str) -> impl Iterator<Item = Range<usize>> {
    assigned_secrets(line)
        .chain(secret_options(line))
        .chain(encoded_user_data(line))
        .chain(credentials_in_urls(line))
        .chain(marked_sensitive(line))
}

/// What follows `password =` or `"secret":`: a quoted string, or else the rest of the line.
fn assigned_secrets(line: &str) -> impl Iterator<Item = Range<usize>> {
    line.match_indices(['=', ':']).filter_map(|(at, _)| {
        let key = line[..at].trim_end().trim_end_matches(['"', '\'']);
        let name = key
            .rsplit(|character: char| !character.is_alphanumeric() && !"_-".contains(character))
            .next()?;
        // A long name has colons within it, as an ARN or an image with its tag does.
        let is_within_a_word = line[at..].starts_with(':')
            && line[..at].strip_suffix(name).is_some_and(|before| before.ends_with([':', '/']))
            && line[at + 1..].starts_with(|own: char| !own.is_whitespace() && !"\"'".contains(own));
        let value =
            (!is_within_a_word && names_a_secret(name)).then(|| line[at + 1..].trim_start())?;
        let ends_at_once = |word: &&str| {
            value
                .strip_prefix(*word)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with([',', '}']))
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
    let starts_a_word = |at: &usize| *at == 0 || line[..*at].ends_with(BEFORE_AN_OPTION);
    line.match_indices('-').map(|(at, _)| at).filter(starts_a_word).find_map(|at| {
        let length =
            line[at..].bytes().take(MAX_OPTION_BYTES).position(|own| b" ,".contains(&own))?;
        let (option, value) = (&line[at..at + length], &line[at + length + 1..]);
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
        let (user, _) = authority.rsplit_once('@')?;
        // Only over HTTP does a token stand in the place of a name.
        let is_secret = user.contains(':') || line[..at].trim_end_matches('s').ends_with("http");
        is_secret.then(|| at + 3..at + 3 + user.len())
    })
}
