//! A node as a line of sight sees it, by the rules that the renderer places it by.

use fourfold_core::Transform;
use fourfold_graph::SceneGraph;
use fourfold_graphics::Mask;
use fourfold_motion::ReferenceFrame;
use fourfold_protocol::PickRay;
use fourfold_scene2d::{Eye, ResolvedSpace, Space, SpaceOverride, Tier};
use fourfold_scene3d::Ray;
use glam::{Affine3A, Vec3, Vec3A};
use smallvec::SmallVec;

use crate::physics::Physics;
use crate::{frames, visuals};

pub(super) struct NodeRay {
    pub(super) setting: ResolvedSpace,
    /// In world space, or the screen's.
    pub(super) placement: Affine3A,
    /// In the node's space. Its direction is as long as the sight's is there.
    pub(super) ray: Ray,
    pub(super) eye: Eye,
    /// How far away it counts as being among what is layered.
    pub(super) depth: f32,
    pub(super) opacity: f32,
    /// The masks on it and above it: the slot of each, its placement, and whether its +Y is down.
    pub(super) masks: SmallVec<[(u32, Affine3A, bool); 2]>,
}

impl NodeRay {
    pub(super) fn is_y_down(&self) -> bool {
        self.setting.y_down.unwrap_or(self.eye.y_down)
    }
}

/// The inverse, also for something flat that is scaled to nothing along Z.
pub(super) fn inverse(mut placement: Affine3A) -> Affine3A {
    let axes = &mut placement.matrix3;
    if axes.z_axis == Vec3A::ZERO {
        axes.z_axis = axes.x_axis.cross(axes.y_axis);
    }
    placement.inverse()
}

fn carried(ray: Ray, matrix: &Affine3A) -> Ray {
    Ray::new(matrix.transform_point3(ray.origin), matrix.transform_vector3(ray.direction))
}

/// The camera behind a sight, in world space. A bare ray looks along itself.
fn eye_of(graph: &SceneGraph, sight: &PickRay) -> Eye {
    let frame = sight.frame.and_then(|frame| graph.world_matrix(frame).ok()).unwrap_or_default();
    let along = |ray: Ray| Transform::from(ray.origin).looking_at(ray.origin + ray.direction, Vec3::Y).matrix();
    let eye = sight.eye.unwrap_or_else(|| Eye { pose: sight.ray.map(along).unwrap_or_default(), ..Eye::default() });
    Eye { pose: frame * eye.pose, ..eye }
}

fn ray_for(graph: &SceneGraph, physics: &Physics, setting: &ResolvedSpace, sight: &PickRay) -> Option<Ray> {
    match setting.overlay {
        Some(_) if let Some((_, place)) = sight.within => Some(PickRay::through(place)),
        Some(Space::Viewport) => sight.in_viewport.map(PickRay::through),
        Some(_) => sight.on_screen.map(PickRay::through),
        None if setting.space == Some(Space::Camera) && sight.eye.is_none() => None,
        None => frames::ray_in(graph, physics, *sight, None),
    }
}

/// It is `None` if the sight does not reach the node's space, or only a view knows where the node is.
pub(super) fn node_ray_of(graph: &SceneGraph, physics: &Physics, slot: u32, sight: &PickRay) -> Option<NodeRay> {
    let (eye, lineage): (_, SmallVec<[u32; 16]>) =
        (eye_of(graph, sight), graph.nodes.hierarchy.lineage(slot).collect());
    let (mut setting, mut placement, mut sheet) = (ResolvedSpace::default(), Affine3A::IDENTITY, Affine3A::IDENTITY);
    let (mut opacity, mut masks, mut is_framed) = (1.0, SmallVec::new(), false);
    let mut below = &lineage[..];
    if let Some((widget, _)) = sight.within {
        // The widget's space stands in for the screen's.
        below = &lineage[..lineage.iter().position(|&above| graph.nodes.id(above) == widget)?];
        setting = setting.below(widget.slot(), SpaceOverride { is_widget: true, ..SpaceOverride::default() });
    }
    for &slot in below.iter().rev() {
        let space_override =
            Some(visuals::space_override(graph, slot)).filter(|space_override| !space_override.is_widget)?;
        placement =
            setting.place(space_override, [&Affine3A::IDENTITY, &placement, &graph.nodes.local_matrix(slot)], &eye);
        setting = setting.below(slot, space_override);
        sheet = if setting.sheet.is_none_or(|root| root == slot) { placement } else { sheet };
        opacity *= graph.nodes.slots[slot as usize].opacity;
        is_framed |= graph.stores.component::<ReferenceFrame>(slot).is_some();
        masks.extend(
            graph.stores.component::<Mask>(slot).map(|_| (slot, placement, setting.y_down.unwrap_or(eye.y_down))),
        );
    }
    // World matrices are too coarse for what is far out in a reference frame.
    let ray = match is_framed && setting.space.is_none() {
        true => frames::ray_in(graph, physics, *sight, Some(graph.nodes.id(slot)))?,
        false => carried(ray_for(graph, physics, &setting, sight)?, &inverse(placement)),
    };
    let depth = if setting.tier() == Tier::Overlay { -sheet.translation.z } else { eye.depth_of_sheet(&sheet) };
    Some(NodeRay { setting, placement, ray, eye, depth, opacity, masks })
}

/// A point of one node in the space that another's position is given in, as they are shown.
pub(crate) fn point_above(
    graph: &SceneGraph,
    physics: &Physics,
    slot: u32,
    (from, point): (u32, Vec3),
    sight: &PickRay,
) -> Option<Vec3> {
    let (Ray { origin, direction }, above) =
        (node_ray_of(graph, physics, from, sight)?.ray, ray_above(graph, physics, slot, sight)?);
    Some(above.origin + above.direction * (point - origin).dot(direction) / direction.length_squared())
}

/// A sight in the space that a node's position is given in.
pub(crate) fn ray_above(graph: &SceneGraph, physics: &Physics, slot: u32, sight: &PickRay) -> Option<Ray> {
    let own = node_ray_of(graph, physics, slot, sight)?;
    let is_turned = matches!(
        visuals::space_override(graph, slot).space,
        Some(Space::Billboard | Space::CylindricalBillboard | Space::PixelBillboard | Space::Plane)
    );
    match graph.nodes.hierarchy.parent(slot) {
        Some(parent) if is_turned || visuals::space_override(graph, slot).space.is_none() => {
            Some(node_ray_of(graph, physics, parent, sight)?.ray)
        }
        None if own.setting.space != Some(Space::Camera) => ray_for(graph, physics, &own.setting, sight),
        _ => Some(carried(own.ray, &graph.nodes.local_matrix(slot))),
    }
}
