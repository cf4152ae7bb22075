//! `# seaworthy: ignore[RULE] reason`, and the lines that it is about.

use seaworthy_source::{Problem, SourceFile, Span};
use seaworthy_terraform::spelling::{heredoc_end, outside_quotes};

const MARKER: &str = "seaworthy:";

pub(super) struct Comment {
    pub(super) rules: Vec<String>,
    pub(super) span: Span,
    pub(super) lines: Span,
}

pub(super) fn find(file: &SourceFile) -> impl Iterator<Item = Result<Comment, Problem>> {
    file.text().match_indices(MARKER).filter_map(|(offset, _)| at(file, offset))
}

fn at(file: &SourceFile, offset: usize) -> Option<Result<Comment, Problem>> {
    let number = file.position(offset).line;
    let line = file.line(number);
    let before = file.text()[line.start..offset].trim_end();
    let code = ["#", "//", "/*"].iter().find_map(|opener| before.strip_suffix(opener))?;
    if outside_quotes(before).last().is_none_or(|(at, _)| at + 1 < before.len()) {
        return None;
    }
    let list = file.text()[offset + MARKER.len()..line.end].trim_start().strip_prefix("ignore")?;
    let span = file.span(offset..line.end);
    let names = list.trim_start().strip_prefix('[').and_then(|list| list.split_once(']'));
    let names = names.into_iter().flat_map(|(names, _)| names.split(',')).map(str::trim);
    let rules: Vec<_> = names.filter(|name| !name.is_empty()).map(str::to_owned).collect();
    if rules.is_empty() {
        let form = "an ignore names its rules, as in `seaworthy: ignore[RULE] reason`";
        return Some(Err(Problem::at(span, form)));
    }
    let stands_alone = code.trim_matches([' ', '\t', '#', '/']).is_empty();
    let mut following = code_lines(file, number + 1).filter(|_| stands_alone);
    // At the top of a file, it may stand before the line that opens the first document.
    let is_at_the_top = !file.text()[..line.start].lines().any(is_code);
    let first = following.find(|(_, text)| !(is_at_the_top && text.starts_with("---")));
    let first = first.map_or(number, |(number, _)| number);
    let last = if stands_alone && opens_a_document(file, first) {
        let lines = code_lines(file, first).take_while(|(_, text)| !text.starts_with("---"));
        lines.last().map_or(first, |(number, _)| number)
    } else {
        end_of_block(file, first)
    };
    let lines = file.span(file.line(first).start..file.line(last).end);
    Some(Ok(Comment { rules, span, lines }))
}

/// The lines from a number on that are neither blank nor comments.
fn code_lines(file: &SourceFile, first: usize) -> impl Iterator<Item = (usize, &str)> {
    let lines = (first..).zip(file.text()[file.line(first).start..].lines());
    lines.filter(|(_, text)| is_code(text))
}

fn is_code(line: &str) -> bool {
    let line = line.trim_start();
    !line.is_empty() && !["#", "//", "/*"].iter().any(|opener| line.starts_with(opener))
}

/// Whether a line has the first key of a YAML document.
fn opens_a_document(file: &SourceFile, number: usize) -> bool {
    let text = |number| &file.text()[file.line(number)];
    let previous = (1..number).rev().map(text).find(|line| is_code(line));
    let key = text(number).split_once(':').map(|(key, _)| key);
    key.is_some_and(|key| key.chars().all(char::is_alphanumeric))
        && previous.is_none_or(|line| line.starts_with("---"))
}

/// A block is what is indented under a line. A heredoc need not be, nor need a YAML list.
fn end_of_block(file: &SourceFile, first: usize) -> usize {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let opening = &file.text()[file.line(first)];
    let is_item = |line: &str| line.trim_start().starts_with("- ");
    let mut heredoc = heredoc_end(opening);
    let inside = code_lines(file, first + 1).take_while(|(_, line)| {
        if let Some(end) = heredoc {
            heredoc = (line.trim() != end).then_some(end);
            return true;
        }
        heredoc = heredoc_end(line);
        indent(line) > indent(opening)
            || (indent(line) == indent(opening) && is_item(line) && !is_item(opening))
    });
    inside.last().map_or(first, |(number, _)| number)
}

#[cfg(test)]
mod tests {
    use seaworthy_source::Sources;

    use super::*;

    fn covered(text: &str) -> String {
        let file = Sources::new("").add_text("", text.replace('@', "seaworthy: ignore[a]"));
        let lines = find(&file).next().unwrap().unwrap().lines.range();
        file.text()[lines].replace("seaworthy: ignore[a]", "@")
    }

    #[test]
    fn a_comment_after_code_is_about_its_own_line() {
        assert_eq!(covered("a = 1 # @ why\nb = 2\n"), "a = 1 # @ why");
        assert_eq!(covered("a { // @\r\n  b = 2\r\n}\r\nc = 3"), "a { // @\r\n  b = 2");
    }

    #[test]
    fn a_comment_alone_is_about_the_next_line_and_its_block() {
        assert_eq!(covered("# @\n# more\n\na {\n  b = 1\n}\nc {\n}"), "a {\n  b = 1");
        assert_eq!(
            covered("# @\na {\n  b = <<X\nc\nX\n  d = 1\n}"),
            "a {\n  b = <<X\nc\nX\n  d = 1"
        );
        assert_eq!(covered("k: 1\n# @\na:\n- b\n- c\nd: 1\n"), "a:\n- b\n- c");
        assert_eq!(covered("a:\n# @\n- b: 1\n  c: 2\n- d\n"), "- b: 1\n  c: 2");
    }

    #[test]
    fn a_comment_that_opens_a_document_is_about_all_of_it() {
        assert_eq!(covered("a: 1\n---\n# @\nb: 1\nc: 2\n---\nd: 1"), "b: 1\nc: 2");
        assert_eq!(covered("# @\n---\nb: 1\nc: 2\n---\nd: 1"), "b: 1\nc: 2");
    }

    #[test]
    fn words_in_a_string_are_no_comment() {
        let file = Sources::new("").add_text("", "a = \"write # seaworthy: ignore[a]\"");
        assert_eq!(find(&file).count(), 0);
    }
}
