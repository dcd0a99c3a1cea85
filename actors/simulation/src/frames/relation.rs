//! One node's place and motion as another sees it. The way goes through their lowest common ancestor and never the
//! root, so how far out the two are makes no difference.

use fourfold_messages::{NodeId, Result, Transform};
use fourfold_motion::ReferenceFrame;
use glam::{DQuat, DVec3, Vec3};
use smallvec::SmallVec;

use crate::World;

/// A node as one above it sees it.
#[derive(Clone, Copy)]
pub(crate) struct Seen {
    pub(crate) frame: ReferenceFrame,
    pub(crate) scale: DVec3,
}

impl Seen {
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

impl From<ReferenceFrame> for Seen {
    fn from(frame: ReferenceFrame) -> Self {
        Self { frame, ..Self::SAME }
    }
}

impl World {
    /// A node as its parent sees it, or if the solver moves it as its physics world does, and which of the two that is.
    fn link(&self, slot: u32) -> (Seen, Option<u32>) {
        let (parent, local) = (self.nodes.hierarchy.parent(slot), self.nodes.local(slot));
        if let Some(&frame) = self.stores.component::<ReferenceFrame>(slot) {
            let still = frame.velocity(DVec3::ZERO).spin(DVec3::ZERO);
            return (if self.nodes.is_active(slot) { frame } else { still }.into(), parent);
        }
        let (matrix, body) = (
            self.nodes.local_matrix(slot),
            self.is_solved(slot).then(|| self.physics.body(self.nodes.id(slot))).flatten(),
        );
        let split = |matrix: glam::Affine3A| {
            let (scale, rotation, position) = matrix.to_scale_rotation_translation();
            Transform::from(position)
                .rotation(if rotation.is_finite() { rotation } else { glam::Quat::IDENTITY })
                .scale(scale)
        };
        let outer = if body.is_some() { self.space_of(slot).map(NodeId::slot) } else { parent };
        let placed = match self.nodes.matrix(slot) {
            _ if outer != parent => split(self.parent_in_space(slot) * matrix),
            Some(_) => split(matrix),
            None => Transform::from(Vec3::from(matrix.translation)).rotation(local.rotation).scale(local.scale),
        };
        let ((velocity, spin), pivot) = match body {
            Some(body) => ((body.velocity, body.angular_velocity), body.center_of_mass),
            None => (self.own_motion(slot), local.position + local.pivot),
        };
        let frame = ReferenceFrame::at(placed.position.as_dvec3()).rotation(placed.rotation.as_dquat().normalize());
        let frame = frame.velocity((velocity + spin.cross(placed.position - pivot)).as_dvec3()).spin(spin.as_dvec3());
        (Seen { frame, scale: placed.scale.as_dvec3() }, outer)
    }

    /// The lowest node that both ways up pass through.
    fn meeting(&self, ends: [Option<u32>; 2]) -> Option<u32> {
        let [first, second] = ends.map(|end| {
            end.iter().flat_map(|&slot| self.nodes.hierarchy.lineage(slot)).collect::<SmallVec<[u32; 16]>>()
        });
        let shared = first.iter().rev().zip(second.iter().rev()).take_while(|(a, b)| a == b).count();
        let lowest = first.get(first.len() - shared).copied();
        let mut below = first[..first.len() - shared].iter().chain(&second[..second.len() - shared]);
        if below.any(|&slot| self.is_solved(slot)) { self.space_under(lowest).map(NodeId::slot) } else { lowest }
    }

    /// Something in one node's space, as another's has it. `None` is the world.
    pub(crate) fn carry(&self, seen: Seen, from: Option<u32>, to: Option<u32>) -> Seen {
        let top = self.meeting([from, to]);
        let links = |mut next: Option<u32>| {
            std::iter::from_fn(move || {
                let (link, outer) = self.link(next.filter(|_| next != top)?);
                next = outer;
                Some(link)
            })
        };
        let seen = links(from).fold(seen, |seen, link| link.outwards(seen));
        links(to).collect::<SmallVec<[Seen; 4]>>().iter().rev().fold(seen, |seen, link| link.inwards(seen))
    }

    pub(crate) fn relate(&self, of: Option<u32>, from: Option<u32>) -> Seen {
        self.carry(Seen::SAME, of, from)
    }

    pub(crate) fn seen_from(&self, of: Option<u32>, from: Option<u32>) -> ReferenceFrame {
        self.relate(of, from).frame
    }

    pub(crate) fn seen_in_space(&self, slot: u32) -> ReferenceFrame {
        self.seen_from(Some(slot), self.space_of(slot).map(NodeId::slot))
    }

    /// The velocity of a node's position and its angular velocity, in its parent's space, whatever moves it.
    pub(crate) fn motion_in_parent(&self, slot: u32) -> (Vec3, Vec3) {
        pivot_motion(self.nodes.local(slot), &self.seen_from(Some(slot), self.nodes.hierarchy.parent(slot)))
    }

    /// A point of one node's space, in another's.
    pub(crate) fn carry_point(&self, point: DVec3, from: Option<u32>, to: Option<u32>) -> DVec3 {
        self.carry(ReferenceFrame::at(point).into(), from, to).frame.origin
    }

    /// A vector of one node's space, in another's.
    pub(crate) fn carry_vector(&self, vector: DVec3, from: Option<u32>, to: Option<u32>) -> DVec3 {
        let Seen { frame, scale } = self.relate(from, to);
        frame.direction(vector * scale)
    }

    pub(super) fn slot_or_world(&self, node: Option<NodeId>) -> Result<Option<u32>> {
        node.map(|node| self.nodes.slot(node)).transpose()
    }

    /// Where one node is and how it moves, as seen from another, or with `None` from the world. Either may be a
    /// reference frame or any other node. It is worked out in `f64` through their lowest common ancestor, so it is as
    /// exact far out as near the origin.
    ///
    /// A node's velocity is that of its frame, body or `Motion`, or else how far it was moved in the latest step. The
    /// result has no scale: a scaled node counts in where the nodes below it are, and not in the result's own `point`.
    pub fn relative(&self, of: impl Into<Option<NodeId>>, from: impl Into<Option<NodeId>>) -> Result<ReferenceFrame> {
        Ok(self.seen_from(self.slot_or_world(of.into())?, self.slot_or_world(from.into())?))
    }
}

/// A node's motion as its transform has it, which turns about the pivot.
pub(super) fn pivot_motion(local: &Transform, seen: &ReferenceFrame) -> (Vec3, Vec3) {
    (seen.velocity_at((local.scale * local.pivot).as_dvec3()).as_vec3(), seen.spin.as_vec3())
}
