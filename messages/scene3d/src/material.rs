//! How a surface looks: glTF's metallic-roughness model.

mod extensions;
mod maps;
mod state;
mod variants;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use fourfold_core::{Color, Result, require, setters};
use glam::Vec4;
use serde::{Deserialize, Serialize};

use crate::shader::{Lanes, ShaderGraph, Uniform, Uniforms};
pub use extensions::{Lobes, MaterialExtensions};
pub use maps::{ExtensionMaps, MapKind, MapSlots, Maps, TextureMap, UvSet};
pub use state::{BlendMode, StencilOp, StencilState, StencilTest};
pub use variants::MaterialVariants;

/// What a material does with alpha.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum AlphaMode {
    /// Ignores it.
    #[default]
    Opaque,
    /// Leaves a hole wherever alpha is under this value.
    Mask(f32),
    /// Blends over what is behind. Blended meshes are drawn in the order of their centres.
    Blend,
}

/// How a material answers to light.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Shading {
    /// As glTF's metallic-roughness model says.
    #[default]
    Physical,
    /// It scatters light evenly, and has no use for metalness or roughness.
    Lambert,
    /// It shows its colour as it is, whatever the lights, the exposure and the tone mapping.
    Unlit,
}

/// A component that says how its node's mesh looks. A mesh without one is light grey.
///
/// Nodes with equal meshes and textures are drawn together, whatever their colours and other numbers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Material {
    /// The base colour. What its alpha does depends on `alpha_mode`.
    pub color: Color,
    /// From 0 for paint and plastic to 1 for bare metal.
    pub metallic: f32,
    /// From 0 for a mirror to 1 for chalk.
    pub roughness: f32,
    /// The light that it gives off, in nits.
    pub emissive: Color,
    /// What it does with alpha.
    pub alpha_mode: AlphaMode,
    /// Whether back faces are drawn too.
    pub double_sided: bool,
    /// How it answers to light.
    pub shading: Shading,
    /// How it joins what is behind it.
    pub blend_mode: BlendMode,
    /// Whether what is nearer hides it. If not, it is drawn among the blended things.
    pub depth_test: bool,
    /// Whether it hides what is farther and is drawn later. With `None` it does unless it blends.
    pub depth_write: Option<bool>,
    /// Whether it shows at all. If not, it is drawn first, and can still hide things or mark the stencil buffer.
    pub color_write: bool,
    /// How it tests and changes the stencil buffer.
    pub stencil: Option<StencilState>,
    /// Whether it casts shadows. While it is blended, that also takes `blended_shadows`.
    pub casts_shadows: bool,
    /// Whether shadows fall on it.
    pub receives_shadows: bool,
    /// Whether it casts shadows while it is blended or its node is faded. They are as dark as it is opaque, and a little grainy.
    #[serde(default)]
    pub blended_shadows: bool,
    /// Whether the edges of the holes that [`AlphaMode::Mask`] leaves are smoothed, where the picture is antialiased. It is then
    /// drawn twice. Far away it thins to a veil, and so does its shadow, where a plain mask would vanish or fill in.
    #[serde(default)]
    pub alpha_to_coverage: bool,
    maps: Option<Arc<Maps>>,
    uniforms: Uniforms,
    #[serde(default)]
    extensions: Option<Arc<MaterialExtensions>>,
}

impl Default for Material {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl Material {
    #[doc(hidden)]
    pub const DEFAULT: Self = Self::new(Color::linear(0.6, 0.6, 0.6));

    /// Satin paint of a colour. It blends if the colour's alpha is under 1.
    pub const fn new(color: Color) -> Self {
        Self {
            color,
            metallic: 0.0,
            roughness: 0.55,
            emissive: Color::BLACK,
            alpha_mode: if color.a < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque },
            double_sided: false,
            shading: Shading::Physical,
            blend_mode: BlendMode::Normal,
            depth_test: true,
            depth_write: None,
            color_write: true,
            stencil: None,
            casts_shadows: true,
            receives_shadows: true,
            blended_shadows: false,
            alpha_to_coverage: false,
            maps: None,
            uniforms: Uniforms::NONE,
            extensions: None,
        }
    }

    /// Exactly this colour, whatever the lights, as suits flat shapes. It casts no shadow.
    pub const fn unlit(color: Color) -> Self {
        let mut material = Self::new(color);
        (material.shading, material.casts_shadows) = (Shading::Unlit, false);
        material
    }

    /// A matt surface with no highlights, which is cheaper to shade.
    pub const fn lambert(color: Color) -> Self {
        let mut material = Self::new(color);
        material.shading = Shading::Lambert;
        material
    }

