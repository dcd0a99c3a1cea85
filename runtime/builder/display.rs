//! The builder's choices of window and GPU.

use super::Builder;
use crate::{GpuApi, PowerPreference, PresentMode, Requirement, Texture};

/// A window system takes a title as a C string, and winit panics on one that holds a NUL.
pub(crate) fn without_nul(title: String) -> String {
    title.replace('\0', "")
}

impl Builder {
    /// Sets the title of the window that [`run`](Self::run) opens.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: without_nul(title.into()), ..self }
    }

    /// Sets the icon of the window that [`run`](Self::run) opens, on Windows and X11. macOS and Wayland take theirs from the
    /// installed application.
    pub fn icon(self, icon: Texture) -> Self {
        Self { icon: Some(icon), ..self }
    }

    /// Sets whether the window that [`run`](Self::run) opens fills its monitor. The default is false.
    pub fn fullscreen(self, fullscreen: bool) -> Self {
        Self { fullscreen, ..self }
    }

    /// Sets whether [`run`](Self::run) fails where there is no display. The default is false, and it then runs briefly without one.
    pub fn needs_window(self, needs_window: bool) -> Self {
        Self { needs_window, ..self }
    }

    /// Sets whether the desktop shows through windows, as far as the alpha of the
    /// [background](crate::Environment::background) lets it. A host must also make its own window transparent. A window that
    /// cannot be is refused. The default is false.
    pub fn transparent(mut self, transparent: bool) -> Self {
        self.quality.gpu.transparent = transparent;
        self
    }

    /// Sets when windows show their frames. A window that lacks the mode is refused. To draw faster than the display, raise
    /// the [`frame_rate`](Self::frame_rate) too.
    pub fn present_mode(mut self, mode: PresentMode) -> Self {
        self.quality.gpu.present_mode = Some(mode);
        self
    }

    /// Sets how many frames may wait for a window's display, from 1 to 3. Fewer show input sooner, and more ride out a slow
    /// frame. The default is 2, and a driver that needs more gets more.
    pub fn frame_latency(mut self, frames: u32) -> Self {
        self.quality.gpu.frame_latency = Some(frames);
        self
    }

    /// Sets what draws: `"gpu"`, `"cpu"`, or the name of a [registered](crate::Backends) back end. The default is `"auto"`, which
    /// takes a GPU if there is an adapter. Otherwise it takes the CPU, which draws only 2D content, with a warning.
    pub fn backend(mut self, name: impl Into<String>) -> Self {
        self.quality.backend = Some(name.into());
        self
    }

    /// Passes over each adapter that lacks any of these. If none is left, opening a view fails and names what is lacking.
    pub fn require(mut self, requirements: &[Requirement]) -> Self {
        self.quality.required.extend(requirements);
        self
    }

    /// Warns if what draws lacks any of these. [`Capabilities::meets`](crate::Capabilities::meets) tells the program which.
    pub fn prefer(mut self, requirements: &[Requirement]) -> Self {
        self.quality.preferred.extend(requirements);
        self
    }

    /// Sets which GPU is taken on a machine that has two. The environment variable `WGPU_POWER_PREF` wins over it.
    pub fn power_preference(mut self, preference: PowerPreference) -> Self {
        self.quality.gpu.power_preference = Some(preference);
        self
    }

    /// Draws with this API, or fails at once. The default is the first adapter that works: the GPUs of the platform's own APIs,
    /// then a GPU on OpenGL with a warning, then a software driver, then the CPU back end. The environment variable `WGPU_BACKEND` wins over both.
    pub fn gpu_api(mut self, api: GpuApi) -> Self {
        self.quality.gpu.api = Some(api);
        self
    }

    /// Sets whether the edges of meshes and sprites are smoothed, with four samples to a pixel. The default is true.
    /// Those of shapes and text always are.
    pub fn antialias(mut self, antialias: bool) -> Self {
        self.quality.gpu.antialias = antialias;
        self
    }

    /// Sets the most frames in a second, from 1 to 10,000. The default in a winit window is the rate of the monitor that it is
    /// on, and otherwise 60.
    pub fn frame_rate(mut self, per_second: f64) -> Self {
        self.quality.frame_rate = Some(per_second);
        self
    }
}
