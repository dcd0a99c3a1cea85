//! The renderer's own copy of the scene, with each node's previous and current pose. It interpolates local poses,
//! then composes them, and its cost follows what moved.

mod anchor;
mod drift;
mod live;
mod order;
mod poses;
mod spaces;
mod transitions;

use fourfold_core::{Hierarchy, Layers, NodeId, SlotSet, Transform};
use fourfold_protocol::{Drawable, Dressing, Fittings, Husks, NodeChange, NodeRecord, PoseSnapshot, SceneSettings};
use fourfold_scene2d::{DrawList2d, ResolvedSpace};
use fourfold_scene3d::{Mesh, MorphWeights};
use glam::{Affine3A, Quat, Vec3, Vec4};
use rustc_hash::FxHashMap;

use anchor::Anchor;
use order::Order;
use poses::Poses;
use spaces::Spaces;
use transitions::{Tint, Transitions};

/// A node that is to be drawn, and how, with what it inherits from its ancestors.
pub(crate) struct Look<'a> {
    pub(crate) drawable: &'a Drawable,
    pub(crate) fittings: Option<&'a Fittings>,
    /// On its way from the shape before, if it is changing shape.
    pub(crate) mesh: Mesh,
    /// The morph weights that it is leaving, and how far it has come from them.
    pub(crate) morph_before: Option<(&'a MorphWeights, f32)>,
    pub(crate) color: Vec4,
    pub(crate) opacity: f32,
    pub(crate) layers: Layers,
    pub(crate) placement: &'a Affine3A,
    pub(crate) setting: ResolvedSpace,
}

/// How a node's 2D content or widget is to be drawn, with what it inherits from its ancestors.
pub(crate) struct Coat<'a> {
    pub(crate) node: NodeId,
    pub(crate) dressing: &'a Dressing,
    /// The art whose colours it is leaving, and how far it has come from them.
    pub(crate) art_before: Option<(&'a DrawList2d, f32)>,
    pub(crate) opacity: f32,
    pub(crate) layers: Layers,
    pub(crate) setting: ResolvedSpace,
}

/// Whether a node is shown, whether it is disabled, and whether it says that the pointer passes through it.
pub(crate) fn inherited_flags(record: &NodeRecord) -> (bool, bool, Option<bool>) {
    let dressing = record.dressing.as_ref();
    (record.shown, dressing.is_some_and(|it| it.disabled), dressing.and_then(|it| it.intangible))
}

#[derive(Default)]
pub struct Mirror {
    records: Vec<Option<NodeRecord>>,
    /// Apart from the records, so that a walk over poses need not touch them.
    ids: Vec<Option<NodeId>>,
    with_matrix: SlotSet,
    /// Those whose picture changes with time alone.
    restless: SlotSet,
    /// Those that have live geometry, and what wakes the view when that changes.
    live: SlotSet,
    alarm: Option<std::sync::Arc<fourfold_core::WakeFn>>,
    hierarchy: Hierarchy,
    /// A previous one is meaningful only for a slot in `moving` or `swept`.
    poses: Poses,
    moving: SlotSet,
    /// Those that the latest steps moved, which stay here once they are at rest, and how long those steps were.
    swept: SlotSet,
    sweep_time: f32,
    spins: FxHashMap<u32, Vec3>,
    transitions: Transitions,
    /// The camera's previous offset, if that is changing.
    offset_before: Option<Transform>,
    anchor: Anchor,
    order: Order,
    spaces: Spaces,
    /// The slots whose records have changed, of those that are widgets or were.
    rewidgeted: SlotSet,
    /// Whether a node has been shown, hidden, enabled or disabled, in a way that widgets may inherit.
    pub(crate) regrouped: bool,
    /// The blend that `world` and `opacities` were worked out for.
    alpha: f32,
    /// In the picture's space, which is the world's with its origin moved near the camera.
    world: Vec<Affine3A>,
    /// Multiplied down the tree, and zero for what is hidden.
    opacities: Vec<f32>,
    unplaced: SlotSet,
    /// Those whose world matrices were last worked out.
    placed: SlotSet,
    unstyled: SlotSet,
    scenery: SceneSettings,
}

