//! The renderer's own copy of the scene, with each node's previous and current pose. It interpolates local poses,
//! then composes them, and its cost follows what moved.

mod floating_origin;
mod gpu_placing;
mod live;
mod motion;
mod order;
mod placing;
mod poses;
mod previews;
mod records;
mod spaces;
mod views;

use std::sync::Arc;

use fourfold_core::{
    Affine3x4, Cluster, Hierarchy, Layers, MatrixRange, NodeId, PagedColumn, SlotSet, Transform, Workers, WorldMatrices,
};
use fourfold_protocol::{
    ColumnRef, Columns, MaterialRef, NodeChange, NodeRecord, PointerTransparent, PoseSnapshot, SceneSettings, SoftMesh,
};
use fourfold_scene2d::ResolvedSpace;
use fourfold_scene3d::{Material, Mesh};
use fourfold_ui::{Disabled, OnlyIn, Widget};
use glam::{Affine3A, Vec3};
use rustc_hash::FxHashMap;

use floating_origin::FloatingOrigin;
use gpu_placing::GpuPlacing;
pub use gpu_placing::PlacingJob;
pub(crate) use gpu_placing::{GpuCluster, MatrixReaders};
use live::LiveGeometry;
use order::Order;
pub(crate) use poses::PoseClusters;
use poses::Poses;
use previews::Previews;
use records::Records;
use spaces::Spaces;
use views::MirrorView;

/// A node that is to be drawn, with what it inherits from its ancestors.
#[derive(Clone, Copy)]
pub struct ShownNode {
    pub id: NodeId,
    pub opacity: f32,
    pub layers: Layers,

    pub setting: ResolvedSpace,
}

#[derive(Clone, Copy, PartialEq)]
struct Opacity(f32);

impl Default for Opacity {
    fn default() -> Self {
        Self(1.0)
    }
}

/// The renderer's copy of the scene, as of the snapshots that it has applied. All views share it.
#[derive(Default)]
pub struct Mirror {
    records: Records,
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
    previews: Previews,
    moving: SlotSet,
    /// Those that the latest steps moved, which stay here once they are at rest, and how long those steps were.
    swept: SlotSet,
    sweep_time: f32,
    /// The turns that are too large for two poses to tell, and the slots that have one.
    spins: FxHashMap<u32, Vec3>,
    spinning: SlotSet,
    /// The previous opacities of the nodes whose own is changing.
    fading: FxHashMap<u32, f32>,
    floating_origin: FloatingOrigin,
    order: Order,
    spaces: Spaces,
    /// The blend that `world` and `opacities` were worked out for.
    alpha: f32,
    /// In the picture's space, which is the world's with its origin moved near the camera.
    world: WorldMatrices,
    gpu_placing: GpuPlacing,
    pub(crate) readers: MatrixReaders,
    pub(crate) workers: Workers,
    /// Multiplied down the tree, and zero for what is hidden.
    opacities: PagedColumn<Opacity>,
    unplaced: SlotSet,
    /// Those whose world matrices were last worked out.
    placed: SlotSet,
    unstyled: SlotSet,
    /// The one that is selected.
    pub(crate) view: MirrorView,
    other_views: Vec<MirrorView>,
}

impl Mirror {
    /// Takes in a snapshot and leaves it empty. One with steps starts a new blend from the poses before it.
    pub fn apply(&mut self, snapshot: &mut PoseSnapshot) {
        let stepped = !snapshot.steps.is_empty();
        if stepped {
            self.blend(1.0);
            self.alpha = 0.0;
        }
        self.apply_records(&snapshot.nodes, stepped);
        self.apply_columns(snapshot, stepped);
        self.poses.apply(snapshot);
        snapshot.moved.clusters().for_each(|moved| self.gpu_placing.note_change(moved.index));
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
        if !snapshot.scene_settings.is_empty() {
            self.apply_settings(&mut snapshot.scene_settings, stepped);
        }
        snapshot.clear();
    }

