//! About how much memory a snapshot or a patch keeps alive.

use std::sync::Arc;

use fourfold_messages::measure::Measure;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::World;

/// It is public only because a sealed trait names it.
#[derive(Default)]
#[allow(unreachable_pub)]
pub struct Footprint {
    measure: Measure,
    /// The address and the size of each part that another snapshot or patch may hold too.
    pub(crate) shared: Vec<(u64, usize)>,
}

impl Footprint {
    /// Of a copy of a world.
    pub(crate) fn of(world: &World) -> Self {
        let mut footprint = Self::default();
        footprint.add_bytes(size_of::<World>() + world.nodes.bytes() + world.registry.bytes());
        footprint.add_held(&world.presentation);
        world.stores.all().for_each(|store| store.add_footprint(&mut footprint));
        world.labels.add_footprint(&mut footprint);
        world.resources.add_footprint(&mut footprint);
        world.events.listeners.add_footprint(&mut footprint);
        world.physics.add_footprint(&mut footprint);
        footprint.finish();
        footprint
    }

    pub(crate) fn add_bytes(&mut self, bytes: usize) {
        self.measure.heap_bytes += bytes;
    }

    /// Adds what a value holds, and not its own size.
    pub(crate) fn add_held(&mut self, value: &impl Serialize) {
        self.measure.add(value);
    }

    pub(crate) fn add<T: Serialize + DeserializeOwned>(&mut self, values: &[T]) {
        self.add_bytes(size_of_val(values));
        if std::mem::needs_drop::<T>() {
            values.iter().for_each(|value| self.measure.add_exactly(value));
        }
    }

    pub(crate) fn add_shared<T: ?Sized>(&mut self, part: &Arc<T>, bytes: usize) {
        self.shared.push((Arc::as_ptr(part).addr() as u64, bytes));
    }

    pub(crate) fn add_assets(&mut self, assets: Vec<(u64, usize)>) {
        self.measure.assets.extend(assets);
    }

    /// Lists each asset once.
    pub(super) fn finish(&mut self) {
        let assets = &mut self.measure.assets;
        assets.sort_unstable();
        assets.dedup();
        assets.shrink_to_fit();
        self.shared.shrink_to_fit();
        self.add_bytes(size_of_val(self.assets()) + size_of_val(&*self.shared));
    }

    /// The bytes that nothing else holds.
    pub(crate) fn own(&self) -> usize {
        self.measure.heap_bytes
    }

    /// The digest and the size of each of its meshes, textures and clips.
    pub(crate) fn assets(&self) -> &[(u64, usize)] {
        &self.measure.assets
    }
}
