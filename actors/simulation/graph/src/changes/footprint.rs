//! About how much memory a snapshot or a patch keeps alive.

use std::sync::Arc;

use fourfold_core::measure::Measure;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The bytes that a snapshot or a patch holds alone, and the parts that it may share with others.
#[derive(Default)]
pub struct Footprint {
    measure: Measure,
    /// The address and the size of each part that another snapshot or patch may hold too.
    pub shared: Vec<(u64, usize)>,
}

impl Footprint {
    pub fn add_bytes(&mut self, bytes: usize) {
        self.measure.heap_bytes += bytes;
    }

    /// Adds what a value holds, and not its own size.
    pub fn add_held(&mut self, value: &impl Serialize) {
        self.measure.add(value);
    }

    pub fn add<T: Serialize + DeserializeOwned>(&mut self, values: &[T]) {
        self.add_bytes(size_of_val(values));
        if std::mem::needs_drop::<T>() {
            values.iter().for_each(|value| self.measure.add_exactly(value));
        }
    }

    pub fn add_shared<T: ?Sized>(&mut self, part: &Arc<T>, bytes: usize) {
        self.shared.push((Arc::as_ptr(part).addr() as u64, bytes));
    }

    pub fn add_assets(&mut self, assets: Vec<(u64, usize)>) {
        self.measure.assets.extend(assets);
    }

    /// Lists each asset once.
    pub fn finish(&mut self) {
        let assets = &mut self.measure.assets;
        assets.sort_unstable();
        assets.dedup();
        assets.shrink_to_fit();
        self.shared.shrink_to_fit();
        self.add_bytes(size_of_val(self.assets()) + size_of_val(&*self.shared));
    }

    /// The bytes that nothing else holds.
    pub fn own(&self) -> usize {
        self.measure.heap_bytes
    }

    /// The digest and the size of each of its meshes, textures and clips.
    pub fn assets(&self) -> &[(u64, usize)] {
        &self.measure.assets
    }
}
