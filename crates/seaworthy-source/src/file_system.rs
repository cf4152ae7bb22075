//! The disk, with files in memory laid over it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{PoisonError, RwLock};

use rustc_hash::FxHashMap;

use crate::paths;

/// As many as Linux follows; more are a loop.
const MAX_LINKS: usize = 40;

/// Lets files be checked before they are written. Every path given to it is absolute.
///
/// It knows no boundary: [`Sources`](crate::Sources) decides what may be opened.
#[derive(Debug, Default)]
pub struct FileSystem {
    /// By their real paths, so that a link to one of them leads to it too.
    overlay: BTreeMap<PathBuf, Vec<u8>>,
    hides_disk: bool,
    /// Following a path takes a system call for each step, which a folder's files can share.
    real_folders: RwLock<FxHashMap<OsString, PathBuf>>,
}

/// Something in a folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub name: OsString,
    /// A link to a folder is not one.
    pub is_folder: bool,
}

impl FileSystem {
    pub fn disk() -> Self {
        Self::default()
    }

    /// One that has nothing but what is put into it.
    pub fn empty() -> Self {
        Self { hides_disk: true, ..Self::default() }
    }

    /// Adds a file and the folders above it, or hides what the disk has there.
    pub fn put(&mut self, path: &Path, content: impl Into<Vec<u8>>) {
        self.overlay.insert(self.place_of(path), content.into());
    }

    pub fn exists(&self, path: &Path) -> bool {
        self.overlaid_under(path).next().is_some() || self.on_disk(path, Path::exists)
    }

    pub fn is_file(&self, path: &Path) -> bool {
        self.overlaid(path).is_some() || self.on_disk(path, Path::is_file)
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        self.overlaid_under(path).any(|rest| rest != Path::new(""))
            || self.on_disk(path, Path::is_dir)
    }

    pub fn is_link(&self, path: &Path) -> bool {
        self.on_disk(path, Path::is_symlink)
    }

    /// Where a path leads once links are followed.
    pub fn real(&self, path: &Path) -> io::Result<PathBuf> {
        if self.overlaid_under(path).next().is_some() {
            return Ok(self.place_of(path));
        }
        let kind = self.reach(path)?.symlink_metadata()?.file_type();
        match path.parent().zip(path.file_name()) {
            Some((folder, name)) if kind.is_file() => Ok(self.real_folder(folder)?.join(name)),
            _ if kind.is_dir() => self.real_folder(path),
            _ => path.canonicalize(),
        }
    }

    fn real_folder(&self, folder: &Path) -> io::Result<PathBuf> {
        let known = self.real_folders.read().unwrap_or_else(PoisonError::into_inner);
        if let Some(real) = known.get(folder.as_os_str()) {
            return Ok(real.clone());
        }
        drop(known);
        let real = folder.canonicalize()?;
        let mut known = self.real_folders.write().unwrap_or_else(PoisonError::into_inner);
        known.insert(folder.into(), real.clone());
        Ok(real)
    }

    /// Nothing for anything but a regular file.
    pub(crate) fn size_on_disk(&self, path: &Path) -> Option<u64> {
        let metadata = self.reach(path).and_then(Path::metadata).ok()?;
        metadata.is_file().then_some(metadata.len())
    }

    /// How far the way to something that does not exist can be followed, through links too.
    pub(crate) fn last_existing(&self, path: &Path) -> Option<PathBuf> {
        let (mut path, mut last) = (path.to_owned(), None);
        for _ in 0..MAX_LINKS {
            let (above, real) =
                path.ancestors().find_map(|own| Some((own, self.real(own).ok()?)))?;
            let next = path.strip_prefix(above).ok()?.iter().next();
            let target = next.and_then(|name| self.reach(&real.join(name)).ok()?.read_link().ok());
            let Some(target) = target else { return Some(real) };
            (path, last) = (real.join(target), Some(real));
        }
        last
    }

