//! The GPU's copies of meshes and of sets of maps. Each lasts as long as a batch uses it.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use fourfold_messages::{Maps, Mesh, Result};
use fourfold_render::{BatchKey, Picture};
use rustc_hash::FxHashMap;
use wgpu::BufferUsages;
use wgpu::util::{BufferInitDescriptor, DeviceExt};

use crate::device::Gpu;
use crate::pipelines::Pipelines;
use crate::scene::SceneBuffers;
use crate::textures::Textures;

pub(crate) struct GpuMesh {
    family: u64,
    pub(crate) vertices: wgpu::Buffer,
    pub(crate) influences: Option<wgpu::Buffer>,
    pub(crate) indices: wgpu::Buffer,
    pub(crate) shifts: Option<(wgpu::Buffer, wgpu::BindGroup)>,
}

impl GpuMesh {
    fn new(gpu: &Gpu, pipelines: &Pipelines, mesh: &Mesh) -> Result<Self> {
        let upload = |contents: &[u8], usage| {
            gpu.check_buffer("a mesh", contents.len() as u64, usage)?;
            Ok(gpu.device.create_buffer_init(&BufferInitDescriptor { label: Some("mesh"), contents, usage }))
        };
        let influences = Some(mesh.influences()).filter(|influences| !influences.is_empty());
        let shifts = Some(mesh.shifts()).filter(|shifts| !shifts.is_empty());
        let shifts = shifts.map(|all| upload(bytemuck::cast_slice(all), BufferUsages::STORAGE)).transpose()?;
        let bind = |buffer: &wgpu::Buffer| gpu.bind_group(&pipelines.shifts_layout, [buffer.as_entire_binding()]);
        Ok(Self {
            shifts: shifts.map(|buffer| (buffer.clone(), bind(&buffer))),
            family: mesh.family(),
            vertices: upload(bytemuck::cast_slice(mesh.vertices()), BufferUsages::VERTEX | BufferUsages::COPY_DST)?,
            influences: influences.map(|all| upload(bytemuck::cast_slice(all), BufferUsages::VERTEX)).transpose()?,
            indices: upload(bytemuck::cast_slice(mesh.indices()), BufferUsages::INDEX)?,
        })
    }

    fn bytes(&self) -> u64 {
        let shifts = self.shifts.as_ref().map(|(buffer, _)| buffer);
        [&self.vertices, &self.indices].into_iter().chain(&self.influences).chain(shifts).map(wgpu::Buffer::size).sum()
    }
}

pub(crate) struct Assets {
    meshes: FxHashMap<u64, GpuMesh>,
    maps: FxHashMap<Option<Arc<Maps>>, wgpu::BindGroup>,
    textures: Textures,
    buffer_bytes: u64,
    texture_bytes: u64,
}

impl Assets {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        let (meshes, maps) = Default::default();
        Self { meshes, maps, textures: Textures::new(gpu), buffer_bytes: 0, texture_bytes: 0 }
    }

    pub(crate) fn update(
        &mut self,
        gpu: &Gpu,
        pipelines: &Pipelines,
        picture: &Picture<'_>,
        scene: &mut SceneBuffers,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<()> {
        if !picture.stale.batches {
            return Ok(());
        }
        let (mut old_meshes, mut old_maps) = (std::mem::take(&mut self.meshes), std::mem::take(&mut self.maps));
        self.textures.retain(picture.keys().filter_map(|key| key.maps.as_deref()));
        self.meshes.extend(picture.keys().filter_map(|key| old_meshes.remove_entry(&key.mesh.id())));
        // A mesh that has changed shape takes over the buffers of one that is no longer drawn.
        let mut spare = FxHashMap::<u64, Vec<GpuMesh>>::default();
        old_meshes.into_values().for_each(|old| spare.entry(old.family).or_default().push(old));
        for BatchKey { mesh, maps, .. } in picture.keys() {
            if let Entry::Vacant(entry) = self.meshes.entry(mesh.id()) {
                let reused = spare.get_mut(&mesh.family()).and_then(Vec::pop);
                reused
                    .iter()
                    .for_each(|old| scene.refill(encoder, &old.vertices, bytemuck::cast_slice(mesh.vertices())));
                entry.insert(reused.map_or_else(|| GpuMesh::new(gpu, pipelines, mesh), Ok)?);
            }
            if !self.maps.contains_key(maps) {
                let bind = || self.textures.bind(gpu, &pipelines.maps_layout, maps.as_deref(), encoder);
                self.maps.insert(maps.clone(), old_maps.remove(maps).map_or_else(bind, Ok)?);
            }
        }
        (self.buffer_bytes, self.texture_bytes) =
            (self.meshes.values().map(GpuMesh::bytes).sum(), self.textures.bytes());
        Ok(())
    }

    pub(crate) fn of(&self, key: &BatchKey) -> (&GpuMesh, &wgpu::BindGroup) {
        (&self.meshes[&key.mesh.id()], &self.maps[&key.maps])
    }

    pub(crate) fn buffer_bytes(&self) -> u64 {
        self.buffer_bytes
    }

    pub(crate) fn texture_bytes(&self) -> u64 {
        self.texture_bytes
    }
}
