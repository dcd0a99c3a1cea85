//! The boxes of records that a mirror has replaced. They go back with the snapshot's buffer and hold later records, so a
//! colour or an emitter that changes in every step allocates nothing.

use std::sync::{Arc, LazyLock};

use fourfold_scene3d::particle_buffer::{ParticleArray, ParticleBuffer, Population};
use fourfold_scene3d::{Material, Mesh};

use crate::{Drawable, Dressing, Fittings, NodeRecord};

#[derive(Debug)]
pub struct Boxes<T>(Vec<Box<T>>);

impl<T> Default for Boxes<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Boxes<T> {
    pub fn fill(&mut self, value: T) -> Box<T> {
        let Some(mut husk) = self.0.pop() else { return Box::new(value) };
        *husk = value;
        husk
    }

    fn trim(&mut self, count: usize) {
        self.0.truncate(count);
        self.0.shrink_to(count * 8);
    }
}

#[derive(Debug, Default)]
pub struct Husks {
    pub drawables: Boxes<Drawable>,
    pub dressings: Boxes<Dressing>,
    pub fittings: Boxes<Fittings>,
    pub particle_buffers: Boxes<ParticleBuffer>,
}

impl Husks {
    /// Frees all but so many of each kind.
    pub(crate) fn trim(&mut self, count: usize) {
        self.drawables.trim(count);
        self.dressings.trim(count);
        self.fittings.trim(count);
        self.particle_buffers.trim(count);
    }

    /// Keeps, emptied, each box of `old` that has its like in `new`. A buffer thus gets back no more than it brought.
    pub fn keep(&mut self, old: NodeRecord, new: &NodeRecord) {
        static NO_MESH: LazyLock<Mesh> = LazyLock::new(|| Mesh::rectangle(1.0, 1.0));
        if let Some(mut old) = old.drawable.filter(|_| new.drawable.is_some()) {
            *old = Drawable { mesh: NO_MESH.clone(), material: Material::default(), skin: None, morph: None };
            self.drawables.0.push(old);
        }
        if let Some((old, new)) = old.dressing.zip(new.dressing.as_ref()) {
            self.keep_dressing(old, new);
        }
    }

    fn keep_dressing(&mut self, mut old: Box<Dressing>, new: &Dressing) {
        static NO_PARTICLES: LazyLock<Arc<ParticleArray>> = LazyLock::new(Arc::default);
        if let Some((mut old, new)) = std::mem::take(&mut *old).fittings.zip(new.fittings.as_ref()) {
            if let Some(mut old) = std::mem::take(&mut *old).particle_buffer.filter(|_| new.particle_buffer.is_some()) {
                old.population = Population::Cpu(NO_PARTICLES.clone());
                self.particle_buffers.0.push(old);
            }
            self.fittings.0.push(old);
        }
        self.dressings.0.push(old);
    }
}
