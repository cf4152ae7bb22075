use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock};

use crate::decode::decode;
use crate::{Encoding, FileId, Span, locked};

/// The decoded text of one input.
#[derive(Debug)]
pub struct SourceFile {
    id: FileId,
    path: PathBuf,
    text: String,
    encoding: Encoding,
    line_starts: OnceLock<Vec<usize>>,
    secrets: Mutex<BTreeSet<(usize, usize)>>,
    is_a_record: AtomicBool,
}

/// A line and a column in characters, both counted from one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl SourceFile {
    pub(crate) fn new(id: FileId, path: PathBuf, text: String, encoding: Encoding) -> Self {
        let (line_starts, secrets, is_a_record) = Default::default();
        Self { id, path, text, encoding, line_starts, secrets, is_a_record }
    }

    /// A text that is only to be parsed. Its spans must not reach a report.
    pub fn detached(text: impl Into<String>) -> Self {
        Self::new(FileId(0), PathBuf::new(), text.into(), Encoding::Utf8)
    }

    /// The same for bytes, in any encoding that a file may have.
    pub fn decoded(bytes: &[u8]) -> Option<Self> {
        decode(bytes.into()).ok().map(|(text, _)| Self::detached(text))
    }

    pub fn id(&self) -> FileId {
        self.id
    }

    /// Absolute for a file on disk; a label such as `<stdin>` for any other text.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        Span::new(self.id, range)
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.line_starts().partition_point(|start| *start <= offset);
        let start = self.line_starts()[line - 1];
        Position { line, column: self.text[start..offset].chars().count() + 1 }
    }

    /// A line, counted from one, without its ending.
    pub fn line(&self, number: usize) -> Range<usize> {
        let start =
            self.line_starts().get(number.saturating_sub(1)).map_or(self.text.len(), |at| *at);
        start..start + self.text[start..].lines().next().map_or(0, str::len)
    }

    /// Keeps a range out of every excerpt.
    pub fn mark_secret(&self, range: Range<usize>) {
        locked(&self.secrets).insert((range.start, range.end));
    }

    pub fn secrets(&self) -> Vec<Range<usize>> {
        locked(&self.secrets).iter().map(|&(start, end)| start..end).collect()
    }

    /// Notes that a program wrote down what it found here, as in a plan, so no edit cures anything.
    pub fn mark_record(&self) {
        self.is_a_record.store(true, Ordering::Relaxed);
    }

    pub fn is_a_record(&self) -> bool {
        self.is_a_record.load(Ordering::Relaxed)
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let after_breaks = self.text.match_indices('\n').map(|(offset, _)| offset + 1);
            std::iter::once(0).chain(after_breaks).collect()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters_and_lines_drop_their_ending() {
        let file = crate::Sources::new("/").add_text("a", "one\r\n東京 two\r\n");
        assert_eq!(file.position(12), Position { line: 2, column: 4 });
        assert_eq!(&file.text()[file.line(2)], "東京 two");
        assert_eq!(file.position(999), Position { line: 3, column: 1 });
    }
}
