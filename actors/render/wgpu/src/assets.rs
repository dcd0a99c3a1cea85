//! The GPU's copies of meshes and of sets of maps. Each lasts as long as the scene uses it.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use bytemuck::cast_slice;
use fourfold_core::Result;
use fourfold_render::{BatchKey, Picture};

use fourfold_scene3d::{MapKind, Maps, Mesh, TextureMap, UvSet};
use rustc_hash::FxHashMap;
use wgpu::BufferUsages;

use crate::buffers::Upload;
use crate::device::Gpu;
use crate::layouts::{self, Layouts};
use crate::textures::{Textures, Usage};

pub(crate) struct GpuMesh {
    family: u64,
    pub(crate) vertices: wgpu::Buffer,
    pub(crate) influences: Option<wgpu::Buffer>,
    pub(crate) more_influences: Option<wgpu::Buffer>,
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
            more_influences: optional(cast_slice(mesh.more_influences()), BufferUsages::VERTEX)?,
            details: optional(cast_slice(mesh.details()), BufferUsages::VERTEX)?,
            indices: gpu.filled("a mesh", cast_slice(mesh.indices()), BufferUsages::INDEX)?,
            shifts: optional(cast_slice(mesh.shifts()), BufferUsages::STORAGE)?.map(bind),
        })
    }

    fn bytes(&self) -> u64 {
        let optional = self
            .influences
            .iter()
            .chain(&self.more_influences)
            .chain(&self.details)
            .chain(self.shifts.as_ref().map(|(buffer, _)| buffer));
        optional.chain([&self.vertices, &self.indices]).map(wgpu::Buffer::size).sum()
    }
}

/// As `material.wgsl` reads them. A missing map has no strength.
fn rows_of(map: Option<&TextureMap>) -> [[f32; 4]; 2] {
    let Some(TextureMap { uv_set, transform, strength, .. }) = map else { return Default::default() };
    let [a, b, c, d, x, y] = transform.to_cols_array();
    [[a, c, x, u8::from(*uv_set == UvSet::Second).into()], [b, d, y, *strength]]
}

pub(crate) fn bind_maps(
    textures: &mut Textures,
    upload: &mut Upload<'_>,
    maps: Option<&Maps>,
) -> Result<wgpu::BindGroup> {
    let rows: Vec<_> = MapKind::ALL.iter().map(|&kind| rows_of(maps.and_then(|maps| maps.get(kind)))).collect();
    let rows = upload.gpu.filled("a material", cast_slice(&rows), BufferUsages::UNIFORM)?;
    let layout = layouts::maps(upload.gpu, Usage::of_slots(maps).count(), maps.and_then(|maps| maps.graph.as_ref()));
    textures.bind(upload, &layout, Usage::all(maps), [Some(&rows), None])
}

/// What one batch is drawn from.
pub(crate) struct GpuBatch {
    pub(crate) mesh: Arc<GpuMesh>,
    pub(crate) maps: wgpu::BindGroup,
    pub(crate) copies: Option<wgpu::Buffer>,
}

pub(crate) struct Assets {
    /// By number, so that a draw looks nothing up by its key.
    batches: Vec<Option<GpuBatch>>,
    meshes: FxHashMap<u64, Arc<GpuMesh>>,
    copies: FxHashMap<u64, wgpu::Buffer>,
    maps: FxHashMap<Option<Arc<Maps>>, wgpu::BindGroup>,
    pub(crate) textures: Textures,
    pub(crate) buffer_bytes: u64,
}

impl Assets {
    pub(crate) fn new(feed_format: wgpu::TextureFormat) -> Self {
        let (batches, meshes, copies, maps, buffer_bytes) = Default::default();
        Self { batches, meshes, copies, maps, textures: Textures::new(feed_format), buffer_bytes }
    }

    pub(crate) fn update_batches(
        &mut self,
        upload: &mut Upload<'_>,
        layouts: &Layouts,
        picture: &Picture<'_>,
    ) -> Result<()> {
        let (mut old_meshes, mut old_maps) = (std::mem::take(&mut self.meshes), std::mem::take(&mut self.maps));
        let (mut old_copies, gpu) = (std::mem::take(&mut self.copies), upload.gpu);
        self.meshes.extend(picture.keys().filter_map(|key| old_meshes.remove_entry(&key.mesh.id())));
        // A mesh that has changed shape takes over the buffers of one that is no longer drawn.
        let mut spare = FxHashMap::<u64, Vec<Arc<GpuMesh>>>::default();
        old_meshes.into_values().for_each(|old| spare.entry(old.family).or_default().push(old));
        for BatchKey { mesh, maps, copies, .. } in picture.keys() {
            if let Entry::Vacant(entry) = self.meshes.entry(mesh.id()) {
                let reused = spare.get_mut(&mesh.family()).and_then(Vec::pop);
                reused.iter().for_each(|old| upload.put(&old.vertices, 0, mesh.vertices()));
                entry.insert(reused.map_or_else(|| GpuMesh::new(gpu, layouts, mesh).map(Arc::new), Ok)?);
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
        let batch = |key: &BatchKey| GpuBatch {
            mesh: self.meshes[&key.mesh.id()].clone(),
            maps: self.maps[&key.maps].clone(),
            copies: key.copies.as_ref().map(|copies| self.copies[&copies.id()].clone()),
        };
        self.batches.clear();
        self.batches.extend(picture.numbered_keys().map(|key| key.map(batch)));
        self.buffer_bytes =
            self.meshes.values().map(|mesh| mesh.bytes()).chain(self.copies.values().map(wgpu::Buffer::size)).sum();
        Ok(())
    }

    /// For when the frame that changed one in place may never have been submitted.
    pub(crate) fn forget_meshes(&mut self) {
        self.meshes.clear();
    }

    pub(crate) fn batch(&self, number: u32) -> &GpuBatch {
        self.batches[number as usize].as_ref().expect("draws are made of batches that exist")
    }
}
