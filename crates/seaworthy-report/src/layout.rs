//! Plain text in paragraphs and columns. It may come from the input, and is made printable here.

use crate::printable;

pub(crate) fn paragraph(lines: &[String]) -> String {
    lines.iter().map(|line| printable(line.trim_end()) + "\n").collect()
}

/// A blank line stands between them, and an empty one is left out.
pub(crate) fn paragraphs(all: impl IntoIterator<Item = Vec<String>>) -> String {
    let all = all.into_iter().filter(|lines| !lines.is_empty());
    all.map(|lines| paragraph(&lines)).collect::<Vec<_>>().join("\n")
}

/// Each column is as wide as its widest cell.
pub(crate) fn table<const N: usize>(indent: &str, rows: &[[impl AsRef<str>; N]]) -> Vec<String> {
    let rows: Vec<_> =
        rows.iter().map(|row| row.each_ref().map(|cell| printable(cell.as_ref()))).collect();
    let widths: [_; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or_default()
    });
    let lines = rows.iter().map(|row| {
        let cells = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}"));
        format!("{indent}{}", cells.collect::<Vec<_>>().join("  "))
    });
    lines.collect()
}

/// Breaks a text between words. A word that is longer than a line gets one of its own.
pub(crate) fn wrapped(text: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut().filter(|line| line.chars().count() + word.chars().count() < width) {
            Some(line) => line.extend([" ", word]),
            None => lines.push(word.into()),
        }
    }
    lines
}
