//! The values of materials, lights and cameras that tracks and tweens can reach by name. A curve may overshoot, so each is held to its
//! range as it is set.

use std::f32::consts::{FRAC_PI_2, PI};

use fourfold_core::Color;
use glam::{Vec2, Vec4, Vec4Swizzles};
use serde::{Deserialize, Serialize};

use crate::{AlphaMode, Camera, Light, LightKind, MapKind, Material, MaterialExtensions, Projection};

/// A part of a component that can be animated.
pub trait Animated: Copy {
    type Component: Clone + PartialEq;

    /// Its numbers, unless the component has no such part.
    fn get(self, component: &Self::Component) -> Option<Vec4>;
    fn set(self, component: &mut Self::Component, value: Vec4);
}

fn number(value: f32) -> Vec4 {
    Vec4::ZERO.with_x(value)
}

fn color(value: Vec4) -> Color {
    value.max(Vec4::ZERO).with_w(1.0).to_array().into()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum MaterialValue {
    AlphaCutoff,
    EmissiveStrength,
    Ior,
    Specular,
    SpecularColor,
    Transmission,
    Thickness,
    AttenuationColor,
    AttenuationDistance,
    Dispersion,
    Clearcoat,
    ClearcoatRoughness,
    SheenColor,
    SheenRoughness,
    Iridescence,
    IridescenceIor,
    IridescenceLeastThickness,
    IridescenceThickness,
    Anisotropy,
    AnisotropyRotation,
    MapOffset(MapKind),
    MapRotation(MapKind),
    MapScale(MapKind),
    MapStrength(MapKind),
}

/// A field of a material's extensions.
enum Field<'a> {
    /// With its least and greatest values.
    Number(&'a mut f32, f32, f32),
    Color(&'a mut Color),
}

impl MaterialValue {
    fn field(self, it: &mut MaterialExtensions) -> Option<Field<'_>> {
        let (share, at_least) =
            (|place| Field::Number(place, 0.0, 1.0), |place, least| Field::Number(place, least, f32::MAX));
        Some(match self {
            Self::EmissiveStrength => at_least(&mut it.emissive_strength, 0.0),
            Self::Ior => at_least(&mut it.ior, 1.0),
            Self::Specular => share(&mut it.specular),
            Self::SpecularColor => Field::Color(&mut it.specular_color),
            Self::Transmission => share(&mut it.transmission),
            Self::Thickness => at_least(&mut it.thickness, 0.0),
            Self::AttenuationColor => Field::Color(&mut it.attenuation_color),
            Self::AttenuationDistance => at_least(it.attenuation_distance.get_or_insert(f32::MAX), 1e-30),
            Self::Dispersion => at_least(&mut it.dispersion, 0.0),
            Self::Clearcoat => share(&mut it.clearcoat),
            Self::ClearcoatRoughness => share(&mut it.clearcoat_roughness),
            Self::SheenColor => Field::Color(&mut it.sheen_color),
            Self::SheenRoughness => share(&mut it.sheen_roughness),
            Self::Iridescence => share(&mut it.iridescence),
            Self::IridescenceIor => at_least(&mut it.iridescence_ior, 1.0),
            Self::IridescenceLeastThickness => at_least(&mut it.iridescence_thickness[0], 0.0),
            Self::IridescenceThickness => at_least(&mut it.iridescence_thickness[1], 0.0),
            Self::Anisotropy => share(&mut it.anisotropy),
            Self::AnisotropyRotation => at_least(&mut it.anisotropy_rotation, f32::MIN),
            _ => return None,
        })
    }
}

impl Animated for MaterialValue {
    type Component = Material;

    fn get(self, material: &Material) -> Option<Vec4> {
        let pair = |pair: Vec2| pair.extend(0.0).extend(0.0);
        Some(match self {
            Self::AlphaCutoff if let AlphaMode::Mask(cutoff) = material.alpha_mode => number(cutoff),
            Self::MapOffset(kind) => pair(material.map(kind)?.transform.translation),
            Self::MapRotation(kind) => number(material.map(kind)?.scale_and_rotation().1),
            Self::MapScale(kind) => pair(material.map(kind)?.scale_and_rotation().0),
            Self::MapStrength(kind) => number(material.map(kind)?.strength),
            _ => match self.field(&mut { *material.extensions() })? {
                Field::Number(value, ..) => number(*value),
                Field::Color(color) => (*color).into(),
            },
        })
    }

    fn set(self, material: &mut Material, value: Vec4) {
        match self {
            Self::AlphaCutoff => {
                if let AlphaMode::Mask(cutoff) = &mut material.alpha_mode {
                    *cutoff = value.x.max(0.0);
                }
            }
            Self::MapOffset(kind) | Self::MapRotation(kind) | Self::MapScale(kind) | Self::MapStrength(kind) => {
                let Some(map) = material.map_mut(kind) else { return };
                let (scale, rotation) = map.scale_and_rotation();
                match self {
                    Self::MapOffset(_) => map.transform.translation = value.xy(),
                    Self::MapRotation(_) => map.set_scale_and_rotation(scale, value.x),
                    // Keeping the sign would turn it over again at each step.
                    Self::MapScale(_) => map.set_scale_and_rotation(value.xy().with_x(value.x.abs()), rotation),
                    _ => map.strength = value.x,
                }
            }
            _ => match self.field(material.extensions_mut()) {
                Some(Field::Number(place, least, most)) => *place = value.x.clamp(least, most),
                Some(Field::Color(place)) => *place = color(value),
                None => {}
            },
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum LightValue {
    Color,
    Intensity,
    Range,
    InnerAngle,
    OuterAngle,
}

impl Animated for LightValue {
    type Component = Light;

    fn get(self, light: &Light) -> Option<Vec4> {
        Some(match (self, light.kind) {
            (Self::Color, _) => light.color.into(),
            (Self::Intensity, _) => number(light.intensity),
            (Self::Range, _) => number(light.range?),
            (Self::InnerAngle, LightKind::Spot { inner, .. }) => number(inner),
            (Self::OuterAngle, LightKind::Spot { outer, .. }) => number(outer),
            _ => return None,
        })
    }

    fn set(self, light: &mut Light, value: Vec4) {
        let angle = value.x.clamp(0.0, FRAC_PI_2);
        match (self, &mut light.kind) {
            (Self::Color, _) => light.color = color(value),
            (Self::Intensity, _) => light.intensity = value.x.max(0.0),
            (Self::Range, _) => light.range = light.range.and(Some(value.x.max(1e-6))),
            (Self::InnerAngle, LightKind::Spot { inner, outer }) => *inner = angle.min(*outer),
            (Self::OuterAngle, LightKind::Spot { inner, outer }) => {
                (*inner, *outer) = (inner.min(angle), angle.max(1e-6))
            }
            _ => {}
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum CameraValue {
    Fov,
    Near,
    Far,
    Width,
    Height,
}

impl CameraValue {
    fn field(self, camera: &mut Camera) -> Option<&mut f32> {
        match (self, &mut camera.projection) {
            (Self::Near, _) => Some(&mut camera.near),
            (Self::Far, _) => Some(&mut camera.far),
            (Self::Fov, Projection::Perspective { fov }) => Some(fov),
            (Self::Width, Projection::Fit { width, .. }) => Some(width),
            (Self::Height, Projection::Fit { height, .. } | Projection::Orthographic { height }) => Some(height),
            _ => None,
        }
    }
}

impl Animated for CameraValue {
    type Component = Camera;

    fn get(self, camera: &Camera) -> Option<Vec4> {
        self.field(&mut { *camera }).map(|value| number(*value))
    }

    fn set(self, camera: &mut Camera, value: Vec4) {
        let (mut changed, value) = (*camera, if self == Self::Fov { value.x.clamp(1e-4, PI - 1e-4) } else { value.x });
        self.field(&mut changed).into_iter().for_each(|place| *place = value);
        *camera = changed.check().map_or(*camera, |()| changed);
    }
}
