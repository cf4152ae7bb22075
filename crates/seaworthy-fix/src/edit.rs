//! Replacements in the decoded text of files. None of them loses a comment.

use std::ops::Range;

use seaworthy_source::{SourceFile, Span};
use seaworthy_terraform::spelling::outside_quotes;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Edit {
    pub(crate) span: Span,
    /// Its lines end with `\n`, whatever the file's do.
    pub(crate) text: String,
    /// It adds, renames or removes an argument, beside which others may be lined up.
    pub(crate) disturbs_columns: bool,
}

impl Edit {
    /// For a range in which there can be no comment.
    pub(crate) fn replace(file: &SourceFile, range: Range<usize>, text: impl Into<String>) -> Self {
        Self { span: file.span(range), text: text.into(), disturbs_columns: false }
    }

    pub(crate) fn insert(file: &SourceFile, offset: usize, text: impl Into<String>) -> Self {
        Self::replace(file, offset..offset, text)
    }

    /// The comments in the range move above its line.
    pub(crate) fn rewrite(file: &SourceFile, range: Range<usize>, new: String) -> Vec<Self> {
        let text = file.text();
        let indent = indentation(text, range.start);
        let above = comments(file, range.clone()).map(|own| [indent, own, "\n"].concat());
        let above = Self::insert(file, line_start(text, range.start), above.collect::<String>());
        let above = Some(above).filter(|own| !own.text.is_empty());
        above.into_iter().chain([Self::replace(file, range, new)]).collect()
    }

    /// Takes the whole lines when the range has them to itself, and a blank line that is then one
    /// too many. Its comments stay, on lines of their own.
    pub(crate) fn delete(file: &SourceFile, range: Range<usize>) -> Vec<Self> {
        let text = file.text();
        let (start, end) = (line_start(text, range.start), line_end(text, range.end));
        let rest = text[range.end..end].trim_start();
        let after = rest.strip_prefix(',').unwrap_or(rest).trim_start();
        let is_alone = start > 0 && text[start..range.start].trim().is_empty();
        if !is_alone || !(after.is_empty() || opens_a_comment(file, after)) {
            return Self::rewrite(file, range.start..end - after.len(), String::new());
        }
        let kept: Vec<_> = comments(file, range.start..end).collect();
        let kept = on_new_lines(indentation(text, start), &kept.join("\n"));
        // It starts at the end of the line above, so that what is added there or below still fits.
        let end_above = |start: usize| line_end(text, line_start(text, start - 1));
        let (above, below) = (line_start(text, start - 1), text[end..].lines().nth(1));
        let closes =
            below.map(str::trim).is_none_or(|line| line.is_empty() || line.starts_with('}'));
        let is_spare =
            kept.is_empty() && closes && above > 0 && text[above..start].trim().is_empty();
        vec![Self::replace(file, end_above(if is_spare { above } else { start })..end, kept)]
    }

    pub(crate) fn among_arguments(self) -> Self {
        Self { disturbs_columns: true, ..self }
    }
}

pub(crate) fn is_terraform(file: &SourceFile) -> bool {
    let extension = file.path().extension().unwrap_or_default();
    ["tf", "tofu", "tfvars"].iter().any(|own| extension == *own)
}

fn opens_a_comment(file: &SourceFile, text: &str) -> bool {
    let is_closed = || text.starts_with("/*") && text.trim_end().ends_with("*/");
    text.starts_with('#') || (is_terraform(file) && (text.starts_with("//") || is_closed()))
}

/// Where the comment of a line starts.
pub(crate) fn comment_in(file: &SourceFile, line: &str) -> Option<usize> {
    outside_quotes(line).map(|(at, _)| at).find(|at| {
        let may_start = is_terraform(file) || *at == 0 || line[..*at].ends_with([' ', '\t']);
        may_start && opens_a_comment(file, &line[*at..])
    })
}

fn comments(file: &SourceFile, range: Range<usize>) -> impl Iterator<Item = &str> {
    file.text()[range].lines().filter_map(|line| Some(line[comment_in(file, line)?..].trim_end()))
}

pub(crate) fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |found| found + 1)
}

/// Before the line's ending.
pub(crate) fn line_end(text: &str, offset: usize) -> usize {
    offset + text[offset..].lines().next().map_or(0, str::len)
}

/// The blanks at the start of the line that has an offset.
pub(crate) fn indentation(text: &str, offset: usize) -> &str {
    let line = &text[line_start(text, offset)..];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// Each line on a new line, behind `indent`.
pub(crate) fn on_new_lines(indent: &str, lines: &str) -> String {
    let indented =
        |line: &str| if line.is_empty() { "\n".into() } else { format!("\n{indent}{line}") };
    lines.lines().map(indented).collect()
}
