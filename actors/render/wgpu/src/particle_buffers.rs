//! The GPU's copy of each emitter's particles, and the compute pass that moves those which are its own.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use fourfold_core::Result;
use fourfold_render::{ParticleShape, Picture};
use fourfold_scene3d::particle_buffer::{
    Particle, ParticleArray, ParticleBuffer, ParticleStyle, Population, Program, SpawnBatch, TRAIL_SAMPLES,
};
use glam::{Affine3A, Vec4};
use rustc_hash::FxHashMap;
use wgpu::{BufferBindingType, BufferUsages, ShaderStages};

use crate::columns::{Column, Upload};
use crate::device::Gpu;
use crate::layouts::{self, COLUMN, Layouts, NUMBERS};
use crate::shaders::PARTICLE_BUFFER;
use crate::timer::Timer;

const WORKGROUP: u32 = 64;
/// Some drivers end a shader whose loops have run 65,535 times in all, so a long catch-up is split.
const STEPS_AT_ONCE: usize = 32;

/// As `particles.wgsl` reads it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    style: ParticleStyle,
    placement: Affine3A,
    lag: Vec4,
}

enum Holds {
    Nothing,
    ParticleArray(Arc<ParticleArray>),
    /// An emitter's seed and capacity, how many of its steps have been taken, and the last of them.
    Steps([u32; 2], u64, SpawnBatch),
}

struct GpuParticleBuffer {
    particles: Column,
    trails: Column,
    header: Column,
    /// The rules, the births and the presences.
    program: [Column; 3],
    group: Option<wgpu::BindGroup>,
    holds: Holds,
}

impl GpuParticleBuffer {
    fn new(gpu: &Gpu) -> Self {
        let column = |usage| Column::new(gpu, "an emitter's particles", usage);
        Self {
            particles: column(BufferUsages::VERTEX | BufferUsages::STORAGE),
            trails: column(BufferUsages::STORAGE),
            header: column(BufferUsages::UNIFORM),
            program: [BufferUsages::UNIFORM, BufferUsages::STORAGE, BufferUsages::STORAGE].map(column),
            group: None,
            holds: Holds::Nothing,
        }
    }

    fn copy(&mut self, upload: &mut Upload<'_>, cloud: &Arc<ParticleArray>, is_stale: bool) -> Result<()> {
        let is_stale = is_stale || !matches!(&self.holds, Holds::ParticleArray(held) if Arc::ptr_eq(held, cloud));
        self.holds = Holds::ParticleArray(cloud.clone());
        upload.whole(&mut self.particles, &cloud.particles, is_stale)?;
        upload.whole(&mut self.trails, &cloud.trails, is_stale)
    }

    /// After a gap, a restore or a lost device, it starts afresh from the steps that the log still has.
    fn advance(
        &mut self,
        upload: &mut Upload<'_>,
        (particle_buffer, program): (&ParticleBuffer, &Program),
        pipeline: &wgpu::ComputePipeline,
        mut timer: Option<&mut Timer>,
    ) -> Result<()> {
        let Program { rules, steps, log, affectors } = program;
        let (identity, capacity) = ([rules.seed, rules.capacity], rules.capacity as usize);
        let latest = Holds::Steps(identity, *steps, log.back().copied().unwrap_or_default());
        let behind = match std::mem::replace(&mut self.holds, latest) {
            // If the log tells of that step otherwise, the world was restored and took another course.
            Holds::Steps(held, taken, last) if held == identity => {
                steps.checked_sub(taken).filter(|&it| log.iter().nth_back(it as usize) == Some(&last))
            }
            _ => None,
        };
        upload.reserve(&mut self.particles, capacity * size_of::<Particle>())?;
        upload.reserve(
            &mut self.trails,
            capacity * usize::from(particle_buffer.has_trails()) * size_of::<[Vec4; TRAIL_SAMPLES]>(),
        )?;
        let owed: Vec<_> = log.range(log.len() - behind.map_or(log.len(), |it| it as usize)..).copied().collect();
        for (number, births) in owed.chunks(STEPS_AT_ONCE).enumerate() {
            let (is_fresh, later) =
                (behind.is_none() && number == 0, owed.len() - number * STEPS_AT_ONCE - births.len());
            let counts = [births.len(), affectors.len(), particle_buffer.has_trails().into(), is_fresh.into(), later];
            let [numbers, history, others] = &mut self.program;
            upload.put(&numbers.buffer, 0, &[*rules]);
            upload.put(&numbers.buffer, size_of_val(rules), &counts.map(|count| count as u32));
            upload.whole(history, births, true)?;
            upload.whole(others, affectors, number == 0)?;
            let columns = self.program.iter().chain([&self.particles, &self.trails]);
            let group = upload.gpu.bind_group(&pipeline.get_bind_group_layout(0), columns.map(Column::whole));
            let timestamp_writes =
                timer.as_mut().and_then(|timer| timer.pass("particles")).map(|(query_set, [first, last])| {
                    wgpu::ComputePassTimestampWrites {
                        query_set,
                        beginning_of_pass_write_index: first,
                        end_of_pass_write_index: last,
                    }
                });
            let mut pass = upload
                .encoder
                .begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some("particles"), timestamp_writes });
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &group, &[]);
            // With none left to draw, some may still have to be brought to their deaths.
            let places = if is_fresh || particle_buffer.count == 0 { rules.capacity } else { particle_buffer.count };
            pass.dispatch_workgroups(places.div_ceil(WORKGROUP), 1, 1);
        }
        Ok(())
    }
}

