//! Culls on the GPU the draws that the CPU leaves to it, and writes the arguments of their indirect draws.

use bytemuck::{Pod, Zeroable};
use fourfold_core::Result;
use fourfold_render::{CullingJob, DrawInstance};
use wgpu::{BufferUsages, ShaderStages};

use crate::buffers::{GrowingBuffer, Upload};
use crate::device::Gpu;
use crate::layouts::{self, BLOCK, STORAGE, WRITTEN};
use crate::shaders::CULLING;
use crate::uniforms::BLOCK_BYTES;

/// These three are as `culling.wgsl` has them.
const PER_INVOCATION: u32 = 32;
const PER_SUBTOTAL: u32 = 128;
const ARGUMENTS: u32 = 5;

/// A job, with where its results go.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Job {
    given: CullingJob,
    first_tally: u32,
    first_mask: u32,
    first_seen: u32,
    invocations: u32,
}

/// The compute pass that culls one view's draws, with its results.
pub(crate) struct Culling {
    stages: [wgpu::ComputePipeline; 2],
    jobs: Vec<Job>,
    blocks: GrowingBuffer,
    tallies: GrowingBuffer,
    seen: GrowingBuffer,
    /// With the buffers that it reads.
    group: Option<([wgpu::Buffer; 2], wgpu::BindGroup)>,
}

impl Culling {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        let layout = layouts::layout(
            gpu,
            &layouts::seen_by(ShaderStages::COMPUTE, &[BLOCK, STORAGE, STORAGE, WRITTEN, WRITTEN]),
        );
        Self {
            stages: ["test", "keep"]
                .map(|entry| gpu.compute_pipeline("culling", (CULLING, Some(entry)), Some(&layout))),
            jobs: Vec::new(),
            blocks: GrowingBuffer::new(gpu, "the draws to cull", BufferUsages::UNIFORM),
            tallies: GrowingBuffer::new(
                gpu,
                "the counts of what is seen",
                BufferUsages::STORAGE | BufferUsages::INDIRECT,
            ),
            seen: GrowingBuffer::new(gpu, "the instances that are seen", BufferUsages::STORAGE | BufferUsages::VERTEX),
            group: None,
        }
    }

    /// Runs a picture's jobs, once its placements and its instances are in these buffers.
    pub(crate) fn run(
        &mut self,
        upload: &mut Upload<'_>,
        jobs: &[CullingJob],
        read: [&GrowingBuffer; 2],
    ) -> Result<()> {
        let (mut tallies, mut seen) = (0, 0);
        self.jobs.clear();
        for &given in jobs {
            let count = given.instances[1] - given.instances[0];
            let invocations = count.div_ceil(PER_INVOCATION);
            let first_mask = tallies + ARGUMENTS + invocations.div_ceil(PER_SUBTOTAL);
            self.jobs.push(Job { given, first_tally: tallies, first_mask, first_seen: seen, invocations });
            (tallies, seen) = (first_mask + invocations, seen + count);
        }
        let is_new = upload.reserve(&mut self.blocks, jobs.len() * BLOCK_BYTES as usize)?
            | upload.reserve(&mut self.tallies, tallies as usize * size_of::<u32>())?
            | upload.reserve(&mut self.seen, seen as usize * size_of::<DrawInstance>())?;
        for (index, &job) in self.jobs.iter().enumerate() {
            upload.put(&self.blocks.buffer, index * BLOCK_BYTES as usize, &[job]);
        }
        upload.encoder.clear_buffer(&self.tallies.buffer, 0, None);

        self.group.take_if(|(bound, _)| is_new || bound.each_ref() != read.map(GrowingBuffer::buffer));
        let (_, group) = self.group.get_or_insert_with(|| {
            let buffers = [read[0], read[1], &self.tallies, &self.seen].map(GrowingBuffer::binding);
            let group = upload.gpu.bind_group(
                &self.stages[0].get_bind_group_layout(0),
                [self.blocks.block(BLOCK_BYTES)].into_iter().chain(buffers),
            );
            (read.map(|it| it.buffer.clone()), group)
        });
        let descriptor = wgpu::ComputePassDescriptor { label: Some("culling"), timestamp_writes: None };
        let mut pass = upload.encoder.begin_compute_pass(&descriptor);
        for stage in &self.stages {
            pass.set_pipeline(stage);
            for (index, job) in (0..).zip(&self.jobs) {
                pass.set_bind_group(0, &*group, &[index * BLOCK_BYTES]);
                pass.dispatch_workgroups(job.invocations.div_ceil(64), 1, 1);
            }
        }
        Ok(())
    }

    /// Draws what a job has kept.
    pub(crate) fn draw(&self, job: u32, pass: &mut wgpu::RenderPass<'_>) {
        let Job { first_tally, first_seen, .. } = self.jobs[job as usize];
        pass.set_vertex_buffer(0, self.seen.buffer.slice(u64::from(first_seen) * size_of::<DrawInstance>() as u64..));
        pass.draw_indexed_indirect(&self.tallies.buffer, u64::from(first_tally) * size_of::<u32>() as u64);
    }

    pub(crate) fn bytes(&self) -> u64 {
        [&self.blocks, &self.tallies, &self.seen].iter().map(|it| it.buffer.size()).sum()
    }
}
