//! Uploads a few placements from all over a large scene, with one copy and one compute pass in place of a copy for each.

use fourfold_core::{Affine3x4, Result};
use wgpu::{BufferUsages, ShaderStages};

use crate::buffers::{GrowingBuffer, Upload, refilled};
use crate::device::Gpu;
use crate::layouts::{self, STORAGE, WRITTEN};
use crate::shaders::SCATTER;

const WORKGROUP: usize = 64;

pub(crate) struct Scatter {
    pipeline: wgpu::ComputePipeline,
    placements: Vec<[[u32; 4]; 4]>,
    buffer: GrowingBuffer,
    /// With the buffer that it writes to.
    group: Option<(wgpu::Buffer, wgpu::BindGroup)>,
}

impl Scatter {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        let layout = layouts::layout(gpu, &layouts::seen_by(ShaderStages::COMPUTE, &[STORAGE, WRITTEN]));
        Self {
            pipeline: gpu.compute_pipeline("scatter", (SCATTER, None), Some(&layout)),
            placements: Vec::new(),
            buffer: GrowingBuffer::new(gpu, "the matrices that changed", BufferUsages::STORAGE),
            group: None,
        }
    }

    pub(crate) fn upload(
        &mut self,
        upload: &mut Upload<'_>,
        to: &GrowingBuffer,
        all: &[Affine3x4],
        slots: impl Iterator<Item = u32>,
    ) -> Result<()> {
        let placement = |slot: u32| {
            let [x, y, z]: [[u32; 4]; 3] = bytemuck::cast(*all.get(slot as usize)?);
            Some([x, y, z, [slot; 4]])
        };
        let Some(&last) = refilled(&mut self.placements, slots.filter_map(placement)).last() else {
            return Ok(());
        };
        self.placements.resize(self.placements.len().next_multiple_of(WORKGROUP), last);
        let is_new = upload.reserve(&mut self.buffer, size_of_val(&*self.placements))?;
        upload.put(&self.buffer.buffer, 0, &self.placements);
        self.group.take_if(|(bound, _)| is_new || *bound != to.buffer);
        let (_, group) = self.group.get_or_insert_with(|| {
            let layout = self.pipeline.get_bind_group_layout(0);
            (to.buffer.clone(), upload.gpu.bind_group(&layout, [self.buffer.binding(), to.binding()]))
        });
        let descriptor = wgpu::ComputePassDescriptor { label: Some("scatter"), timestamp_writes: None };
        let mut pass = upload.encoder.begin_compute_pass(&descriptor);
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &*group, &[]);
        pass.dispatch_workgroups((self.placements.len() / WORKGROUP) as u32, 1, 1);
        Ok(())
    }
}