    /// In no particular order.
    pub fn entries(&self, folder: &Path) -> io::Result<Vec<Entry>> {
        let mut entries: Vec<_> = self.overlaid_under(folder).filter_map(Entry::first_of).collect();
        entries.dedup();
        let on_disk = match self.reach(folder).and_then(Path::read_dir) {
            Ok(on_disk) => on_disk,
            Err(error) if entries.is_empty() => return Err(error),
            Err(_) => return Ok(entries),
        };
        let overlaid = entries.len();
        for entry in on_disk {
            let entry = entry?;
            let name = entry.file_name();
            if entries[..overlaid].iter().all(|known| known.name != name) {
                let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
                entries.push(Entry { name, is_folder });
            }
        }
        Ok(entries)
    }

    pub(crate) fn overlaid(&self, path: &Path) -> Option<&[u8]> {
        if self.overlay.is_empty() {
            return None;
        }
        self.overlay.get(&self.place_of(path)).map(Vec::as_slice)
    }

    /// The overlaid files at or below a path, relative to it.
    fn overlaid_under(&self, path: &Path) -> impl Iterator<Item = &Path> {
        let place = (!self.overlay.is_empty()).then(|| self.place_of(path));
        self.overlay.keys().filter_map(move |file| file.strip_prefix(place.as_ref()?).ok())
    }

    /// The real path of something that need not exist.
    fn place_of(&self, path: &Path) -> PathBuf {
        let path = paths::normalize(path);
        let real = path.ancestors().find_map(|above| {
            let real = self.reach(above).ok()?.canonicalize().ok()?;
            Some(real.iter().chain(path.strip_prefix(above).ok()?).collect())
        });
        real.unwrap_or(path)
    }

    fn on_disk(&self, path: &Path, question: fn(&Path) -> bool) -> bool {
        self.reach(path).is_ok_and(question)
    }

    fn reach<'p>(&self, path: &'p Path) -> io::Result<&'p Path> {
        if self.hides_disk { Err(io::ErrorKind::NotFound.into()) } else { Ok(path) }
    }
}

impl Entry {
    fn first_of(relative: &Path) -> Option<Self> {
        let mut parts = relative.iter();
        Some(Self { name: parts.next()?.to_owned(), is_folder: parts.next().is_some() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{ReadError, Sources};

    fn overlaid(mut files: FileSystem) -> (tempfile::TempDir, Sources) {
        let folder = tempfile::tempdir().unwrap();
        for name in ["edited", "kept"] {
            std::fs::write(folder.path().join(name), "on disk").unwrap();
        }
        for name in ["edited", "new/a", "new/b"] {
            files.put(&folder.path().join(name), "in memory");
        }
        let sources = Sources::over(folder.path(), files);
        sources.admit(Path::new("."));
        (folder, sources)
    }

    fn text(sources: &Sources, path: &str) -> Result<String, ReadError> {
        Ok(sources.load(Path::new(path))?.text().to_owned())
    }

    #[test]
    fn files_in_memory_hide_and_join_those_on_disk() {
        let (_folder, sources) = overlaid(FileSystem::disk());
        let listed = sources.list(Path::new(".")).unwrap();
        assert_eq!(listed, ["./edited", "./kept", "./new"].map(PathBuf::from));
        assert_eq!(text(&sources, "edited").unwrap(), "in memory");
        assert_eq!(text(&sources, "new/b").unwrap(), "in memory");
        assert_eq!(text(&sources, "kept").unwrap(), "on disk");
        assert_eq!(text(&sources, "new"), Err(ReadError::NotAFile));
        assert_eq!(text(&sources, "new/c"), Err(ReadError::Missing));
    }

    #[test]
    fn an_empty_file_system_shows_nothing_of_the_disk() {
        let (_folder, sources) = overlaid(FileSystem::empty());
        assert_eq!(sources.list(Path::new(".")).unwrap(), ["./edited", "./new"].map(PathBuf::from));
        assert_eq!(text(&sources, "kept"), Err(ReadError::Missing));
    }

    #[cfg(unix)]
    #[test]
    fn a_link_leads_to_the_file_in_memory() {
        let (folder, sources) = overlaid(FileSystem::disk());
        std::os::unix::fs::symlink("edited", folder.path().join("link")).unwrap();
        assert_eq!(text(&sources, "link").unwrap(), "in memory");
    }
}
