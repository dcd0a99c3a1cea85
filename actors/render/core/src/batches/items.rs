//! A batch's items, with a summary of each 64, so that a pass over them can take or leave that many at once.

use std::ops::Deref;

use fourfold_core::Layers;
use glam::{Vec3A, Vec4};

const CHUNK: usize = 64;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Item {
    /// The centre and radius of its bounding sphere, in world space.
    pub(crate) bounds: Vec4,
    pub(crate) layers: Layers,
    /// The number of its appearance.
    pub(crate) appearance: u32,
    /// Which of its node's pieces it is.
    pub(crate) piece: u16,
    /// Whether its placement turns it inside out.
    pub(crate) mirrored: bool,
}

/// What is true of some items. It only loosens as they change, and is made afresh after as many changes as it has items.
#[derive(Clone, Copy)]
pub(crate) struct Chunk {
    /// Of their bounds.
    low: Vec4,
    high: Vec4,
    /// All are on these.
    pub(crate) layers: Layers,
    pub(crate) may_be_mirrored: bool,
    changes: u8,
}

impl Chunk {
    const EMPTY: Self =
        Self { low: Vec4::INFINITY, high: Vec4::NEG_INFINITY, layers: Layers::ALL, may_be_mirrored: false, changes: 0 };

    #[inline]
    fn with(self, item: &Item) -> Self {
        // The box may not show a NaN, and such an item is never seen.
        let layers = if item.bounds.is_nan() { Layers::NONE } else { item.layers };
        Self {
            low: item.bounds.min(self.low),
            high: item.bounds.max(self.high),
            layers: Layers::from_bits(self.layers.bits() & layers.bits()),
            may_be_mirrored: self.may_be_mirrored | item.mirrored,
            ..self
        }
    }

    /// The middle and half the size of a box round their centres, and their greatest radius.
    #[inline]
    pub(crate) fn extent(&self) -> (Vec3A, Vec3A, f32) {
        let [low, high] = [self.low, self.high].map(Vec3A::from_vec4);
        // The slack is for rounding, so that the box never settles what a test of each item would settle otherwise.
        (low.midpoint(high), (high - low) / 2.0 + low.abs().max(high.abs()).max_element() * 1e-5, self.high.w)
    }
}

#[derive(Default)]
pub(crate) struct Items {
    list: Vec<Item>,
    /// Again, as a run of instances has them.
    appearances: Vec<u32>,
    chunks: Vec<Chunk>,
}

impl Deref for Items {
    type Target = [Item];

    fn deref(&self) -> &[Item] {
        &self.list
    }
}

impl Items {
    /// Each with its items and their appearances.
    pub(crate) fn chunks(&self) -> impl Iterator<Item = (&Chunk, &[Item], &[u32])> {
        let runs = self.list.chunks(CHUNK).zip(self.appearances.chunks(CHUNK));
        self.chunks.iter().zip(runs).map(|(chunk, (items, appearances))| (chunk, items, appearances))
    }

    pub(super) fn push(&mut self, item: Item) {
        self.list.push(item);
        self.appearances.push(item.appearance);
        self.chunks.resize(self.list.len().div_ceil(CHUNK), Chunk::EMPTY);
        self.edit(self.list.len() - 1, |_| {});
    }

    /// The last takes its place.
    pub(super) fn remove(&mut self, place: usize) -> Item {
        let (item, _) = (self.list.swap_remove(place), self.appearances.swap_remove(place));
        self.chunks.truncate(self.list.len().div_ceil(CHUNK));
        if place < self.list.len() {
            self.edit(place, |_| {});
        }
        item
    }

    /// `change` must leave the appearance as it is.
    #[inline(always)]
    pub(super) fn edit(&mut self, place: usize, change: impl FnOnce(&mut Item)) {
        let (item, chunk) = (&mut self.list[place], &mut self.chunks[place / CHUNK]);
        change(item);
        *chunk = Chunk { changes: chunk.changes + 1, ..chunk.with(item) };
        if usize::from(chunk.changes) == CHUNK {
            *chunk = self.list[place / CHUNK * CHUNK..].iter().take(CHUNK).fold(Chunk::EMPTY, Chunk::with);
        }
    }
}
