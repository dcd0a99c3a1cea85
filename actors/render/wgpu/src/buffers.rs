//! Buffers that mirror slices, and are written in a frame's own order.

use std::ops::Range;

use bytemuck::NoUninit;
use fourfold_core::Result;
use wgpu::BufferUsages;
use wgpu::util::StagingBelt;

use crate::device::Gpu;

/// Uploads are cut to this size, so that any staging chunk can serve any of them and the belt stops growing.
const CHUNK_BYTES: usize = 1 << 18;

pub(crate) fn belt(gpu: &Gpu) -> StagingBelt {
    StagingBelt::new(gpu.device.clone(), CHUNK_BYTES as u64)
}

/// A buffer on a view's device that is replaced by a larger one when what it is given outgrows it.
#[derive(Debug)]
pub struct GrowingBuffer {
    label: &'static str,
    pub(crate) buffer: wgpu::Buffer,
}

impl GrowingBuffer {
    pub(crate) fn new(gpu: &Gpu, label: &'static str, usage: BufferUsages) -> Self {
        Self { label, buffer: gpu.buffer(label, 1024, usage | BufferUsages::COPY_DST) }
    }

    /// The present buffer. It may be larger than its content.
    pub fn buffer(&self) -> &wgpu::Buffer {
        &self.buffer
    }

    /// The present buffer, for a bind group.
    pub fn binding(&self) -> wgpu::BindingResource<'_> {
        self.buffer.as_entire_binding()
    }

    /// One block, which an offset chooses.
    pub(crate) fn block(&self, bytes: u32) -> wgpu::BindingResource<'_> {
        let size = wgpu::BufferSize::new(bytes.into());
        wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer: &self.buffer, offset: 0, size })
    }
}

/// Writes to buffers through a frame's encoder.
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

    pub(crate) fn reborrow(&mut self) -> Upload<'_> {
        Upload::new(self.gpu, self.belt, self.encoder)
    }

    /// Whether a buffer has been replaced since this was last asked.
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

    /// Writes texels from a place rightwards.
    pub(crate) fn put_row<T: NoUninit>(&mut self, texture: &wgpu::Texture, [x, y]: [u32; 2], texels: &[T]) {
        let [size, alignment] = [size_of_val(texels), size_of::<T>()]
            .map(|bytes| wgpu::BufferSize::new(bytes as u64).expect("rows are not empty"));
        let staged = self.belt.allocate(size, alignment);
        staged
            .get_mapped_range_mut()
            .expect("the belt's buffers are mapped")
            .copy_from_slice(bytemuck::cast_slice(texels));
        let layout = wgpu::TexelCopyBufferLayout { offset: staged.offset(), ..Default::default() };
        self.encoder.copy_buffer_to_texture(
            wgpu::TexelCopyBufferInfo { buffer: staged.buffer(), layout },
            wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x, y, z: 0 }, ..texture.as_image_copy() },
            wgpu::Extent3d { width: texels.len() as u32, ..Default::default() },
        );
    }

    /// Returns whether the room took a new buffer.
    pub(crate) fn reserve(&mut self, buffer: &mut GrowingBuffer, bytes: usize) -> Result<bool> {
        let (bytes, usage) = (bytes.next_multiple_of(4) as u64, buffer.buffer.usage());
        if bytes <= buffer.buffer.size() {
            return Ok(false);
        }
        let limit = self.gpu.check_buffer(buffer.label, bytes, usage)?;
        // It grows by a quarter at least, so that it is seldom replaced.
        buffer.buffer =
            self.gpu.buffer(buffer.label, bytes.max(buffer.buffer.size() * 5 / 4).min(limit) / 4 * 4, usage);
        self.replaced_any = true;
        Ok(true)
    }

    /// As [`Self::reserve`], and a new buffer gets the content of the old, which must be one that can be copied from.
    pub(crate) fn enlarge(&mut self, buffer: &mut GrowingBuffer, bytes: usize) -> Result<bool> {
        let old = buffer.buffer.clone();
        let is_new = self.reserve(buffer, bytes)?;
        if is_new {
            self.encoder.copy_buffer_to_buffer(&old, 0, &buffer.buffer, 0, old.size());
        }
        Ok(is_new)
    }

    /// Makes room for `values`. If that takes a new buffer, it is filled, and the answer is true.
    pub(crate) fn grow<T: NoUninit>(&mut self, buffer: &mut GrowingBuffer, values: &[T]) -> Result<bool> {
        let is_new = self.reserve(buffer, size_of_val(values))?;
        self.put(&buffer.buffer, 0, if is_new { values } else { &[] });
        Ok(is_new)
    }

    pub(crate) fn run<T: NoUninit>(&mut self, buffer: &GrowingBuffer, values: &[T], run: Range<usize>) {
        let within = values.get(run.start..run.end.min(values.len())).unwrap_or_default();
        self.put(&buffer.buffer, run.start * size_of::<T>(), within);
    }

    pub(crate) fn whole<T: NoUninit>(&mut self, buffer: &mut GrowingBuffer, values: &[T], stale: bool) -> Result<()> {
        if !self.grow(buffer, values)? && stale {
            self.put(&buffer.buffer, 0, values);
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
