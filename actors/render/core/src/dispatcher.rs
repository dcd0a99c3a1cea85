//! A back end's way to the host's thread, and to those that work in the background.

use std::sync::Arc;
use std::sync::mpsc::sync_channel;

use fourfold_core::WakeFn;
use fourfold_profiling::Zone;

pub type HostTask = Box<dyn FnOnce() + Send>;

/// When work in the background is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    Eventually,
    Now,
}

/// Has tasks run inside the host's calls, in order. The default runs them on the spot.
#[derive(Clone)]
pub struct HostDispatcher {
    deliver: Arc<dyn Fn(HostTask) + Send + Sync>,
    background: Arc<dyn Fn(Urgency, HostTask) + Send + Sync>,
    /// Asks the view for a frame, from any thread.
    pub alarm: Arc<WakeFn>,
}

impl Default for HostDispatcher {
    fn default() -> Self {
        Self::new(|task| task())
    }
}

impl HostDispatcher {
    pub fn new(deliver: impl Fn(HostTask) + Send + Sync + 'static) -> Self {
        Self { deliver: Arc::new(deliver), background: Arc::new(|_, task| task()), alarm: Arc::new(|| {}) }
    }

    #[must_use]
    pub fn with_background(self, background: impl Fn(Urgency, HostTask) + Send + Sync + 'static) -> Self {
        Self { background: Arc::new(background), ..self }
    }

    pub fn in_background(&self, urgency: Urgency, task: impl FnOnce() + Send + 'static) {
        (self.background)(urgency, Box::new(task));
    }

    #[must_use]
    pub fn with_alarm(&self, alarm: impl Fn() + Send + Sync + 'static) -> Self {
        Self { alarm: Arc::new(alarm), ..self.clone() }
    }

    pub fn post(&self, task: impl FnOnce() + Send + 'static) {
        (self.deliver)(Box::new(task));
    }

    /// Waits for a task's result, or gives `None` if the runtime stops first.
    pub fn fetch<T: Send + 'static>(&self, task: impl FnOnce() -> T + Send + 'static) -> Option<T> {
        let _zone = Zone::new("wait_host");
        let (done, result) = sync_channel(1);
        self.post(move || _ = done.send(task()));
        result.recv().ok()
    }
}
