//! The render actor's runner, at which the views take turns.

use std::time::Duration;

use fourfold_render::Frame;

use super::stream::Renderer;
use super::thread_group::Runner;
use super::view_renderer::ViewRenderer;
use super::{Latest, Shared};
use crate::{GpuEvent, Result, ViewId};

pub(crate) type FrameHook = Box<dyn FnMut(&Frame<'_>) + Send>;
pub(crate) type GpuHook = Box<dyn FnMut(ViewId, &GpuEvent) + Send>;

pub(super) struct RenderRunner {
    pub(super) renderer: Renderer,
    pub(super) screens: Vec<ViewRenderer>,
    pub(super) arrivals: Latest<Vec<ViewRenderer>>,
    /// Set when something live has changed or a pipeline has been built, which any view may show.
    pub(super) alarm: Latest<()>,
    pub(super) on_frame: FrameHook,
    pub(super) on_gpu: GpuHook,
}

impl Runner for RenderRunner {
    fn name(&self) -> &'static str {
        "render"
    }

    fn poll(&mut self, shared: &Shared) -> Result<Option<Duration>> {
        for screen in self.arrivals.take().into_iter().flatten() {
            screen.join(&mut self.renderer.actor);
            self.screens.push(screen);
        }
        self.renderer.follow_streams();
        if self.alarm.take().is_some() {
            self.renderer.actor.redraw_all();
        }
        let mut index = 0;
        while let Some(screen) = self.screens.get_mut(index) {
            let id = screen.id;
            if let Some(closed) = screen.turn(&mut self.renderer, shared, &mut self.on_frame)? {
                self.renderer.actor.remove_view();
                self.screens.remove(index);
                shared.forget_gpu(id);
                shared.set_shown(id, None);
                shared.update_stats(|stats| (stats.draw_calls, stats.instances, stats.triangles) = (0, 0, 0));
                closed.send(Ok(()));
                continue;
            }
            screen.gpu.events.drain(..).for_each(|event| (self.on_gpu)(id, &event));

            index += 1;
        }
        self.renderer.return_buffers();
        // One view's frame can make another's due.
        Ok(self.screens.iter().filter_map(|screen| screen.deadline(&mut self.renderer.actor)).min())
    }
}

impl Drop for RenderRunner {
    /// A surface must not outlive the renderer's thread.
    fn drop(&mut self) {
        self.arrivals.take();
    }
}
