//! The folders that hold other people's code, which the user cannot edit.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{PoisonError, RwLock};

use rustc_hash::FxHashSet;

#[derive(Debug, Default)]
pub(crate) struct Downloads {
    folders: RwLock<FxHashSet<PathBuf>>,
    count: AtomicUsize,
}

/// How many folders one file is known to lie outside. Every value's origin asks, so the answer is
/// kept, and holds until a folder is added.
#[derive(Debug, Default)]
pub(crate) struct Clearance(AtomicUsize);

impl Clearance {
    const DOWNLOADED: usize = usize::MAX;
}

impl Downloads {
    pub(crate) fn add(&self, folder: &Path) {
        let mut folders = self.folders.write().unwrap_or_else(PoisonError::into_inner);
        folders.insert(folder.to_owned());
        self.count.store(folders.len(), Ordering::Release);
    }

    pub(crate) fn hold(&self, path: &Path) -> bool {
        let folders = self.folders.read().unwrap_or_else(PoisonError::into_inner);
        path.ancestors().any(|above| folders.contains(above))
    }

    pub(crate) fn hold_file(&self, path: &Path, Clearance(known): &Clearance) -> bool {
        let count = self.count.load(Ordering::Acquire);
        if known.load(Ordering::Relaxed) < count {
            let found = if self.hold(path) { Clearance::DOWNLOADED } else { count };
            known.fetch_max(found, Ordering::Relaxed);
        }
        known.load(Ordering::Relaxed) == Clearance::DOWNLOADED
    }
}
