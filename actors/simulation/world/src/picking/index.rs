//! A tree of boxes over what is drawn. It is built by the first pick, and is no part of the state.

use fourfold_core::SlotSet;
use fourfold_graph::SceneGraph;
use fourfold_protocol::PickRay;
use fourfold_scene2d::{Form, Space};
use fourfold_scene3d::{Instances, Ray, Skin};
use glam::{Affine3A, Vec3};
use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhWorkspace};

use super::Picking;
use crate::physics::Physics;
use crate::{frames, visuals};

#[derive(Default)]
pub(crate) struct Index {
    tree: Bvh,
    workspace: BvhWorkspace,
    /// By slot, with whether it or an ancestor follows the view, and whether one is a plane.
    placed: Vec<(Affine3A, bool, bool)>,

    /// What has no box that holds from every view and in every pose, and is always tried.
    loose: SlotSet,
    /// What is tried only for a camera whose +Y is down, which turns planes over.
    planar: SlotSet,
}

/// The leaves whose boxes a ray passes through.
pub(super) fn along(tree: &Bvh, ray: Ray) -> impl Iterator<Item = u32> {
    let ray = parry3d::query::Ray::new(ray.origin, ray.direction);
    tree.leaves(move |node| node.cast_ray(&ray, f32::MAX) < f32::MAX)
}

/// A box that holds another once it is placed, with room for the rounding of a ray that is as far out.
pub(super) fn place_box((low, high): (Vec3, Vec3), placement: &Affine3A) -> Aabb {
    let center = placement.transform_point3(low.midpoint(high));
    let half = placement.matrix3.abs() * ((high - low) / 2.0);
    Aabb::from_half_extents(center, half + (center.abs().max_element() + half.max_element()) * 1e-5)
}

impl Picking {
    /// The slots that a sight may hit.
    pub(super) fn indexed_along(&self, graph: &SceneGraph, physics: &Physics, sight: &PickRay) -> Vec<u32> {
        let (mut index, mut stale) = (self.index.lock(), graph.nodes.stale_bounds.lock());
        let stale = stale.get_or_insert_with(|| {
            *index = Index::default();
            let mut all = SlotSet::default();
            graph.nodes().for_each(|node| all.insert(node.slot()));
            all
        });
        refresh(graph, &mut index, stale);
        let mut slots: Vec<u32> =
            frames::ray_in(graph, physics, *sight, None).into_iter().flat_map(|ray| along(&index.tree, ray)).collect();
        index.loose.for_each(|slot| slots.push(slot));
        if sight.eye.is_some_and(|eye| eye.y_down) {
            index.planar.for_each(|slot| slots.push(slot));
        }
        slots
    }
}

/// Whether where a node is shown depends on the view.
pub(crate) fn follows_view(graph: &SceneGraph, slot: u32) -> bool {
    let space_override = visuals::space_override(graph, slot);
    space_override.is_widget || !matches!(space_override.space, None | Some(Space::World | Space::Plane))
}

fn refresh(graph: &SceneGraph, Index { tree, workspace, placed, loose, planar }: &mut Index, stale: &mut SlotSet) {
    placed.resize(graph.nodes.slots.len(), Default::default());
    let mut boxes = Vec::new();
    graph.nodes.hierarchy.propagate(stale, |slot, parent| {
        let (above, follows, is_planar) = parent.map_or_else(Default::default, |parent| placed[parent as usize]);
        let own = (above * graph.nodes.local_matrix(slot), follows || follows_view(graph, slot));
        let is_planar = is_planar || graph.stores.component(slot) == Some(&Space::Plane);
        placed[slot as usize] = (own.0, own.1, is_planar);
        _ = (loose.remove(slot), planar.remove(slot));
        match own_box(graph, slot) {
            _ if visuals::is_live(graph, slot) => loose.insert(slot),
            Some((bounds, true)) if !own.1 && own.0.is_finite() => {
                boxes.push((slot as usize, place_box(bounds, &own.0)));
                return if is_planar {
                    planar.insert(slot)
                };
            }
            Some(_) => loose.insert(slot),
            None => {}
        }
        tree.remove(slot);
    });
    // parry's builder takes one or two leaves to be numbered from zero, so those are inserted.
    if tree.is_empty() && boxes.len() > 2 {
        *tree = Bvh::from_iter(BvhBuildStrategy::Binned, boxes);
    } else if boxes.len() <= 2 + tree.leaf_count() as usize / 32 {
        for (slot, bounds) in boxes {
            tree.remove(slot as u32);
            tree.insert(bounds, slot as u32);
        }
    } else if !boxes.is_empty() {
        boxes.into_iter().for_each(|(slot, bounds)| _ = tree.insert_or_update_partially(bounds, slot as u32, 0.0));
        tree.refit(workspace);
        tree.optimize_incremental(workspace);
    }
}

/// The box round what a node draws, in its own space, and whether that always holds it.
pub(super) fn own_box(graph: &SceneGraph, slot: u32) -> Option<((Vec3, Vec3), bool)> {
    let mesh = visuals::shown_mesh(graph, slot).map(|mesh| {
        let sphere = mesh.bounds();
        let is_rigid = mesh.morph_target_count() == 0 && graph.stores.component::<Skin>(slot).is_none();
        let one = (sphere.center - sphere.radius, sphere.center + sphere.radius);
        let copies = graph.stores.component(slot).into_iter().flat_map(Instances::as_slice);
        let boxes = copies.map(|copy| place_box(one, &copy.matrix()));
        (boxes.fold(one, |(low, high), each| (low.min(each.mins), high.max(each.maxs))), is_rigid)
    });
    let art = graph.nodes.slots[slot as usize].has_2d.then(|| visuals::shown_art(graph, slot)).flatten();
    let either_way = art.iter().flat_map(|art| {
        let is_fixed = !art.primitives().iter().any(|primitive| matches!(primitive.form, Form::PointList { .. }));
        [false, true].into_iter().filter_map(move |y_down| Some((art.bounds(y_down)?, is_fixed)))
    });
    mesh.into_iter().chain(either_way).reduce(|(a, fixed), (b, also)| ((a.0.min(b.0), a.1.max(b.1)), fixed && also))
}
