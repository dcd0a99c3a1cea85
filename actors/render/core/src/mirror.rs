//! The renderer's own copy of the scene, with each node's previous and current pose. It interpolates local poses,
//! then composes them, and its cost follows what moved.

mod floating_origin;
mod live;
mod motion;
mod order;
mod placing;
mod poses;
mod spaces;

use std::sync::Arc;

use fourfold_core::{Affine3x4, Hierarchy, Layers, MatrixRange, NodeId, SlotSet, Transform, Workers, WorldMatrices};
use fourfold_protocol::{
    ColumnRef, Columns, MaterialRef, NodeChange, NodeRecord, PointerTransparent, PoseSnapshot, SceneSettings, SoftMesh,
};
use fourfold_scene2d::ResolvedSpace;
use fourfold_scene3d::{Material, Mesh};
use fourfold_ui::{Disabled, Widget};
use glam::{Affine3A, Vec3};
use rustc_hash::FxHashMap;

use floating_origin::FloatingOrigin;
use live::LiveGeometry;
use order::Order;
use poses::Poses;
use spaces::Spaces;

/// A node that is to be drawn, with what it inherits from its ancestors.
#[derive(Clone, Copy)]
pub struct ShownNode<'a> {
    pub id: NodeId,
    pub opacity: f32,
    pub layers: Layers,
    pub placement: &'a Affine3x4,
    pub setting: ResolvedSpace,
}

/// A view's own copy of the scene, as of the snapshots that it has applied.
#[derive(Default)]
pub struct Mirror {
    records: Vec<Option<NodeRecord>>,
    /// Apart from the records, so that a walk over poses need not touch them.
    ids: Vec<Option<NodeId>>,
    with_matrix: SlotSet,
    columns: Columns,
    /// The shared materials, by handle.
    materials: Vec<Option<Material>>,
    /// Whether the picture changes with time alone.
    is_animated: bool,
    pub(crate) live: LiveGeometry,
    /// The slots that have other nodes since the latest snapshot.
    replaced: SlotSet,
    hierarchy: Hierarchy,
    /// A previous one is meaningful only for a slot in `moving` or `swept`.
    poses: Poses,
    moving: SlotSet,
    /// Those that the latest steps moved, which stay here once they are at rest, and how long those steps were.
    swept: SlotSet,
    sweep_time: f32,
    /// The turns that are too large for two poses to tell, and the slots that have one.
    spins: FxHashMap<u32, Vec3>,
    spinning: SlotSet,
    /// The previous opacities of the nodes whose own is changing.
    fading: FxHashMap<u32, f32>,
    /// The camera's previous offset, if that is changing.
    offset_before: Option<Transform>,
    floating_origin: FloatingOrigin,
    order: Order,
    spaces: Spaces,
    /// The slots that have changed, of those that are widgets or were.
    changed_widgets: SlotSet,
    /// Whether a node has been shown, hidden, enabled or disabled, in a way that widgets may inherit.
    pub(crate) regrouped: bool,
    /// The blend that `world` and `opacities` were worked out for.
    alpha: f32,
    /// In the picture's space, which is the world's with its origin moved near the camera.
    world: WorldMatrices,
    pub(crate) workers: Workers,
    /// Multiplied down the tree, and zero for what is hidden.
    opacities: Vec<f32>,
    unplaced: SlotSet,
    /// Those whose world matrices were last worked out.
    placed: SlotSet,
    unstyled: SlotSet,
    scene_settings: SceneSettings,
}

impl Mirror {
    /// Takes in a snapshot and leaves it empty. One with steps starts a new blend from the poses before it.
    pub fn apply(&mut self, snapshot: &mut PoseSnapshot) {
        let stepped = !snapshot.steps.is_empty();
        if stepped {
            self.blend(1.0);
            self.alpha = 0.0;
        }
        self.apply_records(&mut snapshot.nodes, stepped);
        self.apply_columns(snapshot, stepped);
        self.poses.apply(snapshot);
        let snaps = if stepped { &snapshot.snaps } else { &snapshot.moved };
        self.moving.union(&snapshot.moved);
        self.moving.subtract(snaps);
        self.swept.subtract(snaps);
        self.columns.snap::<Mesh>(snaps);
        self.columns.snap::<SoftMesh>(snaps);
        self.unplaced.union(snaps);
        if stepped {
            self.swept.clear();
            self.swept.union(&self.moving);
            self.sweep_time =
                ((snapshot.steps.end - snapshot.steps.start) as f64 * snapshot.playback.fixed_delta) as f32;
        }
        for spin in snapshot.spins.iter().filter(|_| stepped) {
            self.spins.insert(spin.slot, spin.turn);
            self.spinning.insert(spin.slot);
        }
        snapshot.frames.iter().for_each(|&(slot, pose)| self.floating_origin.pose_frame(slot, pose));
        if let Some(scene_settings) = snapshot.scene_settings.take() {
            let both = self
                .scene_settings
                .viewpoint
                .zip(scene_settings.viewpoint)
                .filter(|(old, new)| stepped && old.node == new.node);
            self.offset_before = both.filter(|(old, new)| old.offset != new.offset).map(|(old, _)| old.offset);
            self.scene_settings = scene_settings;
        }
        snapshot.clear();
    }

