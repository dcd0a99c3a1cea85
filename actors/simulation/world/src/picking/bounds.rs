//! The box round a scene, or round a part of it.

use fourfold_core::{Layers, NodeId};
use fourfold_graph::SceneGraph;
use fourfold_scene3d::{Instances, Mesh};
use glam::{Mat4, Vec3};

use super::index::{follows_view, own_box, place_box};
use super::meshes::{palette_of, skinned};
use super::{HitTest, hit_test};

fn union(a: (Vec3, Vec3), b: (Vec3, Vec3)) -> (Vec3, Vec3) {
    (a.0.min(b.0), a.1.max(b.1))
}

pub(crate) fn bounds_of(graph: &SceneGraph, slots: impl Iterator<Item = u32>) -> Option<(Vec3, Vec3)> {
    let shown = slots.filter_map(|slot| {
        let rough = own_box(graph, slot).filter(|_| graph.nodes.is_shown(slot) && !follows_view(graph, slot))?.0;
        let rough = || Some(place_box(rough, &graph.nodes.world_matrix(slot))).map(|it| (it.mins, it.maxs));
        let only = graph.stores.component::<Mesh>(slot).filter(|_| graph.stores.component::<Instances>(slot).is_none());
        only.map_or_else(rough, |mesh| tight_box(graph, slot, mesh))
    });
    shown.reduce(union).filter(|(low, high)| (high - low).is_finite())
}

/// The box round what one node draws, unless that follows the camera.
pub(crate) fn own_bounds(graph: &SceneGraph, slot: u32) -> Option<(Vec3, Vec3)> {
    bounds_of(graph, std::iter::once(slot))
}

pub(crate) fn corners((low, high): (Vec3, Vec3)) -> [Vec3; 8] {
    std::array::from_fn(|bits| Vec3::select([1, 2, 4].map(|bit| bits & bit != 0).into(), high, low))
}

/// The nodes that can be picked and are wholly within a clip space.
pub(crate) fn enclosed(graph: &SceneGraph, clip_from_world: Mat4, layers: Layers) -> Vec<NodeId> {
    let is_inside = |point: Vec3| {
        let clip = clip_from_world * point.extend(1.0);
        clip.x.abs().max(clip.y.abs()) <= clip.w && clip.w > 0.0
    };
    let is_enclosed = |node: &NodeId| {
        let (slot, is_copied) = (node.slot(), graph.has::<Instances>(*node));
        let is_seen = graph.nodes.slots[slot as usize].layers.intersects(layers) && graph.nodes.is_shown(slot);
        let is_within =
            || match graph.stores.component::<Mesh>(slot).filter(|_| !is_copied && !follows_view(graph, slot)) {
                Some(mesh) => posed(graph, slot, mesh).all(is_inside),
                None => own_bounds(graph, slot).is_some_and(|bounds| corners(bounds).into_iter().all(is_inside)),
            };
        is_seen && hit_test(graph, slot) != HitTest::None && is_within()
    };
    graph.nodes.persistent_ids().filter(is_enclosed).collect()
}

fn tight_box(graph: &SceneGraph, slot: u32, mesh: &Mesh) -> Option<(Vec3, Vec3)> {
    posed(graph, slot, mesh).map(|point| (point, point)).reduce(union)
}

/// Where in the world a mesh's vertices are.
fn posed(graph: &SceneGraph, slot: u32, mesh: &Mesh) -> impl Iterator<Item = Vec3> {
    let (placement, palette) = (graph.nodes.world_matrix(slot), palette_of(graph, slot, mesh));
    mesh.positions().enumerate().map(move |(index, position)| {
        placement.transform_point3(palette.as_ref().map_or(position, |palette| skinned(mesh, palette, index, position)))
    })
}
