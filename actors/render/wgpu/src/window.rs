//! A window's surface: its settings, its size, and the frame that has been acquired from it.

#[cfg(all(unix, not(target_vendor = "apple")))]
mod wayland;

use std::sync::Arc;

use fourfold_core::{Error, ErrorCode, Result, Size};
use fourfold_profiling::Zone;
use fourfold_render::{GpuSettings, HostDispatcher, PresentMode, Window};
use parking_lot::Mutex;
use wgpu::{CompositeAlphaMode, CurrentSurfaceTexture, TextureFormat, TextureUsages};

use crate::adapter::Rejection;
use crate::device::{Gpu, TextureShape, failed_to_start};
use crate::shaders;

/// Configuring a surface from another thread is not documented as safe there.
const CONFIGURE_ON_HOST: bool = cfg!(target_os = "macos");
/// A window that changes size under the call can make it fail. One that fails this many times running is lost.
const CONFIGURE_ATTEMPTS: u32 = 5;

/// Says when the compositor will take another frame.
trait Throttle: Send {
    fn allows_frame(&mut self, is_resized: bool) -> bool;
    fn before_present(&mut self);
}

#[derive(Clone, PartialEq)]
enum Swapchain {
    Stale,
    Configuring,
    Failed(String),
    /// It is yet to show a frame. It shows one before it is resized again, or a long resize would show none.
    Fresh,
    Used,
}

pub(crate) struct WindowTarget {
    // Before the surface, so that it is dropped first.
    frame: Option<wgpu::SurfaceTexture>,
    throttle: Option<Box<dyn Throttle>>,
    surface: Arc<wgpu::Surface<'static>>,
    config: wgpu::SurfaceConfiguration,
    swapchain: Arc<Mutex<Swapchain>>,
    failures: u32,
    /// For a transparent window: the picture, and what converts it to the alpha that compositors expect.
    translucent: Option<(wgpu::Texture, wgpu::RenderPipeline)>,
}

fn lost(message: &str) -> Error {
    Error::new(ErrorCode::DeviceLost, message)
}

fn first_offered<T: Copy + PartialEq>(wanted: &[T], offered: &[T]) -> Option<T> {
    wanted.iter().copied().find(|one| offered.contains(one))
}

fn configuration(
    gpu: &Gpu,
    surface: &wgpu::Surface,
    settings: &GpuSettings,
) -> Result<wgpu::SurfaceConfiguration, Rejection> {
    use wgpu::PresentMode::{Fifo, Immediate, Mailbox};

    let offered = surface.get_capabilities(&gpu.adapter);
    let format = first_offered(&[TextureFormat::Bgra8UnormSrgb, TextureFormat::Rgba8UnormSrgb], &offered.formats);
    let (mut config, format) = (surface.get_default_config(&gpu.adapter, 1, 1).zip(format))
        .ok_or_else(|| Rejection::Unusable(failed_to_start("the window's surface has no 8-bit sRGB format")))?;
    let unsuited = |message: String| Rejection::Unsuited(Error::new(ErrorCode::UnsupportedGpuFeature, message));
    let mode = settings.present_mode.unwrap_or_default();
    let modes: &[_] = match mode {
        PresentMode::Mailbox => &[Mailbox],
        PresentMode::Immediate => &[Immediate],
        PresentMode::NoVsync => &[Immediate, Mailbox],
        _ => &[Fifo],
    };
    config.present_mode = first_offered(modes, &offered.present_modes)
        .ok_or_else(|| unsuited(format!("the window's surface lacks the present mode {mode:?}")))?;
    if settings.transparent {
        // Metal calls it `PostMultiplied`, and Core Animation multiplies nothing.
        let modes =
            [CompositeAlphaMode::PreMultiplied, CompositeAlphaMode::Inherit, CompositeAlphaMode::PostMultiplied];
        config.alpha_mode = first_offered(&modes, &offered.alpha_modes)
            .ok_or_else(|| unsuited("the window's surface cannot be transparent".into()))?;
    }
    config.desired_maximum_frame_latency = settings.frame_latency.unwrap_or(config.desired_maximum_frame_latency);
    Ok(wgpu::SurfaceConfiguration { format, ..config })
}

/// The size that a swapchain must have, where Vulkan leaves no choice, as on Windows and X11.
#[cfg(not(target_vendor = "apple"))]
#[expect(unsafe_code)]
fn required_size(gpu: &Gpu, surface: &wgpu::Surface) -> Option<Size> {
    use wgpu::hal::{Adapter, api::Vulkan};

    // SAFETY: The two handles are only read, and both outlive the call. They come from one instance.
    let capabilities = unsafe { gpu.adapter.as_hal::<Vulkan>()?.surface_capabilities(&*surface.as_hal::<Vulkan>()?) };
    capabilities?.current_extent.map(|extent| Size::new(extent.width, extent.height))
}

#[cfg(target_vendor = "apple")]
fn required_size(_: &Gpu, _: &wgpu::Surface) -> Option<Size> {
    None
}

fn picture(gpu: &Gpu, size: Size, format: TextureFormat) -> wgpu::Texture {
    gpu.texture("picture", size, TextureShape::plain(format, TextureUsages::TEXTURE_BINDING))
}

impl WindowTarget {
    pub(crate) fn new(
        gpu: &Gpu,
        window: &Arc<dyn Window>,
        surface: Arc<wgpu::Surface<'static>>,
        settings: &GpuSettings,
    ) -> Result<Self, Rejection> {
        let config = configuration(gpu, &surface, settings)?;
        let translucent = settings.transparent.then(|| {
            (
                picture(gpu, Size::new(1, 1), config.format),
                gpu.full_screen_pipeline("alpha", shaders::TRANSLUCENT, config.format),
            )
        });
        let swapchain = Arc::new(Mutex::new(Swapchain::Stale));
        Ok(Self { frame: None, throttle: None, surface, config, swapchain, failures: 0, translucent }
            .throttled(gpu, window))
    }

