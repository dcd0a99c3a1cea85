//! The GPU's copies of meshes, of sets of maps and of sets of images. Each lasts as long as the scene uses it.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use bytemuck::cast_slice;
use fourfold_core::Result;
use fourfold_render::{BatchKey, IMAGE_LIMIT, Images, Layered, Picture};
use fourfold_scene3d::shader::ShaderGraph;
use fourfold_scene3d::{Maps, Mesh, TextureMap, UvSet};
use rustc_hash::FxHashMap;
use wgpu::BufferUsages;

use crate::buffers::Upload;
use crate::device::Gpu;
use crate::layouts::{self, Layouts};
use crate::textures::{Role, Textures, Usage};

/// Culling makes new sets of images as the camera moves, so the old are forgotten once there are this many.
const IMAGE_SET_LIMIT: usize = 4096;

pub(crate) struct GpuMesh {
    family: u64,
    pub(crate) vertices: wgpu::Buffer,
    pub(crate) influences: Option<wgpu::Buffer>,
    pub(crate) details: Option<wgpu::Buffer>,
    pub(crate) indices: wgpu::Buffer,
    pub(crate) shifts: Option<(wgpu::Buffer, wgpu::BindGroup)>,
}

impl GpuMesh {
    fn new(gpu: &Gpu, layouts: &Layouts, mesh: &Mesh) -> Result<Self> {
        let optional =
            |bytes: &[u8], usage| (!bytes.is_empty()).then(|| gpu.filled("a mesh", bytes, usage)).transpose();
        let bind =
            |buffer: wgpu::Buffer| (buffer.clone(), gpu.bind_group(&layouts.shifts, [buffer.as_entire_binding()]));
        Ok(Self {
            family: mesh.family(),
            vertices: gpu.filled(
                "a mesh",
                cast_slice(mesh.vertices()),
                BufferUsages::VERTEX | BufferUsages::COPY_DST,
            )?,
            influences: optional(cast_slice(mesh.influences()), BufferUsages::VERTEX)?,
            details: optional(cast_slice(mesh.details()), BufferUsages::VERTEX)?,
            indices: gpu.filled("a mesh", cast_slice(mesh.indices()), BufferUsages::INDEX)?,
            shifts: optional(cast_slice(mesh.shifts()), BufferUsages::STORAGE)?.map(bind),
        })
    }

    fn bytes(&self) -> u64 {
        let optional =
            self.influences.iter().chain(&self.details).chain(self.shifts.as_ref().map(|(buffer, _)| buffer));
        optional.chain([&self.vertices, &self.indices]).map(wgpu::Buffer::size).sum()
    }
}

/// As `material.wgsl` reads them. A missing map has no strength.
fn rows_of(map: Option<&TextureMap>) -> [[f32; 4]; 2] {
    let Some(TextureMap { uv_set, transform, strength, .. }) = map else { return Default::default() };
    let [a, b, c, d, x, y] = transform.to_cols_array();
    [[a, c, x, u8::from(*uv_set == UvSet::Second).into()], [b, d, y, *strength]]
}

fn bind_maps(textures: &mut Textures, upload: &mut Upload<'_>, maps: Option<&Maps>) -> Result<wgpu::BindGroup> {
    let rows = maps.map(Maps::all).unwrap_or_default().map(rows_of);
    let rows = upload.gpu.filled("a material", cast_slice(&rows), BufferUsages::UNIFORM)?;
    let layout = layouts::maps(upload.gpu, maps.and_then(|maps| maps.graph.as_ref()));
    textures.bind(upload, &layout, Usage::all(maps), [Some(&rows), None])
}

/// A screen effect's textures are bound as a material's are.
fn maps_of(graph: &ShaderGraph) -> Maps {
    Maps { graph: Some(graph.clone()), ..Maps::default() }
}

pub(crate) struct Assets {
    meshes: FxHashMap<u64, GpuMesh>,
    copies: FxHashMap<u64, wgpu::Buffer>,
    maps: FxHashMap<Option<Arc<Maps>>, wgpu::BindGroup>,
    images: FxHashMap<Images, wgpu::BindGroup>,
    /// Each with whether this frame has used it.
    effects: FxHashMap<Maps, (wgpu::BindGroup, bool)>,
    has_lost_effects: bool,
    pub(crate) textures: Textures,
    pub(crate) buffer_bytes: u64,
}

impl Assets {
    pub(crate) fn new(feed_format: wgpu::TextureFormat) -> Self {
        let (meshes, copies, maps, images, effects, has_lost_effects, buffer_bytes) = Default::default();
        Self {
            meshes,
            copies,
            maps,
            images,
            effects,
            has_lost_effects,
            textures: Textures::new(feed_format),
            buffer_bytes,
        }
    }

