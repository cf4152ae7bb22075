use std::ffi::OsString;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

/// Makes one value for each path. Threads that want the same one wait for one another.
///
/// The paths are in their normal form, so their bytes are compared, which is far quicker.
#[derive(Debug)]
pub(super) struct Cache<T>(Mutex<FxHashMap<OsString, Arc<OnceLock<T>>>>);

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Cache<T> {
    pub(super) fn get(&self, path: &Path, make: impl FnOnce() -> T) -> T {
        let mut cells = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = cells.get(path.as_os_str()).cloned();
        let cell = known.unwrap_or_else(|| Arc::clone(cells.entry(path.into()).or_default()));
        drop(cells);
        cell.get_or_init(make).clone()
    }
}
