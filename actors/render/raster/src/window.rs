//! A window that takes pixels from memory.

use std::num::NonZeroU32;
use std::sync::Arc;

use fourfold_core::{Error, ErrorCode, Result, Size};
use fourfold_render::Window;
use softbuffer::{Context, SoftBufferError, Surface};

pub(crate) struct WindowSurface(Surface<Arc<dyn Window>, Arc<dyn Window>>);

impl WindowSurface {
    pub(crate) fn new(window: Arc<dyn Window>) -> Result<Self> {
        let surface = Context::new(window.clone()).and_then(|context| Surface::new(&context, window));
        surface.map(Self).map_err(|error| {
            Error::new(
                ErrorCode::RendererInitializationFailed,
                format!("the window takes no pixels from the CPU: {error}"),
            )
        })
    }

    pub(crate) fn present(&mut self, size: Size, paint: impl FnOnce(&mut [u32]) -> Result<()>) -> Result<()> {
        let lost = |error: SoftBufferError| {
            Error::new(ErrorCode::DeviceLost, format!("the window's surface was lost ({error})"))
        };
        let Some((width, height)) = NonZeroU32::new(size.width).zip(NonZeroU32::new(size.height)) else {
            return Ok(());
        };
        self.0.resize(width, height).map_err(lost)?;
        let mut buffer = self.0.buffer_mut().map_err(lost)?;
        paint(&mut buffer)?;
        buffer.present().map_err(lost)
    }
}
