//! Takes secrets out of a line of source.

use std::ops::Range;

use seaworthy_source::{MASK, SourceFile, names_a_secret, secrets_in};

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
        let guessed = secrets_in(written).chain(values_of_secret_names(file, line.clone()));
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
