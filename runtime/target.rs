//! Where a view is drawn.

mod backends;
mod pixels;

use std::sync::Arc;

use fourfold_render::{Blank, Window};
#[cfg(feature = "render")]
use fourfold_wgpu::Destination;
use raw_window_handle::RawDisplayHandle;

pub(crate) use self::backends::{BUILT_IN, BackendFactory, Quality};
pub use self::pixels::Pixels;
use crate::driver::{Opened, TargetKind};
use crate::{Result, Size, Warning};

#[derive(Debug, Default)]
enum Place {
    #[default]
    Nowhere,
    Blank,
    Offscreen,
    Pixels(Pixels),
    Window(Arc<dyn Window>),
    /// On the host's own instance or device.
    #[cfg(feature = "render")]
    Gpu(Destination),
}

/// Where a view is drawn. The default is nowhere, which needs no GPU and sends no snapshots.
///
/// [`rwh_06::window`] makes one from a host's window.
#[derive(Debug, Default)]
pub struct Target {
    place: Place,
    #[cfg(feature = "winit")]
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

    /// A picture in memory, which [`Runtime::screenshot`](crate::Runtime::screenshot) reads.
    pub fn offscreen() -> Self {
        Self { place: Place::Offscreen, ..Self::default() }
    }

    /// A picture in memory, each of whose frames is handed to the host. It suits any toolkit that can show an image.
    pub fn pixels() -> (Self, Pixels) {
        let pixels = Pixels::default();
        (Self { place: Place::Pixels(pixels.clone()), ..Self::default() }, pixels)
    }

    #[cfg(feature = "render")]
    fn to(destination: Destination) -> Self {
        Self { place: Place::Gpu(destination), ..Self::default() }
    }

    /// Asks a winit window for a size, and gives the one that it has now. Any other target has the size that it is given.
    pub(crate) fn request_size(&self, size: Size) -> Size {
        #[cfg(feature = "winit")]
        if let Some(window) = &self.window {
            let granted = window.request_inner_size(winit::dpi::PhysicalSize::new(size.width, size.height));
            let granted = granted.unwrap_or_else(|| window.inner_size());
            return Size::new(granted.width, granted.height);
        }
        size
    }

    /// Whether it is a window or a device that only the host can resize.
    pub(crate) fn is_sized_by_host(&self) -> bool {
        #[cfg(feature = "winit")]
        if self.window.is_some() {
            return false;
        }
        self.kind() != TargetKind::Offscreen || matches!(self.place, Place::Pixels(_))
    }

    pub(crate) fn is_window(&self) -> bool {
        matches!(self.place, Place::Window(_))
    }

    fn kind(&self) -> TargetKind {
        match &self.place {
            Place::Window(window) => {
                let display = window.display_handle().map(|handle| handle.as_raw());
                TargetKind::Window {
                    on_x11: matches!(display, Ok(RawDisplayHandle::Xlib(_) | RawDisplayHandle::Xcb(_))),
                }
            }
            #[cfg(feature = "render")]
            Place::Gpu(Destination::Shared(_)) => TargetKind::HostsDevice,
            _ => TargetKind::Offscreen,
        }
    }

    pub(crate) fn open(self, quality: &Quality, size: Size, warn: impl Fn(&Warning)) -> Result<Option<Opened>> {
        let kind = self.kind();
        let (backend, opener): backends::Chosen = match self.place {
            Place::Nowhere => return Ok(None),
            Place::Blank => (Box::new(Blank), Arc::new(|| Ok(Box::new(Blank)))),
            Place::Offscreen => quality.choose(None, &warn)?,
            Place::Pixels(pixels) => pixels.filled_by(quality.choose(None, &warn)?),
            Place::Window(window) => quality.choose(Some(window), &warn)?,
            #[cfg(feature = "render")]
            Place::Gpu(destination) => {
                let name = quality.backend_name();
                fourfold_core::require!(
                    matches!(name, "auto" | "gpu"),
                    "the back end {name:?} cannot draw on the host's GPU"
                );
                quality.on_gpu(destination, &warn)?
            }
        };
        quality.check(&*backend, &warn).and(backend.check_size(size))?;
        Ok(Some(Opened {
            backend,
            opener,
            kind,
            #[cfg(feature = "winit")]
            window: self.window,
            frame_rate: quality.frame_rate.or(self.refresh_rate),
        }))
    }
}

/// For windows that have the traits of raw-window-handle 0.6, as those of winit 0.30 do.
pub mod rwh_06 {
    use std::fmt::Debug;
    use std::sync::Arc;

    pub use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

    use super::{Place, Target};

    /// A host's window. Build the runtime on the thread of the window's event loop. It keeps the window until
    /// the view is removed or its threads have ended.
    pub fn window(window: Arc<impl HasWindowHandle + HasDisplayHandle + Debug + Send + Sync + 'static>) -> Target {
        Target { place: Place::Window(window), ..Target::default() }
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