    fn apply_records(&mut self, changes: &mut [NodeChange], stepped: bool) {
        let count = changes.iter().map(|change| change.slot as usize + 1).fold(self.records.len(), usize::max);
        self.records.resize_with(count, || None);
        self.ids.resize(count, None);
        self.hierarchy.grow(count);
        self.poses.grow(count);
        self.world.resize_with_ranges(count);
        self.opacities.resize(count, 0.0);

        self.replaced.clear();
        let widgets = self.columns.get::<Arc<Widget>>();
        for NodeChange { slot, record } in changes {
            let (slot, index) = (*slot, *slot as usize);
            let (old, new, is_widget) = (self.records[index].as_ref(), record.as_ref(), widgets.get(slot).is_some());
            self.order.note(slot, old, new);
            self.spaces.note_parent(slot, old, new);
            let same = old.zip(new).filter(|(old, new)| old.id == new.id);
            self.replaced.set(slot, same.is_none());
            if is_widget {
                self.changed_widgets.insert(slot);
            }
            self.regrouped |= same.is_some_and(|(old, new)| old.shown != new.shown)
                && (is_widget || self.hierarchy.last_child(slot).is_some());
            match same.filter(|(old, new)| stepped && old.opacity != new.opacity) {
                Some((old, _)) => self.fading.insert(slot, old.opacity),
                None => self.fading.remove(&slot),
            };
            self.floating_origin.restructure(slot, new);
            self.with_matrix.set(slot, new.is_some_and(|record| record.matrix.is_some()));
            if new.is_none() {
                self.moving.remove(slot);
                self.unplaced.remove(slot);
                self.world.forget(slot);
            }
            self.unstyled.insert(slot);
            self.ids[index] = new.map(|record| record.id);
            self.records[index] = record.take();
        }
        self.relink();
    }

    fn apply_columns(&mut self, snapshot: &mut PoseSnapshot, stepped: bool) {
        for (handle, material) in &mut snapshot.materials {
            self.materials.resize(self.materials.len().max(*handle as usize + 1), None);
            self.materials[*handle as usize] = material.take();
        }
        self.columns.apply(&mut snapshot.columns, &|slot| stepped && !self.replaced.contains(slot));
        self.is_animated = snapshot.is_animated;
        let (columns, widgets) = (&self.columns, self.columns.get::<Arc<Widget>>());
        self.unstyled.union(&columns.changed);
        let others = columns.changed.clusters().flatten().take_while(|_| widgets.iter().next().is_some());
        widgets
            .changed()
            .chain(others.filter(|&slot| widgets.get(slot).is_some()))
            .for_each(|slot| self.changed_widgets.insert(slot));
        let flagged = || columns.get::<Disabled>().changed().chain(columns.get::<PointerTransparent>().changed());
        self.regrouped |=
            flagged().any(|slot| widgets.get(slot).is_some() || self.hierarchy.last_child(slot).is_some());
        self.live.follow(columns);
        self.settle_spaces();
    }

    /// Sets how far the picture is from the previous poses to the current. At 1 everything comes to rest.
    pub fn blend(&mut self, alpha: f32) {
        self.alpha = alpha;
        self.unplaced.union(&self.moving);
        self.fading.keys().for_each(|&slot| self.unstyled.insert(slot));
        self.columns.add_blending(&mut self.unstyled);
        if alpha >= 1.0 {
            self.moving.clear();
            self.spins.clear();
            self.spinning.clear();
            self.fading.clear();
            self.columns.end_blend();
            self.offset_before = None;
        }
    }

    /// Whether nothing is between two poses or two values.
    pub fn is_at_rest(&self) -> bool {
        self.moving.is_empty()
            && (!self.is_animated || self.alpha >= 1.0)
            && self.fading.is_empty()
            && !self.columns.is_blending()
            && self.offset_before.is_none()
    }

