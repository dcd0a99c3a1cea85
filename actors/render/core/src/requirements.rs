//! What a program asks of its back end at start-up.

use std::fmt;

use fourfold_core::{Error, ErrorCode, Result};

use crate::{Capabilities, TextureCompression, TextureFormat};

/// One thing that a program needs of what draws it. A number is the least that will do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Requirement {
    /// It draws meshes.
    Meshes,
    /// It does not draw on the CPU.
    Hardware,
    /// [`Capabilities::max_texture_side`].
    TextureSide(u32),
    /// One of [`Capabilities::texture_formats`].
    TextureFormat(TextureFormat),
    /// [`Capabilities::max_samples`].
    Samples(u32),
    /// [`Capabilities::float_targets`].
    FloatTargets,
    /// [`Capabilities::gpu_timing`].
    GpuTiming,
    /// [`Capabilities::storage_buffers`].
    StorageBuffers(u32),
    /// [`Capabilities::compute`].
    Compute,
    /// [`Capabilities::indirect_draw`].
    IndirectDraw,
    /// One of [`Capabilities::compressed_textures`].
    CompressedTextures(TextureCompression),
    /// One of [`Capabilities::shader_float_bits`].
    ShaderFloatBits(u32),
    /// [`Capabilities::max_uniform_bytes`].
    UniformBytes(u64),
    /// [`Capabilities::max_bindings`].
    Bindings(u32),
    /// [`Capabilities::max_joints`].
    Joints(u32),
}

impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Meshes => write!(f, "the drawing of meshes"),
            Self::Hardware => write!(f, "graphics hardware"),
            Self::TextureSide(side) => write!(f, "textures of {side} pixels a side"),
            Self::TextureFormat(format) => write!(f, "{format:?} textures"),
            Self::Samples(count) => write!(f, "{count} samples to a pixel"),
            Self::FloatTargets => write!(f, "floating-point targets"),
            Self::GpuTiming => write!(f, "timestamp queries"),
            Self::StorageBuffers(count) => write!(f, "{count} storage buffers to a stage"),
            Self::Compute => write!(f, "compute shaders"),
            Self::IndirectDraw => write!(f, "indirect draws"),
            Self::CompressedTextures(kind) => write!(f, "{kind:?} compressed textures"),
            Self::ShaderFloatBits(bits) => write!(f, "{bits}-bit floats in shaders"),
            Self::UniformBytes(bytes) => write!(f, "uniform buffers of {bytes} bytes"),
            Self::Bindings(count) => write!(f, "{count} bindings to a group"),
            Self::Joints(count) => write!(f, "skins of {count} joints"),
        }
    }
}

impl Capabilities {
    /// Whether it meets a requirement.
    pub fn meets(&self, requirement: Requirement) -> bool {
        match requirement {
            Requirement::Meshes => self.meshes,
            Requirement::Hardware => self.api.is_some() && !self.software,
            Requirement::TextureSide(side) => self.max_texture_side >= side,
            Requirement::TextureFormat(format) => self.texture_formats.contains(&format),
            Requirement::Samples(count) => self.max_samples >= count,
            Requirement::FloatTargets => self.float_targets,
            Requirement::GpuTiming => self.gpu_timing,
            Requirement::StorageBuffers(count) => self.storage_buffers >= count,
            Requirement::Compute => self.compute,
            Requirement::IndirectDraw => self.indirect_draw,
            Requirement::CompressedTextures(kind) => self.compressed_textures.contains(&kind),
            Requirement::ShaderFloatBits(bits) => self.shader_float_bits.contains(&bits),
            Requirement::UniformBytes(bytes) => self.max_uniform_bytes >= bytes,
            Requirement::Bindings(count) => self.max_bindings >= count,
            Requirement::Joints(count) => self.max_joints >= count,
        }
    }

    /// Refuses it if it fails any of some requirements, and names all that it fails.
    pub fn check(&self, requirements: &[Requirement]) -> Result<()> {
        let unmet: Vec<_> = requirements.iter().filter(|&&it| !self.meets(it)).map(Requirement::to_string).collect();
        if unmet.is_empty() {
            return Ok(());
        }
        Err(Error::new(ErrorCode::UnsupportedGpuFeature, format!("{} lacks {}", self.adapter, unmet.join(", "))))
    }
}
