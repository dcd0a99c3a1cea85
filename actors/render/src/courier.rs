//! A back end's way to the host's thread, and to those that work in the background.

use std::sync::Arc;
use std::sync::mpsc::sync_channel;

use fourfold_messages::Alarm;
use fourfold_profiling::Zone;

pub type Errand = Box<dyn FnOnce() + Send>;

/// When work in the background is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    Eventually,
    Now,
}

/// Has errands run inside the host's calls, in order. The default runs them on the spot.
#[derive(Clone)]
pub struct Courier {
    deliver: Arc<dyn Fn(Errand) + Send + Sync>,
    background: Arc<dyn Fn(Urgency, Errand) + Send + Sync>,
    /// Asks the view for a frame, from any thread.
    pub alarm: Arc<Alarm>,
}

impl Default for Courier {
    fn default() -> Self {
        Self::new(|errand| errand())
    }
}

impl Courier {
    pub fn new(deliver: impl Fn(Errand) + Send + Sync + 'static) -> Self {
        Self { deliver: Arc::new(deliver), background: Arc::new(|_, errand| errand()), alarm: Arc::new(|| {}) }
    }

    #[must_use]
    pub fn with_background(self, background: impl Fn(Urgency, Errand) + Send + Sync + 'static) -> Self {
        Self { background: Arc::new(background), ..self }
    }

    pub fn in_background(&self, urgency: Urgency, errand: impl FnOnce() + Send + 'static) {
        (self.background)(urgency, Box::new(errand));
    }

    #[must_use]
    pub fn with_alarm(&self, alarm: impl Fn() + Send + Sync + 'static) -> Self {
        Self { alarm: Arc::new(alarm), ..self.clone() }
    }

    pub fn post(&self, errand: impl FnOnce() + Send + 'static) {
        (self.deliver)(Box::new(errand));
    }

    /// Waits for an errand's result, or gives `None` if the runtime stops first.
    pub fn fetch<T: Send + 'static>(&self, errand: impl FnOnce() -> T + Send + 'static) -> Option<T> {
        let _zone = Zone::new("wait_host");
        let (done, result) = sync_channel(1);
        self.post(move || _ = done.send(errand()));
        result.recv().ok()
    }
}
