//! Where each value and each map is in a glTF material, as a JSON pointer. Reading, writing and animating all go by these.

use fourfold_animation::Channel;
use fourfold_scene3d::MapKind;
use fourfold_scene3d::animated::{CameraValue, LightValue, MaterialValue};

macro_rules! extension {
    ($name:literal, $key:literal) => {
        concat!("/extensions/KHR_materials_", $name, "/", $key)
    };
}

pub(crate) const SPECULAR_GLOSSINESS: &str = "/extensions/KHR_materials_pbrSpecularGlossiness";
pub(crate) const EMISSIVE_STRENGTH: &str = extension!("emissive_strength", "emissiveStrength");

/// Each with how many numbers it has.
pub(crate) const VALUES: [(MaterialValue, &str, usize); 18] = [
    (MaterialValue::Ior, extension!("ior", "ior"), 1),
    (MaterialValue::Specular, extension!("specular", "specularFactor"), 1),
    (MaterialValue::SpecularColor, extension!("specular", "specularColorFactor"), 3),
    (MaterialValue::Transmission, extension!("transmission", "transmissionFactor"), 1),
    (MaterialValue::Thickness, extension!("volume", "thicknessFactor"), 1),
    (MaterialValue::AttenuationColor, extension!("volume", "attenuationColor"), 3),
    (MaterialValue::AttenuationDistance, extension!("volume", "attenuationDistance"), 1),
    (MaterialValue::Dispersion, extension!("dispersion", "dispersion"), 1),
    (MaterialValue::Clearcoat, extension!("clearcoat", "clearcoatFactor"), 1),
    (MaterialValue::ClearcoatRoughness, extension!("clearcoat", "clearcoatRoughnessFactor"), 1),
    (MaterialValue::SheenColor, extension!("sheen", "sheenColorFactor"), 3),
    (MaterialValue::SheenRoughness, extension!("sheen", "sheenRoughnessFactor"), 1),
    (MaterialValue::Iridescence, extension!("iridescence", "iridescenceFactor"), 1),
    (MaterialValue::IridescenceIor, extension!("iridescence", "iridescenceIor"), 1),
    (MaterialValue::IridescenceLeastThickness, extension!("iridescence", "iridescenceThicknessMinimum"), 1),
    (MaterialValue::IridescenceThickness, extension!("iridescence", "iridescenceThicknessMaximum"), 1),
    (MaterialValue::Anisotropy, extension!("anisotropy", "anisotropyStrength"), 1),
    (MaterialValue::AnisotropyRotation, extension!("anisotropy", "anisotropyRotation"), 1),
];

/// Where a material has more textures than it may, the last are left out.
pub(crate) const MAPS: [(MapKind, &str); 17] = [
    (MapKind::Color, "/pbrMetallicRoughness/baseColorTexture"),
    (MapKind::MetallicRoughness, "/pbrMetallicRoughness/metallicRoughnessTexture"),
    (MapKind::Normal, "/normalTexture"),
    (MapKind::Occlusion, "/occlusionTexture"),
    (MapKind::Emissive, "/emissiveTexture"),
    (MapKind::Transmission, extension!("transmission", "transmissionTexture")),
    (MapKind::Thickness, extension!("volume", "thicknessTexture")),
    (MapKind::Clearcoat, extension!("clearcoat", "clearcoatTexture")),
    (MapKind::SheenColor, extension!("sheen", "sheenColorTexture")),
    (MapKind::Iridescence, extension!("iridescence", "iridescenceTexture")),
    (MapKind::Anisotropy, extension!("anisotropy", "anisotropyTexture")),
    (MapKind::SpecularColor, extension!("specular", "specularColorTexture")),
    (MapKind::Specular, extension!("specular", "specularTexture")),
    (MapKind::IridescenceThickness, extension!("iridescence", "iridescenceThicknessTexture")),
    (MapKind::ClearcoatNormal, extension!("clearcoat", "clearcoatNormalTexture")),
    (MapKind::ClearcoatRoughness, extension!("clearcoat", "clearcoatRoughnessTexture")),
    (MapKind::SheenRoughness, extension!("sheen", "sheenRoughnessTexture")),
];

