//! Uploaded textures with their mipmaps, those that cameras draw into, and samplers.

mod backlog;
mod compressed;
mod levels;
mod mips;

use std::borrow::Cow;
use std::collections::hash_map::Entry;
use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::{Arc, Weak};

use fourfold_core::{Result, Size, WakeFn, Warning, WarningCode};
use fourfold_scene3d::Maps;
use fourfold_scene3d::shader::Source;
use fourfold_texture::{ColorSpace, Filter, Mipmaps, Sampling, Texture, TextureStack, Wrap};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use wgpu::{BindingResource, TextureFormat, TextureUsages};

use crate::alpha;
use crate::buffers::Upload;
use crate::device::{Gpu, TextureShape, texture_bytes};
use crate::layouts::{dimension, map_slots};
use backlog::Backlog;
use levels::Level;
use mips::Downsampler;

/// What a texture is read as. A camera's picture is `Picture` wherever it is read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Color,
    Data,
    /// Colour that is multiplied by its alpha, for primitives.
    Picture,
    /// The same, from bytes that are linear.
    LinearPicture,
}

impl Role {
    /// What a texture says of itself comes before what it is used as.
    fn of(texture: &Texture, used_as: Self) -> Self {
        match texture.declared_space() {
            _ if texture.feed().is_some() => Self::Picture,
            Some(ColorSpace::Linear) if used_as == Self::Picture => Self::LinearPicture,
            _ if used_as == Self::Picture => Self::Picture,
            Some(ColorSpace::Linear) => Self::Data,
            Some(_) => Self::Color,
            None => used_as,
        }
    }

    fn format(self) -> TextureFormat {
        if matches!(self, Self::Data | Self::LinearPicture) {
            TextureFormat::Rgba8Unorm
        } else {
            TextureFormat::Rgba8UnormSrgb
        }
    }

