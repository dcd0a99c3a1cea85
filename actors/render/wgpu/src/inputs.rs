//! What a pass reads besides the scene, as `inputs.wgsl` has it: the lights, the surroundings and earlier passes' pictures.

use fourfold_core::{Result, Size};
use fourfold_render::{Pass, Phase, Picture};
use fourfold_scene3d::{EnvironmentLight, Panorama, Shading};
use rustc_hash::FxHashMap;
use wgpu::util::{DeviceExt, TextureDataOrder};
use wgpu::{BindingResource, BufferUsages, TextureUsages};

use crate::buffers::{GrowingBuffer, Upload, refilled};
use crate::device::{DEPTH, Gpu, LIGHT, PREPASS, TextureShape, texture_bytes};
use crate::layouts::Layouts;
use crate::transients::Transients;
use crate::uniforms::{BLOCK_BYTES, GpuTile, LightingUniforms, Settings};

pub(crate) struct Inputs {
    lighting: wgpu::Buffer,
    /// The effects' settings, the local lights, their clusters and the drifts.
    buffers: [GrowingBuffer; 4],
    /// One that compares, and one that blends.
    samplers: [wgpu::Sampler; 2],
    panorama: (Option<u64>, wgpu::TextureView),
    /// What stands in for a shadow atlas, a prepass and a source.
    blanks: [wgpu::TextureView; 3],
    /// By the numbers of the textures that a pass reads.
    groups: FxHashMap<[Option<usize>; 5], wgpu::BindGroup>,
    /// For features' own pipelines, by the number of the texture that each drew to.
    offscreen: FxHashMap<Option<usize>, wgpu::BindGroup>,
    tiles: Vec<GpuTile>,
    settings: Vec<Settings>,
}

/// Each level has six faces.
fn cube(gpu: &Gpu, side: u32, levels: &[Vec<[u16; 4]>]) -> wgpu::TextureView {
    let descriptor = wgpu::TextureDescriptor {
        label: Some("panorama"),
        size: wgpu::Extent3d { width: side, height: side, depth_or_array_layers: 6 },
        mip_level_count: levels.len() as u32,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: LIGHT,
        usage: TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    let (texels, dimension) = (levels.concat(), Some(wgpu::TextureViewDimension::Cube));
    gpu.device
        .create_texture_with_data(&gpu.queue, &descriptor, TextureDataOrder::MipMajor, bytemuck::cast_slice(&texels))
        .create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() })
}

/// The picture's panorama, if anything shows its light.
fn shown_panorama<'a>(picture: &'a Picture<'_>) -> Option<&'a Panorama> {
    let EnvironmentLight::Panorama(panorama) = &picture.environment.surroundings else { return None };
    let is_lit = picture.keys().any(|key| key.pipeline_state.shading != Shading::Unlit)
        || picture.lit_sprites().next().is_some()
        || picture
            .features
            .iter()
            .any(|feature| feature.draws_in(Phase::Opaque) || feature.draws_in(Phase::Transparent));
    (is_lit || picture.environment.backdrop.is_some()).then_some(panorama)
}

fn textures_read(pass: &Pass) -> [Option<usize>; 5] {
    let [first, second, third] = pass.sources;
    [pass.shadows, pass.prepass, first, second, third]
}

