//! Runs of items in one list that the GPU mirrors. A run keeps its place for as long as it lives.

use std::ops::Range;

use bytemuck::Zeroable;
use rustc_hash::FxHashMap;

pub(crate) struct Arena<T> {
    pub(crate) items: Vec<T>,
    /// By their room, the starts of runs that were given back.
    free: FxHashMap<u32, Vec<u32>>,
}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self { items: Vec::new(), free: FxHashMap::default() }
    }
}

/// A length rounded up by at most a quarter, so that runs of like lengths take each other's places.
fn room(length: u32) -> u32 {
    length.next_multiple_of((length.next_power_of_two() / 8).max(1))
}

impl<T: Copy + Zeroable> Arena<T> {
    pub(crate) fn take(&mut self, length: usize) -> Range<u32> {
        let room = room(length as u32);
        let start = self.free.get_mut(&room).and_then(Vec::pop).unwrap_or_else(|| {
            let start = self.items.len();
            self.items.resize(start + room as usize, T::zeroed());
            start as u32
        });
        start..start + length as u32
    }

    pub(crate) fn give_back(&mut self, run: Range<u32>) {
        if !run.is_empty() {
            self.free.entry(room(run.len() as u32)).or_default().push(run.start);
        }
    }
}
