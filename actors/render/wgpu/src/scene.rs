//! The GPU's copies of the per-node columns. Only what is stale is uploaded.

use fourfold_core::Result;
use fourfold_render::Picture;
use wgpu::BufferUsages;

use crate::columns::{Column, Upload, refilled};
use crate::device::Gpu;
use crate::layouts::Layouts;
use crate::scatter::Scatter;
use crate::uniforms::Globals;

pub(crate) struct SceneBuffers {
    /// In the order of their bindings: globals, placements, appearances, the palette, the morph terms and the extras; and
    /// then the primitives and their words, which are bound with the first two.
    bound: [Column; 8],
    pub(crate) instances: Column,
    pub(crate) debug_lines: Column,
    globals: Vec<Globals>,
    scatter: Option<Scatter>,
    /// For meshes, and for primitives.
    pub(crate) bind_groups: [wgpu::BindGroup; 2],
}

fn bind(gpu: &Gpu, layouts: &Layouts, columns: &[Column]) -> [wgpu::BindGroup; 2] {
    [(&layouts.scene, &[1, 2, 3, 4, 5][..]), (&layouts.primitives, &[1, 6, 7])].map(|(layout, rest)| {
        gpu.bind_group(layout, [columns[0].block()].into_iter().chain(rest.iter().map(|&index| columns[index].whole())))
    })
}

impl SceneBuffers {
    pub(crate) fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        let bound = [
            Column::new(gpu, "the frame's globals", BufferUsages::UNIFORM),
            Column::new(gpu, "the nodes' matrices", BufferUsages::STORAGE),
            Column::new(gpu, "the nodes' materials", BufferUsages::STORAGE),
            Column::new(gpu, "the joints' matrices", BufferUsages::STORAGE),
            Column::new(gpu, "the morph weights", BufferUsages::STORAGE),
            Column::new(gpu, "the uniforms and sections", BufferUsages::STORAGE),
            Column::new(gpu, "the 2D marks", BufferUsages::STORAGE),
            Column::new(gpu, "the outlines, gradients and points", BufferUsages::STORAGE),
        ];
        let [instances, debug_lines] =
            ["the instances", "the debug lines"].map(|label| Column::new(gpu, label, BufferUsages::VERTEX));
        Self {
            bind_groups: bind(gpu, layouts, &bound),
            bound,
            instances,
            debug_lines,
            globals: Vec::new(),
            scatter: None,
        }
    }

    pub(crate) fn update(&mut self, upload: &mut Upload<'_>, layouts: &Layouts, picture: &Picture<'_>) -> Result<()> {
        let [globals, placements, appearances, palette, morphs, extras, primitives, words] = &mut self.bound;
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
        upload.whole(&mut self.instances, picture.instances, picture.stale.instances)?;
        upload.whole(&mut self.debug_lines, &picture.debug_lines.ends, true)?;
        if upload.replaced_any() {
            self.bind_groups = bind(upload.gpu, layouts, &self.bound);
        }
        Ok(())
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.bound.iter().chain([&self.instances, &self.debug_lines]).map(|column| column.buffer.size()).sum()
    }
}
