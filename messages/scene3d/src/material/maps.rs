//! A material's textures, and how each lies on the surface.

use std::hash::{Hash, Hasher};

use fourfold_core::{Result, require, setters};
use fourfold_texture::Texture;
use glam::Affine2;
use serde::{Deserialize, Serialize};

use crate::shader::{GraphKind, ShaderGraph};

/// One of a mesh's two sets of texture coordinates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum UvSet {
    /// The first.
    #[default]
    First,
    /// The second. It is zero on a mesh that lacks it.
    Second,
}

/// A texture as a material uses it. A [`Texture`] turns into one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct TextureMap {
    /// The image.
    pub texture: Texture,
    /// The coordinates that place it.
    pub uv_set: UvSet,
    /// From those to the texture's own. A scale of 4 tiles it four times.
    pub transform: Affine2,
    /// How much it counts, where 0 is not at all. The default is 1. For a normal map it scales the slopes.
    pub strength: f32,
}

impl TextureMap {
    /// The texture as it is, on the first set of coordinates.
    pub const fn new(texture: Texture) -> Self {
        Self { texture, uv_set: UvSet::First, transform: Affine2::IDENTITY, strength: 1.0 }
    }

    setters! {
        /// Sets the coordinates that place it.
        uv_set: UvSet;
        /// Sets the transform from the mesh's coordinates to the texture's.
        transform: Affine2;
        /// Sets how much it counts.
        strength: f32;
    }
}

impl From<Texture> for TextureMap {
    fn from(texture: Texture) -> Self {
        Self::new(texture)
    }
}

/// What nodes must share to be drawn together. Each map multiplies the value of the same name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Maps {
    pub color: Option<TextureMap>,
    pub metallic_roughness: Option<TextureMap>,
    pub normal: Option<TextureMap>,
    pub occlusion: Option<TextureMap>,
    pub emissive: Option<TextureMap>,
    pub graph: Option<ShaderGraph>,
}

impl Maps {
    /// Whether it has no graph, and no map but perhaps that of its colour.
    pub fn has_only_color(&self) -> bool {
        self.graph.is_none() && self.all()[1..].iter().all(Option::is_none)
    }

    /// In the order of the fields.
    pub fn all(&self) -> [Option<&TextureMap>; 5] {
        [&self.color, &self.metallic_roughness, &self.normal, &self.occlusion, &self.emissive].map(Option::as_ref)
    }

    pub fn textures(&self) -> impl Iterator<Item = &Texture> {
        self.all()
            .into_iter()
            .flatten()
            .map(|map| &map.texture)
            .chain(self.graph.iter().flat_map(ShaderGraph::flat_textures))
    }

    pub(super) fn check(&self) -> Result<()> {
        let is_finite = |map: &TextureMap| map.transform.is_finite() && map.strength.is_finite();
        require!(self.all().into_iter().flatten().all(is_finite), "a map's transform or strength is not finite");
        require!(
            self.graph.iter().all(|graph| graph.kind() == GraphKind::Surface),
            "a material needs a graph from `ShaderGraph::surface`"
        );
        Ok(())
    }
}

/// The numbers of one that has been checked are finite.
impl Eq for Maps {}

impl Hash for Maps {
    fn hash<H: Hasher>(&self, state: &mut H) {
        // Adding zero makes a negative zero hash as the zero that it equals.
        let numbers = |map: &TextureMap| map.transform.to_cols_array().map(|number| (number + 0.0).to_bits());
        self.all().map(|map| map.map(|map| (&map.texture, numbers(map)))).hash(state);
        self.graph.as_ref().map(|graph| (graph.id(), &graph.wiring().textures)).hash(state);
    }
}
