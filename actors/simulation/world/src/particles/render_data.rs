//! What the renderer is told of an emitter.

use std::sync::Arc;

use fourfold_core::Color;
use fourfold_graph::SceneGraph;
use fourfold_protocol::ColumnInfo;
use fourfold_scene3d::particle_buffer::{KEY_LIMIT, ParticleBuffer, ParticleStyle, Population, Program, TRAIL_SAMPLES};

use glam::Vec4;

use super::EmitterState;
use super::birth::emitter_params;
use super::emitter::Emitter;
use crate::columns::ColumnSource;
use crate::physics::Physics;

pub(super) const PARTICLES: Option<ColumnSource<Physics>> =
    ColumnSource::new::<ParticleBuffer>(|graph, physics, writer| {
        let info = ColumnInfo::<ParticleBuffer> { is_animated: |particles| particles.count > 0, ..ColumnInfo::PLAIN };
        writer.write(info, |slot| particle_buffer_of(graph, physics, slot));
    });

/// The last key stands in for those that are missing.
fn keys<T: Copy>(given: &[(f32, T)], neutral: T) -> [(f32, T); KEY_LIMIT] {
    std::array::from_fn(|index| given.get(index).or(given.last()).copied().unwrap_or((0.0, neutral)))
}

impl Emitter {
    fn style(&self, steps: u64, delta: f64) -> ParticleStyle {
        let (colors, sizes) = (keys(&self.color_over_life, Color::WHITE), keys(&self.size_over_life, 1.0));
        let (every, last) = (self.steps_between_samples(delta), steps.saturating_sub(1));
        let [newest, pitch] = [last % every + 1, every].map(|steps| (steps as f64 * delta) as f32);
        ParticleStyle {
            colors: colors.map(|key| key.1.into()),
            keys: std::array::from_fn(|index| Vec4::new(colors[index].0, sizes[index].0, sizes[index].1, 0.0)),
            shades: [self.color.start.into(), self.color.end.into()],
            trail: self.trail.map_or(Vec4::ZERO, |trail| Vec4::new(trail.seconds, trail.width, newest, pitch)),
            newest_sample: (last / every % TRAIL_SAMPLES as u64) as u32,
            padding: [0; 3],
        }
    }
}

pub(super) fn particle_buffer_count(graph: &SceneGraph, emitter: &Emitter, state: &EmitterState) -> u32 {
    match emitter.on_gpu {
        true if (state.steps as f64 * graph.time.fixed_step()) < state.empty_at => {
            state.born.min(emitter.capacity.into()) as u32
        }
        _ => state.cloud.particles.len() as u32,
    }
}

fn particle_buffer_of(graph: &SceneGraph, physics: &Physics, slot: u32) -> Option<ParticleBuffer> {
    let (emitter, state) = (graph.stores.component::<Emitter>(slot)?, graph.stores.component::<EmitterState>(slot)?);
    let node = graph.nodes.id(slot);
    let population = if emitter.on_gpu {
        let fields = physics.fields_on(graph, node);
        let obstacles = emitter.collisions.into_iter().flat_map(|it| physics.obstacles_near(graph, slot, it.mask));
        let mut custom = Vec::new();
        let affectors = fields.iter().filter_map(|field| field.affector(graph, physics, emitter.density, &mut custom));
        let affectors = affectors.chain(obstacles).collect();
        let rules = emitter_params(graph, physics, slot, emitter, state.seed);
        Population::Gpu(Arc::new(Program { rules, steps: state.steps, log: state.log.clone(), affectors, custom }))
    } else {
        Population::Cpu(state.cloud.clone())
    };
    Some(ParticleBuffer {
        space: physics.space_of(graph, slot),
        time: state.time,
        count: particle_buffer_count(graph, emitter, state),

        style: emitter.style(state.steps, graph.time.fixed_step()),
        population,
    })
}
