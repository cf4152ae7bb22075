//! The last resort for Rego that never looks at the clock.
//!
//! Comparing two values that share their members, or multiplying huge numbers, is one step of
//! regorus and may take for ever. No thread can be stopped from outside, so the process must end.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, Once, OnceLock};
use std::thread;
use std::time::Duration;

use seaworthy_source::locked;

/// As long as Gatekeeper's webhook has for all of its constraints, and far past the time at which
/// an evaluation stops by itself, so that a busy machine does not set it off.
const MAX_SECONDS: u32 = 3;
/// Ticks are counted, and not time, which also passes while the machine sleeps.
const TICKS_PER_SECOND: u32 = 4;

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
        self.ticks >= MAX_SECONDS * TICKS_PER_SECOND * super::SLOWDOWN
    }
}

/// Names what ends the process, with a message, when a policy cannot be stopped in another way.
pub fn on_runaway_policy(stop: fn(&str) -> !) {
    STOP.get_or_init(|| stop);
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
        thread::sleep(Duration::from_secs(1) / TICKS_PER_SECOND);
        for own in locked(&WATCHED).iter_mut() {
            if own.is_stuck_after_a_tick() {
                stop(&format!(
                    "a policy's Rego is past the limit of {MAX_SECONDS} seconds for one operation, \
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