    fn apply_records(&mut self, changes: &[NodeChange], stepped: bool) {
        let count = changes.iter().map(|change| change.slot as usize + 1).fold(self.records.slot_count(), usize::max);
        self.records.arrivals.resize(count, 0);
        self.hierarchy.grow(count);
        self.poses.grow(count);
        self.world.grow_with_ranges(count);
        self.replaced.clear();
        let mut regrouped = false;
        let widgets = self.columns.get::<Arc<Widget>>();
        for NodeChange { slot, record } in changes {
            let (slot, old) = (*slot, self.records.get(*slot, self.hierarchy.parent(*slot)));
            let (old, new, is_widget) = (old.as_ref(), record.as_ref(), widgets.get(slot).is_some());
            self.order.note(slot, old, new);
            self.spaces.note_parent(slot, old, new);
            let same = old.zip(new).filter(|(old, new)| old.id == new.id);
            self.replaced.set(slot, same.is_none());
            if is_widget {
                self.other_views.iter_mut().chain([&mut self.view]).for_each(|view| view.changed_widgets.insert(slot));
            }
            regrouped |= same.is_some_and(|(old, new)| old.shown != new.shown)
                && (is_widget || self.hierarchy.last_child(slot).is_some());
            match same.filter(|(old, new)| stepped && old.opacity != new.opacity) {
                Some((old, _)) => self.fading.insert(slot, old.opacity),
                None => self.fading.remove(&slot),
            };
            self.floating_origin.restructure(slot, new);
            if let Some(parent) = new.and_then(|record| record.parent) {
                self.gpu_placing.note_change(Cluster::of(parent).index);
            }
            if new.is_none() {
                self.moving.remove(slot);
                self.unplaced.remove(slot);
                self.world.forget(slot);
            }
            self.unstyled.insert(slot);
            self.records.set(slot, new);
        }
        self.views_mut().for_each(|view| view.regrouped |= regrouped);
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
        widgets.changed().chain(others.filter(|&slot| widgets.get(slot).is_some())).for_each(|slot| {
            self.other_views.iter_mut().chain([&mut self.view]).for_each(|view| view.changed_widgets.insert(slot))
        });
        let flagged = || {
            let others = columns.get::<PointerTransparent>().changed().chain(columns.get::<OnlyIn>().changed());
            columns.get::<Disabled>().changed().chain(others)
        };
        let regrouped = flagged().any(|slot| widgets.get(slot).is_some() || self.hierarchy.last_child(slot).is_some());
        self.live.follow(columns);
        self.views_mut().for_each(|view| view.regrouped |= regrouped);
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
            self.views_mut().for_each(|view| view.offset_before = None);
        }
    }

    /// Whether nothing is between two poses or two values.
    pub fn is_at_rest(&self) -> bool {
        self.moving.is_empty()
            && (!self.is_animated || self.alpha >= 1.0)
            && self.fading.is_empty()
            && !self.columns.is_blending()
            && self.views().all(|view| view.offset_before.is_none())
    }

    /// Whether any world matrix or style is out of date.
    pub(crate) fn has_changes(&self) -> bool {
        !self.unplaced.is_empty() || !self.unstyled.is_empty() || self.has_origin_moved()
    }

    /// The slots that the last call of [`Self::place`] placed.
    pub(crate) fn placed(&self) -> &SlotSet {
        &self.placed
    }

    /// Brings opacities up to date, and adds to `styled` each slot whose style may have changed.
    pub(crate) fn style(&mut self, styled: &mut SlotSet) {
        self.hierarchy.spread(&mut self.unstyled);
        styled.union(&self.unstyled);
        self.views_mut().for_each(|view| view.styled.union(styled));
        styled.clusters().for_each(|cluster| self.gpu_placing.note_change(cluster.index));
        self.hierarchy.drain(&mut self.unstyled, |slot, parent| {
            if self.records.live.contains(slot) {
                let to = *self.records.opacities.get(slot);
                let own = self.fading.get(&slot).map_or(to, |from| from + (to - from) * self.alpha);
                let above = parent.map_or(1.0, |parent| self.opacities.get(parent).0);
                self.opacities.set(slot, Opacity(if self.records.hidden.contains(slot) { 0.0 } else { own * above }));
            }
        });
    }

    /// The node in a slot, unless it is hidden or has faded away.
    #[inline]
    pub(crate) fn shown(&self, slot: u32) -> Option<ShownNode> {
        let Opacity(opacity) = *self.opacities.get(slot);
        let id = self.node(slot).filter(|_| opacity > 0.0)?;
        Some(ShownNode { id, opacity, layers: self.layers(slot), setting: self.setting(slot) })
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

    #[inline]
    pub(crate) fn node(&self, slot: u32) -> Option<NodeId> {
        self.records.node(slot)
    }

    #[inline]
    pub(crate) fn contains(&self, node: NodeId) -> bool {
        self.node(node.slot()) == Some(node)
    }

    /// Those of a slot that has a node.
    #[inline]
    pub(crate) fn layers(&self, slot: u32) -> Layers {
        *self.records.layers.get(slot)
    }

    /// Whether a slot has a node that is itself visible and enabled, whatever its ancestors are.
    pub(crate) fn is_switched_on(&self, slot: u32) -> bool {
        self.records.live.contains(slot) && !self.records.hidden.contains(slot)
    }

    /// Where in the world a node is shown.
    pub fn world_matrix(&self, node: NodeId) -> Option<Affine3A> {
        self.placement(node).map(|placement| self.in_world(&placement))
    }

    /// Where a node is in the picture's space.
    #[inline]
    pub(crate) fn placement(&self, node: NodeId) -> Option<Affine3A> {
        self.contains(node).then(|| self.placement_at(node.slot()))
    }

    #[inline]
    pub(crate) fn placement_rows(&self, slot: u32) -> Affine3x4 {
        if self.gpu_placing.has(Cluster::of(slot).index) {
            self.place_alone(slot)
        } else {
            self.placements()[slot as usize]
        }
    }

    #[inline]
    pub(crate) fn placement_at(&self, slot: u32) -> Affine3A {
        self.placement_rows(slot).into()
    }

    /// The opacity that a node is shown with, which is zero if it is hidden.
    pub fn opacity(&self, node: NodeId) -> Option<f32> {
        self.contains(node).then(|| self.opacities.get(node.slot()).0)
    }

    pub(crate) fn parent_placement(&self, node: NodeId) -> Affine3A {
        self.hierarchy.parent(node.slot()).map_or(self.world_placement(), |parent| self.placement_at(parent))
    }

    /// What a spring arm and a shake add to the camera now.
    pub(crate) fn camera_offset(&self, to: Transform) -> Transform {
        self.view.offset_before.map_or(to, |from| from.lerp(&to, self.alpha))
    }

    /// By slot. They mean nothing for a cluster that the GPU places.
    #[inline]
    pub(crate) fn placements(&self) -> &[Affine3x4] {
        self.world.as_slice()
    }

    /// Bounds on the placements of a cluster's nodes.
    #[inline]
    pub(crate) fn placement_range(&self, cluster: usize) -> &MatrixRange {
        self.world.range(cluster)
    }

    pub fn records(&self) -> impl Iterator<Item = NodeRecord> {
        self.records.live.clusters().flatten().filter_map(|slot| self.records.get(slot, self.hierarchy.parent(slot)))
    }

    pub fn scene_settings(&self) -> &SceneSettings {
        &self.view.scene_settings
    }
}
