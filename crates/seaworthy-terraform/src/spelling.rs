//! Writing Terraform: strings, keys, and the layout of `terraform fmt`.

use std::fmt::Write;

use unicode_segmentation::UnicodeSegmentation;

const KEYWORDS: [&str; 6] = ["false", "for", "if", "in", "null", "true"];

/// Text in quotes, in which nothing is interpolated and which stays on its line.
pub fn quoted(text: &str) -> String {
    let mut literal = String::from('"');
    let mut letters = text.chars().peekable();
    let mut previous = None;
    while let Some(letter) = letters.next() {
        let opens = letters.peek() == Some(&'{');
        match letter {
            '"' => literal.push_str("\\\""),
            '\\' => literal.push_str("\\\\"),
            '\n' => literal.push_str("\\n"),
            '\t' => literal.push_str("\\t"),
            // Parsers disagree on a run of these marks before a brace, and not on its code.
            '$' | '%' if opens && matches!(previous, Some('$' | '%')) => {
                literal.push(letter);
                letters.next();
                literal.push_str("\\u007b");
            }
            '$' | '%' if opens => literal.extend([letter, letter]),
            _ if is_invisible(letter) => {
                let _ = write!(literal, "\\u{:04x}", u32::from(letter));
            }
            _ => literal.push(letter),
        }
        previous = Some(letter);
    }
    literal + "\""
}

fn is_invisible(letter: char) -> bool {
    letter.is_control()
        || matches!(letter, '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

pub fn key(name: &str) -> String {
    let is_identifier = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter));
    if is_identifier && !KEYWORDS.contains(&name) { name.into() } else { quoted(name) }
}

/// How providers spell a name of an API: `hostPID` is `host_pid`.
pub fn snake_case(name: &str) -> String {
    let (mut spelled, mut follows_a_capital) = (String::new(), true);
    for letter in name.chars() {
        if letter.is_ascii_uppercase() && !follows_a_capital {
            spelled.push('_');
        }
        follows_a_capital = letter.is_ascii_uppercase();
        spelled.push(letter.to_ascii_lowercase());
    }
    spelled
}

/// Lines up the equals signs of neighbouring lines. Every line keeps its number and its ending.
pub fn aligned(text: &str) -> String {
    aligned_runs(text).into_iter().flatten().collect()
}

/// The lines of [`aligned`], with those together that share a column.
pub fn aligned_runs(text: &str) -> Vec<Vec<String>> {
    let mut heredoc = None;
    let lines = text.split_inclusive('\n').map(|line| {
        if let Some(end) = heredoc {
            heredoc = (line.trim() != end).then_some(end);
            return (line, None);
        }
        heredoc = heredoc_end(line);
        (line, halves(line))
    });
    let lines: Vec<_> = lines.collect();
    let width = |name: &str| name.graphemes(true).count();
    let runs = lines.chunk_by(|(_, first), (_, second)| first.is_some() && second.is_some());
    let runs = runs.map(|run| {
        let widest = run.iter().filter_map(|(_, halves)| Some(width(halves.as_ref()?.0))).max();
        let padded = run.iter().map(|(line, halves)| match halves.zip(widest) {
            Some(((name, value), widest)) => {
                format!("{name}{} = {value}", " ".repeat(widest - width(name)))
            }
            None => (*line).to_owned(),
        });
        padded.collect()
    });
    runs.collect()
}

/// The word that ends the heredoc which a line opens.
pub fn heredoc_end(line: &str) -> Option<&str> {
    let word = line.rsplit_once("<<")?.1.trim_start_matches('-').trim_end();
    let is_word = word.chars().all(|own| own.is_alphanumeric() || "_-".contains(own));
    (is_word && !word.is_empty()).then_some(word)
}

/// The two sides of an assignment that ends on its line. One that opens a bracket is not aligned.
fn halves(line: &str) -> Option<(&str, &str)> {
    let is_a_comment = |at: usize| ["#", "//", "/*"].iter().any(|own| line[at..].starts_with(own));
    let mut code = outside_quotes(line).take_while(|(at, _)| !is_a_comment(*at));
    let (at, _) = code.find(|(at, _)| line[*at..].starts_with(" = "))?;
    let depth: i32 = code
        .map(|(_, letter)| i32::from("([{".contains(letter)) - i32::from(")]}".contains(letter)))
        .sum();
    (depth == 0).then(|| (line[..at].trim_end(), &line[at + " = ".len()..]))
}

/// The characters of a line that are in no string, with their offsets.
pub fn outside_quotes(line: &str) -> impl Iterator<Item = (usize, char)> {
    let (mut quoted, mut escaped) = (false, false);
    line.char_indices().filter(move |(_, letter)| {
        quoted ^= *letter == '"' && !escaped;
        escaped = *letter == '\\' && !escaped;
        !quoted
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_leave_its_quotes() {
        assert_eq!(quoted("${a} %{b} \"c\"\n\\ $5"), r#""$${a} %%{b} \"c\"\n\\ $5""#);
        assert_eq!(quoted("$${a}\u{1b}"), r#""$$\u007ba}\u001b""#);
    }

    #[test]
    fn a_comment_or_an_open_bracket_ends_a_run_of_equals_signs() {
        let text =
            "a = 1\nlong = \"{ = \"\nmap = {\n  \"x = y\" = []\n  z = 2\n}\n# b = 1\nc = 3\n";
        let expected = "a    = 1\nlong = \"{ = \"\nmap = {\n  \"x = y\" = []\n  z       = 2\n}\n# b = 1\nc = 3\n";
        assert_eq!(aligned(text), expected);
    }

    #[test]
    fn heredocs_and_line_ends_stay() {
        let text = "a = 1 # (\r\nlong = <<X\r\nb = 1\r\ncc = 2\r\nX\r\n";
        assert_eq!(aligned(text), text.replace("a =", "a    ="));
    }
}
