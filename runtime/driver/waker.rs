//! What a thread sleeps on: one wake-up for all its channels.

use std::time::{Duration, Instant};

use fourfold_profiling::Zone;
use parking_lot::{Condvar, Mutex};

use super::blocking;

/// Timed waits on Windows can be a whole timer period late, and sleeps are precise, so the end of a wait is slept.
const SLEPT: Duration = if cfg!(windows) { Duration::from_millis(16) } else { Duration::ZERO };
const NAP: Duration = Duration::from_micros(500);

#[derive(Default)]
struct State {
    woken: bool,
    /// Whether the thread is at work, and will see a ring without being woken.
    awake: bool,
}

#[derive(Default)]
pub(crate) struct Waker {
    state: Mutex<State>,
    sleeper: Condvar,
    /// For the host's thread, which sleeps in an event loop of its own.
    waker: Option<Box<dyn Fn() + Send + Sync>>,
}

impl Waker {
    pub(super) fn with_waker(waker: Box<dyn Fn() + Send + Sync>) -> Self {
        Self { waker: Some(waker), ..Self::default() }
    }

    pub(super) fn is_hosts(&self) -> bool {
        self.waker.is_some()
    }

    pub(crate) fn wake(&self) {
        let mut state = self.state.lock();
        let must_wake = !std::mem::replace(&mut state.woken, true) && !state.awake;
        drop(state);
        if must_wake {
            self.sleeper.notify_one();
            self.waker.iter().for_each(|wake| wake());
        }
    }

    /// Calls the waker whether or not it has been rung, for work that the host's loop has not been told of.
    pub(super) fn call_waker(&self) {
        self.waker.iter().for_each(|wake| wake());
    }

    /// Call before reading the channels.
    pub(super) fn begin_work(&self) {
        *self.state.lock() = State { woken: false, awake: true };
    }

    /// Returns whether it was rung meanwhile.
    pub(super) fn end_work(&self) -> bool {
        let mut state = self.state.lock();
        state.awake = false;
        state.woken
    }

    /// Sleeps until it is rung or the deadline comes.
    pub(super) fn wait(&self, deadline: Option<Instant>) {
        let _zone = Zone::new("wait_work");
        if self.is_hosts() { _ = blocking::wait(deadline, |until| self.sleep(until)) } else { _ = self.sleep(deadline) }
    }

    /// It gives nothing if the deadline comes first.
    fn sleep(&self, deadline: Option<Instant>) -> Option<()> {
        let mut state = self.state.lock();
        while !state.woken {
            match deadline.map(|deadline| deadline.saturating_duration_since(Instant::now())) {
                None => self.sleeper.wait(&mut state),
                Some(Duration::ZERO) => return None,
                Some(left) if left > SLEPT => _ = self.sleeper.wait_for(&mut state, left - SLEPT),
                Some(left) => parking_lot::MutexGuard::unlocked(&mut state, || std::thread::sleep(left.min(NAP))),
            }
        }
        Some(())
    }
}
