//! Where a runtime draws.

#[cfg(feature = "render")]
use fourfold_wgpu::{Destination, WgpuBackend};

use crate::driver::Opened;
use crate::{GpuApi, Result, Size};

/// Where a runtime draws. The default is nowhere, which needs no GPU and sends no snapshots.
///
/// With the `render` feature, `rwh_06::window` makes one from a host's window.
#[derive(Debug, Default)]
pub struct Target {
    #[cfg(feature = "render")]
    destination: Option<Destination>,
}

impl Target {
    /// Nowhere.
    pub fn none() -> Self {
        Self::default()
    }

    /// A texture, which [`Runtime::screenshot`](crate::Runtime::screenshot) reads.
    #[cfg(feature = "render")]
    pub fn offscreen() -> Self {
        Self { destination: Some(Destination::Offscreen(None)) }
    }

    #[cfg(feature = "render")]
    pub(crate) fn open(self, api: Option<GpuApi>, size: Size, antialias: bool) -> Result<Option<Opened>> {
        let Some(destination) = self.destination else { return Ok(None) };
        let on_host = matches!(destination, Destination::Window(_));
        let opener: crate::driver::Opener =
            std::sync::Arc::new(move |size| Ok(Box::new(WgpuBackend::new(&destination, api, size, antialias)?)));
        Ok(Some(Opened { backend: opener(size)?, opener, on_host }))
    }

    #[cfg(not(feature = "render"))]
    pub(crate) fn open(self, _api: Option<GpuApi>, _size: Size, _antialias: bool) -> Result<Option<Opened>> {
        Ok(None)
    }
}

/// For windows that have the traits of raw-window-handle 0.6, as those of winit 0.30 do.
#[cfg(feature = "render")]
pub mod rwh_06 {
    use std::fmt::Debug;
    use std::sync::Arc;

    pub use wgpu::rwh::{HasDisplayHandle, HasWindowHandle};

    use super::{Destination, Target};

    /// A host's window. Build the runtime on the thread of the window's event loop. It keeps the window until
    /// its threads have ended.
    pub fn window(window: Arc<impl HasWindowHandle + HasDisplayHandle + Debug + Send + Sync + 'static>) -> Target {
        Target { destination: Some(Destination::Window(window)) }
    }
}

/// For hosts that use wgpu 30.
#[cfg(feature = "render")]
pub mod wgpu_30 {
    pub use wgpu;

    use super::{Destination, Target};

    /// A texture on an adapter of this instance, which lets the host choose the back ends and their options.
    pub fn offscreen(instance: wgpu::Instance) -> Target {
        Target { destination: Some(Destination::Offscreen(Some(instance))) }
    }
}
