//! What the renderer is told of an emitter.

use std::sync::{Arc, LazyLock};

use fourfold_messages::swarm::{KEY_LIMIT, Plumage, Population, Program, Swarm, TRAIL_SAMPLES};
use fourfold_messages::{AlphaMode, Color, Drawable, Material, Mesh};
use glam::Vec4;

use super::{Brood, Emitter};
use crate::World;

/// The last key stands in for those that are missing.
fn keys<T: Copy>(given: &[(f32, T)], neutral: T) -> [(f32, T); KEY_LIMIT] {
    std::array::from_fn(|index| given.get(index).or(given.last()).copied().unwrap_or((0.0, neutral)))
}

impl Emitter {
    fn plumage(&self, steps: u64, delta: f64) -> Plumage {
        let (colors, sizes) = (keys(&self.color_over_life, Color::WHITE), keys(&self.size_over_life, 1.0));
        let (every, last) = (self.steps_between_samples(delta), steps.saturating_sub(1));
        let [newest, pitch] = [last % every + 1, every].map(|steps| (steps as f64 * delta) as f32);
        Plumage {
            colors: colors.map(|key| key.1.into()),
            keys: std::array::from_fn(|index| Vec4::new(colors[index].0, sizes[index].0, sizes[index].1, 0.0)),
            shades: [self.color.start.into(), self.color.end.into()],
            trail: self.trail.map_or(Vec4::ZERO, |trail| Vec4::new(trail.seconds, trail.width, newest, pitch)),
            newest_sample: (last / every % TRAIL_SAMPLES as u64) as u32,
            padding: [0; 3],
        }
    }
}

impl World {
    pub(super) fn swarm_count(&self, emitter: &Emitter, brood: &Brood) -> u32 {
        match emitter.on_gpu {
            true if (brood.steps as f64 * self.time.delta) < brood.empty_at => {
                brood.born.min(emitter.capacity.into()) as u32
            }
            _ => brood.cloud.particles.len() as u32,
        }
    }

    pub(crate) fn swarm(&self, slot: u32) -> Option<Swarm> {
        let (emitter, brood) = (self.stores.component::<Emitter>(slot)?, self.stores.component::<Brood>(slot)?);
        let node = self.nodes.id(slot);
        let population = if emitter.on_gpu {
            let fields = self.fields_on(node);
            let obstacles = emitter.collisions.into_iter().flat_map(|it| self.obstacles_near(slot, it.mask));
            let presences = fields.iter().filter_map(|field| field.presence(self)).chain(obstacles).collect();
            let rules = self.rules(slot, emitter, brood.seed);
            Population::Gpu(Arc::new(Program { rules, steps: brood.steps, log: brood.log.clone(), presences }))
        } else {
            Population::Cpu(brood.cloud.clone())
        };
        Some(Swarm {
            space: self.space_of(slot),
            time: brood.time,
            count: self.swarm_count(emitter, brood),
            is_flat: !self.has::<Mesh>(node),
            plumage: emitter.plumage(brood.steps, self.time.delta),
            population,
        })
    }

    /// What each of an emitter's particles is drawn as.
    pub(crate) fn particle_drawable(&self, slot: u32) -> Option<Drawable> {
        static CARD: LazyLock<Mesh> = LazyLock::new(|| Mesh::rectangle(1.0, 1.0));
        self.stores.component::<Emitter>(slot)?;
        let (mesh, material) = (self.stores.component::<Mesh>(slot), self.stores.component::<Material>(slot).cloned());
        let mut material =
            material.unwrap_or_else(|| mesh.map_or(Material::unlit(Color::WHITE), |_| Material::default()));
        if mesh.is_none() && material.alpha_mode == AlphaMode::Opaque {
            material.alpha_mode = AlphaMode::Blend;
        }
        Some(Drawable { mesh: mesh.unwrap_or(&CARD).clone(), material, skin: None, morph: None })
    }
}
