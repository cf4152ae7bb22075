//! A unified diff that shows no secret and no control character.

use seaworthy_source::{MASK, SourceFile, names_a_secret};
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
    let diff = TextDiff::from_slices(&before, &after);
    for hunk in diff.unified_diff().iter_hunks() {
        shown.extend([hunk.header().to_string(), "\n".into()]);
        for change in hunk.iter_changes() {
            let (file, lines, index) = match change.tag() {
                ChangeTag::Insert => (new, &after, change.new_index()),
                _ => (old, &before, change.old_index()),
            };
            shown.push_str(&change.tag().to_string());
            shown.extend(index.map(|index| line(file, lines, index)));
        }
    }
    shown
}

fn line(file: &SourceFile, lines: &[&str], index: usize) -> String {
    let (whole, range) = (lines[index], file.line(index + 1));
    let ending = match &whole[range.len()..] {
        ending if ending.ends_with('\n') => ending,
        _ => "\n\\ No newline at end of file\n",
    };
    if !whole.trim().is_empty() && belongs_to_a_secret(lines, index) {
        return [&whole[..indent(whole)], MASK, ending].concat();
    }
    let between_tabs: Vec<_> = Redacted::of(file, range).text.split('\t').map(printable).collect();
    between_tabs.join("\t") + ending
}

/// A diff has lines that no finding is about, and only those around them tell what they hold.
fn belongs_to_a_secret(lines: &[&str], index: usize) -> bool {
    let above = &lines[..index];
    if is_value_of_a_secret(lines, index)
        || above.iter().rfind(|own| has_content(own)).is_some_and(|own| is_secret_option(own))
    {
        return true;
    }
    let mut depth = indent(lines[index]);
    let mut holders = above.iter().enumerate().rev().filter(|(_, line)| {
        let holds = has_content(line) && indent(line) < depth;
        depth = if holds { indent(line) } else { depth };
        holds
    });
    let last_armour = above.iter().rfind(|line| line.contains("-----"));
    holders.any(|(at, line)| opens_a_secret(line) || is_value_of_a_secret(lines, at))
        || open_heredoc(above).is_some_and(opens_a_secret)
        || last_armour.is_some_and(|line| line.contains("BEGIN") && line.contains("PRIVATE KEY"))
}

fn has_content(line: &str) -> bool {
    !line.trim().is_empty() && !line.trim_start().starts_with('#')
}

/// The `value` beside a `name` that is a secret's.
fn is_value_of_a_secret(lines: &[&str], index: usize) -> bool {
    let has_a_secret_name = |line: &&str| {
        let mut after_name = words(line).skip_while(|word| *word != "name").skip(1);
        after_name.next().is_some_and(names_a_secret)
    };
    let above = lines[..index].iter().rfind(|own| has_content(own));
    let below = lines[index + 1..].iter().find(|own| has_content(own));
    words(lines[index]).any(|word| word == "value")
        && [above, lines.get(index), below].into_iter().flatten().any(has_a_secret_name)
}

/// An item such as `--password` in a list of arguments, whose value is the next.
fn is_secret_option(line: &str) -> bool {
    let last = words(line).last();
    last.is_some_and(|word| word.starts_with('-') && names_a_secret(word))
}

fn opens_a_secret(line: &str) -> bool {
    let (head, _) = line.split_once(['=', ':', '{']).unwrap_or_default();
    words(head)
        .last()
        .is_some_and(|key| names_a_secret(key) || ["data", "stringData"].contains(&key))
}

fn open_heredoc<'a>(lines: &[&'a str]) -> Option<&'a str> {
    lines.iter().fold(None, |open, line| match open {
        Some(opening) if heredoc_end(opening) != Some(line.trim()) => Some(opening),
        Some(_) => None,
        None => heredoc_end(line).map(|_| *line),
    })
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|own: char| !own.is_alphanumeric() && !"_-.".contains(own))
        .filter(|own| !own.is_empty())
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

#[cfg(test)]
mod tests {
    use seaworthy_source::Sources;

    use super::*;

    #[test]
    fn a_secret_on_a_line_of_its_own_is_masked() {
        for context in [
            "env:\n- name: DB_PASSWORD\n  value: hunter2\n",
            "env: [{name: DB_PASSWORD, value: hunter2}]\n",
            "- name: DB_PASSWORD\n  # rotated\n  value: >-\n    hunter2\n",
            "args:\n- --password\n- hunter2\n",
            "stringData:\n  a: |\n    hunter2\n",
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
