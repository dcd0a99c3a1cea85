//! How a surface looks: glTF's metallic-roughness model.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Color, Result, Texture, require};

/// What a material does with alpha.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum AlphaMode {
    /// Ignores it.
    #[default]
    Opaque,
    /// Leaves a hole wherever alpha is under this value.
    Mask(f32),
    /// Blends over what is behind, and casts no shadow. Blended meshes are drawn in the order of their centres.
    Blend,
}

/// A material's textures. Each multiplies the value of the same name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Maps {
    pub color: Option<Texture>,
    pub metallic_roughness: Option<Texture>,
    pub normal: Option<Texture>,
    pub occlusion: Option<Texture>,
    pub emissive: Option<Texture>,
}

/// A component that says how its node's mesh looks. A mesh without one is light grey.
///
/// Nodes with equal meshes and textures are drawn together, whatever their colours and other numbers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Material {
    /// The base colour. What its alpha does depends on `alpha_mode`.
    pub color: Color,
    /// From 0 for paint and plastic to 1 for bare metal.
    pub metallic: f32,
    /// From 0 for a mirror to 1 for chalk.
    pub roughness: f32,
    /// The light that it gives off.
    pub emissive: Color,
    /// What it does with alpha.
    pub alpha_mode: AlphaMode,
    /// Whether back faces are drawn too.
    pub double_sided: bool,
    /// Whether it shows its colour as it is, whatever the lights.
    pub unlit: bool,
    maps: Option<Arc<Maps>>,
}

impl Default for Material {
    fn default() -> Self {
        Self::new(Color::linear(0.6, 0.6, 0.6))
    }
}

impl Material {
    /// Satin paint of a colour. It blends if the colour's alpha is under 1.
    pub const fn new(color: Color) -> Self {
        Self {
            color,
            metallic: 0.0,
            roughness: 0.55,
            emissive: Color::BLACK,
            alpha_mode: if color.a < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque },
            double_sided: false,
            unlit: false,
            maps: None,
        }
    }

    /// Exactly this colour, whatever the lights, as suits flat shapes. It casts no shadow.
    pub const fn unlit(color: Color) -> Self {
        let mut material = Self::new(color);
        material.unlit = true;
        material
    }

    /// Sets how metallic it is.
    #[must_use]
    pub fn metallic(self, metallic: f32) -> Self {
        Self { metallic, ..self }
    }

    /// Sets how rough it is.
    #[must_use]
    pub fn roughness(self, roughness: f32) -> Self {
        Self { roughness, ..self }
    }

    /// Sets the light that it gives off.
    #[must_use]
    pub fn emissive(self, emissive: Color) -> Self {
        Self { emissive, ..self }
    }

    /// Sets what it does with alpha.
    #[must_use]
    pub fn alpha_mode(self, alpha_mode: AlphaMode) -> Self {
        Self { alpha_mode, ..self }
    }

    /// Sets whether back faces are drawn too.
    #[must_use]
    pub fn double_sided(self, double_sided: bool) -> Self {
        Self { double_sided, ..self }
    }

    /// Multiplies the base colour and alpha by a texture.
    #[must_use]
    pub fn color_map(self, texture: Texture) -> Self {
        self.with_maps(|maps| maps.color = Some(texture))
    }

    /// Multiplies roughness by a texture's green, and metalness by its blue.
    #[must_use]
    pub fn metallic_roughness_map(self, texture: Texture) -> Self {
        self.with_maps(|maps| maps.metallic_roughness = Some(texture))
    }

    /// Bends normals by a tangent-space texture whose green points up the image.
    #[must_use]
    pub fn normal_map(self, texture: Texture) -> Self {
        self.with_maps(|maps| maps.normal = Some(texture))
    }

    /// Multiplies the environment's light by a texture's red.
    #[must_use]
    pub fn occlusion_map(self, texture: Texture) -> Self {
        self.with_maps(|maps| maps.occlusion = Some(texture))
    }

    /// Multiplies the emissive colour by a texture.
    #[must_use]
    pub fn emissive_map(self, texture: Texture) -> Self {
        self.with_maps(|maps| maps.emissive = Some(texture))
    }

    fn with_maps(mut self, edit: impl FnOnce(&mut Maps)) -> Self {
        edit(Arc::make_mut(self.maps.get_or_insert_default()));
        self
    }

    #[doc(hidden)]
    pub fn maps(&self) -> Option<&Arc<Maps>> {
        self.maps.as_ref()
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
        Ok(())
    }
}

impl Maps {
    pub fn textures(&self) -> impl Iterator<Item = &Texture> {
        [&self.color, &self.metallic_roughness, &self.normal, &self.occlusion, &self.emissive].into_iter().flatten()
    }
}
