//! What a pass reads besides the scene, as `inputs.wgsl` has it: the lights, the surroundings and earlier passes' pictures.

use fourfold_core::{Result, Size};
use fourfold_render::{Pass, Picture};
use fourfold_scene3d::{EnvironmentLight, Panorama, Shading};
use rustc_hash::FxHashMap;
use wgpu::util::{DeviceExt, TextureDataOrder};
use wgpu::{BindingResource, BufferUsages, TextureUsages};

use crate::columns::{Column, Upload, refilled};
use crate::device::{DEPTH, Gpu, LIGHT, PREPASS, TextureShape, texture_bytes};
use crate::layouts::Layouts;
use crate::transients::Transients;
use crate::uniforms::{Ambience, GpuTile, Settings};

pub(crate) struct Inputs {
    lighting: wgpu::Buffer,
    /// The effects' settings, the local lights, their clusters and the drifts.
    columns: [Column; 4],
    /// One that compares, and one that blends.
    samplers: [wgpu::Sampler; 2],
    panorama: (Option<u64>, wgpu::TextureView),
    /// What stands in for a shadow atlas, a prepass and a source.
    blanks: [wgpu::TextureView; 3],
    /// By the numbers of the textures that a pass reads.
    groups: FxHashMap<[Option<usize>; 5], wgpu::BindGroup>,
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
    let is_lit = picture.keys().any(|key| key.pipeline_state.shading != Shading::Unlit);
    (is_lit || picture.environment.backdrop.is_some()).then_some(panorama)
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
                Ambience::WHOLE_BYTES as u64,
                BufferUsages::UNIFORM | BufferUsages::COPY_DST,
            ),
            columns: [
                Column::new(gpu, "the effects' settings", BufferUsages::UNIFORM),
                Column::new(gpu, "the lights", BufferUsages::STORAGE),
                Column::new(gpu, "the lights' clusters", BufferUsages::STORAGE),
                Column::new(gpu, "the nodes' motion", BufferUsages::STORAGE),
            ],
            samplers: [Some(wgpu::CompareFunction::GreaterEqual), None].map(sampler),
            panorama: (None, cube(gpu, 1, &[vec![[0; 4]; 6]])),
            blanks: [DEPTH, PREPASS, LIGHT].map(blank),
            groups: FxHashMap::default(),
            tiles: Vec::new(),
            settings: Vec::new(),
        }
    }

    /// For when the plan's textures are others.
    pub(crate) fn forget_groups(&mut self) {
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
        upload.put(&self.lighting, 0, &[Ambience::of(picture, opaque, panorama.is_some())]);
        let [settings, lamps, clusters, drifts] = &mut self.columns;
        if picture.stale.lights {
            upload.put(&self.lighting, Ambience::LAMPS_AT, lighting.distant());
            upload.put(
                &self.lighting,
                Ambience::TILES_AT,
                refilled(&mut self.tiles, GpuTile::all(picture, atlas_side)),
            );
            upload.whole(lamps, lighting.local(), true)?;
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

    pub(crate) fn group(
        &mut self,
        gpu: &Gpu,
        layouts: &Layouts,
        transients: &Transients,
        pass: &Pass,
    ) -> &wgpu::BindGroup {
        let [first, second, third] = pass.sources;
        self.groups.entry([pass.shadows, pass.prepass, first, second, third]).or_insert_with(|| {
            let view = |number, blank: usize| transients.view(number).unwrap_or(&self.blanks[blank]);
            let [settings, lamps, clusters, drifts] = &self.columns;
            let buffers =
                [self.lighting.as_entire_binding(), settings.block(), lamps.whole(), clusters.whole(), drifts.whole()];
            let views = [view(pass.shadows, 0), &self.panorama.1, view(pass.prepass, 1)];
            let views = views.into_iter().chain(pass.sources.map(|number| view(number, 2)));
            let samplers = self.samplers.iter().map(BindingResource::Sampler);
            gpu.bind_group(
                &layouts.inputs,
                buffers.into_iter().chain(samplers).chain(views.map(BindingResource::TextureView)),
            )
        })
    }

    pub(crate) fn buffer_bytes(&self) -> u64 {
        self.columns.iter().map(|column| column.buffer.size()).sum::<u64>() + self.lighting.size()
    }

    pub(crate) fn texture_bytes(&self) -> u64 {
        texture_bytes(self.panorama.1.texture())
    }
}
