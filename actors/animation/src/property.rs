//! What can be animated, and the types of its values.

use std::fmt;
use std::marker::PhantomData;

use fourfold_core::{Color, Transform};
use fourfold_scene3d::MapKind;
use fourfold_scene3d::animated::{CameraValue, LightValue, MaterialValue};
use glam::{Quat, Vec2, Vec3, Vec4};
use serde::{Deserialize, Serialize};

/// How values of a type are mixed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ValueKind {
    /// Along a straight line.
    Continuous,
    /// Along the short arc between two quaternions.
    Rotation,
    /// In whole numbers. A tween counts through them, a track steps, and a blend takes the heavier side.
    Discrete,
}

impl ValueKind {
    #[inline(always)]
    pub(crate) fn mix(self, from: Vec4, to: Vec4, share: f32) -> Vec4 {
        match self {
            _ if share >= 1.0 => to,
            Self::Continuous => from + (to - from) * share,
            Self::Rotation => slerp(from, to, share),
            Self::Discrete if share < 0.5 => from,
            Self::Discrete => to,
        }
    }
}

/// Keys are seldom far apart. Up to 50 degrees, four terms of Eberly's series are as exact as `f32`, and need no trigonometry.
#[inline(always)]
fn slerp(from: Vec4, to: Vec4, share: f32) -> Vec4 {
    let near = if from.dot(to) < 0.0 { -to } else { to };
    let cosine_less_one = (near - from).length_squared() * -0.5;
    if cosine_less_one < -0.1 {
        return wide_slerp(from, to, share);
    }
    let weight = |share: f32| {
        let [a, b, c, d] = ((share * share - Vec4::new(1.0, 4.0, 9.0, 16.0))
            * (cosine_less_one / Vec4::new(3.0, 10.0, 21.0, 36.0)))
        .to_array();
        share * ((1.0 + a) + a * b * (1.0 + c * (1.0 + d)))
    };
    (from * weight(1.0 - share) + near * weight(share)).normalize()
}

#[inline(never)]
fn wide_slerp(from: Vec4, to: Vec4, share: f32) -> Vec4 {
    Quat::from_vec4(from).slerp(Quat::from_vec4(to), share).normalize().into()
}

/// A type that tweens and tracks can carry, as up to four `f32`s. Whole numbers are therefore exact up to 2²⁴.
pub trait Animatable: Copy + Send + Sync + 'static {
    /// How it is mixed.
    const KIND: ValueKind;

    /// Its numbers, with zeros for those that it does not need.
    fn to_parts(self) -> Vec4;
    /// The value of some numbers, which are whole if it is discrete. An easing may take them beyond any key.
    fn from_parts(parts: Vec4) -> Self;
}

macro_rules! animatable {
    ($($kind:ty: $mixing:ident, $to:expr, $from:expr;)*) => {$(
        impl Animatable for $kind {
            const KIND: ValueKind = ValueKind::$mixing;

            fn to_parts(self) -> Vec4 {
                ($to as fn(Self) -> Vec4)(self)
            }

            fn from_parts(parts: Vec4) -> Self {
                ($from as fn(Vec4) -> Self)(parts)
            }
        }
    )*};
}
animatable! {
    f32: Continuous, |number| Vec4::ZERO.with_x(number), |parts| parts.x;
    f64: Continuous, |number| (number as f32).to_parts(), |parts| parts.x.into();
    Vec2: Continuous, |vector| vector.extend(0.0).extend(0.0), |parts| parts.truncate().truncate();
    Vec3: Continuous, |vector| vector.extend(0.0), Vec4::truncate;
    Vec4: Continuous, |vector| vector, |parts| parts;
    Color: Continuous, Vec4::from, |parts| parts.max(Vec4::ZERO).with_w(parts.w.clamp(0.0, 1.0)).to_array().into();
    Quat: Rotation, Vec4::from, Quat::from_vec4;
    bool: Discrete, |on| f32::from(u8::from(on)).to_parts(), |parts| parts.x >= 0.5;
    i32: Discrete, |number| (number as f32).to_parts(), |parts| parts.x as i32;
    u32: Discrete, |number| (number as f32).to_parts(), |parts| parts.x as u32;
}

