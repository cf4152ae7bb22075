//! Things that are made once, whichever thread asks first.

use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap};

#[derive(Debug)]
pub struct Cache<K, V>(Mutex<FxHashMap<K, Arc<OnceLock<V>>>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K, V> Cache<K, V> {
    pub const fn new() -> Self {
        Self(Mutex::new(FxHashMap::with_hasher(FxBuildHasher)))
    }

    /// Only those who ask for the same key wait while it is made. So `make` must not wait for a
    /// thread pool, whose other jobs may ask for that key.
    pub fn get<Q>(&self, key: &Q, make: impl FnOnce() -> V) -> V
    where
        Q: ToOwned<Owned = K> + Eq + Hash + ?Sized,
        K: Borrow<Q> + Eq + Hash,
        V: Clone,
    {
        let mut cells = locked(&self.0);
        let known = cells.get(key).cloned();
        let cell = known.unwrap_or_else(|| Arc::clone(cells.entry(key.to_owned()).or_default()));
        drop(cells);
        cell.get_or_init(make).clone()
    }
}

/// For data that a panic in another thread cannot leave half changed.
pub fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
