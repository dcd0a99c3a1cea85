//! Where a view is drawn.

use std::sync::Arc;
#[cfg(feature = "render")]
use std::sync::atomic::{AtomicU32, Ordering};

use fourfold_render::{Backend, Blank, GpuSettings};
#[cfg(feature = "render")]
use fourfold_wgpu::{Destination, WgpuBackend};

use crate::driver::{Opened, Opener, TargetKind};
use crate::{Result, Size, Warning, WarningCode};

/// A GPU that is being reset is asked for this many times, twice a second, before software takes its place.
#[cfg(feature = "render")]
const SOFTWARE_REFUSALS: u32 = 60;

#[derive(Debug, Default)]
enum Place {
    #[default]
    Nowhere,
    Blank,
    #[cfg(feature = "render")]
    Gpu(Destination),
}

/// Where a view is drawn. The default is nowhere, which needs no GPU and sends no snapshots.
///
/// With the `render` feature, `rwh_06::window` makes one from a host's window.
#[derive(Debug, Default)]
pub struct Target {
    place: Place,
    #[cfg(feature = "window")]
    pub(crate) window: Option<Arc<winit::window::Window>>,
    pub(crate) refresh_rate: Option<f64>,
}

impl Target {
    /// Nowhere.
    pub fn none() -> Self {
        Self::default()
    }

    /// A view that is laid out and can be pointed at, but has no picture and needs no GPU.
    pub fn blank() -> Self {
        Self { place: Place::Blank, ..Self::default() }
    }

    /// A texture, which [`Runtime::screenshot`](crate::Runtime::screenshot) reads.
    #[cfg(feature = "render")]
    pub fn offscreen() -> Self {
        Self::to(Destination::Offscreen(None))
    }

    #[cfg(feature = "render")]
    fn to(destination: Destination) -> Self {
        Self { place: Place::Gpu(destination), ..Self::default() }
    }

    /// Asks a winit window for a size, and gives the one that it has now. Any other target has the size that it is given.
    pub(crate) fn request_size(&self, size: Size) -> Size {
        #[cfg(feature = "window")]
        if let Some(window) = &self.window {
            let granted = window.request_inner_size(winit::dpi::PhysicalSize::new(size.width, size.height));
            let granted = granted.unwrap_or_else(|| window.inner_size());
            return Size::new(granted.width, granted.height);
        }
        size
    }

    /// Whether it is a window or a device that only the host can resize.
    pub(crate) fn is_sized_by_host(&self) -> bool {
        #[cfg(feature = "window")]
        if self.window.is_some() {
            return false;
        }
        #[cfg(feature = "render")]
        return matches!(self.place, Place::Gpu(Destination::Window(_) | Destination::Shared(_)));
        #[cfg(not(feature = "render"))]
        false
    }

    pub(crate) fn is_window(&self) -> bool {
        #[cfg(feature = "render")]
        return matches!(self.place, Place::Gpu(Destination::Window(_)));
        #[cfg(not(feature = "render"))]
        false
    }

