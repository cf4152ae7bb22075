use std::ops::Range;

/// A file in [`Sources`](crate::Sources).
///
/// Files are loaded in parallel, so ids differ from run to run and have no order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId(pub(crate) usize);

/// A range of bytes in a file's decoded text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    file: u32,
    start: u32,
    end: u32,
}

impl Span {
    pub fn new(file: FileId, range: Range<usize>) -> Self {
        // The limit on a file's size keeps every offset far below this.
        let narrow = |number| u32::try_from(number).unwrap_or(u32::MAX);
        Self { file: narrow(file.0), start: narrow(range.start), end: narrow(range.end) }
    }

    pub fn file(self) -> FileId {
        FileId(self.file as usize)
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// From the start of this span to the end of a later one in the same file.
    pub fn to(self, last: Self) -> Self {
        Self { end: last.end.max(self.end), ..self }
    }

    pub fn contains(self, other: Self) -> bool {
        self.file == other.file && self.start <= other.start && other.end <= self.end
    }
}
