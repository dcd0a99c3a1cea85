//! Materials and their textures. Each image is decoded once, when it is first used.

use std::borrow::Cow;

use fourfold_messages::{AlphaMode, Color, Filter, Material, Result, Size, Texture, Wrap};
use gltf::json::texture::{MagFilter, WrappingMode};
use gltf::json::validation::Checked;
use gltf::json::{self, Index};

use super::document::{Document, known};
use super::{Omissions, damaged, within};

type SetMap = fn(Material, Texture) -> Material;

pub(super) struct Materials<'a> {
    document: &'a Document,
    images: Vec<Option<Texture>>,
}

impl<'a> Materials<'a> {
    pub(super) fn new(document: &'a Document) -> Self {
        Self { document, images: vec![None; document.root.images.len()] }
    }

    /// A material, and the set of texture coordinates that its maps use.
    pub(super) fn import(
        &mut self,
        index: Option<Index<json::Material>>,
        omissions: &mut Omissions,
    ) -> Result<(Material, u32)> {
        let Some(index) = index else { return self.convert(&json::Material::default(), omissions) };
        within(format_args!("material {index}"), self.convert(self.document.get("material", index)?, omissions))
    }

    fn convert(&mut self, source: &json::Material, omissions: &mut Omissions) -> Result<(Material, u32)> {
        let pbr = &source.pbr_metallic_roughness;
        let [r, g, b] = source.emissive_factor.0;
        let mut material = Material::new(pbr.base_color_factor.0.into())
            .metallic(pbr.metallic_factor.0.clamp(0.0, 1.0))
            .roughness(pbr.roughness_factor.0.clamp(0.0, 1.0))
            .emissive(Color::linear(r, g, b))
            .double_sided(source.double_sided)
            .alpha_mode(match known("alpha mode", &source.alpha_mode)? {
                json::material::AlphaMode::Opaque => AlphaMode::Opaque,
                json::material::AlphaMode::Mask => AlphaMode::Mask(source.alpha_cutoff.unwrap_or_default().0),
                json::material::AlphaMode::Blend => AlphaMode::Blend,
            });
        let info = |info: &Option<json::texture::Info>| info.as_ref().map(|info| (info.index, info.tex_coord));
        let maps: [(_, SetMap); 5] = [
            (info(&pbr.base_color_texture), Material::color_map),
            (info(&pbr.metallic_roughness_texture), Material::metallic_roughness_map),
            (source.normal_texture.as_ref().map(|map| (map.index, map.tex_coord)), Material::normal_map),
            (source.occlusion_texture.as_ref().map(|map| (map.index, map.tex_coord)), Material::occlusion_map),
            (info(&source.emissive_texture), Material::emissive_map),
        ];
        let mut uv_set = None;
        for (map, set_map) in maps {
            let Some((texture, set)) = map else { continue };
            if *uv_set.get_or_insert(set) == set {
                material = set_map(material, self.texture(texture)?);
            } else {
                omissions.insert("maps on a second set of texture coordinates are left out".into());
            }
        }
        if source.normal_texture.as_ref().is_some_and(|map| map.scale != 1.0)
            || source.occlusion_texture.as_ref().is_some_and(|map| map.strength.0 != 1.0)
        {
            omissions.insert("normal and occlusion maps apply at full strength".into());
        }
        material.check()?;
        Ok((material, uv_set.unwrap_or(0)))
    }

    fn texture(&mut self, index: Index<json::Texture>) -> Result<Texture> {
        let texture = self.document.get("texture", index)?;
        let source = self.document.get("image", texture.source)?;
        let image = match &mut self.images[texture.source.value()] {
            Some(image) => image.clone(),
            empty => {
                empty.insert(within(format_args!("image {}", texture.source), decode(self.document, source))?).clone()
            }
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

fn decode(document: &Document, image: &json::Image) -> Result<Texture> {
    let bytes = match (image.buffer_view, &image.uri) {
        (Some(view), _) => Cow::Borrowed(document.view(view)?.0),
        (None, Some(uri)) => Cow::Owned(document.fetch(uri)?),
        (None, None) => return Err(damaged("it has neither a URI nor a buffer view")),
    };
    let decoded =
        image::load_from_memory(&bytes).map_err(|error| damaged("it is not a sound PNG or JPEG").caused_by(error))?;
    Texture::from_rgba(Size::new(decoded.width(), decoded.height()), decoded.into_rgba8().into_raw())
}
