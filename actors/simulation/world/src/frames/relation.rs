//! One node's place and motion as another sees it. The way goes through their lowest common ancestor and never the
//! root, so how far out the two are makes no difference.

use fourfold_core::{NodeId, Result, Transform};
use fourfold_graph::SceneGraph;
use fourfold_motion::ReferenceFrame;
use fourfold_protocol::PickRay;
use fourfold_scene3d::Ray;
use glam::{DQuat, DVec3, Vec3};
use smallvec::SmallVec;

use crate::physics::Physics;
use crate::velocity;

/// A node as one above it sees it.
#[derive(Clone, Copy)]
pub(crate) struct RelativePose {
    pub(crate) frame: ReferenceFrame,
    pub(crate) scale: DVec3,
}

impl RelativePose {
    const SAME: Self = Self { frame: ReferenceFrame::at(DVec3::ZERO), scale: DVec3::ONE };

    /// Only a scale that is the same along each axis, but for its sign, leaves a rotation exact.
    fn scaled(self, scale: DVec3) -> Self {
        if scale == DVec3::ONE {
            return self;
        }
        let (ReferenceFrame { origin, rotation, velocity, spin, .. }, flip) =
            (self.frame, scale.signum() * scale.signum().element_product());
        let rotation = DQuat::from_vec4((rotation.xyz() * flip).extend(rotation.w));
        let frame = ReferenceFrame::at(origin * scale).rotation(rotation).velocity(velocity * scale).spin(spin * flip);
        Self { frame, scale: self.scale * scale }
    }

    fn outwards(&self, inner: Self) -> Self {
        let inner = inner.scaled(self.scale);
        Self { frame: self.frame.outwards(inner.frame), ..inner }
    }

    fn inwards(&self, outer: Self) -> Self {
        Self { frame: self.frame.inwards(outer.frame), ..outer }.scaled(self.scale.recip())
    }
}

impl From<ReferenceFrame> for RelativePose {
    fn from(frame: ReferenceFrame) -> Self {
        Self { frame, ..Self::SAME }
    }
}

/// A node as its parent sees it, or if the solver moves it as its physics world does, and which of the two that is.
fn link_of(graph: &SceneGraph, physics: &Physics, slot: u32) -> (RelativePose, Option<u32>) {
    let (parent, local) = (graph.nodes.hierarchy.parent(slot), graph.nodes.local(slot));
    if let Some(&frame) = graph.stores.component::<ReferenceFrame>(slot) {
        let still = frame.velocity(DVec3::ZERO).spin(DVec3::ZERO);
        return (if graph.nodes.is_active(slot) { frame } else { still }.into(), parent);
    }
    let (matrix, body) = (
        graph.nodes.local_matrix(slot),
        physics.is_solved(graph, slot).then(|| physics.body(graph.nodes.id(slot))).flatten(),
    );
    let split = |matrix: glam::Affine3A| {
        let (scale, rotation, position) = matrix.to_scale_rotation_translation();
        Transform::from(position)
            .rotation(if rotation.is_finite() { rotation } else { glam::Quat::IDENTITY })
            .scale(scale)
    };
    let outer = if body.is_some() { physics.space_of(graph, slot).map(NodeId::slot) } else { parent };
    let placed = match graph.nodes.matrix(slot) {
        _ if outer != parent => split(physics.parent_in_space(graph, slot) * matrix),
        Some(_) => split(matrix),
        None => Transform::from(Vec3::from(matrix.translation)).rotation(local.rotation).scale(local.scale),
    };
    let ((velocity, spin), pivot) = match body {
        Some(body) => ((body.velocity, body.angular_velocity), body.center_of_mass),
        None => (velocity::own_motion(graph, slot), local.position + local.pivot),
    };
    let frame = ReferenceFrame::at(placed.position.as_dvec3()).rotation(placed.rotation.as_dquat().normalize());
    let frame = frame.velocity((velocity + spin.cross(placed.position - pivot)).as_dvec3()).spin(spin.as_dvec3());
    (RelativePose { frame, scale: placed.scale.as_dvec3() }, outer)
}

