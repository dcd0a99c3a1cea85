//! Materials, with those of their extensions.

use std::collections::{BTreeSet, HashMap};

use fourfold_core::{Color, Result};
use fourfold_scene3d::animated::{Animated, MaterialValue};
use fourfold_scene3d::{AlphaMode, MapKind, Material, Shading, TextureMap, UvSet};
use glam::Vec4;
use gltf::json::{self, Index};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::document::{Document, known};
use super::texture::Textures;
use super::{Omissions, damaged, extensions, within};
use crate::material_paths::{GLOSSY_MAPS, MAPS, SPECULAR_GLOSSINESS, VALUES};

/// A material whose maps have yet to be given the sets of texture coordinates that its mesh has.
#[derive(Clone)]
pub(super) struct Unplaced {
    material: Material,
    /// Each with the file's number for its set.
    maps: Vec<(MapKind, TextureMap, u32)>,
}

impl Unplaced {
    pub(super) fn uv_sets(&self) -> impl Iterator<Item = u32> {
        self.maps.iter().map(|&(.., set)| set)
    }

    /// Whether it has a use for tangents.
    pub(super) fn has_direction(&self) -> bool {
        self.material.extensions().anisotropy > 0.0
            || self
                .maps
                .iter()
                .any(|(kind, ..)| matches!(kind, MapKind::Normal | MapKind::ClearcoatNormal | MapKind::Anisotropy))
    }

    /// `sets` are the file's numbers for the mesh's one or two.
    pub(super) fn placed(&self, sets: &[u32], omissions: &mut Omissions) -> Result<Material> {
        let mut material = self.material.clone();
        for (kind, map, set) in &self.maps {
            let Some(place) = sets.iter().position(|known| known == set) else {
                omissions.insert("maps on a third set of texture coordinates are left out".into());
                continue;
            };
            let more = material.clone().with_map(*kind, map.clone().uv_set([UvSet::First, UvSet::Second][place]));
            if more.maps().is_some_and(|maps| maps.slots().is_some()) {
                material = more;
            } else {
                omissions.insert(format!("a {kind:?} map is left out, since its material has too many textures"));
            }
        }
        material.check().map(|()| material)
    }
}

pub(super) struct Materials<'a> {
    document: &'a Document<'a>,
    textures: Textures<'a>,
    known: HashMap<Option<usize>, Unplaced>,
    /// Those whose emissive colour and strength are kept apart, since one of the two is animated.
    with_changing_emission: BTreeSet<usize>,
}

/// A number or a list of them at a pointer.
fn numbers(material: &Value, path: &str) -> Result<Option<Vec4>> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Numbers {
        One(f32),
        Three([f32; 3]),
        Four([f32; 4]),
    }
    let read = |value| match Numbers::deserialize(value) {
        Ok(Numbers::One(number)) => Ok(Vec4::splat(number)),
        Ok(Numbers::Three([x, y, z])) => Ok(Vec4::new(x, y, z, 1.0)),
        Ok(Numbers::Four(numbers)) => Ok(numbers.into()),
        Err(_) => Err(damaged(format!("its {path} is neither a number nor a colour"))),
    };
    // JavaScript writes an infinite number as null.
    material.pointer(path).filter(|value| !value.is_null()).map(read).transpose()
}

/// With an index of refraction of zero, a non-metal mirrors just its specular colour, as in this older model.
fn from_specular_glossiness(mut material: Material, json: &Value) -> Result<Material> {
    let factor = |key: &str| {
        Ok::<_, fourfold_core::Error>(numbers(json, &format!("{SPECULAR_GLOSSINESS}/{key}"))?.unwrap_or(Vec4::ONE))
    };
    material.color = factor("diffuseFactor")?.to_array().into();
    let (specular, glossiness) = (factor("specularFactor")?.to_array().into(), factor("glossinessFactor")?.x);
    Ok(material.metallic(0.0).roughness(1.0 - glossiness.clamp(0.0, 1.0)).ior(0.0).specular(1.0, specular))
}