    #[cfg_attr(not(feature = "render"), expect(unused_variables))]
    pub(crate) fn open(self, quality: &Quality, size: Size, warn: impl Fn(&Warning)) -> Result<Option<Opened>> {
        let opened = |backend: Box<dyn Backend>, opener: Opener| Opened {
            backend,
            opener,
            kind: TargetKind::Offscreen,
            #[cfg(feature = "window")]
            window: self.window,
            frame_rate: quality.frame_rate.or(self.refresh_rate),
        };
        let opened = match self.place {
            Place::Nowhere => return Ok(None),
            Place::Blank => opened(Box::new(Blank), Arc::new(|| Ok(Box::new(Blank)))),
            #[cfg(feature = "render")]
            Place::Gpu(destination) => {
                let backend = Box::new(WgpuBackend::new(&destination, &quality.gpu, size, &quality.devices)?);
                for error in &backend.passed_over {
                    let message = format!("drawing on {} in place of {error:#}", backend.capabilities().adapter);
                    warn(&Warning::new(WarningCode::Degraded, None, message));
                }
                let (was_software, refusals) = (backend.capabilities().software, AtomicU32::new(0));
                let kind = match destination {
                    Destination::Window(_) => TargetKind::Window { on_x11: destination.is_on_x11() },
                    Destination::Shared(_) => TargetKind::HostsDevice,
                    Destination::Offscreen(_) => TargetKind::Offscreen,
                };
                let quality = quality.clone();
                let opener: Opener = Arc::new(move || match destination {
                    Destination::Shared(_) => {
                        Err(crate::Error::new(crate::ErrorCode::DeviceLost, "only the host can replace its device"))
                    }
                    // The size is checked for each frame, so any that fits will do here.
                    _ => {
                        let backend = WgpuBackend::new(&destination, &quality.gpu, Size::new(1, 1), &quality.devices)?;
                        let is_worse = backend.capabilities().software && !was_software;
                        if is_worse && refusals.fetch_add(1, Ordering::Relaxed) < SOFTWARE_REFUSALS {
                            return Err(crate::Error::new(crate::ErrorCode::DeviceLost, "the GPU is not back yet"));
                        }
                        refusals.store(0, Ordering::Relaxed);
                        Ok(Box::new(backend))
                    }
                });
                Opened { kind, ..opened(backend, opener) }
            }
        };
        if let crate::Capabilities { fallback: true, adapter, .. } = opened.backend.capabilities() {
            let message = format!("no GPU works with Vulkan, Metal or DirectX 12, so {adapter} draws with OpenGL");
            warn(&Warning::new(WarningCode::Degraded, None, message));
        }
        Ok(Some(opened))
    }
}

/// How to draw, whatever the target.
#[derive(Clone, Default)]
pub(crate) struct Quality {
    #[cfg(feature = "render")]
    pub(crate) devices: fourfold_wgpu::Devices,
    pub(crate) gpu: GpuSettings,
    pub(crate) frame_rate: Option<f64>,
}

/// For windows that have the traits of raw-window-handle 0.6, as those of winit 0.30 do.
#[cfg(feature = "render")]
pub mod rwh_06 {
    use std::fmt::Debug;
    use std::sync::Arc;

    pub use wgpu::rwh::{HasDisplayHandle, HasWindowHandle};

    use super::{Destination, Target};

    /// A host's window. Build the runtime on the thread of the window's event loop. It keeps the window until
    /// the view is removed or its threads have ended.
    pub fn window(window: Arc<impl HasWindowHandle + HasDisplayHandle + Debug + Send + Sync + 'static>) -> Target {
        Target::to(Destination::Window(window))
    }
}

/// For hosts that use wgpu 30.
#[cfg(feature = "render")]
pub mod wgpu_30 {
    use fourfold_wgpu::HostDevice;
    pub use fourfold_wgpu::{SharedTexture, required_limits};
    pub use wgpu;

    use super::{Destination, Target};

    /// A texture on the host's own device, whose limits must include [`required_limits`].
    ///
    /// Frames are encoded on the thread that draws, and submitted only inside the host's calls to the runtime. The
    /// device's error and loss callbacks stay the host's. If it is lost, give its replacement to
    /// [`ViewMut::set_target`](crate::ViewMut::set_target).
    pub fn shared_device(adapter: wgpu::Adapter, device: wgpu::Device, queue: wgpu::Queue) -> (Target, SharedTexture) {
        let output = SharedTexture::default();
        let host = HostDevice { adapter, device, queue, output: output.clone() };
        (Target::to(Destination::Shared(host)), output)
    }

    /// A texture on an adapter of this instance, which lets the host choose the back ends and their options.
    pub fn offscreen(instance: wgpu::Instance) -> Target {
        Target::to(Destination::Offscreen(Some(instance)))
    }
}