impl Mirror {
    /// Takes in a snapshot and leaves it empty. One with steps starts a new blend from the poses before it.
    pub fn apply(&mut self, snapshot: &mut PoseSnapshot) {
        let stepped = !snapshot.steps.is_empty();
        if stepped {
            self.blend(1.0);
            self.alpha = 0.0;
        }
        self.restructure(&mut snapshot.nodes, &mut snapshot.husks, stepped);
        match snapshot.is_column {
            true => self.poses.exchange(&mut snapshot.poses),
            false => self.poses.advance(&snapshot.moved, &snapshot.poses),
        }
        let snaps = if stepped { &snapshot.snaps } else { &snapshot.moved };
        self.moving.union(&snapshot.moved);
        self.moving.subtract(snaps);
        self.swept.subtract(snaps);
        self.transitions.deforming.retain(|&slot, _| !snaps.contains(slot));
        self.unplaced.union(snaps);
        if stepped {
            self.swept.clear();
            self.swept.union(&self.moving);
            self.sweep_time =
                ((snapshot.steps.end - snapshot.steps.start) as f64 * snapshot.playback.fixed_delta) as f32;
        }
        self.spins.extend(snapshot.spins.iter().filter(|_| stepped).map(|spin| (spin.slot, spin.turn)));
        snapshot.frames.iter().for_each(|&(slot, pose)| self.anchor.pose_frame(slot, pose));
        if let Some(scenery) = snapshot.scenery.take() {
            let both =
                self.scenery.viewpoint.zip(scenery.viewpoint).filter(|(old, new)| stepped && old.node == new.node);
            self.offset_before = both.filter(|(old, new)| old.offset != new.offset).map(|(old, _)| old.offset);
            self.scenery = scenery;
        }
        snapshot.clear();
    }

    fn restructure(&mut self, changes: &mut [NodeChange], husks: &mut Husks, stepped: bool) {
        let count = changes.iter().map(|change| change.slot as usize + 1).fold(self.records.len(), usize::max);
        self.records.resize_with(count, || None);
        self.ids.resize(count, None);
        self.hierarchy.grow(count);
        self.poses.grow(count);
        self.world.resize(count, Affine3A::IDENTITY);
        self.opacities.resize(count, 0.0);

        for NodeChange { slot, record } in changes {
            let (slot, index) = (*slot, *slot as usize);
            self.note_live(slot, record.as_mut());
            self.order.note(slot, self.records[index].as_ref(), record.as_ref());
            self.spaces.note(slot, self.records[index].as_ref(), record.as_ref());
            let is_widget = |record: &NodeRecord| record.dressing.as_ref().is_some_and(|it| it.widget.is_some());
            if self.records[index].iter().chain(&*record).any(is_widget) {
                self.rewidgeted.insert(slot);
            }
            let same = self.records[index].as_ref().zip(record.as_ref()).filter(|(old, new)| old.id == new.id);
            self.regrouped |= same.is_some_and(|(old, new)| {
                inherited_flags(old) != inherited_flags(new)
                    && (is_widget(new) || self.hierarchy.last_child(slot).is_some())
            });
            self.transitions.note(slot, same.filter(|_| stepped));
            self.anchor.restructure(slot, record.as_ref());
            self.with_matrix.set(slot, record.as_ref().is_some_and(|record| record.matrix.is_some()));
            self.restless.set(slot, record.as_ref().is_some_and(NodeRecord::is_restless));
            if record.is_none() {
                self.moving.remove(slot);
            }
            self.unstyled.insert(slot);
            self.ids[index] = record.as_ref().map(|record| record.id);
            if let Some((old, new)) = self.records[index].take().zip(record.as_ref()) {
                husks.keep(old, new);
            }
            self.records[index] = record.take();
        }
        self.relink();
        self.settle_spaces();
    }

    /// Sets how far the picture is from the previous poses to the current. At 1 everything comes to rest.
    pub fn blend(&mut self, alpha: f32) {
        self.alpha = alpha;
        self.unplaced.union(&self.moving);
        self.transitions.slots().for_each(|slot| self.unstyled.insert(slot));
        if alpha >= 1.0 {
            self.moving.clear();
            self.spins.clear();
            self.transitions.clear();
            self.offset_before = None;
        }
    }

    /// Whether nothing is between two poses, two tints or two shapes.
    pub fn is_at_rest(&self) -> bool {
        self.moving.is_empty()
            && (self.restless.is_empty() || self.alpha >= 1.0)
            && self.transitions.slots().next().is_none()
            && self.offset_before.is_none()
    }

    #[inline(always)]
    pub(crate) fn local_matrix(&self, slot: u32) -> Affine3A {
        let index = slot as usize;
        if self.with_matrix.contains(slot)
            && let Some(NodeRecord { matrix: Some(matrix), .. }) = &self.records[index]
        {
            return **matrix;
        }
        if !self.moving.contains(slot) {
            return self.poses.current(slot).matrix();
        }
        let (from, to) = (self.poses.previous(slot), self.poses.current(slot));
        let mut between = from.lerp(to, self.alpha);
        if let Some(&turn) = self.spins.get(&slot) {
            let unwound = Quat::from_scaled_axis(-turn) * to.rotation;
            between.rotation = Quat::from_scaled_axis(turn * self.alpha) * from.rotation.slerp(unwound, self.alpha);
        }
        between.matrix()
    }

    /// Whether any world matrix or look is out of date.
    pub(crate) fn has_changes(&self) -> bool {
        !self.unplaced.is_empty() || !self.unstyled.is_empty() || self.camera_frame() != self.anchor.frame
    }

