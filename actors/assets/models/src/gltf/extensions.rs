//! Which extensions are supported, and the readers of those for nodes, lights and textures.

use std::collections::BTreeMap;
use std::f32::consts::FRAC_PI_4;

use fourfold_core::{Color, Result, Transform};
use fourfold_scene3d::{Instances, Light};
use glam::{Affine2, Mat2, Quat, Vec2, Vec4};
use gltf::json::{Accessor, Image, Index, Texture};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::document::{Document, known};
use super::{damaged, within};

pub(super) const LIGHTS: &str = "KHR_lights_punctual";
const TRANSFORM: &str = "KHR_texture_transform";
const UNLIT: &str = "KHR_materials_unlit";
const EMISSIVE_STRENGTH: &str = "KHR_materials_emissive_strength";
/// Each gives a texture another image. The first that can be read is used.
const IMAGES: [&str; 3] = ["KHR_texture_basisu", "EXT_texture_webp", "EXT_texture_avif"];
const INSTANCING: &str = "EXT_mesh_gpu_instancing";
const VISIBILITY: &str = "KHR_node_visibility";
pub(super) const VARIANTS: &str = "KHR_materials_variants";
pub(super) const DRACO: &str = "KHR_draco_mesh_compression";
/// The second adds a codec version and a filter to the first.
pub(super) const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];
pub(super) const SUPPORTED: &[&str] = &[
    "KHR_animation_pointer",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_dispersion",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    // These two say who made the file, and change nothing that is drawn.
    "KHR_xmp",
    "KHR_xmp_json_ld",
    LIGHTS,
    TRANSFORM,
    UNLIT,
    EMISSIVE_STRENGTH,
    IMAGES[0],
    IMAGES[1],
    IMAGES[2],
    INSTANCING,
    VISIBILITY,
    VARIANTS,
    DRACO,
    MESHOPT[0],
    MESHOPT[1],
];

/// An object's extensions.
pub(super) type Extensions<'a> = Option<&'a Map<String, Value>>;

pub(super) fn parse<T: DeserializeOwned>(name: &str, value: &Value) -> Result<T> {
    serde_path_to_error::deserialize(value)
        .map_err(|error| damaged(format!("its {name} is not valid")).caused_by(error))
}

pub(super) fn read<T: DeserializeOwned>(extensions: Extensions<'_>, name: &str) -> Result<Option<T>> {
    extensions.and_then(|all| all.get(name)).map(|value| parse(name, value)).transpose()
}

pub(super) fn is_unlit(material: Extensions<'_>) -> bool {
    material.is_some_and(|all| all.contains_key(UNLIT))
}

pub(super) fn emissive_strength(material: Extensions<'_>) -> Result<f32> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Source {
        emissive_strength: Option<f32>,
    }
    Ok(read::<Source>(material, EMISSIVE_STRENGTH)?.and_then(|it| it.emissive_strength).unwrap_or(1.0))
}

/// A texture's images, from the best. Its ordinary one is last.
pub(super) fn images(texture: &Texture) -> Result<Vec<Index<Image>>> {
    #[derive(Deserialize)]
    struct Source {
        source: Index<Image>,
    }
    let own = texture.extensions.as_ref().map(|all| &all.others);
    let others = IMAGES.iter().filter_map(|name| read::<Source>(own, name).transpose()).map(|it| Ok(it?.source));
    // The crate gives the greatest index for none.
    others.chain(Some(texture.source).filter(|it| it.value() != u32::MAX as usize).map(Ok)).collect()
}

pub(super) fn is_hidden(node: Extensions<'_>) -> bool {
    node.and_then(|all| all.get(VISIBILITY)).is_some_and(|it| it["visible"] == false)
}

