//! A view for egui 0.38, drawn on the host's wgpu device. `examples/embed_egui.rs` is a whole application.

mod events;

use std::fmt;
use std::sync::Arc;
use std::time::Instant;

pub use {egui, egui_wgpu};

use crate::wgpu_30::{self, Canvas};
use crate::{Builder, Result, Runtime, Size};
use events::Router;

/// eframe's default wgpu options, with the limits that a [`View`] needs. On OpenGL it otherwise asks for too few.
pub fn wgpu_options() -> egui_wgpu::WgpuConfiguration {
    let mut options = egui_wgpu::WgpuConfiguration::default();
    if let egui_wgpu::WgpuSetup::CreateNew(setup) = &mut options.wgpu_setup {
        let theirs = setup.device_descriptor.clone();
        setup.device_descriptor = Arc::new(move |adapter| {
            let descriptor = theirs(adapter);
            wgpu::DeviceDescriptor {
                required_limits: wgpu_30::required_limits(descriptor.required_limits),
                ..descriptor
            }
        });
    }
    options
}

/// A runtime, and the widget that shows it.
///
/// The picture follows the widget's size and scale factor. It gets the pointer while that is over it or a drag began
/// on it, and keys once it has been clicked. It asks egui to repaint only when the runtime has work for this thread.
///
/// A call to the runtime or its handle may ask for that repaint, so, like a call to the context, it must not be made
/// inside a closure that holds the context's lock, such as that of `Ui::input`.
pub struct View {
    runtime: Runtime,
    canvas: Canvas,
    gpu: egui_wgpu::RenderState,
    texture: Option<Registration>,
    size: Size,
    router: Router,
}

impl View {
    /// Starts a runtime on egui's device. The builder's target, size and `on_wake` are the view's to set.
    pub fn start(mut builder: Builder, context: &egui::Context, gpu: &egui_wgpu::RenderState) -> Result<Self> {
        let (target, canvas) = wgpu_30::shared_device(gpu.adapter.clone(), gpu.device.clone(), gpu.queue.clone());
        let (context, size) = (context.clone(), Size::new(0, 0));
        builder.options.size = None;
        let runtime = builder.target(target).size(size).on_wake(move || context.request_repaint()).start()?;
        Ok(Self { runtime, canvas, gpu: gpu.clone(), texture: None, size, router: Router::default() })
    }

    /// The runtime.
    pub fn runtime(&mut self) -> &mut Runtime {
        &mut self.runtime
    }

    /// Moves to another device, after egui's was lost.
    pub fn set_render_state(&mut self, gpu: &egui_wgpu::RenderState) -> Result<()> {
        let (target, canvas) = wgpu_30::shared_device(gpu.adapter.clone(), gpu.device.clone(), gpu.queue.clone());
        self.runtime.set_target(target)?;
        (self.canvas, self.gpu, self.texture) = (canvas, gpu.clone(), None);
        Ok(())
    }

    /// Does the runtime's work for this thread. [`show`](Self::show) calls it. In the modes that need the host, call
    /// it whenever the view is not shown but should go on.
    pub fn advance(&mut self, context: &egui::Context) -> Result<()> {
        if let Some(deadline) = self.runtime.advance()? {
            context.request_repaint_after(deadline.saturating_duration_since(Instant::now()));
        }
        Ok(())
    }

    /// Fills the available space with the picture. The error is the one that ended the run.
    pub fn show(&mut self, ui: &mut egui::Ui) -> Result<egui::Response> {
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), egui::Sense::click_and_drag());
        let pixels = (rect.size() * ui.ctx().pixels_per_point()).round();
        let size = Size::new(pixels.x as u32, pixels.y as u32);
        if std::mem::replace(&mut self.size, size) != size {
            self.runtime.resize(size);
        }
        self.router.route(&response).into_iter().try_for_each(|event| self.runtime.input(event))?;
        self.advance(ui.ctx())?;
        if let Some(id) = self.registered_texture() {
            let whole = egui::Rect::from_min_max(egui::Pos2::ZERO, egui::pos2(1.0, 1.0));
            ui.painter().image(id, rect, whole, egui::Color32::WHITE);
        }
        Ok(response)
    }

    /// Takes the runtime out of the view, to [finish](Runtime::finish) it.
    pub fn into_runtime(self) -> Runtime {
        self.runtime
    }

    fn registered_texture(&mut self) -> Option<egui::TextureId> {
        let latest = self.canvas.texture()?;
        if self.texture.as_ref().is_none_or(|registration| registration.texture != latest) {
            let (view, renderer) = (latest.create_view(&Default::default()), self.gpu.renderer.clone());
            let id = renderer.write().register_native_texture(&self.gpu.device, &view, wgpu::FilterMode::Linear);
            self.texture = Some(Registration { id, texture: latest, renderer });
        }
        self.texture.as_ref().map(|registration| registration.id)
    }
}

/// A texture that egui knows, for as long as this lasts.
struct Registration {
    id: egui::TextureId,
    texture: wgpu::Texture,
    renderer: Arc<egui::mutex::RwLock<egui_wgpu::Renderer>>,
}

impl Drop for Registration {
    fn drop(&mut self) {
        self.renderer.write().free_texture(&self.id);
    }
}

impl fmt::Debug for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("View").field("runtime", &self.runtime).field("size", &self.size).finish_non_exhaustive()
    }
}