/// The maps of a specular-glossiness material that take the place of others.
pub(crate) const GLOSSY_MAPS: [(MapKind, &str); 3] = [
    (MapKind::Color, extension!("pbrSpecularGlossiness", "diffuseTexture")),
    (MapKind::SpecularColor, extension!("pbrSpecularGlossiness", "specularGlossinessTexture")),
    (MapKind::Glossiness, extension!("pbrSpecularGlossiness", "specularGlossinessTexture")),
];

/// The key of a map's strength, if glTF gives it one.
pub(crate) fn strength_key(kind: MapKind) -> Option<&'static str> {
    match kind {
        MapKind::Normal | MapKind::ClearcoatNormal => Some("scale"),
        MapKind::Occlusion => Some("strength"),
        _ => None,
    }
}

/// Each channel of a material that glTF can animate, with its pointer and how many numbers it has.
pub(crate) fn channels() -> impl Iterator<Item = (Channel, String, usize)> {
    let basic = [
        (Channel::Color, "/pbrMetallicRoughness/baseColorFactor", 4),
        (Channel::Metallic, "/pbrMetallicRoughness/metallicFactor", 1),
        (Channel::Roughness, "/pbrMetallicRoughness/roughnessFactor", 1),
        (Channel::Emissive, "/emissiveFactor", 3),
    ];
    let more =
        [(MaterialValue::AlphaCutoff, "/alphaCutoff", 1), (MaterialValue::EmissiveStrength, EMISSIVE_STRENGTH, 1)];
    let values = VALUES.into_iter().chain(more).map(|(value, path, width)| (Channel::Material(value), path, width));
    let of_maps = MAPS.into_iter().flat_map(|(kind, path)| {
        let placing = [
            (MaterialValue::MapOffset(kind), "offset", 2),
            (MaterialValue::MapScale(kind), "scale", 2),
            (MaterialValue::MapRotation(kind), "rotation", 1),
        ];
        let placing =
            placing.map(|(value, key, width)| (value, format!("{path}/extensions/KHR_texture_transform/{key}"), width));
        placing
            .into_iter()
            .chain(strength_key(kind).map(|key| (MaterialValue::MapStrength(kind), format!("{path}/{key}"), 1)))
    });
    let of_maps = of_maps.map(|(value, path, width)| (Channel::Material(value), path, width));
    basic.into_iter().chain(values).map(|(channel, path, width)| (channel, path.into(), width)).chain(of_maps)
}

/// The same for a light and a camera. An orthographic camera's sizes are half of ours.
pub(crate) const OTHER_CHANNELS: [(Channel, &str, usize); 12] = [
    (Channel::Light(LightValue::Color), "/color", 3),
    (Channel::Light(LightValue::Intensity), "/intensity", 1),
    (Channel::Light(LightValue::Range), "/range", 1),
    (Channel::Light(LightValue::InnerAngle), "/spot/innerConeAngle", 1),
    (Channel::Light(LightValue::OuterAngle), "/spot/outerConeAngle", 1),
    (Channel::Camera(CameraValue::Fov), "/perspective/yfov", 1),
    (Channel::Camera(CameraValue::Near), "/perspective/znear", 1),
    (Channel::Camera(CameraValue::Far), "/perspective/zfar", 1),
    (Channel::Camera(CameraValue::Near), "/orthographic/znear", 1),
    (Channel::Camera(CameraValue::Far), "/orthographic/zfar", 1),
    (Channel::Camera(CameraValue::Width), "/orthographic/xmag", 1),
    (Channel::Camera(CameraValue::Height), "/orthographic/ymag", 1),
];
