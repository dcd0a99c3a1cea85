//! The render actor's runner, at which the views take turns.

use std::time::Duration;

use fourfold_core::Workers;
use fourfold_render::Frame;

use super::thread_group::Runner;
use super::view_renderer::ViewRenderer;
use super::{Latest, Shared};
use crate::{GpuEvent, Result, ViewId};

pub(crate) type FrameHook = Box<dyn FnMut(&Frame<'_>) + Send>;
pub(crate) type GpuHook = Box<dyn FnMut(ViewId, &GpuEvent) + Send>;

pub(super) struct RenderRunner {
    pub(super) screens: Vec<ViewRenderer>,
    pub(super) arrivals: Latest<Vec<ViewRenderer>>,
    pub(super) workers: Workers,
    pub(super) on_frame: FrameHook,
    pub(super) on_gpu: GpuHook,
}

impl Runner for RenderRunner {
    fn name(&self) -> &'static str {
        "render"
    }

    fn poll(&mut self, shared: &Shared) -> Result<Option<Duration>> {
        for mut screen in self.arrivals.take().into_iter().flatten() {
            screen.actor.set_workers(self.workers.clone());
            self.screens.push(screen);
        }
        let (mut deadline, mut index) = (None, 0);
        while let Some(screen) = self.screens.get_mut(index) {
            let id = screen.id();
            if let Some(closed) = screen.turn(shared, &mut self.on_frame)? {
                self.screens.remove(index);
                shared.forget_gpu(id);
                shared.update_stats(|stats| (stats.draw_calls, stats.instances, stats.triangles) = (0, 0, 0));
                closed.send(Ok(()));
                continue;
            }
            screen.gpu.events.drain(..).for_each(|event| (self.on_gpu)(id, &event));
            deadline = deadline.into_iter().chain(screen.deadline()).min();
            index += 1;
        }
        Ok(deadline)
    }
}

impl Drop for RenderRunner {
    /// A surface must not outlive the renderer's thread.
    fn drop(&mut self) {
        self.arrivals.take();
    }
}
