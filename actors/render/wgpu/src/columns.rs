//! Buffers that mirror slices, and are written in a frame's own order.

use std::ops::Range;

use bytemuck::NoUninit;
use fourfold_core::Result;
use wgpu::BufferUsages;
use wgpu::util::StagingBelt;

use crate::device::Gpu;
use crate::uniforms::BLOCK_BYTES;

/// Uploads are cut to this size, so that any staging chunk can serve any of them and the belt stops growing.
const CHUNK_BYTES: usize = 1 << 18;

pub(crate) fn belt(gpu: &Gpu) -> StagingBelt {
    StagingBelt::new(gpu.device.clone(), CHUNK_BYTES as u64)
}

/// A buffer that grows with the slice that it mirrors.
pub(crate) struct Column {
    label: &'static str,
    pub(crate) buffer: wgpu::Buffer,
}

impl Column {
    pub(crate) fn new(gpu: &Gpu, label: &'static str, usage: BufferUsages) -> Self {
        Self { label, buffer: gpu.buffer(label, 1024, usage | BufferUsages::COPY_DST) }
    }

    pub(crate) fn whole(&self) -> wgpu::BindingResource<'_> {
        self.buffer.as_entire_binding()
    }

    /// One block, which an offset chooses.
    pub(crate) fn block(&self) -> wgpu::BindingResource<'_> {
        let size = wgpu::BufferSize::new(BLOCK_BYTES.into());
        wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer: &self.buffer, offset: 0, size })
    }
}

pub(crate) struct Upload<'a> {
    pub(crate) gpu: &'a Gpu,
    pub(crate) encoder: &'a mut wgpu::CommandEncoder,
    belt: &'a mut StagingBelt,
    replaced_any: bool,
}

impl<'a> Upload<'a> {
    pub(crate) fn new(gpu: &'a Gpu, belt: &'a mut StagingBelt, encoder: &'a mut wgpu::CommandEncoder) -> Self {
        Self { gpu, belt, encoder, replaced_any: false }
    }

    /// Whether a column has taken a new buffer since this was last asked.
    pub(crate) fn replaced_any(&mut self) -> bool {
        std::mem::take(&mut self.replaced_any)
    }

    /// `start` is in bytes.
    pub(crate) fn put<T: NoUninit>(&mut self, buffer: &wgpu::Buffer, start: usize, values: &[T]) {
        let bytes: &[u8] = bytemuck::cast_slice(values);
        for (offset, piece) in (start..).step_by(CHUNK_BYTES).zip(bytes.chunks(CHUNK_BYTES)) {
            let size = wgpu::BufferSize::new(piece.len() as u64).expect("chunks are not empty");
            self.belt.write_buffer(self.encoder, buffer, offset as u64, size).copy_from_slice(piece);
        }
    }

    /// Returns whether the room took a new buffer.
    pub(crate) fn reserve(&mut self, column: &mut Column, bytes: usize) -> Result<bool> {
        let (bytes, usage) = (bytes as u64, column.buffer.usage());
        if bytes <= column.buffer.size() {
            return Ok(false);
        }
        let limit = self.gpu.check_buffer(column.label, bytes, usage)?;
        column.buffer = self.gpu.buffer(column.label, (bytes + bytes / 4).min(limit) / 4 * 4, usage);
        self.replaced_any = true;
        Ok(true)
    }

    /// Makes room for `values`. If that takes a new buffer, it is filled, and the answer is true.
    pub(crate) fn grow<T: NoUninit>(&mut self, column: &mut Column, values: &[T]) -> Result<bool> {
        let is_new = self.reserve(column, size_of_val(values))?;
        self.put(&column.buffer, 0, if is_new { values } else { &[] });
        Ok(is_new)
    }

    pub(crate) fn run<T: NoUninit>(&mut self, column: &Column, values: &[T], run: Range<usize>) {
        let within = values.get(run.start..run.end.min(values.len())).unwrap_or_default();
        self.put(&column.buffer, run.start * size_of::<T>(), within);
    }

    pub(crate) fn whole<T: NoUninit>(&mut self, column: &mut Column, values: &[T], stale: bool) -> Result<()> {
        if !self.grow(column, values)? && stale {
            self.put(&column.buffer, 0, values);
        }
        Ok(())
    }
}

/// Gathers values in a list that is kept, so that a steady frame allocates nothing.
pub(crate) fn refilled<T>(list: &mut Vec<T>, values: impl Iterator<Item = T>) -> &[T] {
    list.clear();
    list.extend(values);
    list
}