/// A property, without its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Channel {
    Position,
    X,
    Y,
    Z,
    Rotation,
    Scale,
    Pivot,
    Opacity,
    Visible,
    Color,
    Emissive,
    Metallic,
    Roughness,
    MorphWeight(u32),
    /// By the digest of its name.
    Field(#[serde(with = "fourfold_core::scene_names::digest")] u64, ValueKind),
    Material(MaterialValue),
    Light(LightValue),
    Camera(CameraValue),
}

impl Channel {
    pub const PLACING: [Self; 7] =
        [Self::Position, Self::X, Self::Y, Self::Z, Self::Rotation, Self::Scale, Self::Pivot];

    #[inline]
    pub fn kind(self) -> ValueKind {
        match self {
            Self::Rotation => ValueKind::Rotation,
            Self::Visible => ValueKind::Discrete,
            Self::Field(_, kind) => kind,
            _ => ValueKind::Continuous,
        }
    }

    /// Itself, and the others that set some of the same numbers.
    pub fn overlapping(self) -> impl Iterator<Item = Self> {
        let others: &[Self] = match self {
            Self::Position => &[Self::X, Self::Y, Self::Z],
            Self::X | Self::Y | Self::Z => &[Self::Position],
            _ => &[],
        };
        others.iter().copied().chain([self])
    }

    /// Whether it is part of a transform.
    #[inline]
    pub fn places(self) -> bool {
        matches!(self, Self::Position | Self::X | Self::Y | Self::Z | Self::Rotation | Self::Scale | Self::Pivot)
    }

    pub fn read(self, transform: &Transform) -> Option<Vec4> {
        Some(match self {
            Self::Position => transform.position.to_parts(),
            Self::X => transform.position.x.to_parts(),
            Self::Y => transform.position.y.to_parts(),
            Self::Z => transform.position.z.to_parts(),
            Self::Rotation => transform.rotation.into(),
            Self::Scale => transform.scale.to_parts(),
            Self::Pivot => transform.pivot.to_parts(),
            _ => return None,
        })
    }

    #[inline]
    pub fn write(self, value: Vec4, transform: &mut Transform) {
        match self {
            Self::Position => transform.position = value.truncate(),
            Self::X => transform.position.x = value.x,
            Self::Y => transform.position.y = value.x,
            Self::Z => transform.position.z = value.x,
            Self::Rotation => transform.rotation = Quat::from_vec4(value),
            Self::Scale => transform.scale = value.truncate(),
            Self::Pivot => transform.pivot = value.truncate(),
            _ => {}
        }
    }
}

/// Something of a node that a tween or a track can animate, with values of type `T`.
///
/// `World::property` makes one for any field of any component.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Property<T> {
    channel: Channel,
    #[serde(skip)]
    value: PhantomData<fn(T) -> T>,
}

impl<T> Property<T> {
    #[doc(hidden)]
    pub const fn of(channel: Channel) -> Self {
        Self { channel, value: PhantomData }
    }

    #[doc(hidden)]
    pub const fn channel(&self) -> Channel {
        self.channel
    }
}

impl<T> fmt::Debug for Property<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.channel.fmt(f)
    }
}

impl Property<Vec3> {
    /// The transform's position.
    pub const POSITION: Self = Self::of(Channel::Position);
    /// The transform's scale.
    pub const SCALE: Self = Self::of(Channel::Scale);
    /// The transform's pivot.
    pub const PIVOT: Self = Self::of(Channel::Pivot);
}

impl Property<Quat> {
    /// The transform's rotation.
    pub const ROTATION: Self = Self::of(Channel::Rotation);
}

