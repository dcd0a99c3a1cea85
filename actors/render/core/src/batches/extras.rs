//! What only some pieces give their shaders: the numbers of a material's extensions, a graph's uniforms, and the data of render features.

use std::ops::Range;

use fourfold_scene3d::shader::Uniforms;
use fourfold_scene3d::{Lobes, Material};
use glam::Vec4;
use rustc_hash::FxHashMap;

use crate::Stale;
use crate::arena::Arena;
use crate::features::Applied;

/// One list of words for the GPU. A piece's run has its graph's uniforms, if it has a graph, and then a number for each of the
/// view's features, which says where that one's data is. `scene.wgsl` reads them. The numbers of its extensions come just before that.
#[derive(Default)]
pub(crate) struct Extras {
    words: Arena<[u32; 4]>,
    by_appearance: FxHashMap<u32, Range<u32>>,
}

impl Extras {
    pub(crate) fn words(&self) -> &[[u32; 4]] {
        &self.words.items
    }

    pub(crate) fn take(&mut self, length: usize) -> Range<u32> {
        self.words.take(length)
    }

    pub(crate) fn give_back(&mut self, run: Range<u32>) {
        self.words.give_back(run);
    }

    pub(crate) fn write(&mut self, start: u32, values: &[Vec4], stale: &mut Stale) {
        for (word, new) in self.words.items[start as usize..].iter_mut().zip(bytemuck::cast_slice(values)) {
            stale.extras |= std::mem::replace(word, *new) != *new;
        }
    }

    #[inline]
    pub(super) fn release(&mut self, appearance: u32) {
        if !self.by_appearance.is_empty() {
            self.by_appearance.remove(&appearance).into_iter().for_each(|run| self.words.give_back(run));
        }
    }

    /// Returns where a piece's run is.
    #[inline]
    pub(super) fn store(
        &mut self,
        appearance: u32,
        material: &Material,
        features: &[Applied<'_>],
        stale: &mut Stale,
    ) -> u32 {
        let uniforms = if material.shader_graph().is_some() { Uniforms::LIMIT } else { 0 };
        let words = (material.lobes() != Lobes::NONE).then(|| material.extensions().words());
        let words = words.as_ref().map_or(&[][..], |words| words);
        let length = words.len() + uniforms + features.last().map_or(0, |last| last.feature / 4 + 1);
        if length == 0 {
            self.release(appearance);
            return 0;
        }
        // A piece keeps its run, so that a change to something else uploads nothing here.
        if self.by_appearance.get(&appearance).is_none_or(|run| run.len() != length) {
            self.release(appearance);
            self.by_appearance.insert(appearance, self.words.take(length));
            stale.extras = true;
        }
        let (first, values) = (self.by_appearance[&appearance].start, material.uniforms().values());
        self.write(first, words, stale);
        let start = first + words.len() as u32;
        let mut numbers = [Vec4::ZERO; Uniforms::LIMIT];
        numbers[..values.len()].copy_from_slice(values);
        self.write(start, &numbers[..uniforms], stale);
        let places = self.words.items[start as usize + uniforms..].as_flattened_mut();
        for applied in features {
            stale.extras |= std::mem::replace(&mut places[applied.feature], applied.data) != applied.data;
        }
        start
    }
}