impl<'a> Materials<'a> {
    pub(super) fn new(document: &'a Document<'a>) -> Self {
        let targets = document.pointers.iter().flatten().filter_map(|channel| channel.target("/materials/"));
        let with_changing_emission =
            targets.filter(|(_, path)| path.contains("/emissive")).map(|(index, _)| index).collect();
        Self { document, textures: Textures::new(document), known: HashMap::new(), with_changing_emission }
    }

    pub(super) fn get(&mut self, index: Option<Index<json::Material>>, omissions: &mut Omissions) -> Result<Unplaced> {
        let key = index.map(|index| index.value());
        if let Some(known) = self.known.get(&key) {
            return Ok(known.clone());
        }
        let made = match index {
            Some(index) => {
                let (source, is_kept_apart) =
                    (self.document.get("material", index)?, self.with_changing_emission.contains(&index.value()));
                within(format_args!("material {index}"), self.convert(source, is_kept_apart, omissions))?
            }
            None => self.convert(&json::Material::default(), false, omissions)?,
        };
        Ok(self.known.entry(key).or_insert(made).clone())
    }

    fn convert(&mut self, source: &json::Material, is_kept_apart: bool, omissions: &mut Omissions) -> Result<Unplaced> {
        let pbr = &source.pbr_metallic_roughness;
        let own = source.extensions.as_ref().map(|all| &all.others);
        let (is_unlit, strength) = (extensions::is_unlit(own), extensions::emissive_strength(own)?);
        let [r, g, b] = source
            .emissive_factor
            .0
            .map(|part| part * f32::from(!is_unlit) * if is_kept_apart { 1.0 } else { strength });
        let mut material = Material::new(pbr.base_color_factor.0.into())
            .metallic(pbr.metallic_factor.0.clamp(0.0, 1.0))
            .roughness(pbr.roughness_factor.0.clamp(0.0, 1.0))
            .emissive(Color::linear(r, g, b))
            .shading(if is_unlit { Shading::Unlit } else { Shading::Physical })
            .double_sided(source.double_sided)
            .alpha_mode(match known("alpha mode", &source.alpha_mode)? {
                json::material::AlphaMode::Opaque => AlphaMode::Opaque,
                json::material::AlphaMode::Mask => AlphaMode::Mask(source.alpha_cutoff.unwrap_or_default().0),
                json::material::AlphaMode::Blend => AlphaMode::Blend,
            });
        if is_kept_apart {
            material.extensions_mut().emissive_strength = strength;
        }
        let json = serde_json::to_value(source).map_err(|error| damaged("it is not valid").caused_by(error))?;
        for (value, path, _) in VALUES {
            match numbers(&json, path)? {
                Some(given) if value == MaterialValue::Ior && given.x == 0.0 => material = material.ior(0.0),
                Some(given) => value.set(&mut material, given),
                None => {}
            }
        }
        let mut paths = MAPS.to_vec();
        if json.pointer(SPECULAR_GLOSSINESS).is_some() && !is_unlit {
            material = from_specular_glossiness(material, &json)?;
            paths.splice(..2, GLOSSY_MAPS);
        }
        let mut maps = Vec::new();
        for (kind, path, info) in paths
            .into_iter()
            .filter_map(|(kind, path)| Some((kind, path, json.pointer(path).filter(|it| !it.is_null())?)))
        {
            maps.extend(self.map(path, info, omissions)?.map(|(map, set)| (kind, map, set)));
        }
        material.check().map(|()| Unplaced { material, maps })
    }

    fn map(&mut self, path: &str, info: &Value, omissions: &mut Omissions) -> Result<Option<(TextureMap, u32)>> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Info {
            index: Index<json::Texture>,
            #[serde(default)]
            tex_coord: u32,
            scale: Option<f32>,
            strength: Option<f32>,
            extensions: Option<Map<String, Value>>,
        }
        let info: Info = extensions::parse(path, info)?;
        let ((transform, set), strength) =
            (extensions::texture_transform(info.extensions.as_ref())?, info.scale.or(info.strength));
        let map = |texture| TextureMap::new(texture).transform(transform).strength(strength.unwrap_or(1.0));
        Ok(self.textures.get(info.index, omissions)?.map(|texture| (map(texture), set.unwrap_or(info.tex_coord))))
    }
}
