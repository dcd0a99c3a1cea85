//! Uploads a few placements from all over a large scene, with one copy and one compute pass in place of a copy for each.

use fourfold_core::{Result, SlotSet};
use glam::Affine3A;
use wgpu::{BufferBindingType, BufferUsages, ShaderStages};

use crate::columns::{Column, Upload, refilled};
use crate::device::Gpu;
use crate::layouts::{self, COLUMN};
use crate::shaders::SCATTER;

const WORKGROUP: usize = 64;

pub(crate) struct Scatter {
    pipeline: wgpu::ComputePipeline,
    parcels: Vec<[u32; 16]>,
    column: Column,
    /// With the buffer that it writes to.
    group: Option<(wgpu::Buffer, wgpu::BindGroup)>,
}

impl Scatter {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        let written = layouts::buffer(BufferBindingType::Storage { read_only: false }, false);
        let layout = layouts::layout(gpu, &layouts::seen_by(ShaderStages::COMPUTE, &[COLUMN, written]));
        Self {
            pipeline: gpu.compute_pipeline("scatter", SCATTER, &layout),
            parcels: Vec::new(),
            column: Column::new(gpu, "the matrices that changed", BufferUsages::STORAGE),
            group: None,
        }
    }

    pub(crate) fn upload(
        &mut self,
        upload: &mut Upload<'_>,
        to: &Column,
        all: &[Affine3A],
        slots: &SlotSet,
    ) -> Result<()> {
        let parcel = |slot: u32| {
            let mut parcel: [u32; 16] = bytemuck::cast(*all.get(slot as usize)?);
            parcel[3] = slot;
            Some(parcel)
        };
        let Some(&last) = refilled(&mut self.parcels, slots.clusters().flatten().filter_map(parcel)).last() else {
            return Ok(());
        };
        self.parcels.resize(self.parcels.len().next_multiple_of(WORKGROUP), last);
        let is_new = upload.reserve(&mut self.column, size_of_val(&*self.parcels))?;
        upload.put(&self.column.buffer, 0, &self.parcels);
        self.group.take_if(|(bound, _)| is_new || *bound != to.buffer);
        let (_, group) = self.group.get_or_insert_with(|| {
            let layout = self.pipeline.get_bind_group_layout(0);
            (to.buffer.clone(), upload.gpu.bind_group(&layout, [self.column.whole(), to.whole()]))
        });
        let descriptor = wgpu::ComputePassDescriptor { label: Some("scatter"), timestamp_writes: None };
        let mut pass = upload.encoder.begin_compute_pass(&descriptor);
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &*group, &[]);
        pass.dispatch_workgroups((self.parcels.len() / WORKGROUP) as u32, 1, 1);
        Ok(())
    }
}