impl Property<f32> {
    /// The position along X alone.
    pub const X: Self = Self::of(Channel::X);
    /// The position along Y alone.
    pub const Y: Self = Self::of(Channel::Y);
    /// The position along Z alone.
    pub const Z: Self = Self::of(Channel::Z);
    /// The node's opacity.
    pub const OPACITY: Self = Self::of(Channel::Opacity);
    /// How metallic its material is.
    pub const METALLIC: Self = Self::of(Channel::Metallic);
    /// How rough its material is.
    pub const ROUGHNESS: Self = Self::of(Channel::Roughness);
    /// What its material's emissive colour is multiplied by.
    pub const EMISSIVE_STRENGTH: Self = Self::of(Channel::Material(MaterialValue::EmissiveStrength));
    /// Its material's index of refraction.
    pub const IOR: Self = Self::of(Channel::Material(MaterialValue::Ior));
    /// How much of its usual share its material mirrors.
    pub const SPECULAR: Self = Self::of(Channel::Material(MaterialValue::Specular));
    /// How much light goes through its material.
    pub const TRANSMISSION: Self = Self::of(Channel::Material(MaterialValue::Transmission));
    /// How far light goes inside its material.
    pub const THICKNESS: Self = Self::of(Channel::Material(MaterialValue::Thickness));
    /// How far its material parts colours.
    pub const DISPERSION: Self = Self::of(Channel::Material(MaterialValue::Dispersion));
    /// The strength of its material's clear coat.
    pub const CLEARCOAT: Self = Self::of(Channel::Material(MaterialValue::Clearcoat));
    /// How rough that is.
    pub const CLEARCOAT_ROUGHNESS: Self = Self::of(Channel::Material(MaterialValue::ClearcoatRoughness));
    /// How rough its material's sheen is.
    pub const SHEEN_ROUGHNESS: Self = Self::of(Channel::Material(MaterialValue::SheenRoughness));
    /// The strength of its material's film.
    pub const IRIDESCENCE: Self = Self::of(Channel::Material(MaterialValue::Iridescence));
    /// That film's greatest thickness.
    pub const IRIDESCENCE_THICKNESS: Self = Self::of(Channel::Material(MaterialValue::IridescenceThickness));
    /// How far its material's highlights stretch.
    pub const ANISOTROPY: Self = Self::of(Channel::Material(MaterialValue::Anisotropy));
    /// The way that they stretch.
    pub const ANISOTROPY_ROTATION: Self = Self::of(Channel::Material(MaterialValue::AnisotropyRotation));
    /// Its light's intensity.
    pub const LIGHT_INTENSITY: Self = Self::of(Channel::Light(LightValue::Intensity));
    /// Its perspective camera's field of view.
    pub const FOV: Self = Self::of(Channel::Camera(CameraValue::Fov));

    /// One of its `MorphWeights`.
    pub const fn morph_weight(index: u32) -> Self {
        Self::of(Channel::MorphWeight(index))
    }
}

impl Property<Color> {
    /// Its material's base colour, or else its sprite's tint or the plain colour of its shape, line or text. It is mixed
    /// in linear light.
    pub const COLOR: Self = Self::of(Channel::Color);
    /// The light that its material gives off.
    pub const EMISSIVE: Self = Self::of(Channel::Emissive);
    /// The tint of what its material mirrors.
    pub const SPECULAR_COLOR: Self = Self::of(Channel::Material(MaterialValue::SpecularColor));
    /// What its material leaves of white light that goes through it.
    pub const ATTENUATION_COLOR: Self = Self::of(Channel::Material(MaterialValue::AttenuationColor));
    /// The colour of its material's sheen.
    pub const SHEEN_COLOR: Self = Self::of(Channel::Material(MaterialValue::SheenColor));
    /// Its light's colour.
    pub const LIGHT_COLOR: Self = Self::of(Channel::Light(LightValue::Color));
}

impl Property<Vec2> {
    /// How far one of its material's maps is shifted, as on a conveyor belt.
    pub const fn map_offset(kind: MapKind) -> Self {
        Self::of(Channel::Material(MaterialValue::MapOffset(kind)))
    }
}

impl Property<bool> {
    /// Whether the node is visible.
    pub const VISIBLE: Self = Self::of(Channel::Visible);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mix_of_rotations_turns_at_a_steady_speed_over_any_angle() {
        let (axis, start) = (glam::DVec3::new(2.0, -3.0, 6.0) / 7.0, glam::DQuat::from_rotation_x(1.0));
        let turned = |degrees: f64| {
            glam::DVec4::from(glam::DQuat::from_axis_angle(axis, degrees.to_radians()) * start).as_vec4()
        };
        for (degrees, tenths, sign) in
            (0..180).flat_map(|degrees| (0..10).map(move |tenths| (degrees, tenths, [1.0, -1.0][tenths % 2])))
        {
            let (degrees, share) = (f64::from(degrees), tenths as f64 / 10.0);
            let mixed = ValueKind::Rotation.mix(turned(0.0), turned(degrees) * sign, share as f32);
            let limit = if degrees <= 50.0 { 3e-7 } else { 2e-6 };
            assert!(mixed.abs_diff_eq(turned(degrees * share), limit), "{degrees} {share}");
        }
    }
}