impl Inputs {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        let sampler = |compare| {
            gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                mipmap_filter: wgpu::MipmapFilterMode::Linear,
                compare,
                ..Default::default()
            })
        };
        let blank = |format| {
            let shape = TextureShape::plain(format, TextureUsages::TEXTURE_BINDING);
            gpu.texture("blank", Size::new(1, 1), shape).create_view(&Default::default())
        };
        Self {
            lighting: gpu.buffer(
                "lighting",
                LightingUniforms::WHOLE_BYTES as u64,
                BufferUsages::UNIFORM | BufferUsages::COPY_DST,
            ),
            buffers: [
                GrowingBuffer::new(gpu, "the effects' settings", BufferUsages::UNIFORM),
                GrowingBuffer::new(gpu, "the lights", BufferUsages::STORAGE),
                GrowingBuffer::new(gpu, "the lights' clusters", BufferUsages::STORAGE),
                GrowingBuffer::new(gpu, "the nodes' motion", BufferUsages::STORAGE),
            ],
            samplers: [Some(wgpu::CompareFunction::GreaterEqual), None].map(sampler),
            panorama: (None, cube(gpu, 1, &[vec![[0; 4]; 6]])),
            blanks: [DEPTH, PREPASS, LIGHT].map(blank),
            groups: FxHashMap::default(),
            offscreen: FxHashMap::default(),
            tiles: Vec::new(),
            settings: Vec::new(),
        }
    }

    /// For when the plan's textures are others.
    pub(crate) fn forget_groups(&mut self) {
        self.offscreen.clear();
        self.groups.clear();
    }

    /// If `opaque`, so is the background.
    pub(crate) fn update(
        &mut self,
        upload: &mut Upload<'_>,
        picture: &Picture<'_>,
        atlas_side: u32,
        opaque: bool,
    ) -> Result<()> {
        let (lighting, panorama) = (picture.lighting, shown_panorama(picture));
        if let Some(panorama) = panorama.filter(|it| Some(it.id()) != self.panorama.0) {
            self.panorama =
                (Some(panorama.id()), cube(upload.gpu, panorama.radiance().side, &panorama.radiance().levels));
            self.groups.clear();
        }
        upload.put(&self.lighting, 0, &[LightingUniforms::of(picture, opaque, panorama.is_some())]);
        let [settings, gpu_lights, clusters, drifts] = &mut self.buffers;
        if picture.stale.lights {
            upload.put(&self.lighting, LightingUniforms::LAMPS_AT, lighting.distant());
            upload.put(
                &self.lighting,
                LightingUniforms::TILES_AT,
                refilled(&mut self.tiles, GpuTile::all(picture, atlas_side)),
            );
            upload.whole(gpu_lights, lighting.local(), true)?;
            upload.whole(clusters, &lighting.clusters.masks, true)?;
        }
        let own =
            picture.graph.iter().flat_map(|graph| graph.passes()).map(|pass| Settings::of(pass.parts().1.values()));
        upload.whole(
            settings,
            refilled(&mut self.settings, picture.effects.into_iter().flat_map(Settings::all).chain(own)),
            true,
        )?;
        upload.whole(drifts, picture.drifts.0, true)?;
        if upload.replaced_any() {
            self.groups.clear();
        }
        Ok(())
    }

    pub(crate) fn group(&self, pass: &Pass) -> &wgpu::BindGroup {
        &self.groups[&textures_read(pass)]
    }

    pub(crate) fn offscreen(&self, pass: &Pass, feature: usize) -> &wgpu::BindGroup {
        &self.offscreen[&pass.offscreen.iter().find(|(owner, _)| *owner == feature).map(|&(_, texture)| texture)]
    }

    /// Makes the groups that a pass binds.
    pub(crate) fn bind(&mut self, gpu: &Gpu, layouts: &Layouts, transients: &Transients, pass: &Pass) {
        for number in pass.offscreen.iter().map(|&(_, texture)| Some(texture)).chain([None]) {
            let view = BindingResource::TextureView(transients.view(number).unwrap_or(&self.blanks[2]));
            let resources = [view, BindingResource::Sampler(&self.samplers[1])];
            self.offscreen.entry(number).or_insert_with(|| gpu.bind_group(&layouts.offscreen, resources));
        }
        self.groups.entry(textures_read(pass)).or_insert_with(|| {
            let view = |number, blank: usize| transients.view(number).unwrap_or(&self.blanks[blank]);
            let [settings, gpu_lights, clusters, drifts] = &self.buffers;
            let buffers = [
                self.lighting.as_entire_binding(),
                settings.block(BLOCK_BYTES),
                gpu_lights.binding(),
                clusters.binding(),
                drifts.binding(),
            ];
            let views = [view(pass.shadows, 0), &self.panorama.1, view(pass.prepass, 1)];
            let views = views.into_iter().chain(pass.sources.map(|number| view(number, 2)));
            let samplers = self.samplers.iter().map(BindingResource::Sampler);
            gpu.bind_group(
                &layouts.inputs,
                buffers.into_iter().chain(samplers).chain(views.map(BindingResource::TextureView)),
            )
        });
    }

    pub(crate) fn buffer_bytes(&self) -> u64 {
        self.buffers.iter().map(|column| column.buffer.size()).sum::<u64>() + self.lighting.size()
    }

    pub(crate) fn texture_bytes(&self) -> u64 {
        texture_bytes(self.panorama.1.texture())
    }
}
