//! Views: the pictures of one runtime, each with its own target, camera, steering and size.

use std::fmt;

use fourfold_core::require;
use fourfold_protocol::ShownFrame;
use fourfold_ui::Projector;
use glam::{Vec2, Vec3};

use crate::driver::{Driver, Intent, Request, Settle};
use crate::{
    Camera, Capabilities, IdBuffer, InputEvent, NodeId, Pick, PlatformOutput, Ray, Result, Screenshot,
    ScreenshotRequest, Size, Target, ViewId,
};

pub(crate) fn check_scale_factor(factor: f32) -> Result<f32> {
    require!((0.1..=32.0).contains(&factor), "the scale factor {factor} is not from 0.1 to 32");
    Ok(factor)
}

/// One of a runtime's views, from [`Runtime::view`](crate::Runtime::view).
pub struct ViewMut<'a> {
    pub(crate) id: ViewId,
    pub(crate) driver: &'a mut Driver,
}

impl ViewMut<'_> {
    /// Which view it is.
    pub fn id(&self) -> ViewId {
        self.id
    }

    /// Passes on something that the user did in this view. It does not wait for a step.
    ///
    /// The pointer is aimed by the picture on screen. For a script, that picture is the world's own state after
    /// [`Runtime::step`](crate::Runtime::step) or [`screenshot`](Self::screenshot).
    pub fn input(&mut self, event: InputEvent) -> Result<()> {
        self.driver.input(Some(self.id), event)
    }

    /// Sets the size of the picture. While it has no pixels, nothing is drawn and steps go on.
    pub fn resize(&mut self, size: Size) {
        self.driver.change_view(self.id, |view| view.size = Some(size));
    }

    /// Sets how many physical pixels a logical one is, from 0.1 to 32.
    pub fn set_scale_factor(&mut self, factor: f32) -> Result<()> {
        check_scale_factor(factor)
            .map(|factor| self.driver.change_view(self.id, |view| view.scale_factor = Some(factor)))
    }

    /// What it wants of its window. The host is woken when that changes. A winit window and an egui view see to it
    /// themselves.
    pub fn wishes(&self) -> PlatformOutput {
        self.driver.notices(self.id).read().wishes
    }

    /// What the user has cut or copied since the last call, for the clipboard. The host is woken when there is some.
    pub fn take_copied(&mut self) -> Option<String> {
        self.driver.notices(self.id).read().copied.take()
    }

    /// What it shows of the world after the latest step and every edit so far.
    pub(crate) fn settle(&mut self) -> Result<ShownFrame> {
        self.driver.call(|reply| Request::Settle(self.id, Settle::Aim(reply)))
    }

    /// What [`World::pick`](crate::World::pick) finds at a physical pixel of the view, looking through a viewport if one is
    /// there. It waits for the simulation.
    pub fn pick(&mut self, pixel: Vec2) -> Result<Option<Pick>> {
        let seen = self.settle()?;
        let aim = seen.aim(pixel, seen.widgets.at(pixel).map(|spot| spot.node));
        self.driver.call(|reply| Request::answered(Intent::Control, move |world| world.pick(aim?.sight), reply))
    }

    /// The camera of its latest frame. Before the first, it waits for one.
    fn projector(&mut self) -> Result<Option<Projector>> {
        let frame = self.driver.shared.shown(self.id).map_or_else(|| self.settle(), Ok)?;
        Ok(frame.view.map(|view| view.projector(frame.world_origin, frame.up)))
    }

    /// The physical pixel at which its latest frame has a point of the world, as the user has steered the camera. That may be beyond
    /// the picture's edges. There is none for a point behind the camera, or with no camera. It does not wait for a step.
    pub fn to_pixel(&mut self, point: Vec3) -> Result<Option<Vec2>> {
        Ok(self.projector()?.and_then(|camera| camera.pixel(point + camera.world_origin)))
    }

    /// The line of sight through a physical pixel of its latest frame, in world space. It starts on the camera's near plane, and its
    /// direction has a length of 1. There is none with no camera. It does not wait for a step.
    pub fn to_ray(&mut self, pixel: Vec2) -> Result<Option<Ray>> {
        require!(pixel.is_finite(), "the pixel {pixel} is not finite");
        Ok(self.projector()?.map(|camera| {
            let (origin, direction) = camera.sight(pixel);
            Ray::new(origin - camera.world_origin, direction)
        }))
    }

    /// Says whether the view can be seen. While it cannot, nothing is drawn and steps go on.
    pub fn set_visible(&mut self, visible: bool) {
        self.driver.change_view(self.id, |view| view.visible = Some(visible));
    }

    /// Asks for a frame although the scene has not changed, as when the window has been uncovered.
    pub fn redraw(&mut self) {
        self.driver.change_view(self.id, |view| view.redraw = true);
    }

    /// Looks through a node's [`Camera`], or with `None` through [the world's](crate::World::camera), as it also does
    /// while that node is disabled or gone. The choice is the host's, and is no part of the world's state. If the
    /// camera has a [`StableId`](crate::StableId), the view goes to the node with that id in a scene that is opened later.
    ///
    /// It does not wait for a step, so a node that has no camera gives a warning and not an error.
    pub fn set_camera(&mut self, camera: impl Into<Option<NodeId>>) -> Result<()> {
        let (id, camera, shared) = (self.id, camera.into(), self.driver.shared.clone());
        self.driver.request(Request::Call(Box::new(move |simulation| {
            match camera.map(|node| simulation.world().get::<Camera>(node)).transpose() {
                Ok(_) => simulation.set_view_camera(id, camera),
                Err(error) => shared.ignore(format!("a view keeps its camera: {error}")),
            }
            Ok(None)
        })))
    }

    /// Has the application's own passes join those of each picture that this view draws through a camera, or with `None`
    /// leave them. It does not wait for a step. Setting a clone with other uniforms compiles nothing.
    ///
    /// A camera with a graph tone-maps unlit and 2D content in the world too, as one with `Effects` does.
    ///
    /// # Errors
    ///
    /// The graph has a cycle or is past a limit, or a pass's WGSL is not valid. The view then keeps the graph that it had.
    #[cfg(feature = "render")]
    pub fn set_render_graph(
        &mut self,
        camera: NodeId,
        graph: impl Into<Option<crate::gpu::RenderGraph>>,
    ) -> Result<()> {
        let graph = graph.into();
        graph.iter().try_for_each(fourfold_wgpu::check_graph)?;
        self.driver.change_view(self.id, |view| _ = view.graphs.insert(camera, graph));
        Ok(())
    }

    /// A picture of the world after its latest step and every edit so far, as the user has steered the camera.
    pub fn screenshot(&mut self) -> Result<Screenshot> {
        self.driver.call(|reply| Request::Settle(self.id, Settle::Capture(reply)))
    }

    /// Asks for a picture of what the view shows now, and waits for neither a step nor the GPU. The host is woken when it is
    /// ready. In a mode that draws on the host's thread, it is made in the next [`advance`](crate::Runtime::advance).
    pub fn request_screenshot(&mut self) -> ScreenshotRequest {
        let (reply, picture) = self.driver.reply();
        self.driver.change_view(self.id, |view| view.captures.push(reply));
        ScreenshotRequest(picture)
    }

    /// Draws the same picture's meshes as the nodes that they belong to, and waits for the GPU. 2D content and widgets are
    /// left out. It depends on the GPU, so keep it out of a run that must replay, or send its result as a command.
    pub fn id_buffer(&mut self) -> Result<IdBuffer> {
        self.driver.call(|reply| Request::Settle(self.id, Settle::CaptureIds(reply)))
    }

    /// What it draws with, unless the GPU is lost.
    pub fn capabilities(&self) -> Option<Capabilities> {
        self.driver.shared.capabilities(self.id)
    }

    /// Draws somewhere else from now on, with the same camera and steering. This is how a host replaces a window or
    /// a device of its own that was lost. The view is then visible, keeps its size, and gives
    /// [`GpuEvent::Restored`](crate::GpuEvent::Restored).
    ///
    /// # Errors
    ///
    /// The target cannot be opened, or is [`Target::none`].
    pub fn set_target(&mut self, target: Target) -> Result<()> {
        self.driver.retarget(self.id, target)
    }

    /// Destroys the view's GPU device as a driver's reset would, so that a host can test what it does then. Any view that
    /// shares the device loses it too.
    pub fn simulate_device_loss(&mut self) {
        self.driver.change_view(self.id, |view| view.break_device = true);
    }
}

impl fmt::Debug for ViewMut<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ViewMut").field(&self.id).finish()
    }
}
