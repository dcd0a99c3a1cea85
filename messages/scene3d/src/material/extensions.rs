//! What glTF's extensions add to the metallic-roughness model: glass, coats, cloth, films and brushed metal.

use std::sync::Arc;

use fourfold_core::{Color, Result, require};
use glam::Vec4;
use serde::{Deserialize, Serialize};

use super::{MapKind, Material, Shading};

/// The values of a material that glTF's extensions define. With the defaults they change nothing and cost nothing. Only
/// [`Shading::Physical`] uses them, but for `emissive_strength`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MaterialExtensions {
    /// The index of refraction, which is at least 1. It also sets how much a non-metal mirrors. The default is 1.5. With 0, the
    /// specular colour alone sets that.
    pub ior: f32,
    /// From 0 to 1, how much of that a non-metal does mirror. The default is 1.
    pub specular: f32,
    /// What tints it, where light falls straight on.
    pub specular_color: Color,
    /// From 0 to 1, how much light goes through a non-metal in place of being scattered. The base colour tints it, and roughness
    /// blurs it.
    pub transmission: f32,
    /// How far that light goes inside, in the mesh's units. With 0 the surface is a thin wall, which bends no light.
    pub thickness: f32,
    /// What is left of white light after `attenuation_distance` inside.
    pub attenuation_color: Color,
    /// In the world's units. With `None` nothing is absorbed.
    pub attenuation_distance: Option<f32>,
    /// How far colours part as they are bent: 20 divided by the Abbe number.
    pub dispersion: f32,
    /// From 0 to 1, the strength of a varnish over everything else.
    pub clearcoat: f32,
    /// From 0 to 1.
    pub clearcoat_roughness: f32,
    /// The colour of the fibres of velvet and other cloth. Black is none.
    pub sheen_color: Color,
    /// From 0, which keeps the sheen to the outline, to 1.
    pub sheen_roughness: f32,
    /// From 0 to 1, the strength of a thin film, as on a soap bubble.
    pub iridescence: f32,
    /// The film's index of refraction. The default is 1.3.
    pub iridescence_ior: f32,
    /// The film's thickness in nanometres where its map is 0, and where that is 1 or there is none. The default is 100 and 400.
    pub iridescence_thickness: [f32; 2],
    /// From 0 to 1, how far highlights stretch along the surface, as on brushed metal.
    pub anisotropy: f32,
    /// The way that they stretch, in radians counter-clockwise from the way that U grows.
    pub anisotropy_rotation: f32,
    /// What the emissive colour is multiplied by. The default is 1.
    pub emissive_strength: f32,
}

impl Default for MaterialExtensions {
    fn default() -> Self {
        Self::NONE
    }
}

/// The parts of shading that only some materials pay for, a bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Lobes(pub u8);

impl Lobes {
    pub const NONE: Self = Self(0);
    const TRANSMISSION: u8 = 1 << 1;

    pub fn transmits(self) -> bool {
        self.0 & Self::TRANSMISSION != 0
    }
}

impl MaterialExtensions {
    const NONE: Self = Self {
        ior: 1.5,
        specular: 1.0,
        specular_color: Color::WHITE,
        transmission: 0.0,
        thickness: 0.0,
        attenuation_color: Color::WHITE,
        attenuation_distance: None,
        dispersion: 0.0,
        clearcoat: 0.0,
        clearcoat_roughness: 0.0,
        sheen_color: Color::BLACK,
        sheen_roughness: 0.0,
        iridescence: 0.0,
        iridescence_ior: 1.3,
        iridescence_thickness: [100.0, 400.0],
        anisotropy: 0.0,
        anisotropy_rotation: 0.0,
        emissive_strength: 1.0,
    };

    /// As `extensions.wgsl` reads them.
    #[doc(hidden)]
    pub fn words(&self) -> [Vec4; 6] {
        let [least, most] = self.iridescence_thickness;
        let (sine, cosine) = libm::sincosf(self.anisotropy_rotation);
        let absorbed = |left: f32| -libm::logf(left.clamp(1e-9, 1.0)) / self.attenuation_distance.unwrap_or(f32::MAX);
        [
            Vec4::from(self.specular_color).with_w(self.specular),
            Vec4::new(self.ior, self.transmission, self.thickness, self.dispersion),
            Vec4::from(self.attenuation_color).map(absorbed).min(Vec4::splat(1e30)).with_w(self.anisotropy),
            Vec4::from(self.sheen_color).with_w(self.sheen_roughness),
            Vec4::new(self.iridescence, self.iridescence_ior, least, most),
            Vec4::new(self.clearcoat, self.clearcoat_roughness, cosine, sine),
        ]
    }

