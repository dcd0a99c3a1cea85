//! The GPU's copies of meshes, of sets of maps and of sets of images. Each lasts as long as the scene uses it.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use fourfold_messages::{Maps, Mesh, Result, Texture};
use fourfold_render::{BatchKey, IMAGE_LIMIT, Images, Layered, Picture};
use rustc_hash::FxHashMap;
use wgpu::BufferUsages;
use wgpu::util::{BufferInitDescriptor, DeviceExt};

use crate::device::Gpu;
use crate::pipelines::Pipelines;
use crate::scene::SceneBuffers;
use crate::textures::{Role, Textures, roles};

/// Culling makes new sets of images as the camera moves, so the old are forgotten once there are this many.
const IMAGE_SET_LIMIT: usize = 4096;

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
        let bind = |buffer: &wgpu::Buffer| gpu.bind_group(&pipelines.layouts.shifts, [buffer.as_entire_binding()]);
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
    images: FxHashMap<Images, wgpu::BindGroup>,
    textures: Textures,
    buffer_bytes: u64,
}

impl Assets {
    pub(crate) fn new(gpu: &Gpu, pipelines: &Pipelines) -> Self {
        let (meshes, maps, images) = Default::default();
        Self { meshes, maps, images, textures: Textures::new(gpu, pipelines.format), buffer_bytes: 0 }
    }

    pub(crate) fn update(
        &mut self,
        gpu: &Gpu,
        pipelines: &Pipelines,
        picture: &Picture<'_>,
        scene: &mut SceneBuffers,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<()> {
        if picture.stale.batches || picture.stale.images {
            let maps = picture.keys().flat_map(|key| roles(key.maps.as_deref()));
            self.textures.retain(maps.chain(picture.images().map(|image| (Some(image), Role::Picture))));
        }
        if picture.stale.images || self.images.len() > IMAGE_SET_LIMIT {
            self.images.clear();
        }
        for draw in picture.tiers.iter().flat_map(|tier| &tier.layered) {
            if let Layered::Marks(draw) = draw
                && !self.images.contains_key(&draw.images)
            {
                let numbers: [u32; IMAGE_LIMIT] =
                    std::array::from_fn(|index| draw.images.numbers().get(index).copied().unwrap_or(u32::MAX));
                let (contents, usage) = (bytemuck::cast_slice(&numbers), BufferUsages::UNIFORM);
                let buffer =
                    gpu.device.create_buffer_init(&BufferInitDescriptor { label: Some("images"), contents, usage });
                let used = numbers.map(|number| (picture.image(number), Role::Picture));
                let group = self.textures.bind(gpu, &pipelines.layouts.images, (&used, Some(&buffer)), encoder)?;
                self.images.insert(draw.images.clone(), group);
            }
        }
        if !picture.stale.batches {
            return Ok(());
        }
        let (mut old_meshes, mut old_maps) = (std::mem::take(&mut self.meshes), std::mem::take(&mut self.maps));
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
                let bind =
                    || self.textures.bind(gpu, &pipelines.layouts.maps, (&roles(maps.as_deref()), None), encoder);
                self.maps.insert(maps.clone(), old_maps.remove(maps).map_or_else(bind, Ok)?);
            }
        }
        self.buffer_bytes = self.meshes.values().map(GpuMesh::bytes).sum();
        Ok(())
    }

    pub(crate) fn of(&self, key: &BatchKey) -> (&GpuMesh, &wgpu::BindGroup) {
        (&self.meshes[&key.mesh.id()], &self.maps[&key.maps])
    }

    pub(crate) fn images(&self, images: &Images) -> &wgpu::BindGroup {
        &self.images[images]
    }

    /// What a camera draws into.
    pub(crate) fn feed(
        &mut self,
        gpu: &Gpu,
        feed: &Texture,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<wgpu::TextureView> {
        Ok(self.textures.image(gpu, feed, Role::Picture, encoder)?.create_view(&Default::default()))
    }

    pub(crate) fn buffer_bytes(&self) -> u64 {
        self.buffer_bytes
    }

    pub(crate) fn texture_bytes(&self) -> u64 {
        self.textures.bytes()
    }
}
