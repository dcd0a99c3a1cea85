//! Which extensions are supported, and the readers of those for lights, materials and textures.

use std::f32::consts::FRAC_PI_4;

use fourfold_core::{Color, Result};
use fourfold_scene3d::Light;
use glam::{Affine2, Mat2, Vec2};
use gltf::json::{Image, Index, Texture};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::document::Document;
use super::{damaged, within};

const LIGHTS: &str = "KHR_lights_punctual";
const TRANSFORM: &str = "KHR_texture_transform";
const UNLIT: &str = "KHR_materials_unlit";
const EMISSIVE_STRENGTH: &str = "KHR_materials_emissive_strength";
const WEBP: &str = "EXT_texture_webp";
pub(super) const DRACO: &str = "KHR_draco_mesh_compression";
/// The second adds a codec version and a filter to the first.
pub(super) const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];
pub(super) const SUPPORTED: &[&str] =
    &["KHR_mesh_quantization", LIGHTS, TRANSFORM, UNLIT, EMISSIVE_STRENGTH, WEBP, DRACO, MESHOPT[0], MESHOPT[1]];

/// An object's extensions.
pub(super) type Extensions<'a> = Option<&'a Map<String, Value>>;

fn parse<T: DeserializeOwned>(name: &str, value: &Value) -> Result<T> {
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

/// A texture's WebP image, or else its ordinary one.
pub(super) fn image(texture: &Texture) -> Result<Index<Image>> {
    #[derive(Deserialize)]
    struct Source {
        source: Index<Image>,
    }
    let webp = read::<Source>(texture.extensions.as_ref().map(|all| &all.others), WEBP)?;
    Ok(webp.map_or(texture.source, |webp| webp.source))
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

pub(super) fn light(document: &Document<'_>, node: Extensions<'_>) -> Result<Option<Light>> {
    #[derive(Deserialize)]
    struct Source {
        light: usize,
    }
    let Some(Source { light: index }) = read(node, LIGHTS)? else { return Ok(None) };
    let source = document.root.extensions.as_ref().and_then(|all| all.others.get(LIGHTS)?.get("lights")?.get(index));
    let source = source.ok_or_else(|| damaged(format!("light {index} does not exist")))?;
    within(format_args!("light {index}"), parse("light", source).and_then(LightSource::light)).map(Some)
}