    /// Whether any world matrix or style is out of date.
    pub(crate) fn has_changes(&self) -> bool {
        !self.unplaced.is_empty() || !self.unstyled.is_empty() || self.camera_frame() != self.floating_origin.frame
    }

    /// The slots that the last call of [`Self::place`] placed.
    pub(crate) fn placed(&self) -> &SlotSet {
        &self.placed
    }

    /// Brings opacities up to date, and adds to `styled` each slot whose style may have changed.
    pub(crate) fn style(&mut self, styled: &mut SlotSet) {
        self.hierarchy.spread(&mut self.unstyled);
        styled.union(&self.unstyled);
        self.hierarchy.drain(&mut self.unstyled, |slot, parent| {
            let own = self.records[slot as usize].as_ref().filter(|record| record.shown).map_or(0.0, |record| {
                self.fading.get(&slot).map_or(record.opacity, |from| from + (record.opacity - from) * self.alpha)
            });
            self.opacities[slot as usize] = own * parent.map_or(1.0, |parent| self.opacities[parent as usize]);
        });
    }

    /// The node in a slot, unless it is hidden or has faded away.
    #[inline]
    pub(crate) fn shown(&self, slot: u32) -> Option<ShownNode<'_>> {
        let (opacity, placement) = (self.opacities[slot as usize], &self.placements()[slot as usize]);
        let &NodeRecord { id, layers, .. } = self.record(slot).filter(|_| opacity > 0.0)?;
        Some(ShownNode { id, opacity, layers, placement, setting: self.setting(slot) })
    }

    /// One column of the nodes' values.
    #[inline]
    pub fn column<T: 'static>(&self) -> ColumnRef<'_, T> {
        self.columns.get()
    }

    pub(crate) fn columns(&self) -> &Columns {
        &self.columns
    }

    /// The shared part of a node's material. Its colour is white.
    #[inline]
    pub fn material(&self, material: &MaterialRef) -> &Material {
        self.materials[material.handle as usize].as_ref().expect("a material lasts while a node has it")
    }

    /// How far the picture is from the previous values to the current.
    pub(crate) fn alpha(&self) -> f32 {
        self.alpha
    }

    pub(crate) fn hierarchy(&self) -> &Hierarchy {
        &self.hierarchy
    }

    /// Has a slot styled again, though its record is the same.
    pub(crate) fn restyle(&mut self, slot: u32) {
        self.unstyled.insert(slot);
    }

    pub(crate) fn take_changed_widget(&mut self) -> Option<u32> {
        self.changed_widgets.pop()
    }

    pub(crate) fn record(&self, slot: u32) -> Option<&NodeRecord> {
        self.records.get(slot as usize)?.as_ref()
    }

    /// Where in the world a node is shown.
    pub fn world_matrix(&self, node: NodeId) -> Option<Affine3A> {
        self.placement(node).map(|placement| self.in_world(&placement))
    }

    /// Where a node is in the picture's space.
    #[inline]
    pub(crate) fn placement(&self, node: NodeId) -> Option<Affine3A> {
        self.placement_rows(node).map(Affine3A::from)
    }

    #[inline]
    pub(crate) fn placement_rows(&self, node: NodeId) -> Option<Affine3x4> {
        let index = node.slot() as usize;
        (*self.ids.get(index)? == Some(node)).then(|| self.placements()[index])
    }

    #[inline]
    pub(crate) fn placement_at(&self, slot: u32) -> Affine3A {
        self.placements()[slot as usize].into()
    }

    /// The opacity that a node is shown with, which is zero if it is hidden.
    pub fn opacity(&self, node: NodeId) -> Option<f32> {
        self.placement(node).map(|_| self.opacities[node.slot() as usize])
    }

    pub(crate) fn parent_placement(&self, node: NodeId) -> Affine3A {
        self.hierarchy.parent(node.slot()).map_or(self.world_placement(), |parent| self.placement_at(parent))
    }

    /// What a spring arm and a shake add to the camera now.
    pub(crate) fn camera_offset(&self, to: Transform) -> Transform {
        self.offset_before.map_or(to, |from| from.lerp(&to, self.alpha))
    }

    /// By slot.
    #[inline]
    pub(crate) fn placements(&self) -> &[Affine3x4] {
        self.world.as_slice()
    }

    /// Bounds on the placements of a cluster's nodes.
    #[inline]
    pub(crate) fn placement_range(&self, cluster: usize) -> &MatrixRange {
        self.world.range(cluster)
    }

    pub fn records(&self) -> impl Iterator<Item = &NodeRecord> {
        self.records.iter().flatten()
    }

    pub fn scene_settings(&self) -> &SceneSettings {
        &self.scene_settings
    }
}