    /// Straight bytes, as the GPU is to hold them.
    fn stored(self, rgba: &[u8]) -> Cow<'_, [u8]> {
        match self {
            Self::Picture => alpha::multiplied(rgba),
            Self::LinearPicture => alpha::multiplied_linear(rgba),
            Self::Color | Self::Data => rgba.into(),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Usage<'a> {
    Missing,
    Flat(&'a Texture, Role),
    Stack(&'a TextureStack, wgpu::TextureViewDimension),
}

impl<'a> Usage<'a> {
    pub(crate) fn of(texture: Option<&'a Texture>, role: Role) -> Self {
        texture.map_or(Self::Missing, |texture| Self::Flat(texture, Role::of(texture, role)))
    }

    /// What is in each of a material's slots.
    pub(crate) fn of_slots(maps: Option<&'a Maps>) -> impl Iterator<Item = Self> {
        let slots = maps.and_then(Maps::slots).unwrap_or_default();
        let count = map_slots(maps.is_some_and(|maps| !maps.has_only_color()), slots.overflows());
        let usage = |(texture, is_color)| Self::of(Some(texture), if is_color { Role::Color } else { Role::Data });
        slots.textures.into_iter().take(count).map(move |slot| slot.map_or(Self::Missing, usage))
    }

    /// A material's, in the order of their bindings.
    pub(crate) fn all(maps: Option<&'a Maps>) -> impl Iterator<Item = Self> {
        let sources = maps.and_then(|maps| maps.graph.as_ref()).into_iter().flat_map(|graph| &graph.wiring().textures);
        Self::of_slots(maps).chain(sources.map(|source| match source {
            Source::Flat(texture) => Self::of(Some(texture), Role::Color),
            Source::Stack(stack) => Self::Stack(stack, dimension(source)),
        }))
    }

    fn key(self) -> (u64, Role) {
        match self {
            Self::Missing => (0, Role::Data),
            Self::Flat(texture, role) => (texture.id(), role),
            Self::Stack(stack, _) => (FxBuildHasher.hash_one(stack), Role::of(&stack.layers()[0], Role::Color)),
        }
    }

    fn sampling(self) -> Sampling {
        match self {
            Self::Missing => Sampling::default(),
            Self::Flat(texture, _) => texture.sampling(),
            Self::Stack(stack, _) => stack.layers()[0].sampling(),
        }
    }
}

#[derive(Default)]
struct Writer(FxHashMap<TextureFormat, Downsampler>);

impl Writer {
    /// Writes rows of the first level, and makes the others again.
    fn write(
        &mut self,
        upload: &mut Upload<'_>,
        (texture, role): (&wgpu::Texture, Role),
        rows: Range<u32>,
        rgba: &[u8],
    ) {
        let (gpu, rgba) = (upload.gpu, role.stored(rgba));
        let place = wgpu::TexelCopyTextureInfo {
            origin: wgpu::Origin3d { x: 0, y: rows.start, z: 0 },
            ..texture.as_image_copy()
        };
        let layout =
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(texture.width() * 4), rows_per_image: None };
        gpu.queue.write_texture(place, &rgba, layout, wgpu::Extent3d { height: rows.len() as u32, ..texture.size() });
        self.fill_levels(upload, texture);
    }

    fn fill_levels(&mut self, upload: &mut Upload<'_>, texture: &wgpu::Texture) {
        let (gpu, format) = (upload.gpu, texture.format());
        if texture.mip_level_count() > 1 {
            self.0.entry(format).or_insert_with(|| Downsampler::new(gpu, format)).fill(gpu, upload.encoder, texture);
        }
    }

    /// With no bytes, it is clear.
    fn flat(&mut self, upload: &mut Upload<'_>, size: Size, rgba: &[u8], role: Role) -> wgpu::Texture {
        let shape = TextureShape::plain(role.format(), TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST);
        let texture =
            upload.gpu.texture("map", size, TextureShape { mips: size.width.max(size.height).ilog2() + 1, ..shape });
        if !rgba.is_empty() {
            self.write(upload, (&texture, role), 0..size.height, rgba);
        }
        texture
    }
}

/// The textures that one view keeps from being freed.
pub(crate) type Claim = FxHashSet<(u64, Role)>;

pub(crate) struct Textures {
    claims: Vec<Weak<Claim>>,
    uploaded: FxHashMap<(u64, Role), wgpu::Texture>,
    /// Those that the host paints, each with the version that the GPU has.
    live: FxHashMap<(u64, Role), (Texture, u64)>,
    samplers: FxHashMap<Sampling, wgpu::Sampler>,
    writer: Writer,
    pub(crate) backlog: Backlog,
    feed_format: TextureFormat,
    pub(crate) alarm: Arc<WakeFn>,
    pub(crate) warnings: Vec<Warning>,
}

impl Textures {
    pub(crate) fn new(feed_format: TextureFormat) -> Self {
        let (uploaded, live, samplers, writer, warnings) = Default::default();
        Self {
            claims: Vec::new(),
            uploaded,
            live,
            samplers,
            writer,
            backlog: Backlog::default(),
            feed_format,
            alarm: Arc::new(|| {}),
            warnings,
        }
    }

    /// Replaces a view's claim, and frees what no view claims.
    pub(crate) fn claim<'a>(&mut self, claim: &mut Arc<Claim>, used: impl Iterator<Item = Usage<'a>>) {
        *claim = Arc::new(used.chain([Usage::Missing]).map(Usage::key).collect());
        self.claims.push(Arc::downgrade(claim));
        self.free_unclaimed();
    }

    fn free_unclaimed(&mut self) {
        self.claims.retain(|claim| claim.strong_count() > 0);
        let claims: Vec<_> = self.claims.iter().filter_map(Weak::upgrade).collect();
        let is_used = |key: &(u64, Role)| claims.iter().any(|claim| claim.contains(key));
        self.uploaded.retain(|key, _| is_used(key));
        self.live.retain(|key, _| is_used(key));
        self.backlog.retain(is_used);
    }

    /// Frees what a view that has gone was the last to claim, takes in what the host has painted, and goes on with the backlog.
    pub(crate) fn refresh(&mut self, upload: &mut Upload<'_>) -> Result<()> {
        if self.claims.iter().any(|claim| claim.strong_count() == 0) {
            self.free_unclaimed();
        }
        for (key, (source, version)) in &mut self.live {
            let write = |rows, rgba: &[u8]| self.writer.write(upload, (&self.uploaded[key], key.1), rows, rgba);
            if let Some(live_pixels) = source.live_pixels() {
                live_pixels.changes(version, write);
            }
        }
        if self.backlog.advance(upload, &mut self.writer)? {
            (self.alarm)();
        }
        Ok(())
    }

    /// Makes a texture's smaller levels from its first.
    pub(crate) fn fill_levels(&mut self, upload: &mut Upload<'_>, texture: &wgpu::Texture) {
        self.writer.fill_levels(upload, texture);
    }

    /// A group with a view and a sampler for each, between buffers.
    pub(crate) fn bind<'a>(
        &mut self,
        upload: &mut Upload<'_>,
        layout: &wgpu::BindGroupLayout,
        used: impl Iterator<Item = Usage<'a>>,
        around: [Option<&wgpu::Buffer>; 2],
    ) -> Result<wgpu::BindGroup> {
        let mut pairs = Vec::new();
        for usage in used {
            pairs.push((self.view(upload, usage)?, self.sampler(upload.gpu, usage.sampling())));
        }
        let resources =
            pairs.iter().flat_map(|(view, it)| [BindingResource::TextureView(view), BindingResource::Sampler(it)]);
        let [first, last] = around.map(|buffer| buffer.map(wgpu::Buffer::as_entire_binding));
        Ok(upload.gpu.bind_group(layout, first.into_iter().chain(resources).chain(last)))
    }

