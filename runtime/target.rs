//! Where a runtime draws.

use fourfold_render::Backend;
#[cfg(feature = "render")]
use fourfold_wgpu::{Destination, WgpuBackend};

use crate::{Result, Size};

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
    pub(crate) fn open(self, size: Size, antialias: bool) -> Result<Option<Box<dyn Backend>>> {
        let open = |destination| Ok(Box::new(WgpuBackend::new(destination, size, antialias)?) as Box<dyn Backend>);
        self.destination.map(open).transpose()
    }

    #[cfg(not(feature = "render"))]
    pub(crate) fn open(self, _size: Size, _antialias: bool) -> Result<Option<Box<dyn Backend>>> {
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

    /// A host's window. Build the runtime on the thread of the window's event loop, and drop it before the window.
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
