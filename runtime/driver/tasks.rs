//! Work that the renderer needs done on the host's thread: submitting to a shared device, and touching a window.

use std::sync::Arc;
use std::time::Duration;

use fourfold_render::{HostDispatcher, HostTask};
use parking_lot::Mutex;

use super::thread_group::Runner;
use super::{Shared, Waker};
use crate::Result;

/// Its senders limit themselves to a few tasks at a time. The list is `None` once the runner has gone, and an
/// task is then dropped, which ends any wait for it.
pub(super) struct HostTaskRunner(Arc<Mutex<Option<Vec<HostTask>>>>);

impl HostTaskRunner {
    pub(super) fn new(host: Arc<Waker>) -> (Self, HostDispatcher) {
        let runner = Self(Arc::new(Mutex::new(Some(Vec::new()))));
        let tasks = runner.0.clone();
        let dispatcher = HostDispatcher::new(move |task| {
            if let Some(tasks) = &mut *tasks.lock() {
                tasks.push(task);
            }
            host.wake();
        });
        (runner, dispatcher)
    }
}

impl Runner for HostTaskRunner {
    fn name(&self) -> &'static str {
        "render"
    }

    fn poll(&mut self, _: &Shared) -> Result<Option<Duration>> {
        let tasks = self.0.lock().as_mut().map(std::mem::take);
        tasks.into_iter().flatten().for_each(|task| task());
        Ok(None)
    }
}

impl Drop for HostTaskRunner {
    fn drop(&mut self) {
        self.0.lock().take();
    }
}
