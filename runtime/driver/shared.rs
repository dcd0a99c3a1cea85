//! What every thread of a runtime can see: the clock, the figures, and whether and why it has stopped.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock, Weak};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use fourfold_protocol::ShownFrame;
use fourfold_render::Usage;
use fourfold_world::Rest;
use parking_lot::Mutex;
use rayon::ThreadPool;

use super::{Threads, Waker};
use crate::{Capabilities, Error, ErrorCode, Result, Stats, ViewId, Warning, WarningCode};

/// How many of the latest warnings are kept.
const KEPT_WARNINGS: usize = 200;

/// What handles have asked of the main window since the host last looked.
#[derive(Default)]
pub(crate) struct WindowChange {
    pub(crate) title: Option<String>,
    pub(crate) fullscreen: Option<bool>,
}

pub(crate) struct Shared {
    epoch: Instant,
    stats: Mutex<Stats>,
    /// The simulation's rest and the length of its steps, until the figures have caught up with it. It is locked before them.
    rest: Mutex<Option<(Rest, f64)>>,
    /// Of each view that has a GPU.
    gpus: Mutex<BTreeMap<ViewId, (Capabilities, Usage)>>,
    /// What each view last showed.
    shown: Mutex<BTreeMap<ViewId, ShownFrame>>,
    /// The latest, and how many there have been.
    warnings: Mutex<(VecDeque<Warning>, u64)>,
    /// Set once, by the first failure or by the host.
    stopped: OnceLock<Error>,
    finished: AtomicBool,
    /// The step that the figures have the time of sampling for.
    sampled_step: AtomicU64,
    halted: AtomicBool,
    simulation_thread: Mutex<Option<ThreadId>>,
    /// It runs the closures of `World::par_move_each`, for which the simulation waits.
    solver_pool: Weak<ThreadPool>,
    host_thread: Mutex<Option<ThreadId>>,
    steps_need_host: AtomicBool,
    threads: Mutex<Threads>,
    window_change: Mutex<Option<WindowChange>>,
    /// The host's is first.
    wakers: Vec<Arc<Waker>>,
    on_warning: Box<dyn Fn(&Warning) + Send + Sync>,
}

/// How the tools in a world reach the runtime that runs it. It is among the world's program data.
#[derive(Clone, Default)]
pub(crate) struct RuntimeLink(pub(super) Arc<OnceLock<Weak<Shared>>>);

impl RuntimeLink {
    pub(crate) fn get(&self) -> Option<Arc<Shared>> {
        self.0.get()?.upgrade()
    }
}

fn stopped_by_host() -> Error {
    Error::new(ErrorCode::InvalidApplicationState, "the runtime has stopped")
}

impl Shared {
    pub(super) fn new(
        threads: Threads,
        solver_pool: Weak<ThreadPool>,
        wakers: Vec<Arc<Waker>>,
        on_warning: Box<dyn Fn(&Warning) + Send + Sync>,
    ) -> Self {
        let (stats, gpus, stopped, finished, halted, simulation_thread, steps_need_host) = Default::default();
        Self {
            epoch: Instant::now(),
            stats,
            rest: Mutex::default(),
            gpus,
            shown: Mutex::default(),
            warnings: Mutex::default(),
            host_thread: Mutex::new(Some(thread::current().id())),
            steps_need_host,
            stopped,
            finished,
            sampled_step: AtomicU64::default(),
            halted,
            simulation_thread,
            solver_pool,
            threads: Mutex::new(threads),
            window_change: Mutex::default(),
            wakers,
            on_warning,
        }
    }

    pub(super) fn wake_host(&self) {
        self.wakers[0].wake();
    }

    pub(crate) fn host_waker(&self) -> impl Fn() + Send + use<> {
        let waker = self.wakers[0].clone();
        move || waker.wake()
    }

    /// The time as actors count it.
    pub(super) fn now(&self) -> Duration {
        self.epoch.elapsed()
    }

    pub(super) fn instant(&self, time: Duration) -> Instant {
        self.epoch + time
    }

