//! Materials and their textures. Each image is decoded once, when it is first used.

use fourfold_core::{Color, Result};
use fourfold_scene3d::{AlphaMode, Material, Shading, TextureMap, UvSet};
use fourfold_texture::{Filter, Texture, Wrap};
use gltf::json::texture::{MagFilter, WrappingMode};
use gltf::json::validation::Checked;
use gltf::json::{self, Index};

use super::document::{Document, known};
use super::{Omissions, damaged, extensions, within};

type SetMap = fn(Material, TextureMap) -> Material;

pub(super) struct Materials<'a> {
    document: &'a Document<'a>,
    images: Vec<Option<Texture>>,
}

impl<'a> Materials<'a> {
    pub(super) fn new(document: &'a Document<'a>) -> Self {
        Self { document, images: vec![None; document.root.images.len()] }
    }

    /// A material, and the file's numbers for the one or two sets of texture coordinates that its maps use.
    pub(super) fn import(
        &mut self,
        index: Option<Index<json::Material>>,
        omissions: &mut Omissions,
    ) -> Result<(Material, Vec<u32>)> {
        let Some(index) = index else { return self.convert(&json::Material::default(), omissions) };
        within(format_args!("material {index}"), self.convert(self.document.get("material", index)?, omissions))
    }

    fn convert(&mut self, source: &json::Material, omissions: &mut Omissions) -> Result<(Material, Vec<u32>)> {
        let pbr = &source.pbr_metallic_roughness;
        let own = source.extensions.as_ref().map(|all| &all.others);
        let (is_unlit, strength) = (extensions::is_unlit(own), extensions::emissive_strength(own)?);
        let [r, g, b] = source.emissive_factor.0.map(|part| if is_unlit { 0.0 } else { part * strength });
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
        macro_rules! parts {
            ($map:expr, $strength:expr) => {
                $map.as_ref()
                    .map(|it| (it.index, it.tex_coord, it.extensions.as_ref().map(|all| &all.others), $strength))
            };
        }
        let slope = source.normal_texture.as_ref().map_or(1.0, |map| map.scale);
        let shade = source.occlusion_texture.as_ref().map_or(1.0, |map| map.strength.0);
        let maps: [(_, SetMap); 5] = [
            (parts!(pbr.base_color_texture, 1.0), Material::color_map),
            (parts!(pbr.metallic_roughness_texture, 1.0), Material::metallic_roughness_map),
            (parts!(source.normal_texture, slope), Material::normal_map),
            (parts!(source.occlusion_texture, shade), Material::occlusion_map),
            (parts!(source.emissive_texture, 1.0), Material::emissive_map),
        ];
        let mut sets = Vec::new();
        for (map, set_map) in maps {
            let Some((texture, set, own, strength)) = map else { continue };
            let (transform, other_set) = extensions::texture_transform(own)?;
            let set = other_set.unwrap_or(set);
            sets.extend((sets.len() < 2 && !sets.contains(&set)).then_some(set));
            if sets.contains(&set) {
                let map = TextureMap::new(self.texture(texture)?).transform(transform).strength(strength);
                material = set_map(material, map.uv_set(if sets[0] == set { UvSet::First } else { UvSet::Second }));
            } else {
                omissions.insert("maps on a third set of texture coordinates are left out".into());
            }
        }
        material.check()?;
        Ok((material, sets))
    }

    fn texture(&mut self, index: Index<json::Texture>) -> Result<Texture> {
        let texture = self.document.get("texture", index)?;
        let index = extensions::image(texture)?;
        let source = self.document.get("image", index)?;
        let image = match &mut self.images[index.value()] {
            Some(image) => image.clone(),
            empty => empty.insert(within(format_args!("image {index}"), decode(self.document, source))?).clone(),
        };
        let Some(sampler) = texture.sampler else { return Ok(image) };
        let sampler = self.document.get("sampler", sampler)?;
        let wrap = |mode| {
            known("wrapping mode", mode).map(|mode| match mode {
                WrappingMode::Repeat => Wrap::Repeat,
                WrappingMode::MirroredRepeat => Wrap::Mirror,
                WrappingMode::ClampToEdge => Wrap::Clamp,
            })
        };
        let nearest = sampler.mag_filter == Some(Checked::Valid(MagFilter::Nearest));
        let filter = if nearest { Filter::Nearest } else { Filter::Linear };
        Ok(image.wrap(wrap(&sampler.wrap_s)?, wrap(&sampler.wrap_t)?).filter(filter))
    }
}

fn decode(document: &Document<'_>, image: &json::Image) -> Result<Texture> {
    let bytes = match (image.buffer_view, &image.uri) {
        (Some(view), _) => {
            let bytes = document.view(view)?.0;
            document.import.reserve(bytes.len() as u64)?;
            bytes.to_vec().into()
        }
        (None, Some(uri)) => document.fetch(uri)?,
        (None, None) => return Err(damaged("it has neither a URI nor a buffer view")),
    };
    Ok(document.import.texture(bytes)?.anisotropy(8))
}
