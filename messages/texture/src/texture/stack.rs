//! Textures of several layers: cubes, arrays and volumes.

use std::sync::Arc;

use fourfold_core::{Error, Result, require};
use serde::{Deserialize, Serialize};

use crate::Texture;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum StackKind {
    Cube,
    Array,
    Volume,
}

type Stored = (StackKind, Arc<[Texture]>);

/// Textures of one size that a `ShaderGraph` samples as one. The first says how all are
/// wrapped and filtered, and what their bytes mean.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "Stored")]
pub struct TextureStack(StackKind, Arc<[Texture]>);

impl TextureStack {
    /// The most layers that an array may have.
    pub const LAYER_LIMIT: usize = 250;
    /// The most texels that a side of a volume may have.
    pub const VOLUME_LIMIT: u32 = 1024;

    /// A cube from square faces towards +X, -X, +Y, -Y, +Z and -Z, as cube maps are usually stored. It is sampled by
    /// direction.
    pub fn cube(faces: [Texture; 6]) -> Result<Self> {
        (StackKind::Cube, faces.into()).try_into()
    }

    /// An array. It is sampled by texture coordinates and then the number of a layer, which is rounded.
    pub fn array(layers: impl IntoIterator<Item = Texture>) -> Result<Self> {
        (StackKind::Array, layers.into_iter().collect()).try_into()
    }

    /// A volume from its slices. It is sampled from 0 to 1 on three axes, and wraps through the slices as it does down one.
    pub fn volume(slices: impl IntoIterator<Item = Texture>) -> Result<Self> {
        (StackKind::Volume, slices.into_iter().collect()).try_into()
    }

    /// Its faces, layers or slices.
    pub fn layers(&self) -> &[Texture] {
        &self.1
    }

    #[doc(hidden)]
    pub fn kind(&self) -> StackKind {
        self.0
    }
}

#[doc(hidden)]
impl TryFrom<Stored> for TextureStack {
    type Error = Error;

    fn try_from((kind, layers): Stored) -> Result<Self> {
        require!(!layers.is_empty(), "a stack of textures needs at least one");
        let (size, count) = (layers[0].size(), layers.len());
        for (index, layer) in layers.iter().enumerate() {
            require!(layer.size() == size, "texture {index} of the stack is {}, and the first is {size}", layer.size());
            require!(!layer.rgba().is_empty(), "texture {index} of the stack is live or a camera's picture");
        }
        match kind {
            StackKind::Cube => require!(count == 6 && size.width == size.height, "a cube needs six square faces"),
            StackKind::Array => {
                require!(count <= Self::LAYER_LIMIT, "{count} layers are over the limit of {}", Self::LAYER_LIMIT);
            }
            StackKind::Volume => require!(
                count.max(size.width.max(size.height) as usize) <= Self::VOLUME_LIMIT as usize,
                "a volume of {size}x{count} is over the limit of {} texels a side",
                Self::VOLUME_LIMIT
            ),
        }
        Ok(Self(kind, layers))
    }
}
