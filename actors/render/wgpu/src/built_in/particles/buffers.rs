//! The GPU's copy of one emitter's particles, and the compute pass that moves those which are its own.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use fourfold_core::Result;
use fourfold_scene3d::particle_buffer::{
    Particle, ParticleArray, ParticleBuffer, ParticleStyle, Program, SpawnBatch, TRAIL_SAMPLES,
};
use glam::{Affine3A, Vec4};
use wgpu::BufferUsages;

use crate::{GrowingBuffer, InstanceBuffers, PrepareContext, ViewDevice};

type Context<'a> = PrepareContext<'a, super::Particles>;

const WORKGROUP: u32 = 64;
/// Some drivers end a shader whose loops have run 65,535 times in all, so a long catch-up is split.
const STEPS_AT_ONCE: usize = 32;

/// As `draw.wgsl` reads it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    style: ParticleStyle,
    placement: Affine3A,
    lag: Vec4,
}

/// What an emitter's buffers have in them.
enum Content {
    Nothing,
    ParticleArray(Arc<ParticleArray>),
    /// An emitter's seed and capacity, how many of its steps have been taken, and the last of them.
    Steps([u32; 2], u64, SpawnBatch),
}

pub(super) struct EmitterBuffers {
    particles: GrowingBuffer,
    trails: GrowingBuffer,
    header: GrowingBuffer,
    /// The rules, the births and the affectors.
    program: [GrowingBuffer; 3],
    /// With the buffer of trails that it binds.
    group: Option<(wgpu::Buffer, wgpu::BindGroup)>,
    content: Content,
}

impl EmitterBuffers {
    pub(super) fn new(device: &ViewDevice) -> Self {
        let buffer = |usage| device.buffer(usage);
        Self {
            particles: buffer(BufferUsages::VERTEX | BufferUsages::STORAGE),
            trails: buffer(BufferUsages::STORAGE),
            header: buffer(BufferUsages::UNIFORM),
            program: [BufferUsages::UNIFORM, BufferUsages::STORAGE, BufferUsages::STORAGE].map(buffer),
            group: None,
            content: Content::Nothing,
        }
    }

    pub(super) fn copy(&mut self, context: &mut Context<'_>, array: &Arc<ParticleArray>) -> Result<()> {
        if !matches!(&self.content, Content::ParticleArray(held) if Arc::ptr_eq(held, array)) {
            self.content = Content::ParticleArray(array.clone());
            context.upload(&mut self.particles, &array.particles)?;
            context.upload(&mut self.trails, &array.trails)?;
        }
        Ok(())
    }

    /// After a gap, a restore or a lost device, it starts afresh from the steps that the log still has.
    pub(super) fn advance(
        &mut self,
        context: &mut Context<'_>,
        device: &ViewDevice,
        (particle_buffer, program): (&ParticleBuffer, &Program),
        pipeline: &wgpu::ComputePipeline,
    ) -> Result<()> {
        let Program { rules, steps, log, affectors, .. } = program;
        let (identity, capacity) = ([rules.seed, rules.capacity], rules.capacity as usize);
        let latest = Content::Steps(identity, *steps, log.back().copied().unwrap_or_default());
        let behind = match std::mem::replace(&mut self.content, latest) {
            // If the log tells of that step otherwise, the world was restored and took another course.
            Content::Steps(held, taken, last) if held == identity => {
                steps.checked_sub(taken).filter(|&it| log.iter().nth_back(it as usize) == Some(&last))
            }
            _ => None,
        };
        context.reserve(&mut self.particles, capacity * size_of::<Particle>())?;
        context.reserve(
            &mut self.trails,
            capacity * usize::from(particle_buffer.has_trails()) * size_of::<[Vec4; TRAIL_SAMPLES]>(),
        )?;
        let owed: Vec<_> = log.range(log.len() - behind.map_or(log.len(), |it| it as usize)..).copied().collect();
        for (number, births) in owed.chunks(STEPS_AT_ONCE).enumerate() {
            let (is_fresh, later) =
                (behind.is_none() && number == 0, owed.len() - number * STEPS_AT_ONCE - births.len());
            let counts = [births.len(), affectors.len(), particle_buffer.has_trails().into(), is_fresh.into(), later];
            let [numbers, history, others] = &mut self.program;
            context.write(numbers.buffer(), 0, &[*rules]);
            context.write(numbers.buffer(), size_of_val(rules), &counts.map(|count| count as u32));
            context.upload(history, births)?;
            context.upload(others, affectors)?;
            let buffers = self.program.iter().chain([&self.particles, &self.trails]);
            let group = device.bind_group(&pipeline.get_bind_group_layout(0), buffers.map(GrowingBuffer::binding));
            let mut pass = context.compute_pass();
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &group, &[]);
            // With none left to draw, some may still have to be brought to their deaths.
            let places = if is_fresh || particle_buffer.count == 0 { rules.capacity } else { particle_buffer.count };
            pass.dispatch_workgroups(places.div_ceil(WORKGROUP), 1, 1);
        }
        Ok(())
    }

    /// Gives the shader the particles' style, and the matrix of their space.
    pub(super) fn place(
        &mut self,
        context: &mut Context<'_>,
        device: &ViewDevice,
        particles: &ParticleBuffer,
        placement: Affine3A,
    ) {
        // Rounding must not put off the birth of a particle whose age is zero.
        let lag = Vec4::splat((particles.time - context.time() - 1e-9).max(0.0) as f32);
        context.write(self.header.buffer(), 0, &[Header { style: particles.style, placement, lag }]);
        if self.group.as_ref().is_none_or(|(bound, _)| bound != self.trails.buffer()) {
            let group = device.bind_group(device.instance_layout(), [self.header.binding(), self.trails.binding()]);
            self.group = Some((self.trails.buffer().clone(), group));
        }
    }

    pub(super) fn instances(&self) -> Option<InstanceBuffers<'_>> {
        Some(InstanceBuffers { instances: self.particles.buffer(), bind_group: Some(&self.group.as_ref()?.1) })
    }

    pub(super) fn bytes(&self) -> u64 {
        self.particles.buffer().size() + self.trails.buffer().size()
    }
}