    pub(crate) fn view(&mut self, upload: &mut Upload<'_>, usage: Usage<'_>) -> Result<wgpu::TextureView> {
        let (gpu, key) = (upload.gpu, usage.key());
        let texture = match (self.uploaded.entry(key), usage) {
            (Entry::Occupied(entry), _) => entry.into_mut(),
            (Entry::Vacant(entry), Usage::Missing) => {
                entry.insert(self.writer.flat(upload, Size::new(1, 1), &[255; 4], key.1))
            }
            (Entry::Vacant(entry), Usage::Stack(stack, _)) => {
                entry.insert(levels::upload_stack(gpu, stack, key.1.format()))
            }
            (Entry::Vacant(entry), Usage::Flat(source, role))
                if let Some(texture) = compressed::upload(gpu, source, role) =>
            {
                entry.insert(texture)
            }
            (Entry::Vacant(entry), Usage::Flat(source, role)) => {
                let Size { width, height } = source.size();
                let fits = gpu.check_texture("a texture", source.size());
                if let Some(live_pixels) = source.live_pixels().filter(|_| fits.is_ok()) {
                    live_pixels.watch(&self.alarm);
                    self.live.insert(key, (source.clone(), 0));
                }
                entry.insert(match fits {
                    Err(error) if source.live_pixels().is_some() => {
                        let message = format!("a live texture is left clear: {error}");
                        self.warnings.push(Warning::new(WarningCode::Degraded, None, message));
                        self.writer.flat(upload, Size::new(1, 1), &[], role)
                    }
                    Err(error) if source.rgba().is_empty() => return Err(error),
                    Err(_) => {
                        let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
                        let Level { size, rgba } =
                            Level { size, rgba: source.rgba().into() }.fitted(gpu, role.format());
                        self.writer.flat(upload, Size::new(size.width, size.height), &rgba, role)
                    }
                    Ok(()) if source.feed().is_some() => {
                        let shape = TextureShape::plain(self.feed_format, TextureUsages::TEXTURE_BINDING);
                        gpu.texture("a camera's picture", source.size(), shape)
                    }
                    Ok(()) if !self.backlog.admits(source) => {
                        let texture = self.writer.flat(upload, source.size(), &[], role);
                        self.backlog.add(upload, source, role, &texture);
                        texture
                    }
                    Ok(()) => self.writer.flat(upload, source.size(), source.rgba(), role),
                })
            }
        };
        let dimension = if let Usage::Stack(_, dimension) = usage { Some(dimension) } else { None };
        Ok(texture.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() }))
    }

    fn sampler(&mut self, gpu: &Gpu, sampling: Sampling) -> wgpu::Sampler {
        let make = || {
            let [across, down] = sampling.wrap.map(|wrap| match wrap {
                Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
                Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
                _ => wgpu::AddressMode::Repeat,
            });
            let [mag_filter, min_filter] = [sampling.filter, sampling.min_filter].map(|filter| {
                if filter == Filter::Nearest { wgpu::FilterMode::Nearest } else { wgpu::FilterMode::Linear }
            });
            let mixes_levels = sampling.mipmaps == Mipmaps::Linear;
            // Mesa's software drivers read every texel under a slanted pixel, which can take seconds.
            let is_software = gpu.adapter.get_info().device_type == wgpu::DeviceType::Cpu;
            gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                address_mode_u: across,
                address_mode_v: down,
                address_mode_w: down,
                mag_filter,
                min_filter,
                mipmap_filter: if mixes_levels {
                    wgpu::MipmapFilterMode::Linear
                } else {
                    wgpu::MipmapFilterMode::Nearest
                },
                // At zero, a GPU would take the texture to be magnified.
                lod_max_clamp: if sampling.mipmaps == Mipmaps::Off { 0.25 } else { 32.0 },
                anisotropy_clamp: if is_software { 1 } else { sampling.taps().into() },
                ..Default::default()
            })
        };
        self.samplers.entry(sampling).or_insert_with(make).clone()
    }

    /// The one texel that stands in for a missing map is never freed, and is not counted.
    pub(crate) fn bytes(&self) -> u64 {
        self.uploaded.iter().filter(|(key, _)| **key != Usage::Missing.key()).map(|(_, it)| texture_bytes(it)).sum()
    }
}