    pub(crate) fn stats(&self) -> Stats {
        let rest = self.rest.lock();
        let mut stats = Stats { real_time: self.now(), ..self.stats.lock().clone() };
        // No message can find those steps untaken, so they count as taken.
        if let Some((rest, fixed_step)) = *rest {
            stats.steps += rest.steps_due(stats.real_time);
            stats.simulation_time = stats.steps as f64 * fixed_step;
        }
        drop(rest);
        let gpus = self.gpus.lock();
        for (index, (_, usage)) in gpus.values().enumerate() {
            let shares = gpus.values().take(index).any(|(_, other)| other.scene_id == usage.scene_id);
            stats.texture_memory += usage.texture_bytes + if shares { 0 } else { usage.scene_texture_bytes };
            stats.buffer_memory += usage.buffer_bytes + if shares { 0 } else { usage.scene_buffer_bytes };
        }
        stats
    }

    pub(super) fn update_stats(&self, update: impl FnOnce(&mut Stats)) {
        update(&mut self.stats.lock());
    }

    /// As [`Self::update_stats`], for the figures of the steps that have been taken.
    pub(super) fn update_progress(&self, update: impl FnOnce(&mut Stats)) {
        let mut rest = self.rest.lock();
        self.update_stats(update);
        *rest = None;
    }

    /// A step's sampling comes in several jobs.
    pub(super) fn add_animation_time(&self, step: u64, time: Duration) {
        let is_same = self.sampled_step.swap(step, Ordering::Relaxed) == step;
        self.update_stats(|stats| {
            stats.animation_time = time + if is_same { stats.animation_time } else { Duration::ZERO }
        });
    }

    /// The number of the step that input which arrives now will come before.
    pub(super) fn next_step(&self) -> u64 {
        self.stats.lock().steps + 1
    }

    pub(super) fn begin_rest(&self, rest: Rest, fixed_step: f64) {
        *self.rest.lock() = Some((rest, fixed_step));
    }

    /// Returns when it ended, after which no more of its steps are counted.
    pub(super) fn end_rest(&self) -> Duration {
        let (mut rest, now) = (self.rest.lock(), self.now());
        rest.as_mut().map_or(now, |(rest, _)| {
            rest.until = rest.until.min(now);
            rest.until
        })
    }

    pub(crate) fn frames(&self) -> u64 {
        self.stats().frames
    }

    pub(crate) fn capabilities(&self, view: ViewId) -> Option<Capabilities> {
        self.gpus.lock().get(&view).map(|(capabilities, _)| capabilities.clone())
    }

    pub(super) fn set_capabilities(&self, view: ViewId, capabilities: Capabilities) {
        self.gpus.lock().insert(view, (capabilities, Usage::default()));
    }

    pub(super) fn set_usage(&self, view: ViewId, usage: Usage) {
        for (&id, (_, old)) in self.gpus.lock().iter_mut() {
            if id == view {
                *old = usage;
            } else if old.scene_id == usage.scene_id {
                (old.scene_texture_bytes, old.scene_buffer_bytes) =
                    (usage.scene_texture_bytes, usage.scene_buffer_bytes);
            }
        }
    }

    pub(super) fn draws_in_software(&self) -> bool {
        self.gpus.lock().values().any(|(capabilities, _)| capabilities.software)
    }

    pub(super) fn forget_gpu(&self, view: ViewId) {
        self.gpus.lock().remove(&view);
    }

    /// With `None`, the view has gone.
    pub(super) fn set_shown(&self, view: ViewId, frame: Option<ShownFrame>) {
        match frame {
            Some(frame) => self.shown.lock().insert(view, frame),
            None => self.shown.lock().remove(&view),
        };
    }

    pub(crate) fn shown(&self, view: ViewId) -> Option<ShownFrame> {
        self.shown.lock().get(&view).cloned()
    }

    pub(super) fn shown_frames(&self) -> Vec<ShownFrame> {
        self.shown.lock().values().cloned().collect()
    }

    /// How many warnings there have been.
    pub(crate) fn warning_count(&self) -> u64 {
        self.warnings.lock().1
    }

    pub(crate) fn latest_warnings(&self) -> Vec<Warning> {
        self.warnings.lock().0.iter().cloned().collect()
    }