    /// Brings world matrices up to date.
    pub fn place(&mut self) {
        self.weigh_anchor();
        let (mut world, mut unplaced) = (std::mem::take(&mut self.world), std::mem::take(&mut self.unplaced));
        self.hierarchy.spread(&mut unplaced);
        self.placed.clear();
        self.placed.union(&unplaced);
        self.hierarchy.drain(&mut unplaced, |slot, parent| {
            if self.spaces.begins_at(slot) || self.anchor.is_used() {
                return self.place_specially(slot, parent, &mut world);
            }
            let local = self.local_matrix(slot);
            world[slot as usize] = parent.map_or(local, |parent| world[parent as usize] * local);
        });
        (self.world, self.unplaced) = (world, unplaced);
    }

    /// Out of line, so that an ordinary node's matrix stays in registers.
    #[inline(never)]
    fn place_specially(&self, slot: u32, parent: Option<u32>, world: &mut [Affine3A]) {
        let (local, above) = (self.local_matrix(slot), parent.map(|parent| (parent, &world[parent as usize])));
        world[slot as usize] = match self.spaces.begins_at(slot) {
            true => self.place_in_space(slot, above, local),
            false => self.anchored(slot, parent, above.map_or(local, |(_, above)| *above * local)),
        };
    }

    /// The slots that the last call of [`Self::place`] placed.
    pub(crate) fn placed(&self) -> &SlotSet {
        &self.placed
    }

    /// Brings visibility and opacity up to date, and tells `styled` of each slot that may have changed, and its parent.
    pub(crate) fn style(&mut self, mut styled: impl FnMut(u32, Option<u32>, Option<Look<'_>>, Option<Coat<'_>>)) {
        self.hierarchy.propagate(&mut self.unstyled, |slot, parent| {
            let index = slot as usize;
            self.opacities[index] = 0.0;
            let Some(record) = self.records[index].as_ref().filter(|record| record.shown) else {
                return styled(slot, parent, None, None);
            };
            let Tint { mut color, mut opacity } = Tint::of(record);
            if let Some(from) = self.transitions.fading.get(&slot) {
                color = from.color.lerp(color, self.alpha);
                opacity = from.opacity + (opacity - from.opacity) * self.alpha;
            }
            opacity *= parent.map_or(1.0, |parent| self.opacities[parent as usize]);
            self.opacities[index] = opacity;
            let (layers, placement, setting) = (record.layers, &self.world[index], self.spaces.setting(slot));
            let drawable = record.drawable.as_deref().filter(|_| opacity > 0.0);
            let shape = |to: &Mesh| {
                self.transitions.deforming.get(&slot).map_or_else(|| to.clone(), |from| from.towards(to, self.alpha))
            };
            styled(
                slot,
                parent,
                drawable.map(|drawable| Look {
                    drawable,
                    fittings: record.fittings(),
                    mesh: shape(&drawable.mesh),
                    morph_before: self.transitions.reweighted.get(&slot).map(|before| (before, self.alpha)),
                    color,
                    opacity,
                    layers,
                    placement,
                    setting,
                }),
                record.dressing.as_deref().filter(|_| opacity > 0.0).map(|dressing| Coat {
                    node: record.id,
                    dressing,
                    art_before: self.transitions.recoloring.get(&slot).map(|before| (before, self.alpha)),
                    opacity,
                    layers,
                    setting,
                }),
            );
        });
    }

    /// Has a slot styled again, though its record is the same.
    pub(crate) fn restyle(&mut self, slot: u32) {
        self.unstyled.insert(slot);
    }

    pub(crate) fn take_rewidgeted(&mut self) -> Option<u32> {
        self.rewidgeted.pop()
    }

    pub(crate) fn record(&self, slot: u32) -> Option<&NodeRecord> {
        self.records.get(slot as usize)?.as_ref()
    }

    /// Where in the world a node is shown.
    pub fn world_matrix(&self, node: NodeId) -> Option<Affine3A> {
        self.placement(node).map(|placement| self.in_world(placement))
    }

    /// Where a node is in the picture's space.
    #[inline]
    pub(crate) fn placement(&self, node: NodeId) -> Option<&Affine3A> {
        let index = node.slot() as usize;
        (*self.ids.get(index)? == Some(node)).then(|| &self.world[index])
    }

    /// The opacity that a node is shown with, which is zero if it is hidden.
    pub fn opacity(&self, node: NodeId) -> Option<f32> {
        self.placement(node).map(|_| self.opacities[node.slot() as usize])
    }

    pub(crate) fn parent_placement(&self, node: NodeId) -> Affine3A {
        self.hierarchy.parent(node.slot()).map_or(self.world_placement(), |parent| self.world[parent as usize])
    }

    /// What a spring arm and a shake add to the camera now.
    pub(crate) fn camera_offset(&self, to: Transform) -> Transform {
        self.offset_before.map_or(to, |from| from.lerp(&to, self.alpha))
    }

    /// By slot.
    pub(crate) fn placements(&self) -> &[Affine3A] {
        &self.world
    }

    pub fn records(&self) -> impl Iterator<Item = &NodeRecord> {
        self.records.iter().flatten()
    }

    pub fn scenery(&self) -> &SceneSettings {
        &self.scenery
    }
}
