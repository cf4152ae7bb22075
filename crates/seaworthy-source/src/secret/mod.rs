//! Guesses at what is a secret, where nothing marks it as one.

mod blocks;
mod lines;
mod names;

pub use blocks::{is_secret_option, lines_of_secrets, opens_a_secret};
pub use lines::secrets_in;
pub use names::names_a_secret;

pub const MASK: &str = "[redacted]";

/// A text without what looks like secrets; nothing when it has none.
pub fn masked(text: &str) -> Option<String> {
    let lines: Vec<_> = text.split('\n').collect();
    let shown = lines.iter().zip(lines_of_secrets(&lines)).map(|(line, is_hidden)| {
        if is_hidden { masked_whole(line) } else { masked_in_parts(line) }
    });
    Some(shown.collect::<Vec<_>>().join("\n")).filter(|own| own != text)
}

/// Nothing is left of the line but its indentation.
pub fn masked_whole(line: &str) -> String {
    [&line[..blocks::indent(line)], MASK].concat()
}

fn masked_in_parts(line: &str) -> String {
    let mut secrets: Vec<_> = secrets_in(line).filter(|own| !own.is_empty()).collect();
    secrets.sort_by_key(|own| own.start);
    let (mut shown, mut done) = (String::new(), 0);
    for secret in secrets {
        if let Some(before) = line.get(done..secret.start) {
            shown.extend([before, MASK]);
        }
        done = done.max(secret.end);
    }
    shown + &line[done..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_told_by_what_stands_before_it() {
        for text in [
            "password: hunter2",
            "password: |\n  # hunter2\n  hunter2",
            "--token hunter2",
            "x-api-token:hunter2",
            r#"args: ["--password", "hunter2"]"#,
            r#"[{"name":"a","value":"b"},{"name":"DB_PASSWORD","value":"hunter2"}]"#,
            "postgres://me:hunter2@db/shop",
            "https://hunter2@example.com/a.git",
            "-----BEGIN PRIVATE KEY-----\nhunter2",
        ] {
            assert!(masked(text).is_some_and(|own| !own.contains("hunter2")), "{text}");
        }
    }

    #[test]
    fn names_and_addresses_are_none() {
        for text in [
            "arn:aws:secretsmanager:eu-west-1:1:secret:shop",
            "system:serviceaccount:external-secrets:shop",
            "ghcr.io/external-secrets/external-secrets:v0.9.1",
            "git::ssh://git@example.com/a.git",
            "automountServiceAccountToken: false",
            "kind: ConfigMap\ndata:\n  a: b",
        ] {
            assert_eq!(masked(text), None);
        }
    }
}
