use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use rustc_hash::FxHashMap;

use crate::decode::decode;
use crate::downloads::{Clearance, Downloads};
use crate::{Encoding, FileId, FileSystem, SourceFile, Span, paths};

const MAX_FILE_MIB: u64 = 64;
/// For the files that are read without building a tree of all that they hold.
const MAX_BULKY_MIB: u64 = 1024;
/// How much of a large file is looked at to tell whether it is one of those.
const START_BYTES: u64 = 256;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    #[error("it does not exist")]
    Missing,
    #[error("it lies outside the given paths and their repository")]
    Outside,
    #[error("it is not a regular file")]
    NotAFile,
    #[error("it is larger than the limit of {mib} MiB")]
    TooLarge { mib: u64 },
    #[error("it is not text; it may be encrypted")]
    Binary,
    #[error("it is UTF-16 in part or without a byte order mark, or UTF-32; save it as UTF-8")]
    Wide,
    #[error("line {line} is not valid UTF-8")]
    NotUtf8 { line: usize },
    #[error("{0}")]
    Io(String),
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Self::Missing,
            kind => Self::Io(kind.to_string()),
        }
    }
}

/// Every file that a run reads, each read once, and only from the folders that were admitted.
#[derive(Debug)]
pub struct Sources {
    working_directory: PathBuf,
    file_system: FileSystem,
    is_bulky: OnceLock<fn(&[u8]) -> bool>,
    files: boxcar::Vec<(Arc<SourceFile>, Clearance)>,
    downloads: Downloads,
    state: RwLock<State>,
}

#[derive(Debug, Default)]
struct State {
    by_path: FxHashMap<OsString, Arc<SourceFile>>,
    admitted: Vec<PathBuf>,
    /// What would have been admitted if it existed.
    absent: Vec<PathBuf>,
}

impl Sources {
    pub fn new(working_directory: impl Into<PathBuf>) -> Self {
        Self::over(working_directory, FileSystem::disk())
    }

    pub fn over(working_directory: impl Into<PathBuf>, file_system: FileSystem) -> Self {
        Self {
            working_directory: working_directory.into(),
            file_system,
            is_bulky: OnceLock::new(),
            files: boxcar::Vec::new(),
            downloads: Downloads::default(),
            state: RwLock::default(),
        }
    }

    pub fn file_system(&self) -> &FileSystem {
        &self.file_system
    }

    pub fn working_directory(&self) -> &Path {
        &self.working_directory
    }

    pub fn absolute(&self, path: &Path) -> PathBuf {
        paths::normalize(&self.working_directory.join(path))
    }

    /// A path as reports show it: relative to the working directory.
    pub fn display(&self, path: &Path) -> String {
        paths::relative(path, &self.working_directory)
    }

    /// Allows reading a file, or everything in a folder.
    pub fn admit(&self, path: &Path) {
        let path = self.absolute(path);
        let Ok(real) = self.file_system.real(&path) else { return self.write().absent.push(path) };
        let admitted = &mut self.write().admitted;
        if !admitted.iter().any(|folder| real.starts_with(folder)) {
            admitted.push(real);
        }
    }

    /// Admits what the input names, if there is no repository to bound the input, and the working
    /// directory has to stand in for one. `suits` is asked about where the path leads.
    pub fn admit_if_nearby(&self, path: &Path, suits: impl Fn(&Path) -> bool) {
        let follow = |path: &Path| self.file_system.real(path);
        let is_a_repository = |folder: &PathBuf| self.file_system.exists(&folder.join(".git"));
        let is_near =
            |real: &Path| follow(&self.working_directory).is_ok_and(|here| real.starts_with(here));
        if self.resolve(path) == Err(ReadError::Outside)
            && !self.read().admitted.iter().any(is_a_repository)
            && follow(path).is_ok_and(|real| is_near(&real) && suits(&real))
        {
            self.admit(path);
        }
    }

    /// Raises the limit on size for the files whose first bytes pass this test.
    pub fn allow_bulky(&self, test: fn(&[u8]) -> bool) {
        self.is_bulky.get_or_init(|| test);
    }

    fn read_within_limit(
        &self,
        mut from: impl Read,
        size: Option<u64>,
    ) -> Result<Vec<u8>, ReadError> {
        let mut bytes = Vec::new();
        let mut mib = MAX_FILE_MIB;
        if size.is_none_or(|size| size > mib << 20) {
            from.by_ref().take(START_BYTES).read_to_end(&mut bytes)?;
            mib = if self.is_bulky.get().is_some_and(|test| test(&bytes)) {
                MAX_BULKY_MIB
            } else {
                mib
            };
        }
        let fits =
            |size: u64| if size > mib << 20 { Err(ReadError::TooLarge { mib }) } else { Ok(()) };
        fits(size.unwrap_or(0))?;
        bytes.reserve(size.and_then(|size| size.try_into().ok()).unwrap_or(0));
        from.take((mib << 20) + 1).read_to_end(&mut bytes)?;
        fits(bytes.len() as u64).map(|()| bytes)
    }

    /// Records that a folder holds other people's code, which the user cannot edit.
    pub fn mark_downloaded(&self, folder: &Path) {
        self.downloads.add(folder);
    }

    pub fn is_downloaded(&self, path: &Path) -> bool {
        self.downloads.hold(path)
    }

    pub fn is_editable(&self, span: Span) -> bool {
        let (file, clearance) = &self.files[span.file().0];
        !self.downloads.hold_file(file.path(), clearance)
    }

