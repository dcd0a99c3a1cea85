//! Hands each frame of a view to the host, as bytes.

use std::sync::Arc;

use fourfold_render::{Backend, Drawn, FrameViews, HostDispatcher, MissingPipelines, Usage};
use parking_lot::Mutex;

use super::backends::Chosen;
use crate::{Capabilities, PassTime, Result, Screenshot, Size};

/// Where the frames of a [`Target::pixels`](crate::Target::pixels) appear. The host is woken for each.
///
/// The thread that draws waits while the GPU finishes a frame and copies it back.
#[derive(Clone, Debug, Default)]
pub struct Pixels(Arc<Mutex<Option<Screenshot>>>);

impl Pixels {
    /// The latest frame, if one has been drawn since the last call. This never waits.
    pub fn take(&self) -> Option<Screenshot> {
        self.0.lock().take()
    }

    pub(super) fn filled_by(self, (first, opener): Chosen) -> Chosen {
        let wrap = move |inner| -> Box<dyn Backend> {
            Box::new(Capturing { inner, output: self.clone(), dispatcher: HostDispatcher::default() })
        };
        (wrap(first), Arc::new(move || opener().map(&wrap)))
    }
}

/// Another back end, which captures each frame in place of drawing it.
struct Capturing {
    inner: Box<dyn Backend>,
    output: Pixels,
    dispatcher: HostDispatcher,
}

impl Backend for Capturing {
    fn draw(&mut self, frame_views: &mut FrameViews<'_>, _: MissingPipelines) -> Result<Drawn> {
        let frame = Screenshot { size: frame_views.size(), rgba: self.inner.capture(frame_views)? };
        let untaken = self.output.0.lock().replace(frame);
        if untaken.is_none() {
            // The task is only there to wake the host.
            self.dispatcher.post(|| {});
        }
        Ok(Drawn::Whole)
    }

    fn set_dispatcher(&mut self, dispatcher: HostDispatcher) {
        self.inner.set_dispatcher(dispatcher.clone());
        self.dispatcher = dispatcher;
    }

    fn capabilities(&self) -> Capabilities {
        self.inner.capabilities()
    }

    fn capture(&mut self, frame_views: &mut FrameViews<'_>) -> Result<Vec<u8>> {
        self.inner.capture(frame_views)
    }

    fn check_size(&self, size: Size) -> Result<()> {
        self.inner.check_size(size)
    }

    fn break_device(&mut self) {
        self.inner.break_device();
    }

    fn usage(&self) -> Usage {
        self.inner.usage()
    }

    fn pass_times(&self) -> &[PassTime] {
        self.inner.pass_times()
    }

    fn capture_slots(&mut self, frame_views: &mut FrameViews<'_>) -> Result<Vec<u32>> {
        self.inner.capture_slots(frame_views)
    }

    fn scene_id(&self) -> Option<usize> {
        self.inner.scene_id()
    }

    fn places_nodes(&self) -> bool {
        self.inner.places_nodes()
    }
}
