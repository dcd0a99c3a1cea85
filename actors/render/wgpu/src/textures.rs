//! Uploaded textures with their mipmaps, and samplers.

use fourfold_messages::{Filter, Maps, Result, Size, Texture, Wrap};
use rustc_hash::{FxHashMap, FxHashSet};
use wgpu::util::{TextureBlitter, TextureBlitterBuilder};
use wgpu::{BindingResource, TextureFormat, TextureUsages};

use crate::device::{Gpu, TextureShape, texture_bytes};

const COLOR: TextureFormat = TextureFormat::Rgba8UnormSrgb;
const DATA: TextureFormat = TextureFormat::Rgba8Unorm;

/// The maps in the order of their bindings, each with the format that it is read in.
fn roles(maps: &Maps) -> [(Option<&Texture>, TextureFormat); 5] {
    [
        (&maps.color, COLOR),
        (&maps.metallic_roughness, DATA),
        (&maps.normal, DATA),
        (&maps.occlusion, DATA),
        (&maps.emissive, COLOR),
    ]
    .map(|(texture, format)| (texture.as_ref(), format))
}

pub(crate) struct Textures {
    uploaded: FxHashMap<(u64, TextureFormat), wgpu::Texture>,
    samplers: FxHashMap<([Wrap; 2], Filter), wgpu::Sampler>,
    blitters: FxHashMap<TextureFormat, TextureBlitter>,
    /// Stands in for a missing map. It changes nothing that it multiplies, and the shader knows it as a normal map
    /// by its being far from unit length.
    white: wgpu::Texture,
}

fn upload(gpu: &Gpu, size: Size, rgba: &[u8], format: TextureFormat) -> wgpu::Texture {
    let shape = TextureShape::plain(format, TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST);
    let texture = gpu.texture("map", size, TextureShape { mips: size.width.max(size.height).ilog2() + 1, ..shape });
    let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(size.width * 4), rows_per_image: None };
    gpu.queue.write_texture(texture.as_image_copy(), rgba, layout, texture.size());
    texture
}

impl Textures {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        let (uploaded, samplers, blitters) = Default::default();
        Self { uploaded, samplers, blitters, white: upload(gpu, Size::new(1, 1), &[255; 4], DATA) }
    }

    /// Frees the textures that none of these sets has.
    pub(crate) fn retain<'a>(&mut self, sets: impl Iterator<Item = &'a Maps>) {
        let used: FxHashSet<_> =
            sets.flat_map(roles).filter_map(|(texture, format)| Some((texture?.id(), format))).collect();
        self.uploaded.retain(|key, _| used.contains(key));
    }

    pub(crate) fn bind(
        &mut self,
        gpu: &Gpu,
        layout: &wgpu::BindGroupLayout,
        maps: Option<&Maps>,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<wgpu::BindGroup> {
        let mut pairs = Vec::new();
        for (texture, format) in roles(maps.unwrap_or(&Maps::default())) {
            let image = match texture {
                Some(texture) => self.image(gpu, texture, format, encoder)?,
                None => &self.white,
            };
            let view = image.create_view(&Default::default());
            pairs.push((view, self.sampler(gpu, texture.map(Texture::sampling).unwrap_or_default())));
        }
        let resources = pairs
            .iter()
            .flat_map(|(view, sampler)| [BindingResource::TextureView(view), BindingResource::Sampler(sampler)]);
        Ok(gpu.bind_group(layout, resources))
    }

    fn image(
        &mut self,
        gpu: &Gpu,
        source: &Texture,
        format: TextureFormat,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<&wgpu::Texture> {
        gpu.check_texture("a texture", source.size())?;
        Ok(self.uploaded.entry((source.id(), format)).or_insert_with(|| {
            let texture = upload(gpu, source.size(), source.rgba(), format);
            let build =
                || TextureBlitterBuilder::new(&gpu.device, format).sample_type(wgpu::FilterMode::Linear).build();
            let blitter = self.blitters.entry(format).or_insert_with(build);
            let level = |base_mip_level| {
                texture.create_view(&wgpu::TextureViewDescriptor {
                    base_mip_level,
                    mip_level_count: Some(1),
                    ..Default::default()
                })
            };
            (1..texture.mip_level_count())
                .for_each(|next| blitter.copy(&gpu.device, encoder, &level(next - 1), &level(next)));
            texture
        }))
    }

    fn sampler(&mut self, gpu: &Gpu, sampling: ([Wrap; 2], Filter)) -> wgpu::Sampler {
        let make = || {
            let [address_mode_u, address_mode_v] = sampling.0.map(|wrap| match wrap {
                Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
                Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
                _ => wgpu::AddressMode::Repeat,
            });
            gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                address_mode_u,
                address_mode_v,
                mag_filter: if sampling.1 == Filter::Nearest {
                    wgpu::FilterMode::Nearest
                } else {
                    wgpu::FilterMode::Linear
                },
                min_filter: wgpu::FilterMode::Linear,
                mipmap_filter: wgpu::MipmapFilterMode::Linear,
                ..Default::default()
            })
        };
        self.samplers.entry(sampling).or_insert_with(make).clone()
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.uploaded.values().map(texture_bytes).sum()
    }
}
