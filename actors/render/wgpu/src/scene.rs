//! The GPU's copies of the per-node buffers. Only what is stale is uploaded.

use fourfold_core::Result;
use fourfold_render::Picture;
use wgpu::BufferUsages;

use crate::buffers::{GrowingBuffer, Upload, refilled};
use crate::culling::Culling;
use crate::device::Gpu;
use crate::layouts::Layouts;
use crate::placing::Placing;
use crate::scatter::Scatter;
use crate::uniforms::Globals;
use crate::words::Words;

/// The buffers that the views of a device share.
pub(crate) struct NodeBuffers {
    /// In the order of their bindings: placements, appearances, the palette, the morph terms and the extras.
    bound: [GrowingBuffer; 5],
    /// How many times any of those has been replaced.
    version: u64,
    scatter: Option<Scatter>,
    placing: Option<Placing>,
}

impl NodeBuffers {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        let bound = [
            GrowingBuffer::new(gpu, "the nodes' matrices", BufferUsages::STORAGE | BufferUsages::COPY_SRC),
            GrowingBuffer::new(gpu, "the nodes' materials", BufferUsages::STORAGE),
            GrowingBuffer::new(gpu, "the joints' matrices", BufferUsages::STORAGE),
            GrowingBuffer::new(gpu, "the morph weights", BufferUsages::STORAGE),
            GrowingBuffer::new(gpu, "the uniforms and the features' data", BufferUsages::STORAGE),
        ];
        Self { bound, version: 0, scatter: None, placing: None }
    }

    pub(crate) fn update(&mut self, upload: &mut Upload<'_>, picture: &Picture<'_>) -> Result<()> {
        let outcome = self.upload(upload, picture);
        self.version += u64::from(upload.replaced_any());
        outcome
    }

    fn upload(&mut self, upload: &mut Upload<'_>, picture: &Picture<'_>) -> Result<()> {
        let [placements, appearances, palette, morphs, extras] = &mut self.bound;
        upload.enlarge(placements, size_of_val(picture.placements))?;
        let (clusters, slots) = picture
            .stale_placements()
            .fold((0, 0), |(clusters, slots), it| (clusters + 1, slots + it.bits.count_ones()));
        // Runs that covered them would be many, and would hold little else.
        if clusters > 32 && slots * 8 < clusters * 64 && upload.gpu.computes() {
            let scatter = self.scatter.get_or_insert_with(|| Scatter::new(upload.gpu));
            scatter.upload(upload, placements, picture.placements, picture.stale_placements().flatten())?;
        } else {
            picture.stale_placement_runs(|run| upload.run(placements, picture.placements, run));
        }
        if !picture.placing_jobs.is_empty() {
            self.placing.get_or_insert_with(|| Placing::new(upload.gpu)).run(upload, placements, picture)?;
        }
        if !upload.grow(appearances, picture.appearances)? {
            picture.stale.appearances(|run| upload.run(appearances, picture.appearances, run));
        }
        upload.whole(palette, picture.palette, picture.stale.palette)?;
        upload.whole(morphs, picture.morphs, picture.stale.morphs)?;
        upload.whole(extras, picture.extras, picture.stale.extras)
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.bound.iter().map(|column| column.buffer.size()).chain(self.placing.as_ref().map(Placing::bytes)).sum()
    }
}

/// One view's buffers, and the groups that bind them with the shared ones.
pub(crate) struct SceneBuffers {
    /// The globals, the primitives and the instances.
    own: [GrowingBuffer; 3],
    words: Words,
    pub(crate) debug_lines: GrowingBuffer,
    globals: Vec<Globals>,
    pub(crate) culling: Option<Culling>,
    /// For meshes, for primitives, and for a feature's own geometry.
    pub(crate) bind_groups: [wgpu::BindGroup; 3],
    /// That of the shared buffers which those have.
    version: u64,
}

fn bind(
    gpu: &Gpu,
    layouts: &Layouts,
    ([globals, own @ ..], words): (&[GrowingBuffer; 3], &Words),
    shared: &NodeBuffers,
) -> [wgpu::BindGroup; 3] {
    let [placements, meshes @ ..] = &shared.bound;
    let words = Some(wgpu::BindingResource::TextureView(&words.view));
    [(&layouts.scene, &meshes[..], None), (&layouts.primitives, own, words), (&layouts.nodes, &[], None)].map(
        |(layout, buffers, texture)| {
            let buffers = [placements].into_iter().chain(buffers).map(GrowingBuffer::binding);
            gpu.bind_group(layout, [globals.block(Globals::BYTES)].into_iter().chain(buffers).chain(texture))
        },
    )
}

impl SceneBuffers {
    pub(crate) fn new(gpu: &Gpu, layouts: &Layouts, shared: &NodeBuffers) -> Self {
        let own = [
            GrowingBuffer::new(gpu, "the frame's globals", BufferUsages::UNIFORM),
            GrowingBuffer::new(gpu, "the 2D primitives", BufferUsages::STORAGE),
            GrowingBuffer::new(gpu, "the instances", BufferUsages::STORAGE | BufferUsages::VERTEX),
        ];
        let words = Words::new(gpu, 1);
        let debug_lines = GrowingBuffer::new(gpu, "the debug lines", BufferUsages::VERTEX);
        Self {
            bind_groups: bind(gpu, layouts, (&own, &words), shared),
            own,
            words,
            debug_lines,
            globals: Vec::new(),
            culling: None,
            version: shared.version,
        }
    }

    pub(crate) fn update(
        &mut self,
        upload: &mut Upload<'_>,
        layouts: &Layouts,
        picture: &Picture<'_>,
        shared: &NodeBuffers,
    ) -> Result<()> {
        let [globals, primitives, instances] = &mut self.own;
        upload.whole(globals, refilled(&mut self.globals, Globals::all(picture)), true)?;
        if !upload.grow(primitives, picture.primitives)? {
            picture.stale.primitives(|run| upload.run(primitives, picture.primitives, run));
        }
        let has_new_words = self.words.update(upload, picture)?;
        if !upload.grow(instances, picture.instances)? {
            upload.run(instances, picture.instances, picture.stale.instances.clone());
        }
        upload.whole(&mut self.debug_lines, &picture.debug_lines.ends, true)?;
        if has_new_words
            | upload.replaced_any()
            | (std::mem::replace(&mut self.version, shared.version) != shared.version)
        {
            self.bind_groups = bind(upload.gpu, layouts, (&self.own, &self.words), shared);
        }
        if !picture.culling_jobs.is_empty() {
            let culling = self.culling.get_or_insert_with(|| Culling::new(upload.gpu));
            culling.run(&mut upload.reborrow(), picture.culling_jobs, [&shared.bound[0], &self.own[2]])?;
        }
        Ok(())
    }

    pub(crate) fn instances(&self) -> &wgpu::Buffer {
        &self.own[2].buffer
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.own
            .iter()
            .chain([&self.debug_lines])
            .map(|column| column.buffer.size())
            .chain(self.culling.as_ref().map(Culling::bytes))
            .chain([self.words.bytes()])
            .sum()
    }
}
