//! Work that the renderer needs done on the host's thread: submitting to a shared device, and touching a window.

use std::sync::Arc;
use std::time::Duration;

use fourfold_render::{Courier, Errand};
use parking_lot::Mutex;

use super::crew::Station;
use super::{Bell, Shared};
use crate::Result;

/// Its senders limit themselves to a few errands at a time. The list is `None` once the station has gone, and an
/// errand is then dropped, which ends any wait for it.
pub(super) struct ErrandStation(Arc<Mutex<Option<Vec<Errand>>>>);

impl ErrandStation {
    pub(super) fn new(host: Arc<Bell>) -> (Self, Courier) {
        let station = Self(Arc::new(Mutex::new(Some(Vec::new()))));
        let errands = station.0.clone();
        let courier = Courier::new(move |errand| {
            if let Some(errands) = &mut *errands.lock() {
                errands.push(errand);
            }
            host.ring();
        });
        (station, courier)
    }
}

impl Station for ErrandStation {
    fn name(&self) -> &'static str {
        "render"
    }

    fn poll(&mut self, _: &Shared) -> Result<Option<Duration>> {
        let errands = self.0.lock().as_mut().map(std::mem::take);
        errands.into_iter().flatten().for_each(|errand| errand());
        Ok(None)
    }
}

impl Drop for ErrandStation {
    fn drop(&mut self) {
        self.0.lock().take();
    }
}