    /// Where a path leads once links are followed, provided that place was admitted.
    pub fn resolve(&self, path: &Path) -> Result<PathBuf, ReadError> {
        let path = self.absolute(path);
        let is_admitted = |real: &Path| self.read().admitted.iter().any(|to| real.starts_with(to));
        let follow = |path: &Path| self.file_system.real(path);
        match follow(&path) {
            Ok(real) if is_admitted(&real) => Ok(real),
            Ok(_) => Err(ReadError::Outside),
            Err(error) if self.read().absent.contains(&path) => Err(error.into()),
            // Even whether a file exists is not told of a place outside.
            Err(error) => match self.file_system.last_existing(&path) {
                Some(real) if is_admitted(&real) => Err(error.into()),
                _ => Err(ReadError::Outside),
            },
        }
    }

    /// Whether a path is known to lead nowhere, which is never known of one outside.
    pub fn is_missing(&self, path: &Path) -> bool {
        self.resolve(path) == Err(ReadError::Missing)
    }

    pub fn bytes(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        let real = self.resolve(path)?;
        if let Some(content) = self.file_system.overlaid(&real) {
            return Ok(content.to_vec());
        }
        // Opening a pipe would wait for ever, so its kind is asked first.
        let size = self.file_system.size_on_disk(&real).ok_or(ReadError::NotAFile)?;
        self.read_within_limit(std::fs::File::open(real)?, Some(size))
    }

    pub fn load(&self, path: &Path) -> Result<Arc<SourceFile>, ReadError> {
        let path = self.absolute(path);
        let loaded = self.read().by_path.get(path.as_os_str()).cloned();
        if let Some(file) = loaded {
            return Ok(file);
        }
        Ok(self.keep(decode(self.bytes(&path)?)?, path))
    }

    /// Keeps a file only if it is text that `wanted` accepts. It fails for one that `wanted` would
    /// accept but for its encoding, and for one that cannot be looked at, which may be such a file.
    pub fn load_if(
        &self,
        path: &Path,
        wanted: impl Fn(&str) -> bool,
    ) -> Result<Option<Arc<SourceFile>>, ReadError> {
        match self.bytes(path).map(decode) {
            Ok(Ok(decoded)) if wanted(&decoded.0) => {
                Ok(Some(self.keep(decoded, self.absolute(path))))
            }
            Ok(Err(refused)) if wanted(&refused.legible()) => Err(refused.error),
            Ok(_) | Err(ReadError::Missing | ReadError::NotAFile) => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn keep(&self, decoded: (String, Encoding), path: PathBuf) -> Arc<SourceFile> {
        let mut state = self.write();
        Arc::clone(
            state.by_path.entry(path.clone().into()).or_insert_with(|| self.push(path, decoded)),
        )
    }

    fn push(&self, path: PathBuf, (text, encoding): (String, Encoding)) -> Arc<SourceFile> {
        let file = |index| Arc::new(SourceFile::new(FileId(index), path, text, encoding));
        self.file(FileId(self.files.push_with(|index| (file(index), Clearance::default()))))
    }

    /// Reads a stream, such as standard input, under a label.
    pub fn load_stream(&self, label: &str, from: impl Read) -> Result<Arc<SourceFile>, ReadError> {
        let decoded = decode(self.read_within_limit(from, None)?)?;
        Ok(self.push(label.into(), decoded))
    }

    /// Adds text that is in no file, such as the value of a flag, under a label.
    pub fn add_text(&self, label: &str, text: impl Into<String>) -> Arc<SourceFile> {
        self.push(label.into(), (text.into(), Encoding::Utf8))
    }

    pub fn file(&self, id: FileId) -> Arc<SourceFile> {
        Arc::clone(&self.files[id.0].0)
    }

    /// Every file that was loaded, in no particular order.
    pub fn files(&self) -> Vec<Arc<SourceFile>> {
        self.files.iter().map(|(_, (file, _))| Arc::clone(file)).collect()
    }

    /// What a folder holds, sorted.
    pub fn list(&self, folder: &Path) -> Result<Vec<PathBuf>, ReadError> {
        let mut entries = self.file_system.entries(&self.resolve(folder)?)?;
        entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        Ok(entries.into_iter().map(|entry| folder.join(entry.name)).collect())
    }

    fn read(&self) -> RwLockReadGuard<'_, State> {
        self.state.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, State> {
        self.state.write().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn project() -> (tempfile::TempDir, Sources) {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join("inside")).unwrap();
        std::fs::write(folder.path().join("inside/a"), "a").unwrap();
        std::fs::write(folder.path().join("private"), "b").unwrap();
        let sources = Sources::new(folder.path().join("inside"));
        sources.admit(Path::new("."));
        (folder, sources)
    }

    #[test]
    fn a_file_is_loaded_once_however_it_is_spelled() {
        let (_folder, sources) = project();
        let id = |path| sources.load(Path::new(path)).unwrap().id();
        assert_eq!(id("a"), id("../inside/./a"));
    }

    #[test]
    fn nothing_is_told_of_what_lies_outside() {
        let (_folder, sources) = project();
        assert_eq!(sources.bytes(Path::new("../private")), Err(ReadError::Outside));
        assert_eq!(sources.bytes(Path::new("../absent")), Err(ReadError::Outside));
        assert_eq!(sources.bytes(Path::new("absent")), Err(ReadError::Missing));
        assert_eq!(sources.bytes(Path::new(".")), Err(ReadError::NotAFile));
    }

    #[cfg(unix)]
    #[test]
    fn a_link_does_not_lead_outside() {
        let (folder, sources) = project();
        std::os::unix::fs::symlink("../private", folder.path().join("inside/link")).unwrap();
        assert_eq!(sources.bytes(Path::new("link")), Err(ReadError::Outside));
    }
}