fn pipeline(gpu: &Gpu) -> wgpu::ComputePipeline {
    let written = layouts::buffer(BufferBindingType::Storage { read_only: false }, false);
    let entries = layouts::seen_by(ShaderStages::COMPUTE, &[NUMBERS, COLUMN, COLUMN, written, written]);
    gpu.compute_pipeline("particles", PARTICLE_BUFFER, &layouts::layout(gpu, &entries))
}

#[derive(Default)]
pub(crate) struct ParticleBuffers {
    by_slot: FxHashMap<u32, GpuParticleBuffer>,
    pipeline: Option<wgpu::ComputePipeline>,
    /// Whether it has been given particles to move, and cannot compute.
    pub(crate) has_refused: bool,
}

impl ParticleBuffers {
    pub(crate) fn update(
        &mut self,
        upload: &mut Upload<'_>,
        layouts: &Layouts,
        picture: &Picture<'_>,
        mut timer: Option<&mut Timer>,
    ) -> Result<()> {
        let emitters = || {
            picture.keys().filter_map(|key| {
                Some((key.particle_buffer.filter(|it| it.1 != ParticleShape::Ribbon)?.0, picture.particle_buffer(key)?))
            })
        };
        if picture.stale.batches && !self.by_slot.is_empty() {
            let mut old = std::mem::take(&mut self.by_slot);
            self.by_slot.extend(emitters().filter_map(|(slot, _)| old.remove_entry(&slot)));
        }
        for (slot, (particle_buffer, placement)) in emitters() {
            let (gpu, ours) =
                (upload.gpu, self.by_slot.entry(slot).or_insert_with(|| GpuParticleBuffer::new(upload.gpu)));
            match &particle_buffer.population {
                Population::Cpu(cloud) => ours.copy(upload, cloud, picture.stale.batches)?,
                Population::Gpu(program) if gpu.computes() => {
                    ours.advance(
                        upload,
                        (particle_buffer, program),
                        self.pipeline.get_or_insert_with(|| pipeline(gpu)),
                        timer.as_deref_mut(),
                    )?;
                }
                Population::Gpu(_) => {
                    (self.has_refused, ours.group) = (true, None);
                    continue;
                }
            }
            // Rounding must not put off the birth of a particle whose age is zero.
            let lag = Vec4::splat((particle_buffer.time - picture.time - 1e-9).max(0.0) as f32);
            upload.put(&ours.header.buffer, 0, &[Header { style: particle_buffer.style, placement, lag }]);
            if upload.replaced_any() || ours.group.is_none() {
                ours.group = Some(gpu.bind_group(&layouts.particle_buffer, [ours.header.whole(), ours.trails.whole()]));
            }
        }
        Ok(())
    }

    pub(crate) fn of(&self, slot: u32) -> Option<(&wgpu::Buffer, &wgpu::BindGroup)> {
        self.by_slot
            .get(&slot)
            .and_then(|particle_buffer| Some((&particle_buffer.particles.buffer, particle_buffer.group.as_ref()?)))
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.by_slot
            .values()
            .map(|particle_buffer| particle_buffer.particles.buffer.size() + particle_buffer.trails.buffer.size())
            .sum()
    }
}
