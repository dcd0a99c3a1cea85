//! Choosing the trees that a pass draws, and their levels of detail. The shader fades between the levels, so a list changes only
//! when a tree enters or leaves it.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use fourfold::glam::Vec3;

use super::species::{MODELS, model_of};
use super::view::{Bounds, Detail, Frustum};
use crate::Tree;

/// The distances over which the near level gives way to the middle one, and that to the card. `trees.wgsl` has the same.
const FADES: [[f32; 2]; 2] = [[75.0, 90.0], [300.0, 350.0]];
/// How many trees a leaf of the tree of boxes has, and how many a run of cards is at least.
const LEAF: usize = 16;
const CARD_RUN: usize = 128;

/// One instance, as `trees.wgsl` reads it.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct GpuTree {
    position: Vec3,
    height: f32,
    turn: f32,
    variety: f32,
    model: f32,
    /// 0 for the near level, 1 for the middle and 2 for the card.
    level: f32,
}

impl GpuTree {
    fn middle(&self) -> Vec3 {
        self.position + Vec3::Y * self.height / 2.0
    }

    fn bounds(&self) -> Bounds {
        Bounds { min: self.middle() - 0.6 * self.height, max: self.middle() + 0.6 * self.height }
    }
}

/// A land's trees, with a binary tree of boxes round runs of them.
pub(super) struct Forest {
    pub(super) trees: Vec<GpuTree>,
    /// The root is at 1, and the children of a box are at twice its place and after that.
    boxes: Vec<Bounds>,
}

/// The trees of one pass. The lists are by level and by model.
#[derive(Default)]
pub(super) struct ChosenTrees {
    pub(super) meshes: [Vec<GpuTree>; 2 * MODELS],
    /// Runs of the forest's own trees.
    pub(super) cards: Vec<Range<u32>>,
}

impl Forest {
    pub(super) fn new(trees: &[Tree]) -> Self {
        let card = |tree @ &Tree { position, height, turn, variety, .. }: &Tree| GpuTree {
            position,
            height,
            turn,
            variety,
            model: model_of(tree) as f32,
            level: 2.0,
        };
        let (trees, leaves): (Vec<_>, _) =
            (trees.iter().map(card).collect(), trees.len().div_ceil(LEAF).next_power_of_two());
        let mut boxes = vec![Bounds::EMPTY; 2 * leaves];
        for (index, tree) in trees.iter().enumerate() {
            boxes[leaves + index / LEAF] = boxes[leaves + index / LEAF].union(tree.bounds());
        }
        (1..leaves).rev().for_each(|index| boxes[index] = boxes[2 * index].union(boxes[2 * index + 1]));
        Self { trees, boxes }
    }

    pub(super) fn select(&self, detail: &Detail, frustum: &Frustum, chosen: &mut ChosenTrees) {
        chosen.meshes.iter_mut().for_each(Vec::clear);
        chosen.cards.clear();
        self.visit((detail, frustum), 1, 0..self.boxes.len() / 2 * LEAF, chosen);
    }

    fn visit(
        &self,
        view @ (detail, frustum): (&Detail, &Frustum),
        index: usize,
        run: Range<usize>,
        chosen: &mut ChosenTrees,
    ) {
        let ([near, middle], bounds) = (FADES, self.boxes[index]);
        if run.start >= self.trees.len() || !frustum.sees(bounds) {
            return;
        }
        let (own, has_meshes) = (run.start..run.end.min(self.trees.len()), detail.nearest_plant(bounds) < middle[1]);
        if run.len() > if has_meshes { LEAF } else { CARD_RUN } {
            let half = run.start + run.len() / 2;
            self.visit(view, 2 * index, run.start..half, chosen);
            return self.visit(view, 2 * index + 1, half..run.end, chosen);
        }
        // The cards in a short gap cost less than another draw call.
        match chosen.cards.last_mut() {
            Some(last) if last.end as usize + CARD_RUN >= own.start => last.end = own.end as u32,
            _ => chosen.cards.push(own.start as u32..own.end as u32),
        }
        for tree in self.trees[own].iter().filter(|_| has_meshes) {
            let distance = detail.plant_distance(tree.middle());
            if distance < middle[1] && frustum.sees(tree.bounds()) {
                for (level, _) in [distance < near[1], distance > near[0]].into_iter().enumerate().filter(|it| it.1) {
                    chosen.meshes[level * MODELS + tree.model as usize].push(GpuTree { level: level as f32, ..*tree });
                }
            }
        }
    }
}
