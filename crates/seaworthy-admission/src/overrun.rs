//! Policies that have run out of time or steps. They are not tried again, since they would take as
//! long on every other object.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

static COUNT: AtomicUsize = AtomicUsize::new(0);

#[derive(Default)]
pub(crate) struct Overrun(AtomicBool);

impl Overrun {
    pub(crate) fn has_happened(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    pub(crate) fn record(&self) {
        if !self.0.swap(true, Ordering::Relaxed) {
            COUNT.fetch_add(1, Ordering::Relaxed);
        }
    }

    pub(crate) fn count() -> usize {
        COUNT.load(Ordering::Relaxed)
    }
}

/// Which objects a policy judged before it overran depends on the threads. This repeats the work
/// until none overruns in it, so that such a policy is undecided for all of them.
pub fn without_overruns<T>(work: impl Fn() -> T) -> T {
    loop {
        let before = Overrun::count();
        let result = work();
        if Overrun::count() == before {
            return result;
        }
    }
}