/// The lowest node that both ways up pass through.
fn meeting(graph: &SceneGraph, physics: &Physics, ends: [Option<u32>; 2]) -> Option<u32> {
    let [first, second] = ends
        .map(|end| end.iter().flat_map(|&slot| graph.nodes.hierarchy.lineage(slot)).collect::<SmallVec<[u32; 16]>>());
    let shared = first.iter().rev().zip(second.iter().rev()).take_while(|(a, b)| a == b).count();
    let lowest = first.get(first.len() - shared).copied();
    let mut below = first[..first.len() - shared].iter().chain(&second[..second.len() - shared]);
    if below.any(|&slot| physics.is_solved(graph, slot)) {
        physics.space_under(graph, lowest).map(NodeId::slot)
    } else {
        lowest
    }
}

/// Something in one node's space, as another's has it. `None` is the world.
fn carry(
    graph: &SceneGraph,
    physics: &Physics,
    seen: RelativePose,
    from: Option<u32>,
    to: Option<u32>,
) -> RelativePose {
    let top = meeting(graph, physics, [from, to]);
    let links = |mut next: Option<u32>| {
        std::iter::from_fn(move || {
            let (link, outer) = link_of(graph, physics, next.filter(|_| next != top)?);
            next = outer;
            Some(link)
        })
    };
    let seen = links(from).fold(seen, |seen, link| link.outwards(seen));
    links(to).collect::<SmallVec<[RelativePose; 4]>>().iter().rev().fold(seen, |seen, link| link.inwards(seen))
}

pub(crate) fn relate(graph: &SceneGraph, physics: &Physics, of: Option<u32>, from: Option<u32>) -> RelativePose {
    carry(graph, physics, RelativePose::SAME, of, from)
}

pub(crate) fn seen_from(graph: &SceneGraph, physics: &Physics, of: Option<u32>, from: Option<u32>) -> ReferenceFrame {
    relate(graph, physics, of, from).frame
}

pub(crate) fn seen_in_space(graph: &SceneGraph, physics: &Physics, slot: u32) -> ReferenceFrame {
    seen_from(graph, physics, Some(slot), physics.space_of(graph, slot).map(NodeId::slot))
}

/// The velocity of a node's position and its angular velocity, in its parent's space, whatever moves it.
pub(crate) fn motion_in_parent(graph: &SceneGraph, physics: &Physics, slot: u32) -> (Vec3, Vec3) {
    pivot_motion(&graph.nodes.local(slot), &seen_from(graph, physics, Some(slot), graph.nodes.hierarchy.parent(slot)))
}

/// A point of one node's space, in another's.
pub(super) fn carry_point(
    graph: &SceneGraph,
    physics: &Physics,
    point: DVec3,
    from: Option<u32>,
    to: Option<u32>,
) -> DVec3 {
    carry(graph, physics, ReferenceFrame::at(point).into(), from, to).frame.origin
}

/// A vector of one node's space, in another's.
pub(crate) fn carry_vector(
    graph: &SceneGraph,
    physics: &Physics,
    vector: DVec3,
    from: Option<u32>,
    to: Option<u32>,
) -> DVec3 {
    let RelativePose { frame, scale } = relate(graph, physics, from, to);
    frame.direction(vector * scale)
}

pub(super) fn slot_or_world(graph: &SceneGraph, node: Option<NodeId>) -> Result<Option<u32>> {
    node.map(|node| graph.nodes.slot(node)).transpose()
}

pub(crate) fn relative(
    graph: &SceneGraph,
    physics: &Physics,
    of: impl Into<Option<NodeId>>,
    from: impl Into<Option<NodeId>>,
) -> Result<ReferenceFrame> {
    Ok(seen_from(graph, physics, slot_or_world(graph, of.into())?, slot_or_world(graph, from.into())?))
}

/// A ray from the camera in a node's space, or the world's, unless the frame that it was seen in has gone.
pub(crate) fn ray_in(
    graph: &SceneGraph,
    physics: &Physics,
    PickRay { ray, frame, .. }: PickRay,
    space: Option<NodeId>,
) -> Option<Ray> {
    let ray = ray?;
    let (from, to) = (frame.map(|frame| graph.nodes.slot(frame)).transpose().ok()?, space.map(NodeId::slot));
    let [origin, ahead] = [0.0, 1.0]
        .map(|far| carry_point(graph, physics, ray.origin.as_dvec3() + ray.direction.as_dvec3() * far, from, to));
    Some(Ray::new(origin.as_vec3(), (ahead - origin).as_vec3()))
}

/// A node's motion as its transform has it, which turns about the pivot.
pub(crate) fn pivot_motion(local: &Transform, seen: &ReferenceFrame) -> (Vec3, Vec3) {
    (seen.velocity_at((local.scale * local.pivot).as_dvec3()).as_vec3(), seen.spin.as_vec3())
}
