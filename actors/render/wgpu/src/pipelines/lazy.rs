//! A value that is made once, by whichever thread first wants it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use fourfold_core::catching;

pub(super) struct Lazy<T> {
    value: LazyLock<T, Box<dyn FnOnce() -> T + Send>>,
    is_done: AtomicBool,
}

impl<T> Lazy<T> {
    pub(super) fn new(make: impl FnOnce() -> T + Send + 'static) -> Arc<Self> {
        Arc::new(Self { value: LazyLock::new(Box::new(make)), is_done: AtomicBool::new(false) })
    }

    /// Whether [`wait`](Self::wait) would return at once.
    pub(super) fn is_done(&self) -> bool {
        self.is_done.load(Ordering::Acquire)
    }

    /// Makes it, or waits for the thread that is making it.
    pub(super) fn wait(&self) -> &T {
        let value = LazyLock::force(&self.value);
        self.is_done.store(true, Ordering::Release);
        value
    }

    /// Makes it for another thread. A panic, which is how wgpu fails on a host's device, comes again in that thread's wait.
    pub(super) fn work(&self) {
        _ = catching(|| Ok(self.wait()));
        self.is_done.store(true, Ordering::Release);
    }
}
