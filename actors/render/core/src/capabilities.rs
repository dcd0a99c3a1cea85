//! What a back end runs on.

use std::fmt;

/// A graphics API.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GpuApi {
    /// Vulkan.
    Vulkan,
    /// Metal.
    Metal,
    /// DirectX 12.
    Dx12,
    /// OpenGL or OpenGL ES.
    Gl,
}

impl fmt::Display for GpuApi {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Vulkan => "Vulkan",
            Self::Metal => "Metal",
            Self::Dx12 => "DirectX 12",
            Self::Gl => "OpenGL",
        })
    }
}

/// When a window shows a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PresentMode {
    /// Each frame waits for a refresh of the display. Every window can do this.
    #[default]
    Vsync,
    /// Each refresh shows the newest frame, and drawing does not wait for it.
    Mailbox,
    /// A frame is shown at once, and may tear.
    Immediate,
    /// `Immediate` where the window has it, and otherwise `Mailbox`.
    NoVsync,
}

/// Which GPU is taken on a machine that has two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PowerPreference {
    /// A discrete one.
    #[default]
    HighPerformance,
    /// An integrated one.
    LowPower,
}

/// What the application has asked of the GPU and of a window's surface.
#[derive(Clone, Copy, Debug, Default)]
pub struct GpuSettings {
    pub api: Option<GpuApi>,
    pub power_preference: Option<PowerPreference>,
    pub antialias: bool,
    pub present_mode: Option<PresentMode>,
    pub frame_latency: Option<u32>,
    pub transparent: bool,
}

/// The adapter that draws, and what it can do.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Capabilities {
    /// The API, or `None` for one that draws nothing.
    pub api: Option<GpuApi>,
    /// The adapter's name.
    pub adapter: String,
    /// Whether it draws on the CPU.
    pub software: bool,
    /// Whether it is OpenGL, taken because the platform's own API had no GPU that works.
    pub fallback: bool,
    /// The longest side of a picture or a texture, in pixels.
    pub max_texture_side: u32,
    /// Whether it can time frames.
    pub gpu_timing: bool,
    /// Whether it runs compute shaders, which particles on the GPU need.
    pub compute: bool,
}

/// Something that happened to the GPU. The simulation notices none of these.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GpuEvent {
    /// The device or the window's surface was lost, for this reason. Nothing is drawn until it is restored.
    Lost(String),
    /// There is a new device, and the picture returns with the next frame.
    Restored(Capabilities),
}
