//! How many threads a run gets.

use std::collections::BTreeSet;
use std::env;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread::available_parallelism;

use seaworthy_source::SourceFile;

/// Reading fewer folders and files than this takes less time than starting a thread for them.
const WORK_PER_THREAD: usize = 8;

/// So much of a large file is as much work as a small one.
const BYTES_PER_FILE: u64 = 16 << 10;
/// With more files than this, there is work for many threads in any case.
const MAX_MEASURED: usize = 64;

/// The work that large manifests add, counted in files.
pub(crate) fn bulk(listed: &BTreeSet<PathBuf>, loaded: &[Arc<SourceFile>]) -> usize {
    let listed =
        listed.iter().take(MAX_MEASURED).filter_map(|path| Some(path.metadata().ok()?.len()));
    let sizes = listed.chain(loaded.iter().map(|file| file.text().len() as u64));
    sizes.map(|bytes| usize::try_from(bytes / BYTES_PER_FILE).unwrap_or_default()).sum()
}

/// Sizes the pool for the work that was found, with the calling thread as one of its workers.
/// `RAYON_NUM_THREADS` decides instead, if it is set.
pub(crate) fn start(folders_and_files: usize) {
    let wanted = folders_and_files.div_ceil(WORK_PER_THREAD).max(1);
    let forced = env::var("RAYON_NUM_THREADS").ok().and_then(|count| count.parse().ok());
    let threads = match forced.map(NonZero::get) {
        Some(forced) => forced,
        None if wanted == 1 => 1,
        None => wanted.min(available_parallelism().map_or(1, NonZero::get)),
    };
    // This fails only when the pool has been started already, and that one does as well.
    let _ =
        rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build_global();
}
