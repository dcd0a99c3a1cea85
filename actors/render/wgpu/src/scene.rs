//! The GPU's copies of the per-node columns. Only what is stale is uploaded.

use std::ops::Range;

use bytemuck::NoUninit;
use fourfold_messages::Result;
use fourfold_render::Picture;
use wgpu::BufferUsages;
use wgpu::util::StagingBelt;

use crate::device::Gpu;
use crate::globals::Globals;
use crate::pipelines::Pipelines;

/// Uploads are cut to this size, so that any staging chunk can serve any of them and the belt stops growing.
const CHUNK_BYTES: usize = 1 << 18;

/// A buffer that grows with the slice that it mirrors.
struct Column {
    label: &'static str,
    buffer: wgpu::Buffer,
}

impl Column {
    fn new(gpu: &Gpu, label: &'static str, usage: BufferUsages) -> Self {
        Self { label, buffer: gpu.buffer(label, 1024, usage | BufferUsages::COPY_DST) }
    }
}

fn write(
    belt: &mut StagingBelt,
    encoder: &mut wgpu::CommandEncoder,
    buffer: &wgpu::Buffer,
    start: usize,
    bytes: &[u8],
) {
    for (offset, piece) in (start..).step_by(CHUNK_BYTES).zip(bytes.chunks(CHUNK_BYTES)) {
        let size = wgpu::BufferSize::new(piece.len() as u64).expect("chunks are not empty");
        belt.write_buffer(encoder, buffer, offset as u64, size).copy_from_slice(piece);
    }
}

struct Upload<'a> {
    gpu: &'a Gpu,
    belt: &'a mut StagingBelt,
    encoder: &'a mut wgpu::CommandEncoder,
    replaced_any: bool,
}

impl Upload<'_> {
    /// Makes room for `values`. If that takes a new buffer, it is filled, and the answer is true.
    fn grow<T: NoUninit>(&mut self, column: &mut Column, values: &[T]) -> Result<bool> {
        let (bytes, usage) = (size_of_val(values) as u64, column.buffer.usage());
        if bytes <= column.buffer.size() {
            return Ok(false);
        }
        let limit = self.gpu.check_buffer(column.label, bytes, usage)?;
        column.buffer = self.gpu.buffer(column.label, (bytes + bytes / 4).min(limit) / 4 * 4, usage);
        self.write(column, values, 0..values.len());
        self.replaced_any = true;
        Ok(true)
    }

    fn write<T: NoUninit>(&mut self, column: &Column, values: &[T], run: Range<usize>) {
        let bytes: &[u8] = bytemuck::cast_slice(values.get(run.start..run.end.min(values.len())).unwrap_or_default());
        write(self.belt, self.encoder, &column.buffer, run.start * size_of::<T>(), bytes);
    }

    fn whole<T: NoUninit>(&mut self, column: &mut Column, values: &[T], stale: bool) -> Result<()> {
        if !self.grow(column, values)? && stale {
            self.write(column, values, 0..values.len());
        }
        Ok(())
    }
}

pub(crate) struct SceneBuffers {
    belt: StagingBelt,
    /// In the order of their bindings: globals, placements, appearances, the palette and the morph terms; and
    /// then the marks and their words, which are bound with the first two.
    bound: [Column; 7],
    instances: Column,
    guides: Column,
    /// For meshes, and for marks.
    pub(crate) bind_groups: [wgpu::BindGroup; 2],
}

fn bind(gpu: &Gpu, pipelines: &Pipelines, columns: &[Column]) -> [wgpu::BindGroup; 2] {
    let size = wgpu::BufferSize::new(size_of::<Globals>() as u64);
    let globals = wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer: &columns[0].buffer, offset: 0, size });
    [(&pipelines.layouts.scene, &[1, 2, 3, 4][..]), (&pipelines.layouts.marks, &[1, 5, 6])].map(|(layout, rest)| {
        let rest = rest.iter().map(|&index| columns[index].buffer.as_entire_binding());
        gpu.bind_group(layout, [globals.clone()].into_iter().chain(rest))
    })
}

impl SceneBuffers {
    pub(crate) fn new(gpu: &Gpu, pipelines: &Pipelines) -> Self {
        let bound = [
            Column::new(gpu, "the frame's globals", BufferUsages::UNIFORM),
            Column::new(gpu, "the nodes' matrices", BufferUsages::STORAGE),
            Column::new(gpu, "the nodes' materials", BufferUsages::STORAGE),
            Column::new(gpu, "the joints' matrices", BufferUsages::STORAGE),
            Column::new(gpu, "the morph weights", BufferUsages::STORAGE),
            Column::new(gpu, "the 2D marks", BufferUsages::STORAGE),
            Column::new(gpu, "the outlines, gradients and points", BufferUsages::STORAGE),
        ];
        let (belt, bind_groups) =
            (StagingBelt::new(gpu.device.clone(), CHUNK_BYTES as u64), bind(gpu, pipelines, &bound));
        let [instances, guides] =
            ["the instances", "the debug lines"].map(|label| Column::new(gpu, label, BufferUsages::VERTEX));
        Self { belt, bound, instances, guides, bind_groups }
    }

    pub(crate) fn update(
        &mut self,
        gpu: &Gpu,
        pipelines: &Pipelines,
        picture: &Picture<'_>,
        opaque: bool,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<()> {
        let mut upload = Upload { gpu, belt: &mut self.belt, encoder, replaced_any: false };
        let [globals, placements, appearances, palette, morphs, marks, words] = &mut self.bound;
        upload.whole(globals, &Globals::pair(picture, opaque), true)?;
        if !upload.grow(placements, picture.placements)? {
            picture.stale.placements(|run| upload.write(placements, picture.placements, run));
        }
        if !upload.grow(appearances, picture.appearances)? {
            picture.stale.appearances(|run| upload.write(appearances, picture.appearances, run));
        }
        if !upload.grow(marks, picture.marks)? {
            picture.stale.marks(|run| upload.write(marks, picture.marks, run));
        }
        if !upload.grow(words, picture.words)? {
            picture.stale.words(|run| upload.write(words, picture.words, run));
        }
        upload.whole(palette, picture.palette, picture.stale.palette)?;
        upload.whole(morphs, picture.morphs, picture.stale.morphs)?;
        upload.whole(&mut self.instances, picture.instances, picture.stale.instances)?;
        upload.whole(&mut self.guides, picture.guides, true)?;
        if upload.replaced_any {
            self.bind_groups = bind(gpu, pipelines, &self.bound);
        }
        Ok(())
    }

    /// Ends a frame's uploads.
    pub(crate) fn finish(&mut self, encoder: &mut wgpu::CommandEncoder) {
        self.belt.finish_and_recall_on_submit(encoder);
    }

    /// Fills a buffer in the frame's own order.
    pub(crate) fn refill(&mut self, encoder: &mut wgpu::CommandEncoder, buffer: &wgpu::Buffer, bytes: &[u8]) {
        write(&mut self.belt, encoder, buffer, 0, bytes);
    }

    pub(crate) fn guides(&self) -> wgpu::BufferSlice<'_> {
        self.guides.buffer.slice(..)
    }

    pub(crate) fn instances(&self) -> wgpu::BufferSlice<'_> {
        self.instances.buffer.slice(..)
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.bound.iter().chain([&self.instances, &self.guides]).map(|column| column.buffer.size()).sum()
    }
}
