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
    /// Whether it is a fallback, taken because the platform's first choice had no adapter.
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
