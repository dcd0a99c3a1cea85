//! Materials, with their textures.

use fourfold_core::Result;
use fourfold_scene3d::animated::{Animated, MaterialValue};
use fourfold_scene3d::{AlphaMode, BlendMode, MapKind, Material, Shading, TextureMap, UvSet};
use fourfold_texture::{Filter, Mipmaps, PictureFile, Texture, Wrap};
use glam::{Affine2, Vec4};
use serde_json::{Value, json};

use super::{Writer, put};
use crate::material_paths::{EMISSIVE_STRENGTH, GLOSSY_MAPS, MAPS, SPECULAR_GLOSSINESS, VALUES, strength_key};
use crate::pictures::undeclared;

/// A value's first numbers.
fn numbers(value: Vec4, width: usize) -> Value {
    if width == 1 { value.x.into() } else { value.to_array()[..width].into() }
}

impl Writer<'_> {
    /// Its index, and whether it is KTX2. A file that glTF allows is written as it is.
    fn image(&mut self, texture: &Texture) -> Result<(usize, bool)> {
        if let Some(&known) = self.images.get(&texture.id()) {
            return Ok(known);
        }
        let file = texture.file()?;
        let (kind, bytes) = match PictureFile::extension(&file) {
            Some("png") => ("png", file),
            Some("jpg" | "jpeg") => ("jpeg", file),
            Some("ktx2") => ("ktx2", file),
            _ => ("png", texture.png()?.into()),
        };
        let view = self.view(&bytes, None);
        let index = self.add("/images", json!({ "bufferView": view, "mimeType": format!("image/{kind}") }));
        Ok(*self.images.entry(texture.id()).or_insert((index, kind == "ktx2")))
    }

    fn texture(&mut self, texture: &Texture, kind: MapKind) -> Result<usize> {
        let ((image, is_ktx2), sampling) =
            (self.image(&undeclared(texture, kind.is_color() == Some(true))?)?, texture.sampling());
        let [across, down] = sampling.wrap.map(|wrap| match wrap {
            Wrap::Clamp => 33071,
            Wrap::Mirror => 33648,
            _ => 10497,
        });
        let [mag, min] = [sampling.filter, sampling.min_filter].map(|filter| u32::from(filter != Filter::Nearest));
        let nearest = match sampling.mipmaps {
            Mipmaps::Off => 9728,
            Mipmaps::Nearest => 9984,
            _ => 9986,
        };
        let sampler = json!({ "wrapS": across, "wrapT": down, "magFilter": 9728 + mag, "minFilter": nearest + min });
        let mut written = json!({ "sampler": self.share("/samplers", sampler) });
        put(&mut written, if is_ktx2 { "/extensions/KHR_texture_basisu/source" } else { "/source" }, image);
        self.required.extend(is_ktx2.then_some("KHR_texture_basisu"));
        Ok(self.share("/textures", written))
    }

    fn map(&mut self, kind: MapKind, map: &TextureMap) -> Result<Option<Value>> {
        let Some(texture) = Some(map.texture.clone()).filter(|it| it.byte_count() > 0).or_else(|| map.texture.still())
        else {
            self.omit("a map that shows a camera's picture, or has never been painted, is left out");
            return Ok(None);
        };
        let mut written =
            json!({ "index": self.texture(&texture, kind)?, "texCoord": u8::from(map.uv_set == UvSet::Second) });
        match strength_key(kind) {
            Some("strength") => written["strength"] = map.strength.clamp(0.0, 1.0).into(),
            Some(key) => written[key] = map.strength.into(),
            None if map.strength != 1.0 => self.omit("only maps of normals and of occlusion keep their strength"),
            None => {}
        }
        if map.transform != Affine2::IDENTITY {
            let (scale, rotation) = map.scale_and_rotation();
            let placing = json!({ "offset": map.transform.translation, "rotation": rotation, "scale": scale });
            put(&mut written, "/extensions/KHR_texture_transform", placing);
        }
        Ok(Some(written))
    }

    pub(super) fn material(&mut self, material: &Material) -> Result<Value> {
        let (color, layers) = (Vec4::from(material.color).min(Vec4::ONE), material.extensions());
        let base = json!({ "baseColorFactor": color, "metallicFactor": material.metallic, "roughnessFactor": material.roughness });
        let mut written = json!({ "pbrMetallicRoughness": base, "doubleSided": material.double_sided });
        match material.alpha_mode {
            AlphaMode::Mask(cutoff) => (written["alphaMode"], written["alphaCutoff"]) = ("MASK".into(), cutoff.into()),
            AlphaMode::Blend => written["alphaMode"] = "BLEND".into(),
            _ => {}
        }
        let emissive = Vec4::from(material.emissive).truncate();
        let brightest = emissive.max_element().max(1.0);
        written["emissiveFactor"] = json!(emissive / brightest);
        if brightest * layers.emissive_strength != 1.0 {
            put(&mut written, EMISSIVE_STRENGTH, brightest * layers.emissive_strength);
        }
        let (mut maps, usual) = (MAPS.to_vec(), Material::default());
        match material.shading {
            Shading::Unlit => {
                put(&mut written, "/extensions/KHR_materials_unlit", json!({}));
                maps.truncate(1);
            }
            Shading::Lambert => {
                put(&mut written, "/pbrMetallicRoughness/metallicFactor", 0);
                put(&mut written, "/extensions/KHR_materials_specular/specularFactor", 0);
                maps.truncate(MapKind::BASIC);
            }
            _ if material.map(MapKind::Glossiness).is_some() => {
                let specular = Vec4::from(layers.specular_color).min(Vec4::ONE).truncate();
                let older = json!({ "diffuseFactor": color, "specularFactor": specular, "glossinessFactor": 1.0 - material.roughness });
                put(&mut written, SPECULAR_GLOSSINESS, older);
                maps.truncate(MapKind::BASIC);
                maps.extend([GLOSSY_MAPS[0], GLOSSY_MAPS[2]]);
            }
            _ => {
                for (value, path, width) in
                    VALUES.into_iter().filter(|(value, ..)| value.get(material) != value.get(&usual))
                {
                    let most = if matches!(value, MaterialValue::SheenColor | MaterialValue::AttenuationColor) {
                        1.0
                    } else {
                        f32::MAX
                    };
                    put(
                        &mut written,
                        path,
                        numbers(value.get(material).unwrap_or_default().min(Vec4::splat(most)), width),
                    );
                }
            }
        }
        for (kind, path, map) in maps.into_iter().filter_map(|(kind, path)| Some((kind, path, material.map(kind)?))) {
            self.map(kind, map)?.into_iter().for_each(|map| put(&mut written, path, map));
        }
        if material.shader_graph().is_some() || material.blend_mode != BlendMode::Normal || material.stencil.is_some() {
            self.omit("a material's graph, blend mode and stencil state are left out");
        }
        Ok(written)
    }
}
