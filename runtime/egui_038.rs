//! A view for egui 0.38, drawn on the host's wgpu device. `examples/embed_egui.rs` is a whole application.

mod events;
mod services;
mod wake;

use std::fmt;
use std::sync::Arc;
use std::time::Instant;

use fourfold_core::require;
pub use {egui, egui_wgpu};

use crate::driver::ViewGuard;
use crate::wgpu_30::{self, SharedTexture};
use crate::{Builder, Result, Runtime, Size, ViewId};
use events::Router;
use services::Services;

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

/// Has a runtime ask egui for a repaint whenever it has work for egui's thread. This takes the builder's `on_wake`.
pub fn attach(builder: Builder, context: &egui::Context) -> Builder {
    builder.on_wake(wake::waker(context))
}

/// Does a runtime's work for this thread. [`View::show`] calls it. Call it also whenever no view is shown: in
/// eframe that means from `App::logic`, which is all that runs while the window is minimised.
pub fn advance(runtime: &mut Runtime, context: &egui::Context) -> Result<()> {
    if let Some(deadline) = runtime.advance()? {
        context.request_repaint_after(deadline.saturating_duration_since(Instant::now()));
    }
    Ok(())
}

/// A widget that shows one view of a runtime that was built with [`attach`].
///
/// The picture follows the widget's size and scale factor. It gets the pointer while that is over it or a drag began
/// on it, and keys once it has been clicked. The runtime draws the view until it is hidden or the widget
/// is dropped, whether or not the widget is shown. Dropping it frees its GPU memory.
pub struct View {
    id: ViewId,
    output: SharedTexture,
    gpu: egui_wgpu::RenderState,
    texture: Option<Registration>,
    /// With the scale factor.
    size: (Size, f32),
    /// What `--size` asks for, until it is first shown.
    window_size: Option<Size>,
    router: Router,
    services: Services,
    _guard: ViewGuard,
}

impl View {
    /// Adds a view to the runtime, on egui's device.
    pub fn new(runtime: &mut Runtime, gpu: &egui_wgpu::RenderState) -> Result<Self> {
        let (target, output) = wgpu_30::shared_device(gpu.adapter.clone(), gpu.device.clone(), gpu.queue.clone());
        let size = Size::new(0, 0);
        require!(!runtime.options.headless, "`--headless` was given, and the application opened a window");
        let window_size = runtime.options.size.take();
        let id = runtime.add_view(target, size)?;
        Ok(Self {
            id,
            output,
            gpu: gpu.clone(),
            texture: None,
            size: (size, 1.0),
            window_size,
            router: Router::default(),
            services: Services::default(),
            _guard: runtime.driver.guard_view(id),
        })
    }

    /// The view, for [`Runtime::view`].
    pub fn id(&self) -> ViewId {
        self.id
    }

    /// Drops the widget, and waits until its GPU memory is freed.
    pub fn remove(self, runtime: &mut Runtime) -> Result<()> {
        runtime.remove_view(self.id)
    }

    /// Moves to another device, after egui's was lost.
    pub fn set_render_state(&mut self, runtime: &mut Runtime, gpu: &egui_wgpu::RenderState) -> Result<()> {
        let (target, output) = wgpu_30::shared_device(gpu.adapter.clone(), gpu.device.clone(), gpu.queue.clone());
        runtime.view(self.id)?.set_target(target)?;
        (self.output, self.gpu, self.texture) = (output, gpu.clone(), None);
        Ok(())
    }

    /// Fills the available space with the picture. The error is the one that ended the run, or says that the view
    /// was removed. It is also written in the picture's place.
    pub fn show(&mut self, ui: &mut egui::Ui, runtime: &mut Runtime) -> Result<egui::Response> {
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), egui::Sense::click_and_drag());
        self.paint(ui, &response, runtime).map(|()| response).inspect_err(|error| {
            let (font, color) = (egui::TextStyle::Body.resolve(ui.style()), ui.visuals().error_fg_color);
            let text = ui.painter().layout(format!("{error:#}"), font, color, rect.width() * 0.9);
            ui.painter_at(rect).galley(rect.center() - text.size() / 2.0, text, color);
        })
    }

    fn paint(&mut self, ui: &egui::Ui, response: &egui::Response, runtime: &mut Runtime) -> Result<()> {
        let (rect, scale_factor) = (response.rect, ui.ctx().pixels_per_point());
        if let Some(size) = self.window_size.take().map(|size| size.as_vec2() / scale_factor) {
            ui.ctx().send_viewport_cmd(egui::ViewportCommand::InnerSize(egui::vec2(size.x, size.y)));
        }
        let pixels = (rect.size() * scale_factor).round();
        let (size, mut view) = (Size::new(pixels.x as u32, pixels.y as u32), runtime.view(self.id)?);
        if std::mem::replace(&mut self.size, (size, scale_factor)) != (size, scale_factor) {
            view.resize(size);
            view.set_scale_factor(scale_factor)?;
        }
        let has_widgets =
            view.driver.notices(self.id).read().widgets.0.spots.iter().any(|spot| spot.widget.takes_focus());
        self.router.route(response, view.wishes(), has_widgets).into_iter().try_for_each(|event| view.input(event))?;
        advance(runtime, ui.ctx())?;
        self.services.serve(response, &mut runtime.view(self.id)?)?;
        if let Some(id) = self.registered_texture() {
            let whole = egui::Rect::from_min_max(egui::Pos2::ZERO, egui::pos2(1.0, 1.0));
            ui.painter().image(id, rect, whole, egui::Color32::WHITE);
        }
        Ok(())
    }

    fn registered_texture(&mut self) -> Option<egui::TextureId> {
        let latest = self.output.texture()?;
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
        f.debug_struct("View").field("id", &self.id).field("size", &self.size).finish_non_exhaustive()
    }
}