    pub(crate) fn change_window(&self, change: impl FnOnce(&mut WindowChange)) {
        change(self.window_change.lock().get_or_insert_default());
        self.wake_host();
    }

    pub(super) fn take_window_change(&self) -> Option<WindowChange> {
        self.window_change.lock().take()
    }

    pub(crate) fn warn(&self, warning: &Warning) {
        let mut kept = self.warnings.lock();
        if kept.0.len() == KEPT_WARNINGS {
            kept.0.pop_front();
        }
        kept.0.push_back(warning.clone());
        kept.1 += 1;
        drop(kept);
        (self.on_warning)(warning);
    }

    pub(crate) fn ignore(&self, message: String) {
        self.warn(&Warning::new(WarningCode::Ignored, None, message));
    }

    /// Starts a thread that stopping will wait for.
    pub(crate) fn spawn(&self, name: &str, work: impl FnOnce() + Send + 'static) -> Result<()> {
        let mut threads = self.threads.lock();
        self.check()?;
        threads.spawn(name, work)
    }

    /// Starts a pool whose threads stopping will wait for.
    pub(super) fn pool(&self, name: &str, size: usize) -> Result<ThreadPool> {
        let mut threads = self.threads.lock();
        self.check()?;
        threads.pool(name, size)
    }

    pub(super) fn join_threads(&self, deadline: Instant) -> Result<()> {
        let mut threads = std::mem::take(&mut *self.threads.lock());
        threads.join(deadline)
    }

    /// Tells every thread to stop. Only the first cause is kept, since later ones follow from it.
    pub(super) fn stop(&self, failure: Option<Error>) {
        if self.stopped.set(failure.unwrap_or_else(stopped_by_host)).is_ok() {
            self.wakers.iter().for_each(|waker| waker.wake());
        }
    }

    pub(crate) fn is_stopped(&self) -> bool {
        self.stopped.get().is_some()
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.stopped.get().cloned().map_or(Ok(()), Err)
    }

    pub(crate) fn cause_of_stop(&self) -> Error {
        self.stopped.get().cloned().unwrap_or_else(stopped_by_host)
    }

    pub(super) fn set_progress(&self, finished: bool, halted: bool) {
        let before = (self.finished.swap(finished, Ordering::AcqRel), self.halted.swap(halted, Ordering::AcqRel));
        if before != (finished, halted) {
            self.wake_host();
        }
    }

    /// Whether steps have ceased, for good or until a message says otherwise.
    pub(crate) fn is_halted(&self) -> bool {
        self.halted.load(Ordering::Acquire)
    }

    pub(crate) fn is_finished(&self) -> bool {
        self.finished.load(Ordering::Acquire)
    }

    pub(super) fn simulate_here(&self) {
        *self.simulation_thread.lock() = Some(thread::current().id());
    }

    pub(super) fn host_here(&self) {
        *self.host_thread.lock() = Some(thread::current().id());
    }

    pub(super) fn set_steps_need_host(&self, need: bool) {
        self.steps_need_host.store(need, Ordering::Release);
    }

    /// Refuses a wait for a step that would never come.
    pub(crate) fn check_may_wait_for_steps(&self) -> Result<()> {
        self.check_may_wait()?;
        if self.steps_need_host.load(Ordering::Acquire) && *self.host_thread.lock() == Some(thread::current().id()) {
            let message = "in lockstep the host cannot wait for an event, because steps wait for its frames";
            return Err(Error::new(ErrorCode::InvalidApplicationState, message));
        }
        Ok(())
    }

    /// Refuses a wait for the simulation that would never end.
    pub(crate) fn check_may_wait(&self) -> Result<()> {
        self.check()?;
        let is_helping = self.solver_pool.upgrade().is_some_and(|pool| pool.current_thread_index().is_some());
        if is_helping || *self.simulation_thread.lock() == Some(thread::current().id()) {
            let message = "a handle cannot wait for the simulation on the thread that runs the simulation";
            return Err(Error::new(ErrorCode::InvalidApplicationState, message));
        }
        Ok(())
    }
}
