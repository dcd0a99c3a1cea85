//! Uploaded textures with their mipmaps, those that cameras draw into, and samplers.

use fourfold_messages::{Filter, Maps, Result, Size, Texture, Wrap};
use rustc_hash::{FxHashMap, FxHashSet};
use wgpu::util::{TextureBlitter, TextureBlitterBuilder};
use wgpu::{BindingResource, TextureFormat, TextureUsages};

use crate::alpha;
use crate::device::{Gpu, TextureShape, texture_bytes};

/// What a texture is read as. A camera's picture is `Picture` wherever it is read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Color,
    Data,
    /// Colour that is multiplied by its alpha, for marks.
    Picture,
}

pub(crate) type Usage<'a> = (Option<&'a Texture>, Role);

/// The maps in the order of their bindings.
pub(crate) fn roles(maps: Option<&Maps>) -> [Usage<'_>; 5] {
    let Some(maps) = maps else { return [(None, Role::Data); 5] };
    [
        (&maps.color, Role::Color),
        (&maps.metallic_roughness, Role::Data),
        (&maps.normal, Role::Data),
        (&maps.occlusion, Role::Data),
        (&maps.emissive, Role::Color),
    ]
    .map(|(texture, role)| (texture.as_ref(), role))
}

fn key(texture: &Texture, role: Role) -> (u64, Role) {
    (texture.id(), if texture.feed().is_some() { Role::Picture } else { role })
}

pub(crate) struct Textures {
    uploaded: FxHashMap<(u64, Role), wgpu::Texture>,
    samplers: FxHashMap<([Wrap; 2], Filter), wgpu::Sampler>,
    blitters: FxHashMap<TextureFormat, TextureBlitter>,
    feed_format: TextureFormat,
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
    pub(crate) fn new(gpu: &Gpu, feed_format: TextureFormat) -> Self {
        let (uploaded, samplers, blitters) = Default::default();
        let white = upload(gpu, Size::new(1, 1), &[255; 4], TextureFormat::Rgba8Unorm);
        Self { uploaded, samplers, blitters, feed_format, white }
    }

    /// Frees all but these.
    pub(crate) fn retain<'a>(&mut self, used: impl Iterator<Item = Usage<'a>>) {
        let used: FxHashSet<_> = used.filter_map(|(texture, role)| Some(key(texture?, role))).collect();
        self.uploaded.retain(|key, _| used.contains(key));
    }

    /// A group with a view and a sampler for each, and perhaps then a buffer.
    pub(crate) fn bind(
        &mut self,
        gpu: &Gpu,
        layout: &wgpu::BindGroupLayout,
        (used, last): (&[Usage<'_>], Option<&wgpu::Buffer>),
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<wgpu::BindGroup> {
        let mut pairs = Vec::new();
        for &(texture, role) in used {
            let image = match texture {
                Some(texture) => self.image(gpu, texture, role, encoder)?,
                None => &self.white,
            };
            let view = image.create_view(&Default::default());
            pairs.push((view, self.sampler(gpu, texture.map(Texture::sampling).unwrap_or_default())));
        }
        let resources = pairs
            .iter()
            .flat_map(|(view, sampler)| [BindingResource::TextureView(view), BindingResource::Sampler(sampler)]);
        Ok(gpu.bind_group(layout, resources.chain(last.map(wgpu::Buffer::as_entire_binding))))
    }

    pub(crate) fn image(
        &mut self,
        gpu: &Gpu,
        source: &Texture,
        role: Role,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<&wgpu::Texture> {
        gpu.check_texture("a texture", source.size())?;
        Ok(self.uploaded.entry(key(source, role)).or_insert_with(|| {
            if source.feed().is_some() {
                let shape = TextureShape::plain(self.feed_format, TextureUsages::TEXTURE_BINDING);
                return gpu.texture("a camera's picture", source.size(), shape);
            }
            let format = if role == Role::Data { TextureFormat::Rgba8Unorm } else { TextureFormat::Rgba8UnormSrgb };
            let rgba = if role == Role::Picture { alpha::multiplied(source.rgba()) } else { source.rgba().into() };
            let texture = upload(gpu, source.size(), &rgba, format);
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
