//! What a back end runs on.

use std::fmt;

use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

/// A window that a back end can draw to: anything with the traits of raw-window-handle 0.6.
pub trait Window: HasWindowHandle + HasDisplayHandle + fmt::Debug + Send + Sync + 'static {}

impl<W: HasWindowHandle + HasDisplayHandle + fmt::Debug + Send + Sync + 'static> Window for W {}

/// A format in which a back end can read textures smoothly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TextureFormat {
    /// One byte.
    R8,
    /// Four bytes, used as they are.
    Rgba8,
    /// Four bytes, of which the colours are decoded to light.
    Rgba8Srgb,
    /// Four 16-bit floats.
    Rgba16Float,
    /// Four 32-bit floats.
    Rgba32Float,
}

/// A family of compressed texture formats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TextureCompression {
    /// BC1 to BC7.
    Bc,
    /// ETC2 and EAC.
    Etc2,
    /// ASTC.
    Astc,
}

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
    /// The API, or `None` for a back end that uses none.
    pub api: Option<GpuApi>,
    /// The adapter's name.
    pub adapter: String,
    /// Whether it draws on the CPU.
    pub software: bool,
    /// Whether it is OpenGL or the CPU back end, taken because nothing better works.
    pub fallback: bool,
    /// The longest side of a picture or a texture, in pixels.
    pub max_texture_side: u32,
    /// Whether it can time frames.
    pub gpu_timing: bool,
    /// Whether it runs compute shaders, which particles on the GPU need.
    pub compute: bool,
    /// Whether it draws meshes, and all else that is not 2D content.
    pub meshes: bool,
    /// The formats in which it reads textures.
    pub texture_formats: Vec<TextureFormat>,
    /// The compressed formats in which it does.
    pub compressed_textures: Vec<TextureCompression>,
    /// The most samples to a pixel.
    pub max_samples: u32,
    /// Whether it can draw to textures of floats.
    pub float_targets: bool,
    /// How many storage buffers a shader stage can have.
    pub storage_buffers: u32,
    /// Whether a draw can take its counts from a buffer.
    pub indirect_draw: bool,
    /// The sizes of float that its shaders have, of 16, 32 and 64.
    pub shader_float_bits: Vec<u32>,
    /// The size of the largest uniform buffer.
    pub max_uniform_bytes: u64,
    /// The most bindings in a group.
    pub max_bindings: u32,
    /// The most joints in a skin, or zero if it draws none.
    pub max_joints: u32,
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
