//! Interpolates and composes poses on the GPU, for the clusters that the mirror leaves to it.

use fourfold_core::Result;
use fourfold_core::poses::{Block, LocalPose};
use fourfold_render::Picture;
use glam::Vec3;
use wgpu::{BufferUsages, ShaderStages};

use crate::buffers::{GrowingBuffer, Upload};
use crate::device::Gpu;
use crate::layouts::{self, STORAGE, WRITTEN};
use crate::shaders::PLACING;

/// A dispatch has at most 65,535 workgroups each way, so more jobs than this are laid out in rows.
const ROW: usize = 16_384;

/// The compute pass that places nodes, with the GPU's copy of their poses and scales.
pub(crate) struct Placing {
    pipeline: wgpu::ComputePipeline,
    jobs: GrowingBuffer,
    poses: [GrowingBuffer; 2],
    scales: GrowingBuffer,
    /// With the buffer that it writes to.
    group: Option<(wgpu::Buffer, wgpu::BindGroup)>,
}

impl Placing {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        let types = [STORAGE, STORAGE, STORAGE, STORAGE, WRITTEN];
        let layout = layouts::layout(gpu, &layouts::seen_by(ShaderStages::COMPUTE, &types));
        let kept = |label| GrowingBuffer::new(gpu, label, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
        Self {
            pipeline: gpu.compute_pipeline("placing", (PLACING, None), Some(&layout)),
            jobs: GrowingBuffer::new(gpu, "the clusters to place", BufferUsages::STORAGE),
            poses: ["the nodes' poses"; 2].map(kept),
            scales: kept("the nodes' scales"),
            group: None,
        }
    }

    /// Runs a picture's jobs.
    pub(crate) fn run(&mut self, upload: &mut Upload<'_>, to: &GrowingBuffer, picture: &Picture<'_>) -> Result<()> {
        let (jobs, Some(&last)) = (picture.placing_jobs, picture.placing_jobs.last()) else { return Ok(()) };
        let mut is_new = false;
        for (column, buffer) in self.poses.iter_mut().enumerate() {
            let mut end = 0;
            picture.stale.poses(column, |run| end = run.end);
            is_new |= upload.enlarge(buffer, end * size_of::<LocalPose>())?;
            picture.stale.poses(column, |run| upload.run(buffer, picture.poses[column], run));
        }
        let scaled = picture.stale.scales().last().map_or(0, |last| last + 1);
        is_new |= upload.enlarge(&mut self.scales, scaled * size_of::<Block<Vec3>>())?;
        for cluster in picture.stale.scales() {
            upload.put(&self.scales.buffer, cluster * size_of::<Block<Vec3>>(), &picture.scales(cluster));
        }
        // The rows are of one length, and the last job is repeated to fill them.
        let rows = jobs.len().div_ceil(ROW);
        let width = jobs.len().div_ceil(rows);
        is_new |= upload.reserve(&mut self.jobs, width * rows * size_of_val(&last))?;
        upload.put(&self.jobs.buffer, 0, jobs);
        (jobs.len()..width * rows).for_each(|index| upload.put(&self.jobs.buffer, index * size_of_val(&last), &[last]));
        self.group.take_if(|(bound, _)| is_new || *bound != to.buffer);
        let (_, group) = self.group.get_or_insert_with(|| {
            let buffers = [&self.jobs, &self.poses[0], &self.poses[1], &self.scales, to].map(GrowingBuffer::binding);
            (to.buffer.clone(), upload.gpu.bind_group(&self.pipeline.get_bind_group_layout(0), buffers))
        });
        let descriptor = wgpu::ComputePassDescriptor { label: Some("placing"), timestamp_writes: None };
        let mut pass = upload.encoder.begin_compute_pass(&descriptor);
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &*group, &[]);
        pass.dispatch_workgroups(width as u32, rows as u32, 1);
        Ok(())
    }

    pub(crate) fn bytes(&self) -> u64 {
        [&self.jobs, &self.poses[0], &self.poses[1], &self.scales].iter().map(|it| it.buffer.size()).sum()
    }
}
