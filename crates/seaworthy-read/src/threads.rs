//! How many threads a run gets.

use std::num::NonZero;
use std::thread::available_parallelism;

/// Reading fewer folders and files than this takes less time than starting a thread for them.
const WORK_PER_THREAD: usize = 8;

/// Sizes the pool for the work that was found, with the calling thread as one of its workers.
pub(crate) fn start(folders_and_files: usize) {
    let wanted = folders_and_files.div_ceil(WORK_PER_THREAD).max(1);
    let threads =
        if wanted == 1 { 1 } else { wanted.min(available_parallelism().map_or(1, NonZero::get)) };
    // This fails only when the pool has been started already, and that one does as well.
    let _ =
        rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build_global();
}
