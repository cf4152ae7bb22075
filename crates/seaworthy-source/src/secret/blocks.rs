//! Lines that hold a secret, as only the lines around them tell.

use super::names_a_secret;

/// For each line, whether all of it is to be hidden.
pub fn lines_of_secrets(lines: &[&str]) -> Vec<bool> {
    let may_be_a_secret = lines.iter().any(|line| line.to_ascii_lowercase().contains("secret"));
    let filled: Vec<_> = lines.iter().enumerate().filter(|(_, line)| has_content(line)).collect();
    let mut hidden = vec![false; lines.len()];
    // The indentation of the line that opened a secret.
    let mut opening = None;
    let mut is_in_a_key = false;
    let mut next = 0;
    for (at, line) in lines.iter().enumerate() {
        if filled.get(next).is_none_or(|(own, _)| *own != at) {
            let is_within = opening.is_some_and(|own| indent(line) > own);
            hidden[at] = is_within && !line.trim().is_empty();
            continue;
        }
        let neighbour = |index: Option<usize>| Some(*filled.get(index?)?.1);
        let [above, below] = [next.checked_sub(1), Some(next + 1)].map(neighbour);
        next += 1;
        let is_value = words(line).any(|word| word == "value")
            && [above, Some(line), below].into_iter().flatten().any(has_a_secret_name);
        opening = opening.filter(|own| indent(line) > *own);
        hidden[at] =
            opening.is_some() || is_value || is_in_a_key || above.is_some_and(is_secret_option);
        let holds_data = may_be_a_secret && matches!(key_of(line), Some("data" | "stringData"));
        if is_value || holds_data || opens_a_secret(line) {
            opening.get_or_insert(indent(line));
        }
        if line.contains("-----") {
            is_in_a_key = line.contains("BEGIN") && line.contains("PRIVATE KEY");
        }
    }
    hidden
}

/// Whether it gives a value to a secret's name.
pub fn opens_a_secret(line: &str) -> bool {
    key_of(line).is_some_and(names_a_secret)
}

/// An item such as `--password` in a list of arguments, whose value is the next.
pub fn is_secret_option(line: &str) -> bool {
    words(line).next_back().is_some_and(|word| word.starts_with('-') && names_a_secret(word))
}

fn key_of(line: &str) -> Option<&str> {
    words(line.split_once(['=', ':', '{'])?.0).next_back()
}

fn has_a_secret_name(line: &str) -> bool {
    words(line).zip(words(line).skip(1)).any(|(key, name)| key == "name" && names_a_secret(name))
}

fn has_content(line: &str) -> bool {
    !line.trim().is_empty() && !line.trim_start().starts_with('#')
}

fn words(line: &str) -> impl DoubleEndedIterator<Item = &str> {
    line.split(|own: char| !own.is_alphanumeric() && !"_-.".contains(own))
        .filter(|own| !own.is_empty())
}

pub(super) fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}