    pub(super) fn check(&self) -> Result<()> {
        for color in [self.specular_color, self.attenuation_color, self.sheen_color] {
            require!(color.is_valid(), "the material's {color:?} is negative or not finite");
        }
        for (name, value) in [
            ("specular", self.specular),
            ("transmission", self.transmission),
            ("clear coat", self.clearcoat),
            ("clear coat roughness", self.clearcoat_roughness),
            ("sheen roughness", self.sheen_roughness),
            ("iridescence", self.iridescence),
            ("anisotropy", self.anisotropy),
        ] {
            require!((0.0..=1.0).contains(&value), "the material's {name} value {value} is not between 0 and 1");
        }
        for (name, value, least) in [
            ("index of refraction", self.ior, if self.ior == 0.0 { 0.0 } else { 1.0 }),
            ("film's index of refraction", self.iridescence_ior, 1.0),
            ("film's thickness", self.iridescence_thickness[0], 0.0),
            ("film's thickness", self.iridescence_thickness[1], 0.0),
            ("thickness", self.thickness, 0.0),
            ("dispersion", self.dispersion, 0.0),
            ("emissive strength", self.emissive_strength, 0.0),
        ] {
            require!(
                value >= least && value.is_finite(),
                "the material's {name} of {value} is under {least} or not finite"
            );
        }
        let distance = self.attenuation_distance.unwrap_or(1.0);
        require!(
            distance > 0.0 && distance.is_finite(),
            "the material's attenuation distance {distance} is not positive and finite"
        );
        require!(self.anisotropy_rotation.is_finite(), "the material's anisotropy rotation is not finite");
        Ok(())
    }
}

impl Material {
    /// Clear glass with a thin wall. Give it a [`thickness`](Self::thickness) to bend light.
    pub fn glass() -> Self {
        Self::new(Color::WHITE).roughness(0.0).transmission(1.0)
    }

    /// Its values for glass, coats, cloth, films and brushed metal.
    pub fn extensions(&self) -> &MaterialExtensions {
        self.extensions.as_deref().unwrap_or(&MaterialExtensions::NONE)
    }

    /// The same, to change.
    pub fn extensions_mut(&mut self) -> &mut MaterialExtensions {
        Arc::make_mut(self.extensions.get_or_insert_default())
    }

    fn extended(mut self, edit: impl FnOnce(&mut MaterialExtensions)) -> Self {
        edit(self.extensions_mut());
        self.extensions.take_if(|extensions| **extensions == MaterialExtensions::NONE);
        self
    }

    /// Sets its index of refraction.
    pub fn ior(self, ior: f32) -> Self {
        self.extended(|it| it.ior = ior)
    }

    /// Sets how much of its usual share a non-metal mirrors, and the tint of that.
    pub fn specular(self, share: f32, color: Color) -> Self {
        self.extended(|it| (it.specular, it.specular_color) = (share, color))
    }

    /// Sets how much light goes through it.
    pub fn transmission(self, share: f32) -> Self {
        self.extended(|it| it.transmission = share)
    }

    /// Sets how far light goes inside it, in the mesh's units.
    pub fn thickness(self, thickness: f32) -> Self {
        self.extended(|it| it.thickness = thickness)
    }

    /// Sets what is left of white light that has gone a distance inside it.
    pub fn attenuation(self, color: Color, distance: f32) -> Self {
        self.extended(|it| (it.attenuation_color, it.attenuation_distance) = (color, Some(distance)))
    }

    /// Sets how far colours part as they are bent.
    pub fn dispersion(self, dispersion: f32) -> Self {
        self.extended(|it| it.dispersion = dispersion)
    }

    /// Gives it a varnish.
    pub fn clearcoat(self, strength: f32, roughness: f32) -> Self {
        self.extended(|it| (it.clearcoat, it.clearcoat_roughness) = (strength, roughness))
    }

    /// Gives it the sheen of cloth.
    pub fn sheen(self, color: Color, roughness: f32) -> Self {
        self.extended(|it| (it.sheen_color, it.sheen_roughness) = (color, roughness))
    }

    /// Gives it a thin film of this many nanometres.
    pub fn iridescence(self, strength: f32, nanometres: f32) -> Self {
        self.extended(|it| (it.iridescence, it.iridescence_thickness[1]) = (strength, nanometres))
    }

    /// Stretches its highlights, at an angle to the way that U grows.
    pub fn anisotropy(self, strength: f32, rotation: f32) -> Self {
        self.extended(|it| (it.anisotropy, it.anisotropy_rotation) = (strength, rotation))
    }

    /// In the order of the switches in `extensions.wgsl`.
    #[doc(hidden)]
    #[inline]
    pub fn lobes(&self) -> Lobes {
        let has_maps = self.maps.as_ref().is_some_and(|maps| maps.extensions.is_some());
        if !(self.extensions.is_some() || has_maps) || self.shading != Shading::Physical {
            return Lobes::NONE;
        }
        let (it, usual) = (self.extensions(), MaterialExtensions::NONE);
        let is_mapped = [MapKind::Specular, MapKind::SpecularColor, MapKind::Glossiness]
            .iter()
            .any(|&kind| self.map(kind).is_some());
        let each = [
            is_mapped || (it.ior, it.specular, it.specular_color) != (usual.ior, usual.specular, usual.specular_color),
            it.transmission > 0.0,
            it.transmission > 0.0 && it.thickness > 0.0 && it.dispersion > 0.0,
            it.clearcoat > 0.0,
            Vec4::from(it.sheen_color).truncate().max_element() > 0.0,
            it.iridescence > 0.0,
            it.anisotropy > 0.0,
        ];
        Lobes(each.into_iter().zip(0..).map(|(is_on, bit)| u8::from(is_on) << bit).sum())
    }
}