    /// On Wayland, presenting in step with the display blocks for as long as the window is not shown.
    #[cfg(all(unix, not(target_vendor = "apple")))]
    fn throttled(mut self, gpu: &Gpu, window: &Arc<dyn Window>) -> Self {
        let has_mailbox =
            self.surface.get_capabilities(&gpu.adapter).present_modes.contains(&wgpu::PresentMode::Mailbox);
        if self.config.present_mode == wgpu::PresentMode::Fifo
            && let Some(callbacks) = wayland::FrameCallbacks::new(window, !has_mailbox)
        {
            self.throttle = Some(Box::new(callbacks));
            if has_mailbox {
                self.config.present_mode = wgpu::PresentMode::Mailbox;
            }
        }
        self
    }

    #[cfg(not(all(unix, not(target_vendor = "apple"))))]
    fn throttled(self, _: &Gpu, _: &Arc<dyn Window>) -> Self {
        self
    }

    pub(crate) fn format(&self) -> TextureFormat {
        self.config.format
    }

    pub(crate) fn is_opaque(&self) -> bool {
        self.translucent.is_none()
    }

    fn size(&self) -> Size {
        Size::new(self.config.width, self.config.height)
    }

    fn configure(&mut self, gpu: &Gpu, size: Size, dispatcher: &HostDispatcher) {
        (self.frame, self.config.width, self.config.height) = (None, size.width, size.height);
        self.translucent.iter_mut().for_each(|(texture, _)| *texture = picture(gpu, size, texture.format()));
        *self.swapchain.lock() = Swapchain::Configuring;
        let (surface, device, config) = (self.surface.clone(), gpu.device.clone(), self.config.clone());
        let swapchain = self.swapchain.clone();
        let configure = move || {
            let scope = device.push_error_scope(wgpu::ErrorFilter::Validation);
            surface.configure(&device, &config);
            let error = pollster::block_on(scope.pop());
            *swapchain.lock() = error.map_or(Swapchain::Fresh, |error| Swapchain::Failed(error.to_string()));
        };
        // It is not waited for, since the simulation may be on this thread and the host waiting for that.
        if CONFIGURE_ON_HOST { dispatcher.post(configure) } else { configure() }
    }

    /// Works towards a swapchain of a size, and returns whether there is one to draw to.
    fn prepare(&mut self, gpu: &Gpu, wanted: Size, dispatcher: &HostDispatcher) -> Result<bool> {
        let before = self.swapchain.lock().clone();
        if before == Swapchain::Stale || (before == Swapchain::Used && self.size() != wanted) {
            let size = required_size(gpu, &self.surface).unwrap_or(wanted);
            if size.is_empty() || gpu.check_picture(size).is_err() {
                return Ok(false);
            }
            if before == Swapchain::Stale || size != self.size() {
                self.configure(gpu, size, dispatcher);
                gpu.check()?;
            }
        } else if before == Swapchain::Fresh && self.size() != wanted {
            (dispatcher.alarm)();
        }
        let mut swapchain = self.swapchain.lock();
        if let Swapchain::Failed(cause) = &*swapchain {
            self.failures += 1;
            if self.failures == CONFIGURE_ATTEMPTS {
                return Err(lost(&format!("the window's surface cannot be configured: {}", cause.trim())));
            }
            *swapchain = Swapchain::Stale;
        }
        Ok(matches!(*swapchain, Swapchain::Fresh | Swapchain::Used))
    }

    /// A frame that was acquired and not presented is used again.
    pub(crate) fn acquire(&mut self, gpu: &Gpu, wanted: Size, dispatcher: &HostDispatcher) -> Result<Option<Size>> {
        let _zone = Zone::new("wait_surface");
        let is_resized = self.size() != wanted;
        if !self.throttle.as_mut().is_none_or(|it| it.allows_frame(is_resized))
            || !self.prepare(gpu, wanted, dispatcher)?
        {
            return Ok(None);
        }
        if self.frame.is_none() {
            let (frame, next) = match self.surface.get_current_texture() {
                CurrentSurfaceTexture::Success(texture) => (Some(texture), Swapchain::Used),
                CurrentSurfaceTexture::Suboptimal(texture) => (Some(texture), Swapchain::Stale),
                CurrentSurfaceTexture::Outdated => (None, Swapchain::Stale),
                CurrentSurfaceTexture::Lost => return Err(lost("the window's surface was lost")),
                _ => (None, Swapchain::Used),
            };
            (self.frame, self.failures, *self.swapchain.lock()) = (frame, 0, next);
            gpu.check()?;
        }
        Ok(self.frame.as_ref().map(|_| self.size()))
    }

    fn acquired(&self) -> &wgpu::Texture {
        &self.frame.as_ref().expect("a frame is drawn only once it is acquired").texture
    }

    pub(crate) fn texture(&self) -> &wgpu::Texture {
        self.translucent.as_ref().map_or_else(|| self.acquired(), |(picture, _)| picture)
    }

    pub(crate) fn present(&mut self, gpu: &Gpu, mut encoder: wgpu::CommandEncoder) {
        if let Some((picture, pipeline)) = &self.translucent {
            let [from, to] = [picture, self.acquired()].map(|texture| texture.create_view(&Default::default()));
            gpu.full_screen(&mut encoder, pipeline, [wgpu::BindingResource::TextureView(&from)], &to);
        }
        gpu.queue.submit([encoder.finish()]);
        self.throttle.iter_mut().for_each(|throttle| throttle.before_present());
        self.frame.take().into_iter().for_each(|frame| gpu.queue.present(frame));
    }
}
