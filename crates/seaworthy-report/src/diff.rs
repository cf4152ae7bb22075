//! A unified diff that shows no secret and no control character.

use seaworthy_source::{SourceFile, lines_of_secrets, masked_whole, opens_a_secret};
use seaworthy_terraform::spelling::heredoc_end;
use similar::{ChangeTag, TextDiff};

use crate::printable;
use crate::text::Redacted;

/// `patch` takes it, unless one of its lines had to be masked.
pub fn render(name: &str, old: &SourceFile, new: &SourceFile) -> String {
    let name = printable(name);
    // `patch` needs a tab to find the end of a name with spaces.
    let end = if name.contains(' ') { "\t" } else { "" };
    let mut shown = format!("--- a/{name}{end}\n+++ b/{name}{end}\n");
    let [before, after] =
        [old, new].map(|file| file.text().split_inclusive('\n').collect::<Vec<_>>());
    // A diff has lines that no finding is about, and only those around them tell what they hold.
    let [hidden_before, hidden_after] = [&before, &after].map(|lines| lines_of_secrets(lines));
    let diff = TextDiff::from_slices(&before, &after);
    for hunk in diff.unified_diff().iter_hunks() {
        shown.extend([hunk.header().to_string(), "\n".into()]);
        for change in hunk.iter_changes() {
            let (file, lines, hidden, index) = match change.tag() {
                ChangeTag::Insert => (new, &after, &hidden_after, change.new_index()),
                _ => (old, &before, &hidden_before, change.old_index()),
            };
            shown.push_str(&change.tag().to_string());
            shown.extend(index.map(|index| line(file, lines, index, hidden[index])));
        }
    }
    shown
}

fn line(file: &SourceFile, lines: &[&str], index: usize, is_hidden: bool) -> String {
    let (whole, range) = (lines[index], file.line(index + 1));
    let ending = match &whole[range.len()..] {
        ending if ending.ends_with('\n') => ending,
        _ => "\n\\ No newline at end of file\n",
    };
    let is_in_a_secret = || open_heredoc(&lines[..index]).is_some_and(opens_a_secret);
    if is_hidden || (!whole.trim().is_empty() && is_in_a_secret()) {
        return masked_whole(whole) + ending;
    }
    let between_tabs: Vec<_> = Redacted::of(file, range).text.split('\t').map(printable).collect();
    between_tabs.join("\t") + ending
}

fn open_heredoc<'a>(lines: &[&'a str]) -> Option<&'a str> {
    lines.iter().fold(None, |open, line| match open {
        Some(opening) if heredoc_end(opening) != Some(line.trim()) => Some(opening),
        Some(_) => None,
        None => heredoc_end(line).map(|_| *line),
    })
}

#[cfg(test)]
mod tests {
    use seaworthy_source::{MASK, Sources};

    use super::*;

    #[test]
    fn a_secret_on_a_line_of_its_own_is_masked() {
        for context in [
            "env:\n- name: DB_PASSWORD\n  value: hunter2\n",
            "env: [{name: DB_PASSWORD, value: hunter2}]\n",
            "- name: DB_PASSWORD\n  # rotated\n  value: >-\n    hunter2\n",
            "args:\n- --password\n- hunter2\n",
            "kind: Secret\nstringData:\n  a: |\n    hunter2\n",
            "variable \"db_password\" {\n  default = \"hunter2\"\n}\n",
            "client_key = <<X\nhunter2\nX\n",
            "a = <<X\n-----BEGIN RSA PRIVATE KEY-----\nhunter2\n",
        ] {
            let file = |last| Sources::new("").add_text("a", format!("{context}{last}\n"));
            let diff = render("a", &file("old"), &file("new"));
            assert!(diff.contains(MASK) && !diff.contains("hunter2"), "{diff}");
        }
    }
}