    setters! {
        /// Sets how metallic it is.
        metallic: f32;
        /// Sets how rough it is.
        roughness: f32;
        /// Sets the light that it gives off.
        emissive: Color;
        /// Sets what it does with alpha.
        alpha_mode: AlphaMode;
        /// Sets whether back faces are drawn too.
        double_sided: bool;
        /// Sets how it answers to light.
        shading: Shading;
        /// Sets how it joins what is behind it.
        blend_mode: BlendMode;
        /// Sets whether what is nearer hides it.
        depth_test: bool;
        /// Sets whether it hides what is farther and is drawn later.
        depth_write: bool => Some;
        /// Sets whether it shows at all.
        color_write: bool;
        /// Sets how it tests and changes the stencil buffer.
        stencil: StencilState => Some;
        /// Sets whether it casts shadows.
        casts_shadows: bool;
        /// Sets whether shadows fall on it.
        receives_shadows: bool;
        /// Sets whether it casts shadows while it is blended.
        blended_shadows: bool;
        /// Sets whether the edges of its holes are smoothed.
        alpha_to_coverage: bool;
    }

    /// Multiplies the base colour and alpha by a texture.
    pub fn color_map(self, map: impl Into<TextureMap>) -> Self {
        self.with_maps(|maps| maps.color = Some(map.into()))
    }

    /// Multiplies roughness by a texture's green, and metalness by its blue.
    pub fn metallic_roughness_map(self, map: impl Into<TextureMap>) -> Self {
        self.with_maps(|maps| maps.metallic_roughness = Some(map.into()))
    }

    /// Bends normals by a tangent-space texture whose green points up the image.
    pub fn normal_map(self, map: impl Into<TextureMap>) -> Self {
        self.with_maps(|maps| maps.normal = Some(map.into()))
    }

    /// Multiplies the environment's light by a texture's red.
    pub fn occlusion_map(self, map: impl Into<TextureMap>) -> Self {
        self.with_maps(|maps| maps.occlusion = Some(map.into()))
    }

    /// Multiplies the emissive colour by a texture.
    pub fn emissive_map(self, map: impl Into<TextureMap>) -> Self {
        self.with_maps(|maps| maps.emissive = Some(map.into()))
    }

    /// Gives it any kind of map. Beside that of its colour, its maps may have nine different textures, or four if it has a graph.
    pub fn with_map(self, kind: MapKind, map: impl Into<TextureMap>) -> Self {
        self.with_maps(|maps| *maps.place_of(kind) = Some(map.into()))
    }

    /// One of its maps.
    pub fn map(&self, kind: MapKind) -> Option<&TextureMap> {
        self.maps.as_ref()?.get(kind)
    }

    /// The same, to change.
    pub fn map_mut(&mut self, kind: MapKind) -> Option<&mut TextureMap> {
        self.map(kind)?;
        Arc::make_mut(self.maps.as_mut()?).place_of(kind).as_mut()
    }

    /// Has a graph work out some of its values. The shading stays the material's, lit or not.
    pub fn graph(self, graph: ShaderGraph) -> Self {
        self.with_maps(|maps| maps.graph = Some(graph))
    }

    /// Sets a value that its graph reads.
    pub fn uniform<T: Lanes>(mut self, uniform: Uniform<T>, value: T) -> Self {
        self.set_uniform(uniform, value);
        self
    }

    /// The same, in place.
    pub fn set_uniform<T: Lanes>(&mut self, uniform: Uniform<T>, value: T) {
        self.uniforms.set(uniform, value);
    }

    #[doc(hidden)]
    pub fn uniforms(&self) -> &Uniforms {
        &self.uniforms
    }

    #[doc(hidden)]
    pub fn shader_graph(&self) -> Option<&ShaderGraph> {
        self.maps.as_ref()?.graph.as_ref()
    }

    fn with_maps(mut self, edit: impl FnOnce(&mut Maps)) -> Self {
        edit(Arc::make_mut(self.maps.get_or_insert_default()));
        self
    }

    #[doc(hidden)]
    pub fn maps(&self) -> Option<&Arc<Maps>> {
        self.maps.as_ref()
    }

    /// Hashes the bits of its numbers, and the addresses of the parts that its clones share.
    #[doc(hidden)]
    pub fn hash_bits(&self, hasher: &mut impl Hasher) {
        let cutoff = if let AlphaMode::Mask(cutoff) = self.alpha_mode { cutoff } else { 0.0 };
        let numbers = [self.color.into(), self.emissive.into(), Vec4::new(self.metallic, self.roughness, cutoff, 0.0)];
        hasher.write(bytemuck::cast_slice(&numbers));
        (
            self.maps.as_ref().map(Arc::as_ptr),
            self.uniforms.values().as_ptr(),
            self.extensions.as_ref().map(Arc::as_ptr),
        )
            .hash(hasher);
    }

    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        for color in [self.color, self.emissive] {
            require!(color.is_valid(), "the material's {color:?} is negative or not finite");
        }
        for (name, value) in [("metallic", self.metallic), ("roughness", self.roughness)] {
            require!((0.0..=1.0).contains(&value), "the material's {name} value {value} is not between 0 and 1");
        }
        if let AlphaMode::Mask(cutoff) = self.alpha_mode {
            require!(
                cutoff >= 0.0 && cutoff.is_finite(),
                "the material's alpha cutoff {cutoff} is negative or not finite"
            );
        }
        self.extensions.iter().try_for_each(|extensions| extensions.check())?;
        self.uniforms.check()?;
        self.maps.iter().try_for_each(|maps| maps.check())
    }
}
