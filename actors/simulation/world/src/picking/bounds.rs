//! The box round a scene, or round a part of it.

use fourfold_graph::SceneGraph;
use fourfold_scene3d::{Instances, Mesh};
use glam::Vec3;

use super::index::{follows_view, own_box, place_box};
use super::meshes::{palette_of, skinned};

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

fn tight_box(graph: &SceneGraph, slot: u32, mesh: &Mesh) -> Option<(Vec3, Vec3)> {
    let (placement, palette) = (graph.nodes.world_matrix(slot), palette_of(graph, slot, mesh));
    let points = mesh.positions().enumerate().map(|(index, position)| {
        placement.transform_point3(palette.as_ref().map_or(position, |palette| skinned(mesh, palette, index, position)))
    });
    points.map(|point| (point, point)).reduce(union)
}
