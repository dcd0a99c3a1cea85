//! The GPU's copies of the per-node buffers. Only what is stale is uploaded.

use fourfold_core::Result;
use fourfold_render::Picture;
use wgpu::BufferUsages;

use crate::buffers::{GrowingBuffer, Upload, refilled};
use crate::device::Gpu;
use crate::layouts::Layouts;
use crate::scatter::Scatter;
use crate::uniforms::Globals;

pub(crate) struct SceneBuffers {
    /// In the order of their bindings: globals, placements, appearances, the palette, the morph terms and the extras; and
    /// then the primitives, their words and the instances, which are bound with the first two.
    bound: [GrowingBuffer; 9],
    pub(crate) debug_lines: GrowingBuffer,
    globals: Vec<Globals>,
    scatter: Option<Scatter>,
    /// For meshes, for primitives, and for a feature's own geometry.
    pub(crate) bind_groups: [wgpu::BindGroup; 3],
}

fn bind(gpu: &Gpu, layouts: &Layouts, buffers: &[GrowingBuffer]) -> [wgpu::BindGroup; 3] {
    [(&layouts.scene, &[1, 2, 3, 4, 5][..]), (&layouts.primitives, &[1, 6, 7, 8]), (&layouts.nodes, &[1])].map(
        |(layout, rest)| {
            gpu.bind_group(
                layout,
                [buffers[0].block()].into_iter().chain(rest.iter().map(|&index| buffers[index].binding())),
            )
        },
    )
}

impl SceneBuffers {
    pub(crate) fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        let bound = [
            GrowingBuffer::new(gpu, "the frame's globals", BufferUsages::UNIFORM),
            GrowingBuffer::new(gpu, "the nodes' matrices", BufferUsages::STORAGE),
            GrowingBuffer::new(gpu, "the nodes' materials", BufferUsages::STORAGE),
            GrowingBuffer::new(gpu, "the joints' matrices", BufferUsages::STORAGE),
            GrowingBuffer::new(gpu, "the morph weights", BufferUsages::STORAGE),
            GrowingBuffer::new(gpu, "the uniforms and the features' data", BufferUsages::STORAGE),
            GrowingBuffer::new(gpu, "the 2D primitives", BufferUsages::STORAGE),
            GrowingBuffer::new(gpu, "the outlines, gradients and points", BufferUsages::STORAGE),
            GrowingBuffer::new(gpu, "the instances", BufferUsages::STORAGE | BufferUsages::VERTEX),
        ];
        let debug_lines = GrowingBuffer::new(gpu, "the debug lines", BufferUsages::VERTEX);
        Self { bind_groups: bind(gpu, layouts, &bound), bound, debug_lines, globals: Vec::new(), scatter: None }
    }

    pub(crate) fn update(&mut self, upload: &mut Upload<'_>, layouts: &Layouts, picture: &Picture<'_>) -> Result<()> {
        let [globals, placements, appearances, palette, morphs, extras, primitives, words, instances] = &mut self.bound;
        upload.whole(globals, refilled(&mut self.globals, Globals::all(picture)), true)?;
        if !upload.grow(placements, picture.placements)? {
            match picture.stale.scattered_placements().filter(|_| upload.gpu.computes()) {
                Some(slots) => {
                    let scatter = self.scatter.get_or_insert_with(|| Scatter::new(upload.gpu));
                    scatter.upload(upload, placements, picture.placements, slots)?;
                }
                None => picture.stale.placements(|run| upload.run(placements, picture.placements, run)),
            }
        }
        if !upload.grow(appearances, picture.appearances)? {
            picture.stale.appearances(|run| upload.run(appearances, picture.appearances, run));
        }
        if !upload.grow(primitives, picture.primitives)? {
            picture.stale.primitives(|run| upload.run(primitives, picture.primitives, run));
        }
        if !upload.grow(words, picture.words)? {
            picture.stale.words(|run| upload.run(words, picture.words, run));
        }
        upload.whole(palette, picture.palette, picture.stale.palette)?;
        upload.whole(morphs, picture.morphs, picture.stale.morphs)?;
        upload.whole(extras, picture.extras, picture.stale.extras)?;
        upload.whole(instances, picture.instances, picture.stale.instances)?;
        upload.whole(&mut self.debug_lines, &picture.debug_lines.ends, true)?;
        if upload.replaced_any() {
            self.bind_groups = bind(upload.gpu, layouts, &self.bound);
        }
        Ok(())
    }

    pub(crate) fn instances(&self) -> &wgpu::Buffer {
        &self.bound[8].buffer
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.bound.iter().chain([&self.debug_lines]).map(|column| column.buffer.size()).sum()
    }
}