pub(super) fn instances(document: &Document<'_>, node: Extensions<'_>) -> Result<Option<Instances>> {
    #[derive(Deserialize)]
    struct Source {
        attributes: BTreeMap<String, Index<Accessor>>,
    }
    let Some(Source { attributes }) = read(node, INSTANCING)? else { return Ok(None) };
    let values = |name: &str| {
        let Some(&index) = attributes.get(name) else { return Ok(Vec::new()) };
        document.vectors(index, known("type", &document.get("accessor", index)?.type_)?.multiplicity())
    };
    let all = [values("TRANSLATION")?, values("ROTATION")?, values("SCALE")?, values("_COLOR_0")?];
    let count = all.iter().map(Vec::len).max().unwrap_or(0);
    if all.iter().any(|list| ![0, count].contains(&list.len())) {
        return Err(damaged(format!("the attributes of its {INSTANCING} differ in length")));
    }
    let copy = |index: usize| {
        let at = |list: usize, usual: Vec4| all[list].get(index).copied().unwrap_or(usual);
        let rotation = Quat::from_vec4(at(1, Vec4::W).normalize_or(Vec4::W));
        let transform =
            Transform::from(at(0, Vec4::ZERO).truncate()).rotation(rotation).scale(at(2, Vec4::ONE).truncate());
        (transform, at(3, Vec4::ONE).to_array().into())
    };
    (count > 0).then(|| Instances::tinted((0..count).map(copy))).transpose()
}

/// A map's transform, and the set of coordinates that it asks for in place of the map's own.
pub(super) fn texture_transform(map: Extensions<'_>) -> Result<(Affine2, Option<u32>)> {
    #[derive(Default, Deserialize)]
    #[serde(default, rename_all = "camelCase")]
    struct Source {
        offset: Vec2,
        rotation: f32,
        scale: Option<Vec2>,
        tex_coord: Option<u32>,
    }
    let Source { offset, rotation, scale, tex_coord } = read(map, TRANSFORM)?.unwrap_or_default();
    let (sin, cos) = libm::sincosf(rotation);
    let matrix = Mat2::from_cols_array(&[cos, -sin, sin, cos]) * Mat2::from_diagonal(scale.unwrap_or(Vec2::ONE));
    Ok((Affine2::from_mat2_translation(matrix, offset), tex_coord))
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Directional,
    Point,
    Spot,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Cone {
    inner_cone_angle: f32,
    outer_cone_angle: Option<f32>,
}

#[derive(Deserialize)]
struct LightSource {
    #[serde(rename = "type")]
    kind: Kind,
    color: Option<[f32; 3]>,
    intensity: Option<f32>,
    range: Option<f32>,
    #[serde(default)]
    spot: Cone,
}

impl LightSource {
    /// None casts shadows. Files are made for viewers that draw none, and put bulbs inside closed shades.
    fn light(self) -> Result<Light> {
        let (intensity, [r, g, b]) = (self.intensity.unwrap_or(1.0), self.color.unwrap_or([1.0; 3]));
        let outer = self.spot.outer_cone_angle.unwrap_or(FRAC_PI_4).min(2.0 * FRAC_PI_4);
        let mut light = match self.kind {
            Kind::Directional => Light::directional(intensity),
            Kind::Point => Light::point(intensity),
            Kind::Spot => Light::spot(intensity, self.spot.inner_cone_angle.min(outer), outer),
        };
        light.range = self.range.filter(|range| *range != 0.0 && !light.is_distant());
        let light = light.color(Color::linear(r, g, b));
        light.check().map(|()| light)
    }
}

/// A node's light, and the file's number for it.
pub(super) fn light(document: &Document<'_>, node: Extensions<'_>) -> Result<Option<(Light, usize)>> {
    #[derive(Deserialize)]
    struct Source {
        light: usize,
    }
    let Some(Source { light: index }) = read(node, LIGHTS)? else { return Ok(None) };
    let source = document.root.extensions.as_ref().and_then(|all| all.others.get(LIGHTS)?.get("lights")?.get(index));
    let source = source.ok_or_else(|| damaged(format!("light {index} does not exist")))?;
    within(format_args!("light {index}"), parse("light", source).and_then(LightSource::light))
        .map(|it| Some((it, index)))
}
