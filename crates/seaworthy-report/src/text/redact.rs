//! Takes secrets out of a line of source.

use std::ops::Range;

use seaworthy_source::{SourceFile, names_a_secret};

pub(crate) const MASK: &str = "[redacted]";
/// How many bytes before a value its name is looked for.
const NEAR: usize = 200;

pub(crate) struct Redacted {
    pub(crate) text: String,
    line: Range<usize>,
    /// The stretches of the file that were replaced, in order and apart.
    hidden: Vec<Range<usize>>,
}

impl Redacted {
    /// Hides the values of sensitive variables, and whatever is written like a secret.
    pub(crate) fn of(file: &SourceFile, line: Range<usize>) -> Self {
        let written = &file.text()[line.clone()];
        let guessed = assigned_secrets(written)
            .chain(values_of_secret_names(file, line.clone()))
            .chain(secret_options(written))
            .chain(encoded_user_data(written))
            .chain(credentials_in_urls(written))
            .chain(marked_sensitive(written));
        let mut secrets = file.secrets();
        // A guess may run to the end of the line, which in a plan is the whole file.
        let guessed = guessed.map(|own| line.start + own.start..line.start + own.end);
        let unmarked: Vec<_> = guessed
            .filter(|own| !secrets.iter().any(|marked| marked.contains(&own.start)))
            .collect();
        secrets.extend(unmarked);
        secrets.sort_by_key(|secret| secret.start);
        let (mut text, mut hidden, mut done) = (String::new(), Vec::new(), line.start);
        for secret in secrets {
            let secret = secret.start.max(done)..secret.end.min(line.end);
            if let Some(before) = file.text().get(done..secret.start).filter(|_| !secret.is_empty())
            {
                text.extend([before, MASK]);
                done = file.text().ceil_char_boundary(secret.end);
                hidden.push(secret.start..done);
            }
        }
        text.push_str(&file.text()[done..line.end]);
        // The renderer shows the ASCII controls as symbols, and these have the length of `¿`.
        Self {
            text: text.replace(|character| matches!(character, '\u{80}'..='\u{9f}'), "¿"),
            line,
            hidden,
        }
    }

    /// Where an offset of the file is in the redacted text.
    pub(crate) fn place_of(&self, offset: usize) -> usize {
        let offset = offset.clamp(self.line.start, self.line.end);
        let before = self.hidden.iter().filter(|secret| secret.start < offset);
        let place = before.fold(offset - self.line.start, |place, secret| {
            place + MASK.len() - (secret.end.min(offset) - secret.start)
        });
        self.text.floor_char_boundary(place)
    }
}

/// What follows `password =` or `"secret":`: a quoted string, or else the rest of the line.
fn assigned_secrets(line: &str) -> impl Iterator<Item = Range<usize>> {
    line.match_indices(['=', ':']).filter_map(|(at, _)| {
        let key = line[..at].trim_end().trim_end_matches(['"', '\'']);
        let name = key
            .rsplit(|character: char| !character.is_alphanumeric() && !"_-".contains(character))
            .next()?;
        let value = names_a_secret(name).then(|| line[at + 1..].trim_start())?;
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

/// The rest of the line after a `value` whose `name`, on this line or the one above, is a secret's,
/// as in a container's `env` and a release's `set`.
fn values_of_secret_names(file: &SourceFile, line: Range<usize>) -> Option<Range<usize>> {
    let (text, written) = (file.text(), &file.text()[line.clone()]);
    written.match_indices("value").find_map(|(at, key)| {
        let value = after_key(&written[at + key.len()..])?;
        let above = file.line(file.position(line.start).line - 1).start;
        let before = &text[above
            .max(text.floor_char_boundary((line.start + at).saturating_sub(NEAR)))
            ..line.start + at];
        let name = after_key(before.rsplit_once("name")?.1)?.split([',', '\n']).next()?;
        names_a_secret(name).then(|| written.len() - value.len()..written.len())
    })
}

fn after_key(rest: &str) -> Option<&str> {
    Some(rest.trim_start_matches(['"', ' ']).strip_prefix(['=', ':'])?.trim_start())
}

/// The rest of the line after an option such as `--token`, or one that takes registry logins.
fn secret_options(line: &str) -> Option<Range<usize>> {
    line.match_indices(" -").find_map(|(at, _)| {
        let (option, value) = line[at + 1..].split_once(' ')?;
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
    use seaworthy_source::Sources;

    use super::*;

    #[test]
    fn secrets_vanish_and_what_follows_keeps_its_place() {
        let text = r#"{ "secret": "hunter2", url: "https://me:pw@host", marked: "abc", "range": "10.0.0.0/8" }"#;
        let file = Sources::new("/").add_text("a", text);
        file.mark_secret(text.find("abc").map(|at| at..at + 3).unwrap());
        let line = Redacted::of(&file, file.line(1));
        assert_eq!(
            line.text,
            r#"{ "secret": [redacted], url: "https://[redacted]@host", marked: "[redacted]", "range": "10.0.0.0/8" }"#
        );
        assert!(line.text[line.place_of(text.find("10.0").unwrap())..].starts_with("10.0.0.0/8"));
    }
}
