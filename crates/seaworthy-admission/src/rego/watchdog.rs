//! The last resort for Rego that never looks at the clock.
//!
//! Comparing two values that share their members, or multiplying huge numbers, is one step of
//! regorus and may take for ever. No thread can be stopped from outside, so the process must end.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, Once, OnceLock};
use std::thread;
use std::time::Duration;

use seaworthy_source::locked;

/// Well past the time at which an evaluation stops by itself.
const MAX_MILLISECONDS: u32 = 850;
/// Ticks are counted, and not time, which also passes while the machine sleeps.
const MILLISECONDS_PER_TICK: u32 = 50;

static STOP: OnceLock<fn(&str) -> !> = OnceLock::new();
static WATCHED: Mutex<Vec<Watched>> = Mutex::new(Vec::new());

thread_local! {
    static PHASE: Arc<AtomicUsize> = {
        let phase = Arc::default();
        locked(&WATCHED).push(Watched { phase: Arc::clone(&phase), seen: 0, ticks: 0 });
        phase
    };
}

struct Watched {
    /// Counts the starts and the ends of a thread's evaluations, so it is odd during one.
    phase: Arc<AtomicUsize>,
    seen: usize,
    ticks: u32,
}

impl Watched {
    fn is_stuck_after_a_tick(&mut self) -> bool {
        let phase = self.phase.load(Ordering::Relaxed);
        self.ticks = if phase % 2 == 1 && phase == self.seen { self.ticks + 1 } else { 0 };
        self.seen = phase;
        self.ticks * MILLISECONDS_PER_TICK >= MAX_MILLISECONDS * super::SLOWDOWN
    }
}

/// Names what ends the process, with a message, when a policy cannot be stopped in another way.
pub fn on_runaway_policy(stop: fn(&str) -> !) {
    STOP.get_or_init(|| stop);
}

pub(super) fn is_wanted() -> bool {
    STOP.get().is_some()
}

pub(super) fn watched<T>(work: impl FnOnce() -> T) -> T {
    static STARTED: Once = Once::new();
    if let Some(&stop) = STOP.get() {
        // Without a thread to spare, policies still run.
        STARTED.call_once(|| drop(thread::Builder::new().spawn(move || watch(stop))));
    }
    let advance = || PHASE.with(|phase| phase.fetch_add(1, Ordering::Relaxed));
    advance();
    let result = work();
    advance();
    result
}

fn watch(stop: fn(&str) -> !) {
    loop {
        thread::sleep(Duration::from_millis(MILLISECONDS_PER_TICK.into()));
        for own in locked(&WATCHED).iter_mut() {
            if own.is_stuck_after_a_tick() {
                stop(&format!(
                    "a policy's Rego is past the limit of {MAX_MILLISECONDS} ms for one operation, \
                     and cannot be stopped; leave out the ConstraintTemplate with `exclude`"
                ));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_one_evaluation_that_goes_on_is_stuck() {
        let mut own = Watched { phase: PHASE.with(Arc::clone), seen: 0, ticks: 0 };
        assert!(!(0..1000).any(|_| own.is_stuck_after_a_tick()));
        assert!(!(0..1000).any(|_| watched(|| own.is_stuck_after_a_tick())));
        assert!(watched(|| (0..1000).any(|_| own.is_stuck_after_a_tick())));
    }
}