    pub(crate) fn update(&mut self, upload: &mut Upload<'_>, layouts: &Layouts, picture: &Picture<'_>) -> Result<()> {
        if std::mem::take(&mut self.has_lost_effects) || picture.stale.batches || picture.stale.images {
            let maps = picture.keys().map(|key| key.maps.as_deref()).chain(self.effects.keys().map(Some));
            let images = picture.images().map(|image| Usage::of(Some(image), Role::Picture));
            self.textures.retain(maps.flat_map(Usage::all).chain(images));
        }
        for effect in picture.effects.iter().flat_map(|effects| &effects.custom) {
            match self.effects.entry(maps_of(effect.parts().0)) {
                Entry::Occupied(entry) => entry.into_mut().1 = true,
                Entry::Vacant(entry) => {
                    let group = bind_maps(&mut self.textures, upload, Some(entry.key()))?;
                    entry.insert((group, true));
                }
            }
        }
        self.update_images(upload, layouts, picture)?;
        if picture.stale.batches {
            self.update_batches(upload, layouts, picture)?;
        }
        self.textures.refresh(upload);
        Ok(())
    }

    /// Lets go of the effects that no picture of the frame had.
    pub(crate) fn end_frame(&mut self) {
        let before = self.effects.len();
        self.effects.retain(|_, (_, is_used)| std::mem::take(is_used));
        self.has_lost_effects |= self.effects.len() < before;
    }

    fn update_images(&mut self, upload: &mut Upload<'_>, layouts: &Layouts, picture: &Picture<'_>) -> Result<()> {
        if picture.stale.images || self.images.len() > IMAGE_SET_LIMIT {
            self.images.clear();
        }
        for draw in picture.tiers.iter().flat_map(|tier| &tier.layered) {
            if let Layered::Primitives(draw) = draw
                && !self.images.contains_key(&draw.images)
            {
                let numbers: [u32; IMAGE_LIMIT] =
                    std::array::from_fn(|index| draw.images.numbers().get(index).copied().unwrap_or(u32::MAX));
                let buffer = upload.gpu.filled("images", cast_slice(&numbers), BufferUsages::UNIFORM)?;
                let used = numbers.into_iter().map(|number| Usage::of(picture.image(number), Role::Picture));
                let group = self.textures.bind(upload, &layouts.images, used, [None, Some(&buffer)])?;
                self.images.insert(draw.images.clone(), group);
            }
        }
        Ok(())
    }

    fn update_batches(&mut self, upload: &mut Upload<'_>, layouts: &Layouts, picture: &Picture<'_>) -> Result<()> {
        let (mut old_meshes, mut old_maps) = (std::mem::take(&mut self.meshes), std::mem::take(&mut self.maps));
        let (mut old_copies, gpu) = (std::mem::take(&mut self.copies), upload.gpu);
        self.meshes.extend(picture.keys().filter_map(|key| old_meshes.remove_entry(&key.mesh.id())));
        // A mesh that has changed shape takes over the buffers of one that is no longer drawn.
        let mut spare = FxHashMap::<u64, Vec<GpuMesh>>::default();
        old_meshes.into_values().for_each(|old| spare.entry(old.family).or_default().push(old));
        for BatchKey { mesh, maps, copies, .. } in picture.keys() {
            if let Entry::Vacant(entry) = self.meshes.entry(mesh.id()) {
                let reused = spare.get_mut(&mesh.family()).and_then(Vec::pop);
                reused.iter().for_each(|old| upload.put(&old.vertices, 0, mesh.vertices()));
                entry.insert(reused.map_or_else(|| GpuMesh::new(gpu, layouts, mesh), Ok)?);
            }
            if let Some(copies) = copies
                && let Entry::Vacant(entry) = self.copies.entry(copies.id())
            {
                let fill = || gpu.filled("a node's instances", cast_slice(copies.as_slice()), BufferUsages::VERTEX);
                entry.insert(old_copies.remove(&copies.id()).map_or_else(fill, Ok)?);
            }
            if !self.maps.contains_key(maps) {
                let bind = || bind_maps(&mut self.textures, upload, maps.as_deref());
                self.maps.insert(maps.clone(), old_maps.remove(maps).map_or_else(bind, Ok)?);
            }
        }
        self.buffer_bytes =
            self.meshes.values().map(GpuMesh::bytes).chain(self.copies.values().map(wgpu::Buffer::size)).sum();
        Ok(())
    }

    pub(crate) fn of(&self, key: &BatchKey) -> (&GpuMesh, &wgpu::BindGroup, Option<&wgpu::Buffer>) {
        (
            &self.meshes[&key.mesh.id()],
            &self.maps[&key.maps],
            key.copies.as_ref().map(|copies| &self.copies[&copies.id()]),
        )
    }

    pub(crate) fn effect(&self, graph: &ShaderGraph) -> &wgpu::BindGroup {
        &self.effects[&maps_of(graph)].0
    }

    pub(crate) fn images(&self, images: &Images) -> &wgpu::BindGroup {
        &self.images[images]
    }
}
